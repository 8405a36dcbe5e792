// The C API's reductions, gathers, sorting and transposes.
#pragma once

#include "asctwin/c/movement_intrinsics.h"

constexpr int32_t ASC_C_API_MRGSORT_ELEMENT_LEN = AscendC::MRG_SORT_ELEMENT_LEN;

#define ASCTWIN_C_REDUCE(name, Group, TYPE, ORDER)                                                                     \
    template <typename T>                                                                                              \
    ASCTWIN_API void name(T* dst, const T* src, uint32_t count)                                                        \
    {                                                                                                                  \
        ASCTWIN_REDUCE_POINTERS(name, Group, TYPE, asctwin::CountInMask{count}, {}, AscendC::ReduceOrder::ORDER);      \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCTWIN_API void name(T* dst, const T* src, uint8_t repeat, uint16_t dst_repeat_stride, uint16_t src_block_stride, \
                          uint16_t src_repeat_stride)                                                                  \
    {                                                                                                                  \
        ASCTWIN_REDUCE_POINTERS(name, Group, TYPE, asctwin::underRegister(repeat),                                     \
                                {dst_repeat_stride, src_block_stride, src_repeat_stride},                              \
                                AscendC::ReduceOrder::ORDER);                                                          \
    }                                                                                                                  \
    ASCTWIN_SYNC_FORM(name)

ASCTWIN_C_REDUCE(asc_pair_reduce_sum, Pair, SUM, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_datablock_reduce_sum, Block, SUM, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_datablock_reduce_max, Block, MAX, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_datablock_reduce_min, Block, MIN, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_sum, Repeat, SUM, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_max_value_index, Repeat, MAX, ORDER_VALUE_INDEX)
ASCTWIN_C_REDUCE(asc_repeat_reduce_max_index_value, Repeat, MAX, ORDER_INDEX_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_max_only_value, Repeat, MAX, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_max_only_index, Repeat, MAX, ORDER_ONLY_INDEX)
ASCTWIN_C_REDUCE(asc_repeat_reduce_min_value_index, Repeat, MIN, ORDER_VALUE_INDEX)
ASCTWIN_C_REDUCE(asc_repeat_reduce_min_index_value, Repeat, MIN, ORDER_INDEX_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_min_only_value, Repeat, MIN, ORDER_ONLY_VALUE)
ASCTWIN_C_REDUCE(asc_repeat_reduce_min_only_index, Repeat, MIN, ORDER_ONLY_INDEX)
#undef ASCTWIN_C_REDUCE

template <typename T>
ASCTWIN_API void asc_get_reduce_max_cnt(T& val, uint32_t& index)
{
    const asctwin::abi::VectorResults results =
        asctwin::resultsIn<asctwin::abi::Register::Extreme>("asc_get_reduce_max_cnt", true);
    val = asctwin::fromBits<T>(results.extreme);
    index = results.extreme_index;
}

template <typename T>
ASCTWIN_API void asc_get_reduce_min_cnt(T& val, uint32_t& index)
{
    asc_get_reduce_max_cnt(val, index);
}

template <typename T>
ASCTWIN_API void asc_copy(T* dst, const T* src, uint32_t count)
{
    asctwin::copyMasked(asctwin::apiName("asc_copy"), asctwin::inUb(dst), asctwin::inUb(src),
                        asctwin::CountInMask{count}, {});
}

template <typename T>
ASCTWIN_API void asc_copy(T* dst, const T* src, uint8_t repeat, uint16_t dst_block_stride, uint16_t src_block_stride,
                          uint16_t dst_repeat_stride, uint16_t src_repeat_stride)
{
    asctwin::copyMasked(asctwin::apiName("asc_copy"), asctwin::inUb(dst), asctwin::inUb(src),
                        asctwin::underRegister(repeat),
                        {dst_block_stride, src_block_stride, dst_repeat_stride, src_repeat_stride});
}

template <typename T>
ASCTWIN_API void asc_gather(T* dst, const T* src, const uint32_t* src_offset, uint32_t count)
{
    asctwin::gatherElements(asctwin::apiName("asc_gather"), asctwin::inUb(dst), asctwin::inUb(src),
                            asctwin::inUb(src_offset), 0, asctwin::CountInMask{count}, 8);
}

template <typename T>
ASCTWIN_API void asc_gather(T* dst, const T* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
                            uint8_t repeat)
{
    asctwin::gatherElements(asctwin::apiName("asc_gather"), asctwin::inUb(dst), asctwin::inUb(src),
                            asctwin::inUb(src_offset), 0, asctwin::underRegister(repeat), dst_repeat_stride);
}

template <typename T>
ASCTWIN_API void asc_gather_datablock(T* dst, const T* src, const uint32_t* src_offset, uint16_t dst_repeat_stride,
                                      uint8_t dst_block_stride, uint8_t repeat)
{
    asctwin::gatherBlocks(asctwin::apiName("asc_gather_datablock"), asctwin::inUb(dst), asctwin::inUb(src),
                          asctwin::inUb(src_offset), repeat, {dst_block_stride, dst_repeat_stride});
}

template <typename T>
ASCTWIN_API void asc_reduce(T* dst, const T* src0, const T* src1, uint32_t count)
{
    asctwin::compressPointers(asctwin::apiName("asc_reduce"), dst, src0, src1, 0, asctwin::abi::MaskForm::Count, count,
                              {1, 1, 8, 8});
    asctwin::abi::asctwin_set_count_in_mask(count);
}

template <typename T>
ASCTWIN_API void asc_reduce(T* dst, const T* src0, const void* src1, uint16_t repeat, uint8_t src0_block_stride,
                            uint8_t pattern_mode, uint16_t src0_repeat_stride, uint8_t src1_repeat_stride)
{
    asctwin::compressPointers(asctwin::apiName("asc_reduce"), dst, src0, src1, pattern_mode,
                              asctwin::abi::MaskForm::Register, 0,
                              {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride});
}

template <typename T>
ASCTWIN_API void asc_squeeze(T* dst, const T* src0, const T* src1, uint8_t repeat,
                             ASCTWIN_UNUSED("the result is packed") uint8_t dst_block_stride, uint8_t src0_block_stride,
                             ASCTWIN_UNUSED("a repeat's bits fill less than a block") uint8_t src1_block_stride,
                             ASCTWIN_UNUSED("the result is packed") uint8_t dst_repeat_stride,
                             uint8_t src0_repeat_stride, uint8_t src1_repeat_stride)
{
    asctwin::compressPointers(asctwin::apiName("asc_squeeze"), dst, src0, src1, 0, asctwin::abi::MaskForm::Register, 0,
                              {src0_block_stride, repeat, src0_repeat_stride, src1_repeat_stride});
}

ASCTWIN_API int64_t asc_get_rsvd_count() { return get_rsvd_cnt(); }

template <typename T>
ASCTWIN_API void asc_bitsort(T* dst, const T* src0, const uint32_t* src1, int32_t repeat)
{
    asctwin::sortPointers(asctwin::apiName("asc_bitsort"), dst, src0, src1, repeat);
}

template <typename T>
ASCTWIN_API void asc_mrgsort4(T* dst, T* const* src, uint8_t repeat, uint16_t element_length_0,
                              uint16_t element_length_1, uint16_t element_length_2, uint16_t element_length_3,
                              bool if_exhausted_suspension, uint8_t valid_bit)
{
    const uint16_t lengths[] = {element_length_0, element_length_1, element_length_2, element_length_3};
    asctwin::mergePointers(asctwin::apiName("asc_mrgsort4"), dst, src,
                           {lengths, if_exhausted_suspension, valid_bit, repeat});
}

ASCTWIN_API void asc_get_vms4_sr(uint16_t sorted_num[ASC_C_API_MRGSORT_ELEMENT_LEN])
{
    const int64_t counts = get_vms4_sr();
    __builtin_memcpy(sorted_num, &counts, sizeof counts);
}

template <typename T>
ASCTWIN_API void asc_transpose(T* dst, const T* src)
{
    vtranspose(dst, src);
}

ASCTWIN_API void asc_set_va_reg(ub_addr8_t addr, const void* src_array) { set_va_reg_sb(addr, src_array); }

ASCTWIN_API void asc_transto5hd_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
                                   uint16_t src_stride, bool dst_high_half, bool src_high_half)
{
    asctwin::transposeRegisters<uint8_t>(asctwin::apiName("asc_transto5hd_b8"), dst, src,
                                         {dst_high_half, src_high_half, repeat, dst_stride, src_stride});
}

ASCTWIN_TRANSPOSE_REGISTERS(asc_transto5hd_b16, uint16_t)
ASCTWIN_TRANSPOSE_REGISTERS(asc_transto5hd_b32, uint32_t)

ASCTWIN_SYNC_FORM(asc_copy)
ASCTWIN_SYNC_FORM(asc_gather)
ASCTWIN_SYNC_FORM(asc_gather_datablock)
ASCTWIN_SYNC_FORM(asc_reduce)
ASCTWIN_SYNC_FORM(asc_bitsort)
ASCTWIN_SYNC_FORM(asc_mrgsort4)
ASCTWIN_SYNC_FORM(asc_transpose)
ASCTWIN_SYNC_FORM(asc_transto5hd_b8)
ASCTWIN_SYNC_FORM(asc_transto5hd_b16)
ASCTWIN_SYNC_FORM(asc_transto5hd_b32)
