// Conversions of single values.
#pragma once

#include "asctwin/basic/round_mode.h"
#include "asctwin/basic/types.h"

namespace AscendC {

ASCTWIN_API constexpr float ToFloat(bfloat16_t value) { return value; }

// Every NaN becomes the same one.
ASCTWIN_API constexpr bfloat16_t ToBfloat16(float value)
{
    return __builtin_isnan(value) ? __builtin_bit_cast(bfloat16_t, uint16_t{0x7fff}) : bfloat16_t(value);
}

// Templates, so that only these exact types fit, as on the device.
template <typename T, std::enable_if_t<std::is_same_v<T, bfloat16_t>, int> = 0>
ASCTWIN_API constexpr float Cast(T value)
{
    return value;
}

template <typename T, std::enable_if_t<std::is_same_v<T, float>, int> = 0>
ASCTWIN_API constexpr bfloat16_t Cast(T value)
{
    return ToBfloat16(value);
}

template <typename T, typename U, RoundMode roundMode>
ASCTWIN_API U Cast(T valueIn)
{
    static_assert(std::is_same_v<T, float>, "a scalar Cast takes a float");
    if constexpr (std::is_same_v<U, half>) {
        static_assert(roundMode == RoundMode::CAST_ODD, "a scalar Cast to half takes only CAST_ODD");
        return static_cast<half>(asctwin::abi::asctwin_round_to_odd_half(valueIn));
    } else {
        static_assert(std::is_same_v<U, int32_t>, "a scalar Cast gives half or int32_t");
        static_assert(roundMode >= RoundMode::CAST_RINT && roundMode <= RoundMode::CAST_ROUND,
                      "a scalar Cast to int32_t takes CAST_RINT, CAST_FLOOR, CAST_CEIL or CAST_ROUND");
        return asctwin::abi::asctwin_round_to_int(valueIn, static_cast<asctwin::abi::Rounding>(roundMode));
    }
}

template <typename T, typename U, RoundMode roundMode>
ASCTWIN_API U ScalarCast(T valueIn)
{
    return Cast<T, U, roundMode>(valueIn);
}

} // namespace AscendC
