//! The framework's numbers for data types and formats. The enums of the headers are made from these lists.

use asctwin_arch::DType;

pub const FORMAT_ND: u32 = 2;

/// The name, the code, the bits (0 if they are not fixed) and the twin's type, if it has one.
const DATA_TYPES: &[(&str, u32, u32, Option<DType>)] = &[
    ("DT_FLOAT", 0, 32, Some(DType::F32)),
    ("DT_FLOAT16", 1, 16, Some(DType::F16)),
    ("DT_INT8", 2, 8, Some(DType::I8)),
    ("DT_INT32", 3, 32, Some(DType::I32)),
    ("DT_UINT8", 4, 8, Some(DType::U8)),
    ("DT_INT16", 6, 16, Some(DType::I16)),
    ("DT_UINT16", 7, 16, Some(DType::U16)),
    ("DT_UINT32", 8, 32, Some(DType::U32)),
    ("DT_INT64", 9, 64, Some(DType::I64)),
    ("DT_UINT64", 10, 64, Some(DType::U64)),
    ("DT_DOUBLE", 11, 64, Some(DType::F64)),
    ("DT_BOOL", 12, 8, Some(DType::Bool)),
    ("DT_STRING", 13, 0, None),
    ("DT_DUAL_SUB_INT8", 14, 8, None),
    ("DT_DUAL_SUB_UINT8", 15, 8, None),
    ("DT_COMPLEX64", 16, 64, None),
    ("DT_COMPLEX128", 17, 128, None),
    ("DT_QINT8", 18, 8, None),
    ("DT_QINT16", 19, 16, None),
    ("DT_QINT32", 20, 32, None),
    ("DT_QUINT8", 21, 8, None),
    ("DT_QUINT16", 22, 16, None),
    ("DT_RESOURCE", 23, 64, None),
    ("DT_STRING_REF", 24, 0, None),
    ("DT_DUAL", 25, 40, None),
    ("DT_VARIANT", 26, 64, None),
    ("DT_BF16", 27, 16, Some(DType::Bf16)),
    ("DT_UNDEFINED", 28, 0, None),
    ("DT_INT4", 29, 4, Some(DType::I4)),
    ("DT_UINT1", 30, 1, None),
    ("DT_INT2", 31, 2, None),
    ("DT_UINT2", 32, 2, None),
    ("DT_COMPLEX32", 33, 32, None),
    ("DT_HIFLOAT8", 34, 8, None),
    ("DT_FLOAT8_E5M2", 35, 8, None),
    ("DT_FLOAT8_E4M3FN", 36, 8, None),
    ("DT_FLOAT8_E8M0", 37, 8, None),
    ("DT_FLOAT6_E3M2", 38, 6, None),
    ("DT_FLOAT6_E2M3", 39, 6, None),
    ("DT_FLOAT4_E2M1", 40, 4, None),
    ("DT_FLOAT4_E1M2", 41, 4, None),
    ("DT_HIFLOAT4", 42, 4, None),
    ("DT_MAX", 43, 0, None),
];

const FORMATS: &[(&str, u32)] = &[
    ("FORMAT_NCHW", 0),
    ("FORMAT_NHWC", 1),
    ("FORMAT_ND", 2),
    ("FORMAT_NC1HWC0", 3),
    ("FORMAT_FRACTAL_Z", 4),
    ("FORMAT_NC1C0HWPAD", 5),
    ("FORMAT_NHWC1C0", 6),
    ("FORMAT_FSR_NCHW", 7),
    ("FORMAT_FRACTAL_DECONV", 8),
    ("FORMAT_C1HWNC0", 9),
    ("FORMAT_FRACTAL_DECONV_TRANSPOSE", 10),
    ("FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS", 11),
    ("FORMAT_NC1HWC0_C04", 12),
    ("FORMAT_FRACTAL_Z_C04", 13),
    ("FORMAT_CHWN", 14),
    ("FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS", 15),
    ("FORMAT_HWCN", 16),
    ("FORMAT_NC1KHKWHWC0", 17),
    ("FORMAT_BN_WEIGHT", 18),
    ("FORMAT_FILTER_HWCK", 19),
    ("FORMAT_HASHTABLE_LOOKUP_LOOKUPS", 20),
    ("FORMAT_HASHTABLE_LOOKUP_KEYS", 21),
    ("FORMAT_HASHTABLE_LOOKUP_VALUE", 22),
    ("FORMAT_HASHTABLE_LOOKUP_OUTPUT", 23),
    ("FORMAT_HASHTABLE_LOOKUP_HITS", 24),
    ("FORMAT_C1HWNCoC0", 25),
    ("FORMAT_MD", 26),
    ("FORMAT_NDHWC", 27),
    ("FORMAT_FRACTAL_ZZ", 28),
    ("FORMAT_FRACTAL_NZ", 29),
    ("FORMAT_NCDHW", 30),
    ("FORMAT_DHWCN", 31),
    ("FORMAT_NDC1HWC0", 32),
    ("FORMAT_FRACTAL_Z_3D", 33),
    ("FORMAT_CN", 34),
    ("FORMAT_NC", 35),
    ("FORMAT_DHWNC", 36),
    ("FORMAT_FRACTAL_Z_3D_TRANSPOSE", 37),
    ("FORMAT_FRACTAL_ZN_LSTM", 38),
    ("FORMAT_FRACTAL_Z_G", 39),
    ("FORMAT_RESERVED", 40),
    ("FORMAT_ALL", 41),
    ("FORMAT_NULL", 42),
    ("FORMAT_ND_RNN_BIAS", 43),
    ("FORMAT_FRACTAL_ZN_RNN", 44),
    ("FORMAT_NYUV", 45),
    ("FORMAT_NYUV_A", 46),
    ("FORMAT_NCL", 47),
    ("FORMAT_FRACTAL_Z_WINO", 48),
    ("FORMAT_C1HWC0", 49),
    ("FORMAT_FRACTAL_NZ_C0_16", 50),
    ("FORMAT_FRACTAL_NZ_C0_32", 51),
    ("FORMAT_FRACTAL_NZ_C0_2", 52),
    ("FORMAT_FRACTAL_NZ_C0_4", 53),
    ("FORMAT_FRACTAL_NZ_C0_8", 54),
    ("FORMAT_END", 55),
    ("FORMAT_MAX", 255),
];

