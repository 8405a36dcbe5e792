// A tiling that is fixed at compile time, and so cannot be left to the runtime.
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

// The bytes of a base block of an input, or 0 if the kernel brings the matrix to L1 itself.
template <typename Matrix>
constexpr int64_t bytesInL1(int64_t outer, int64_t k)
{
    return spaceOf(Matrix::pos) == abi::Space::L1 ? 0 : outer * k * bitsOf<typename Matrix::T> / 8;
}

} // namespace asctwin

namespace AscendC {

using ::MatmulApiStaticTiling;

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// Both inputs are double-buffered in L1, with as many base blocks along K as fit.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE)
{
    constexpr int64_t MOST_ROW_BYTES = 4 + 8; // A bias and a quantisation word for each column.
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
    tiling.dbL0A = m * k * asctwin::bitsOf<typename A_TYPE::T> / 4 <= TOTAL_L0A_SIZE ? 2 : 1;
    tiling.dbL0B = n * k * asctwin::bitsOf<typename B_TYPE::T> / 4 <= TOTAL_L0B_SIZE ? 2 : 1;
    tiling.dbL0C = m * n * 8 <= TOTAL_L0C_SIZE ? 2 : 1;

    const int64_t pair = asctwin::bytesInL1<A_TYPE>(m, k) + asctwin::bytesInL1<B_TYPE>(n, k);
    const int64_t pairs = pair == 0 ? 1 : (l1Size - (n + 32) * MOST_ROW_BYTES) / pair;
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
