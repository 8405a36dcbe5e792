// `LayerNorm` and its kin, their gradients, and Welford's method.
#pragma once

#include "asctwin/library/options.h"
#include "asctwin/library/scratch_forms.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    // A hint, which the device does not read.
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};
using NormalizePara = LayerNormPara;

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    bool isInplace = false;
};

// This chip has no form that takes it.
struct WelfordFinalizeConfig {
    bool isCorrection = false;
};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    // This chip has no form that reads it.
    float rRecWithCorrection = 0;
};

inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NOBETA = {ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};

} // namespace AscendC

namespace asctwin {

template <typename T>
ASCTWIN_API abi::NormCall normCall(abi::ApiName api, const abi::Scratch& scratch, float epsilon, bool reusesSource,
                                   bool isBasicBlock = false)
{
    return {api, scratch, dtypeOf<T>, epsilon, reusesSource, isBasicBlock};
}

// The statistics are the tensors that end `abi::Norm`, in its order, as far as the call needs them.
template <typename T, typename U, typename... Statistics>
ASCTWIN_API abi::Norm norm(const abi::NormCall& call, const AscendC::LayerNormConfig& config, const TensorBase<T>& dst,
                           const TensorBase<T>& src, const TensorBase<U>& gamma, const TensorBase<U>& beta,
                           const Statistics&... statistics)
{
    return {call,           describe(dst),     describe(src),    describe(gamma),
            describe(beta), !config.isNoGamma, !config.isNoBeta, describe(statistics)...};
}

// As on the device, a call with a tail leaves the tail's sizes in the tiling, even in one that it takes as constant.
ASCTWIN_API void keepTail(uint32_t tailElements, uint32_t tailLines, const uint32_t& elements, const uint32_t& lines)
{
    if (tailElements > 0) {
        const_cast<uint32_t&>(elements) = tailElements;
        const_cast<uint32_t&>(lines) = tailLines;
    }
}

ASCTWIN_API void mergeMoments(const abi::Scratch& scratch, const abi::Moments& merged, const abi::Moments& parts,
                              const abi::Tensor* counts, const AscendC::WelfordFinalizePara& para)
{
    const abi::MomentMerge call = {scratch,
                                   merged,
                                   parts,
                                   counts != nullptr ? *counts : parts.mean,
                                   counts != nullptr,
                                   para.rnLength,
                                   para.abLength,
                                   para.headCount,
                                   para.headCountLength,
                                   para.tailCount,
                                   para.tailCountLength,
                                   para.abRec,
                                   para.rRec};
    abi::asctwin_merge_moments(&call);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_ROW_NORM_FORMS(TMP, scratch)                                                                          \
    template <typename T, bool isReuseSource = false>                                                                 \
    ASCTWIN_API void LayerNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                        \
                               const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,                    \
                               const LocalTensor<T>& gamma, const LocalTensor<T>& beta, TMP() T epsilon,              \
                               const tiling::LayerNormTiling& tiling)                                                 \
    {                                                                                                                 \
        const auto call =                                                                                             \
            asctwin::norm(asctwin::normCall<T>(asctwin::apiName("LayerNorm"), scratch, epsilon, isReuseSource), {},   \
                          output, inputX, gamma, beta, outputMean, outputVariance);                                   \
        const auto plan = __builtin_bit_cast(asctwin::abi::LayerPlan, tiling);                                        \
        asctwin::abi::asctwin_layer_norm(&call, &plan);                                                               \
        asctwin::keepTail(tiling.inputTailSize, tiling.meanVarTailSize, tiling.bshCurLength, tiling.bsCurLength);     \
    }                                                                                                                 \
    template <typename U, typename T,                                                                                 \
              ASCTWIN_UNUSED("the device leaves the source as it is") bool isReuseSource = false,                     \
              const LayerNormConfig& config = LNCFG_NORM>                                                             \
    ASCTWIN_API void LayerNorm(const LocalTensor<T>& output, const LocalTensor<float>& outputMean,                    \
                               const LocalTensor<float>& outputRstd, const LocalTensor<T>& inputX,                    \
                               const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,                \
                               TMP() const LayerNormPara& para, const tiling::LayerNormSeparateTiling& tiling)        \
    {                                                                                                                 \
        static_assert(!config.isOnlyOutput && config.isOutputRstd,                                                    \
                      "on this chip LayerNorm always gives mean and rstd");                                           \
        const auto call = asctwin::norm(asctwin::normCall<T>(asctwin::apiName("LayerNorm"), scratch, epsilon, false), \
                                        config, output, inputX, gamma, beta, outputMean, outputRstd);                 \
        const auto plan = __builtin_bit_cast(asctwin::abi::SeparatePlan, tiling);                                     \
        asctwin::abi::asctwin_layer_norm_with_rstd(&call, {para.aLength, para.rLength, para.rLengthWithPadding},      \
                                                   &plan);                                                            \
        asctwin::keepTail(tiling.inputTailSize, tiling.meanVarTailSize, tiling.arCurLength, tiling.aCurLength);       \
    }                                                                                                                 \
    template <typename U, typename T,                                                                                 \
              ASCTWIN_UNUSED("the device leaves the source as it is") bool isReuseSource = false,                     \
              const NormalizeConfig& config = NLCFG_NORM>                                                             \
    ASCTWIN_API void Normalize(const LocalTensor<T>& output, const LocalTensor<float>& outputRstd,                    \
                               const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,          \
                               const LocalTensor<T>& inputX, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, \
                               TMP() float epsilon, const NormalizePara& para)                                        \
    {                                                                                                                 \
        static_assert(config.reducePattern == ReducePattern::AR && !config.isOnlyOutput,                              \
                      "Normalize takes only AR, and always gives rstd");                                              \
        static_assert(config.aLength != 1, "on this chip the aLength of a NormalizeConfig cannot be 1");              \
        const auto call = asctwin::norm(asctwin::normCall<T>(asctwin::apiName("Normalize"), scratch, epsilon, false), \
                                        {config.isNoBeta, config.isNoGamma}, output, inputX, gamma, beta, inputMean,  \
                                        outputRstd, inputVariance);                                                   \
        asctwin::abi::asctwin_normalise_given(&call, {para.aLength, para.rLength, para.rLengthWithPadding});          \
    }                                                                                                                 \
    template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>                                         \
    ASCTWIN_API void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,  \
                              const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,        \
                              const LocalTensor<T>& gamma, TMP() T alpha, T epsilon,                                  \
                              const tiling::DeepNormTiling& tiling)                                                   \
    {                                                                                                                 \
        auto call = asctwin::norm(                                                                                    \
            asctwin::normCall<T>(asctwin::apiName("DeepNorm"), scratch, epsilon, isReuseSrc, isBasicBlock), {}, dst,  \
            src, gamma, beta, mean, variance, gx);                                                                    \
        call.alpha = alpha;                                                                                           \
        const auto plan = __builtin_bit_cast(asctwin::abi::LayerPlan, tiling);                                        \
        asctwin::abi::asctwin_deep_norm(&call, &plan);                                                                \
        asctwin::keepTail(tiling.inputTailSize, tiling.meanVarTailSize, tiling.bshCurLength, tiling.bsCurLength);     \
    }                                                                                                                 \
    template <typename T, bool isBasicBlock = false>                                                                  \
    ASCTWIN_API void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,       \
                             TMP() T epsilon, const tiling::RmsNormTiling& tiling)                                    \
    {                                                                                                                 \
        const auto call =                                                                                             \
            asctwin::norm(asctwin::normCall<T>(asctwin::apiName("RmsNorm"), scratch, epsilon, false, isBasicBlock),   \
                          {true}, dst, src, gamma, gamma);                                                            \
        const auto plan = __builtin_bit_cast(asctwin::abi::RmsPlan, tiling);                                          \
        asctwin::abi::asctwin_rms_norm(&call, &plan);                                                                 \
    }

