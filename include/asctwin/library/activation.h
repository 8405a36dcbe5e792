// The activations that work element by element.
#pragma once

#include "asctwin/library/function_forms.h"

namespace AscendC {

ASCTWIN_UNARY_FUNCTION(Sigmoid)
ASCTWIN_BINARY_FUNCTION(GeGLU)
ASCTWIN_BINARY_FUNCTION(ReGlu)

// clang-format off
#define ASCTWIN_GELU(api)                                                                                           \
    ASCTWIN_COUNTED_FORMS(api, (typename T, bool highPrecision = false, bool highPerformance = false,               \
                                bool isReuseSource = false), (isReuseSource, highPrecision, highPerformance),       \
                          (const LocalTensor<T>& src), src)

ASCTWIN_GELU(Gelu)
ASCTWIN_GELU(FasterGelu)
ASCTWIN_GELU(FasterGeluV2)
#undef ASCTWIN_GELU

ASCTWIN_ALL_FORMS(SwiGLU, ASCTWIN_USUAL_HEAD, (const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta),
                  src0, src0, src1, beta)
// clang-format on

template <typename T, bool isReuseSource = false>
ASCTWIN_API void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize)
{
    ASCTWIN_APPLY(Silu, , dataSize, src);
}

template <typename T, bool isReuseSource = false>
ASCTWIN_API void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize, PrimT<T> scalarValue)
{
    ASCTWIN_APPLY(Swish, , dataSize, src, scalarValue);
}

} // namespace AscendC
