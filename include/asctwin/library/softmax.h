// The softmax family.
#pragma once

#include "asctwin/library/scratch_forms.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375F;
};

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

} // namespace AscendC

namespace asctwin {

constexpr abi::SoftmaxOptions softmaxOptions(bool updates, bool reusesSource, bool isBasicBlock, bool isNz,
                                             const AscendC::SoftmaxConfig& config = {})
{
    return {updates,
            reusesSource,
            isBasicBlock,
            isNz,
            config.isCheckTiling,
            config.oriSrcM,
            config.oriSrcK,
            config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
}

// The rows and the columns of a shape whose rows run along the last axis.
ASCTWIN_API abi::Extents lastAxis(const uint32_t sizes[], uint8_t rank)
{
    abi::Extents extents = {1, 0};
    for (uint8_t axis = 0; axis < rank && axis < AscendC::K_MAX_DIM; ++axis) {
        extents = {axis == 0 ? 1 : extents.rows * extents.columns, sizes[axis]};
    }
    return extents;
}

// The shape is the call's, or else the source's own.
ASCTWIN_API abi::SoftmaxShape softmaxShape(const AscendC::SoftMaxShapeInfo& given, const AscendC::ShapeInfo& own)
{
    if (given.srcM != 0 && given.srcK != 0) {
        return {given.srcM, given.srcK, given.oriSrcM, given.oriSrcK};
    }
    const abi::Extents whole = lastAxis(own.shape, own.shapeDim);
    const abi::Extents live = own.originalShapeDim > 0 ? lastAxis(own.originalShape, own.originalShapeDim) : whole;
    return {whole.rows, whole.columns, live.rows, live.columns};
}

// The tensors are those of `abi::Softmax`, in its order, as far as the kind needs them.
template <typename... Tensors>
ASCTWIN_API void softmax(const abi::SoftmaxCall& call, const Tensors&... tensors)
{
    const abi::Softmax arguments = {call, describe(tensors)...};
    abi::asctwin_softmax(&arguments);
}

template <typename T>
ASCTWIN_API void softmaxGradient(const abi::SoftmaxCall& call, const TensorBase<T>& dst, const TensorBase<T>& grad,
                                 const TensorBase<T>& src)
{
    abi::asctwin_softmax_gradient(&call, &describe(dst), &describe(grad), &describe(src));
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_KIND(Name) asctwin::abi::SoftmaxKind::Name
#define ASCTWIN_SOFTMAX_CALL(Name, kind, scratch, ...)                                                 \
    asctwin::abi::SoftmaxCall                                                                          \
    {                                                                                                  \
        asctwin::apiName(#Name), kind, scratch, __builtin_bit_cast(asctwin::abi::SoftmaxPlan, tiling), \
            asctwin::softmaxShape(shape, src.shapeInfo_), asctwin::softmaxOptions(__VA_ARGS__)         \
    }

// `S` is the type of the statistics, which may be float for a half result.
#define ASCTWIN_SOFTMAX_FORMS(TMP, scratch)                                                                            \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,          \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>                                           \
    ASCTWIN_API void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,          \
                             const LocalTensor<T>& src, TMP() const tiling::SoftMaxTiling& tiling,                     \
                             const SoftMaxShapeInfo& shape = {})                                                       \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SoftMax, ASCTWIN_KIND(Plain), scratch, false, isReuseSource,             \
                                              isBasicBlock, isDataFormatNZ, config),                                   \
                         dst, src, sum, max);                                                                          \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                                       \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                       \
    ASCTWIN_API void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                     \
                             TMP() const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {})            \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SoftMax, ASCTWIN_KIND(Bare), scratch, false, isReuseSource,              \
                                              isBasicBlock, false, config),                                            \
                         dst, src);                                                                                    \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,          \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>                                           \
    ASCTWIN_API void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& inSum,                             \
                                   const LocalTensor<S>& inMax, const LocalTensor<T>& src,                             \
                                   TMP() const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {})      \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SimpleSoftMax, ASCTWIN_KIND(Simple), scratch, false, isReuseSource,      \
                                              isBasicBlock, isDataFormatNZ, config),                                   \
                         dst, src, inSum, inMax, inSum, inMax);                                                        \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                     \
    ASCTWIN_API void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,       \
                                const LocalTensor<T>& src, TMP() const tiling::LogSoftMaxTiling& tiling,               \
                                const SoftMaxShapeInfo& shape = {})                                                    \
    {                                                                                                                  \
        asctwin::softmax(                                                                                              \
            ASCTWIN_SOFTMAX_CALL(LogSoftMax, ASCTWIN_KIND(Log), scratch, false, isReuseSource, false, isDataFormatNZ), \
            dst, src, sum, max);                                                                                       \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                     \
    ASCTWIN_API void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,     \
                                 TMP() const tiling::SoftMaxTiling& tiling, bool isFront = false,                      \
                                 const SoftMaxShapeInfo& shape = {})                                                   \
    {                                                                                                                  \
        const auto kind = isFront ? ASCTWIN_KIND(GradientFront) : ASCTWIN_KIND(Gradient);                              \
        asctwin::softmaxGradient(                                                                                      \
            ASCTWIN_SOFTMAX_CALL(SoftmaxGrad, kind, scratch, false, isReuseSource, false, isDataFormatNZ), dst, grad,  \
            src);                                                                                                      \
    }                                                                                                                  \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                      \
    ASCTWIN_API void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad,                           \
                                      const LocalTensor<T>& src, TMP() const tiling::SoftMaxTiling& tiling,            \
                                      const SoftMaxShapeInfo& shape = {})                                              \
    {                                                                                                                  \
        asctwin::softmaxGradient(ASCTWIN_SOFTMAX_CALL(SoftmaxGradFront, ASCTWIN_KIND(GradientFront), scratch, false,   \
                                                      false, isBasicBlock, isDataFormatNZ),                            \
                                 dst, grad, src);                                                                      \
    }

