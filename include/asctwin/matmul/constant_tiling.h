// A tiling that is fixed at compile time, and so cannot be left to the runtime. It counts bytes as the runtime's
// planner does, from the same units.
#pragma once

#include "asctwin/matmul/tiling_data.h"
#include "asctwin/matmul/types.h"

// A field of -1 is taken from the tiling that is given at run time.
struct MatmulApiStaticTiling {
#define ASCTWIN_FIELD(name) int32_t name = -1;
    ASCTWIN_CUBE_TILING_FIELDS(ASCTWIN_FIELD)
#undef ASCTWIN_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace asctwin {

constexpr int64_t inMultiples(int64_t length, int64_t step) { return (length + step - 1) / step * step; }

// The length of a base block along M or N, padded as the cube core loads it.
template <typename Matrix>
constexpr int64_t paddedOuter(bool kIsRows, int64_t outer)
{
    constexpr int64_t ROW = arch::BLOCK_BYTES * 8 / bitsOf<typename Matrix::T>;
    return inMultiples(outer, kIsRows && ROW > arch::FRACTAL_ROWS ? ROW : arch::FRACTAL_ROWS);
}

// 0 if the kernel brings the matrix to L1 itself.
template <typename Matrix>
constexpr int64_t bytesInL1(int64_t blockBytes)
{
    return spaceOf(Matrix::pos) == abi::Space::L1 ? 0 : blockBytes;
}

constexpr int32_t buffersIn(arch::Memory memory, int64_t blockBytes) { return 2 * blockBytes <= memory.bytes ? 2 : 1; }

} // namespace asctwin

namespace AscendC {

using ::MatmulApiStaticTiling;

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// Both inputs are double-buffered in L1, with as many base blocks along K as fit.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    namespace arch = asctwin::arch;
    const auto field = [](uint32_t length) { return length == 0 ? -1 : static_cast<int32_t>(length); };
    const int64_t m = config.basicM, n = config.basicN, k = config.basicK;
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (m * n * k == 0) {
        return tiling;
    }
    tiling.singleCoreM = field(config.singleCoreM);
    tiling.singleCoreN = field(config.singleCoreN);
    tiling.singleCoreK = field(config.singleCoreK);
    tiling.baseM = field(config.basicM);
    tiling.baseN = field(config.basicN);
    tiling.baseK = field(config.basicK);
    tiling.isBias = config.enableSetBias ? 1 : 0;
    tiling.iterateOrder = config.iterateOrder == IterateOrder::UNDEF ? -1 : static_cast<int32_t>(config.iterateOrder);

    const int64_t columns = asctwin::paddedOuter<B_TYPE>(!B_TYPE::isTrans, n);
    const int64_t aBytes =
        asctwin::paddedOuter<A_TYPE>(A_TYPE::isTrans, m) * k * asctwin::bitsOf<typename A_TYPE::T> / 8;
    const int64_t bBytes = columns * k * asctwin::bitsOf<typename B_TYPE::T> / 8;
    tiling.dbL0A = asctwin::buffersIn(arch::L0A, aBytes);
    tiling.dbL0B = asctwin::buffersIn(arch::L0B, bBytes);
    tiling.dbL0C =
        asctwin::buffersIn(arch::L0C, asctwin::inMultiples(m, arch::FRACTAL_ROWS) * columns * arch::SUM_BYTES);

    // There may be a bias and a quantisation word for each column.
    const int64_t rowBytes = asctwin::inMultiples(n, arch::BIAS_COLUMNS) * (arch::SUM_BYTES + arch::QUANT_WORD_BYTES);
    const int64_t pair = asctwin::bytesInL1<A_TYPE>(aBytes) + asctwin::bytesInL1<B_TYPE>(bBytes);
    const int64_t pairs = pair == 0 ? 1 : (l1Size - rowBytes) / pair;
    const int64_t needed = config.singleCoreK == 0 ? pairs : (config.singleCoreK + k - 1) / k;
    int32_t step = 1;
    while (step < needed && 4 * step <= pairs) {
        step *= 2;
    }
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = step;
    tiling.depthA1 = tiling.depthB1 = pairs < 2 ? 1 : 2 * step;
    return tiling;
}

} // namespace AscendC
