// `Fixpipe` and `DataCopy` out of L0C, and the registers that steer them.
#pragma once

#include "asctwin/basic/tensor.h"
#include "asctwin/numbering.h"
#include "asctwin/unmodelled.h"

// The first nine are this chip's. Source that serves several chips names the others too.
enum QuantMode_t : uint8_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE
};
ASCTWIN_SAME_NUMBER(NoQuant, QuantMode::None);
ASCTWIN_SAME_NUMBER(F322F16, QuantMode::F32ToF16);
ASCTWIN_SAME_NUMBER(F322BF16, QuantMode::F32ToBf16);
ASCTWIN_SAME_NUMBER(DEQF16, QuantMode::I32ToF16);
ASCTWIN_SAME_NUMBER(VDEQF16, QuantMode::EachI32ToF16);
ASCTWIN_SAME_NUMBER(QF322B8_PRE, QuantMode::F32ToB8);
ASCTWIN_SAME_NUMBER(VQF322B8_PRE, QuantMode::EachF32ToB8);
ASCTWIN_SAME_NUMBER(REQ8, QuantMode::I32ToB8);
ASCTWIN_SAME_NUMBER(VREQ8, QuantMode::EachI32ToB8);

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format = CO2Layout::ROW_MAJOR;
    bool isToUB = false; // The device goes by the destination's position.
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() = default;
    ASCTWIN_API constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t fromStride, uint32_t toStride,
                                            bool relu)
        : nSize(columns), mSize(rows), srcStride(fromStride), dstStride(toStride), reluEn(relu)
    {}
    ASCTWIN_API constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t fromStride, uint32_t toStride,
                                            bool relu, QuantMode_t quant, uint64_t scalar, uint16_t matrices,
                                            uint16_t fromMatrixStride, uint16_t toMatrixStride, uint8_t unit)
        : nSize(columns),
          mSize(rows),
          srcStride(fromStride),
          dstStride(toStride),
          quantPre(quant),
          deqScalar(scalar),
          ndNum(matrices),
          srcNdStride(fromMatrixStride),
          dstNdStride(toMatrixStride),
          reluEn(relu),
          unitFlag(unit)
    {}

    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint16_t dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() = default;
    ASCTWIN_API constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t toStride, uint16_t fromStride,
                                                QuantMode_t quant, uint8_t relu, bool split, bool toNd)
        : nSize(columns),
          mSize(rows),
          dstStride(toStride),
          srcStride(fromStride),
          quantPre(quant),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(toNd)
    {}

    uint8_t sid = 0; // Reserved: it changes no result.
    uint16_t nSize = 0;
    uint16_t mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0;
    // These two are for Ascend 310B.
    uint8_t clipReluPre = 0;
    uint8_t eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false;
    bool nz2ndEn = false;
};

ASCTWIN_API void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride)
{
    asctwin::abi::asctwin_set_nz_to_nd({ndNum, srcNdStride, dstNdStride});
}

ASCTWIN_API void SetFixpipePreQuantFlag(uint64_t config) { asctwin::abi::asctwin_set_quant_scalar(config); }

template <typename T, bool SET_RELU = false>
ASCTWIN_API void SetFixPipeConfig(const LocalTensor<T>& preData, bool isUnitFlag = false)
{
    asctwin::abi::asctwin_set_quant_table(SET_RELU ? nullptr : &asctwin::describe(preData), isUnitFlag);
}

template <typename T>
ASCTWIN_API void SetFixPipeConfig(ASCTWIN_UNUSED("only a ReLU mode that is refused reads it")
                                      const LocalTensor<T>& reluPre,
                                  const LocalTensor<T>& quantPre, bool isUnitFlag = false)
{
    SetFixPipeConfig(quantPre, isUnitFlag);
}

} // namespace AscendC

namespace asctwin {

ASCTWIN_API abi::QuantMode quantMode(QuantMode_t mode)
{
    return mode <= VREQ8 ? static_cast<abi::QuantMode>(mode) : abi::QuantMode::Other;
}

template <AscendC::CO2Layout FORMAT>
ASCTWIN_API void fixpipe(const abi::Tensor& dst, const abi::Tensor& src, const abi::Tensor* table,
                         const AscendC::FixpipeParamsV220& params)
{
    static_assert(FORMAT != AscendC::CO2Layout::COLUMN_MAJOR, "Fixpipe has no column-major output on this chip");
    const abi::Fixpipe call = {dst,
                               src,
                               params.nSize,
                               params.mSize,
                               params.srcStride,
                               params.dstStride,
                               quantMode(params.quantPre),
                               params.reluEn,
                               params.unitFlag,
                               FORMAT == AscendC::CO2Layout::ROW_MAJOR,
                               params.isChannelSplit};
    abi::asctwin_fixpipe(&call, {params.ndNum, params.srcNdStride, params.dstNdStride}, params.deqScalar, table);
}

ASCTWIN_API void copyFromL0c(const abi::Tensor& dst, const abi::Tensor& src,
                             const AscendC::DataCopyCO12DstParams& params)
{
    refuseIf(params.reluPre > 1, "a `reluPre` other than 0 and 1");
    refuseOnOtherChipsIf(params.clipReluPre != 0, "`clipReluPre`");
    refuseOnOtherChipsIf(params.eltWiseOp != 0, "`eltWiseOp`");
    const abi::Fixpipe call = {dst,
                               src,
                               params.nSize,
                               params.mSize,
                               params.srcStride,
                               params.dstStride,
                               quantMode(params.quantPre),
                               params.reluPre != 0,
                               params.unitFlag,
                               params.nz2ndEn,
                               params.channelSplit};
    abi::asctwin_fixpipe_copy(&call);
}

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_FROM_L0C(Dst)                                                                                    \
    template <typename T, typename U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR>                               \
    ASCTWIN_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params)      \
    {                                                                                                            \
        asctwin::fixpipe<CONFIG.format>(asctwin::describe(dst), asctwin::describe(src), nullptr, params);        \
    }                                                                                                            \
    template <typename T, typename U, const FixpipeConfig& CONFIG = CFG_ROW_MAJOR, typename S = uint64_t>        \
    ASCTWIN_API void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,  \
                             const FixpipeParamsV220& params)                                                    \
    {                                                                                                            \
        static_assert(std::is_same_v<PrimT<S>, uint64_t>, "the quantisation words of Fixpipe are uint64_t");     \
        asctwin::fixpipe<CONFIG.format>(asctwin::describe(dst), asctwin::describe(src),                          \
                                        &asctwin::describe(cbufWorkspace), params);                              \
    }                                                                                                            \
    template <typename T, typename U>                                                                            \
    ASCTWIN_API void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) \
    {                                                                                                            \
        asctwin::copyFromL0c(asctwin::describe(dst), asctwin::describe(src), params);                            \
    }

ASCTWIN_FROM_L0C(GlobalTensor)
ASCTWIN_FROM_L0C(LocalTensor)
#undef ASCTWIN_FROM_L0C

} // namespace AscendC
