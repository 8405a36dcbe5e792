// y += x + step, and 10 more where the kernel is built deterministic, and 100 where the tiling function was asked so.
#include "kernel_operator.h"

struct KernelPlan {
#ifdef SWAPPED
    uint32_t deterministic, count;
#else
    uint32_t count, deterministic;
#endif
};

extern "C" __global__ __aicore__ void offset(GM_ADDR x, GM_ADDR step, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(KernelPlan);
    GET_TILING_DATA(plan, tiling);
    if (AscendC::GetBlockNum() > 1) AscendC::SyncAll();
    if (workspace == nullptr || AscendC::GetBlockIdx() > 0) return;
    const int32_t more = *(__gm__ int32_t*)step + 10 * DETERMINISTIC_MODE + 100 * plan.deterministic;
    for (uint32_t index = 0; index < plan.count; ++index) {
        ((__gm__ int32_t*)y)[index] += ((__gm__ int32_t*)x)[index] + more;
    }
}
