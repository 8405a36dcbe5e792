// Masks, repeats and strides: how a vector call says which lanes it works on.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/basic/hardware.h"
#include "asctwin/language.h"
#include "asctwin/name.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

constexpr uint64_t FULL_MASK = UINT64_MAX;
constexpr int32_t FULL_MASK_LEN = B16_DATA_NUM_PER_REPEAT;
constexpr int32_t HALF_MASK_LEN = B32_DATA_NUM_PER_REPEAT;
constexpr int32_t HALF_FACTOR = 2;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = DEFAULT_BLK_NUM;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 2;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = DEFAULT_REPEAT_STRIDE / 4;
constexpr uint32_t ONE_BLK_HALF_NUM = B16_DATA_NUM_PER_BLOCK;
constexpr uint32_t ONE_BLK_FLOAT_NUM = B32_DATA_NUM_PER_BLOCK;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = B16_DATA_NUM_PER_REPEAT;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = B32_DATA_NUM_PER_REPEAT;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = MAX_REPEAT_TIMES * ONE_REPEAT_HALF_SIZE;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = MAX_REPEAT_TIMES * ONE_REPEAT_FLOAT_SIZE;
constexpr uint32_t BRCB_BROADCAST_NUMBER = DEFAULT_BLK_NUM;

enum class MaskMode : uint8_t { NORMAL, COUNTER };

struct UnaryRepeatParams {
    ASCTWIN_API constexpr UnaryRepeatParams() = default;
    ASCTWIN_API constexpr UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                                            bool upperHalf = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(upperHalf)
    {}

    // This chip's library reads only the four strides.
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    ASCTWIN_API constexpr BinaryRepeatParams() = default;
    ASCTWIN_API constexpr BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                                             uint8_t src0Repeat, uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat)
    {}

    // This chip's library reads only the six strides.
    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

template <typename T,
          ASCTWIN_UNUSED("the two words are stored as they are in either mode") MaskMode mode = MaskMode::NORMAL>
ASCTWIN_API void SetVectorMask(uint64_t maskHigh, uint64_t maskLow)
{
    asctwin::abi::asctwin_set_mask(maskHigh, maskLow);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
ASCTWIN_API void SetVectorMask(int32_t len)
{
    if constexpr (mode == MaskMode::COUNTER) {
        asctwin::abi::asctwin_set_mask(0, static_cast<uint64_t>(len));
    } else {
        asctwin::abi::asctwin_set_mask_lanes(len);
    }
}

ASCTWIN_API void ResetMask() { asctwin::abi::asctwin_set_mask(UINT64_MAX, UINT64_MAX); }
ASCTWIN_API void SetMaskCount() { asctwin::abi::asctwin_set_mask_counter(true); }
ASCTWIN_API void SetMaskNorm() { asctwin::abi::asctwin_set_mask_counter(false); }

} // namespace AscendC

namespace asctwin {

// A `mask` parameter: a number of lanes, or two words of bits. One overload then serves both forms of a call.
class Mask {
public:
    // NOLINTBEGIN(google-explicit-constructor): the conversions are its purpose.
    ASCTWIN_API Mask(uint64_t lanes) : lanes(lanes) {}
    // A template, so that a literal 0 is a number.
    template <typename Word>
    ASCTWIN_API Mask(const Word* words) : words(words)
    {}
    // NOLINTEND(google-explicit-constructor)

    ASCTWIN_API abi::VectorMask repeated(int32_t repeats, bool isSetMask = true) const
    {
        if (!isSetMask) {
            return {0, 0, repeats, abi::MaskForm::Register};
        }
        if (words == nullptr) {
            return {lanes, 0, repeats, abi::MaskForm::Number};
        }
        return {words[0], words[1], repeats, abi::MaskForm::Bits};
    }

private:
    uint64_t lanes = 0;
    const uint64_t* words = nullptr;
};

// A call on the first `count` elements. Without `isSetMask` the count comes from the mask register.
ASCTWIN_API abi::VectorMask counted(int64_t count, bool isSetMask = true)
{
    return {static_cast<uint64_t>(count), 0, 1, isSetMask ? abi::MaskForm::Count : abi::MaskForm::Register};
}

// A call under the mask register as it stands.
ASCTWIN_API abi::VectorMask underRegister(int32_t repeats) { return {0, 0, repeats, abi::MaskForm::Register}; }

// What vector instructions have left for the scalar unit, of which the call named `api` takes one register.
template <abi::Register WHICH, size_t SIZE>
ASCTWIN_API abi::VectorResults resultsIn(const char (&api)[SIZE], bool raw)
{
    return abi::asctwin_vector_results(apiName(api), WHICH, raw);
}

} // namespace asctwin
