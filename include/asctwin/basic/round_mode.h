#pragma once

#include <stdint.h>

#include "asctwin/arch.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID
};
ASCTWIN_ROUND_MODES_AGREE;

} // namespace AscendC
