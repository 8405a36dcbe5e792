// Facts of the chip, asked of a tiling or tiling-parse context.
#pragma once

#include "asctwin/arch.h"
#include "log/log.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops {
namespace Base {

template <typename Context>
uint32_t GetUbBlockSize(ASCTWIN_UNUSED("every chip has the same") Context* context)
{
    return asctwin::arch::BLOCK_BYTES;
}

template <typename Context>
uint32_t GetVRegSize(ASCTWIN_UNUSED("every chip has the same") Context* context)
{
    return asctwin::arch::REPEAT_BYTES;
}

template <typename Context>
uint32_t GetCacheLineSize(ASCTWIN_UNUSED("the vendor's gives one size for all chips") Context* context)
{
    return 256;
}

/// No chip of the twin has vector registers.
template <typename Context>
bool IsRegbaseSocVersion(ASCTWIN_UNUSED("every chip has the same") Context* context)
{
    return false;
}

template <typename Context>
uint32_t GetAivCoreNum(Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(Context* context)
{
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return bytes;
}

template <typename Context>
uint32_t GetWorkspaceSize(Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

} // namespace Base
} // namespace Ops
