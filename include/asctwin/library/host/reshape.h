// The scratch space and the tiling of the calls that change a layout.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace asctwin {

// One repeat at least, and room for the whole tensor at most.
inline void copyScratchRange(const AscendC::TensorShape& shape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue)
{
    minValue = 256;
    maxValue = std::max(minValue, inBlocks(shape.GetShapeSize() * typeSize));
}

} // namespace asctwin

namespace AscendC {

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                      const TensorShape& /*srcShape*/, const TensorShape& dstShape, uint32_t typeSize,
                                      bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::copyScratchRange(dstShape, typeSize, maxValue, minValue);
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                      const TensorShape& /*srcShape*/, const TensorShape& dstShape,
                                      TensorDataType dataType, const TransDataConfig& config, uint32_t& maxValue,
                                      uint32_t& minValue)
{
    asctwin::copyScratchRange(dstShape, ge::GetSizeByDataType(dataType), maxValue, minValue);
    minValue = maxValue;
    return (config.srcFormat == DataFormat::NCDHW) != (config.dstFormat == DataFormat::NCDHW);
}

inline void GetPadMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::copyScratchRange(srcShape, typeSize, maxValue, minValue);
}

inline void PadTilingFunc(const TensorShape& srcShape, const TensorShape& oriSrcShape, uint32_t /*stackBufferSize*/,
                          uint32_t /*typeSize*/, tiling::PadTiling& tiling)
{
    tiling = {asctwin::sizeAt(srcShape, 0), asctwin::sizeAt(srcShape, 1), asctwin::sizeAt(oriSrcShape, 1)};
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const TensorShape& srcShape,
                                  uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::copyScratchRange(srcShape, typeSize, maxValue, minValue);
}

inline void UnPadTilingFunc(const TensorShape& srcShape, uint32_t /*stackBufferSize*/, uint32_t /*typeSize*/,
                            tiling::UnPadTiling& tiling)
{
    tiling = {asctwin::sizeAt(srcShape, 0), asctwin::sizeAt(srcShape, 1)};
}

#define ASCTWIN_TRANSPOSE_TILING(Name)                                                                                 \
    inline void Get##Name##MaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t /*transposeTypeIn*/, \
                                         uint32_t& maxValue, uint32_t& minValue)                                       \
    {                                                                                                                  \
        asctwin::copyScratchRange(srcShape, typeSize, maxValue, minValue);                                             \
    }                                                                                                                  \
    inline void Get##Name##TilingInfo(const TensorShape& srcShape, uint32_t /*stackBufferSize*/,                       \
                                      uint32_t /*typeSize*/, uint32_t /*transposeTypeIn*/,                             \
                                      tiling::ConfusionTransposeTiling& tiling)                                        \
    {                                                                                                                  \
        using asctwin::sizeAt;                                                                                         \
        tiling = {sizeAt(srcShape, 0), sizeAt(srcShape, 1), sizeAt(srcShape, 2), sizeAt(srcShape, 3)};                 \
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
