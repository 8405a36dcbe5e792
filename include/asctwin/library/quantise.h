// `AscendQuant`, `AscendDequant` and `AscendAntiQuant`. Each form comes with and without scratch space.
#pragma once

#include "asctwin/library/scratch_forms.h"
#include "asctwin/unused.h"

namespace AscendC {

// Constants that take the place of the arguments where they are not 0.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t count = 0, uint32_t offsets = 0, uint32_t scales = 0, uint32_t workBytes = 0)
        : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(workBytes)
    {}

    uint32_t calcCount;
    uint32_t offsetCount;
    uint32_t scaleCount;
    uint32_t workLocalSize;
};

inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

} // namespace AscendC

namespace asctwin {

template <typename T>
ASCTWIN_API abi::Factor factor(T value, uint32_t count = 0)
{
    return {AscendC::LocalTensor<T>().tensor_, toBits(value), count, false};
}

template <typename T>
ASCTWIN_API abi::Factor factor(const AscendC::LocalTensor<T>& tensor, uint32_t count)
{
    return {tensor.tensor_, 0, count, true};
}

// Its shape is the one given, or else its own. With neither, its count is 0.
template <typename T>
ASCTWIN_API abi::Factor shapedFactor(const AscendC::LocalTensor<T>& tensor, uint32_t height, uint32_t width)
{
    const AscendC::ShapeInfo shape = tensor.GetShapeInfo();
    const uint32_t own = shape.shapeDim > 0 ? AscendC::GetShapeSize(shape) : 0;
    return factor(tensor, height != 0 && width != 0 ? height * width : own);
}

ASCTWIN_API void quantise(const abi::Quantisation& call, const AscendC::AscendQuantConfig& config, uint32_t count)
{
    const abi::QuantConstants constants = {config.calcCount, config.scaleCount, config.offsetCount,
                                           config.workLocalSize};
    abi::asctwin_quantise(&call, &constants, count);
}

ASCTWIN_API void dequantiseRows(const abi::Quantisation& call, uint32_t rows, uint32_t columns,
                                AscendC::DeQuantMode mode)
{
    abi::asctwin_dequantise(&call, rows, columns, mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW);
}

ASCTWIN_API void antiQuantise(const abi::Quantisation& call, uint32_t k, bool isTransposed)
{
    abi::asctwin_anti_quantise(&call, k, isTransposed);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_QUANTISATION(scratch, scale, offset) {dst.tensor_, src.tensor_, scale, offset, scratch}

#define ASCTWIN_QUANT_HEAD                                                                        \
    template <typename T, ASCTWIN_UNUSED("the device ignores it too") bool isReuseSource = false, \
              const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>

#define ASCTWIN_QUANT_FORMS(TMP, scratch)                                                                              \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, TMP() float scale,         \
                                 float offset, uint32_t calCount)                                                      \
    {                                                                                                                  \
        asctwin::quantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale), asctwin::factor(offset)), config,      \
                          calCount);                                                                                   \
    }                                                                                                                  \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, TMP() float scale,         \
                                 float offset)                                                                         \
    {                                                                                                                  \
        asctwin::quantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale), asctwin::factor(offset)), config,      \
                          src.GetSize());                                                                              \
    }                                                                                                                  \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                            \
                                 TMP() const LocalTensor<T>& scale, PrimT<T> offset, uint32_t scaleCount,              \
                                 uint32_t calCount)                                                                    \
    {                                                                                                                  \
        asctwin::quantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale, scaleCount), asctwin::factor(offset)),  \
                          config, calCount);                                                                           \
    }                                                                                                                  \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                            \
                                 TMP() const LocalTensor<T>& scale, PrimT<T> offset)                                   \
    {                                                                                                                  \
        asctwin::quantise(                                                                                             \
            ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale, scale.GetSize()), asctwin::factor(offset)), config,   \
            src.GetSize());                                                                                            \
    }                                                                                                                  \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                            \
                                 TMP() const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount, \
                                 uint32_t offsetCount, uint32_t calCount)                                              \
    {                                                                                                                  \
        asctwin::quantise(                                                                                             \
            ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale, scaleCount), asctwin::factor(offset, offsetCount)),   \
            config, calCount);                                                                                         \
    }                                                                                                                  \
    ASCTWIN_QUANT_HEAD                                                                                                 \
    ASCTWIN_API void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                            \
                                 TMP() const LocalTensor<T>& scale, const LocalTensor<T>& offset)                      \
    {                                                                                                                  \
        asctwin::quantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale, scale.GetSize()),                       \
                                               asctwin::factor(offset, offset.GetSize())),                             \
                          config, src.GetSize());                                                                      \
    }

