// The C API of the cube core. A `size` is in bytes.
#pragma once

#include "asctwin/c/cube_intrinsics.h"

union asc_fill_value_config {
    uint64_t config = 0;
    __extension__ struct {
        uint64_t repeat : 15;
        uint64_t : 1;
        uint64_t blk_num : 15;
        uint64_t : 1;
        uint64_t dst_gap : 15;
    };
};

union asc_l13d_fmatrix_config {
    uint64_t config = 0;
    __extension__ struct {
        uint16_t l1_height;
        uint16_t l1_width;
        uint8_t padding_left_size;
        uint8_t padding_right_size;
        uint8_t padding_top_size;
        uint8_t padding_bottom_size;
    };
};

union asc_load3d_v2_config {
    uint64_t config = 0x10000;
    __extension__ struct {
        uint64_t rpt_stride : 16;
        uint64_t rpt_time : 8;
        uint64_t rpt_mode : 1;
    };
};

#define ASCTWIN_C_LOAD_FROM_GM(name, intrinsic)                                                         \
    template <typename T, std::enable_if_t<!std::is_void_v<T>, int> = 0>                                \
    ASCTWIN_API void name(T* dst, const T* src, uint16_t base_idx, uint8_t repeat, uint16_t src_stride, \
                          uint16_t dst_gap)                                                             \
    {                                                                                                   \
        intrinsic(dst, src, base_idx, repeat, src_stride, dst_gap, 0);                                  \
    }
ASCTWIN_C_LOAD_FROM_GM(asc_copy_gm2l0a, load_gm_to_ca)
ASCTWIN_C_LOAD_FROM_GM(asc_copy_gm2l0b, load_gm_to_cb)
// With pointers of one type it moves fractals, and with `void*` blocks.
ASCTWIN_C_LOAD_FROM_GM(asc_copy_gm2l1, load_gm_to_cbuf)
#undef ASCTWIN_C_LOAD_FROM_GM

ASCTWIN_API void asc_copy_gm2l1(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
                                uint16_t dst_gap)
{
    asctwin::requireLength(asctwin::apiName("asc_copy_gm2l1"), asctwin::abi::Space::L1, n_burst, len_burst);
    copy_gm_to_cbuf(dst, src, 0, n_burst, len_burst, src_gap, dst_gap);
}

ASCTWIN_API void asc_copy_gm2l1(void* dst, const void* src, uint32_t size)
{
    asctwin::copyCount(asctwin::apiName("asc_copy_gm2l1"), asctwin::describe(dst, asctwin::abi::Space::L1),
                       asctwin::elementsAt<uint8_t>(src, asctwin::abi::Space::Gm), size);
}

template <typename T>
ASCTWIN_API void asc_copy_gm2l1_nd2nz(T* dst, const T* src, uint16_t nd_num, uint16_t n_value, uint16_t d_value,
                                      uint16_t src_nd_matrix_stride, uint16_t src_d_value, uint16_t dst_nz_c0_stride,
                                      uint16_t dst_nz_n_stride, uint16_t dst_nz_matrix_stride)
{
    asctwin::copyNdToNz(asctwin::describe(dst, asctwin::abi::Space::L1), asctwin::inGm(src),
                        {nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value, dst_nz_c0_stride, dst_nz_n_stride,
                         dst_nz_matrix_stride});
}

ASCTWIN_API void asc_copy_l12gm(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap,
                                uint16_t dst_gap)
{
    asctwin::requireLength(asctwin::apiName("asc_copy_l12gm"), asctwin::abi::Space::L1, n_burst, len_burst);
    copy_cbuf_to_gm(dst, src, 0, n_burst, len_burst, src_gap, dst_gap);
}

ASCTWIN_API void asc_copy_l12bt(uint64_t dst, const void* src, uint16_t conv_control, uint16_t n_burst,
                                uint16_t len_burst, uint16_t source_gap, uint16_t dst_gap)
{
    asctwin::requireLength(asctwin::apiName("asc_copy_l12bt"), asctwin::abi::Space::L1, n_burst, len_burst);
    copy_cbuf_to_bt(dst, src, conv_control, n_burst, len_burst, source_gap, dst_gap);
}

// Here and for the Fixpipe buffer, the device counts blocks of 32 bytes and then moves as many of the table's larger
// units.
ASCTWIN_API void asc_copy_l12bt(uint64_t dst, const void* src, uint32_t size)
{
    asc_copy_l12bt(dst, src, 0, 1, size / AscendC::ONE_BLK_SIZE, 0, 0);
}

ASCTWIN_API void asc_copy_l12fb(void* dst, const void* src, uint16_t n_burst, uint16_t len_burst, uint16_t src_gap_size,
                                uint16_t dst_gap_size)
{
    asctwin::requireLength(asctwin::apiName("asc_copy_l12fb"), asctwin::abi::Space::L1, n_burst, len_burst);
    copy_cbuf_to_fbuf(dst, src, n_burst, len_burst, src_gap_size, dst_gap_size);
}

