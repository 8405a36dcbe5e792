// The scratch space and the tiling of sorting.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace AscendC {

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*elemCount*/,
                                 uint32_t /*dataTypeSize*/)
{
    return 0;
}

// A record for each element.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t elemCount,
                               uint32_t /*dataTypeSize*/)
{
    return asctwin::inBlocks(uint64_t{8} * elemCount);
}

inline void GetSortMaxMinTmpSize(const TensorShape& srcShape, TensorDataType /*valueType*/,
                                 TensorDataType /*indexType*/, bool /*isReuseSource*/, const SortConfig& /*config*/,
                                 uint32_t& maxValue, uint32_t& minValue)
{
    maxValue = minValue = asctwin::inBlocks(8 * srcShape.GetShapeSize());
}

// Two lists of records: for one row, or in the small mode for all.
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner, int32_t outter,
                                 bool /*isReuseSource*/, bool /*isInitIndex*/, TopKMode mode, bool /*isLargest*/,
                                 uint32_t /*dataTypeSize*/, uint32_t& maxValue, uint32_t& minValue)
{
    maxValue = minValue =
        asctwin::inBlocks(int64_t{inner} * (mode == TopKMode::TOPK_NSMALL ? int64_t{8} * outter : 16));
    return inner > 0 && inner % 32 == 0;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                           uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                           tiling::TopkTiling& topKTiling)
{
    uint32_t bytes = 0;
    const bool isValid =
        GetTopKMaxMinTmpSize(platform, inner, outter, false, isInitIndex, mode, isLargest, dataTypeSize, bytes, bytes);
    topKTiling = {static_cast<int32_t>(bytes / std::max(dataTypeSize, 1U)), inner * outter, inner,
                  static_cast<uint32_t>(inner / 32)};
    topKTiling.kAlignFourBytes = (k + 7) / 8 * 8;
    topKTiling.kAlignTwoBytes = (k + 15) / 16 * 16;
    return isValid && k > 0 && k <= inner;
}

} // namespace AscendC
