// The shapes of the element functions. Each has four forms: with or without scratch space, and with or without a count.
#pragma once

#include "asctwin/basic/vector_call.h"
#include "asctwin/library/scratch.h"

namespace asctwin {

// A tensor, a scalar, or nothing.
struct Argument {
    ASCTWIN_API Argument() = default;

    template <typename T>
    ASCTWIN_API explicit Argument(const AscendC::LocalTensor<T>& source) : tensor(&source.tensor_)
    {}

    template <typename T>
    ASCTWIN_API explicit Argument(const T& value) : scalar(toBits(value))
    {}

    const abi::Tensor* tensor = nullptr;
    uint64_t scalar = 0;
};

// The template parameters that choose how a function is worked out.
struct FunctionOptions {
    bool reusesSource = false;
    bool isPrecise = false;
    bool isFast = false;
};

template <typename A, typename B = Argument>
ASCTWIN_API void applyFunction(abi::ApiName api, abi::Function function, const abi::Scratch& scratch, uint32_t count,
                               FunctionOptions options, const abi::Tensor& dst, const A& a, const B& b = B(),
                               float parameter = 0)
{
    const Argument first(a);
    const Argument second(b);
    const abi::FunctionCall call = {api,
                                    function,
                                    options.reusesSource,
                                    options.isPrecise,
                                    options.isFast,
                                    parameter,
                                    count,
                                    first.scalar | second.scalar,
                                    scratch};
    abi::asctwin_function(&call, &dst, first.tensor, second.tensor);
}

} // namespace asctwin

#define ASCTWIN_UNPACK(...) __VA_ARGS__

// The last arguments are those of `applyFunction` after `dst`. `OPTIONS` holds the `FunctionOptions`, in parentheses.
#define ASCTWIN_APPLY_WITH(OPTIONS, api, work, count, ...)                                                     \
    asctwin::applyFunction(asctwin::apiName(#api), asctwin::abi::Function::api, asctwin::scratch(work), count, \
                           {ASCTWIN_UNPACK OPTIONS}, dst.tensor_, __VA_ARGS__)

#define ASCTWIN_APPLY(...) ASCTWIN_APPLY_WITH((isReuseSource), __VA_ARGS__)

// `HEAD` holds the template's parameters and `SOURCES` the function's, each in parentheses.
#define ASCTWIN_COUNTED_FORMS(api, HEAD, OPTIONS, SOURCES, ...)                                \
    template <ASCTWIN_UNPACK HEAD>                                                             \
    ASCTWIN_API void api(const LocalTensor<T>& dst, ASCTWIN_UNPACK SOURCES,                    \
                         const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount)       \
    {                                                                                          \
        ASCTWIN_APPLY_WITH(OPTIONS, api, sharedTmpBuffer, calCount, __VA_ARGS__);              \
    }                                                                                          \
    template <ASCTWIN_UNPACK HEAD>                                                             \
    ASCTWIN_API void api(const LocalTensor<T>& dst, ASCTWIN_UNPACK SOURCES, uint32_t calCount) \
    {                                                                                          \
        ASCTWIN_APPLY_WITH(OPTIONS, api, , calCount, __VA_ARGS__);                             \
    }

// Without a count, a call works on all of the tensor `whole`.
#define ASCTWIN_ALL_FORMS(api, HEAD, SOURCES, whole, ...)                    \
    ASCTWIN_COUNTED_FORMS(api, HEAD, (isReuseSource), SOURCES, __VA_ARGS__)  \
    template <ASCTWIN_UNPACK HEAD>                                           \
    ASCTWIN_API void api(const LocalTensor<T>& dst, ASCTWIN_UNPACK SOURCES,  \
                         const LocalTensor<uint8_t>& sharedTmpBuffer)        \
    {                                                                        \
        ASCTWIN_APPLY(api, sharedTmpBuffer, (whole).GetSize(), __VA_ARGS__); \
    }                                                                        \
    template <ASCTWIN_UNPACK HEAD>                                           \
    ASCTWIN_API void api(const LocalTensor<T>& dst, ASCTWIN_UNPACK SOURCES)  \
    {                                                                        \
        ASCTWIN_APPLY(api, , (whole).GetSize(), __VA_ARGS__);                \
    }

#define ASCTWIN_USUAL_HEAD (typename T, bool isReuseSource = false)

#define ASCTWIN_UNARY_FUNCTION(api) ASCTWIN_ALL_FORMS(api, ASCTWIN_USUAL_HEAD, (const LocalTensor<T>& src), src, src)

#define ASCTWIN_BINARY_FUNCTION(api)                                                                                 \
    ASCTWIN_ALL_FORMS(api, ASCTWIN_USUAL_HEAD, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), src0, src0, \
                      src1)
