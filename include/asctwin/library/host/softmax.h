// The scratch space and the tiling of the softmax family.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace asctwin {

inline abi::SoftmaxForm softmaxForm(abi::SoftmaxFamily family, uint32_t size, bool updates = false)
{
    return {family, size, size, updates, false, false};
}

inline abi::SoftmaxForm gradientForm(uint32_t size, bool isFront)
{
    return softmaxForm(isFront ? abi::SoftmaxFamily::GradientFront : abi::SoftmaxFamily::Gradient, size);
}

// 0 for a request that the host refuses.
inline abi::HostSizes softmaxSizes(const AscendC::TensorShape& shape, const abi::SoftmaxForm& form)
{
    abi::HostSizes sizes = {};
    askRuntime(abi::asctwin_softmax_sizes, sizes, form, hostShape(shape));
    return sizes;
}

template <typename Tiling>
void planSoftmax(const AscendC::TensorShape& shape, const abi::SoftmaxForm& form, uint32_t bytes, Tiling& tiling)
{
    askPlan<abi::SoftmaxPlan>(abi::asctwin_softmax_plan, tiling, form, hostShape(shape), bytes);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_PLAIN_FORM asctwin::softmaxForm(asctwin::abi::SoftmaxFamily::Plain, dataTypeSize)
#define ASCTWIN_FLASH_FORM asctwin::softmaxForm(asctwin::abi::SoftmaxFamily::Flash, dataTypeSize, isUpdate)
#define ASCTWIN_V2_FORM \
    {asctwin::abi::SoftmaxFamily::FlashV2, dataTypeSize1, dataTypeSize2, isUpdate, isBasicBlock, isFlashOutputBrc}
#define ASCTWIN_V3_FORM                                                                            \
    asctwin::abi::SoftmaxForm                                                                      \
    {                                                                                              \
        asctwin::abi::SoftmaxFamily::FlashV3, dataTypeSize1, dataTypeSize2, isUpdate, false, false \
    }

#define ASCTWIN_SOFTMAX_SIZES(Name, form, ...)                                      \
    inline uint32_t Get##Name##MaxTmpSize(const TensorShape& srcShape, __VA_ARGS__) \
    {                                                                               \
        return asctwin::softmaxSizes(srcShape, form).most;                          \
    }                                                                               \
    inline uint32_t Get##Name##MinTmpSize(const TensorShape& srcShape, __VA_ARGS__) \
    {                                                                               \
        return asctwin::softmaxSizes(srcShape, form).least;                         \
    }

ASCTWIN_SOFTMAX_SIZES(SoftMax, ASCTWIN_PLAIN_FORM, uint32_t dataTypeSize, ASCTWIN_HOST_IGNORES bool isReuseSource)
ASCTWIN_SOFTMAX_SIZES(LogSoftMax, ASCTWIN_PLAIN_FORM, uint32_t dataTypeSize, ASCTWIN_HOST_IGNORES bool isReuseSource)
ASCTWIN_SOFTMAX_SIZES(SoftMaxGrad, asctwin::gradientForm(dataTypeSize, isFront), uint32_t dataTypeSize, bool isFront,
                      ASCTWIN_HOST_IGNORES bool isReuseSource)
ASCTWIN_SOFTMAX_SIZES(SoftMaxFlash, ASCTWIN_FLASH_FORM, uint32_t dataTypeSize, bool isUpdate,
                      ASCTWIN_HOST_IGNORES bool isReuseSource)
ASCTWIN_SOFTMAX_SIZES(SoftMaxFlashV2, ASCTWIN_V2_FORM, uint32_t dataTypeSize1, uint32_t dataTypeSize2, bool isUpdate,
                      bool isBasicBlock = false, bool isFlashOutputBrc = false)

inline void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                           uint32_t& maxValue, uint32_t& minValue, bool isUpdate,
                                           ASCTWIN_HOST_IGNORES bool isBasicBlock = false)
{
    asctwin::askSizes(asctwin::abi::asctwin_softmax_sizes, maxValue, minValue, ASCTWIN_V3_FORM,
                      asctwin::hostShape(srcShape));
}

inline void SoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                              tiling::SoftMaxTiling& softmaxTiling)
{
    asctwin::planSoftmax(srcShape, ASCTWIN_PLAIN_FORM, localWorkSpaceSize, softmaxTiling);
}

inline void LogSoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                                 tiling::LogSoftMaxTiling& softmaxTiling)
{
    asctwin::planSoftmax(srcShape, ASCTWIN_PLAIN_FORM, localWorkSpaceSize, softmaxTiling);
}

inline void SoftMaxGradTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                                  tiling::SoftMaxTiling& softmaxTiling, bool isFront = false)
{
    asctwin::planSoftmax(srcShape, asctwin::gradientForm(dataTypeSize, isFront), localWorkSpaceSize, softmaxTiling);
}

inline void SoftMaxFlashTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                                   tiling::SoftMaxTiling& softmaxTiling, bool isUpdate = false)
{
    asctwin::planSoftmax(srcShape, ASCTWIN_FLASH_FORM, localWorkSpaceSize, softmaxTiling);
}

inline void SoftMaxFlashV2TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxTiling, bool isUpdate,
                                     bool isBasicBlock = false, bool isFlashOutputBrc = false)
{
    asctwin::planSoftmax(srcShape, ASCTWIN_V2_FORM, localWorkSpaceSize, softmaxTiling);
}

inline void SoftMaxFlashV3TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                                     uint32_t localWorkSpaceSize, tiling::SoftMaxTiling& softmaxTiling, bool isUpdate,
                                     ASCTWIN_HOST_IGNORES bool isBasicBlock = false)
{
    asctwin::planSoftmax(srcShape, ASCTWIN_V3_FORM, localWorkSpaceSize, softmaxTiling);
}

#undef ASCTWIN_SOFTMAX_SIZES
#undef ASCTWIN_V3_FORM
#undef ASCTWIN_V2_FORM
#undef ASCTWIN_FLASH_FORM
#undef ASCTWIN_PLAIN_FORM

inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t dataTypeSize = 2)
{
    const auto plan = asctwin::op::SameBytes<asctwin::abi::SoftmaxPlan>(tiling);
    return asctwin::abi::asctwin_suits_basic_block(&plan, dataTypeSize);
}

} // namespace AscendC
