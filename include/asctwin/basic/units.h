// The sizes that both the kernel's headers and the host's define.
#pragma once

#include "asctwin/arch.h"

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = asctwin::arch::BLOCK_BYTES;
constexpr int32_t BLOCK_CUBE = asctwin::arch::FRACTAL_ROWS;
constexpr int32_t CUBE_MAX_SIZE = BLOCK_CUBE * BLOCK_CUBE;

} // namespace AscendC
