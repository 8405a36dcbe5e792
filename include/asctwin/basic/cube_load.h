// Loads into L1, L0A and L0B.
#pragma once

#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

struct Nd2NzParams {
    Nd2NzParams() = default;
    ASCTWIN_API constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t fromMatrixStride,
                                      uint16_t fromRowStride, uint16_t toBlockStride, uint16_t toRowStride,
                                      uint16_t toMatrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(fromMatrixStride),
          srcDValue(fromRowStride),
          dstNzC0Stride(toBlockStride),
          dstNzNStride(toRowStride),
          dstNzMatrixStride(toMatrixStride)
    {}

    uint16_t ndNum = 0;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 0;
    uint16_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint16_t dstNzMatrixStride = 0;
};

struct LoadData2DParams {
    LoadData2DParams() = default;
    ASCTWIN_API constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t fromStride, uint8_t stream,
                                           uint16_t toGap, bool transpose, uint8_t descending)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(fromStride),
          sid(stream),
          dstGap(toGap),
          ifTranspose(transpose),
          addrMode(descending)
    {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0; // Reserved: it changes no result.
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0; // The device heeds it only on the way from GM to L1.
};
using LoadData2dParams = LoadData2DParams;

// Source that serves several chips names it.
struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() = default;
    ASCTWIN_API constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t fromStride,
                                                    uint16_t toGap, uint16_t toFractalGap, uint8_t descending = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(fromStride),
          dstGap(toGap),
          dstFracGap(toFractalGap),
          addrMode(descending)
    {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0; // The device always counts up.
};

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() = default;
    ASCTWIN_API constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value)
    {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue = {};
};

} // namespace AscendC

namespace asctwin {

ASCTWIN_API abi::NdToNz ndToNz(const abi::Tensor& dst, const abi::Tensor& src, const AscendC::Nd2NzParams& params)
{
    return {dst,
            src,
            params.ndNum,
            params.nValue,
            params.dValue,
            params.srcNdMatrixStride,
            params.srcDValue,
            params.dstNzC0Stride,
            params.dstNzNStride,
            params.dstNzMatrixStride};
}

ASCTWIN_API void copyNdToNz(const abi::Tensor& dst, const abi::Tensor& src, const AscendC::Nd2NzParams& params)
{
    const abi::NdToNz call = ndToNz(dst, src, params);
    abi::asctwin_copy_nd_to_nz(&call);
}

ASCTWIN_API abi::Load2d load2d(const abi::Tensor& dst, const abi::Tensor& src, const AscendC::LoadData2DParams& params)
{
    return {dst,           src, params.startIndex,  params.repeatTimes,  params.srcStride,
            params.dstGap, 0,   params.ifTranspose, params.addrMode != 0};
}

ASCTWIN_API void loadFractals(const abi::Tensor& dst, const abi::Tensor& src, const AscendC::LoadData2DParams& params)
{
    const abi::Load2d call = load2d(dst, src, params);
    abi::asctwin_load_data_2d(&call);
}

template <typename T>
ASCTWIN_API void loadData(const TensorBase<T>& dst, const TensorBase<T>& src, const AscendC::LoadData2DParams& params)
{
    abi::Load2d call = load2d(describe(dst), describe(src), params);
    call.descending &= call.dst.space == abi::Space::L1;
    abi::asctwin_load_data_2d(&call);
}

ASCTWIN_API void loadSquares(const abi::Tensor& dst, const abi::Tensor& src,
                             const AscendC::LoadData2dTransposeParams& params, bool descending)
{
    const abi::Load2d call = {
        dst,  src,       params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, params.dstFracGap,
        true, descending};
    abi::asctwin_load_data_with_transpose(&call);
}

template <typename T>
ASCTWIN_API void fillCube(abi::ApiName api, const abi::Tensor& dst, const AscendC::InitConstValueParams<T>& params)
{
    const abi::CubeFill call = {dst, params.repeatTimes, params.blockNum, params.dstGap,
                                static_cast<uint32_t>(toBits(params.initValue))};
    abi::asctwin_cube_fill(api, &call);
}

} // namespace asctwin

namespace AscendC {

template <typename T>
ASCTWIN_API void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params)
{
    asctwin::copyNdToNz(asctwin::describe(dst), asctwin::describe(src), params);
}

template <typename T>
ASCTWIN_API void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params)
{
    asctwin::copyNdToNz(asctwin::describe(dst), asctwin::describe(src), params);
}

template <typename T>
ASCTWIN_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params)
{
    asctwin::loadData(dst, src, params);
}

template <typename T>
ASCTWIN_API void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params)
{
    asctwin::loadData(dst, src, params);
}

template <typename T>
ASCTWIN_API void LoadData(ASCTWIN_UNUSED("the call is refused") const LocalTensor<T>& dst,
                          ASCTWIN_UNUSED("the call is refused") const asctwin::TensorBase<T>& src,
                          ASCTWIN_UNUSED("the call is refused") const LoadData2DParamsV2& params)
{
    asctwin::abi::asctwin_load_data_of_another_chip();
}

template <typename T>
ASCTWIN_API void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData2dTransposeParams& params)
{
    asctwin::loadSquares(asctwin::describe(dst), asctwin::describe(src), params, false);
}

template <typename T = int8_t, typename U = uint8_t>
ASCTWIN_API void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& idx,
                                    const LoadData2DParams& params)
{
    static_assert(std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>,
                  "LoadDataWithSparse takes int8_t elements and uint8_t indices");
    const asctwin::abi::Load2d call = asctwin::load2d(asctwin::describe(dst), asctwin::describe(src), params);
    asctwin::abi::asctwin_load_data_sparse(&call, &asctwin::describe(idx));
}

template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, int> = 0>
ASCTWIN_API void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    asctwin::fillCube(asctwin::apiName("Fill"), asctwin::describe(dst), params);
}

template <typename T, typename U = PrimT<T>, std::enable_if_t<std::is_same_v<PrimT<T>, U>, int> = 0>
ASCTWIN_API void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    asctwin::fillCube(asctwin::apiName("InitConstValue"), asctwin::describe(dst), params);
}

} // namespace AscendC
