// The scratch space of the reductions.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace AscendC {

#define ASCTWIN_PATTERN_SIZES(Name, Which)                                                                            \
    inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, TensorDataType dataType, ReducePattern pattern, \
                                         ASCTWIN_HOST_IGNORES bool isSrcInnerPad, bool isReuseSource,                 \
                                         uint32_t& maxValue, uint32_t& minValue)                                      \
    {                                                                                                                 \
        const asctwin::abi::PatternForm form = {asctwin::abi::AxisFold::Which,                                        \
                                                asctwin::abi::asctwin_element_type(dataType),                         \
                                                pattern == ReducePattern::AR, isReuseSource};                         \
        asctwin::askSizes(asctwin::abi::asctwin_pattern_sizes, maxValue, minValue, form,                              \
                          asctwin::hostShape(srcShape));                                                              \
    }

ASCTWIN_PATTERN_SIZES(ReduceSum, Sum)
ASCTWIN_PATTERN_SIZES(ReduceMean, Mean)
ASCTWIN_PATTERN_SIZES(ReduceProd, Product)
ASCTWIN_PATTERN_SIZES(ReduceMax, Max)
ASCTWIN_PATTERN_SIZES(ReduceMin, Min)
ASCTWIN_PATTERN_SIZES(ReduceAny, Any)
ASCTWIN_PATTERN_SIZES(ReduceAll, All)
#undef ASCTWIN_PATTERN_SIZES

inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, ASCTWIN_HOST_IGNORES bool isReuseSource,
                                uint32_t& maxSize, uint32_t& minSize)
{
    asctwin::askSizes(asctwin::abi::asctwin_sum_sizes, maxSize, minSize, n, typeSize);
}

inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize,
                                 ASCTWIN_HOST_IGNORES bool isReuseSource, uint32_t& maxSize, uint32_t& minSize)
{
    asctwin::askSizes(asctwin::abi::asctwin_mean_sizes, maxSize, minSize, n, srcTypeSize, accTypeSize);
}

inline void GetMeanTmpBufferFactorSize(ASCTWIN_HOST_IGNORES uint32_t typeSize, uint32_t& maxLiveNodeCount,
                                       uint32_t& extraBuf)
{
    maxLiveNodeCount = 1;
    extraBuf = 0;
}

inline void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                         uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_xor_sum_sizes, maxValue, minValue, asctwin::hostShape(srcShape), typeSize,
                      isReuseSource);
}

inline void GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isLastAxis,
                                   ASCTWIN_HOST_IGNORES bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_running_sum_sizes, maxValue, minValue, asctwin::hostShape(srcShape),
                      typeSize, isLastAxis);
}

} // namespace AscendC
