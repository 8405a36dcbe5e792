// The C API's copies on a vector core, and its atomic mode. A `size` is in bytes.
#pragma once

#include "asctwin/c/copy_intrinsics.h"

#define ASCTWIN_C_COPY(name, to, from)                                                                        \
    ASCTWIN_API void name(void* dst, const void* src, uint32_t size)                                          \
    {                                                                                                         \
        asctwin::copyCount(asctwin::apiName(#name), asctwin::to(dst), asctwin::from(src), size);              \
    }                                                                                                         \
    ASCTWIN_API void name(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, \
                          uint16_t dst_gap)                                                                   \
    {                                                                                                         \
        asctwin::requireLength(asctwin::apiName(#name), asctwin::abi::Space::Ub, n_burst, len_burst);         \
        asctwin::copyBlocks(asctwin::apiName(#name), asctwin::to(dst), asctwin::from(src),                    \
                            {n_burst, len_burst, src_gap, dst_gap});                                          \
    }                                                                                                         \
    ASCTWIN_SYNC_FORM(name)

ASCTWIN_C_COPY(asc_copy_gm2ub, inUb, inGm)
ASCTWIN_C_COPY(asc_copy_ub2gm, inGm, inUb)
ASCTWIN_C_COPY(asc_copy_ub2ub, inUb, inUb)
#undef ASCTWIN_C_COPY

// As in `DataCopyPad`, a gap is in bytes in global memory and in blocks in UB.
#define ASCTWIN_C_COPY_ROWS(name, to, from)                                                                     \
    template <typename T>                                                                                       \
    ASCTWIN_API void name(T* dst, const T* src, uint16_t n_burst, uint32_t len_burst, uint8_t left_padding_num, \
                          uint8_t right_padding_num, uint32_t src_gap, uint32_t dst_gap)                        \
    {                                                                                                           \
        asctwin::requireLength(asctwin::apiName(#name), asctwin::abi::Space::Ub, n_burst, len_burst);           \
        asctwin::copyPadded(asctwin::apiName(#name), asctwin::to(dst), asctwin::from(src),                      \
                            AscendC::DataCopyExtParams(n_burst, len_burst, src_gap, dst_gap, 0),                \
                            AscendC::DataCopyPadParams(false, left_padding_num, right_padding_num, 0));         \
    }                                                                                                           \
    template <typename T>                                                                                       \
    ASCTWIN_API void name(T* dst, const T* src, uint32_t size)                                                  \
    {                                                                                                           \
        name(dst, src, 1, size, 0, 0, 0, 0);                                                                    \
    }                                                                                                           \
    ASCTWIN_SYNC_FORM(name)

ASCTWIN_C_COPY_ROWS(asc_copy_gm2ub_align, inUb, inGm)
ASCTWIN_C_COPY_ROWS(asc_copy_ub2gm_align, inGm, inUb)
#undef ASCTWIN_C_COPY_ROWS

template <typename T>
ASCTWIN_API void asc_set_copy_pad_val(T pad_value)
{
    AscendC::SetPadValue(pad_value);
}

#define ASCTWIN_C_ATOMIC(suffix, T)                                                \
    ASCTWIN_API void asc_set_atomic_add_##suffix() { AscendC::SetAtomicAdd<T>(); } \
    ASCTWIN_API void asc_set_atomic_max_##suffix() { AscendC::SetAtomicMax<T>(); } \
    ASCTWIN_API void asc_set_atomic_min_##suffix() { AscendC::SetAtomicMin<T>(); }

ASCTWIN_C_ATOMIC(int8, int8_t)
ASCTWIN_C_ATOMIC(int16, int16_t)
ASCTWIN_C_ATOMIC(int, int32_t)
ASCTWIN_C_ATOMIC(float16, half)
ASCTWIN_C_ATOMIC(bfloat, bfloat16_t)
ASCTWIN_C_ATOMIC(float, float)
#undef ASCTWIN_C_ATOMIC

ASCTWIN_API void asc_set_atomic_none() { set_atomic_none(); }

union asc_store_atomic_config {
    uint64_t config = 0;
    __extension__ struct {
        uint64_t atomic_type : 3;
        uint64_t atomic_op : 2;
    };
};

ASCTWIN_API void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op)
{
    asctwin::abi::asctwin_set_store_atomic((type & 7) | ((op & 3) << 3));
}

ASCTWIN_API void asc_get_store_atomic_config(asc_store_atomic_config& config)
{
    config.config = asctwin::abi::asctwin_store_atomic();
}
