#include "kernel_operator.h"
#include "plan.h"
#ifdef EXTRA
#include "extra.h"
#endif

using namespace AscendC;

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<DTYPE_X> in, out;
    in.SetGlobalBuffer((__gm__ DTYPE_X*)x, plan.count);
    out.SetGlobalBuffer((__gm__ DTYPE_X*)y, plan.count);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 4096);
    const LocalTensor<DTYPE_X> values = buffer.Get<DTYPE_X>();
    const DataCopyExtParams bytes(1, plan.count * sizeof(DTYPE_X), 0, 0, 0);
    DataCopyPad(values, in, bytes, {});
    PipeBarrier<PIPE_ALL>();
    Muls(values, values, DTYPE_X(plan.factor), plan.count);
#ifdef EXTRA
    Adds(values, values, DTYPE_X(EXTRA * kUnit), plan.count); // It needs the compiler's barrier.
#endif
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(out, values, bytes);
}
