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

#include "asctwin/numbering.h"
#include "asctwin/tiling.h"
#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };
ASCTWIN_SAME_NUMBER(KernelMode::MIX_MODE, CpuKernelMode::Mixed);
ASCTWIN_SAME_NUMBER(KernelMode::AIC_MODE, CpuKernelMode::Cube);
ASCTWIN_SAME_NUMBER(KernelMode::AIV_MODE, CpuKernelMode::Vector);
ASCTWIN_SAME_NUMBER(KernelMode::MIX_AIC_1_1, CpuKernelMode::OneToOne);

#define ICPU_RUN_KF(kernel, blocks, ...) ::asctwin::InKernelMode(ASCTWIN_LAUNCH(kernel)(blocks))(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) (g_tilingKey = (key))

namespace asctwin {

template <typename Launcher>
ASCTWIN_API Launcher InKernelMode(Launcher launcher)
{
    launcher.config.retype = abi::asctwin_type_in_kernel_mode;
    launcher.config.isBlocking = true;
    return launcher;
}

} // namespace asctwin

namespace AscendC {

using ::KernelMode;

inline void SetKernelMode(KernelMode mode)
{
    asctwin::abi::asctwin_set_kernel_mode(static_cast<asctwin::abi::CpuKernelMode>(mode));
}

ASCTWIN_API void* GmAlloc(size_t bytes)
{
    return reinterpret_cast<void*>(asctwin::abi::asctwin_shared_allocate(bytes));
}

ASCTWIN_API void GmFree(void* memory) { asctwin::abi::asctwin_shared_free(reinterpret_cast<uint64_t>(memory)); }

} // namespace AscendC
