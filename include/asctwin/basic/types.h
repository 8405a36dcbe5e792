// The device's scalar types, and the tag by which the runtime knows each.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "asctwin/abi.h"
#include "asctwin/language.h"

using half = _Float16;
using float16_t = half;
using float32_t = float;

// A struct, because `__bf16` has no conversion routine in the support libraries of common distributions.
struct bfloat16_t {
    uint16_t bits;

    bfloat16_t() = default;

    template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, half>, int> = 0>
    ASCTWIN_API constexpr bfloat16_t(T value) : bits(Nearest(static_cast<float>(value)))
    {}

    ASCTWIN_API constexpr operator float() const
    {
        return __builtin_bit_cast(float, static_cast<uint32_t>(bits) << 16);
    }

    ASCTWIN_API static constexpr uint16_t Nearest(float value)
    {
        const uint64_t wide = __builtin_bit_cast(uint32_t, value);
        const bool isNan = (wide & 0x7fffffff) > 0x7f800000;
        return static_cast<uint16_t>(isNan ? (wide >> 16) | 0x40 : (wide + 0x7fff + ((wide >> 16) & 1)) >> 16);
    }
};

// The toolchain writes this in place of `__bf16`, which on the device is the same type.
using _Bfl16 = bfloat16_t;

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, half value)
{
    return stream << static_cast<float>(value);
}

namespace AscendC {

// In a tensor two of these share a byte, the first in the low half.
struct int4b_t {
    int8_t storage;

    int4b_t() = default;
    ASCTWIN_API constexpr int4b_t(int32_t value) : storage(static_cast<int8_t>(value & 15)) {}
    ASCTWIN_API constexpr operator int32_t() const { return ((storage & 15) ^ 8) - 8; }
};

using ::bfloat16_t;
using ::half;

template <typename T, typename = void>
struct PrimitiveOf {
    using Type = T;
};

// A `TensorTrait` stands for its element type.
template <typename T>
struct PrimitiveOf<T, std::void_t<typename T::LiteType>> {
    using Type = typename T::LiteType;
};

template <typename T>
using PrimT = typename PrimitiveOf<T>::Type;

template <typename T, typename U>
struct IsSameType : std::is_same<T, U> {};

template <bool CONDITION, typename T, typename U>
struct Conditional : std::conditional<CONDITION, T, U> {};

template <typename T, typename... Supported>
ASCTWIN_API constexpr bool SupportType()
{
    return (std::is_same_v<T, Supported> || ...);
}

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, std::is_same_v<T, int4b_t> ? 4 : sizeof(T) * 8> {};

} // namespace AscendC

using AscendC::int4b_t;

namespace asctwin {

template <typename T>
constexpr abi::DType DTypeOf()
{
    using abi::DType;
    if constexpr (std::is_same_v<T, bool>) {
        return DType::Bool;
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
        constexpr DType SIGNED[] = {DType::I8, DType::I16, DType::I32, DType::I64};
        constexpr DType UNSIGNED[] = {DType::U8, DType::U16, DType::U32, DType::U64};
        return (std::is_signed_v<T> ? SIGNED : UNSIGNED)[__builtin_ctz(sizeof(T))];
    } else if constexpr (std::is_same_v<T, half>) {
        return DType::F16;
    } else if constexpr (std::is_same_v<T, bfloat16_t>) {
        return DType::Bf16;
    } else if constexpr (std::is_same_v<T, float>) {
        return DType::F32;
    } else if constexpr (std::is_same_v<T, double>) {
        return DType::F64;
    } else {
        return std::is_same_v<T, int4b_t> ? DType::I4 : DType::Opaque;
    }
}

template <typename T>
constexpr abi::DType dtypeOf = DTypeOf<std::remove_cv_t<AscendC::PrimT<T>>>();

template <typename T>
constexpr uint64_t bitsOf = AscendC::SizeOfBits<std::remove_cv_t<AscendC::PrimT<T>>>::value;

// A scalar as the runtime takes it: its bytes, at the low end of a word.
template <typename T>
ASCTWIN_API uint64_t toBits(T value)
{
    static_assert(sizeof(T) <= sizeof(uint64_t), "a scalar has at most 8 bytes");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

template <typename T>
ASCTWIN_API T fromBits(uint64_t bits)
{
    static_assert(sizeof(T) <= sizeof(uint64_t), "a scalar has at most 8 bytes");
    std::remove_cv_t<T> value;
    __builtin_memcpy(&value, &bits, sizeof(T));
    return value;
}

} // namespace asctwin
