//! Conversions between element types, and those that also scale.

use asctwin_arch::{DType, Rounding};
use bytemuck::{try_cast_slice, try_cast_slice_mut};

use super::{CHUNK, chunks};
use crate::element::{Element, Overflow, encode, round_to_integers, update};
use crate::rounding::{Round, with_device_nan};
use crate::simd::{narrow_to_halves, tuned};

/// From float to float it rounds to an integer. Integers of 32 and 64 bits go to float or to another integer.
pub fn cast(to: DType, dst: &mut [u8], from: DType, src: &[u8], rounding: Rounding, overflow: Overflow) {
    convert(to, dst, from, src, rounding, overflow);
    if from.is_float() {
        tuned(
            #[inline(always)]
            || unify_nans(to, dst),
        );
    }
}

#[inline(always)]
fn unify_nans(element: DType, bytes: &mut [u8]) {
    const MAGNITUDE: u16 = 0x7fff;
    let infinity = match element {
        DType::F16 => 0x7c00,
        DType::Bf16 => 0x7f80,
        DType::F32 => {
            return update(bytes.as_chunks_mut().0, |bytes| with_device_nan(f32::from_le_bytes(bytes)).to_le_bytes());
        }
        _ => return,
    };
    update(bytes.as_chunks_mut().0, |bytes| {
        let bits = u16::from_le_bytes(bytes);
        (if bits & MAGNITUDE > infinity { MAGNITUDE } else { bits }).to_le_bytes()
    });
}

fn convert(to: DType, dst: &mut [u8], from: DType, src: &[u8], rounding: Rounding, overflow: Overflow) {
    let reading_rounds = from == DType::F32 || from.bits() > 16 && !rounding.is_nearest_even();
    if let (DType::F32, false, Ok(dst)) = (to, reading_rounds, try_cast_slice_mut(dst)) {
        return from.read_floats(src, dst);
    }
    if let (DType::F16, DType::F32, Ok(src)) = (to, from, try_cast_slice(src))
        && rounding.is_nearest_even()
        && !overflow.saturate
    {
        return narrow_to_halves(src, dst.as_chunks_mut().0);
    }
    if !from.is_float() && from.bits() > 16 {
        return cast_long_integers(to, dst, from, src, rounding, overflow);
    }
    let mut values = [0.0; CHUNK];
    for (start, count) in chunks(from, src) {
        let values = &mut values[..count];
        from.read_floats(&src[from.byte_range(start, count)], values);
        if from == to {
            tuned(
                #[inline(always)]
                || {
                    round_to_integers(values, rounding);
                    // The device turns -0 into +0.
                    update(values, |value| value + 0.0);
                },
            );
        }
        to.write_floats(values, &mut dst[to.byte_range(start, count)], rounding, overflow);
    }
}

fn cast_long_integers(to: DType, dst: &mut [u8], from: DType, src: &[u8], rounding: Rounding, overflow: Overflow) {
    let (lowest, highest) = if overflow.saturate_casts { to.limits() } else { DType::I64.limits() };
    let mut values = [0; CHUNK];
    tuned(
        #[inline(always)]
        || {
            for (start, count) in chunks(from, src) {
                from.read_integers(&src[from.byte_range(start, count)], &mut values);
                let (values, dst) = (&values[..count], &mut dst[to.byte_range(start, count)]);
                let are_exact =
                    || values.iter().fold(0, |bits, value| bits | value.unsigned_abs()) < 1 << f32::MANTISSA_DIGITS;
                if to == DType::F32 && are_exact() {
                    encode(values, dst, |value| (value as i32 as f32).to_le_bytes());
                } else if to == DType::F32 {
                    encode(values, dst, |value| rounding.to_float(sticky_double(value)).to_le_bytes());
                } else {
                    to.write_integers_of(values, dst, |value| value.max(lowest).min(highest));
                }
            }
        },
    );
}

/// A double that rounds to a float as the integer does: the bits that it cannot hold leave a 1 behind.
#[inline(always)]
fn sticky_double(value: i64) -> f64 {
    const LOW: i64 = (1 << 11) - 1;
    let is_exact = value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS || value & LOW == 0;
    (if is_exact { value } else { value & !LOW | (LOW + 1) }) as f64
}

/// Scales `int32_t` to half. With a second source it is `AddDeqRelu`.
pub fn dequantise_to_halves(dst: &mut [u8], a: &[u8], b: Option<&[u8]>, scale: f32, overflow: Overflow) {
    let (mut sums, mut addends, mut values) = ([0; CHUNK], [0; CHUNK], [0.0; CHUNK]);
    let lowest = if b.is_some() { 0.0 } else { f32::NEG_INFINITY };
    for (start, count) in chunks(DType::I32, a) {
        let bytes = DType::I32.byte_range(start, count);
        DType::I32.read_integers(&a[bytes.clone()], &mut sums);
        if let Some(b) = b {
            DType::I32.read_integers(&b[bytes], &mut addends);
        }
        let values = &mut values[..count];
        for (value, (a, b)) in values.iter_mut().zip(sums.iter().zip(&addends)) {
            let scaled = (a + b) as i32 as f32 * scale;
            *value = if scaled <= lowest { lowest } else { with_device_nan(scaled) };
        }
        DType::F16.write_floats(values, &mut dst[DType::F16.byte_range(start, count)], Rounding::Rint, overflow);
    }
}

/// How `int16_t` becomes a byte, in the 64 bits that the device keeps it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteScale(pub u64);

impl ByteScale {
    pub fn new(scale: f32, offset: i16, signed: bool) -> Self {
        Self(u64::from(scale.to_bits()) | (offset as u64 & 0x1ff) << 37 | u64::from(signed) << 46)
    }

    fn apply(self, value: i16) -> u8 {
        // The device reads 10 bits of the scale's fraction.
        let scale = f32::from_bits(self.0 as u32 & !0x1fff);
        let offset = (self.0 << 18) as i64 >> 55;
        let result = (f64::from(value) * f64::from(scale) + offset as f64).round_ties_even();
        if self.0 >> 46 & 1 == 1 { result as i8 as u8 } else { result as u8 }
    }
}

/// Each element takes the next of `scales`.
pub fn dequantise_to_bytes(dst: &mut [u8], src: &[u8], scales: impl Iterator<Item = ByteScale>) {
    for ((dst, src), scale) in dst.iter_mut().zip(src.as_chunks().0).zip(scales) {
        *dst = scale.apply(i16::from_le_bytes(*src));
    }
}
