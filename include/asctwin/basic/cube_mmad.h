// The matrix product, and its modes.
#pragma once

#include "asctwin/basic/tensor.h"
#include "asctwin/unmodelled.h"

namespace AscendC {

struct MmadParams {
    MmadParams() = default;
    ASCTWIN_API constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit, bool fromBiasTable,
                                     bool fromZero = true)
        : m(rows), n(columns), k(depth), unitFlag(unit), cmatrixSource(fromBiasTable), cmatrixInitVal(fromZero)
    {}
    ASCTWIN_API constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates, int32_t offset,
                                     bool sparse, bool winogradA, bool winogradB)
        : m(rows),
          n(columns),
          k(depth),
          isBias(accumulates),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB)
    {}

    uint16_t m = 0;
    uint16_t n = 0;
    uint16_t k = 0;
    bool isBias = false;
    // These four are for older chips.
    int32_t fmOffset = 0;
    bool enSsparse = false;
    bool enWinogradA = false;
    bool enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false; // For Ascend 950.
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

ASCTWIN_API void SetHF32Mode(bool enabled) { asctwin::abi::asctwin_set_hf32(enabled); }
ASCTWIN_API void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
ASCTWIN_API void SetHF32TransMode(bool tiesToZero) { asctwin::abi::asctwin_set_hf32_rounding(tiesToZero); }
ASCTWIN_API void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }

ASCTWIN_API void SetMMLayoutTransform(bool rowMajor) { asctwin::abi::asctwin_set_row_major(rowMajor); }
ASCTWIN_API void SetMMRowMajor() { SetMMLayoutTransform(true); }
ASCTWIN_API void SetMMColumnMajor() { SetMMLayoutTransform(false); }

} // namespace AscendC

namespace asctwin {

ASCTWIN_API void multiply(const abi::Tensor& dst, const abi::Tensor& a, const abi::Tensor& b, const abi::Tensor* bias,
                          const AscendC::MmadParams& params, bool sparse)
{
    refuseOnOtherChipsIf(params.fmOffset != 0 || params.enSsparse || params.enWinogradA || params.enWinogradB,
                         "`fmOffset`, `enSsparse` or Winograd in `Mmad`");
    // Only the plain product heeds `isBias`.
    const bool accumulates = params.isBias && bias == nullptr && !sparse;
    const abi::Mmad call = {dst,
                            a,
                            b,
                            bias != nullptr ? *bias : dst,
                            bias != nullptr,
                            params.m,
                            params.n,
                            params.k,
                            params.unitFlag,
                            params.cmatrixInitVal && !accumulates,
                            params.cmatrixSource,
                            params.kDirectionAlign,
                            sparse};
    abi::asctwin_mmad(&call);
}

} // namespace asctwin

namespace AscendC {

template <typename T, typename U, typename S>
ASCTWIN_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                      const MmadParams& params)
{
    asctwin::multiply(asctwin::describe(dst), asctwin::describe(fm), asctwin::describe(filter), nullptr, params, false);
}

template <typename T, typename U, typename S, typename V>
ASCTWIN_API void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                      const LocalTensor<V>& bias, const MmadParams& params)
{
    asctwin::multiply(asctwin::describe(dst), asctwin::describe(fm), asctwin::describe(filter),
                      &asctwin::describe(bias), params, false);
}

template <typename T = int32_t, typename U = int8_t>
ASCTWIN_API void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter,
                                const MmadParams& params)
{
    asctwin::multiply(asctwin::describe(dst), asctwin::describe(fm), asctwin::describe(filter), nullptr, params, true);
}

} // namespace AscendC
