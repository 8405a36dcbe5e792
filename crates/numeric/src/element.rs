//! Elements in memory, to and from the floats and integers that arithmetic is done in. No slice needs to be aligned.

use asctwin_arch::{DType, Rounding};

use crate::elementary::INTEGER_SHIFTER;
use crate::rounding::{LARGEST_BFLOAT, LARGEST_HALF, Round, saturate_to};
use crate::simd::{narrow_to_halves, tuned, widen_halves};

/// What becomes of a result that its type cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow {
    /// Half and bfloat16 results stop at the largest value, instead of giving infinity.
    pub saturate: bool,
    /// Integer arithmetic stops at the largest value, instead of wrapping.
    pub saturate_integers: bool,
    /// Casts to an integer type stop at the largest value, instead of keeping the low bits. Infinity always stops there.
    pub saturate_casts: bool,
}

impl Default for Overflow {
    fn default() -> Self {
        Self { saturate: false, saturate_integers: false, saturate_casts: true }
    }
}

#[inline(always)]
pub(crate) fn decode<const N: usize, T>(bytes: &[u8], out: &mut [T], value: impl Fn([u8; N]) -> T) {
    for (out, element) in out.iter_mut().zip(bytes.as_chunks().0) {
        *out = value(*element);
    }
}

#[inline(always)]
pub(crate) fn encode<const N: usize, T: Copy>(values: &[T], out: &mut [u8], element: impl Fn(T) -> [u8; N]) {
    for (out, value) in out.as_chunks_mut().0.iter_mut().zip(values) {
        *out = element(*value);
    }
}

#[inline(always)]
pub(crate) fn update<T: Copy>(values: &mut [T], change: impl Fn(T) -> T) {
    for value in values {
        *value = change(*value);
    }
}

/// The elements of a type, in memory. `bool` and opaque bytes count as `uint8_t`.
pub trait Element: Copy {
    /// The smallest and the largest value of an integer type, as far as `i64` holds them.
    fn limits(self) -> (i64, i64);

    /// The scalar whose bytes are the low ones of `bits`.
    fn scalar(self, bits: u64) -> f64;

    /// Doubles, and integers of more than 24 bits, round to the nearest float.
    fn read_floats(self, bytes: &[u8], out: &mut [f32]);

    /// The values of these bytes: themselves if they are aligned floats, otherwise in `buffer`.
    fn floats<'a>(self, bytes: &'a [u8], buffer: &'a mut [f32]) -> &'a [f32];

    /// Rounds `values` to this type and stores them. It spoils `values`.
    fn write_floats(self, values: &mut [f32], out: &mut [u8], rounding: Rounding, overflow: Overflow);

    /// The elements of an integer type of at least 8 bits.
    fn read_integers(self, bytes: &[u8], out: &mut [i64]);

    /// Stores the low bits of `integer` of each value.
    fn write_integers_of<T: Copy>(self, values: &[T], out: &mut [u8], integer: impl Fn(T) -> i64);
}

impl Element for DType {
    #[inline]
    fn limits(self) -> (i64, i64) {
        let unused = 64 - self.bits();
        match self {
            Self::Bool | Self::Opaque | Self::U8 | Self::U16 | Self::U32 => (0, (u64::MAX >> unused) as i64),
            Self::U64 => (0, i64::MAX),
            _ => (i64::MIN >> unused, i64::MAX >> unused),
        }
    }

    fn scalar(self, bits: u64) -> f64 {
        let bytes = bits.to_le_bytes();
        if self.is_float() {
            let mut value = [0.0];
            self.read_floats(&bytes[self.byte_range(0, 1)], &mut value);
            return value[0].into();
        }
        let mut value = [0];
        self.read_integers(&bytes, &mut value);
        value[0] as f64
    }

    fn read_floats(self, bytes: &[u8], out: &mut [f32]) {
        if self == Self::F16 {
            return widen_halves(bytes.as_chunks().0, out);
        }
        tuned(
            #[inline(always)]
            || match self {
                Self::I4 => {
                    let pair = |[byte]: [u8; 1]| [f32::from((byte << 4) as i8 >> 4), f32::from(byte as i8 >> 4)];
                    decode(bytes, out.as_chunks_mut().0, pair);
                }
                Self::I8 => decode(bytes, out, |bytes| i8::from_le_bytes(bytes).into()),
                Self::Bool | Self::Opaque | Self::U8 => decode(bytes, out, |bytes| u8::from_le_bytes(bytes).into()),
                Self::I16 => decode(bytes, out, |bytes| i16::from_le_bytes(bytes).into()),
                Self::U16 => decode(bytes, out, |bytes| u16::from_le_bytes(bytes).into()),
                Self::I32 => decode(bytes, out, |bytes| i32::from_le_bytes(bytes) as f32),
                Self::U32 => decode(bytes, out, |bytes| u32::from_le_bytes(bytes) as f32),
                Self::I64 => decode(bytes, out, |bytes| i64::from_le_bytes(bytes) as f32),
                Self::U64 => decode(bytes, out, |bytes| u64::from_le_bytes(bytes) as f32),
                Self::F64 => decode(bytes, out, |bytes| f64::from_le_bytes(bytes) as f32),
                Self::Bf16 => decode(bytes, out, |bytes| f32::from_bits(u32::from(u16::from_le_bytes(bytes)) << 16)),
                Self::F16 | Self::F32 => decode(bytes, out, f32::from_le_bytes),
            },
        );
    }

