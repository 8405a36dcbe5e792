// The compiler's intrinsics for the cube core.
#pragma once

#include "asctwin/basic/copy.h"
#include "asctwin/basic/copy_enhanced.h"
#include "asctwin/basic/cube_fixpipe.h"
#include "asctwin/basic/cube_load3d.h"
#include "asctwin/basic/cube_mmad.h"
#include "asctwin/c/pointers.h"

namespace asctwin {

// An untyped pointer, to elements of `T`.
template <typename T>
ASCTWIN_API abi::Tensor elementsAt(const void* pointer, abi::Space space)
{
    return describe(static_cast<const T*>(pointer), space);
}

template <typename T>
ASCTWIN_API abi::Tensor tableAt(uint64_t address, abi::Space space)
{
    return abi::asctwin_pointer(address, space, dtypeOf<T>);
}

template <typename Sum, typename T>
ASCTWIN_API void multiplyAt(Sum* c, const T* a, const T* b, const abi::Tensor* bias, AscendC::MmadParams params,
                            bool kDirectionAlign, bool sparse = false)
{
    params.kDirectionAlign = kDirectionAlign;
    multiply(describe(c, abi::Space::L0C), describe(a, abi::Space::L0A), describe(b, abi::Space::L0B), bias, params,
             sparse);
}

// The low 32 bits are a pattern that repeats, whatever the elements are.
template <typename Value>
ASCTWIN_API void fillAt(abi::ApiName api, const void* dst, abi::Space space, uint64_t config, Value value)
{
    using Bits = std::conditional_t<sizeof(Value) == 2, uint16_t, uint32_t>;
    const auto field = [config](int first) { return static_cast<uint16_t>((config >> first) & 0x7fff); };
    fillCube<Bits>(api, elementsAt<Bits>(dst, space),
                   {field(0), field(16), field(32), static_cast<Bits>(toBits(value))});
}

ASCTWIN_API void setFeatureMap(uint64_t config, bool right)
{
    const auto byte = [config](int first) { return static_cast<uint8_t>(config >> first); };
    abi::asctwin_set_feature_map(
        {static_cast<uint16_t>(config >> 16), static_cast<uint16_t>(config), byte(32), byte(40), byte(48), byte(56)},
        right);
}

} // namespace asctwin

#define ASCTWIN_IN(space, pointer) asctwin::describe(pointer, asctwin::abi::Space::space)
#define ASCTWIN_AS(T, space, pointer) asctwin::elementsAt<T>(pointer, asctwin::abi::Space::space)

