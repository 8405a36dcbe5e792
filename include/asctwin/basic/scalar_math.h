// Bit counts, integer division and the limits of each type.
#pragma once

#include <limits>

#include "asctwin/basic/types.h"

namespace AscendC {

ASCTWIN_API int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

ASCTWIN_API int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <int BIT>
ASCTWIN_API int64_t GetBitCount(uint64_t value)
{
    static_assert(BIT == 0 || BIT == 1, "a bit is 0 or 1");
    return __builtin_popcountll(BIT == 1 ? value : ~value);
}

template <int BIT>
ASCTWIN_API int64_t GetSFFValue(uint64_t value)
{
    static_assert(BIT == 0 || BIT == 1, "a bit is 0 or 1");
    return __builtin_ffsll(static_cast<long long>(BIT == 1 ? value : ~value)) - 1;
}

ASCTWIN_API int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <int BIT>
ASCTWIN_API int64_t ScalarGetCountOfValue(uint64_t value)
{
    return GetBitCount<BIT>(value);
}

template <int BIT>
ASCTWIN_API int64_t ScalarGetSFFValue(uint64_t value)
{
    return GetSFFValue<BIT>(value);
}

// These are plain functions, so that a template of the same name in a kernel's own headers is no redefinition.
ASCTWIN_API constexpr int32_t CeilDivision(int32_t dividend, int32_t divisor)
{
    return divisor == 0 ? 0 : (dividend + divisor - 1) / divisor;
}

ASCTWIN_API constexpr uint32_t DivCeil(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}
ASCTWIN_API constexpr uint32_t Ceil(uint32_t dividend, uint32_t divisor)
{
    return divisor == 0 ? 0 : DivCeil(dividend, divisor);
}
ASCTWIN_API constexpr uint32_t AlignUp(uint32_t value, uint32_t step) { return DivCeil(value, step) * step; }

} // namespace AscendC

// The compiler's own. The empty pack lets the standard library's, or a program's own template, win where both are seen.
template <typename T, typename U, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
ASCTWIN_API constexpr std::common_type_t<T, U>(min)(const T& first, const U& second, None...)
{
    return second < first ? second : first;
}

template <typename T, typename U, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
ASCTWIN_API constexpr std::common_type_t<T, U>(max)(const T& first, const U& second, None...)
{
    return first < second ? second : first;
}

template <typename T, typename... None, std::enable_if_t<std::is_floating_point_v<T> && sizeof...(None) == 0, int> = 0>
ASCTWIN_API T sqrt(T value, ASCTWIN_UNUSED("it is empty") None... none)
{
    return static_cast<T>(__builtin_sqrt(value));
}

// The C library's would cut these to an `int`.
template <
    typename T, typename... None,
    std::enable_if_t<AscendC::SupportType<T, half, float, double, long, long long>() && sizeof...(None) == 0, int> = 0>
ASCTWIN_API T abs(T value, ASCTWIN_UNUSED("it is empty") None... none)
{
    return value <= 0 ? T{0} - value : value;
}
