// `DropOut`, and `Select` with a mask of whole elements.
#pragma once

#include "asctwin/library/scratch_forms.h"

namespace AscendC {

struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

#define ASCTWIN_FILTER(Name, scratch)                                                            \
    const asctwin::abi::Filter call = {                                                          \
        asctwin::apiName(#Name), scratch,        asctwin::describe(dst), asctwin::describe(src), \
        asctwin::describe(mask), info.firstAxis, info.srcLastAxis,       info.maskLastAxis}

#define ASCTWIN_DROP_OUT_FORM(TMP, scratch)                                                                          \
    template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                                      \
    ASCTWIN_API void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, \
                             TMP() float keepProb, const DropOutShapeInfo& info)                                     \
    {                                                                                                                \
        ASCTWIN_FILTER(DropOut, scratch);                                                                            \
        asctwin::abi::asctwin_drop_out(&call, keepProb, dropOutMode, isInitBitMode);                                 \
    }

ASCTWIN_BOTH_SCRATCH_FORMS(ASCTWIN_DROP_OUT_FORM)
#undef ASCTWIN_DROP_OUT_FORM

// A mask of 0 chooses the first source.
#define ASCTWIN_SELECT_FORM(Name, keepsMarked, ...)                                                              \
    template <typename T, typename U, bool isReuseMask = true>                                                   \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, __VA_ARGS__, const LocalTensor<U>& mask,                    \
                          const LocalTensor<uint8_t>& sharedTmpBuffer, const SelectWithBytesMaskShapeInfo& info) \
    {                                                                                                            \
        ASCTWIN_FILTER(Name, asctwin::scratch(sharedTmpBuffer));                                                 \
        asctwin::abi::asctwin_select_by_elements(&call, scalar, keepsMarked, isReuseMask);                       \
    }

ASCTWIN_SELECT_FORM(Select, false, const LocalTensor<T>& src, T scalar)
ASCTWIN_SELECT_FORM(Select, true, T scalar, const LocalTensor<T>& src)
ASCTWIN_SELECT_FORM(SelectWithBytesMask, false, const LocalTensor<T>& src, T scalar)
ASCTWIN_SELECT_FORM(SelectWithBytesMask, true, T scalar, const LocalTensor<T>& src)
#undef ASCTWIN_SELECT_FORM
#undef ASCTWIN_FILTER

} // namespace AscendC
