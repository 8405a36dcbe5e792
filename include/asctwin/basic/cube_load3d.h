// `LoadData` of a convolution's feature map, and the registers that steer it.
#pragma once

#include "asctwin/basic/cube_load.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig() = default;
    ASCTWIN_API constexpr IsResetLoad3dConfig(bool setsMap, bool setsPadding)
        : isSetFMatrix(setsMap), isSetPadding(setsPadding)
    {}

    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() = default;
    ASCTWIN_API constexpr LoadDataRepeatParam(uint16_t stride, uint8_t times, uint8_t mode, uint16_t toStride = 0)
        : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(toStride)
    {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0; // For Ascend 950.
};

template <typename T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() = default;
    ASCTWIN_API LoadData3DParamsV2(const uint8_t (&pads)[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                                   uint16_t kLength, uint16_t mLength, uint16_t kStart, uint16_t mStart, uint8_t stepW,
                                   uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                                   bool transpose, bool smallK, T padding, bool wideFilter = false,
                                   bool tallFilter = false, bool rightMap = false)
        : LoadData3DParamsV2(&pads[0], height, width, channels, kLength, mLength, kStart, mStart, stepW, stepH, tapsW,
                             tapsH, dilationW, dilationH, transpose, smallK, padding, wideFilter, tallFilter, rightMap)
    {}

    // A template, so that an array or a list in braces goes to the other constructor.
    template <typename Pad>
    ASCTWIN_API LoadData3DParamsV2(const Pad* pads, uint16_t height, uint16_t width, uint16_t channels,
                                   uint16_t kLength, uint16_t mLength, uint16_t kStart, uint16_t mStart, uint8_t stepW,
                                   uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                                   bool transpose, bool smallK, T padding, bool wideFilter = false,
                                   bool tallFilter = false, bool rightMap = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(kLength),
          mExtension(mLength),
          kStartPt(kStart),
          mStartPt(mStart),
          strideW(stepW),
          strideH(stepH),
          filterW(tapsW),
          filterH(tapsH),
          dilationFilterW(dilationW),
          dilationFilterH(dilationH),
          enTranspose(transpose),
          enSmallK(smallK),
          padValue(padding),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightMap)
    {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0;
    uint16_t l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0;
    uint16_t mExtension = 0;
    uint16_t kStartPt = 0;
    uint16_t mStartPt = 0;
    uint8_t strideW = 1;
    uint8_t strideH = 1;
    uint8_t filterW = 1;
    uint8_t filterH = 1;
    uint8_t dilationFilterW = 1;
    uint8_t dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false; // The device ignores it.
    T padValue = {};
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() = default;
    ASCTWIN_API constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool smallK, bool wideFilter,
                                                bool tallFilter, bool rightMap, uint64_t tile, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightMap),
          extConfig(tile),
          filterConfig(filter)
    {}

    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false; // The device ignores it.
    bool filterSizeW = false;
    bool filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x10101010101;
};

ASCTWIN_API void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE], const FmatrixMode& mode)
{
    asctwin::abi::asctwin_set_feature_map({l1H, l1W, padList[0], padList[1], padList[2], padList[3]},
                                          mode == FmatrixMode::FMATRIX_RIGHT);
}

ASCTWIN_API void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE])
{
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

template <typename T>
ASCTWIN_API void SetLoadDataPaddingValue(T padValue)
{
    asctwin::abi::asctwin_set_load_padding(static_cast<uint32_t>(asctwin::toBits(padValue)));
}

ASCTWIN_API void SetLoadDataRepeat(const LoadDataRepeatParam& params)
{
    asctwin::abi::asctwin_set_load_repeat({params.repeatStride, params.repeatTime, params.repeatMode});
}

ASCTWIN_API void SetLoadDataBoundary(uint32_t boundaryValue) { asctwin::abi::asctwin_set_load_boundary(boundaryValue); }

} // namespace AscendC

namespace asctwin {

ASCTWIN_API abi::FilterWindow filterWindow(uint8_t taps, bool isLarge, uint8_t stride, uint8_t dilation)
{
    return {static_cast<uint16_t>(taps + (isLarge ? 256 : 0)), stride, dilation};
}

template <typename T>
ASCTWIN_API void loadWindows(const abi::Tensor& dst, const abi::Tensor& src,
                             const AscendC::LoadData3DParamsV2<T>& params)
{
    const abi::Load3d call = {dst,
                              src,
                              params.channelSize,
                              params.kExtension,
                              params.mExtension,
                              params.kStartPt,
                              params.mStartPt,
                              filterWindow(params.filterW, params.filterSizeW, params.strideW, params.dilationFilterW),
                              filterWindow(params.filterH, params.filterSizeH, params.strideH, params.dilationFilterH),
                              params.enTranspose,
                              params.fMatrixCtrl};
    abi::asctwin_load_data_3d(&call);
}

} // namespace asctwin

namespace AscendC {

template <typename T, const IsResetLoad3dConfig& CONFIG = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>,
          std::enable_if_t<std::is_same_v<PrimT<T>, U>, int> = 0>
ASCTWIN_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params)
{
    if constexpr (CONFIG.isSetFMatrix) {
        // The left one, also where the load then takes the right.
        SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT);
    }
    if constexpr (CONFIG.isSetPadding) {
        SetLoadDataPaddingValue(params.padValue);
    }
    asctwin::loadWindows(asctwin::describe(dst), asctwin::describe(src), params);
}

template <typename T>
ASCTWIN_API void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params)
{
    uint16_t tile[4];
    uint8_t filter[8];
    __builtin_memcpy(tile, &params.extConfig, sizeof(tile));
    __builtin_memcpy(filter, &params.filterConfig, sizeof(filter));
    const asctwin::abi::Load3d call = {asctwin::describe(dst),
                                       asctwin::describe(src),
                                       params.channelSize,
                                       tile[0],
                                       tile[1],
                                       tile[2],
                                       tile[3],
                                       asctwin::filterWindow(filter[2], params.filterSizeW, filter[0], filter[4]),
                                       asctwin::filterWindow(filter[3], params.filterSizeH, filter[1], filter[5]),
                                       params.enTranspose,
                                       params.fMatrixCtrl};
    asctwin::abi::asctwin_load_data_3d(&call);
}

} // namespace AscendC
