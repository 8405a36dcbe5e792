// `Sort`, the calls around it, and `TopK`.
#pragma once

#include "asctwin/basic/gather.h"
#include "asctwin/basic/sort.h"
#include "asctwin/library/options.h"
#include "asctwin/library/scratch_forms.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"

namespace AscendC {

// The elements of `T` that so many records of 8 bytes fill.
template <typename T>
ASCTWIN_API constexpr uint32_t GetSortLen(uint32_t elemCount)
{
    return elemCount * static_cast<uint32_t>(8 / sizeof(T));
}

template <typename T>
ASCTWIN_API constexpr uint32_t GetSortOffset(uint32_t elemOffset)
{
    return GetSortLen<T>(elemOffset);
}

// This chip sorts scores as they lie, so `concat` becomes another name for `src`.
template <typename T>
ASCTWIN_API void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src,
                        ASCTWIN_UNUSED("nothing moves") const LocalTensor<T>& tmp,
                        ASCTWIN_UNUSED("nothing moves") int32_t repeatTime)
{
    concat = src;
}

template <typename T, bool isFullSort>
ASCTWIN_API void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat, const LocalTensor<uint32_t>& index,
                      const LocalTensor<T>& tmp, int32_t repeatTime)
{
    using asctwin::describe;
    const asctwin::abi::GroupSort call = {asctwin::apiName("Sort"), describe(dst), describe(concat), describe(index),
                                          repeatTime};
    if constexpr (isFullSort) {
        asctwin::abi::asctwin_sort_all(&call, &describe(tmp));
    } else {
        asctwin::abi::asctwin_sort_groups(&call);
    }
}

template <typename T, bool isExhaustedSuspension = false>
ASCTWIN_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                         const uint16_t elementCountList[4], uint32_t sortedNum[4], uint16_t validBit,
                         int32_t repeatTime)
{
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)});
    if constexpr (isExhaustedSuspension) {
        const asctwin::abi::VectorResults results =
            asctwin::resultsIn<asctwin::abi::Register::Merged>("MrgSort", false);
        for (const uint16_t taken : results.merged) {
            *sortedNum++ = taken;
        }
    }
}

// A repeat is 32 records. The score is the first of every two floats or four halves, and the index the second word.
// For half the device takes out twice as many indexes as scores.
template <typename T>
ASCTWIN_API void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                         const LocalTensor<T>& sorted, int32_t repeatTime)
{
    using asctwin::describe;
    constexpr bool IS_HALF = sizeof(T) == 2;
    GatherMaskParams params = {1, static_cast<uint16_t>(repeatTime), 8, 0};
    constexpr auto WHOLE_REPEATS = asctwin::abi::MaskForm::Number;
    asctwin::compress(asctwin::apiName("Extract"), describe(dstValue), describe(sorted), nullptr, IS_HALF ? 3 : 1,
                      WHOLE_REPEATS, 0, params);
    asctwin::abi::asctwin_inner_vector_barrier();
    params.repeatTimes *= IS_HALF ? 2 : 1;
    asctwin::compress(asctwin::apiName("Extract"), describe(dstIndex),
                      describe(sorted.template ReinterpretCast<uint32_t>()), nullptr, 2, WHOLE_REPEATS, 0, params);
}

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner = 0;
    int32_t n = 0;
};

#define ASCTWIN_TOP_K_FORM(TMP, scratch)                                                                      \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false,                                 \
              ASCTWIN_UNUSED("the device ignores it too") bool isReuseSrc = false,                            \
              TopKMode topkMode = TopKMode::TOPK_NORMAL>                                                      \
    ASCTWIN_API void TopK(const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex,               \
                          const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndex,                    \
                          const LocalTensor<bool>& finish, TMP() int32_t k, const tiling::TopkTiling& tiling, \
                          const TopKInfo& info, bool isLargest = true)                                        \
    {                                                                                                         \
        using asctwin::describe;                                                                              \
        const asctwin::abi::TopKShape shape = {                                                               \
            k, info.outter, info.inner, isInitIndex, topkMode == TopKMode::TOPK_NSMALL, isLargest};           \
        const asctwin::abi::TopK call = {scratch,                                                             \
                                         describe(dstValue),                                                  \
                                         describe(dstIndex),                                                  \
                                         describe(src),                                                       \
                                         describe(srcIndex),                                                  \
                                         describe(finish),                                                    \
                                         shape,                                                               \
                                         __builtin_bit_cast(asctwin::abi::TopKPlan, tiling),                  \
                                         info.n,                                                              \
                                         isHasfinish};                                                        \
        asctwin::abi::asctwin_top_k(&call);                                                                   \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_TOP_K_FORM)
#undef ASCTWIN_TOP_K_FORM

} // namespace AscendC
