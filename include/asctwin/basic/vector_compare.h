// Comparisons, which give a bit for each lane, and `Select`, which takes such bits.
#pragma once

#include "asctwin/basic/vector_call.h"
#include "asctwin/numbering.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
ASCTWIN_SAME_NUMBER(CMPMODE::LT, Comparison::Less);
ASCTWIN_SAME_NUMBER(CMPMODE::GT, Comparison::Greater);
ASCTWIN_SAME_NUMBER(CMPMODE::EQ, Comparison::Equal);
ASCTWIN_SAME_NUMBER(CMPMODE::LE, Comparison::LessOrEqual);
ASCTWIN_SAME_NUMBER(CMPMODE::GE, Comparison::GreaterOrEqual);

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
ASCTWIN_SAME_NUMBER(SELMODE::VSEL_CMPMASK_SPR, SelectMode::SameBits);
ASCTWIN_SAME_NUMBER(SELMODE::VSEL_TENSOR_SCALAR_MODE, SelectMode::TensorScalar);
ASCTWIN_SAME_NUMBER(SELMODE::VSEL_TENSOR_TENSOR_MODE, SelectMode::TensorTensor);

} // namespace AscendC

namespace asctwin {

ASCTWIN_API abi::Comparison comparisonOf(AscendC::CMPMODE mode)
{
    return mode < AscendC::CMPMODE::NE ? static_cast<abi::Comparison>(mode) : abi::Comparison::NotEqual;
}

ASCTWIN_API void compareLanes(const abi::VectorCall& call, AscendC::CMPMODE mode, const abi::Tensor& dst,
                              const abi::Tensor& src0, const abi::Tensor* src1, uint64_t scalar = 0)
{
    abi::asctwin_compare(&call, comparisonOf(mode), &dst, &src0, src1, scalar);
}

ASCTWIN_API void compareToRegister(const abi::VectorCall& call, AscendC::CMPMODE mode, const abi::Tensor& src0,
                                   const abi::Tensor& src1)
{
    abi::asctwin_compare_to_register(&call, comparisonOf(mode), &src0, &src1);
}

// What is null comes from the compare register.
ASCTWIN_API void selectLanes(const abi::VectorCall& call, AscendC::SELMODE mode, const abi::Tensor& dst,
                             const abi::Tensor* bits, const abi::Tensor& src0, const abi::Tensor* src1,
                             const uint64_t* scalar = nullptr)
{
    const bool isKnown = mode < AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE;
    abi::asctwin_select(&call, isKnown ? static_cast<abi::SelectMode>(mode) : abi::SelectMode::TensorTensor, &dst, bits,
                        &src0, src1, scalar);
}

} // namespace asctwin

namespace AscendC {

template <typename T, typename U>
ASCTWIN_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         CMPMODE cmpMode, uint32_t count)
{
    asctwin::compareLanes(ASCTWIN_VECTOR_CALL(Compare, asctwin::counted(count)), cmpMode, dst.tensor_, src0.tensor_,
                          &src1.tensor_);
}

template <typename T, typename U, bool isSetMask = true>
ASCTWIN_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                         CMPMODE cmpMode, asctwin::Mask mask, uint8_t repeatTime,
                         const BinaryRepeatParams& repeatParams)
{
    asctwin::compareLanes(ASCTWIN_VECTOR_CALL(Compare, mask.repeated(repeatTime, isSetMask), repeatParams), cmpMode,
                          dst.tensor_, src0.tensor_, &src1.tensor_);
}

template <typename T, bool isSetMask = true>
ASCTWIN_API void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode, asctwin::Mask mask,
                         const BinaryRepeatParams& repeatParams)
{
    asctwin::compareToRegister(ASCTWIN_VECTOR_CALL(Compare, mask.repeated(1, isSetMask), repeatParams), cmpMode,
                               src0.tensor_, src1.tensor_);
}

