// `Duplicate`, `Brcb` and `CreateVecIndex`.
#pragma once

#include "asctwin/basic/vector_call.h"

namespace asctwin {

ASCTWIN_API void duplicate(const abi::VectorCall& call, const abi::Tensor& dst, uint64_t scalar)
{
    abi::asctwin_duplicate(&call, &dst, scalar);
}

ASCTWIN_API void broadcastToBlocks(const abi::VectorCall& call, const abi::Tensor& dst, const abi::Tensor& src)
{
    abi::asctwin_broadcast_to_blocks(&call, &dst, &src);
}

} // namespace asctwin

namespace AscendC {

struct BrcbRepeatParams {
    ASCTWIN_API constexpr BrcbRepeatParams() = default;
    ASCTWIN_API constexpr BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat)
        : dstBlkStride(dstBlock), dstRepStride(dstRepeat)
    {}

    // This chip's library reads only the two strides of `dst`.
    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

template <typename T>
ASCTWIN_API void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, int32_t count)
{
    ASCTWIN_REQUIRE_TYPE(Duplicate, T);
    const auto call = ASCTWIN_VECTOR_CALL(Duplicate, asctwin::counted(count));
    asctwin::duplicate(call, dst.tensor_, asctwin::toBits(scalarValue));
}

template <typename T, bool isSetMask = true>
ASCTWIN_API void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalarValue, asctwin::Mask mask,
                           uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride)
{
    ASCTWIN_REQUIRE_TYPE(Duplicate, T);
    const auto call = ASCTWIN_VECTOR_CALL(Duplicate, mask.repeated(repeatTime, isSetMask),
                                          asctwin::abi::VectorStrides{dstBlockStride, dstRepeatStride});
    asctwin::duplicate(call, dst.tensor_, asctwin::toBits(scalarValue));
}

template <typename T>
ASCTWIN_API void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime,
                      const BrcbRepeatParams& repeatParams)
{
    const auto call =
        ASCTWIN_VECTOR_CALL(Brcb, asctwin::underRegister(repeatTime),
                            asctwin::abi::VectorStrides{repeatParams.dstBlkStride, repeatParams.dstRepStride});
    ResetMask();
    asctwin::broadcastToBlocks(call, dst.tensor_, src.tensor_);
}

template <typename T>
ASCTWIN_API void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count)
{
    const auto call = ASCTWIN_VECTOR_CALL(CreateVecIndex, asctwin::counted(count));
    asctwin::abi::asctwin_create_index(&call, &dst.tensor_, asctwin::toBits(firstValue));
}

template <typename T>
ASCTWIN_API void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, asctwin::Mask mask,
                                uint8_t repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride)
{
    const auto call = ASCTWIN_VECTOR_CALL(CreateVecIndex, mask.repeated(repeatTime),
                                          asctwin::abi::VectorStrides{dstBlkStride, dstRepStride});
    asctwin::abi::asctwin_create_index(&call, &dst.tensor_, asctwin::toBits(firstValue));
}

} // namespace AscendC
