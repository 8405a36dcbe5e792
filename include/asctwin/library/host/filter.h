// The scratch space of the calls that filter or generate.
#pragma once

#include "asctwin/library/host/math.h"

namespace AscendC {

#define ASCTWIN_THREE_SIZES(Name, SHAPES, sizes)                                         \
    inline uint32_t Get##Name##MaxTmpSize(SHAPES) { return (sizes).most; }               \
    inline uint32_t Get##Name##MinTmpSize(SHAPES) { return (sizes).least; }              \
    inline void Get##Name##MaxMinTmpSize(SHAPES, uint32_t& maxValue, uint32_t& minValue) \
    {                                                                                    \
        asctwin::giveRange(sizes, maxValue, minValue);                                   \
    }

#define ASCTWIN_DROP_OUT_SHAPES                                                                  \
    const TensorShape &srcShape, ASCTWIN_UNUSED("the size is that for float") uint32_t typeSize, \
        ASCTWIN_UNUSED("the device ignores it too") bool isReuseSource

#define ASCTWIN_SELECT_SHAPES                                                                                          \
    const TensorShape &src0Shape, const TensorShape &src1Shape,                                                        \
        ASCTWIN_UNUSED("only the mask goes through scratch space") uint32_t srcTypeSize, const TensorShape &maskShape, \
        uint32_t maskTypeSize, bool isReuseMask

#define ASCTWIN_SELECT_SIZES                                                                            \
    asctwin::abi::asctwin_selection_sizes(asctwin::hostShape(src0Shape), asctwin::hostShape(src1Shape), \
                                          asctwin::hostShape(maskShape), maskTypeSize, isReuseMask)

ASCTWIN_THREE_SIZES(DropOut, ASCTWIN_DROP_OUT_SHAPES,
                    asctwin::abi::asctwin_drop_out_sizes(asctwin::hostShape(srcShape)))
ASCTWIN_THREE_SIZES(Select, ASCTWIN_SELECT_SHAPES, ASCTWIN_SELECT_SIZES)
ASCTWIN_THREE_SIZES(SelectWithBytesMask, ASCTWIN_SELECT_SHAPES, ASCTWIN_SELECT_SIZES)
#undef ASCTWIN_SELECT_SIZES
#undef ASCTWIN_SELECT_SHAPES
#undef ASCTWIN_DROP_OUT_SHAPES
#undef ASCTWIN_THREE_SIZES

inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }

} // namespace AscendC