#define ASCTWIN_CUBE_COPY(name, To, From)                                                                 \
    ASCTWIN_API void name(void* dst, const void* src, ASCTWIN_SID, uint16_t nBurst, uint16_t lenBurst,    \
                          uint16_t srcGap, uint16_t dstGap, pad_t padMode = PAD_NONE)                     \
    {                                                                                                     \
        asctwin::refuseIf(padMode != PAD_NONE, "the `padMode` of `" #name "`");                           \
        asctwin::copyBlocks(asctwin::apiName(#name), ASCTWIN_IN(To, dst), ASCTWIN_AS(uint8_t, From, src), \
                            {nBurst, lenBurst, srcGap, dstGap});                                          \
    }
ASCTWIN_CUBE_COPY(copy_gm_to_cbuf, L1, Gm)
ASCTWIN_CUBE_COPY(copy_cbuf_to_gm, Gm, L1)
#undef ASCTWIN_CUBE_COPY

ASCTWIN_API void copy_cbuf_to_bt(uint64_t dst, const void* src, uint16_t fromHalf, uint16_t nBurst, uint16_t lenBurst,
                                 uint16_t srcGap, uint16_t dstGap)
{
    asctwin::copyBlocks(asctwin::apiName("copy_cbuf_to_bt"), asctwin::tableAt<float>(dst, asctwin::abi::Space::Bt),
                        fromHalf != 0 ? ASCTWIN_AS(half, L1, src) : ASCTWIN_AS(float, L1, src),
                        {nBurst, lenBurst, srcGap, dstGap});
}

ASCTWIN_API void copy_cbuf_to_fbuf(void* dst, const void* src, uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap,
                                   uint16_t dstGap)
{
    asctwin::copyBlocks(asctwin::apiName("copy_cbuf_to_fbuf"), ASCTWIN_AS(uint64_t, Fb, dst),
                        ASCTWIN_AS(uint64_t, L1, src), {nBurst, lenBurst, srcGap, dstGap});
}

#define ASCTWIN_ND_TO_NZ(suffix, T)                                                                                 \
    ASCTWIN_API void copy_gm_to_cbuf_multi_nd2nz_##suffix(                                                          \
        void* dst, const void* src, ASCTWIN_SID, uint16_t ndNum, uint16_t nValue, uint16_t dValue,                  \
        uint16_t srcNdMatrixStride, uint16_t srcDValue, uint16_t dstNzC0Stride, uint16_t dstNzNStride,              \
        uint16_t dstNzMatrixStride)                                                                                 \
    {                                                                                                               \
        asctwin::copyNdToNz(                                                                                        \
            ASCTWIN_AS(T, L1, dst), ASCTWIN_AS(T, Gm, src),                                                         \
            {ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride}); \
    }
ASCTWIN_ND_TO_NZ(b8, uint8_t)
ASCTWIN_ND_TO_NZ(b16, uint16_t)
ASCTWIN_ND_TO_NZ(b32s, uint32_t)
#undef ASCTWIN_ND_TO_NZ

// `addr_cal_mode_t`'s values have names that programs use for their own things, so any integer or enum is taken.
#define ASCTWIN_LOAD_FROM_GM(name, To)                                                                                 \
    template <typename T, typename Mode = uint8_t>                                                                     \
    ASCTWIN_API void name(T* dst, const T* src, uint16_t baseIdx, uint8_t repeat, uint16_t srcStride, uint16_t dstGap, \
                          uint8_t sid, Mode descending = {})                                                           \
    {                                                                                                                  \
        asctwin::loadFractals(ASCTWIN_IN(To, dst), ASCTWIN_IN(Gm, src),                                                \
                              {baseIdx, repeat, srcStride, sid, dstGap, false, static_cast<uint8_t>(descending)});     \
    }
ASCTWIN_LOAD_FROM_GM(load_gm_to_cbuf, L1)
ASCTWIN_LOAD_FROM_GM(load_gm_to_ca, L0A)
ASCTWIN_LOAD_FROM_GM(load_gm_to_cb, L0B)
#undef ASCTWIN_LOAD_FROM_GM

#define ASCTWIN_L0_INTRINSICS(side, To)                                                                                \
    template <typename T, typename Mode = uint8_t>                                                                     \
    ASCTWIN_API void load_cbuf_to_##side(T* dst, const T* src, uint16_t baseIdx, uint8_t repeat, uint16_t srcStride,   \
                                         uint16_t dstGap, uint8_t sid, bool transpose, Mode descending = {})           \
    {                                                                                                                  \
        asctwin::loadFractals(ASCTWIN_IN(To, dst), ASCTWIN_IN(L1, src),                                                \
                              {baseIdx, repeat, srcStride, sid, dstGap, transpose, static_cast<uint8_t>(descending)}); \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCTWIN_API void load_cbuf_to_##side(T* dst, const T* src, uint16_t baseIdx, uint8_t repeat, uint16_t srcStride,   \
                                         uint8_t sid, bool transpose)                                                  \
    {                                                                                                                  \
        load_cbuf_to_##side(dst, src, baseIdx, repeat, srcStride, 0, sid, transpose);                                  \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCTWIN_API void load_cbuf_to_##side##_transpose(T* dst, const T* src, uint16_t indexId, uint8_t repeat,           \
                                                     uint16_t srcStride, uint16_t dstGap, bool descending,             \
                                                     uint16_t dstFracGap)                                              \
    {                                                                                                                  \
        asctwin::loadSquares(ASCTWIN_IN(To, dst), ASCTWIN_IN(L1, src),                                                 \
                             {indexId, repeat, srcStride, dstGap, dstFracGap}, descending);                            \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCTWIN_API void img2colv2_cbuf_to_##side(                                                                         \
        T* dst, const T* src, uint16_t kExtension, uint16_t mExtension, uint16_t kStart, uint16_t mStart,              \
        uint8_t strideW, uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationW, uint8_t dilationH,      \
        bool wideFilter, bool tallFilter, bool transpose, bool rightMap, uint16_t channels)                            \
    {                                                                                                                  \
        const asctwin::abi::Load3d call = {ASCTWIN_IN(To, dst),                                                        \
                                           ASCTWIN_IN(L1, src),                                                        \
                                           channels,                                                                   \
                                           kExtension,                                                                 \
                                           mExtension,                                                                 \
                                           kStart,                                                                     \
                                           mStart,                                                                     \
                                           asctwin::filterWindow(filterW, wideFilter, strideW, dilationW),             \
                                           asctwin::filterWindow(filterH, tallFilter, strideH, dilationH),             \
                                           transpose,                                                                  \
                                           rightMap};                                                                  \
        asctwin::abi::asctwin_load_data_3d(&call);                                                                     \
    }
ASCTWIN_L0_INTRINSICS(ca, L0A)
ASCTWIN_L0_INTRINSICS(cb, L0B)
#undef ASCTWIN_L0_INTRINSICS

