// The high-level mathematical functions.
#pragma once

#include "asctwin/library/function_forms.h"

namespace AscendC {

ASCTWIN_UNARY_FUNCTION(Acos)
ASCTWIN_UNARY_FUNCTION(Acosh)
ASCTWIN_UNARY_FUNCTION(Asin)
ASCTWIN_UNARY_FUNCTION(Asinh)
ASCTWIN_UNARY_FUNCTION(Atan)
ASCTWIN_UNARY_FUNCTION(Atanh)
ASCTWIN_UNARY_FUNCTION(Ceil)
ASCTWIN_UNARY_FUNCTION(Cos)
ASCTWIN_UNARY_FUNCTION(Cosh)
ASCTWIN_UNARY_FUNCTION(Digamma)
ASCTWIN_UNARY_FUNCTION(Erf)
ASCTWIN_UNARY_FUNCTION(Erfc)
ASCTWIN_UNARY_FUNCTION(Floor)
ASCTWIN_UNARY_FUNCTION(Frac)
ASCTWIN_UNARY_FUNCTION(Lgamma)
ASCTWIN_UNARY_FUNCTION(Log)
ASCTWIN_UNARY_FUNCTION(Log10)
ASCTWIN_UNARY_FUNCTION(Log2)
ASCTWIN_UNARY_FUNCTION(Round)
ASCTWIN_UNARY_FUNCTION(Sign)
ASCTWIN_UNARY_FUNCTION(Sin)
ASCTWIN_UNARY_FUNCTION(Sinh)
ASCTWIN_UNARY_FUNCTION(Tan)
ASCTWIN_UNARY_FUNCTION(Tanh)
ASCTWIN_UNARY_FUNCTION(Trunc)

ASCTWIN_BINARY_FUNCTION(Fmod)
ASCTWIN_BINARY_FUNCTION(Power)
ASCTWIN_BINARY_FUNCTION(Xor)

// clang-format off
ASCTWIN_ALL_FORMS(Power, ASCTWIN_USUAL_HEAD, (const LocalTensor<T>& base, const T& exponent), base, base, exponent)
ASCTWIN_ALL_FORMS(Power, ASCTWIN_USUAL_HEAD, (const T& base, const LocalTensor<T>& exponent), exponent, base, exponent)

ASCTWIN_COUNTED_FORMS(Exp, (typename T, uint8_t taylorExpandLevel, bool isReuseSource = false), (isReuseSource),
                      (const LocalTensor<T>& src), src, asctwin::Argument(), taylorExpandLevel)
// clang-format on

template <typename T, typename U, bool isReuseSource = false>
ASCTWIN_API void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, PrimT<U> scalarValue,
                      const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount)
{
    ASCTWIN_APPLY(Axpy, sharedTmpBuffer, calCount, src, scalarValue);
}

#define ASCTWIN_CLAMP(api)                                                                                         \
    template <typename T, bool isReuseSource = false>                                                              \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                     \
                         const LocalTensor<uint8_t>& sharedTmpBuffer, PrimT<T> scalar, uint32_t calCount)          \
    {                                                                                                              \
        ASCTWIN_APPLY(api, sharedTmpBuffer, calCount, src, scalar);                                                \
    }                                                                                                              \
    template <typename T, bool isReuseSource = false>                                                              \
    ASCTWIN_API void api(const LocalTensor<T>& dst, const LocalTensor<T>& src, PrimT<T> scalar, uint32_t calCount) \
    {                                                                                                              \
        ASCTWIN_APPLY(api, , calCount, src, scalar);                                                               \
    }

ASCTWIN_CLAMP(ClampMax)
ASCTWIN_CLAMP(ClampMin)
#undef ASCTWIN_CLAMP

} // namespace AscendC
