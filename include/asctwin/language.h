// What the device's compiler adds to C++: qualifiers, kernel types and the variables that every kernel can read.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "asctwin/unused.h"

// Our functions vanish into their callers, so a debugger never steps into them and a finding names the user's line.
#define ASCTWIN_API inline __attribute__((always_inline, nodebug))

#define ASCTWIN_STRING_OF(...) #__VA_ARGS__
#define ASCTWIN_STRING(...) ASCTWIN_STRING_OF(__VA_ARGS__)

// Address spaces. A pointer's memory is told from its address at run time.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define GM_ADDR __gm__ uint8_t*

#define __aicore__
#define __host__
#define __host_aicore__
// Only a hint: a library that forces all of itself into one function takes minutes to compile.
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// These two tell automatic synchronisation that two tensors may share memory. The twin sees that from their addresses.
#define __sync_alias__
#define __check_sync_alias__
// These change where the compiler puts flags. The toolchain takes `__inout_pipe__` off the definition of a function.
#define __sync_noalias__ _Pragma("GCC error \"asctwin does not implement __sync_noalias__\"")
#define __in_pipe__(...) _Pragma("GCC error \"asctwin does not implement __in_pipe__\"")
#define __out_pipe__(...) _Pragma("GCC error \"asctwin does not implement __out_pipe__\"")
#define __inout_pipe__(...) _Pragma("GCC error \"asctwin does not implement __inout_pipe__\"")
#define __kfc_workspace__
// The toolchain puts this first in a kernel that marks a parameter so.
#define ASCTWIN_SYSTEM_WORKSPACE(pointer) ::asctwin::detail::SplitWorkspace(pointer)
#define __BLOCK_LOCAL__ thread_local
#define __BLOCK_LOCAL_INLINE__ inline thread_local

// The toolchain knows a kernel in the object file by the `retain` flag of its section, and its type by the name.
#define __global__ __attribute__((noinline, used, retain))
#define __vector__ __attribute__((section(".text.asctwin.vector")))
#define __cube__ __attribute__((section(".text.asctwin.cube")))
#define __mix__(cube, vector) \
    __attribute__((section(".text.asctwin.mix(" ASCTWIN_STRING(cube) "," ASCTWIN_STRING(vector) ")")))
// It knows a kernel in batch mode by the alignment of that section.
#define __schedmode__(mode) __attribute__((aligned((mode) == 1 ? 1024 : 16)))

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

// Leaves the function a reference to the symbol `<name><number>`, for the toolchain to find. It costs no instruction.
#define ASCTWIN_MARK(name, number) \
    __asm__ volatile(".weak " name "%c0\n.reloc ., BFD_RELOC_NONE, " name "%c0" : : "i"(static_cast<int>(number)))

// Stands where a header leaves out work that the other kind of core does, so that the source is compiled for that too.
#define ASCTWIN_HAS_OTHER_SIDE ASCTWIN_MARK("asctwin_has_other_side_", 1)

#define KERNEL_TASK_TYPE_DEFAULT(type) ASCTWIN_MARK("asctwin_default_task_type_", type)
// TILING_KEY_IS is a constant where an operator is compiled for one key, and only that key's mark is left.
#define KERNEL_TASK_TYPE(key, type)                         \
    do {                                                    \
        if (TILING_KEY_IS(key)) {                           \
            ASCTWIN_MARK("asctwin_keyed_task_type_", type); \
        }                                                   \
    } while (false)

namespace AscendC {
constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
} // namespace AscendC

#if defined(__DAV_CUBE__)
#define SPLIT_CORE_CUBE
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_VEC__)
#define SPLIT_CORE_VEC
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

// Written as `if ASCEND_IS_AIC { ... }`.
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)

// Each core is a thread. These are variables, not macros, because programs also name their own things so.
inline thread_local int64_t block_idx = 0;
inline thread_local int64_t block_num = 0;
