// Copies between global memory, UB and L1.
#pragma once

#include "asctwin/basic/pipe.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;

struct DataCopyParams {
    DataCopyParams() = default;
    ASCTWIN_API constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap)
        : blockCount(count), blockLen(length), srcGap(fromGap), dstGap(toGap)
    {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
};

struct DataCopyExtParams {
    DataCopyExtParams() = default;
    ASCTWIN_API constexpr DataCopyExtParams(uint16_t count, uint32_t length, uint32_t fromGap, uint32_t toGap,
                                            uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(fromGap), dstStride(toGap), rsv(reserved)
    {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    uint32_t srcStride = 0;
    uint32_t dstStride = 0;
    uint32_t rsv = 0; // Reserved: the device does not read it.
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() = default;
    ASCTWIN_API constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value)
    {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue = {};
};

// Its `paddingValue` holds the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() = default;
    ASCTWIN_API constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t fromMatrixStride,
                                          uint16_t fromBandStride, uint16_t toRowStride, uint16_t toMatrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(fromMatrixStride),
          srcNStride(fromBandStride),
          dstDStride(toRowStride),
          dstNdMatrixStride(toMatrixStride)
    {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

struct SliceInfo {
    SliceInfo() = default;
    ASCTWIN_API constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t length = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(length)
    {}

    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;
};

} // namespace AscendC

namespace asctwin {

ASCTWIN_API void copyCount(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src, uint32_t count)
{
    abi::asctwin_copy_count(api, &dst, &src, count);
}

ASCTWIN_API abi::BlockCopy blockCopy(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src,
                                     const AscendC::DataCopyParams& params)
{
    return {api, dst, src, params.blockCount, params.blockLen, params.srcGap, params.dstGap};
}

ASCTWIN_API void copyBlocks(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src,
                            const AscendC::DataCopyParams& params)
{
    const abi::BlockCopy call = blockCopy(api, dst, src, params);
    abi::asctwin_copy_blocks(&call);
}

template <typename Params, typename T>
ASCTWIN_API void copyPadded(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src, const Params& params,
                            const AscendC::DataCopyPadExtParams<T>& pad)
{
    const abi::PaddedCopy call = {api,
                                  dst,
                                  src,
                                  params.blockCount,
                                  params.blockLen,
                                  params.srcStride,
                                  params.dstStride,
                                  pad.leftPadding,
                                  pad.rightPadding,
                                  pad.isPad,
                                  toBits(pad.paddingValue)};
    abi::asctwin_copy_padded(&call);
}

template <typename T>
ASCTWIN_API abi::SliceAxis sliceAxis(const TensorBase<T>& tensor, const AscendC::SliceInfo& slice, uint32_t axis,
                                     bool hasLength)
{
    const uint32_t length = hasLength ? slice.shapeValue : tensor.GetShapeInfo().shape[axis];
    return {slice.startIndex, slice.endIndex, slice.stride, slice.burstLen, length};
}

template <typename T>
ASCTWIN_API void copySlices(const TensorBase<T>& dst, const TensorBase<T>& src, const AscendC::SliceInfo dstSlices[],
                            const AscendC::SliceInfo srcSlices[], uint32_t rank)
{
    abi::SliceCopy call = {describe(dst), describe(src), {}, {}, rank};
    // The first `shapeValue` decides for all: with 0, lengths come from the tensors' `ShapeInfo`.
    const bool hasLengths = rank > 0 && srcSlices[0].shapeValue != 0;
    for (uint32_t axis = 0; axis < rank && axis < std::extent_v<decltype(call.dst_axes)>; ++axis) {
        call.dst_axes[axis] = sliceAxis(dst, dstSlices[axis], axis, hasLengths);
        call.src_axes[axis] = sliceAxis(src, srcSlices[axis], axis, hasLengths);
    }
    abi::asctwin_copy_slices(&call);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_DATA_COPY(Dst, Src)                                                                                \
    template <typename T>                                                                                          \
    ASCTWIN_API void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count)                                \
    {                                                                                                              \
        asctwin::copyCount(asctwin::apiName("DataCopy"), asctwin::describe(dst), asctwin::describe(src), count);   \
    }                                                                                                              \
    template <typename T>                                                                                          \
    ASCTWIN_API void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params)                  \
    {                                                                                                              \
        asctwin::copyBlocks(asctwin::apiName("DataCopy"), asctwin::describe(dst), asctwin::describe(src), params); \
    }

ASCTWIN_DATA_COPY(LocalTensor, GlobalTensor)
ASCTWIN_DATA_COPY(GlobalTensor, LocalTensor)
ASCTWIN_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCTWIN_DATA_COPY

// Only the copy into the bias table changes the type.
template <typename T, typename U>
ASCTWIN_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params)
{
    asctwin::copyBlocks(asctwin::apiName("DataCopy"), asctwin::describe(dst), asctwin::describe(src), params);
}

template <typename T>
ASCTWIN_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstSliceInfo[],
                          const SliceInfo srcSliceInfo[], uint32_t dimValue = 1)
{
    asctwin::copySlices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

template <typename T>
ASCTWIN_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstSliceInfo[],
                          const SliceInfo srcSliceInfo[], uint32_t dimValue = 1)
{
    asctwin::copySlices(dst, src, dstSliceInfo, srcSliceInfo, dimValue);
}