#define ASCTWIN_CREATE_MATRIX(name, To)                                                        \
    template <typename Value>                                                                  \
    ASCTWIN_API void name(void* dst, int64_t config, Value value)                              \
    {                                                                                          \
        asctwin::fillAt(asctwin::apiName(#name), dst, asctwin::abi::Space::To, config, value); \
    }
ASCTWIN_CREATE_MATRIX(create_cbuf_matrix, L1)
ASCTWIN_CREATE_MATRIX(create_ca_matrix, L0A)
ASCTWIN_CREATE_MATRIX(create_cb_matrix, L0B)
#undef ASCTWIN_CREATE_MATRIX

template <typename Sum, typename T>
ASCTWIN_API void mad(Sum* c, const T* a, const T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                     bool kDirectionAlign, bool cmatrixSource, bool cmatrixInitVal)
{
    asctwin::multiplyAt(c, a, b, nullptr, {m, n, k, unitFlag, cmatrixSource, cmatrixInitVal}, kDirectionAlign);
}

template <typename Sum, typename T>
ASCTWIN_API void mad(Sum* c, const T* a, const T* b, uint64_t bias, uint16_t m, uint16_t k, uint16_t n,
                     uint8_t unitFlag, bool kDirectionAlign, bool cmatrixSource, bool cmatrixInitVal)
{
    const asctwin::abi::Tensor row = asctwin::tableAt<Sum>(bias, asctwin::abi::Space::Bt);
    asctwin::multiplyAt(c, a, b, cmatrixSource ? &row : nullptr, {m, n, k, unitFlag, cmatrixSource, cmatrixInitVal},
                        kDirectionAlign);
}

template <typename Sum, typename T>
ASCTWIN_API void mad(Sum* c, const T* a, const T* b, uint16_t m, uint16_t k, uint16_t n, bool cmatrixInitVal)
{
    mad(c, a, b, m, k, n, 0, false, false, cmatrixInitVal);
}

ASCTWIN_API void mad_s4(int32_t* c, const void* a, const void* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                        bool kDirectionAlign, bool cmatrixSource, bool cmatrixInitVal)
{
    mad(c, static_cast<const int4b_t*>(a), static_cast<const int4b_t*>(b), m, k, n, unitFlag, kDirectionAlign,
        cmatrixSource, cmatrixInitVal);
}

#define ASCTWIN_COPY_MATRIX(name, To)                                                                                  \
    template <typename T, typename Sum>                                                                                \
    ASCTWIN_API void name(T* dst, const Sum* src, ASCTWIN_SID, uint16_t nSize, uint16_t mSize, uint32_t dstStride,     \
                          uint16_t srcStride, uint8_t unitFlag, uint64_t quantPre, uint8_t reluPre, bool channelSplit, \
                          bool toNd)                                                                                   \
    {                                                                                                                  \
        AscendC::DataCopyCO12DstParams params(nSize, mSize, dstStride, srcStride, static_cast<QuantMode_t>(quantPre),  \
                                              reluPre, channelSplit, toNd);                                            \
        params.unitFlag = unitFlag;                                                                                    \
        asctwin::copyFromL0c(ASCTWIN_IN(To, dst), ASCTWIN_IN(L0C, src), params);                                       \
    }
ASCTWIN_COPY_MATRIX(copy_matrix_cc_to_gm, Gm)
ASCTWIN_COPY_MATRIX(copy_matrix_cc_to_cbuf, L1)
#undef ASCTWIN_COPY_MATRIX
#undef ASCTWIN_AS
#undef ASCTWIN_IN

ASCTWIN_API void set_fmatrix(uint64_t config) { asctwin::setFeatureMap(config, false); }
ASCTWIN_API void set_fmatrix_b(uint64_t config) { asctwin::setFeatureMap(config, true); }
ASCTWIN_API void set_padding(uint64_t bits) { AscendC::SetLoadDataPaddingValue(bits); }
ASCTWIN_API void set_l1_3d_size(uint64_t bytes) { AscendC::SetLoadDataBoundary(bytes); }
ASCTWIN_API void set_quant_pre(uint64_t word) { AscendC::SetFixpipePreQuantFlag(word); }
ASCTWIN_API void set_nd_para(uint64_t config) { AscendC::SetFixpipeNz2ndFlag(config, config >> 16, config >> 32); }

ASCTWIN_API void set_l3d_rpt(uint64_t config)
{
    AscendC::SetLoadDataRepeat(AscendC::LoadDataRepeatParam(config, config >> 16, (config >> 24) & 1));
}

ASCTWIN_API void set_fpc(uint64_t config) { asctwin::abi::asctwin_set_fpc(config); }