#define ASCTWIN_DEQUANT_FORMS(TMP, scratch)                                                                        \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>             \
    ASCTWIN_API void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,                  \
                                   const LocalTensor<scaleT>& deqScale, TMP() DequantParams params)                \
    {                                                                                                              \
        asctwin::dequantiseRows(ASCTWIN_QUANTISATION(scratch, asctwin::factor(deqScale, params.calCount), {}),     \
                                params.m, params.n, mode);                                                         \
    }                                                                                                              \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>             \
    ASCTWIN_API void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src, scaleT deqScale, \
                                   TMP() DequantParams params)                                                     \
    {                                                                                                              \
        asctwin::dequantiseRows(ASCTWIN_QUANTISATION(scratch, asctwin::factor(deqScale, params.calCount), {}),     \
                                params.m, params.n, mode);                                                         \
    }                                                                                                              \
    template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>             \
    ASCTWIN_API void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,                  \
                                   const LocalTensor<scaleT>& deqScale, TMP() uint32_t calCount)                   \
    {                                                                                                              \
        const asctwin::abi::Quantisation call =                                                                    \
            ASCTWIN_QUANTISATION(scratch, asctwin::factor(deqScale, deqScale.GetSize()), {});                      \
        asctwin::abi::asctwin_dequantise_first(&call, calCount, mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW);     \
    }

#define ASCTWIN_ANTI_QUANT_FORMS(TMP, scratch)                                                                       \
    template <typename Input, typename Output, bool isTranspose>                                                     \
    ASCTWIN_API void AscendAntiQuant(const LocalTensor<Output>& dst, const LocalTensor<Input>& src,                  \
                                     const LocalTensor<Output>& offset, const LocalTensor<Output>& scale,            \
                                     TMP() uint32_t k, const AntiQuantShapeInfo& shape = {})                         \
    {                                                                                                                \
        asctwin::antiQuantise(                                                                                       \
            ASCTWIN_QUANTISATION(scratch, asctwin::shapedFactor(scale, shape.scaleHeight, shape.scaleWidth),         \
                                 asctwin::shapedFactor(offset, shape.offsetHeight, shape.offsetWidth)),              \
            k, isTranspose);                                                                                         \
    }                                                                                                                \
    template <typename Input, typename Output, bool isTranspose>                                                     \
    ASCTWIN_API void AscendAntiQuant(const LocalTensor<Output>& dst, const LocalTensor<Input>& src,                  \
                                     const LocalTensor<Output>& scale, TMP() uint32_t k,                             \
                                     const AntiQuantShapeInfo& shape = {})                                           \
    {                                                                                                                \
        asctwin::antiQuantise(                                                                                       \
            ASCTWIN_QUANTISATION(scratch, asctwin::shapedFactor(scale, shape.scaleHeight, shape.scaleWidth), {}), k, \
            isTranspose);                                                                                            \
    }                                                                                                                \
    template <typename Input, typename Output, bool isTranspose>                                                     \
    ASCTWIN_API void AscendAntiQuant(const LocalTensor<Output>& dst, const LocalTensor<Input>& src,                  \
                                     PrimT<Output> offset, PrimT<Output> scale, TMP() uint32_t k,                    \
                                     ASCTWIN_UNUSED("a scalar has no shape") const AntiQuantShapeInfo& shape = {})   \
    {                                                                                                                \
        asctwin::antiQuantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale), asctwin::factor(offset)), k,     \
                              isTranspose);                                                                          \
    }                                                                                                                \
    template <typename Input, typename Output, bool isTranspose>                                                     \
    ASCTWIN_API void AscendAntiQuant(const LocalTensor<Output>& dst, const LocalTensor<Input>& src,                  \
                                     PrimT<Output> scale, TMP() uint32_t k,                                          \
                                     ASCTWIN_UNUSED("a scalar has no shape") const AntiQuantShapeInfo& shape = {})   \
    {                                                                                                                \
        asctwin::antiQuantise(ASCTWIN_QUANTISATION(scratch, asctwin::factor(scale), {}), k, isTranspose);            \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_QUANT_FORMS)
ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_DEQUANT_FORMS)
ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_ANTI_QUANT_FORMS)
#undef ASCTWIN_ANTI_QUANT_FORMS
#undef ASCTWIN_DEQUANT_FORMS
#undef ASCTWIN_QUANT_FORMS
#undef ASCTWIN_QUANT_HEAD
#undef ASCTWIN_QUANTISATION

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
ASCTWIN_API void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,
                               const LocalTensor<scaleT>& deqScale, const LocalTensor<uint8_t>& sharedTmpBuffer)
{
    AscendDequant<dstT, scaleT, mode>(dst, src, deqScale, sharedTmpBuffer, src.GetSize());
}

template <typename dstT, typename scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
ASCTWIN_API void AscendDequant(const LocalTensor<dstT>& dst, const LocalTensor<int32_t>& src,
                               const LocalTensor<scaleT>& deqScale)
{
    AscendDequant<dstT, scaleT, mode>(dst, src, deqScale, src.GetSize());
}

} // namespace AscendC
