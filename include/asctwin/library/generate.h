// Arithmetic progressions, and filling global memory, each in its old spellings and its new.
#pragma once

#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

#define ASCTWIN_PROGRESSION(Name)                                                                                  \
    template <typename T>                                                                                          \
    ASCTWIN_API void Name(const LocalTensor<T>& dst, T firstValue, T diffValue, int32_t count)                     \
    {                                                                                                              \
        asctwin::abi::asctwin_progression(asctwin::apiName(#Name), &asctwin::describe(dst),                        \
                                          static_cast<double>(firstValue), static_cast<double>(diffValue), count); \
    }

ASCTWIN_PROGRESSION(Arange)
ASCTWIN_PROGRESSION(ArithProgression)
#undef ASCTWIN_PROGRESSION

#define ASCTWIN_FILL_GLOBAL(Name, isBasic)                                                                    \
    template <typename T>                                                                                     \
    ASCTWIN_API void Name(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, T value = T())               \
    {                                                                                                         \
        asctwin::abi::asctwin_fill_global(asctwin::apiName(#Name), &asctwin::describe(gmWorkspaceAddr), size, \
                                          asctwin::toBits(value), isBasic);                                   \
    }

ASCTWIN_FILL_GLOBAL(Fill, false)
ASCTWIN_FILL_GLOBAL(InitGlobalMemory, false)
ASCTWIN_FILL_GLOBAL(InitOutput, true)
#undef ASCTWIN_FILL_GLOBAL

} // namespace AscendC