ASCTWIN_API void asc_copy_l12fb(void* dst, const void* src, uint32_t size)
{
    asc_copy_l12fb(dst, src, 1, size / AscendC::ONE_BLK_SIZE, 0, 0);
}

#define ASCTWIN_C_L0(l0, side)                                                                                         \
    template <typename T>                                                                                              \
    ASCTWIN_API void asc_copy_l12##l0(T* dst, const T* src, uint16_t start_index, uint8_t repeat, uint16_t src_stride, \
                                      uint16_t dst_gap)                                                                \
    {                                                                                                                  \
        load_cbuf_to_##side(dst, src, start_index, repeat, src_stride, dst_gap, 0, false);                             \
    }                                                                                                                  \
    template <typename T, typename... Window, std::enable_if_t<sizeof...(Window) == 15, int> = 0>                      \
    ASCTWIN_API void asc_copy_l12##l0(T* dst, const T* src, Window... window)                                          \
    {                                                                                                                  \
        img2colv2_cbuf_to_##side(dst, src, window...);                                                                 \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    ASCTWIN_API void asc_copy_l12##l0##_trans(T* dst, const T* src, uint16_t index_id, uint8_t repeat,                 \
                                              uint16_t src_stride, uint16_t dst_gap, bool enable_addr_decrement,       \
                                              uint16_t dst_frac_gap)                                                   \
    {                                                                                                                  \
        load_cbuf_to_##side##_transpose(dst, src, index_id, repeat, src_stride, dst_gap, enable_addr_decrement,        \
                                        dst_frac_gap);                                                                 \
    }
ASCTWIN_C_L0(l0a, ca)
ASCTWIN_C_L0(l0b, cb)
#undef ASCTWIN_C_L0

ASCTWIN_API void asc_copy_l12l0b_sparse(int8_t* dst, const int8_t* src, const int8_t* index, uint16_t start_index,
                                        uint8_t repeat)
{
    using asctwin::abi::Space;
    const asctwin::abi::Load2d call =
        asctwin::load2d(asctwin::describe(dst, Space::L0B), asctwin::describe(src, Space::L1),
                        {start_index, repeat, 0, 0, 0, false, 0});
    const asctwin::abi::Tensor places = asctwin::describe(index, Space::L1);
    asctwin::abi::asctwin_load_data_sparse(&call, &places);
}

