// The C API's lane-wise calls.
#pragma once

#include "asctwin/c/vector_intrinsics.h"

constexpr int32_t ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;

ASCTWIN_API void asc_set_vector_mask(uint64_t mask1, uint64_t mask0) { set_vector_mask(mask1, mask0); }
ASCTWIN_API void asc_set_mask_count() { set_mask_count(); }
ASCTWIN_API void asc_set_mask_norm() { set_mask_norm(); }

ASCTWIN_API void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }

ASCTWIN_API void asc_set_deq_scale(float scale, int16_t offset, bool sign_mode)
{
    AscendC::SetDeqScale(scale, offset, sign_mode);
}

ASCTWIN_API void asc_set_deq_scale(uint64_t* tmp, const float* scale_arr, const int16_t* offset_arr,
                                   const bool* sign_mode_arr)
{
    asctwin::setDeqTable(asctwin::inUb(tmp), AscendC::VdeqInfo(scale_arr, offset_arr, sign_mode_arr));
}

#define ASCTWIN_FORMS(SHAPE, STEPS, name, ...) \
    ASCTWIN_RAW_##SHAPE(STEPS, name, __VA_ARGS__) ASCTWIN_RAW_##SHAPE(COUNT, name, __VA_ARGS__) ASCTWIN_SYNC_FORM(name)

ASCTWIN_LANE_C_API

// It adds the value, negated as a float: an integer past 2^24 is rounded first.
template <typename T, typename... Steps>
ASCTWIN_API void asc_sub_scalar(T* dst, const T* src, AscendC::PrimT<T> value, Steps... steps)
{
    asc_add_scalar(dst, src, static_cast<T>(0 - static_cast<float>(value)), steps...);
}
ASCTWIN_SYNC_FORM(asc_sub_scalar)

