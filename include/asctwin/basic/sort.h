// Sorting in groups of 32, and merging of sorted lists.
#pragma once

#include "asctwin/basic/mask.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() = default;
    ASCTWIN_API constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool untilExhausted,
                                       uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(untilExhausted),
          validBit(valid),
          repeatTimes(repeats)
    {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint16_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    ASCTWIN_API MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                               const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth)
    {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

template <typename T>
ASCTWIN_API void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                        int32_t repeatTime)
{
    const asctwin::abi::GroupSort call = {asctwin::apiName("Sort32"), asctwin::describe(dst), asctwin::describe(src0),
                                          asctwin::describe(src1), repeatTime};
    asctwin::abi::asctwin_sort_groups(&call);
}

template <typename T>
ASCTWIN_API void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params)
{
    using asctwin::describe;
    const uint16_t* lengths = params.elementLengths;
    const asctwin::abi::Merge call = {asctwin::apiName("MrgSort"),
                                      describe(dst),
                                      {describe(src.src1), describe(src.src2), describe(src.src3), describe(src.src4)},
                                      {lengths[0], lengths[1], lengths[2], lengths[3]},
                                      params.validBit,
                                      params.repeatTimes,
                                      params.ifExhaustedSuspension};
    asctwin::abi::asctwin_merge(&call);
}

ASCTWIN_API void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                                  uint16_t& mrgSortList4)
{
    const asctwin::abi::VectorResults results =
        asctwin::resultsIn<asctwin::abi::Register::Merged>("GetMrgSortResult", false);
    mrgSortList1 = results.merged[0];
    mrgSortList2 = results.merged[1];
    mrgSortList3 = results.merged[2];
    mrgSortList4 = results.merged[3];
}

} // namespace AscendC
