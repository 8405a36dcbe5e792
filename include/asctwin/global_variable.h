// Variables in global memory. The toolchain writes `ASCTWIN_IN_GM(x);` after `static __gm__ float x[N] = {...};`.
#pragma once

#include <type_traits>

#include "asctwin/abi.h"

// An assertion may stand wherever a declaration may, and this one makes the program call the runtime before `main`.
#define ASCTWIN_IN_GM(name) static_assert(::asctwin::detail::GlobalVariable<&name>::mention != nullptr)

namespace asctwin::detail {

template <typename T>
__attribute__((nodebug)) bool declareGlobal(T* variable)
{
    abi::asctwin_declare_global(reinterpret_cast<uint64_t>(variable), sizeof(T), std::is_const_v<T>);
    return true;
}

template <auto* VARIABLE>
struct GlobalVariable {
    static inline const bool isDeclared = declareGlobal(VARIABLE);
    static constexpr const bool* mention = &isDeclared;
};

} // namespace asctwin::detail