#define ASCTWIN_ROUNDED(name, From, To)                     \
    ASCTWIN_FORMS(CAST, UNARY, name##_rn, From, To, RINT)   \
    ASCTWIN_FORMS(CAST, UNARY, name##_rna, From, To, ROUND) \
    ASCTWIN_FORMS(CAST, UNARY, name##_rd, From, To, FLOOR)  \
    ASCTWIN_FORMS(CAST, UNARY, name##_ru, From, To, CEIL)   \
    ASCTWIN_FORMS(CAST, UNARY, name##_rz, From, To, TRUNC)

ASCTWIN_FORMS(CAST, UNARY, asc_bfloat162float, bfloat16_t, float, NONE)
ASCTWIN_ROUNDED(asc_bfloat162int32, bfloat16_t, int32_t)
ASCTWIN_FORMS(CAST, UNARY, asc_half2float, half, float, NONE)
ASCTWIN_ROUNDED(asc_half2int16, half, int16_t)
ASCTWIN_ROUNDED(asc_half2int32, half, int32_t)
ASCTWIN_FORMS(CAST, UNARY, asc_half2int4, half, int4b_t, NONE)
ASCTWIN_ROUNDED(asc_half2int4, half, int4b_t)
ASCTWIN_FORMS(CAST, UNARY, asc_half2int8, half, int8_t, NONE)
ASCTWIN_ROUNDED(asc_half2int8, half, int8_t)
ASCTWIN_FORMS(CAST, UNARY, asc_half2uint8, half, uint8_t, NONE)
ASCTWIN_ROUNDED(asc_half2uint8, half, uint8_t)
ASCTWIN_ROUNDED(asc_float2bfloat16, float, bfloat16_t)
ASCTWIN_FORMS(CAST, UNARY, asc_float2half, float, half, NONE)
ASCTWIN_ROUNDED(asc_float2half, float, half)
ASCTWIN_FORMS(CAST, UNARY, asc_float2half_ro, float, half, ODD)
ASCTWIN_ROUNDED(asc_float2float, float, float)
ASCTWIN_ROUNDED(asc_float2int16, float, int16_t)
ASCTWIN_ROUNDED(asc_float2int32, float, int32_t)
ASCTWIN_ROUNDED(asc_float2int64, float, int64_t)
ASCTWIN_FORMS(CAST, UNARY, asc_int42half, int4b_t, half, NONE)
ASCTWIN_FORMS(CAST, UNARY, asc_int82half, int8_t, half, NONE)
ASCTWIN_FORMS(CAST, UNARY, asc_uint82half, uint8_t, half, NONE)
ASCTWIN_FORMS(CAST, UNARY, asc_int162half, int16_t, half, NONE)
ASCTWIN_ROUNDED(asc_int162half, int16_t, half)
ASCTWIN_FORMS(CAST, UNARY, asc_int162float, int16_t, float, NONE)
ASCTWIN_FORMS(CAST, UNARY, asc_int322float, int32_t, float, NONE)
ASCTWIN_ROUNDED(asc_int322float, int32_t, float)
ASCTWIN_FORMS(CAST, UNARY, asc_int322int16, int32_t, int16_t, NONE)
ASCTWIN_FORMS(CAST, UNARY, asc_int322int64, int32_t, int64_t, NONE)
ASCTWIN_ROUNDED(asc_int642float, int64_t, float)
ASCTWIN_FORMS(CAST, UNARY, asc_int642int32, int64_t, int32_t, NONE)

ASCTWIN_FORMS(CAST, UNARY, asc_deq_int322half, int32_t, half, NONE)
ASCTWIN_FORMS(DEQUANT, UNARY, asc_deq_int162b8_l, false, false)
ASCTWIN_FORMS(DEQUANT, UNARY, asc_deq_int162b8_h, false, true)
ASCTWIN_FORMS(DEQUANT, UNARY, asc_vdeq_int162b8_l, true, false)
ASCTWIN_FORMS(DEQUANT, UNARY, asc_vdeq_int162b8_h, true, true)
#undef ASCTWIN_ROUNDED
#undef ASCTWIN_FORMS

#define ASCTWIN_COMPARISON(name, MODE)                      \
    ASCTWIN_RAW_COMPARISON(name, name, name##_scalar, MODE) \
    ASCTWIN_SYNC_FORM(name)                                 \
    ASCTWIN_SYNC_FORM(name##_scalar)

ASCTWIN_COMPARISON(asc_eq, EQ)
ASCTWIN_COMPARISON(asc_ne, NE)
ASCTWIN_COMPARISON(asc_lt, LT)
ASCTWIN_COMPARISON(asc_le, LE)
ASCTWIN_COMPARISON(asc_gt, GT)
ASCTWIN_COMPARISON(asc_ge, GE)
#undef ASCTWIN_COMPARISON

ASCTWIN_RAW_COMPARE_MASK(asc_set_cmp_mask, asc_get_cmp_mask)
ASCTWIN_RAW_SELECT(BINARY, asc_select)
ASCTWIN_RAW_SELECT(COUNT, asc_select)
ASCTWIN_SYNC_FORM(asc_select)
ASCTWIN_RAW_BRCB(asc_brcb)
ASCTWIN_SYNC_FORM(asc_brcb)

template <typename T>
ASCTWIN_API void asc_duplicate(T* dst, AscendC::PrimT<T> src, uint32_t count)
{
    asctwin::duplicate(ASCTWIN_COUNT_CALL(asc_duplicate), asctwin::inUb(dst), asctwin::toBits(src));
}

template <typename T>
ASCTWIN_API void asc_duplicate(T* dst, AscendC::PrimT<T> src, uint8_t repeat, uint16_t dst_block_stride,
                               uint16_t dst_repeat_stride)
{
    const auto call = asctwin::vectorCall(asctwin::apiName("asc_duplicate"), asctwin::underRegister(repeat),
                                          {dst_block_stride, dst_repeat_stride});
    asctwin::duplicate(call, asctwin::inUb(dst), asctwin::toBits(src));
}

ASCTWIN_SYNC_FORM(asc_duplicate)
