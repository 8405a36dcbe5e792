//! The high-level quantisations, with the roundings between their steps.

use asctwin_arch::{DType, Rounding};

use crate::element::{Element, Overflow};
use crate::lanes::{CHUNK, Second, chunks, combine};
use crate::rounding::round_to_half as half;
use crate::simd::tuned;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `src * scale + offset`, every step in half.
    Quantise,
    /// `src * scale`, in float.
    Dequantise,
    /// `(src + offset) * scale`: in half for a half result, and otherwise in float.
    AntiQuantise,
}

#[derive(Clone, Copy, Debug)]
pub struct QuantisationKernel {
    pub formula: Formula,
    pub dst: DType,
    pub src: DType,
    /// Of the scale and the offset.
    pub factors: DType,
    pub overflow: Overflow,
}

impl QuantisationKernel {
    /// A scale or an offset that is not a scalar has an element for each of `src`.
    pub fn run(&self, dst: &mut [u8], src: &[u8], scale: Second, offset: Second) {
        let (mut values, mut scales, mut offsets) =
            ([0.0; CHUNK], scale.splat(self.factors), offset.splat(self.factors));
        for (start, count) in chunks(self.src, src) {
            let values = &mut values[..count];
            self.src.read_floats(&src[self.src.byte_range(start, count)], values);
            let scales = scale.floats(self.factors, start, count, &mut scales);
            self.apply(values, scales, offset.floats(self.factors, start, count, &mut offsets));
            self.dst.write_floats(values, &mut dst[self.dst.byte_range(start, count)], Rounding::Rint, self.overflow);
        }
    }

    fn apply(&self, values: &mut [f32], scales: &[f32], offsets: &[f32]) {
        tuned(
            #[inline(always)]
            || match self.formula {
                Formula::Quantise => combine(values, scales, offsets, |scale, offset, x| {
                    half(half(half(x) * half(scale)) + half(offset))
                }),
                Formula::Dequantise => combine(values, scales, offsets, |scale, _, x| x * scale),
                Formula::AntiQuantise if self.dst == DType::F16 => {
                    combine(values, scales, offsets, |scale, offset, x| half(x + offset) * scale)
                }
                Formula::AntiQuantise => combine(values, scales, offsets, |scale, offset, x| (x + offset) * scale),
            },
        );
    }
}
