// The compiler's intrinsics that reduce, gather, sort and transpose. All obey the mask register as it stands.
#pragma once

#include "asctwin/basic/gather.h"
#include "asctwin/basic/reduce.h"
#include "asctwin/basic/sort.h"
#include "asctwin/basic/transpose.h"
#include "asctwin/c/pointers.h"

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

namespace asctwin {

template <typename T>
struct Exactly {
    using Pointer = T*;
};

template <typename T>
ASCTWIN_API void transposeRegisters(abi::ApiName api, ub_addr8_t dst, ub_addr8_t src,
                                    const AscendC::TransDataTo5HDParams& params)
{
    const abi::BlockTranspose call = blockTranspose(api, dtypeOf<T>, true, params);
    abi::asctwin_transpose_registers(&call, dst, src);
}

template <typename T>
ASCTWIN_API void sortPointers(abi::ApiName api, T* dst, const T* scores, const uint32_t* indexes, int32_t repeats)
{
    const abi::GroupSort call = {api, inUb(dst), inUb(scores), inUb(indexes), repeats};
    abi::asctwin_sort_groups(&call);
}

template <typename T>
ASCTWIN_API void mergePointers(abi::ApiName api, T* dst, T* const* lists, const AscendC::MrgSort4Info& params)
{
    abi::Merge call = {api, inUb(dst), {}, {}, params.validBit, params.repeatTimes, params.ifExhaustedSuspension};
    for (int32_t list = 0; list < AscendC::MRG_SORT_ELEMENT_LEN && (params.validBit >> list) != 0; ++list) {
        call.lists[list] = inUb(lists[list]);
        call.lengths[list] = params.elementLengths[list];
    }
    abi::asctwin_merge(&call);
}

// A `pattern` of 0 takes the bits from `bits`.
template <typename T, typename Bits>
ASCTWIN_API void compressPointers(abi::ApiName api, T* dst, const T* src, const Bits* bits, uint8_t pattern,
                                  abi::MaskForm form, uint32_t count, const AscendC::GatherMaskParams& params)
{
    const abi::Tensor described = inUb(reinterpret_cast<const T*>(bits));
    compress(api, inUb(dst), inUb(src), pattern == 0 ? &described : nullptr, pattern, form, count, params);
}

} // namespace asctwin

