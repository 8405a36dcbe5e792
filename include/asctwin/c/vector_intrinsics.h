// The compiler's intrinsics for the lane-wise instructions, and for the registers that those obey.
#pragma once

#include "asctwin/c/vector_forms.h"

ASCTWIN_API void set_vector_mask(uint64_t high, uint64_t low) { asctwin::abi::asctwin_set_mask(high, low); }
ASCTWIN_API void set_mask_count() { AscendC::SetMaskCount(); }
ASCTWIN_API void set_mask_norm() { AscendC::SetMaskNorm(); }

// It takes a half, or the register's bits.
template <typename T>
ASCTWIN_API void set_deqscale(T scale)
{
    asctwin::abi::asctwin_set_deq_scale(asctwin::toBits(scale));
}

ASCTWIN_LANE_INTRINSICS

template <typename T>
ASCTWIN_API void vshr(T* dst, const T* src, AscendC::PrimT<T> value, ASCTWIN_UNARY_STEPS, bool round)
{
    asctwin::withScalar(ASCTWIN_UNARY_CALL(vshr), asctwin::rightShift<T>(round), asctwin::inUb(dst), asctwin::inUb(src),
                        asctwin::toBits(value));
}

// The last letter is the rounding mode.
#define ASCTWIN_ROUNDED(name, From, To)               \
    ASCTWIN_RAW_CAST(UNARY, name##r, From, To, RINT)  \
    ASCTWIN_RAW_CAST(UNARY, name##a, From, To, ROUND) \
    ASCTWIN_RAW_CAST(UNARY, name##f, From, To, FLOOR) \
    ASCTWIN_RAW_CAST(UNARY, name##c, From, To, CEIL)  \
    ASCTWIN_RAW_CAST(UNARY, name##z, From, To, TRUNC)

ASCTWIN_RAW_CAST(UNARY, vconv_bf162f32, bfloat16_t, float, NONE)
ASCTWIN_ROUNDED(vconv_bf162s32, bfloat16_t, int32_t)
ASCTWIN_RAW_CAST(UNARY, vconv_f162f32, half, float, NONE)
ASCTWIN_ROUNDED(vconv_f162s16, half, int16_t)
ASCTWIN_ROUNDED(vconv_f162s32, half, int32_t)
ASCTWIN_RAW_CAST(UNARY, vconv_f162s4, half, int4b_t, NONE)
ASCTWIN_ROUNDED(vconv_f162s4, half, int4b_t)
ASCTWIN_RAW_CAST(UNARY, vconv_f162s8, half, int8_t, NONE)
ASCTWIN_ROUNDED(vconv_f162s8, half, int8_t)
ASCTWIN_RAW_CAST(UNARY, vconv_f162u8, half, uint8_t, NONE)
ASCTWIN_ROUNDED(vconv_f162u8, half, uint8_t)
ASCTWIN_ROUNDED(vconv_f322bf16, float, bfloat16_t)
ASCTWIN_RAW_CAST(UNARY, vconv_f322f16, float, half, NONE)
ASCTWIN_ROUNDED(vconv_f322f16, float, half)
ASCTWIN_RAW_CAST(UNARY, vconv_f322f16o, float, half, ODD)
ASCTWIN_ROUNDED(vconv_f322f32, float, float)
ASCTWIN_ROUNDED(vconv_f322s16, float, int16_t)
ASCTWIN_ROUNDED(vconv_f322s32, float, int32_t)
ASCTWIN_ROUNDED(vconv_f322s64, float, int64_t)
ASCTWIN_RAW_CAST(UNARY, vconv_s42f16, int4b_t, half, NONE)
ASCTWIN_RAW_CAST(UNARY, vconv_s82f16, int8_t, half, NONE)
ASCTWIN_RAW_CAST(UNARY, vconv_u82f16, uint8_t, half, NONE)
ASCTWIN_RAW_CAST(UNARY, vconv_s162f16, int16_t, half, NONE)
ASCTWIN_ROUNDED(vconv_s162f16, int16_t, half)
ASCTWIN_RAW_CAST(UNARY, vconv_s162f32, int16_t, float, NONE)
ASCTWIN_RAW_CAST(UNARY, vconv_s322f32, int32_t, float, NONE)
ASCTWIN_ROUNDED(vconv_s322f32, int32_t, float)
ASCTWIN_RAW_CAST(UNARY, vconv_s322s16, int32_t, int16_t, NONE)
ASCTWIN_RAW_CAST(UNARY, vconv_s322s64, int32_t, int64_t, NONE)
ASCTWIN_ROUNDED(vconv_s642f32, int64_t, float)
ASCTWIN_RAW_CAST(UNARY, vconv_s642s32, int64_t, int32_t, NONE)
#undef ASCTWIN_ROUNDED

ASCTWIN_RAW_CAST(UNARY, vconv_deq, int32_t, half, NONE)
ASCTWIN_RAW_DEQUANT(UNARY, vconv_deqs162b8l, false, false)
ASCTWIN_RAW_DEQUANT(UNARY, vconv_deqs162b8h, false, true)
ASCTWIN_RAW_DEQUANT(UNARY, vconv_vdeqs162b8l, true, false)
ASCTWIN_RAW_DEQUANT(UNARY, vconv_vdeqs162b8h, true, true)

ASCTWIN_RAW_COMPARISON(vcmp_eq, vcmpv_eq, vcmpvs_eq, EQ)
ASCTWIN_RAW_COMPARISON(vcmp_ne, vcmpv_ne, vcmpvs_ne, NE)
ASCTWIN_RAW_COMPARISON(vcmp_lt, vcmpv_lt, vcmpvs_lt, LT)
ASCTWIN_RAW_COMPARISON(vcmp_le, vcmpv_le, vcmpvs_le, LE)
ASCTWIN_RAW_COMPARISON(vcmp_gt, vcmpv_gt, vcmpvs_gt, GT)
ASCTWIN_RAW_COMPARISON(vcmp_ge, vcmpv_ge, vcmpvs_ge, GE)
ASCTWIN_RAW_COMPARE_MASK(set_cmpmask, get_cmpmask)
ASCTWIN_RAW_SELECT(BINARY, vsel)

// In mode 1, `src1` points at the bits and the scalar is in the compare register.
template <typename T>
ASCTWIN_API void vsel(T* dst, const T* src0, const void* src1, ASCTWIN_BINARY_STEPS, uint8_t mode)
{
    const auto selMode = static_cast<AscendC::SELMODE>(mode);
    const bool isBits = selMode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE;
    const asctwin::abi::Tensor second = asctwin::inUb(static_cast<const T*>(src1));
    asctwin::selectLanes(ASCTWIN_BINARY_CALL(vsel), selMode, asctwin::inUb(dst), isBits ? &second : nullptr,
                         asctwin::inUb(src0), isBits ? nullptr : &second);
}

ASCTWIN_RAW_BRCB(vbrcb)

template <typename T>
ASCTWIN_API void vector_dup(T* dst, AscendC::PrimT<T> value, ASCTWIN_UNARY_STEPS)
{
    asctwin::duplicate(ASCTWIN_UNARY_CALL(vector_dup), asctwin::inUb(dst), asctwin::toBits(value));
}
