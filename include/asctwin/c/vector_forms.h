// The shapes of the lane-wise calls on raw pointers. An intrinsic obeys the mask register as it stands. A function of
// the C API has that form, one with a count, and a `_sync` form.
#pragma once

#include "asctwin/basic/vector_arithmetic.h"
#include "asctwin/basic/vector_cast.h"
#include "asctwin/basic/vector_compare.h"
#include "asctwin/basic/vector_fill.h"
#include "asctwin/c/pointers.h"

#define ASCTWIN_UNARY_STEPS                                                                           \
    uint8_t repeat, uint16_t dst_block_stride, uint16_t src_block_stride, uint16_t dst_repeat_stride, \
        uint16_t src_repeat_stride
#define ASCTWIN_UNARY_CALL(name)                                                 \
    asctwin::vectorCall(asctwin::apiName(#name), asctwin::underRegister(repeat), \
                        {dst_block_stride, dst_repeat_stride}, {src_block_stride, src_repeat_stride})

#define ASCTWIN_BINARY_STEPS                                                                        \
    uint8_t repeat, uint8_t dst_block_stride, uint8_t src0_block_stride, uint8_t src1_block_stride, \
        uint8_t dst_repeat_stride, uint8_t src0_repeat_stride, uint8_t src1_repeat_stride
#define ASCTWIN_BINARY_CALL(name)                                                                       \
    asctwin::vectorCall(asctwin::apiName(#name), asctwin::underRegister(repeat),                        \
                        {dst_block_stride, dst_repeat_stride}, {src0_block_stride, src0_repeat_stride}, \
                        {src1_block_stride, src1_repeat_stride})

#define ASCTWIN_COUNT_STEPS uint32_t count
#define ASCTWIN_COUNT_CALL(name) asctwin::vectorCall(asctwin::apiName(#name), asctwin::CountInMask{count})

// In all of these, `STEPS` is `UNARY`, `BINARY` or `COUNT`.
#define ASCTWIN_RAW_UNARY(STEPS, name, op)                                                              \
    template <typename T>                                                                               \
    ASCTWIN_API void name(T* dst, const T* src, ASCTWIN_##STEPS##_STEPS)                                \
    {                                                                                                   \
        asctwin::withScalar(ASCTWIN_##STEPS##_CALL(name), asctwin::abi::LaneOp::op, asctwin::inUb(dst), \
                            asctwin::inUb(src));                                                        \
    }

#define ASCTWIN_RAW_BINARY(STEPS, name, op)                                                              \
    template <typename T, typename U>                                                                    \
    ASCTWIN_API void name(T* dst, const U* src0, const U* src1, ASCTWIN_##STEPS##_STEPS)                 \
    {                                                                                                    \
        asctwin::withTensors(ASCTWIN_##STEPS##_CALL(name), asctwin::abi::LaneOp::op, asctwin::inUb(dst), \
                             asctwin::inUb(src0), asctwin::inUb(src1));                                  \
    }

#define ASCTWIN_RAW_SCALAR(STEPS, name, op)                                                             \
    template <typename T, typename U>                                                                   \
    ASCTWIN_API void name(T* dst, const U* src, AscendC::PrimT<U> value, ASCTWIN_##STEPS##_STEPS)       \
    {                                                                                                   \
        asctwin::withScalar(ASCTWIN_##STEPS##_CALL(name), asctwin::abi::LaneOp::op, asctwin::inUb(dst), \
                            asctwin::inUb(src), asctwin::toBits(value));                                \
    }

// `int4b_t` travels as `void*` too, so its pointers have a type of their own.
#define ASCTWIN_RAW_CAST(STEPS, name, From, To, MODE)                                                                  \
    ASCTWIN_API void name(asctwin::PointeeFor<To>* dst, const asctwin::PointeeFor<From>* src, ASCTWIN_##STEPS##_STEPS) \
    {                                                                                                                  \
        asctwin::convert(ASCTWIN_##STEPS##_CALL(name), asctwin::inUb(static_cast<To*>(dst)),                           \
                         asctwin::inUb(static_cast<const From*>(src)), AscendC::RoundMode::CAST_##MODE);               \
    }

#define ASCTWIN_RAW_DEQUANT(STEPS, name, byTable, upperHalf)                                                           \
    template <typename T>                                                                                              \
    ASCTWIN_API void name(T* dst, const int16_t* src, ASCTWIN_##STEPS##_STEPS)                                         \
    {                                                                                                                  \
        asctwin::dequantise(ASCTWIN_##STEPS##_CALL(name), asctwin::inUb(dst), asctwin::inUb(src), byTable, upperHalf); \
    }

#define ASCTWIN_RAW_COMPARISON(toRegister, toMemory, withValue, MODE)                                            \
    template <typename T>                                                                                        \
    ASCTWIN_API void toRegister(const T* src0, const T* src1, ASCTWIN_BINARY_STEPS)                              \
    {                                                                                                            \
        repeat = 1; /* The manual says that it has no effect here. */                                            \
        asctwin::compareToRegister(ASCTWIN_BINARY_CALL(toRegister), AscendC::CMPMODE::MODE, asctwin::inUb(src0), \
                                   asctwin::inUb(src1));                                                         \
    }                                                                                                            \
    template <typename T>                                                                                        \
    ASCTWIN_API void toMemory(void* dst, const T* src0, const T* src1, ASCTWIN_BINARY_STEPS)                     \
    {                                                                                                            \
        const asctwin::abi::Tensor second = asctwin::inUb(src1);                                                 \
        asctwin::compareLanes(ASCTWIN_BINARY_CALL(toMemory), AscendC::CMPMODE::MODE, asctwin::inUb(dst),         \
                              asctwin::inUb(src0), &second);                                                     \
    }                                                                                                            \
    template <typename T>                                                                                        \
    ASCTWIN_API void withValue(void* dst, const T* src, AscendC::PrimT<T> value, ASCTWIN_UNARY_STEPS)            \
    {                                                                                                            \
        asctwin::compareLanes(ASCTWIN_UNARY_CALL(withValue), AscendC::CMPMODE::MODE, asctwin::inUb(dst),         \
                              asctwin::inUb(src), nullptr, asctwin::toBits(value));                              \
    }

#define ASCTWIN_RAW_SELECT(STEPS, name)                                                                            \
    template <typename T>                                                                                          \
    ASCTWIN_API void name(T* dst, const T* src0, const T* src1, ASCTWIN_##STEPS##_STEPS)                           \
    {                                                                                                              \
        const asctwin::abi::Tensor second = asctwin::inUb(src1);                                                   \
        asctwin::selectLanes(ASCTWIN_##STEPS##_CALL(name), AscendC::SELMODE::VSEL_CMPMASK_SPR, asctwin::inUb(dst), \
                             nullptr, asctwin::inUb(src0), &second);                                               \
    }

#define ASCTWIN_RAW_BRCB(name)                                                                                         \
    template <typename T>                                                                                              \
    ASCTWIN_API void name(T* dst, const T* src, uint16_t dst_block_stride, uint16_t dst_repeat_stride, uint8_t repeat) \
    {                                                                                                                  \
        asctwin::broadcastToBlocks(asctwin::vectorCall(asctwin::apiName(#name), asctwin::underRegister(repeat),        \
                                                       {dst_block_stride, dst_repeat_stride}),                         \
                                   asctwin::inUb(dst), asctwin::inUb(src));                                            \
    }

#define ASCTWIN_RAW_COMPARE_MASK(setter, getter)                                           \
    ASCTWIN_API void setter(const void* src)                                               \
    {                                                                                      \
        const asctwin::abi::Tensor bits = asctwin::inUb(static_cast<const uint8_t*>(src)); \
        asctwin::abi::asctwin_load_compare_mask(asctwin::apiName(#setter), &bits);         \
    }                                                                                      \
    ASCTWIN_API void getter(void* dst)                                                     \
    {                                                                                      \
        const asctwin::abi::Tensor bits = asctwin::inUb(dst);                              \
        asctwin::abi::asctwin_store_compare_mask(asctwin::apiName(#getter), &bits);        \
    }

namespace asctwin {

template <typename T>
using PointeeFor = std::conditional_t<std::is_same_v<T, int4b_t>, void, T>;

} // namespace asctwin
