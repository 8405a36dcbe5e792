// The compiler's intrinsics for the copies of a vector core, and for the atomic mode.
#pragma once

#include "asctwin/basic/atomic.h"
#include "asctwin/basic/copy.h"
#include "asctwin/c/pointers.h"

#define ASCTWIN_BURST_INTRINSIC(name, to, from)                                                        \
    ASCTWIN_API void name(void* dst, const void* src, ASCTWIN_SID, uint16_t nBurst, uint16_t lenBurst, \
                          uint16_t srcGap, uint16_t dstGap)                                            \
    {                                                                                                  \
        asctwin::copyBlocks(asctwin::apiName(#name), asctwin::to(dst), asctwin::from(src),             \
                            {nBurst, lenBurst, srcGap, dstGap});                                       \
    }

ASCTWIN_BURST_INTRINSIC(copy_gm_to_ubuf, inUb, inGm)
ASCTWIN_BURST_INTRINSIC(copy_ubuf_to_gm, inGm, inUb)
ASCTWIN_BURST_INTRINSIC(copy_ubuf_to_ubuf, inUb, inUb)
#undef ASCTWIN_BURST_INTRINSIC

#define ASCTWIN_ROW_INTRINSIC(name, T, to, from)                                                       \
    ASCTWIN_API void name(void* dst, const void* src, ASCTWIN_SID, uint16_t nBurst, uint32_t lenBurst, \
                          uint8_t leftPadding, uint8_t rightPadding, uint32_t srcGap, uint32_t dstGap) \
    {                                                                                                  \
        asctwin::copyPadded(asctwin::apiName(#name), asctwin::to(static_cast<T*>(dst)),                \
                            asctwin::from(static_cast<const T*>(src)),                                 \
                            AscendC::DataCopyExtParams(nBurst, lenBurst, srcGap, dstGap, 0),           \
                            AscendC::DataCopyPadParams(false, leftPadding, rightPadding, 0));          \
    }

ASCTWIN_ROW_INTRINSIC(copy_gm_to_ubuf_align_b8, uint8_t, inUb, inGm)
ASCTWIN_ROW_INTRINSIC(copy_gm_to_ubuf_align_b16, uint16_t, inUb, inGm)
ASCTWIN_ROW_INTRINSIC(copy_gm_to_ubuf_align_b32, uint32_t, inUb, inGm)
ASCTWIN_ROW_INTRINSIC(copy_ubuf_to_gm_align_b8, uint8_t, inGm, inUb)
ASCTWIN_ROW_INTRINSIC(copy_ubuf_to_gm_align_b16, uint16_t, inGm, inUb)
ASCTWIN_ROW_INTRINSIC(copy_ubuf_to_gm_align_b32, uint32_t, inGm, inUb)
#undef ASCTWIN_ROW_INTRINSIC

ASCTWIN_API void set_mov_pad_val(uint64_t bits) { asctwin::abi::asctwin_set_pad_value(bits); }

#define ASCTWIN_ATOMIC_INTRINSIC(name, Change, Type)                                                  \
    ASCTWIN_API void name()                                                                           \
    {                                                                                                 \
        asctwin::abi::asctwin_set_atomic(asctwin::apiName(#name), asctwin::abi::AtomicChange::Change, \
                                         asctwin::abi::DType::Type);                                  \
    }

ASCTWIN_ATOMIC_INTRINSIC(set_atomic_none, Off, Opaque)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_add, Add, Opaque)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_max, Max, Opaque)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_min, Min, Opaque)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_s8, Arm, I8)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_s16, Arm, I16)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_s32, Arm, I32)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_f16, Arm, F16)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_bf16, Arm, Bf16)
ASCTWIN_ATOMIC_INTRINSIC(set_atomic_f32, Arm, F32)
#undef ASCTWIN_ATOMIC_INTRINSIC
