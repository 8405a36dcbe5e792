// Calls that only change a layout: `Broadcast`, `Pad`, `UnPad`, `TransData` and the high-level `Transpose`.
#pragma once

#include "asctwin/basic/layout.h"
#include "asctwin/basic/transpose.h"
#include "asctwin/library/options.h"
#include "asctwin/library/scratch_forms.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"

namespace AscendC {

struct PadParams {
    PadParams() = default;
    ASCTWIN_API constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
        : leftPad(left), rightPad(right), padValue(value)
    {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    UnPadParams() = default;
    ASCTWIN_API constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}

    // The device does not read it.
    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

// The device reads only the shape of the side that is NCDHW.
template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};

} // namespace AscendC

namespace asctwin {

constexpr bool isPacked(AscendC::DataFormat format)
{
    return format == AscendC::DataFormat::NDC1HWC0 || format == AscendC::DataFormat::FRACTAL_Z_3D;
}

template <typename T>
ASCTWIN_API abi::Reshape reshape(abi::ApiName api, const abi::Scratch& scratch, const TensorBase<T>& dst,
                                 const TensorBase<T>& src)
{
    return {api, scratch, describe(dst), describe(src)};
}

template <typename T, typename Layout>
ASCTWIN_API void convertFormat(const abi::Scratch& scratch, const TensorBase<T>& dst, const TensorBase<T>& src,
                               const Layout& plain, AscendC::DataFormat packed, bool fromPlain)
{
    using AscendC::Std::get;
    const auto shape = plain.GetShape();
    const abi::Reshape call = reshape(apiName("TransData"), scratch, dst, src);
    const uint32_t sizes[] = {static_cast<uint32_t>(get<0>(shape)), static_cast<uint32_t>(get<1>(shape)),
                              static_cast<uint32_t>(get<2>(shape)), static_cast<uint32_t>(get<3>(shape)),
                              static_cast<uint32_t>(get<4>(shape))};
    abi::asctwin_convert_format(&call, &sizes, {packed == AscendC::DataFormat::FRACTAL_Z_3D, fromPlain});
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_BROADCAST_FORM(Name, TMP, scratch)                                                               \
    template <typename T, int32_t dim, int32_t axis,                                                             \
              ASCTWIN_UNUSED("the device ignores it too") bool isReuseSource = false>                            \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[dim],    \
                          const uint32_t srcShape[dim] TMP)                                                      \
    {                                                                                                            \
        static_assert((dim == 1 || dim == 2) && (axis == 0 || axis == 1), #Name " takes one or two dimensions"); \
        const auto call = asctwin::reshape(asctwin::apiName(#Name), scratch, dst, src);                          \
        asctwin::abi::asctwin_broadcast_matrix(&call, {dim == 1 ? 1 : dstShape[0], dstShape[dim - 1]},           \
                                               {dim == 1 ? 1 : srcShape[0], srcShape[dim - 1]},                  \
                                               dim == 1 || axis == 1);                                           \
    }

#define ASCTWIN_LAST_SCRATCH , const LocalTensor<uint8_t>& sharedTmpBuffer
ASCTWIN_BROADCAST_FORM(Broadcast, ASCTWIN_LAST_SCRATCH, asctwin::scratch(sharedTmpBuffer))
ASCTWIN_BROADCAST_FORM(BroadCast, ASCTWIN_LAST_SCRATCH, asctwin::scratch(sharedTmpBuffer))
ASCTWIN_BROADCAST_FORM(Broadcast, , asctwin::scratch())
ASCTWIN_BROADCAST_FORM(BroadCast, , asctwin::scratch())
#undef ASCTWIN_LAST_SCRATCH
#undef ASCTWIN_BROADCAST_FORM

#define ASCTWIN_TRANSPOSE_FORM(Name, TMP, scratch)                                                                 \
    template <typename T>                                                                                          \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TMP() TransposeType transposeType, \
                          const tiling::ConfusionTransposeTiling& tiling)                                          \
    {                                                                                                              \
        const auto call = asctwin::reshape(asctwin::apiName(#Name), scratch, dst, src);                            \
        const auto plan = __builtin_bit_cast(asctwin::abi::TransposePlan, tiling);                                 \
        asctwin::abi::asctwin_transpose_heads(&call, &plan, static_cast<uint32_t>(transposeType));                 \
    }

#define ASCTWIN_RESHAPE_FORMS(TMP, scratch)                                                                      \
    ASCTWIN_TRANSPOSE_FORM(Transpose, TMP, scratch)                                                              \
    ASCTWIN_TRANSPOSE_FORM(ConfusionTranspose, TMP, scratch)                                                     \
    template <typename T>                                                                                        \
    ASCTWIN_API void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& padParams,       \
                         TMP() const tiling::PadTiling& tiling)                                                  \
    {                                                                                                            \
        const auto call = asctwin::reshape(asctwin::apiName("Pad"), scratch, dst, src);                          \
        const auto plan = __builtin_bit_cast(asctwin::abi::PadPlan, tiling);                                     \
        asctwin::abi::asctwin_pad_rows(&call, &plan, padParams.leftPad, padParams.rightPad,                      \
                                       asctwin::toBits(static_cast<T>(padParams.padValue)));                     \
    }                                                                                                            \
    template <typename T>                                                                                        \
    ASCTWIN_API void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& unPadParams, \
                           TMP() const tiling::UnPadTiling& tiling)                                              \
    {                                                                                                            \
        const auto call = asctwin::reshape(asctwin::apiName("UnPad"), scratch, dst, src);                        \
        asctwin::abi::asctwin_unpad_rows(&call, {tiling.srcHeight, tiling.srcWidth}, unPadParams.rightPad);      \
    }                                                                                                            \
    template <const TransDataConfig& config, typename T, typename U, typename S>                                 \
    ASCTWIN_API void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,                             \
                               TMP() const TransDataParams<U, S>& params)                                        \
    {                                                                                                            \
        if constexpr (config.srcFormat == DataFormat::NCDHW && asctwin::isPacked(config.dstFormat)) {            \
            asctwin::convertFormat(scratch, dst, src, params.srcLayout, config.dstFormat, true);                 \
        } else {                                                                                                 \
            static_assert(config.dstFormat == DataFormat::NCDHW && asctwin::isPacked(config.srcFormat),          \
                          "TransData converts between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");                      \
            asctwin::convertFormat(scratch, dst, src, params.dstLayout, config.srcFormat, false);                \
        }                                                                                                        \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_RESHAPE_FORMS)
#undef ASCTWIN_RESHAPE_FORMS
#undef ASCTWIN_TRANSPOSE_FORM

} // namespace AscendC
