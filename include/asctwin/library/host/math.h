// The scratch space of the element functions.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/library/host/shape.h"
#include "asctwin/unused.h"
#include "tiling/platform/platform_ascendc.h"

namespace asctwin {

inline void giveRange(const abi::ScratchSizes& sizes, uint32_t& maxValue, uint32_t& minValue)
{
    minValue = sizes.least;
    maxValue = sizes.most;
}

inline void giveFactors(const abi::ScratchSizes& sizes, uint32_t& maxLiveNodeCount, uint32_t& extraBuf)
{
    maxLiveNodeCount = sizes.copies;
    extraBuf = sizes.extra;
}

} // namespace asctwin

#define ASCTWIN_ANY_PLATFORM \
    ASCTWIN_UNUSED("every chip runs the 910B's library here") const platform_ascendc::PlatformAscendC& platform

#define ASCTWIN_SIZES_OF(function, reuses)                                                                         \
    asctwin::abi::asctwin_function_sizes(asctwin::abi::Function::function, typeSize, asctwin::hostShape(srcShape), \
                                         reuses)

#define ASCTWIN_FACTORS_OF(function) \
    asctwin::abi::asctwin_function_sizes(asctwin::abi::Function::function, typeSize, {}, false)

#define ASCTWIN_RANGE(name, function)                                                                        \
    inline void name(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue, \
                     uint32_t& minValue)                                                                     \
    {                                                                                                        \
        asctwin::giveRange(ASCTWIN_SIZES_OF(function, isReuseSource), maxValue, minValue);                   \
    }

#define ASCTWIN_FACTORS(name, function)                                                 \
    inline void name(uint32_t typeSize, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) \
    {                                                                                   \
        asctwin::giveFactors(ASCTWIN_FACTORS_OF(function), maxLiveNodeCount, extraBuf); \
    }

#define ASCTWIN_SIZES(api)                      \
    ASCTWIN_RANGE(Get##api##MaxMinTmpSize, api) \
    ASCTWIN_FACTORS(Get##api##TmpBufferFactorSize, api)

namespace AscendC {

ASCTWIN_SIZES(Acos)
ASCTWIN_SIZES(Acosh)
ASCTWIN_SIZES(Asin)
ASCTWIN_SIZES(Asinh)
ASCTWIN_SIZES(Atan)
ASCTWIN_SIZES(Atanh)
ASCTWIN_SIZES(Axpy)
ASCTWIN_SIZES(Ceil)
ASCTWIN_SIZES(Cos)
ASCTWIN_SIZES(Cosh)
ASCTWIN_SIZES(Digamma)
ASCTWIN_SIZES(Erf)
ASCTWIN_SIZES(Erfc)
ASCTWIN_SIZES(Floor)
ASCTWIN_SIZES(Fmod)
ASCTWIN_SIZES(Frac)
ASCTWIN_SIZES(GeGLU)
ASCTWIN_SIZES(Lgamma)
ASCTWIN_SIZES(Log)
ASCTWIN_SIZES(Log10)
ASCTWIN_SIZES(Log2)
ASCTWIN_SIZES(ReGlu)
ASCTWIN_SIZES(Sigmoid)
ASCTWIN_SIZES(Sign)
ASCTWIN_SIZES(Sin)
ASCTWIN_SIZES(Sinh)
ASCTWIN_SIZES(Tan)
ASCTWIN_SIZES(Tanh)
ASCTWIN_SIZES(Trunc)
ASCTWIN_SIZES(Xor)

ASCTWIN_RANGE(GetClampMaxMinTmpSize, ClampMax)
ASCTWIN_RANGE(GetSiluTmpSize, Silu)
ASCTWIN_RANGE(GetSwishTmpSize, Swish)
ASCTWIN_FACTORS(GetClampTmpBufferFactorSize, ClampMax)
ASCTWIN_FACTORS(GetExpTmpBufferFactorSize, Exp)
ASCTWIN_FACTORS(GetSwiGLUTmpBufferFactorSize, SwiGLU)

inline bool GetExpMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                uint32_t& minValue)
{
    asctwin::giveRange(ASCTWIN_SIZES_OF(Exp, isReuseSource), maxValue, minValue);
    return true;
}

inline void GetSwiGLUMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue, bool isReuseSource)
{
    asctwin::giveRange(ASCTWIN_SIZES_OF(SwiGLU, isReuseSource), maxValue, minValue);
}

inline void GetRoundMaxMinTmpSize(ASCTWIN_ANY_PLATFORM, const TensorShape& srcShape, uint32_t typeSize,
                                  bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(ASCTWIN_SIZES_OF(Round, isReuseSource), maxValue, minValue);
}

inline void GetRoundTmpBufferFactorSize(ASCTWIN_ANY_PLATFORM, uint32_t typeSize, uint32_t& maxLiveNodeCount,
                                        uint32_t& extraBuf)
{
    asctwin::giveFactors(ASCTWIN_FACTORS_OF(Round), maxLiveNodeCount, extraBuf);
}

inline void GetPowerMaxMinTmpSize(const TensorShape& srcShape1, const TensorShape& srcShape2, bool typeIsInt,
                                  uint32_t typeSize, bool isReuseSource, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(asctwin::abi::asctwin_power_sizes(asctwin::hostShape(srcShape1), asctwin::hostShape(srcShape2),
                                                         typeSize, typeIsInt, isReuseSource),
                       maxValue, minValue);
}

inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt, uint32_t typeSize,
                                        uint32_t& maxLiveNodeCount, uint32_t& extraBuffer)
{
    asctwin::giveFactors(asctwin::abi::asctwin_power_factors(typeSize, typeIsInt, !baseIsTensor || !expIsTensor),
                         maxLiveNodeCount, extraBuffer);
}

inline void GetGeluMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue)
{
    asctwin::giveRange(ASCTWIN_SIZES_OF(Gelu, false), maxValue, minValue);
}

inline uint32_t GetGeluMaxTmpSize(const TensorShape& srcShape, uint32_t typeSize)
{
    return ASCTWIN_SIZES_OF(Gelu, false).most;
}

inline uint32_t GetGeluMinTmpSize(const TensorShape& srcShape, uint32_t typeSize)
{
    return ASCTWIN_SIZES_OF(Gelu, false).least;
}

} // namespace AscendC

#undef ASCTWIN_SIZES_OF
#undef ASCTWIN_FACTORS_OF
#undef ASCTWIN_RANGE
#undef ASCTWIN_FACTORS
#undef ASCTWIN_SIZES