#define ASCTWIN_C_FILL(name, To)                                                                      \
    template <typename Value>                                                                         \
    ASCTWIN_API void name(void* dst, Value value, const asc_fill_value_config& config)                \
    {                                                                                                 \
        asctwin::fillAt(asctwin::apiName(#name), dst, asctwin::abi::Space::To, config.config, value); \
    }
ASCTWIN_C_FILL(asc_fill_l1, L1)
ASCTWIN_C_FILL(asc_fill_l0a, L0A)
ASCTWIN_C_FILL(asc_fill_l0b, L0B)
#undef ASCTWIN_C_FILL

#define ASCTWIN_C_MMAD(name)                                                                                        \
    template <typename Sum, typename T>                                                                             \
    ASCTWIN_API void name(Sum* c, const T* a, const T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag,    \
                          bool k_direction_align, bool c_matrix_source, bool c_matrix_init_val)                     \
    {                                                                                                               \
        mad(c, a, b, m, k, n, unit_flag, k_direction_align, c_matrix_source, c_matrix_init_val);                    \
    }                                                                                                               \
    template <typename Sum, typename T>                                                                             \
    ASCTWIN_API void name(Sum* c, const T* a, const T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t feat_offset,  \
                          uint8_t smask_offset, uint8_t unit_flag, bool k_direction_align, bool is_weight_offset,   \
                          bool c_matrix_source, bool c_matrix_init_val)                                             \
    {                                                                                                               \
        asctwin::refuseIf(feat_offset != 0 || smask_offset != 0 || is_weight_offset, "the offsets of `" #name "`"); \
        mad(c, a, b, m, k, n, unit_flag, k_direction_align, c_matrix_source, c_matrix_init_val);                    \
    }
ASCTWIN_C_MMAD(asc_mmad)
ASCTWIN_C_MMAD(asc_mmad_s4)
#undef ASCTWIN_C_MMAD

ASCTWIN_API void asc_mmad_sparse(int32_t* c, const int8_t* a, const int8_t* b, uint16_t m, uint16_t k, uint16_t n,
                                 uint8_t unit_flag, bool c_matrix_source, bool c_matrix_init_val)
{
    asctwin::multiplyAt(c, a, b, nullptr, {m, n, k, unit_flag, c_matrix_source, c_matrix_init_val}, false, true);
}

#define ASCTWIN_C_FROM_L0C(name, intrinsic)                                                                  \
    template <typename T, typename Sum>                                                                      \
    ASCTWIN_API void name(T* dst, const Sum* src, uint16_t n_size, uint16_t m_size, uint32_t dst_stride,     \
                          uint16_t src_stride, uint8_t unit_flag_mode, uint64_t quant_pre, uint8_t relu_pre, \
                          bool channel_split, bool nz2nd_en)                                                 \
    {                                                                                                        \
        intrinsic(dst, src, 0, n_size, m_size, dst_stride, src_stride, unit_flag_mode, quant_pre, relu_pre,  \
                  channel_split, nz2nd_en);                                                                  \
    }
ASCTWIN_C_FROM_L0C(asc_copy_l0c2gm, copy_matrix_cc_to_gm)
ASCTWIN_C_FROM_L0C(asc_copy_l0c2l1, copy_matrix_cc_to_cbuf)
#undef ASCTWIN_C_FROM_L0C

ASCTWIN_SYNC_FORM(asc_copy_gm2l0a)
ASCTWIN_SYNC_FORM(asc_copy_gm2l0b)
ASCTWIN_SYNC_FORM(asc_copy_gm2l1)
ASCTWIN_SYNC_FORM(asc_copy_gm2l1_nd2nz)
ASCTWIN_SYNC_FORM(asc_copy_l12gm)
ASCTWIN_SYNC_FORM(asc_copy_l12bt)
ASCTWIN_SYNC_FORM(asc_copy_l12fb)
ASCTWIN_SYNC_FORM(asc_copy_l12l0a)
ASCTWIN_SYNC_FORM(asc_copy_l12l0b)
ASCTWIN_SYNC_FORM(asc_copy_l12l0a_trans)
ASCTWIN_SYNC_FORM(asc_copy_l12l0b_trans)
ASCTWIN_SYNC_FORM(asc_copy_l12l0b_sparse)
ASCTWIN_SYNC_FORM(asc_fill_l1)
ASCTWIN_SYNC_FORM(asc_fill_l0a)
ASCTWIN_SYNC_FORM(asc_fill_l0b)
ASCTWIN_SYNC_FORM(asc_mmad)
ASCTWIN_SYNC_FORM(asc_mmad_s4)
ASCTWIN_SYNC_FORM(asc_mmad_sparse)
ASCTWIN_SYNC_FORM(asc_copy_l0c2gm)
ASCTWIN_SYNC_FORM(asc_copy_l0c2l1)

ASCTWIN_API void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
ASCTWIN_API void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
ASCTWIN_API void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
ASCTWIN_API void asc_set_mmad_direction_m() { AscendC::SetMMColumnMajor(); }
ASCTWIN_API void asc_set_mmad_direction_n() { AscendC::SetMMRowMajor(); }

// The register has the width in its low bits, so the device takes `l1_height` for the width.
ASCTWIN_API void asc_set_l13d_fmatrix(const asc_l13d_fmatrix_config& config) { set_fmatrix(config.config); }
ASCTWIN_API void asc_set_l13d_fmatrix_b(const asc_l13d_fmatrix_config& config) { set_fmatrix_b(config.config); }
ASCTWIN_API void asc_set_l13d_rpt(const asc_load3d_v2_config& config) { set_l3d_rpt(config.config); }
ASCTWIN_API void asc_set_l13d_size(uint64_t value) { set_l1_3d_size(value); }

template <typename T>
ASCTWIN_API void asc_set_l13d_padding(T value)
{
    AscendC::SetLoadDataPaddingValue(value);
}

// It takes a byte, and doubles it.
ASCTWIN_API void asc_set_l13d_padding(uint64_t value) { set_padding((value << 8) | (value & 0xff)); }

ASCTWIN_API void asc_set_l0c_copy_prequant(uint64_t config) { set_quant_pre(config); }

ASCTWIN_API void asc_set_l0c_copy_params(uint16_t nd_num, uint16_t src_nd_stride, uint16_t dst_nd_stride)
{
    AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride);
}

// Addresses are in units of 128 bytes.
ASCTWIN_API void asc_set_l0c2gm_config(uint64_t relu_pre, uint64_t quant_pre, bool enable_unit_flag)
{
    set_fpc((relu_pre & 0xff) | ((quant_pre & 0xff) << 8) | (uint64_t{enable_unit_flag} << 63));
}

ASCTWIN_API uint64_t asc_get_l0c2gm_relu() { return asctwin::abi::asctwin_fixpipe_config() & 0xff; }
ASCTWIN_API uint64_t asc_get_l0c2gm_prequant() { return (asctwin::abi::asctwin_fixpipe_config() >> 8) & 0xff; }
ASCTWIN_API uint64_t asc_get_l0c2gm_unitflag() { return asctwin::abi::asctwin_fixpipe_config() >> 63; }
