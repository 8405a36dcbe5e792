// The half of host programs. It is plain C++, since any host compiler may read it.
#pragma once

#include <algorithm> // Programs count on it.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "asctwin/abi.h"

namespace op {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;

    // A `uint16_t` is taken as the bits.
    constexpr fp16_t(uint16_t bits) : val(bits) {}

    template <typename T, typename std::enable_if<std::is_convertible<T, float>::value, int>::type = 0>
    fp16_t(const T& value) : val(asctwin::abi::asctwin_half_bits(static_cast<float>(value)))
    {}

    operator float() const { return toFloat(); }

    /// It rounds to the nearest, and saturates.
    template <typename T,
              typename std::enable_if<std::is_integral<T>::value && !std::is_same<T, bool>::value, int>::type = 0>
    explicit operator T() const
    {
        const double nearest = std::nearbyint(Finite());
        return static_cast<T>(
            std::min<double>(std::max<double>(nearest, std::numeric_limits<T>::min()), std::numeric_limits<T>::max()));
    }

    /// Arithmetic takes the highest exponent as any other: programs divide by `fp16_t(RAND_MAX)`.
    float Finite() const { return asctwin::abi::asctwin_half_as_finite(val); }
    float toFloat() const { return asctwin::abi::asctwin_half_value(val); }

    fp16_t& operator+=(float other) { return *this = toFloat() + other; }
    fp16_t& operator-=(float other) { return *this = toFloat() - other; }
    fp16_t& operator*=(float other) { return *this = toFloat() * other; }
    fp16_t& operator/=(float other) { return *this = toFloat() / other; }
};

// Between two of them, each step rounds to half. Templates take no part in mixed arithmetic, which is done in float.
#define ASCTWIN_HALF_OPERATOR(sign)                                                               \
    template <typename T, typename std::enable_if<std::is_same<T, fp16_t>::value, int>::type = 0> \
    T operator sign(T left, T right)                                                              \
    {                                                                                             \
        return left.Finite() sign right.Finite();                                                 \
    }
ASCTWIN_HALF_OPERATOR(+)
ASCTWIN_HALF_OPERATOR(-)
ASCTWIN_HALF_OPERATOR(*)
ASCTWIN_HALF_OPERATOR(/)
#undef ASCTWIN_HALF_OPERATOR

} // namespace op
