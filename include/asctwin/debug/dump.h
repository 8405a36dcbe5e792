// Printing tensors and time stamps.
#pragma once

#include "asctwin/clock.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/debug/printf.h"
#include "asctwin/name.h"

namespace asctwin {

ASCTWIN_API void dump(abi::ApiName api, const abi::Tensor& tensor, uint32_t desc, uint32_t count,
                      const AscendC::ShapeInfo& shapeInfo = {})
{
    if constexpr (DUMPS) {
        abi::DumpShape shape = {shapeInfo.shapeDim, {}};
        for (int32_t axis = 0; axis < shape.rank && axis < AscendC::K_MAX_DIM; ++axis) {
            shape.lengths[axis] = shapeInfo.shape[axis];
        }
        abi::asctwin_dump_tensor(api, &tensor, desc, count, &shape);
    }
}

} // namespace asctwin

template <typename T>
ASCTWIN_API void asc_dump_gm(__gm__ T* input, uint32_t desc, uint32_t dump_size)
{
    asctwin::dump(asctwin::apiName("asc_dump_gm"), asctwin::describe(input, asctwin::abi::Space::Gm), desc, dump_size);
}

template <typename T>
ASCTWIN_API void asc_dump_ubuf(__ubuf__ T* input, uint32_t desc, uint32_t dump_size)
{
    asctwin::dump(asctwin::apiName("asc_dump_ubuf"), asctwin::describe(input, asctwin::abi::Space::Ub), desc,
                  dump_size);
}

template <typename T>
ASCTWIN_API void asc_dump_l1buf(__cbuf__ T* input, uint32_t desc, uint32_t dump_size)
{
    asctwin::dump(asctwin::apiName("asc_dump_l1buf"), asctwin::describe(input, asctwin::abi::Space::L1), desc,
                  dump_size);
}

template <typename T>
ASCTWIN_API void asc_dump_cbuf(__cc__ T* input, uint32_t desc, uint32_t dump_size)
{
    asctwin::dump(asctwin::apiName("asc_dump_cbuf"), asctwin::describe(input, asctwin::abi::Space::L0C), desc,
                  dump_size);
}

template <typename T>
ASCTWIN_API void asc_dump(T* input, uint32_t desc, uint32_t dump_size)
{
    asctwin::abi::Space space{};
    if (asctwin::abi::asctwin_space_to_dump(reinterpret_cast<uint64_t>(input), &space)) {
        asctwin::dump(asctwin::apiName("asc_dump"), asctwin::describe(input, space), desc, dump_size);
    }
}

ASCTWIN_API void asc_time_stamp(ASCTWIN_UNUSED("stamps may be switched off") uint32_t desc_id)
{
#ifdef ASCENDC_TIME_STAMP_ON
    ASCTWIN_READS_CLOCK();
    asctwin::abi::asctwin_time_stamp(desc_id);
#endif
}

// They steer the vendor's profiler, and change no result.
ASCTWIN_API void asc_prof_start() {}
ASCTWIN_API void asc_prof_stop() {}
#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {

template <typename T>
ASCTWIN_API void DumpTensor(const asctwin::TensorBase<T>& tensor, uint32_t desc, uint32_t dumpSize,
                            const ShapeInfo& shapeInfo = {})
{
    asctwin::dump(asctwin::apiName("DumpTensor"), asctwin::describe(tensor), desc, dumpSize, shapeInfo);
}

template <template <typename> class Tensor, typename T>
ASCTWIN_API void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize)
{
    asctwin::dump(asctwin::apiName("DumpAccChkPoint"), asctwin::describe(tensor[countOff]), index, dumpSize);
}

ASCTWIN_API void PrintTimeStamp(uint32_t descId) { asc_time_stamp(descId); }
ASCTWIN_API void MetricsProfStart() {}
ASCTWIN_API void MetricsProfStop() {}

// The rest is the twin's own: the device's compiler lacks it.

ASCTWIN_API void DebugBreakpoint() { asctwin::abi::asctwin_debug_breakpoint(); }

template <typename T>
ASCTWIN_API void DebugPrintTensor(const asctwin::TensorBase<T>& tensor, int64_t start, uint64_t count)
{
    asctwin::abi::asctwin_debug_print_tensor(&asctwin::describe(tensor), start, count);
}

template <typename T>
ASCTWIN_API void DebugPrintTensor(const asctwin::TensorBase<T>& tensor, uint64_t count)
{
    DebugPrintTensor(tensor, 0, count);
}

} // namespace AscendC
