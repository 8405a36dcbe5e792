//! Lane-wise arithmetic. Elements are widened a chunk at a time, worked on as floats or integers, and narrowed again.

mod bits;
mod cast;
mod float;
mod formulas;
mod integer;
#[cfg(test)]
mod tests;

use asctwin_arch::{DType, LaneFlow, LaneOp};

pub use self::bits::{Comparison, compare, fill, select};
pub use self::cast::{ByteScale, cast, dequantise_to_bytes, dequantise_to_halves};
pub use self::formulas::exact;
use crate::element::{Element, Overflow};

/// The lanes that are widened at once.
pub(crate) const CHUNK: usize = 256;

/// The second source.
#[derive(Clone, Copy, Debug)]
pub enum Second<'a> {
    Elements(&'a [u8]),
    /// The bits of one element, for every lane.
    Scalar(u64),
}

impl<'a> Second<'a> {
    /// The buffer for `floats`.
    #[inline]
    pub(crate) fn splat(self, element: DType) -> [f32; CHUNK] {
        [if let Self::Scalar(bits) = self { element.scalar(bits) as f32 } else { 0.0 }; CHUNK]
    }

    /// The values of one chunk.
    #[inline]
    pub(crate) fn floats<'b>(self, element: DType, start: usize, count: usize, buffer: &'b mut [f32]) -> &'b [f32]
    where
        'a: 'b,
    {
        match self {
            Self::Elements(bytes) => element.floats(&bytes[element.byte_range(start, count)], buffer),
            Self::Scalar(_) => &buffer[..count],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub op: LaneOp,
    pub dst: DType,
    pub src: DType,
    pub overflow: Overflow,
    /// Gives true reciprocals, where the device has only estimates.
    pub exact_reciprocals: bool,
}

impl Kernel {
    /// All operands hold the same number of elements.
    pub fn run(&self, dst: &mut [u8], a: &[u8], b: Second) {
        let is_bitwise = self.op.declaration().flow == LaneFlow::Bits;
        match b {
            Second::Elements(b) if is_bitwise => formulas::on_bits(self.op, dst, a, b),
            Second::Scalar(_) if is_bitwise => formulas::on_bits(self.op, dst, a, a),
            _ if self.src.is_float() => float::run(self, dst, a, b),
            _ => integer::run(self, dst, a, b),
        }
    }
}

/// The start and the length of each chunk of the elements in `bytes`.
#[inline]
pub(crate) fn chunks(element: DType, bytes: &[u8]) -> impl Iterator<Item = (usize, usize)> + use<> {
    let count = bytes.len() * 8 / element.bits() as usize;
    (0..count).step_by(CHUNK).map(move |start| (start, CHUNK.min(count - start)))
}

/// Sets each of `out` from itself and the same lane of `a` and `b`.
#[inline(always)]
pub(crate) fn combine<T: Copy>(out: &mut [T], a: &[T], b: &[T], lane: impl Fn(T, T, T) -> T) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = lane(*a, *b, *out);
    }
}
