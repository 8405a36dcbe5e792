// The scratch space of the calls that filter or generate.
#pragma once

#include "asctwin/library/host/tilings.h"

namespace AscendC {

inline uint32_t GetDropOutMaxTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/)
{
    return asctwin::Rows(srcShape).mostScratch();
}
inline uint32_t GetDropOutMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/)
{
    return asctwin::Rows(srcShape).leastScratch();
}

inline void GetDropOutMaxMinTmpSize(const TensorShape& srcShape, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                    uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::Rows(srcShape).scratchRange(maxValue, minValue);
}

#define ASCTWIN_SELECT_SHAPES                                                                       \
    const TensorShape & /*src0Shape*/, const TensorShape & /*src1Shape*/, uint32_t /*srcTypeSize*/, \
        const TensorShape &maskShape, uint32_t /*maskTypeSize*/, bool /*isReuseMask*/

#define ASCTWIN_SELECT_SIZES(Name)                                                                                   \
    inline uint32_t Get##Name##MaxTmpSize(ASCTWIN_SELECT_SHAPES) { return asctwin::Rows(maskShape).mostScratch(); }  \
    inline uint32_t Get##Name##MinTmpSize(ASCTWIN_SELECT_SHAPES) { return asctwin::Rows(maskShape).leastScratch(); } \
    inline void Get##Name##MaxMinTmpSize(ASCTWIN_SELECT_SHAPES, uint32_t& maxValue, uint32_t& minValue)              \
    {                                                                                                                \
        asctwin::Rows(maskShape).scratchRange(maxValue, minValue);                                                   \
    }

ASCTWIN_SELECT_SIZES(Select)
ASCTWIN_SELECT_SIZES(SelectWithBytesMask)
#undef ASCTWIN_SELECT_SIZES
#undef ASCTWIN_SELECT_SHAPES

inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }

} // namespace AscendC
