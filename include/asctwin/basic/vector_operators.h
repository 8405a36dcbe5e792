// `dst = src0 + src1` and its kin, on whole tensors.
#pragma once

#include "asctwin/basic/vector_arithmetic.h"
#include "asctwin/basic/vector_compare.h"

namespace asctwin {

// An operator and its operands, until the assignment says where the result goes.
template <typename T, typename Operation>
struct TensorExpression {
    template <typename U>
    ASCTWIN_API void Into(const AscendC::LocalTensor<U>& dst) const
    {
        Operation::Apply(dst, src0, src1);
    }

    AscendC::LocalTensor<T> src0;
    AscendC::LocalTensor<T> src1;
};

// `And` and `Or` count lanes of 16 bits. The device's operators allow for that only with integers of 32 bits.
template <typename T>
ASCTWIN_API int32_t halfWordsOf(const AscendC::LocalTensor<T>& tensor)
{
    return tensor.GetSize() * (isOneOf<T, int32_t, uint32_t> ? 2 : 1);
}

} // namespace asctwin

#define ASCTWIN_OPERATOR(symbol, Operation, ...)                                                             \
    namespace asctwin {                                                                                      \
    struct Operation {                                                                                       \
        template <typename Result, typename Source>                                                          \
        ASCTWIN_API static void Apply(const Result& dst, const Source& src0, const Source& src1)             \
        {                                                                                                    \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    };                                                                                                       \
    }                                                                                                        \
    namespace AscendC {                                                                                      \
    template <typename T>                                                                                    \
    ASCTWIN_API asctwin::TensorExpression<T, asctwin::Operation> operator symbol(const LocalTensor<T>& src0, \
                                                                                 const LocalTensor<T>& src1) \
    {                                                                                                        \
        return {src0, src1};                                                                                 \
    }                                                                                                        \
    }

#define ASCTWIN_ARITHMETIC(symbol, api) \
    ASCTWIN_OPERATOR(symbol, api##Operator, AscendC::api(dst, src0, src1, dst.GetSize()))
#define ASCTWIN_LOGIC(symbol, api) \
    ASCTWIN_OPERATOR(symbol, api##Operator, AscendC::api(dst, src0, src1, halfWordsOf(dst)))
#define ASCTWIN_COMPARISON(symbol, mode) \
    ASCTWIN_OPERATOR(symbol, mode##Operator, AscendC::Compare(dst, src0, src1, AscendC::CMPMODE::mode, src0.GetSize()))

ASCTWIN_ARITHMETIC(+, Add)
ASCTWIN_ARITHMETIC(-, Sub)
ASCTWIN_ARITHMETIC(*, Mul)
ASCTWIN_ARITHMETIC(/, Div)
ASCTWIN_LOGIC(&, And)
ASCTWIN_LOGIC(|, Or)
ASCTWIN_COMPARISON(<, LT)
ASCTWIN_COMPARISON(>, GT)
ASCTWIN_COMPARISON(==, EQ)
ASCTWIN_COMPARISON(<=, LE)
ASCTWIN_COMPARISON(>=, GE)
ASCTWIN_COMPARISON(!=, NE)

#undef ASCTWIN_OPERATOR
#undef ASCTWIN_ARITHMETIC
#undef ASCTWIN_LOGIC
#undef ASCTWIN_COMPARISON
