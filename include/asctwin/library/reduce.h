// Reductions and running sums along one axis of a matrix.
#pragma once

#include "asctwin/library/options.h"
#include "asctwin/library/scratch_forms.h"
#include "asctwin/unused.h"

namespace AscendC {

namespace Pattern::Reduce {

struct AR {
    static constexpr ReducePattern value = ReducePattern::AR;
};

struct RA {
    static constexpr ReducePattern value = ReducePattern::RA;
};

} // namespace Pattern::Reduce

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner = 0;
    uint32_t n = 0;
};
using MeanParams = SumParams;

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

// This chip reads neither `isReuseSource` nor `algorithm`.
struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

#define ASCTWIN_RESERVED ASCTWIN_UNUSED("the device ignores it too")
#define ASCTWIN_AXIS_REDUCTION(Name, Which, scratch, ...)                                            \
    const asctwin::abi::AxisReduction call = {asctwin::apiName(#Name),       scratch,                \
                                              asctwin::describe(dst),        asctwin::describe(src), \
                                              asctwin::abi::AxisFold::Which, __VA_ARGS__}

#define ASCTWIN_PATTERN_FORM(Name, Which, TMP, scratch)                                                             \
    template <typename T, typename pattern, bool isReuseSource = false>                                             \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TMP() const uint32_t srcShape[],    \
                          ASCTWIN_UNUSED("the device takes rows to be padded") bool srcInnerPad)                    \
    {                                                                                                               \
        ASCTWIN_AXIS_REDUCTION(Name, Which, scratch, srcShape[0], srcShape[1], pattern::value == ReducePattern::AR, \
                               isReuseSource);                                                                      \
        asctwin::abi::asctwin_reduce_pattern(&call);                                                                \
    }

#define ASCTWIN_REDUCE_FORMS(TMP, scratch)                                                                           \
    ASCTWIN_PATTERN_FORM(ReduceSum, Sum, TMP, scratch)                                                               \
    ASCTWIN_PATTERN_FORM(ReduceMean, Mean, TMP, scratch)                                                             \
    ASCTWIN_PATTERN_FORM(ReduceProd, Product, TMP, scratch)                                                          \
    ASCTWIN_PATTERN_FORM(ReduceMax, Max, TMP, scratch)                                                               \
    ASCTWIN_PATTERN_FORM(ReduceMin, Min, TMP, scratch)                                                               \
    ASCTWIN_PATTERN_FORM(ReduceAny, Any, TMP, scratch)                                                               \
    ASCTWIN_PATTERN_FORM(ReduceAll, All, TMP, scratch)                                                               \
    template <typename T, ASCTWIN_RESERVED int32_t reduceDim = -1, ASCTWIN_RESERVED bool isReuseSource = false,      \
              ASCTWIN_RESERVED bool isBasicBlock = false>                                                            \
    ASCTWIN_API void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, TMP() const SumParams& params)        \
    {                                                                                                                \
        ASCTWIN_AXIS_REDUCTION(Sum, Sum, scratch, params.outter, params.n, true, false);                             \
        asctwin::abi::asctwin_reduce_rows(&call, params.inner, asctwin::dtypeOf<T>);                                 \
    }                                                                                                                \
    template <typename T, typename accType = T, ASCTWIN_RESERVED bool isReuseSource = false,                         \
              ASCTWIN_RESERVED bool isBasicBlock = false, ASCTWIN_RESERVED int32_t reduceDim = -1>                   \
    ASCTWIN_API void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, TMP() const MeanParams& params)      \
    {                                                                                                                \
        ASCTWIN_AXIS_REDUCTION(Mean, Mean, scratch, params.outter, params.n, true, false);                           \
        asctwin::abi::asctwin_reduce_rows(&call, params.inner, asctwin::dtypeOf<accType>);                           \
    }                                                                                                                \
    template <typename T, bool isReuseSource = false>                                                                \
    ASCTWIN_API void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                                  TMP() uint32_t calCount)                                                           \
    {                                                                                                                \
        using asctwin::describe;                                                                                     \
        const asctwin::abi::XorSum call = {                                                                          \
            scratch, describe(dst), {describe(src0), describe(src1)}, calCount, isReuseSource};                      \
        asctwin::abi::asctwin_xor_sum(&call);                                                                        \
    }                                                                                                                \
    template <typename T, const CumSumConfig& config = defaultCumSumConfig>                                          \
    ASCTWIN_API void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,     \
                            TMP() const CumSumInfo& info)                                                            \
    {                                                                                                                \
        using asctwin::describe;                                                                                     \
        const asctwin::abi::RunningSum call = {scratch,     describe(dst), describe(lastRow), describe(src),         \
                                               info.outter, info.inner,    config.isLastAxis, config.outputLastRow}; \
        asctwin::abi::asctwin_running_sum(&call);                                                                    \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_REDUCE_FORMS)
#undef ASCTWIN_REDUCE_FORMS
#undef ASCTWIN_PATTERN_FORM
#undef ASCTWIN_AXIS_REDUCTION
#undef ASCTWIN_RESERVED

} // namespace AscendC
