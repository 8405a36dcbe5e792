// Sums and extremes of pairs, blocks, repeats and whole tensors, in the old spellings and the new.
#pragma once

#include "asctwin/basic/mask.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"
#include "asctwin/numbering.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
ASCTWIN_SAME_NUMBER(ReduceType::SUM, Fold::Sum);
ASCTWIN_SAME_NUMBER(ReduceType::MAX, Fold::Max);
ASCTWIN_SAME_NUMBER(ReduceType::MIN, Fold::Min);

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
ASCTWIN_SAME_NUMBER(ReduceOrder::ORDER_VALUE_INDEX, ReduceOutput::ValueIndex);
ASCTWIN_SAME_NUMBER(ReduceOrder::ORDER_INDEX_VALUE, ReduceOutput::IndexValue);
ASCTWIN_SAME_NUMBER(ReduceOrder::ORDER_ONLY_VALUE, ReduceOutput::Value);
ASCTWIN_SAME_NUMBER(ReduceOrder::ORDER_ONLY_INDEX, ReduceOutput::Index);

} // namespace AscendC

namespace asctwin {

struct ReduceStrides {
    int32_t dstRepeat = 1;
    int32_t srcBlock = 1;
    int32_t srcRepeat = 8;
};

ASCTWIN_API void reduceGroups(abi::ApiName api, abi::ReduceGroup group, AscendC::ReduceType type,
                              const abi::Tensor& dst, const abi::Tensor& src, abi::VectorMask mask,
                              ReduceStrides strides,
                              AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE)
{
    const abi::GroupReduction call = {api,
                                      dst,
                                      src,
                                      mask,
                                      strides.dstRepeat,
                                      strides.srcBlock,
                                      strides.srcRepeat,
                                      static_cast<abi::Fold>(type),
                                      group,
                                      static_cast<abi::ReduceOutput>(order)};
    abi::asctwin_reduce_groups(&call);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_REDUCE_GROUPS(Name, Group, type, ...)                                                              \
    asctwin::reduceGroups(asctwin::apiName(#Name), asctwin::abi::ReduceGroup::Group, type, asctwin::describe(dst), \
                          asctwin::describe(src), mask.repeated(repeatTime, isSetMask),                            \
                          {dstRepStride, srcBlkStride, srcRepStride}, ##__VA_ARGS__)

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
ASCTWIN_API void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, asctwin::Mask mask,
                                int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    static_assert(reduceType == ReduceType::SUM, "ReducePairElem only adds");
    ASCTWIN_REDUCE_GROUPS(ReducePairElem, Pair, reduceType);
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
ASCTWIN_API void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, asctwin::Mask mask,
                                 int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ASCTWIN_REDUCE_GROUPS(ReduceDataBlock, Block, reduceType);
}

template <ReduceType reduceType, typename T, typename U, bool isSetMask = true>
ASCTWIN_API void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, asctwin::Mask mask,
                              int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)
{
    ASCTWIN_REDUCE_GROUPS(ReduceRepeat, Repeat, reduceType, order);
}

// These take `repeatTime` before `mask`.
#define ASCTWIN_REDUCE_PARTS(Name, Group, TYPE)                                                                 \
    template <typename T, bool isSetMask = true>                                                                \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,             \
                          asctwin::Mask mask, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) \
    {                                                                                                           \
        ASCTWIN_REDUCE_GROUPS(Name, Group, ReduceType::TYPE);                                                   \
    }

ASCTWIN_REDUCE_PARTS(PairReduceSum, Pair, SUM)
ASCTWIN_REDUCE_PARTS(BlockReduceSum, Block, SUM)
ASCTWIN_REDUCE_PARTS(BlockReduceMax, Block, MAX)
ASCTWIN_REDUCE_PARTS(BlockReduceMin, Block, MIN)
#undef ASCTWIN_REDUCE_PARTS

template <typename T, bool isSetMask = true>
ASCTWIN_API void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, asctwin::Mask mask,
                                int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride)
{
    ASCTWIN_REDUCE_GROUPS(WholeReduceSum, Repeat, ReduceType::SUM);
}