#define ASCTWIN_COMPARE_SCALAR(api)                                                                                   \
    template <typename T, typename U>                                                                                 \
    ASCTWIN_API void api(const LocalTensor<U>& dst, const LocalTensor<T>& src0, PrimT<T> src1Scalar, CMPMODE cmpMode, \
                         uint32_t count)                                                                              \
    {                                                                                                                 \
        asctwin::compareLanes(ASCTWIN_VECTOR_CALL(api, asctwin::counted(count)), cmpMode, dst.tensor_, src0.tensor_,  \
                              nullptr, asctwin::toBits(src1Scalar));                                                  \
    }                                                                                                                 \
    template <typename T, typename U, bool isSetMask = true>                                                          \
    ASCTWIN_API void api(const LocalTensor<U>& dst, const LocalTensor<T>& src0, PrimT<T> src1Scalar, CMPMODE cmpMode, \
                         asctwin::Mask mask, uint8_t repeatTime, const UnaryRepeatParams& repeatParams)               \
    {                                                                                                                 \
        asctwin::compareLanes(ASCTWIN_VECTOR_CALL(api, mask.repeated(repeatTime, isSetMask), repeatParams), cmpMode,  \
                              dst.tensor_, src0.tensor_, nullptr, asctwin::toBits(src1Scalar));                       \
    }

ASCTWIN_COMPARE_SCALAR(Compares)
ASCTWIN_COMPARE_SCALAR(CompareScalar)
#undef ASCTWIN_COMPARE_SCALAR

template <typename T>
ASCTWIN_API void GetCmpMask(const LocalTensor<T>& dst)
{
    asctwin::abi::asctwin_store_compare_mask(asctwin::apiName("GetCmpMask"), &dst.tensor_);
}

template <typename T>
ASCTWIN_API void SetCmpMask(const LocalTensor<T>& src)
{
    asctwin::abi::asctwin_load_compare_mask(asctwin::apiName("SetCmpMask"), &src.tensor_);
}

template <typename T, typename U>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        const LocalTensor<T>& src1, SELMODE selMode, uint32_t count)
{
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, asctwin::counted(count)), selMode, dst.tensor_, &selMask.tensor_,
                         src0.tensor_, &src1.tensor_);
}

template <typename T, typename U>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        PrimT<T> src1, SELMODE selMode, uint32_t count)
{
    const uint64_t scalar = asctwin::toBits(src1);
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, asctwin::counted(count)), selMode, dst.tensor_, &selMask.tensor_,
                         src0.tensor_, nullptr, &scalar);
}

template <typename T, typename U, ASCTWIN_UNUSED("reserved: the device always sets the mask") bool isSetMask = true>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        const LocalTensor<T>& src1, SELMODE selMode, asctwin::Mask mask, uint8_t repeatTime,
                        const BinaryRepeatParams& repeatParams)
{
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, mask.repeated(repeatTime), repeatParams), selMode, dst.tensor_,
                         &selMask.tensor_, src0.tensor_, &src1.tensor_);
}

template <typename T, typename U, ASCTWIN_UNUSED("reserved: the device always sets the mask") bool isSetMask = true>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        PrimT<T> src1, SELMODE selMode, asctwin::Mask mask, uint8_t repeatTime,
                        const BinaryRepeatParams& repeatParams)
{
    const uint64_t scalar = asctwin::toBits(src1);
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, mask.repeated(repeatTime), repeatParams), selMode, dst.tensor_,
                         &selMask.tensor_, src0.tensor_, nullptr, &scalar);
}

template <typename T, typename U>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                        uint8_t repeatTime, const BinaryRepeatParams& repeatParams)
{
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, asctwin::underRegister(repeatTime), repeatParams),
                         SELMODE::VSEL_TENSOR_SCALAR_MODE, dst.tensor_, &selMask.tensor_, src0.tensor_, nullptr);
}

template <typename T, SELMODE selMode>
ASCTWIN_API void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        uint8_t repeatTime, const BinaryRepeatParams& repeatParams)
{
    asctwin::selectLanes(ASCTWIN_VECTOR_CALL(Select, asctwin::underRegister(repeatTime), repeatParams), selMode,
                         dst.tensor_, nullptr, src0.tensor_, &src1.tensor_);
}

} // namespace AscendC
