//! Element types: their names, and their values as numbers.

use anyhow::{Result, anyhow};
use asctwin_arch::DType;
use half::{bf16, f16};

/// The first name of each is the one that we print.
const NAMES: &[(DType, &[&str])] = &[
    (DType::F16, &["float16", "fp16", "half", "f16"]),
    (DType::Bf16, &["bfloat16", "bf16"]),
    (DType::F32, &["float32", "float", "fp32", "f32"]),
    (DType::F64, &["float64", "double", "fp64", "f64"]),
    (DType::I4, &["int4", "int4b"]),
    (DType::I8, &["int8"]),
    (DType::I16, &["int16"]),
    (DType::I32, &["int32", "int"]),
    (DType::I64, &["int64"]),
    (DType::U8, &["uint8"]),
    (DType::U16, &["uint16"]),
    (DType::U32, &["uint32"]),
    (DType::U64, &["uint64"]),
    (DType::Bool, &["bool"]),
];

/// Takes the spellings of NumPy, PyTorch, C and the graph engine, in any case.
pub fn parse_dtype(text: &str) -> Result<DType> {
    let lower = text.trim().to_ascii_lowercase();
    let name = lower.rsplit(['.', ':']).next().unwrap_or_default().trim_start_matches("dt_").trim_end_matches("_t");
    NAMES.iter().find(|(_, names)| names.contains(&name)).map(|(dtype, _)| *dtype).ok_or_else(|| {
        let known: Vec<_> = NAMES.iter().map(|(_, names)| names[0]).collect();
        anyhow!("unknown dtype `{text}`; the known ones are {}", known.join(", "))
    })
}

pub fn dtype_name(dtype: DType) -> &'static str {
    NAMES.iter().find(|(known, _)| *known == dtype).map_or("bytes", |(_, names)| names[0])
}

fn bits_at(dtype: DType, bytes: &[u8], index: usize) -> u64 {
    if dtype == DType::I4 {
        return u64::from(bytes[index / 2] >> (index % 2 * 4) & 0xF);
    }
    let size = dtype.size() as usize;
    bytes[index * size..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The exact value of an integer element.
pub(crate) fn integer_at(dtype: DType, bytes: &[u8], index: usize) -> i128 {
    let bits = bits_at(dtype, bytes, index);
    let spare = 64 - dtype.bits();
    match dtype {
        DType::I4 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => i128::from((bits << spare) as i64 >> spare),
        DType::Bool => i128::from(bits != 0),
        _ => i128::from(bits),
    }
}

pub(crate) fn number_at(dtype: DType, bytes: &[u8], index: usize) -> f64 {
    match dtype {
        DType::F16 => f16::from_bits(bits_at(dtype, bytes, index) as u16).to_f64(),
        DType::Bf16 => bf16::from_bits(bits_at(dtype, bytes, index) as u16).to_f64(),
        DType::F32 => f32::from_bits(bits_at(dtype, bytes, index) as u32).into(),
        DType::F64 => f64::from_bits(bits_at(dtype, bytes, index)),
        _ => integer_at(dtype, bytes, index) as f64,
    }
}

/// Stores an integer, wrapping it, into zeroed bytes.
pub(crate) fn put_integer(dtype: DType, bytes: &mut [u8], index: usize, value: i128) {
    let size = dtype.size() as usize;
    match dtype {
        DType::I4 => bytes[index / 2] |= (value as u8 & 0xF) << (index % 2 * 4),
        DType::Bool => bytes[index] = u8::from(value != 0),
        _ => bytes[index * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]),
    }
}

/// Stores the nearest value of the type into zeroed bytes.
pub(crate) fn put_number(dtype: DType, bytes: &mut [u8], index: usize, value: f64) {
    // `from_f64` drops the low bits of a double first, and so takes a value just past a tie for the tie.
    let nearest = || {
        let gap = ulp(dtype, value);
        (value / gap).round_ties_even() * gap
    };
    let bits = match dtype {
        DType::F16 => f16::from_f64(nearest()).to_bits().into(),
        DType::Bf16 => bf16::from_f64(nearest()).to_bits().into(),
        DType::F32 => (value as f32).to_bits().into(),
        DType::F64 => value.to_bits().into(),
        _ => value.round_ties_even() as i128,
    };
    put_integer(dtype, bytes, index, bits);
}

/// The gap between neighbouring values of the type around `value`.
pub(crate) fn ulp(dtype: DType, value: f64) -> f64 {
    let (fraction_bits, least_exponent) = match dtype {
        DType::F16 => (10, -14),
        DType::Bf16 => (7, -126),
        DType::F32 => (23, -126),
        DType::F64 => (52, -1022),
        _ => return 1.0,
    };
    let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
    f64::from(exponent.max(least_exponent) - fraction_bits).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_names_the_type() {
        for name in ["fp16", "float16", "Half", "DT_FLOAT16", "ge::DT_FLOAT16", "torch.float16", " np.float16 "] {
            assert_eq!(parse_dtype(name).unwrap(), DType::F16, "{name}");
        }
        assert_eq!(parse_dtype("bfloat16_t").unwrap(), DType::Bf16);
        assert!(parse_dtype("float17").unwrap_err().to_string().contains("bfloat16"));
    }

    #[test]
    fn a_double_is_rounded_only_once() {
        let stored = |dtype, value| {
            let mut bytes = [0; 2];
            put_number(dtype, &mut bytes, 0, value);
            u16::from_le_bytes(bytes)
        };
        let little = 2f64.powi(-40);
        for (dtype, tie, one) in [(DType::F16, 1.0 + 1.0 / 2048.0, 0x3c00), (DType::Bf16, 1.0 + 1.0 / 256.0, 0x3f80)] {
            assert_eq!([tie, tie + little].map(|value| stored(dtype, value)), [one, one + 1], "{dtype}");
        }
        let edges = [65520.0 - 1e-6, 65520.0, f64::MAX, f64::NEG_INFINITY, -little, 2f64.powi(-25) + little];
        assert_eq!(edges.map(|value| stored(DType::F16, value)), [0x7bff, 0x7c00, 0x7c00, 0xfc00, 0x8000, 1]);
    }

    #[test]
    fn the_gap_follows_the_exponent_down_to_the_subnormals() {
        assert_eq!(ulp(DType::F16, 1.5), f64::from(f16::EPSILON));
        assert_eq!(ulp(DType::F16, 2048.0), 2.0);
        assert_eq!(ulp(DType::F16, 0.0), f16::from_bits(1).to_f64());
        assert_eq!(ulp(DType::F32, -1.0), f64::from(f32::EPSILON));
    }
}