template <typename T, bool isSetMask = true>
ASCTWIN_API void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                 asctwin::Mask mask,
                                 ASCTWIN_UNUSED("a repeat has one result, so the device ignores it")
                                     int32_t dstBlkStride,
                                 int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride)
{
    ASCTWIN_REDUCE_GROUPS(RepeatReduceSum, Repeat, ReduceType::SUM);
}

#define ASCTWIN_REDUCE_WHOLE(Name, Which, mask, stride, withIndex, accumulates)    \
    const asctwin::abi::WholeReduction call = {asctwin::apiName(#Name),            \
                                               asctwin::describe(dst),             \
                                               asctwin::describe(src),             \
                                               asctwin::describe(sharedTmpBuffer), \
                                               mask,                               \
                                               stride,                             \
                                               asctwin::abi::Fold::Which,          \
                                               withIndex,                          \
                                               accumulates};                       \
    asctwin::abi::asctwin_reduce_whole(&call)

#define ASCTWIN_REDUCE_EXTREME(Which, TYPE)                                                                       \
    template <typename T, bool isSetMask = true>                                                                  \
    ASCTWIN_API void WholeReduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src, asctwin::Mask mask, \
                                        int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,           \
                                        int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) \
    {                                                                                                             \
        ASCTWIN_REDUCE_GROUPS(WholeReduce##Which, Repeat, ReduceType::TYPE, order);                               \
    }                                                                                                             \
    template <typename T, ASCTWIN_UNUSED("reserved: the device always sets the mask") bool isSetMask = true>      \
    ASCTWIN_API void Reduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                                   const LocalTensor<T>& sharedTmpBuffer, int32_t count, bool calIndex = false)   \
    {                                                                                                             \
        ASCTWIN_REDUCE_WHOLE(Reduce##Which, Which, asctwin::counted(count), 8, calIndex, false);                  \
    }                                                                                                             \
    template <typename T>                                                                                         \
    ASCTWIN_API void Reduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                                   const LocalTensor<T>& sharedTmpBuffer, asctwin::Mask mask, int32_t repeatTime, \
                                   int32_t srcRepStride, bool calIndex = false)                                   \
    {                                                                                                             \
        ASCTWIN_REDUCE_WHOLE(Reduce##Which, Which, mask.repeated(repeatTime), srcRepStride, calIndex, false);     \
    }

ASCTWIN_REDUCE_EXTREME(Max, MAX)
ASCTWIN_REDUCE_EXTREME(Min, MIN)

template <typename T, bool isSetMask = true>
ASCTWIN_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                           int32_t count)
{
    ASCTWIN_REDUCE_WHOLE(ReduceSum, Sum, asctwin::counted(count, isSetMask), 8, false, true);
}

template <typename T>
ASCTWIN_API void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& sharedTmpBuffer,
                           asctwin::Mask mask, int32_t repeatTime, int32_t srcRepStride)
{
    ASCTWIN_REDUCE_WHOLE(ReduceSum, Sum, mask.repeated(repeatTime), srcRepStride, false, false);
}

#undef ASCTWIN_REDUCE_EXTREME
#undef ASCTWIN_REDUCE_WHOLE
#undef ASCTWIN_REDUCE_GROUPS

template <typename T>
ASCTWIN_API T GetReduceRepeatSumSpr()
{
    return asctwin::fromBits<T>(asctwin::resultsIn<asctwin::abi::Register::Sum>("GetReduceRepeatSumSpr", false).sum);
}

// Without a type it gives the register's bits.
template <typename T = int64_t>
ASCTWIN_API T GetAccVal()
{
    return GetReduceRepeatSumSpr<T>();
}

// The index is an integer in the bits of a `T`.
template <typename T>
ASCTWIN_API void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex)
{
    const asctwin::abi::VectorResults results =
        asctwin::resultsIn<asctwin::abi::Register::Extreme>("GetReduceRepeatMaxMinSpr", false);
    maxMinValue = asctwin::fromBits<T>(results.extreme);
    maxMinIndex = asctwin::fromBits<T>(results.extreme_index);
}

template <typename T>
ASCTWIN_API void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex)
{
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

} // namespace AscendC
