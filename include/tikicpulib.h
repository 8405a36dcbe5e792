// The vendor's older CPU debug: kernels are called with ICPU_RUN_KF, on memory that the host reads and writes directly.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "asctwin/tiling.h"
#include "kernel_operator.h"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

#define ICPU_RUN_KF(kernel, blocks, ...) ::asctwin::InKernelMode(ASCTWIN_LAUNCH(kernel)(blocks))(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) (g_tilingKey = (key))

namespace asctwin {

inline abi::KernelType (*kernelModeRule)(abi::KernelType) = nullptr;

template <typename Launcher>
ASCTWIN_API Launcher InKernelMode(Launcher launcher)
{
    launcher.config.retype = kernelModeRule;
    launcher.config.isBlocking = true;
    return launcher;
}

// The mode chooses the cores of a kernel that has cube work. One that has none runs on vector cores, as on the device.
template <abi::KernelType CHOSEN>
abi::KernelType UnlessVector(abi::KernelType own)
{
    return own == abi::KernelType::AivOnly || own == abi::KernelType::MixAiv10 ? own : CHOSEN;
}

} // namespace asctwin

namespace AscendC {

using ::KernelMode;

inline void SetKernelMode(KernelMode mode)
{
    using asctwin::UnlessVector;
    using Type = asctwin::abi::KernelType;
    constexpr Type (*RULES[])(Type) = {UnlessVector<Type::MixAic12>, UnlessVector<Type::MixAic10>,
                                       UnlessVector<Type::MixAiv10>, UnlessVector<Type::MixAic11>};
    asctwin::kernelModeRule = RULES[static_cast<size_t>(mode)];
}

ASCTWIN_API void* GmAlloc(size_t bytes)
{
    return reinterpret_cast<void*>(asctwin::abi::asctwin_shared_allocate(bytes));
}

ASCTWIN_API void GmFree(void* memory) { asctwin::abi::asctwin_shared_free(reinterpret_cast<uint64_t>(memory)); }

} // namespace AscendC
