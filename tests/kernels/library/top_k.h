// The tiling for a call of `TopK`, made as the host makes it.
#pragma once

#include "tiling/tiling_api.h"

template <typename T>
TopkTiling TilingFor(const AscendC::TopKInfo& info, int32_t k, bool hasIndexes, bool isLargest = true,
                     AscendC::TopKMode mode = AscendC::TopKMode::TOPK_NORMAL)
{
    TopkTiling tiling;
    AscendC::TopKTilingFunc(*platform_ascendc::PlatformAscendCManager::GetInstance(), info.inner, info.outter, k,
                            sizeof(T), hasIndexes, mode, isLargest, tiling);
    return tiling;
}