#define ASCTWIN_FLASH_FORMS(TMP, scratch)                                                                              \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false, typename S>                           \
    ASCTWIN_API void SoftmaxFlash(                                                                                     \
        const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<T>& src,    \
        const LocalTensor<T>& expMax, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                        \
        TMP() const tiling::SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {})          \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SoftmaxFlash, ASCTWIN_KIND(Flash), scratch, isUpdate, isReuseSource,     \
                                              isBasicBlock, false),                                                    \
                         dst, src, sum, max, inSum, inMax, expMax);                                                    \
    }                                                                                                                  \
    template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>              \
    ASCTWIN_API void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,   \
                                    const LocalTensor<T>& src, const LocalTensor<T>& expMax,                           \
                                    const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,                          \
                                    TMP() const tiling::SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {})     \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SoftmaxFlashV2, ASCTWIN_KIND(FlashV2), scratch, isUpdate, isReuseSource, \
                                              isBasicBlock, isDataFormatNZ, config),                                   \
                         dst, src, sum, max, inSum, inMax, expMax);                                                    \
    }                                                                                                                  \
    template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    ASCTWIN_API void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& outReduceMax,                     \
                                    const LocalTensor<T>& sum, const LocalTensor<T>& max, const LocalTensor<T>& src,   \
                                    const LocalTensor<T>& expMax, const LocalTensor<T>& inSum,                         \
                                    const LocalTensor<T>& inMax, TMP() const tiling::SoftMaxTiling& tiling,            \
                                    const SoftMaxShapeInfo& shape = {})                                                \
    {                                                                                                                  \
        asctwin::softmax(ASCTWIN_SOFTMAX_CALL(SoftmaxFlashV2, ASCTWIN_KIND(FlashV2WithLocalMax), scratch, isUpdate,    \
                                              isReuseSource, isBasicBlock, isDataFormatNZ, config),                    \
                         dst, src, sum, max, inSum, inMax, expMax, outReduceMax);                                      \
    }                                                                                                                  \
    template <typename T, typename U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,    \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    ASCTWIN_API void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean, const LocalTensor<U>& sum,  \
                                    const LocalTensor<U>& max, const LocalTensor<T>& src,                              \
                                    const LocalTensor<T>& expMax, const LocalTensor<U>& inMean,                        \
                                    const LocalTensor<U>& inSum, const LocalTensor<U>& inMax,                          \
                                    TMP() const tiling::SoftMaxTiling& tiling, const SoftMaxParams& params)            \
    {                                                                                                                  \
        using asctwin::describe;                                                                                       \
        const SoftMaxShapeInfo shape = {params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};                     \
        const asctwin::abi::Softmax call = {                                                                           \
            ASCTWIN_SOFTMAX_CALL(SoftmaxFlashV3, ASCTWIN_KIND(FlashV3), scratch, isUpdate, isReuseSource,              \
                                 isBasicBlock, isDataFormatNZ, config),                                                \
            describe(dst),                                                                                             \
            describe(src),                                                                                             \
            describe(sum),                                                                                             \
            describe(max),                                                                                             \
            describe(inSum),                                                                                           \
            describe(inMax),                                                                                           \
            describe(expMax),                                                                                          \
            describe(mean),                                                                                            \
            describe(inMean),                                                                                          \
            params.loopCnt,                                                                                            \
            params.splitMeanCnt,                                                                                       \
            params.alpha};                                                                                             \
        asctwin::abi::asctwin_softmax(&call);                                                                          \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_SOFTMAX_FORMS)
ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_FLASH_FORMS)
#undef ASCTWIN_FLASH_FORMS
#undef ASCTWIN_SOFTMAX_FORMS
#undef ASCTWIN_SOFTMAX_CALL
#undef ASCTWIN_KIND

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
ASCTWIN_API bool AdjustSoftMaxRes(const LocalTensor<T1>& softMaxRes, const LocalTensor<T2>& maxTensor, uint32_t from,
                                  T1 to, const SoftMaxShapeInfo& softmaxShapeInfo)
{
    // The device does not read the original shape.
    const asctwin::abi::SoftmaxAdjustment call = {asctwin::describe(softMaxRes),
                                                  asctwin::describe(maxTensor),
                                                  softmaxShapeInfo.srcM,
                                                  softmaxShapeInfo.srcK,
                                                  from,
                                                  to,
                                                  isDataFormatNZ,
                                                  stepSizeMode != 0};
    return asctwin::abi::asctwin_adjust_softmax(&call);
}

