// The integer helpers that come with the vendor's `Matmul`, and that its operators call.
#pragma once

#include "asctwin/language.h"

namespace AscendC {

template <typename T>
ASCTWIN_API constexpr T Ceil(T dividend, T divisor)
{
    return (dividend + divisor - 1) / divisor;
}

template <typename T>
ASCTWIN_API constexpr T CeilAlign(T value, T step)
{
    return AscendC::Ceil<T>(value, step) * step;
}

template <typename T>
ASCTWIN_API constexpr T Align(T value, T step)
{
    return step == 0 ? 0 : AscendC::CeilAlign<T>(value, step);
}

// These two have 16 bits on the device too.
ASCTWIN_API constexpr uint16_t CeilDiv(uint16_t dividend, uint16_t divisor) { return Ceil(dividend, divisor); }
ASCTWIN_API constexpr uint16_t CeilAlign(uint16_t value, uint16_t step) { return CeilAlign<uint16_t>(value, step); }

} // namespace AscendC
