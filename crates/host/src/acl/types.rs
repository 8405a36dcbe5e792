//! Data types.

use half::f16;

/// ACL knows no infinity and no NaN: it takes the highest exponent as any other.
#[unsafe(no_mangle)]
pub extern "C" fn aclFloat16ToFloat(bits: u16) -> f32 {
    const EXPONENT_STEP: u16 = 1 << 10;
    match f16::from_bits(bits) {
        finite if finite.is_finite() => finite.to_f32(),
        _ => 2.0 * f16::from_bits(bits - EXPONENT_STEP).to_f32(),
    }
}

/// It saturates, and a NaN does too.
#[unsafe(no_mangle)]
pub extern "C" fn aclFloatToFloat16(value: f32) -> u16 {
    f16::from_f32(value.abs().min(f16::MAX.into()).copysign(value)).to_bits()
}

/// By the numbers of `aclDataType`.
fn bits_of(data_type: i32) -> u64 {
    match data_type {
        -1 | 13 => 0,
        30 => 1,
        29 | 40 | 41 => 4,
        38 | 39 => 6,
        2 | 4 | 12 | 34..=37 => 8,
        1 | 6 | 7 | 27 => 16,
        0 | 3 | 8 | 33 => 32,
        17 => 128,
        _ => 64,
    }
}

pub fn bytes_of(data_type: i32, count: u64) -> u64 {
    count.saturating_mul(bits_of(data_type)).div_ceil(8)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclDataTypeSize(data_type: i32) -> usize {
    match data_type {
        // ACL has no entry for the floats of 6 and 4 bits, and answers as for any type that it does not know.
        38..=41 => size_of::<u64>(),
        _ => bytes_of(data_type, 1) as usize,
    }
}
