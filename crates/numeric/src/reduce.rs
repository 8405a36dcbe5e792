//! Reductions in the device's order: a tree of neighbours, rounded to the element type at every step.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::rounding::{LARGEST_HALF, round_to_half, saturate_to, with_device_nan};

pub const REPEAT_BYTES: usize = asctwin_arch::REPEAT_BYTES as usize;
pub const MOST_LANES: usize = 128;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Max,
    Min,
}

/// The element type of a reduction, and what becomes of a result that it cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Half,
    SaturatedHalf,
    Float,
}

#[inline(always)]
fn saturate(value: f32) -> f32 {
    saturate_to(LARGEST_HALF, value)
}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a >= b || a.is_nan() { a } else { b }
}

#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a <= b || a.is_nan() { a } else { b }
}

impl Format {
    #[inline]
    pub fn size(self) -> usize {
        if self == Self::Float { 4 } else { 2 }
    }

    #[inline]
    pub fn lanes(self) -> usize {
        REPEAT_BYTES / self.size()
    }

    #[inline]
    pub fn round(self, value: f32) -> f32 {
        match self {
            Self::Half => round_to_half(value),
            Self::SaturatedHalf => saturate(round_to_half(value)),
            Self::Float => value,
        }
    }

    #[inline]
    pub fn bits(self, value: f32) -> u32 {
        let value = with_device_nan(self.round(value));
        if self == Self::Float { value.to_bits() } else { f16::from_f32(value).to_bits().into() }
    }

    /// Appends one element.
    #[inline]
    pub fn push(self, value: f32, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.bits(value).to_le_bytes()[..self.size()]);
    }
}

impl Fold {
    #[inline]
    pub fn identity(self) -> f32 {
        match self {
            Self::Sum => 0.0,
            Self::Max => f32::NEG_INFINITY,
            Self::Min => f32::INFINITY,
        }
    }

    /// A NaN wins a comparison, and the earlier of two equal values.
    #[inline]
    pub fn pair(self, format: Format, a: f32, b: f32) -> f32 {
        match self {
            Self::Sum => format.round(a + b),
            Self::Max => larger(a, b),
            Self::Min => smaller(a, b),
        }
    }

    /// Whether any of `values` would win a comparison with `best`, which came before them.
    #[inline]
    pub fn any_beats(self, best: f32, values: &[f32]) -> bool {
        let sign = if self == Self::Min { -1.0 } else { 1.0 };
        !best.is_nan() && !values.iter().fold(true, |holds, value| holds & (sign * best >= sign * value))
    }

    /// Reduces every `group` neighbours, a power of two, and gives the results, which now start `values`.
    pub fn groups(self, format: Format, values: &mut [f32], group: usize) -> &[f32] {
        match (self, format) {
            (Self::Sum, Format::Float) => tree(values, group, |a, b| a + b),
            (Self::Sum, Format::Half) => tree(values, group, |a, b| round_to_half(a + b)),
            (Self::Sum, Format::SaturatedHalf) => tree(values, group, |a, b| saturate(round_to_half(a + b))),
            (Self::Max, _) => tree(values, group, larger),
            (Self::Min, _) => tree(values, group, smaller),
        }
    }

    /// Reduces any number of values to one.
    pub fn all(self, format: Format, values: impl IntoIterator<Item = f32>) -> f32 {
        let mut values: Vec<_> = values.into_iter().collect();
        let width = values.len().next_power_of_two();
        values.resize(width, self.identity());
        self.groups(format, &mut values, width)[0]
    }
}

#[inline(always)]
fn halve<const N: usize>(values: &[f32], pair: impl Fn(f32, f32) -> f32) -> [f32; N] {
    let values = &values[..2 * N];
    let mut results = [0.0; N];
    for (at, result) in results.iter_mut().enumerate() {
        *result = pair(values[2 * at], values[2 * at + 1]);
    }
    results
}

/// The tree over a repeat of floats, whose fixed size keeps it in registers.
#[inline(always)]
fn tree_of_64(values: &[f32], pair: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let eight = halve::<8>(&halve::<16>(&halve::<32>(values, pair), pair), pair);
    let [left, right] = halve(&halve::<4>(&eight, pair), pair);
    pair(left, right)
}

