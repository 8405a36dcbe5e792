// The scratch space and the tiling of sorting.
#pragma once

#include "asctwin/library/host/math.h"
#include "asctwin/library/host/tilings.h"

namespace AscendC {

inline uint32_t GetConcatTmpSize(ASCTWIN_ANY_PLATFORM, ASCTWIN_UNUSED("Concat moves nothing") uint32_t elemCount,
                                 ASCTWIN_UNUSED("Concat moves nothing") uint32_t dataTypeSize)
{
    return 0;
}

inline uint32_t GetSortTmpSize(ASCTWIN_ANY_PLATFORM, uint32_t elemCount,
                               ASCTWIN_UNUSED("a record has 8 bytes for every type") uint32_t dataTypeSize)
{
    return asctwin::abi::asctwin_sort_sizes(asctwin::hostShape(TensorShape(std::vector<int64_t>{elemCount}))).most;
}

// The vendor's function has an answer only for the Ascend 950, yet its sample calls it for every chip.
#define ASCTWIN_FOR_950 ASCTWIN_UNUSED("it describes the Sort of the Ascend 950, which does not compile here")
inline void GetSortMaxMinTmpSize(const TensorShape& srcShape, ASCTWIN_FOR_950 TensorDataType valueType,
                                 ASCTWIN_FOR_950 TensorDataType indexType, ASCTWIN_FOR_950 bool isReuseSource,
                                 ASCTWIN_FOR_950 const SortConfig& config, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(asctwin::abi::asctwin_sort_sizes(asctwin::hostShape(srcShape)), maxValue, minValue);
}
#undef ASCTWIN_FOR_950

inline bool GetTopKMaxMinTmpSize(ASCTWIN_ANY_PLATFORM, int32_t inner, int32_t outter,
                                 ASCTWIN_UNUSED("the device ignores it too") bool isReuseSource, bool isInitIndex,
                                 TopKMode mode, bool isLargest,
                                 ASCTWIN_UNUSED("the size is that for float") uint32_t dataTypeSize, uint32_t& maxValue,
                                 uint32_t& minValue)
{
    const asctwin::abi::TopKShape shape = {0, outter, inner, isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest};
    maxValue = minValue = asctwin::abi::asctwin_top_k_size(&shape);
    return true;
}

inline bool TopKTilingFunc(ASCTWIN_ANY_PLATFORM, int32_t inner, int32_t outter, int32_t k, uint32_t dataTypeSize,
                           bool isInitIndex, TopKMode mode, bool isLargest, tiling::TopkTiling& topKTiling)
{
    const asctwin::abi::TopKShape shape = {k, outter, inner, isInitIndex, mode == TopKMode::TOPK_NSMALL, isLargest};
    auto plan = asctwin::op::SameBytes<asctwin::abi::TopKPlan>(topKTiling);
    const bool isMade = asctwin::abi::asctwin_top_k_plan(&shape, dataTypeSize, &plan);
    asctwin::op::SetField(topKTiling, asctwin::op::SameBytes<tiling::TopkTiling>(plan));
    return isMade;
}

} // namespace AscendC