#define ASCTWIN_OTHER_NORM_FORMS(TMP, scratch)                                                                        \
    template <typename T, ASCTWIN_UNUSED("the device leaves the source as it is") bool isReuseSource = false,         \
              bool isBasicBlock = false>                                                                              \
    ASCTWIN_API void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                        \
                               const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,                    \
                               const LocalTensor<T>& gamma, const LocalTensor<T>& beta, TMP() T epsilon,              \
                               const tiling::BatchNormTiling& tiling)                                                 \
    {                                                                                                                 \
        const auto call =                                                                                             \
            asctwin::norm(asctwin::normCall<T>(asctwin::apiName("BatchNorm"), scratch, epsilon, false, isBasicBlock), \
                          {}, output, inputX, gamma, beta, outputMean, outputVariance);                               \
        const auto plan = __builtin_bit_cast(asctwin::abi::BatchPlan, tiling);                                        \
        asctwin::abi::asctwin_batch_norm(&call, &plan);                                                               \
        asctwin::keepTail(tiling.inputTailSize, tiling.meanVarTailSize, tiling.bshCurLength, tiling.shCurLength);     \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false>                                                                 \
    ASCTWIN_API void GroupNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,                        \
                               const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX,                    \
                               const LocalTensor<T>& gamma, const LocalTensor<T>& beta, TMP() T epsilon,              \
                               const tiling::GroupNormTiling& tiling)                                                 \
    {                                                                                                                 \
        const auto call =                                                                                             \
            asctwin::norm(asctwin::normCall<T>(asctwin::apiName("GroupNorm"), scratch, epsilon, isReuseSource), {},   \
                          output, inputX, gamma, beta, outputMean, outputVariance);                                   \
        const auto plan = __builtin_bit_cast(asctwin::abi::GroupPlan, tiling);                                        \
        asctwin::abi::asctwin_group_norm(&call, &plan);                                                               \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false>                                                                 \
    ASCTWIN_API void LayerNormGrad(                                                                                   \
        const LocalTensor<T>& outputPdX, const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,            \
        const LocalTensor<T>& inputX, const LocalTensor<T>& inputVariance, const LocalTensor<T>& inputMean,           \
        const LocalTensor<T>& inputGamma, TMP() T epsilon, const tiling::LayerNormGradTiling& tiling,                 \
        const LayerNormGradShapeInfo& shapeInfo = {})                                                                 \
    {                                                                                                                 \
        using asctwin::describe;                                                                                      \
        const asctwin::abi::NormGradient call = {                                                                     \
            asctwin::normCall<T>(asctwin::apiName("LayerNormGrad"), scratch, epsilon, isReuseSource),                 \
            describe(outputPdX),                                                                                      \
            describe(resForGamma),                                                                                    \
            describe(inputDy),                                                                                        \
            describe(inputX),                                                                                         \
            describe(inputVariance),                                                                                  \
            describe(inputMean),                                                                                      \
            describe(inputGamma),                                                                                     \
            shapeInfo.dataFormat == DataFormat::ND};                                                                  \
        const auto plan = __builtin_bit_cast(asctwin::abi::InputGradientPlan, tiling);                                \
        asctwin::abi::asctwin_norm_gradient(&call, &plan);                                                            \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false>                                                                 \
    ASCTWIN_API void LayerNormGradBeta(const LocalTensor<T>& outputPdGamma, const LocalTensor<T>& outputPdBeta,       \
                                       const LocalTensor<T>& resForGamma, const LocalTensor<T>& inputDy,              \
                                       TMP() const tiling::LayerNormGradBetaTiling& tiling)                           \
    {                                                                                                                 \
        using asctwin::describe;                                                                                      \
        const asctwin::abi::FactorGradient call = {                                                                   \
            asctwin::normCall<T>(asctwin::apiName("LayerNormGradBeta"), scratch, 0, isReuseSource),                   \
            describe(outputPdGamma), describe(outputPdBeta), describe(resForGamma), describe(inputDy)};               \
        const auto plan = __builtin_bit_cast(asctwin::abi::FactorGradientPlan, tiling);                               \
        asctwin::abi::asctwin_factor_gradient(&call, &plan);                                                          \
    }

#define ASCTWIN_WELFORD_FORMS(TMP, scratch)                                                                          \
    template <typename T, typename U, bool isReuseSource = false,                                                    \
              const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                              \
    ASCTWIN_API void WelfordUpdate(const LocalTensor<U>& outputMean, const LocalTensor<U>& outputVariance,           \
                                   const LocalTensor<U>& inputMean, const LocalTensor<U>& inputVariance,             \
                                   const LocalTensor<T>& inputX, TMP() const WelfordUpdateParam& para)               \
    {                                                                                                                \
        using asctwin::describe;                                                                                     \
        const asctwin::abi::MomentUpdate call = {scratch,                                                            \
                                                 {describe(outputMean), describe(outputVariance)},                   \
                                                 {describe(inputMean), describe(inputVariance)},                     \
                                                 describe(inputX),                                                   \
                                                 para.rnLength,                                                      \
                                                 para.abLength,                                                      \
                                                 para.abComputeLength,                                               \
                                                 para.nRec,                                                          \
                                                 config.isInplace,                                                   \
                                                 isReuseSource};                                                     \
        asctwin::abi::asctwin_update_moments(&call);                                                                 \
    }                                                                                                                \
    template <ASCTWIN_UNUSED("the device leaves the source as it is") bool isReuseSource = false>                    \
    ASCTWIN_API void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance, \
                                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,   \
                                     TMP() const WelfordFinalizePara& para)                                          \
    {                                                                                                                \
        using asctwin::describe;                                                                                     \
        asctwin::mergeMoments(scratch, {describe(outputMean), describe(outputVariance)},                             \
                              {describe(inputMean), describe(inputVariance)}, nullptr, para);                        \
    }                                                                                                                \
    template <ASCTWIN_UNUSED("the device leaves the source as it is") bool isReuseSource = false>                    \
    ASCTWIN_API void WelfordFinalize(const LocalTensor<float>& outputMean, const LocalTensor<float>& outputVariance, \
                                     const LocalTensor<float>& inputMean, const LocalTensor<float>& inputVariance,   \
                                     const LocalTensor<int32_t>& counts, TMP() const WelfordFinalizePara& para)      \
    {                                                                                                                \
        using asctwin::describe;                                                                                     \
        asctwin::mergeMoments(scratch, {describe(outputMean), describe(outputVariance)},                             \
                              {describe(inputMean), describe(inputVariance)}, &describe(counts), para);              \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_ROW_NORM_FORMS)
ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_OTHER_NORM_FORMS)
ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_WELFORD_FORMS)
#undef ASCTWIN_WELFORD_FORMS
#undef ASCTWIN_OTHER_NORM_FORMS
#undef ASCTWIN_ROW_NORM_FORMS

} // namespace AscendC
