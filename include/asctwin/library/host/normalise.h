// The scratch space and the tiling of the normalisations.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace asctwin {

inline abi::NormRequest normRequest(abi::NormFamily family, const AscendC::TensorShape& shape,
                                    const AscendC::TensorShape& original, uint32_t typeSize, bool reusesSource,
                                    bool isBasicBlock = false, uint32_t groups = 0)
{
    return {family, hostShape(shape), hostShape(original), typeSize, typeSize, reusesSource, isBasicBlock, groups,
            false};
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_REQUEST(Family, original, ...) \
    asctwin::normRequest(asctwin::abi::NormFamily::Family, srcShape, original, __VA_ARGS__)

inline void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(Layer, srcShape, typeSize, isReuseSource));
}

inline void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool isReuseSource, tiling::LayerNormTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::LayerPlan>(asctwin::abi::asctwin_layer_plan, tiling,
                                              ASCTWIN_REQUEST(Layer, srcShape, typeSize, isReuseSource),
                                              stackBufferSize);
}

inline void GetLayerNormGradMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                          uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(InputGradient, srcShape, typeSize, isReuseSource));
}

inline void GetLayerNormGradNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                         bool isReuseSource, tiling::LayerNormGradTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::InputGradientPlan>(asctwin::abi::asctwin_input_gradient_plan, tiling,
                                                      ASCTWIN_REQUEST(InputGradient, srcShape, typeSize, isReuseSource),
                                                      stackBufferSize);
}

inline void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                              uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(FactorGradient, srcShape, typeSize, isReuseSource));
}

inline void GetLayerNormGradBetaNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                             bool isReuseSource, tiling::LayerNormGradBetaTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::FactorGradientPlan>(
        asctwin::abi::asctwin_factor_gradient_plan, tiling,
        ASCTWIN_REQUEST(FactorGradient, srcShape, typeSize, isReuseSource), stackBufferSize);
}

inline void GetLayerNormNDTillingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, tiling::LayerNormTiling& tiling)
{
    GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tiling);
}

inline void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                      bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue, uint32_t& minValue)
{
    auto request = ASCTWIN_REQUEST(LayerWithRstd, srcShape, typeSize, isReuseSource);
    request.is_other_form = !isComputeRstd || isOnlyOutput;
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue, request);
}

inline void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool isReuseSource, ASCTWIN_HOST_IGNORES bool isComputeRstd,
                                     tiling::LayerNormSeparateTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::SeparatePlan>(asctwin::abi::asctwin_separate_plan, tiling,
                                                 ASCTWIN_REQUEST(LayerWithRstd, srcShape, typeSize, isReuseSource),
                                                 stackBufferSize);
}

inline void GetNormalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT,
                                      bool isReuseSource, bool isComputeRstd, bool isOnlyOutput, uint32_t& maxValue,
                                      uint32_t& minValue)
{
    auto request = ASCTWIN_REQUEST(Given, srcShape, typeSizeT, isReuseSource);
    request.factor_size = typeSizeU;
    request.is_other_form = !isComputeRstd || isOnlyOutput;
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue, request);
}

inline void GetWelfordUpdateMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeT,
                                          ASCTWIN_HOST_IGNORES uint32_t typeSizeU, bool isReuseSource,
                                          ASCTWIN_HOST_IGNORES bool isInplace, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(MomentUpdate, srcShape, typeSizeT, isReuseSource));
}

inline void GetWelfordFinalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                            uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(MomentMerge, srcShape, typeSize, isReuseSource));
}

inline bool GetDeepNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                     bool isBasicBlock, uint32_t& maxValue, uint32_t& minValue)
{
    return asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                             ASCTWIN_REQUEST(Deep, srcShape, typeSize, isReuseSource, isBasicBlock));
}

inline bool GetDeepNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                                  uint32_t stackBufferSize, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                                  tiling::DeepNormTiling& tiling)
{
    return asctwin::askPlan<asctwin::abi::LayerPlan>(
        asctwin::abi::asctwin_layer_plan, tiling,
        ASCTWIN_REQUEST(Deep, originSrcShape, typeSize, isReuseSource, isBasicBlock), stackBufferSize);
}

inline bool GetRmsNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                    uint32_t& minValue, bool isBasicBlock = false)
{
    return asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                             ASCTWIN_REQUEST(RootMeanSquare, srcShape, typeSize, false, isBasicBlock));
}

inline bool GetRmsNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                                 uint32_t stackBufferByteSize, uint32_t typeSize, tiling::RmsNormTiling& tiling,
                                 bool isBasicBlock = false)
{
    return asctwin::askPlan<asctwin::abi::RmsPlan>(
        asctwin::abi::asctwin_rms_plan, tiling,
        ASCTWIN_REQUEST(RootMeanSquare, originSrcShape, typeSize, false, isBasicBlock), stackBufferByteSize);
}

inline bool GetBatchNormMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& originSrcShape, uint32_t typeSize,
                                      bool isReuseSource, uint32_t& maxValue, uint32_t& minValue,
                                      bool isBasicBlock = false)
{
    return asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                             ASCTWIN_REQUEST(Batch, originSrcShape, typeSize, isReuseSource, isBasicBlock));
}

inline bool GetBatchNormNDTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                                     uint32_t stackBufferByteSize, uint32_t typeSize, bool isReuseSource,
                                     tiling::BatchNormTiling& tiling, bool isBasicBlock = false)
{
    return asctwin::askPlan<asctwin::abi::BatchPlan>(
        asctwin::abi::asctwin_batch_plan, tiling,
        ASCTWIN_REQUEST(Batch, originSrcShape, typeSize, isReuseSource, isBasicBlock), stackBufferByteSize);
}

inline void GetGroupNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource,
                                      uint32_t groupNum, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_norm_sizes, maxValue, minValue,
                      ASCTWIN_REQUEST(Group, srcShape, typeSize, isReuseSource, false, groupNum));
}

inline void GetGroupNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                     bool isReuseSource, uint32_t groupNum, tiling::GroupNormTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::GroupPlan>(
        asctwin::abi::asctwin_group_plan, tiling,
        ASCTWIN_REQUEST(Group, srcShape, typeSize, isReuseSource, false, groupNum), stackBufferSize);
}

#undef ASCTWIN_REQUEST

} // namespace AscendC
