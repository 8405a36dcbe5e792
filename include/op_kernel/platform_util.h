// Facts of the chip for kernels of the operator libraries.
#pragma once

#include <cstdint>

#include "asctwin/arch.h"

namespace Ops::Base {

constexpr uint32_t GetUbBlockSize() { return asctwin::arch::BLOCK_BYTES; }
constexpr uint32_t GetVRegSize() { return asctwin::arch::REPEAT_BYTES; }

} // namespace Ops::Base
