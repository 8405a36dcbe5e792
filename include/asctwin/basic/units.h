// The sizes that both the kernel's headers and the host's define.
#pragma once

#include "asctwin/arch.h"

namespace AscendC {

// Templates deduce their types, which differ between the two.
#ifdef __NPU_ARCH__
constexpr uint16_t ONE_BLK_SIZE = asctwin::arch::BLOCK_BYTES;
constexpr int32_t BLOCK_CUBE = asctwin::arch::FRACTAL_ROWS;
#else
constexpr uint32_t ONE_BLK_SIZE = asctwin::arch::BLOCK_BYTES;
constexpr uint32_t BLOCK_CUBE = asctwin::arch::FRACTAL_ROWS;
#endif
constexpr int32_t CUBE_MAX_SIZE = BLOCK_CUBE * BLOCK_CUBE;

} // namespace AscendC
