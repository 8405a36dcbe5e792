//! The rounding modes, one value at a time and with no branch on the value, so that loops over them vectorise.

use asctwin_arch::Rounding;

/// The device's arithmetic gives one NaN, `0x7fffffff`, whatever NaN went in. As a half or a bfloat16 it is `0x7fff`.
#[inline(always)]
pub fn with_device_nan(value: f32) -> f32 {
    // On the bits, because the optimiser takes one NaN to be as good as another.
    let ones = u32::from(value.is_nan()).wrapping_neg();
    f32::from_bits(value.to_bits() & !ones | ones >> 1)
}

pub const LARGEST_HALF: f32 = 65504.0;
pub const LARGEST_BFLOAT: f32 = f32::from_bits(0x7f7f_0000);

pub trait Round: Copy {
    fn to_integer(self, value: f32) -> f32;

    /// The half that this mode gives, as a float.
    fn to_half(self, value: f32) -> f32;

    /// The bits of the `bfloat16_t` that this mode gives.
    fn to_bfloat_bits(self, value: f32) -> u16;

    /// The float that this mode gives, for a value in the range of normal floats, or 0.
    fn to_float(self, value: f64) -> f32;
}

impl Round for Rounding {
    #[inline(always)]
    fn to_integer(self, value: f32) -> f32 {
        match self {
            Self::None | Self::Rint | Self::Hybrid => value.round_ties_even(),
            Self::Floor => value.floor(),
            Self::Ceil => value.ceil(),
            Self::Round => value.round(),
            Self::Trunc => value.trunc(),
            Self::Odd => {
                let odd = ((value.abs() * 0.5).floor() * 2.0 + 1.0).copysign(value);
                if value.trunc() == value { value } else { odd }
            }
        }
    }

    #[inline(always)]
    fn to_half(self, value: f32) -> f32 {
        let last_place = f32::from_bits(half_exponent(value) - (10 << 23));
        let rounded = self.to_integer(value / last_place) * last_place;
        let stays_finite = match self {
            Self::Floor => value > 0.0,
            Self::Ceil => value < 0.0,
            mode => matches!(mode, Self::Trunc | Self::Odd),
        };
        let overflow = if stays_finite && value.is_finite() { LARGEST_HALF } else { f32::INFINITY };
        if rounded.abs() > LARGEST_HALF { overflow.copysign(value) } else { rounded }
    }

    #[inline(always)]
    fn to_bfloat_bits(self, value: f32) -> u16 {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(increment(self, value < 0.0, bits, 16));
        (if value.is_nan() { bits | 1 << 22 } else { rounded } >> 16) as u16
    }

    #[inline(always)]
    fn to_float(self, value: f64) -> f32 {
        const DROPPED: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
        let bits = value.to_bits();
        let rounded = bits + u64::from(increment(self, value < 0.0, bits as u32, DROPPED));
        f64::from_bits(rounded >> DROPPED << DROPPED) as f32
    }
}

/// What to add to a magnitude before its last `dropped` bits are cut off.
#[inline(always)]
fn increment(mode: Rounding, negative: bool, bits: u32, dropped: u32) -> u32 {
    let (half, is_odd) = (1 << (dropped - 1), bits >> dropped & 1);
    let away_if = |away: bool| if away { 2 * half - 1 } else { 0 };
    match mode {
        Rounding::None | Rounding::Rint | Rounding::Hybrid => half - 1 + is_odd,
        Rounding::Floor => away_if(negative),
        Rounding::Ceil => away_if(!negative),
        Rounding::Round => half,
        Rounding::Trunc => 0,
        Rounding::Odd => away_if(is_odd == 0),
    }
}

/// The bits of the power of two that a half's exponent gives this value.
#[inline(always)]
fn half_exponent(value: f32) -> u32 {
    ((value.to_bits() & 0x7f80_0000) as i32).clamp((127 - 14) << 23, (127 + 15) << 23) as u32
}

/// The nearest half, ties to even. Adding a power of two whose last place is the half's does it without a branch.
#[inline(always)]
pub fn round_to_half(value: f32) -> f32 {
    let shifter = f32::from_bits(half_exponent(value) + (13 << 23));
    let rounded = (value.abs() + shifter) - shifter;
    (if rounded > LARGEST_HALF { f32::INFINITY } else { rounded }).copysign(value)
}

/// Saturation mode: NaN becomes 0, and infinity the largest value.
#[inline(always)]
pub fn saturate_to(largest: f32, value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.max(-largest).min(largest) }
}