    #[inline]
    fn floats<'a>(self, bytes: &'a [u8], buffer: &'a mut [f32]) -> &'a [f32] {
        if let (Self::F32, Ok(floats)) = (self, bytemuck::try_cast_slice(bytes)) {
            return floats;
        }
        let buffer = &mut buffer[..bytes.len() * 8 / self.bits() as usize];
        self.read_floats(bytes, buffer);
        buffer
    }

    fn write_floats(self, values: &mut [f32], out: &mut [u8], rounding: Rounding, overflow: Overflow) {
        tuned(
            #[inline(always)]
            || match self {
                Self::F32 => encode(values, out, f32::to_le_bytes),
                Self::F64 => encode(values, out, |value| f64::from(value).to_le_bytes()),
                Self::F16 => {
                    if !rounding.is_nearest_even() {
                        update(values, |value| rounding.to_half(value));
                    }
                    if overflow.saturate {
                        update(values, |value| saturate_to(LARGEST_HALF, value));
                    }
                    narrow_to_halves(values, out.as_chunks_mut().0);
                }
                Self::Bf16 => {
                    if overflow.saturate {
                        update(values, |value| saturate_to(LARGEST_BFLOAT, value));
                    }
                    match rounding {
                        Rounding::Rint => encode(values, out, |x| Rounding::Rint.to_bfloat_bits(x).to_le_bytes()),
                        mode => encode(values, out, |x| mode.to_bfloat_bits(x).to_le_bytes()),
                    }
                }
                _ => {
                    round_to_integers(values, rounding);
                    write_integral(self, values, out, overflow.saturate_casts);
                }
            },
        );
    }

    #[inline(always)]
    fn read_integers(self, bytes: &[u8], out: &mut [i64]) {
        match self {
            Self::I4 | Self::I8 => decode(bytes, out, |bytes| i8::from_le_bytes(bytes).into()),
            Self::Bool | Self::Opaque | Self::U8 => decode(bytes, out, |bytes| u8::from_le_bytes(bytes).into()),
            Self::I16 => decode(bytes, out, |bytes| i16::from_le_bytes(bytes).into()),
            Self::U16 | Self::F16 | Self::Bf16 => decode(bytes, out, |bytes| u16::from_le_bytes(bytes).into()),
            Self::I32 => decode(bytes, out, |bytes| i32::from_le_bytes(bytes).into()),
            Self::U32 | Self::F32 => decode(bytes, out, |bytes| u32::from_le_bytes(bytes).into()),
            Self::I64 | Self::U64 | Self::F64 => decode(bytes, out, i64::from_le_bytes),
        }
    }

    #[inline(always)]
    fn write_integers_of<T: Copy>(self, values: &[T], out: &mut [u8], integer: impl Fn(T) -> i64) {
        match self.bits() {
            4 => encode(values.as_chunks().0, out, |[low, high]| [(integer(low) & 15 | integer(high) << 4) as u8]),
            8 => encode(values, out, |value| [integer(value) as u8]),
            16 => encode(values, out, |value| (integer(value) as u16).to_le_bytes()),
            32 => encode(values, out, |value| (integer(value) as u32).to_le_bytes()),
            _ => encode(values, out, |value| integer(value).to_le_bytes()),
        }
    }
}

#[inline(always)]
fn write_integral(dtype: DType, values: &[f32], out: &mut [u8], saturate: bool) {
    let (lowest, highest) = dtype.limits();
    let (lowest_float, highest_float) = (lowest as f32, highest as f32);
    let short = |value: f32| {
        let value = if value.is_nan() { 0.0 } else { value.max(lowest_float).min(highest_float) };
        (value + INTEGER_SHIFTER).to_bits()
    };
    match dtype {
        DType::I8 | DType::U8 if saturate => encode(values, out, |value| [short(value) as u8]),
        DType::I16 | DType::U16 if saturate => encode(values, out, |value| (short(value) as u16).to_le_bytes()),
        DType::I32 if saturate => encode(values, out, |value| (value as i32).to_le_bytes()),
        _ if saturate => dtype.write_integers_of(values, out, |value| (value as i64).clamp(lowest, highest)),
        _ => dtype.write_integers_of(values, out, |value| match value {
            f32::INFINITY => highest,
            f32::NEG_INFINITY => lowest,
            _ if value.abs() < 2e30 => value as i128 as i64,
            // No bit of a float above 2^100 lies in the low 64.
            _ => 0,
        }),
    }
}

/// A loop for each common mode, since one that asks for the mode at every element does not vectorise.
#[inline(always)]
pub(crate) fn round_to_integers(values: &mut [f32], rounding: Rounding) {
    match rounding {
        Rounding::None | Rounding::Rint => update(values, |value| Rounding::Rint.to_integer(value)),
        Rounding::Floor => update(values, |value| Rounding::Floor.to_integer(value)),
        Rounding::Ceil => update(values, |value| Rounding::Ceil.to_integer(value)),
        Rounding::Round => update(values, |value| Rounding::Round.to_integer(value)),
        Rounding::Trunc => update(values, |value| Rounding::Trunc.to_integer(value)),
        mode => update(values, |value| mode.to_integer(value)),
    }
}