template <typename T>
ASCTWIN_API void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params)
{
    const asctwin::abi::FractalsOut call = {asctwin::describe(dst), asctwin::describe(src), params.ndNum,
                                            params.nValue,          params.dValue,          params.srcNdMatrixStride,
                                            params.srcNStride,      params.dstDStride,      params.dstNdMatrixStride};
    asctwin::abi::asctwin_copy_fractals_out(&call);
}

// `U` differs from `T` only where `T` is a `TensorTrait`.
template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, int> = 0>
ASCTWIN_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                             const DataCopyPadExtParams<U>& pad)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPad"), asctwin::describe(dst), asctwin::describe(src), params, pad);
}

template <typename T>
ASCTWIN_API void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                             const DataCopyPadParams& pad)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPad"), asctwin::describe(dst), asctwin::describe(src), params, pad);
}

template <typename T>
ASCTWIN_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPad"), asctwin::describe(dst), asctwin::describe(src), params,
                        DataCopyPadParams());
}

template <typename T>
ASCTWIN_API void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    asctwin::copyPadded(asctwin::apiName("DataCopyPad"), asctwin::describe(dst), asctwin::describe(src), params,
                        DataCopyPadParams());
}

template <typename T, TPosition POSITION = TPosition::MAX>
ASCTWIN_API void SetPadValue(T paddingValue)
{
    static_assert(GetPhyType(POSITION) == Hardware::UB, "SetPadValue takes VECIN, VECOUT or MAX");
    asctwin::abi::asctwin_set_pad_value(asctwin::toBits(paddingValue));
}

template <typename T>
ASCTWIN_API void TPipe::WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const DataCopyParams& copyParams,
                                       int32_t writeOffset)
{
    const auto copy = asctwin::blockCopy(asctwin::apiName("WriteSpmBuffer"), spill_, writeBuffer.tensor_, copyParams);
    Spill({copy, false, 0, writeOffset, spillBytes_});
}

template <typename T>
ASCTWIN_API void TPipe::ReadSpmBuffer(const LocalTensor<T>& readBuffer, const DataCopyParams& copyParams,
                                      int32_t readOffset)
{
    const auto copy = asctwin::blockCopy(asctwin::apiName("ReadSpmBuffer"), readBuffer.tensor_, spill_, copyParams);
    Spill({copy, false, 0, readOffset, spillBytes_});
}

// A size of 0 is that of the tensor's shape.
template <typename T>
ASCTWIN_API void TPipe::WriteSpmBuffer(const LocalTensor<T>& writeBuffer, int32_t writeSize, int32_t writeOffset)
{
    const auto copy = asctwin::blockCopy(asctwin::apiName("WriteSpmBuffer"), spill_, writeBuffer.tensor_, {});
    Spill(
        {copy, true, writeSize != 0 ? writeSize : GetShapeSize(writeBuffer.GetShapeInfo()), writeOffset, spillBytes_});
}

template <typename T>
ASCTWIN_API void TPipe::ReadSpmBuffer(const LocalTensor<T>& readBuffer, int32_t readSize, int32_t readOffset)
{
    const auto copy = asctwin::blockCopy(asctwin::apiName("ReadSpmBuffer"), readBuffer.tensor_, spill_, {});
    Spill({copy, true, readSize != 0 ? readSize : GetShapeSize(readBuffer.GetShapeInfo()), readOffset, spillBytes_});
}

} // namespace AscendC
