// Inner names of the vendor's library that its own operators use. The functions take pointers, so no flags are
// inserted.
#pragma once

#include "asctwin/basic/copy.h"
#include "asctwin/basic/cube_mmad.h"
#include "asctwin/basic/pipe.h"
#include "asctwin/basic/transpose.h"
#include "asctwin/basic/vector_compare.h"
#include "asctwin/basic/vector_fill.h"
#include "asctwin/c/copy_intrinsics.h"
#include "asctwin/c/cube_intrinsics.h"
#include "asctwin/c/movement_intrinsics.h"
#include "asctwin/library/softmax.h"

namespace AscendC {

constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;
constexpr uint32_t HALF_REPEAT_SIZE = B16_DATA_NUM_PER_REPEAT;
constexpr uint32_t FLOAT_REPEAT_SIZE = B32_DATA_NUM_PER_REPEAT;
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;
constexpr uint32_t EIGHT = 8;
constexpr uint32_t SIXTEEN = 16;
constexpr TEventID INVALID_TEVENTID = -1;

// The cross-core flags of `SyncAll`.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

// Source that serves several chips names it. Before Ascend 950 it is only a byte.
using fp8_e8m0_t = uint8_t;

using TrueType = std::true_type;
using FalseType = std::false_type;

// Operators name it in a `using` declaration.
struct ReduceLastND;

ASCTWIN_API void InitDump(ASCTWIN_UNUSED("printing needs no setup") bool mixFlag,
                          ASCTWIN_UNUSED("printing needs no setup") uint32_t gmLen)
{}

template <typename T>
ASCTWIN_API void TransDataTo5HDImpl(T* (&dstList)[NCHW_CONV_ADDR_LIST_SIZE], T* (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                    const TransDataTo5HDParams& params)
{
    uint64_t dst[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t src[NCHW_CONV_ADDR_LIST_SIZE];
    for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block) {
        dst[block] = reinterpret_cast<uint64_t>(dstList[block]);
        src[block] = reinterpret_cast<uint64_t>(srcList[block]);
    }
    asctwin::transposeBlocks<T>(asctwin::apiName("TransDataTo5HDImpl"), true, dst, src, params);
}

template <typename T>
ASCTWIN_API void DataCopyPadGm2UBImpl(T* dst, T* src, const DataCopyExtParams& params,
                                      const DataCopyPadExtParams<T>& pad)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPadGm2UBImpl"), asctwin::inUb(dst), asctwin::inGm(src), params, pad);
}

template <typename T>
ASCTWIN_API void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params)
{
    asctwin::copyBlocks(asctwin::apiName("DataCopyUB2GMImpl"), asctwin::inGm(dst), asctwin::inUb(src), params);
}

template <typename T, typename Params>
ASCTWIN_API void DataCopyPadUB2GMImpl(T* dst, T* src, const Params& params)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPadUB2GMImpl"), asctwin::inGm(dst), asctwin::inUb(src), params,
                        DataCopyPadParams());
}

#define ASCTWIN_BLOCK_REDUCE(Name, intrinsic)                                                             \
    template <typename T>                                                                                 \
    ASCTWIN_API void Name(T* dst, T* src, int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride, \
                          int32_t srcRepStride)                                                           \
    {                                                                                                     \
        intrinsic(dst, src, repeatTime, dstRepStride, srcBlkStride, srcRepStride);                        \
    }
ASCTWIN_BLOCK_REDUCE(BlockReduceSumIntrinsicsImpl, vcgadd)
ASCTWIN_BLOCK_REDUCE(BlockReduceMaxIntrinsicsImpl, vcgmax)
ASCTWIN_BLOCK_REDUCE(BlockReduceMinIntrinsicsImpl, vcgmin)
#undef ASCTWIN_BLOCK_REDUCE

template <typename T, typename U, typename S>
ASCTWIN_API void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                          const MmadParams& params)
{
    Mmad(dst, fm, filter, params);
}

ASCTWIN_API void SetNdParaImpl(uint64_t config) { set_nd_para(config); }

// `localWorkSpaceSize` counts floats.
ASCTWIN_API constexpr tiling::SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(
    uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1, uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
    bool isUpdate = false, bool isBasicBlock = false, bool isDataFormatNZ = false, bool isFlashOutputBrc = false)
{
    return SoftMaxFlashV2TilingFunc({srcM, srcK, srcM, srcK}, dataTypeSize1, dataTypeSize2,
                                    localWorkSpaceSize * sizeof(float), isUpdate, isBasicBlock, isDataFormatNZ,
                                    isFlashOutputBrc);
}

// Makes 0 the scalar of a `Select` that takes it from the register.
template <typename T>
ASCTWIN_API void DropOutBitModeInit(const LocalTensor<T>& sharedTmpBuffer)
{
    const auto zeros = sharedTmpBuffer.template ReinterpretCast<int16_t>();
    Duplicate(zeros, int16_t{0}, B16_DATA_NUM_PER_REPEAT);
    PipeBarrier<PIPE_V>();
    SetCmpMask(zeros);
    PipeBarrier<PIPE_V>();
}

template <typename T = int16_t>
ASCTWIN_API void DropOutBitModeInit()
{
    LocalTensor<T> stack;
    PopStackBuffer<T, TPosition::LCM>(stack);
    DropOutBitModeInit(stack);
}

} // namespace AscendC

// The compiler's names for the values of `unitFlag`.
enum ufMode_t : uint8_t { UFMode0 = 0, UFMode2 = 2, UFMode3 = 3 };

// The compiler's own, with which kernels copy parts of their tiling data.
ASCTWIN_API void copy_data_align64(uint8_t* dst, const uint8_t* src, uint64_t bytes)
{
    __builtin_memcpy(dst, src, bytes);
}
