// The scratch space and the tiling of the calls that change a layout.
#pragma once

#include "asctwin/library/host/tilings.h"
#include "asctwin/numbering.h"

namespace AscendC {

ASCTWIN_SAME_NUMBER(DataFormat::NCDHW, TensorFormat::Ncdhw);
ASCTWIN_SAME_NUMBER(DataFormat::NDC1HWC0, TensorFormat::Ndc1hwc0);
ASCTWIN_SAME_NUMBER(DataFormat::FRACTAL_Z_3D, TensorFormat::FractalZ3d);

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& srcShape,
                                      const TensorShape& dstShape, uint32_t typeSize,
                                      ASCTWIN_HOST_IGNORES bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_broadcast_sizes, maxValue, minValue, asctwin::hostShape(srcShape),
                      asctwin::hostShape(dstShape), typeSize, static_cast<uint32_t>(platform.GetCurNpuArch()));
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& srcShape,
                                      const TensorShape& dstShape, TensorDataType dataType,
                                      const TransDataConfig& config, uint32_t& maxValue, uint32_t& minValue)
{
    using asctwin::abi::TensorFormat;
    return asctwin::askSizes(asctwin::abi::asctwin_conversion_sizes, maxValue, minValue, asctwin::hostShape(srcShape),
                             static_cast<TensorFormat>(config.srcFormat), asctwin::hostShape(dstShape),
                             static_cast<TensorFormat>(config.dstFormat), ge::GetSizeByDataType(dataType),
                             static_cast<uint32_t>(platform.GetCurNpuArch()));
}

inline void GetPadMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_pad_sizes, maxValue, minValue, asctwin::hostShape(srcShape), typeSize);
}

inline void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t stackBufferSize,
                          uint32_t typeSize, tiling::PadTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::PadPlan>(asctwin::abi::asctwin_pad_plan, tiling, asctwin::hostShape(srcShape),
                                            static_cast<uint32_t>(oriSrcShape.GetDim(1)), typeSize, stackBufferSize);
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const TensorShape& srcShape,
                                  uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::askSizes(asctwin::abi::asctwin_unpad_sizes, maxValue, minValue, asctwin::hostShape(srcShape), typeSize,
                      static_cast<uint32_t>(platform.GetCurNpuArch()));
}

inline void UnPadTilingFunc(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                            tiling::UnPadTiling& tiling)
{
    asctwin::askPlan<asctwin::abi::UnpadPlan>(asctwin::abi::asctwin_unpad_plan, tiling, asctwin::hostShape(srcShape),
                                              typeSize, stackBufferSize);
}

#define ASCTWIN_TRANSPOSE_TILING(Name)                                                                               \
    inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn,   \
                                         uint32_t& maxValue, uint32_t& minValue)                                     \
    {                                                                                                                \
        asctwin::askSizes(asctwin::abi::asctwin_transpose_sizes, maxValue, minValue, transposeTypeIn,                \
                          asctwin::hostShape(srcShape), typeSize);                                                   \
    }                                                                                                                \
    inline void Get##Name##TilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,      \
                                      uint32_t transposeTypeIn, tiling::ConfusionTransposeTiling& tiling)            \
    {                                                                                                                \
        asctwin::askPlan<asctwin::abi::TransposePlan>(asctwin::abi::asctwin_transpose_plan, tiling, transposeTypeIn, \
                                                      asctwin::hostShape(srcShape), typeSize, stackBufferSize);      \
    }

ASCTWIN_TRANSPOSE_TILING(Transpose)
ASCTWIN_TRANSPOSE_TILING(ConfusionTranspose)
#undef ASCTWIN_TRANSPOSE_TILING

inline void GetConfusionTransposeOnlyTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,
                                                uint32_t typeSize, tiling::ConfusionTransposeTiling& tiling)
{
    GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, 7, tiling);
}

} // namespace AscendC
