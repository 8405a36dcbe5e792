// The scratch space of the reductions.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace AscendC {

// Half of the source, unless the call may work in the source itself.
#define ASCTWIN_PATTERN_SIZES(Name)                                                                               \
    inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, TensorDataType dataType,                    \
                                         ReducePattern /*pattern*/, bool /*isSrcInnerPad*/, bool isReuseSource,   \
                                         uint32_t& maxValue, uint32_t& minValue)                                  \
    {                                                                                                             \
        maxValue = minValue =                                                                                     \
            isReuseSource ? 0 : asctwin::inBlocks(srcShape.GetShapeSize() * ge::GetSizeByDataType(dataType) / 2); \
    }

ASCTWIN_PATTERN_SIZES(ReduceSum)
ASCTWIN_PATTERN_SIZES(ReduceMean)
ASCTWIN_PATTERN_SIZES(ReduceProd)
ASCTWIN_PATTERN_SIZES(ReduceMax)
ASCTWIN_PATTERN_SIZES(ReduceMin)
ASCTWIN_PATTERN_SIZES(ReduceAny)
ASCTWIN_PATTERN_SIZES(ReduceAll)
#undef ASCTWIN_PATTERN_SIZES

// One partial sum for each repeat.
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxSize,
                                uint32_t& minSize)
{
    maxSize = minSize = asctwin::inBlocks(((uint64_t{n} * typeSize) + 255) / 256 * typeSize);
}

inline void GetMeanMaxMinTmpSize(uint32_t n, uint32_t /*srcTypeSize*/, uint32_t accTypeSize, bool isReuseSource,
                                 uint32_t& maxSize, uint32_t& minSize)
{
    GetSumMaxMinTmpSize(n, accTypeSize, isReuseSource, maxSize, minSize);
}

inline void GetMeanTmpBufferFactorSize(uint32_t /*typeSize*/, uint32_t& maxLiveNodeCount, uint32_t& extraBuf)
{
    maxLiveNodeCount = 1;
    extraBuf = 0;
}

inline void GetReduceXorSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                         uint32_t& maxValue, uint32_t& minValue)
{
    maxValue = minValue = asctwin::inBlocks(srcShape.GetShapeSize() * typeSize);
}

inline void GetCumSumMaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, bool /*isLastAxis*/,
                                   bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::Rows(srcShape).scratchRange(maxValue, minValue);
}

} // namespace AscendC
