// The scratch space of the quantisations.
#pragma once

#include "asctwin/library/host/math.h"

namespace AscendC {

inline void GetAscendQuantMaxMinTmpSize(const TensorShape& srcShape,
                                        ASCTWIN_UNUSED("every type is worked on as half") uint32_t typeSize,
                                        uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(asctwin::abi::asctwin_quantisation_sizes(asctwin::hostShape(srcShape)), maxValue, minValue);
}

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf)
{
    asctwin::giveFactors(asctwin::abi::asctwin_quantisation_sizes({}), maxLiveNodeCount, extraBuf);
}

inline void GetAscendDequantMaxMinTmpSize(const TensorShape& srcShape,
                                          ASCTWIN_UNUSED("the source is always int32_t") uint32_t typeSize,
                                          uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(asctwin::abi::asctwin_dequantisation_sizes(asctwin::hostShape(srcShape)), maxValue, minValue);
}

inline void GetAscendDequantTmpBufferFactorSize(const TensorShape& srcShape, uint32_t& maxLiveNodeCount,
                                                uint32_t& extraBuf)
{
    asctwin::giveFactors(asctwin::abi::asctwin_dequantisation_sizes(asctwin::hostShape(srcShape)), maxLiveNodeCount,
                         extraBuf);
}

#define ASCTWIN_ANTI_QUANT_SHAPES                                                              \
    const TensorShape &srcShape, const TensorShape &scaleShape, bool isTranspose,              \
        ASCTWIN_UNUSED("int8_t and int4b_t take the same space") TensorDataType inputDataType, \
        TensorDataType outputDataType

#define ASCTWIN_ANTI_QUANT_SIZES                                                                                \
    asctwin::abi::asctwin_anti_quantisation_sizes(asctwin::hostShape(srcShape), asctwin::hostShape(scaleShape), \
                                                  isTranspose, asctwin::abi::asctwin_element_type(outputDataType))

inline void GetAscendAntiQuantMaxMinTmpSize(ASCTWIN_ANTI_QUANT_SHAPES, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(ASCTWIN_ANTI_QUANT_SIZES, maxValue, minValue);
}

inline uint32_t GetAscendAntiQuantMaxTmpSize(ASCTWIN_ANTI_QUANT_SHAPES) { return ASCTWIN_ANTI_QUANT_SIZES.most; }
inline uint32_t GetAscendAntiQuantMinTmpSize(ASCTWIN_ANTI_QUANT_SHAPES) { return ASCTWIN_ANTI_QUANT_SIZES.least; }

inline void GetAscendAntiQuantTmpBufferFactorSize(ASCTWIN_ANTI_QUANT_SHAPES, uint32_t& maxLiveNodeCount,
                                                  uint32_t& extraBuf)
{
    asctwin::giveFactors(ASCTWIN_ANTI_QUANT_SIZES, maxLiveNodeCount, extraBuf);
}

#undef ASCTWIN_ANTI_QUANT_SIZES
#undef ASCTWIN_ANTI_QUANT_SHAPES

} // namespace AscendC
