#include "kernel_operator.h"
#include "plan.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void step(GM_ADDR change, GM_ADDR state, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer((__gm__ float*)change, plan.count);
    out.SetGlobalBuffer((__gm__ float*)state, plan.count);
    for (uint32_t index = 0; index < plan.count; ++index) {
        out.SetValue(index, out.GetValue(index) + plan.factor * in.GetValue(index));
    }
    DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(out);
}