#define ASCTWIN_REDUCE_POINTERS(name, Group, TYPE, ...)                                                         \
    asctwin::reduceGroups(asctwin::apiName(#name), asctwin::abi::ReduceGroup::Group, AscendC::ReduceType::TYPE, \
                          asctwin::inUb(dst), asctwin::inUb(src), __VA_ARGS__)

#define ASCTWIN_REDUCE_INTRINSIC(name, Group, TYPE)                                                                    \
    template <typename T>                                                                                              \
    ASCTWIN_API void name(T* dst, const T* src, uint8_t repeat, uint16_t dstRepStride, uint16_t srcBlkStride,          \
                          uint16_t srcRepStride, Order_t order = VALUE_INDEX)                                          \
    {                                                                                                                  \
        ASCTWIN_REDUCE_POINTERS(name, Group, TYPE, asctwin::underRegister(repeat),                                     \
                                {dstRepStride, srcBlkStride, srcRepStride}, static_cast<AscendC::ReduceOrder>(order)); \
    }

ASCTWIN_REDUCE_INTRINSIC(vcpadd, Pair, SUM)
ASCTWIN_REDUCE_INTRINSIC(vcgadd, Block, SUM)
ASCTWIN_REDUCE_INTRINSIC(vcgmax, Block, MAX)
ASCTWIN_REDUCE_INTRINSIC(vcgmin, Block, MIN)
ASCTWIN_REDUCE_INTRINSIC(vcmax, Repeat, MAX)
ASCTWIN_REDUCE_INTRINSIC(vcmin, Repeat, MIN)
#undef ASCTWIN_REDUCE_INTRINSIC

// When it accumulates, the sum of all repeats goes to a register and `dst` may be null.
template <typename T>
ASCTWIN_API void vcadd(typename asctwin::Exactly<T>::Pointer dst, const T* src, uint8_t repeat, uint16_t dstRepStride,
                       uint16_t srcBlkStride, uint16_t srcRepStride, bool accumulates = false)
{
    const asctwin::abi::VectorMask mask = asctwin::underRegister(repeat);
    if (accumulates) {
        const asctwin::abi::Tensor source = asctwin::inUb(src);
        asctwin::abi::asctwin_accumulate(&source, &mask, {srcBlkStride, srcRepStride});
    } else {
        ASCTWIN_REDUCE_POINTERS(vcadd, Repeat, SUM, mask, {dstRepStride, srcBlkStride, srcRepStride});
    }
}

ASCTWIN_API int64_t get_acc_val() { return asctwin::resultsIn<asctwin::abi::Register::Sum>("get_acc_val", true).sum; }
ASCTWIN_API int64_t get_rsvd_cnt()
{
    return static_cast<int64_t>(asctwin::resultsIn<asctwin::abi::Register::Kept>("get_rsvd_cnt", true).kept);
}
ASCTWIN_API int64_t get_vms4_sr()
{
    return __builtin_bit_cast(int64_t, asctwin::resultsIn<asctwin::abi::Register::Merged>("get_vms4_sr", true).merged);
}

// The index is in the high half.
ASCTWIN_API int64_t get_max_min_cnt()
{
    const asctwin::abi::VectorResults results =
        asctwin::resultsIn<asctwin::abi::Register::Extreme>("get_max_min_cnt", true);
    return static_cast<int64_t>((uint64_t{results.extreme_index} << 32) | results.extreme);
}

template <typename T>
ASCTWIN_API void vcopy(T* dst, const T* src, uint8_t repeat, uint16_t dstStride, uint16_t srcStride,
                       uint16_t dstRepeatSize, uint16_t srcRepeatSize)
{
    asctwin::copyMasked(asctwin::apiName("vcopy"), asctwin::inUb(dst), asctwin::inUb(src),
                        asctwin::underRegister(repeat), {dstStride, srcStride, dstRepeatSize, srcRepeatSize});
}

template <typename T>
ASCTWIN_API void vgather(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepStride, uint8_t repeat)
{
    asctwin::gatherElements(asctwin::apiName("vgather"), asctwin::inUb(dst), asctwin::inUb(static_cast<T*>(nullptr)),
                            asctwin::inUb(offsets), base, asctwin::underRegister(repeat), dstRepStride);
}

template <typename T>
ASCTWIN_API void vgatherb(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepStride, uint8_t dstBlkStride,
                          uint8_t repeat)
{
    asctwin::gatherBlocks(asctwin::apiName("vgatherb"), asctwin::inUb(dst),
                          asctwin::inUb(reinterpret_cast<T*>(uintptr_t{base})), asctwin::inUb(offsets), repeat,
                          {dstBlkStride, dstRepStride});
}

template <typename T>
ASCTWIN_API void vreducev2(T* dst, const T* src0, const void* src1, uint16_t repeat, uint8_t src0BlkStride,
                           uint8_t pattern, uint16_t src0RepStride, uint8_t src1RepStride)
{
    asctwin::compressPointers(asctwin::apiName("vreducev2"), dst, src0, src1, pattern, asctwin::abi::MaskForm::Register,
                              0, {src0BlkStride, repeat, src0RepStride, src1RepStride});
}

template <typename T>
ASCTWIN_API void vtranspose(T* dst, const T* src)
{
    const asctwin::abi::Tensor to = asctwin::inUb(dst);
    const asctwin::abi::Tensor from = asctwin::inUb(src);
    asctwin::abi::asctwin_transpose_square(asctwin::apiName("vtranspose"), &to, &from);
}

ASCTWIN_API void set_va_reg_sb(ub_addr8_t to, const void* addresses)
{
    asctwin::abi::AddressRegister value;
    __builtin_memcpy(&value, addresses, sizeof(value));
    asctwin::abi::asctwin_set_address_register(to, &value);
}

ASCTWIN_API void scatter_vnchwconv_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dstStride,
                                      uint16_t srcStride, bool dstHighHalf, bool srcHighHalf)
{
    asctwin::transposeRegisters<uint8_t>(asctwin::apiName("scatter_vnchwconv_b8"), dst, src,
                                         {dstHighHalf, srcHighHalf, repeat, dstStride, srcStride});
}

#define ASCTWIN_TRANSPOSE_REGISTERS(name, T)                                                                      \
    ASCTWIN_API void name(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dstStride, uint16_t srcStride) \
    {                                                                                                             \
        asctwin::transposeRegisters<T>(asctwin::apiName(#name), dst, src,                                         \
                                       {false, false, repeat, dstStride, srcStride});                             \
    }

ASCTWIN_TRANSPOSE_REGISTERS(scatter_vnchwconv_b16, uint16_t)
ASCTWIN_TRANSPOSE_REGISTERS(scatter_vnchwconv_b32, uint32_t)

template <typename T>
ASCTWIN_API void vbitsort(T* dst, const T* src0, const uint32_t* src1, uint8_t repeat)
{
    asctwin::sortPointers(asctwin::apiName("vbitsort"), dst, src0, src1, repeat);
}

// `lengths` holds four numbers of 16 bits. In `config` the repeats are bits 0 to 7, the lists 8 to 11, and the stop 12.
template <typename T>
ASCTWIN_API void vmrgsort4(T* dst, T* const* src, uint64_t lengths, uint64_t config)
{
    uint16_t each[AscendC::MRG_SORT_ELEMENT_LEN];
    __builtin_memcpy(each, &lengths, sizeof each);
    asctwin::mergePointers(asctwin::apiName("vmrgsort4"), dst, src,
                           {each, ((config >> 12) & 1) != 0, static_cast<uint16_t>((config >> 8) & 15),
                            static_cast<uint16_t>(config & 255)});
}
