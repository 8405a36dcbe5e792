// Unary, binary, scalar and fused arithmetic, logic and shifts. Each call has a form with a count and one with a mask.
// Here are the signatures. `asctwin/lane_calls.h`, which is made from the declared operations, says which call has
// which. Kernels take the addresses of the common ones, so their parameters have the documented types to the letter.
#pragma once

#include "asctwin/basic/vector_call.h"
#include "asctwin/lane_calls.h"

namespace asctwin {

ASCTWIN_API void withTensors(const abi::VectorCall& call, abi::LaneOp op, const abi::Tensor& dst,
                             const abi::Tensor& src0, const abi::Tensor& src1)
{
    abi::asctwin_arithmetic(&call, op, &dst, &src0, &src1, 0);
}

ASCTWIN_API void withScalar(const abi::VectorCall& call, abi::LaneOp op, const abi::Tensor& dst, const abi::Tensor& src,
                            uint64_t scalar = 0)
{
    abi::asctwin_arithmetic(&call, op, &dst, &src, nullptr, scalar);
}

template <typename T>
ASCTWIN_API abi::LaneOp rightShift(bool round)
{
    return round && std::is_signed_v<T> ? abi::LaneOp::ShiftRightRounded : abi::LaneOp::ShiftRight;
}

// `And` and `Or` with a count take any type, but count lanes of 16 bits.
ASCTWIN_API abi::Tensor asHalfWords(abi::Tensor tensor)
{
    tensor.dtype = abi::DType::U16;
    return tensor;
}

} // namespace asctwin

#define ASCTWIN_UNARY(api, op)                                                                                         \
    template <typename T>                                                                                              \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, const int32_t& count)                   \
    {                                                                                                                  \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                                  \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), asctwin::abi::LaneOp::op, dst.tensor_,  \
                            src.tensor_);                                                                              \
    }                                                                                                                  \
    template <typename T, bool isSetMask = true>                                                                       \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, asctwin::Mask mask, uint8_t repeatTime, \
                         const UnaryRepeatParams& repeatParams)                                                        \
    {                                                                                                                  \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                                  \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams),              \
                            asctwin::abi::LaneOp::op, dst.tensor_, src.tensor_);                                       \
    }                                                                                                                  \
    template <typename T, bool isSetMask = true>                                                                       \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint64_t mask, uint8_t repeatTime,      \
                         const UnaryRepeatParams& repeatParams)                                                        \
    {                                                                                                                  \
        api<T, isSetMask>(dst, src, asctwin::Mask(mask), repeatTime, repeatParams);                                    \
    }

#define ASCTWIN_BINARY_REPEATED(api, op)                                                                    \
    template <typename T, bool isSetMask = true>                                                            \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                         asctwin::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams)    \
    {                                                                                                       \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                       \
        asctwin::withTensors(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams),  \
                             asctwin::abi::LaneOp::op, dst.tensor_, src0.tensor_, src1.tensor_);            \
    }                                                                                                       \
    template <typename T, bool isSetMask = true>                                                            \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                         uint64_t mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams)         \
    {                                                                                                       \
        api<T, isSetMask>(dst, src0, src1, asctwin::Mask(mask), repeatTime, repeatParams);                  \
    }

#define ASCTWIN_BINARY(api, op)                                                                                        \
    ASCTWIN_BINARY_REPEATED(api, op)                                                                                   \
    template <typename T>                                                                                              \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,            \
                         const int32_t& count)                                                                         \
    {                                                                                                                  \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                                  \
        asctwin::withTensors(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), asctwin::abi::LaneOp::op, dst.tensor_, \
                             src0.tensor_, src1.tensor_);                                                              \
    }

#define ASCTWIN_LOGIC(api, op)                                                                              \
    ASCTWIN_BINARY_REPEATED(api, op)                                                                        \
    template <typename T>                                                                                   \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                         const int32_t& count)                                                              \
    {                                                                                                       \
        asctwin::withTensors(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), asctwin::abi::LaneOp::op,   \
                             asctwin::asHalfWords(dst.tensor_), asctwin::asHalfWords(src0.tensor_),         \
                             asctwin::asHalfWords(src1.tensor_));                                           \
    }

