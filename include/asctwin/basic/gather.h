// Calls that pick elements out of a tensor: by a mask, by offsets, or by a pattern of bits.
#pragma once

#include "asctwin/basic/mask.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace AscendC {

struct CopyRepeatParams {
    CopyRepeatParams() = default;
    ASCTWIN_API constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat)
    {}

    uint16_t dstStride = 1;
    uint16_t srcStride = 1;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
};

struct GatherRepeatParams {
    GatherRepeatParams() = default;
    ASCTWIN_API constexpr GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock)
    {}

    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1;
    // This chip's library reads none of the rest.
    uint32_t blockNumber = 8;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

struct GatherMaskParams {
    GatherMaskParams() = default;
    ASCTWIN_API constexpr GatherMaskParams(uint8_t srcBlock, uint16_t repeats, uint16_t srcRepeat,
                                           uint8_t patternRepeat)
        : src0BlockStride(srcBlock), repeatTimes(repeats), src0RepeatStride(srcRepeat), src1RepeatStride(patternRepeat)
    {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

} // namespace AscendC

namespace asctwin {

ASCTWIN_API void copyMasked(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src, abi::VectorMask mask,
                            const AscendC::CopyRepeatParams& params)
{
    const abi::MaskedCopy call = {
        api, dst, src, mask, {params.dstStride, params.dstRepeatSize}, {params.srcStride, params.srcRepeatSize}};
    abi::asctwin_copy_masked(&call);
}

ASCTWIN_API void gatherElements(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src,
                                const abi::Tensor& offsets, uint32_t base, abi::VectorMask mask, uint16_t dstRepStride)
{
    const abi::GatherCall call = {api, dst, src, offsets, base, mask, {1, dstRepStride}};
    abi::asctwin_gather_elements(&call);
}

ASCTWIN_API void gatherBlocks(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src,
                              const abi::Tensor& offsets, uint8_t repeats, abi::VectorStrides dstStrides)
{
    const abi::GatherCall call = {api, dst, src, offsets, 0, underRegister(repeats), dstStrides};
    abi::asctwin_gather_blocks(&call);
}

// `bits` is null for a built-in pattern.
ASCTWIN_API uint64_t compress(abi::ApiName api, const abi::Tensor& dst, const abi::Tensor& src, const abi::Tensor* bits,
                              uint8_t pattern, abi::MaskForm form, uint32_t count,
                              const AscendC::GatherMaskParams& params)
{
    const abi::Compression call = {api,
                                   dst,
                                   src,
                                   bits != nullptr ? *bits : src,
                                   bits != nullptr,
                                   pattern,
                                   form,
                                   count,
                                   params.repeatTimes,
                                   params.src0BlockStride,
                                   params.src0RepeatStride,
                                   params.src1RepeatStride};
    return abi::asctwin_compress(&call);
}

} // namespace asctwin

namespace AscendC {

template <typename T, bool isSetMask = true>
ASCTWIN_API void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, asctwin::Mask mask, uint8_t repeatTime,
                      const CopyRepeatParams& repeatParams)
{
    asctwin::copyMasked(asctwin::apiName("Copy"), asctwin::describe(dst), asctwin::describe(src),
                        mask.repeated(repeatTime, isSetMask), repeatParams);
}

template <typename T>
ASCTWIN_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                        uint32_t srcBaseAddr, uint32_t count)
{
    const asctwin::abi::GatherCall call = {
        asctwin::apiName("Gather"), dst.tensor_, src.tensor_, srcOffset.tensor_, srcBaseAddr,
        asctwin::counted(count),    {1, 8}};
    asctwin::abi::asctwin_gather_counted(&call);
}

template <typename T>
ASCTWIN_API void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
                        uint32_t srcBaseAddr, asctwin::Mask mask, uint8_t repeatTime, uint16_t dstRepStride)
{
    asctwin::gatherElements(asctwin::apiName("Gather"), asctwin::describe(dst), asctwin::describe(src),
                            asctwin::describe(srcOffset), srcBaseAddr, mask.repeated(repeatTime), dstRepStride);
}

template <typename T>
ASCTWIN_API void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
                         uint8_t repeatTime, const GatherRepeatParams& repeatParams)
{
    ResetMask();
    asctwin::gatherBlocks(asctwin::apiName("Gatherb"), asctwin::describe(dst), asctwin::describe(src),
                          asctwin::describe(offset), repeatTime,
                          {repeatParams.dstBlkStride, repeatParams.dstRepStride});
}

template <typename T, typename... Arguments>
ASCTWIN_API void Scatter(ASCTWIN_UNUSED("it does not compile") const LocalTensor<T>& dst,
                         ASCTWIN_UNUSED("it does not compile") const Arguments&... arguments)
{
    static_assert(sizeof(T) == 0, "Atlas A2 has no Scatter: store with SetValue, or turn the offsets round and Gather");
}

template <typename T, typename U,
          ASCTWIN_UNUSED("this chip has one version") GatherMaskMode mode = defaultGatherMaskMode>
ASCTWIN_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                            bool reduceMode, uint32_t mask, const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt)
{
    using asctwin::abi::MaskForm;
    rsvdCnt = asctwin::compress(asctwin::apiName("GatherMask"), asctwin::describe(dst), asctwin::describe(src0),
                                &asctwin::describe(src1Pattern), 0, reduceMode ? MaskForm::Count : MaskForm::Number,
                                mask, gatherMaskParams);
}

template <typename T, ASCTWIN_UNUSED("this chip has one version") GatherMaskMode mode = defaultGatherMaskMode>
ASCTWIN_API void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                            uint32_t mask, const GatherMaskParams& gatherMaskParams, uint64_t& rsvdCnt)
{
    using asctwin::abi::MaskForm;
    rsvdCnt =
        asctwin::compress(asctwin::apiName("GatherMask"), asctwin::describe(dst), asctwin::describe(src0), nullptr,
                          src1Pattern, reduceMode ? MaskForm::Count : MaskForm::Number, mask, gatherMaskParams);
}

ASCTWIN_API int64_t GetGatherMaskRemainCount()
{
    return static_cast<int64_t>(
        asctwin::resultsIn<asctwin::abi::Register::Kept>("GetGatherMaskRemainCount", false).kept);
}

template <typename T>
ASCTWIN_API void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                       const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                                       asctwin::Mask mask, uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride,
                                       uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& sharedTmpBuffer)
{
    using asctwin::describe;
    const asctwin::abi::Interpolation call = {
        describe(dst),          describe(src0), describe(src0Offset), describe(src1), describe(sharedTmpBuffer),
        mask.repeated(vRepeat), hRepeat,        repeatMode,           dstBlkStride,   vROffset};
    asctwin::abi::asctwin_interpolate(&call);
}

} // namespace AscendC