#[inline(always)]
fn tree(values: &mut [f32], mut group: usize, pair: impl Fn(f32, f32) -> f32 + Copy) -> &[f32] {
    const WIDTH: usize = 8;
    let mut len = values.len();
    while group >= 64 {
        (len, group) = (len / 64, group / 64);
        for at in 0..len {
            values[at] = tree_of_64(&values[64 * at..], pair);
        }
    }
    for _ in 0..group.ilog2() {
        len /= 2;
        let whole = len - len % WIDTH;
        for at in (0..whole).step_by(WIDTH) {
            let results = halve::<WIDTH>(&values[2 * at..], pair);
            values[at..][..WIDTH].copy_from_slice(&results);
        }
        for at in whole..len {
            values[at] = pair(values[2 * at], values[2 * at + 1]);
        }
    }
    &values[..len]
}

/// Widens one repeat into the first `format.lanes()` of `out`. Lanes that `mask` leaves out become `identity`.
#[inline]
pub fn widen_repeat(format: Format, bytes: &[u8], mask: u128, identity: f32, out: &mut [f32]) {
    let out = &mut out[..format.lanes()];
    if format == Format::Float {
        bytemuck::cast_slice_mut(out).copy_from_slice(bytes);
    } else {
        bytemuck::pod_read_unaligned::<[f16; MOST_LANES]>(bytes).convert_to_f32_slice(out);
    }
    let mut off = !mask & (u128::MAX >> (MOST_LANES - out.len()));
    while off != 0 {
        let first = off.trailing_zeros();
        let count = (off >> first).trailing_ones();
        out[first as usize..][..count as usize].fill(identity);
        off &= u128::MAX.checked_shl(first + count).unwrap_or(0);
    }
}

/// The first enabled lane that holds `extreme`.
pub fn position(lanes: &[f32], mask: u128, extreme: f32) -> u32 {
    let holds = |value: f32| value == extreme || (value.is_nan() && extreme.is_nan());
    (0..lanes.len()).find(|&lane| holds(lanes[lane]) && mask >> lane & 1 == 1).unwrap_or(0) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_half_type_around_every_half() {
        for bits in 0..=u16::MAX {
            let exact = f16::from_bits(bits).to_f32().to_bits();
            for step in [0, 1, 0xfff, 0x1000, 0x1001, 0x1fff] {
                let value = f32::from_bits(exact | step);
                let (ours, theirs) = (round_to_half(value), f16::from_f32(value).to_f32());
                assert!(ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_nan()), "{value}");
            }
        }
    }

    fn recursive_sum(values: &[f16]) -> f16 {
        match values {
            [one] => *one,
            _ => recursive_sum(&values[..values.len() / 2]) + recursive_sum(&values[values.len() / 2..]),
        }
    }

    #[test]
    fn sums_of_halves_round_at_every_step_of_the_tree() {
        let halves: Vec<_> = (0..512u32).map(|i| f16::from_f32((i * 7919 % 1013) as f32 / 3.7 - 99.0)).collect();
        for group in [2, 16, 64, 128, 512] {
            let mut values: Vec<_> = halves.iter().map(|half| half.to_f32()).collect();
            let expected: Vec<_> = halves.chunks(group).map(|group| recursive_sum(group).to_f32()).collect();
            assert_eq!(Fold::Sum.groups(Format::Half, &mut values, group), expected);
        }
    }

    #[test]
    fn a_partial_sum_overflows_or_saturates() {
        let values = [60000.0, 60000.0, -30000.0, 100.0];
        assert_eq!(Fold::Sum.groups(Format::Half, &mut values.clone(), 4), [f32::INFINITY]);
        assert_eq!(Fold::Sum.groups(Format::SaturatedHalf, &mut values.clone(), 4), [35584.0]);
    }

    #[test]
    fn a_nan_wins_wherever_it_stands() {
        for (fold, at) in [(Fold::Max, 0), (Fold::Max, 13), (Fold::Min, 6), (Fold::Min, 31)] {
            let mut values = [1.0; 32];
            values[at] = f32::NAN;
            assert_eq!(position(&values, u128::MAX, f32::NAN), at as u32);
            assert!(fold.groups(Format::Float, &mut values, 32)[0].is_nan());
        }
    }
}
