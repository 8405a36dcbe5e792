// How a kernel gets its tiling data and its tiling key.
#pragma once

#include <stdint.h>

#include "asctwin/unused.h"

// The build of an operator first reads these macros' uses out of the preprocessed source, so then they stay as written.
#ifndef ASCTWIN_SCAN

/// The key of a program that sets it at run time. An operator's build makes `TILING_KEY_VAR` a constant instead.
inline uint64_t g_tilingKey = 0;

#define TILING_KEY_VAR g_tilingKey

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// An operator's build names the default struct itself, so that it is known in every function.
#define ASCTWIN_DEFAULT_TILING RegisteredTilingData
#define REGISTER_TILING_DEFAULT(...) \
    using RegisteredTilingData ASCTWIN_UNUSED("a kernel may name its struct each time") = __VA_ARGS__
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(sizeof(__VA_ARGS__) > 0)
#define REGISTER_NONE_TILING static_assert(true)

#define __tiling_data_ptr__

// An operator's build replaces it by one that knows the host's struct.
#define ASCTWIN_TAKE_TILING(Whole, Part, offset, variable, tiling) \
    Part variable;                                                 \
    __builtin_memcpy((void*)&variable, (const char*)(tiling) + (offset), sizeof(variable));

#define GET_TILING_DATA_WITH_STRUCT(type, variable, tiling) ASCTWIN_TAKE_TILING(type, type, 0, variable, tiling)

#define GET_TILING_DATA(variable, tiling) GET_TILING_DATA_WITH_STRUCT(ASCTWIN_DEFAULT_TILING, variable, tiling)

#define GET_TILING_DATA_MEMBER(type, member, variable, tiling)                                                    \
    ASCTWIN_TAKE_TILING(type, decltype(((type*)nullptr)->member), (uintptr_t)&((type*)nullptr)->member, variable, \
                        tiling)

#define GET_TILING_DATA_PTR_WITH_STRUCT(type, pointer, tiling) type* pointer = (type*)(tiling);

#define COPY_TILING_WITH_STRUCT(type, source, pointer)        \
    type pointer##Copy = ::asctwin::TilingPart<type>(source); \
    type* pointer = &pointer##Copy;

#define COPY_TILING_WITH_ARRAY(type, count, source, pointer)        \
    type pointer##Copy[count];                                      \
    __builtin_memcpy(pointer##Copy, source, sizeof(pointer##Copy)); \
    auto* pointer = &pointer##Copy;

namespace asctwin {

// `COPY_TILING_WITH_STRUCT` is documented with a pointer and shown with a member.
template <typename T>
inline const T& TilingPart(const T& part)
{
    return part; // NOLINT(bugprone-return-const-ref-from-parameter): it is copied in the same expression.
}

template <typename T>
inline const T& TilingPart(const T* part)
{
    return *part;
}

} // namespace asctwin

#endif
