// Integer division and alignment for tiling functions. None of them divides by zero.
#pragma once

#include <limits>
#include <type_traits>

namespace Ops {
namespace Base {

template <typename T>
constexpr T FloorDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor;
}

template <typename T>
constexpr T CeilDiv(T value, T divisor)
{
    return divisor == 0 ? value : value / divisor + (value % divisor != 0 && (value > 0) == (divisor > 0) ? 1 : 0);
}

template <typename T>
constexpr T FloorAlign(T value, T unit)
{
    return FloorDiv(value, unit) * unit;
}

/// It saturates.
template <typename T>
constexpr T CeilAlign(T value, T unit)
{
    return unit > 0 && CeilDiv(value, unit) > std::numeric_limits<T>::max() / unit ? std::numeric_limits<T>::max()
                                                                                   : CeilDiv(value, unit) * unit;
}

template <typename T>
bool IsFloatEqual(T left, T right)
{
    if (__builtin_isinf(left) || __builtin_isinf(right)) {
        // The vendor's library then looks only at the signs.
        return !__builtin_isnan(left) && !__builtin_isnan(right) && __builtin_signbit(left) == __builtin_signbit(right);
    }
    return (left < right ? right - left : left - right) <= std::numeric_limits<T>::epsilon();
}

} // namespace Base
} // namespace Ops
