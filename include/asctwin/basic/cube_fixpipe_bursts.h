// The older form of `Fixpipe`, which counts in bursts of 16 columns and in the gaps between them.
#pragma once

#include "asctwin/basic/cube_fixpipe.h"
#include "asctwin/basic/scalar_math.h"

namespace AscendC {

struct QuantParams {
    ASCTWIN_API constexpr QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0)
        : quantPre(mode), deqScalar(scalar)
    {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
    Nz2NdParams() = default;
    ASCTWIN_API constexpr Nz2NdParams(bool toNd, uint16_t matrices, uint16_t fromStride, uint16_t toStride,
                                      uint16_t columns)
        : nz2ndEn(toNd), ndNum(matrices), srcNdStride(fromStride), dstNdStride(toStride), originalNSize(columns)
    {}

    bool nz2ndEn = false;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    uint16_t originalNSize = 0;
};

template <typename T = int32_t>
struct FixpipeParams {
    static constexpr uint32_t SUM_BYTES = sizeof(T);

    FixpipeParams() = default;
    ASCTWIN_API constexpr FixpipeParams(uint16_t bursts, uint16_t blocks, uint16_t fromGap, uint32_t toGap)
        : cburstNum(bursts), burstLen(blocks), dstStride(toGap), srcStride(fromGap)
    {}

    uint16_t cburstNum = 1;
    // In blocks of the source.
    uint16_t burstLen = 1;
    // A gap in blocks, or with `nz2ndEn` the elements from row to row.
    uint32_t dstStride = 0;
    // A gap in fractals.
    uint16_t srcStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

} // namespace AscendC

namespace asctwin {

template <typename T, typename U>
ASCTWIN_API void fixpipeBursts(const TensorBase<T>& dst, const AscendC::LocalTensor<U>& src, const abi::Tensor* table,
                               const AscendC::FixpipeParams<AscendC::PrimT<U>>& bursts)
{
    using AscendC::BLOCK_CUBE, AscendC::CO2Layout;
    const AscendC::Nz2NdParams& nd = bursts.nz2ndParams;
    const uint32_t rows = bursts.burstLen * arch::BLOCK_BYTES / (bursts.SUM_BYTES * BLOCK_CUBE);
    const uint32_t writtenBlocks = bursts.burstLen * sizeof(AscendC::PrimT<T>) / bursts.SUM_BYTES;
    const AscendC::FixpipeParamsV220 params(nd.nz2ndEn ? nd.originalNSize : bursts.cburstNum * BLOCK_CUBE, rows,
                                            AscendC::AlignUp(rows, BLOCK_CUBE) + (bursts.srcStride * BLOCK_CUBE),
                                            bursts.dstStride + (nd.nz2ndEn ? 0 : writtenBlocks), bursts.reluEn,
                                            bursts.quantParams.quantPre, bursts.quantParams.deqScalar, nd.ndNum,
                                            nd.srcNdStride, nd.dstNdStride, bursts.unitFlag);
    if (nd.nz2ndEn) {
        fixpipe<CO2Layout::ROW_MAJOR>(describe(dst), describe(src), table, params);
    } else {
        fixpipe<CO2Layout::NZ>(describe(dst), describe(src), table, params);
    }
}

} // namespace asctwin

namespace AscendC {

template <typename T, typename U>
ASCTWIN_API void Fixpipe(const asctwin::TensorBase<T>& dst, const LocalTensor<U>& src,
                         const FixpipeParams<PrimT<U>>& params)
{
    asctwin::fixpipeBursts(dst, src, nullptr, params);
}

template <typename T, typename U>
ASCTWIN_API void Fixpipe(const asctwin::TensorBase<T>& dst, const LocalTensor<U>& src,
                         const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParams<PrimT<U>>& params)
{
    asctwin::fixpipeBursts(dst, src, &asctwin::describe(cbufWorkspace), params);
}

} // namespace AscendC