// For a kernel whose shape differs from the one that the host planned for. It is worked out here, since programs use
// it in constant expressions.
ASCTWIN_API constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFunc(
    const SoftMaxShapeInfo& shapeInfo, uint32_t dataTypeSize1, uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
    ASCTWIN_UNUSED("the device ignores it too") bool isUpdate = false, bool isBasicBlock = false,
    bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    const uint32_t rows = shapeInfo.srcM;
    const uint32_t columns = shapeInfo.srcK;
    const uint32_t copies = dataTypeSize2 == 0 ? 0 : ONE_BLK_SIZE / dataTypeSize2;
    const bool isHalf = dataTypeSize1 == 2;
    const bool isBasic = isBasicBlock && !isDataFormatNZ && rows % 8 == 0 && columns % 64 == 0;
    const uint32_t widened = isHalf ? columns + (isBasic ? 0 : copies) : 0;
    const uint32_t fitting = localWorkSpaceSize / 4 / (isDataFormatNZ ? 48 + columns : 64 + copies + widened);
    uint32_t step = fitting < rows ? fitting : rows;
    if (isBasic && step > 8) {
        while (step % 8 != 0 || rows % step != 0) {
            --step;
        }
        while (step * columns >= 16384) {
            step /= 2;
        }
    }
    const uint32_t group = isFlashOutputBrc && isHalf ? 16 : 8;
    step -= step < rows && step > group ? step % group : 0;
    const uint32_t steps = step == 0 ? 0 : rows / step;
    const uint32_t tail = step == 0 ? 0 : rows % step;
    return {rows, columns, rows * columns, rows,  copies, rows * copies,  step,         columns, step * columns,
            step, copies,  step * copies,  steps, tail,   tail * columns, tail * copies};
}

} // namespace AscendC
