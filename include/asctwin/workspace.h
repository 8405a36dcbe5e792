// The start of an operator's workspace, which belongs to the vendor's libraries.
#pragma once

#include <stdint.h>

namespace asctwin {

#if __NPU_ARCH__ == 3003 || __NPU_ARCH__ == 3113
constexpr uint32_t SYSTEM_WORKSPACE_BYTES = 0;
#elif __NPU_ARCH__ == 2002 || __NPU_ARCH__ == 3002
constexpr uint32_t SYSTEM_WORKSPACE_BYTES = 2 << 20;
#else
constexpr uint32_t SYSTEM_WORKSPACE_BYTES = 16 << 20;
#endif

} // namespace asctwin
