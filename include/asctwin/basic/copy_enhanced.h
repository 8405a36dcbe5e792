// `DataCopyEnhancedParams`. It steers the copies of older chips; the A2 and A3 ignore it.
#pragma once

#include "asctwin/basic/copy.h"
#include "asctwin/unmodelled.h"

enum pad_t : uint8_t {
    PAD_NONE,
    PAD_MODE1,
    PAD_MODE2,
    PAD_MODE3,
    PAD_MODE4,
    PAD_MODE5,
    PAD_MODE6,
    PAD_MODE7,
    PAD_MODE8
};

namespace AscendC {

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE,
};

enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    DataCopyEnhancedParams() = default;
    ASCTWIN_API constexpr DataCopyEnhancedParams(BlockMode blocks, DeqScale scale, uint64_t factor, uint8_t storeMode,
                                                 bool relu, pad_t padding, uint64_t filler)
        : blockMode(blocks),
          deqScale(scale),
          deqValue(factor),
          sidStoreMode(storeMode),
          isRelu(relu),
          padMode(padding),
          padValue(filler)
    {}

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0;
    uint64_t deqTensorAddr = 0;
};

template <typename T, typename U>
ASCTWIN_API void DataCopy(const asctwin::TensorBase<T>& dst, const asctwin::TensorBase<U>& src,
                          const DataCopyParams& params, const DataCopyEnhancedParams& enhancedParams)
{
    // Its other fields only qualify these.
    asctwin::refuseOnOtherChipsIf(
        enhancedParams.blockMode != BlockMode::BLOCK_MODE_NORMAL || enhancedParams.deqScale != DeqScale::DEQ_NONE ||
            enhancedParams.sidStoreMode != 0 || enhancedParams.isRelu || enhancedParams.padMode != PAD_NONE,
        "`DataCopyEnhancedParams`");
    asctwin::copyBlocks(asctwin::apiName("DataCopy"), asctwin::describe(dst), asctwin::describe(src), params);
}

} // namespace AscendC
