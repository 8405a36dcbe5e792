// `Transpose` and `TransDataTo5HD`.
#pragma once

#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

// The manual numbers those of the high-level call from 1 to 7, and tiling functions pass them as numbers.
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
    TransposeParamsExt() = default;
    ASCTWIN_API constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    TransDataTo5HDParams() = default;
    ASCTWIN_API constexpr TransDataTo5HDParams(bool toHighHalf, bool fromHighHalf, uint8_t repeats, uint16_t dstStride,
                                               uint16_t srcStride)
        : dstHighHalf(toHighHalf),
          srcHighHalf(fromHighHalf),
          repeatTimes(repeats),
          dstRepStride(dstStride),
          srcRepStride(srcStride)
    {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

} // namespace AscendC

namespace asctwin {

// A call whose blocks are still to be named.
ASCTWIN_API abi::BlockTranspose blockTranspose(abi::ApiName api, abi::DType dtype, bool raw,
                                               const AscendC::TransDataTo5HDParams& params)
{
    const abi::Tensor anywhere = abi::asctwin_anywhere_in_ub(dtype, raw);
    return {api,
            {anywhere, {}, params.dstRepStride, params.dstHighHalf},
            {anywhere, {}, params.srcRepStride, params.srcHighHalf},
            params.repeatTimes};
}

ASCTWIN_API void nameBlocks(abi::BlockList& list, const uint64_t* addresses)
{
    for (uint32_t& start : list.starts) {
        start = static_cast<uint32_t>(*addresses++ & UINT32_MAX);
    }
}

template <typename T>
ASCTWIN_API void nameBlocks(abi::BlockList& list, const AscendC::LocalTensor<T>* tensors)
{
    const abi::Tensor& first = describe(*tensors);
    bool shareBuffer = true;
    for (uint32_t& start : list.starts) {
        const abi::Tensor& tensor = describe(*tensors++);
        start = static_cast<uint32_t>(tensor.address);
        shareBuffer &= tensor.origin == first.origin && tensor.extent == first.extent;
    }
    if (shareBuffer) {
        list.tensor = first;
    }
}

template <typename T, typename Block>
ASCTWIN_API void transposeBlocks(abi::ApiName api, bool raw, const Block* dstList, const Block* srcList,
                                 const AscendC::TransDataTo5HDParams& params)
{
    abi::BlockTranspose call = blockTranspose(api, dtypeOf<T>, raw, params);
    nameBlocks(call.dst, dstList);
    nameBlocks(call.src, srcList);
    abi::asctwin_transpose_blocks(&call);
}

ASCTWIN_API abi::ChannelOrder channelOrder(AscendC::TransposeType type)
{
    switch (type) {
        case AscendC::TransposeType::TRANSPOSE_TYPE_NONE:
            return abi::ChannelOrder::Unchanged;
        case AscendC::TransposeType::TRANSPOSE_ND2ND_B16:
            return abi::ChannelOrder::Square;
        case AscendC::TransposeType::TRANSPOSE_NCHW2NHWC:
            return abi::ChannelOrder::ToNhwc;
        case AscendC::TransposeType::TRANSPOSE_NHWC2NCHW:
            return abi::ChannelOrder::ToNchw;
        default:
            return abi::ChannelOrder::Other;
    }
}

} // namespace asctwin

namespace AscendC {

template <typename T>
ASCTWIN_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src)
{
    asctwin::abi::asctwin_transpose_square(asctwin::apiName("Transpose"), &asctwin::describe(dst),
                                           &asctwin::describe(src));
}

template <typename T>
ASCTWIN_API void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<uint8_t>& sharedTmpBuffer, const TransposeParamsExt& transposeParams)
{
    const asctwin::abi::ChannelTranspose call = {asctwin::describe(dst),
                                                 asctwin::describe(src),
                                                 asctwin::describe(sharedTmpBuffer),
                                                 transposeParams.nSize,
                                                 transposeParams.cSize,
                                                 transposeParams.hSize,
                                                 transposeParams.wSize,
                                                 asctwin::channelOrder(transposeParams.transposeType)};
    asctwin::abi::asctwin_transpose_channels(&call);
}

template <typename T>
ASCTWIN_API void TransDataTo5HD(const uint64_t dstList[NCHW_CONV_ADDR_LIST_SIZE],
                                const uint64_t srcList[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params)
{
    asctwin::transposeBlocks<T>(asctwin::apiName("TransDataTo5HD"), false, dstList, srcList, params);
}

template <typename T>
ASCTWIN_API void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE],
                                const TransDataTo5HDParams& params)
{
    asctwin::transposeBlocks<T>(asctwin::apiName("TransDataTo5HD"), false, dstList, srcList, params);
}

template <typename T>
ASCTWIN_API void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                const TransDataTo5HDParams& params)
{
    const asctwin::abi::BlockTranspose call =
        asctwin::blockTranspose(asctwin::apiName("TransDataTo5HD"), asctwin::dtypeOf<T>, false, params);
    asctwin::abi::asctwin_transpose_listed_blocks(&call, &asctwin::describe(dst), &asctwin::describe(src));
}

} // namespace AscendC
