#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tiling.h"
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void reverse(GM_ADDR data, float scale, GM_ADDR workspace, Tiling tiling);
#else
#include "acl/acl.h"
#include "aclrtlaunch_reverse.h"
#endif

int main()
{
    float values[] = {1, 2, 3, 4};
    Tiling tiling{4};
    const size_t workspaceBytes = sizeof(values) - (std::getenv("SHORT_WORKSPACE") != nullptr ? sizeof(float) : 0);
#ifdef ASCENDC_CPU_DEBUG
    auto* data = static_cast<uint8_t*>(AscendC::GmAlloc(sizeof(values)));
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(workspaceBytes));
    std::memcpy(data, values, sizeof(values));
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(reverse, 1, data, 0.5F, workspace, tiling);
    std::memcpy(values, data, sizeof(values));
    AscendC::GmFree(data);
    AscendC::GmFree(workspace);
#else
    constexpr size_t SYSTEM_WORKSPACE = 2 << 20; // That of the 310P, which this is built for.
    void *data = nullptr, *workspace = nullptr;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&data, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, SYSTEM_WORKSPACE + workspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(data, sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE);
    ACLRT_LAUNCH_KERNEL(reverse)(1, nullptr, data, 0.5F, workspace, &tiling);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof(values), data, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(data);
    aclrtFree(workspace);
    std::printf("chip: %s\n", aclrtGetSocName());
#endif
    std::printf("values: %g %g %g %g\n", values[0], values[1], values[2], values[3]);
}
