// What `__inout_pipe__` becomes.
#pragma once

#include "asctwin/language.h"

namespace asctwin {

// Lasts as long as a function with `__inout_pipe__`. Automatic synchronisation takes its call for one instruction on
// the tensors that it is given, so its pointers count as tensors.
struct InDeclaredPipe {
    static inline thread_local uint32_t depth = 0;

    ASCTWIN_API InDeclaredPipe() { ++depth; }
    InDeclaredPipe(const InDeclaredPipe&) = delete;
    ASCTWIN_API ~InDeclaredPipe() { --depth; }
};

// The toolchain puts this first in such a function, in place of the qualifier.
#define ASCTWIN_IN_DECLARED_PIPE const ::asctwin::InDeclaredPipe asctwinInDeclaredPipe

} // namespace asctwin
