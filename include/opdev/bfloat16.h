// The bfloat16 of host programs. It is plain C++, since any host compiler may read it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace op {

struct bfloat16 {
    uint16_t value = 0;

    bfloat16() = default;

    template <typename T, typename std::enable_if<std::is_convertible<T, float>::value, int>::type = 0>
    bfloat16(const T& number)
    {
        const auto wide = static_cast<float>(number);
        uint32_t bits = 0;
        std::memcpy(&bits, &wide, sizeof(bits));
        value = static_cast<uint16_t>(std::isnan(wide) ? 0x7fc0 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
    }

    operator float() const
    {
        const uint32_t bits = static_cast<uint32_t>(value) << 16;
        float wide = 0;
        std::memcpy(&wide, &bits, sizeof(wide));
        return wide;
    }

    bfloat16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
    bfloat16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
    bfloat16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
    bfloat16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
};

} // namespace op