/// Names as kernels spell them, such as `DT_FLOAT16` and `FORMAT_ND`, with their numbers.
pub fn all() -> impl Iterator<Item = (&'static str, u32)> {
    DATA_TYPES.iter().map(|&(name, code, ..)| (name, code)).chain(FORMATS.iter().copied())
}

pub fn code_of(name: &str) -> Option<u32> {
    all().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, code)| code)
}

/// `DT_UNDEFINED` for a number that is no type.
pub fn dtype_macro(code: u32) -> &'static str {
    DATA_TYPES.iter().find(|row| row.1 == code).map_or("DT_UNDEFINED", |row| row.0)
}

/// `FORMAT_RESERVED` for a number that is no format.
pub fn format_macro(code: u32) -> &'static str {
    FORMATS.iter().find(|row| row.1 == code).map_or("FORMAT_RESERVED", |row| row.0)
}

/// `None` for a type that the twin lacks.
pub fn dtype_of(code: u32) -> Option<DType> {
    DATA_TYPES.iter().find(|row| row.1 == code)?.3
}

/// 0 if they are not fixed.
pub fn bits_of(code: u32) -> u32 {
    DATA_TYPES.iter().find(|row| row.1 == code).map_or(0, |row| row.2)
}

pub fn dtype_code(dtype: DType) -> u32 {
    DATA_TYPES.iter().find(|row| row.3 == Some(dtype)).map_or(u32::MAX, |row| row.1)
}

pub fn parse_format(name: &str) -> Option<u32> {
    let name = name.trim().trim_start_matches("FORMAT_");
    code_of(&format!("FORMAT_{name}")).or_else(|| code_of(&format!("FORMAT_FRACTAL_{name}")))
}

/// The text of `asctwin/codes.h`. A format's suffix keeps its underscore, because `NULL` is a macro.
pub fn header() -> String {
    let data_type = |(name, code, bits, _): &(&str, _, _, _)| format!(" X({}, {code}, {bits})", &name["DT_".len()..]);
    let format = |(name, code): &(&str, _)| format!(" X({}, {code})", &name["FORMAT".len()..]);
    format!(
        "// Generated from the framework's codes in the Rust source.\n#pragma once\n\n\
         // X(name, code, bits)\n#define ASCTWIN_DATA_TYPES(X){}\n\n\
         // X(suffix, code)\n#define ASCTWIN_FORMATS(X){}\n",
        String::from_iter(DATA_TYPES.iter().map(data_type)),
        String::from_iter(FORMATS.iter().map(format))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_are_the_documented_ones() {
        assert_eq!([DType::F32, DType::F16, DType::I32, DType::Bf16].map(dtype_code), [0, 1, 3, 27]);
        assert_eq!((dtype_of(11), dtype_of(16)), (Some(DType::F64), None));
        assert_eq!((parse_format("nd"), parse_format("NZ"), parse_format("XY")), (Some(FORMAT_ND), Some(29), None));
    }

    #[test]
    fn a_type_of_the_twins_has_its_own_bits() {
        for (name, _, bits, dtype) in DATA_TYPES {
            assert!(dtype.is_none_or(|dtype| dtype.bits() == *bits), "{name}");
        }
    }
}
