// What the generated source around an operator's kernel needs: it gets a word for each parameter.
#pragma once

#include "asctwin/basic/system.h"
#include "asctwin/launch.h"
#include "asctwin/numbering.h"
#include "asctwin/operator/kernel_tiling.h"

namespace asctwin::op {

template <int COUNT>
struct Words {
    uint64_t at[COUNT + 1];
};

/// Fits a parameter of any pointer type.
struct Pointer {
    uint64_t address;

    template <typename T>
    ASCTWIN_API operator T*() const
    {
        return reinterpret_cast<T*>(address);
    }
};

/// Fits a pointer too, and the struct itself.
struct TilingArgument : Pointer {
    template <typename T, typename = char[__is_class(T) ? 1 : -1]>
    ASCTWIN_API operator T() const
    {
        Room<T> room;
        return TakeTiling<T>(room, address, 0);
    }
};

ASCTWIN_API TilingArgument Tiling(uint64_t address)
{
    abi::asctwin_enter_with_tiling(address);
    return {{address}};
}

template <typename T>
ASCTWIN_API T Scalar(uint64_t bits)
{
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

/// The first part of a workspace is the system's, and a kernel is given the rest: never null, even with none.
ASCTWIN_API Pointer UserWorkspace(uint64_t address)
{
    abi::asctwin_set_system_workspace(address);
    return {address + AscendC::RESERVED_WORKSPACE};
}

ASCTWIN_SAME_NUMBER(KERNEL_TYPE_AIV_ONLY, KernelType::AivOnly);
ASCTWIN_SAME_NUMBER(KERNEL_TYPE_AIC_ONLY, KernelType::AicOnly);
ASCTWIN_SAME_NUMBER(KERNEL_TYPE_MIX_AIV_1_0, KernelType::MixAiv10);
ASCTWIN_SAME_NUMBER(KERNEL_TYPE_MIX_AIC_1_0, KernelType::MixAic10);
ASCTWIN_SAME_NUMBER(KERNEL_TYPE_MIX_AIC_1_1, KernelType::MixAic11);
ASCTWIN_SAME_NUMBER(KERNEL_TYPE_MIX_AIC_1_2, KernelType::MixAic12);

/// `TYPE` is a `KernelMetaType` that overrides what the source says, or negative.
template <int COUNT, int TYPE, typename Call>
ASCTWIN_API void Launch(const char* name, uint32_t blocks, bool batchMode, void* stream, const uint64_t* arguments,
                        Call call)
{
    detail::LaunchConfig config{};
    config.name = name;
    config.blocks = blocks;
    config.batchMode = batchMode;
    config.stream = stream;
    if constexpr (TYPE >= 0) {
        config.retype = [](ASCTWIN_UNUSED("the key overrides it") abi::KernelType own) {
            return static_cast<abi::KernelType>(TYPE);
        };
    }
    if constexpr (TYPE >= 0 && TYPE != KERNEL_TYPE_AIV_ONLY && TYPE != KERNEL_TYPE_MIX_AIV_1_0) {
        ASCTWIN_MARK("asctwin_retyped_for_cube_", 1);
    }
    Words<COUNT> words{};
    __builtin_memcpy(words.at, arguments, COUNT * sizeof(uint64_t));
    detail::Launch(config, detail::Callee<0, false, Call>{call}, words);
}

} // namespace asctwin::op
