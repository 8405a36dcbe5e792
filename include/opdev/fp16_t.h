// The half of host programs. It is plain C++, since any host compiler may read it.
#pragma once

#include <algorithm> // Programs count on it.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace op {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;

    // A `uint16_t` is taken as the bits.
    constexpr fp16_t(uint16_t bits) : val(bits) {}

    template <typename T, std::enable_if_t<std::is_convertible_v<T, float>, int> = 0>
    fp16_t(const T& value) : val(Nearest(static_cast<float>(value)))
    {}

    operator float() const { return toFloat(); }

    /// It rounds to the nearest, and saturates.
    template <typename T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int> = 0>
    explicit operator T() const
    {
        const double nearest = std::nearbyint(Finite());
        return static_cast<T>(
            std::clamp<double>(nearest, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    }

    /// Arithmetic takes the highest exponent as any other: programs divide by `fp16_t(RAND_MAX)`.
    float Finite() const { return FloatOf((val & 0x8000U) << 16 | (val & 0x7fffU) << 13) * 0x1p112F; }

    float toFloat() const
    {
        return (val & 0x7c00U) == 0x7c00U ? FloatOf((val & 0x8000U) << 16 | (val & 0x3ffU) << 13 | 0x7f800000U)
                                          : Finite();
    }

    fp16_t& operator+=(float other) { return *this = toFloat() + other; }
    fp16_t& operator-=(float other) { return *this = toFloat() - other; }
    fp16_t& operator*=(float other) { return *this = toFloat() * other; }
    fp16_t& operator/=(float other) { return *this = toFloat() / other; }

private:
    static float FloatOf(uint32_t bits)
    {
        float value = 0;
        std::memcpy(&value, &bits, sizeof(value));
        return value;
    }

    static uint16_t Nearest(float value)
    {
        uint32_t bits = 0;
        std::memcpy(&bits, &value, sizeof(bits));
        const uint32_t magnitude = bits & 0x7fffffffU;
        uint32_t nearest = 0x7c00;
        if (magnitude > 0x7f800000U) {
            nearest = 0x7fff;
        } else if (FloatOf(magnitude) < 0x1p-14F) {
            // The sum rounds to a whole number, with ties to even.
            nearest = static_cast<uint32_t>(FloatOf(magnitude) * 0x1p24F + 0x1p23F) - (1U << 23);
        } else if (FloatOf(magnitude) < 65536.0F) {
            nearest = (magnitude - (112U << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
        }
        return static_cast<uint16_t>(((bits >> 16) & 0x8000U) | nearest);
    }
};

// Between two of them, each step rounds to half. Templates take no part in mixed arithmetic, which is done in float.
#define ASCTWIN_HALF_OPERATOR(sign)                                             \
    template <typename T, std::enable_if_t<std::is_same_v<T, fp16_t>, int> = 0> \
    T operator sign(T left, T right)                                            \
    {                                                                           \
        return left.Finite() sign right.Finite();                               \
    }
ASCTWIN_HALF_OPERATOR(+)
ASCTWIN_HALF_OPERATOR(-)
ASCTWIN_HALF_OPERATOR(*)
ASCTWIN_HALF_OPERATOR(/)
#undef ASCTWIN_HALF_OPERATOR

} // namespace op