// The destination may have another type than the sources.
#define ASCTWIN_BINARY_MIXED(api, op)                                                                                  \
    template <typename T, typename U>                                                                                  \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,            \
                         const int32_t& count)                                                                         \
    {                                                                                                                  \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                                  \
        asctwin::withTensors(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), asctwin::abi::LaneOp::op, dst.tensor_, \
                             src0.tensor_, src1.tensor_);                                                              \
    }                                                                                                                  \
    template <typename T, typename U, bool isSetMask = true>                                                           \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,            \
                         asctwin::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams)               \
    {                                                                                                                  \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                                  \
        asctwin::withTensors(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams),             \
                             asctwin::abi::LaneOp::op, dst.tensor_, src0.tensor_, src1.tensor_);                       \
    }

// `HEAD` is the template's head, and `Scalar` the scalar's type in it.
#define ASCTWIN_SCALAR_FORMS(HEAD, Scalar, api, op)                                                                 \
    HEAD ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue,      \
                              const int32_t& count)                                                                 \
    {                                                                                                               \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                               \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count, isSetMask)), asctwin::abi::LaneOp::op, \
                            dst.tensor_, src.tensor_, asctwin::toBits(scalarValue));                                \
    }                                                                                                               \
    HEAD ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scalar& scalarValue,      \
                              asctwin::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams)        \
    {                                                                                                               \
        ASCTWIN_REQUIRE_TYPE(api, T);                                                                               \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams),           \
                            asctwin::abi::LaneOp::op, dst.tensor_, src.tensor_, asctwin::toBits(scalarValue));      \
    }

#define ASCTWIN_PLAIN_HEAD template <typename T, bool isSetMask = true>
#define ASCTWIN_TRAIT_HEAD template <typename T, typename U, bool isSetMask = true, asctwin::IfElementOf<T, U> = true>
#define ASCTWIN_SCALAR(api, op)                          \
    ASCTWIN_SCALAR_FORMS(ASCTWIN_PLAIN_HEAD, T, api, op) \
    ASCTWIN_SCALAR_FORMS(ASCTWIN_TRAIT_HEAD, U, api, op)

// The types are checked when it runs, as the vendor's library does.
#define ASCTWIN_SCALAR_MIXED(api, op)                                                                                 \
    template <typename T, typename U>                                                                                 \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue,           \
                         const int32_t& count)                                                                        \
    {                                                                                                                 \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), asctwin::abi::LaneOp::op, dst.tensor_, \
                            src.tensor_, asctwin::toBits(scalarValue));                                               \
    }                                                                                                                 \
    template <typename T, typename U, bool isSetMask = true>                                                          \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalarValue,           \
                         asctwin::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams)               \
    {                                                                                                                 \
        asctwin::withScalar(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams),             \
                            asctwin::abi::LaneOp::op, dst.tensor_, src.tensor_, asctwin::toBits(scalarValue));        \
    }

namespace AscendC {

ASCTWIN_LANE_CALLS

template <typename T, bool isSetMask = true>
ASCTWIN_API void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalarValue,
                            asctwin::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams, bool roundEn)
{
    asctwin::withScalar(ASCTWIN_VECTOR_CALL(ShiftRight, mask.repeated(repeatTime, isSetMask), repeatParams),
                        asctwin::rightShift<PrimT<T>>(roundEn), dst.tensor_, src.tensor_, asctwin::toBits(scalarValue));
}

} // namespace AscendC

#undef ASCTWIN_UNARY
#undef ASCTWIN_BINARY_REPEATED
#undef ASCTWIN_BINARY
#undef ASCTWIN_LOGIC
#undef ASCTWIN_BINARY_MIXED
#undef ASCTWIN_SCALAR_FORMS
#undef ASCTWIN_PLAIN_HEAD
#undef ASCTWIN_TRAIT_HEAD
#undef ASCTWIN_SCALAR
#undef ASCTWIN_SCALAR_MIXED
