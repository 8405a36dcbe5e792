//! What works on bits and not on values, and the comparisons that make bits.

use asctwin_arch::DType;

use super::{CHUNK, Second, chunks};
use crate::element::Element;
use crate::simd::tuned;

/// In the order of `CMPMODE`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    Greater,
    Equal,
    LessOrEqual,
    GreaterOrEqual,
    /// Unlike C's, it is false for NaN.
    NotEqual,
}

/// Repeats the low `size` bytes of `bits`, where `size` is 1, 2, 4 or 8.
pub fn fill(dst: &mut [u8], size: usize, bits: u64) {
    let element = bits.to_le_bytes();
    let block: [u8; 32] = std::array::from_fn(|index| element[index & (size - 1) & 7]);
    let (blocks, rest) = dst.as_chunks_mut();
    rest.copy_from_slice(&block[..rest.len()]);
    tuned(
        #[inline(always)]
        || blocks.fill(block),
    );
}

/// Sets a bit for each lane, the first lane lowest. The lanes are a multiple of 8; integers compare for equality.
pub fn compare(comparison: Comparison, element: DType, dst: &mut [u8], a: &[u8], b: Second) {
    if !element.is_float() {
        return compare_words(dst, a, b);
    }
    let (mut a_buffer, mut b_buffer) = ([0.0; CHUNK], b.splat(element));
    for (start, count) in chunks(element, a) {
        let a = element.floats(&a[element.byte_range(start, count)], &mut a_buffer);
        let b = b.floats(element, start, count, &mut b_buffer);
        let mut truths = [0u8; CHUNK];
        tuned(
            #[inline(always)]
            || match comparison {
                Comparison::Less => test(&mut truths, a, b, |a, b| a < b),
                Comparison::Greater => test(&mut truths, a, b, |a, b| a > b),
                Comparison::Equal => test(&mut truths, a, b, |a, b| a == b),
                Comparison::LessOrEqual => test(&mut truths, a, b, |a, b| a <= b),
                Comparison::GreaterOrEqual => test(&mut truths, a, b, |a, b| a >= b),
                Comparison::NotEqual => test(&mut truths, a, b, |a, b| a.partial_cmp(&b).is_some() && a != b),
            },
        );
        for (byte, eight) in dst[start / 8..(start + count) / 8].iter_mut().zip(truths.as_chunks().0) {
            // The product gathers the low bit of each byte in the top one.
            *byte = (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        }
    }
}

#[inline(always)]
fn test(truths: &mut [u8], a: &[f32], b: &[f32], holds: impl Fn(f32, f32) -> bool) {
    for ((truth, a), b) in truths.iter_mut().zip(a).zip(b) {
        *truth = holds(*a, *b).into();
    }
}

fn compare_words(dst: &mut [u8], a: &[u8], b: Second) {
    let word = |bytes: &[u8], lane: usize| u32::from_le_bytes(bytes.as_chunks().0[lane]);
    let other = |lane| match b {
        Second::Elements(b) => word(b, lane),
        Second::Scalar(bits) => bits as u32,
    };
    for (index, byte) in dst.iter_mut().enumerate() {
        *byte = (0..8).fold(0, |byte, bit| byte | u8::from(word(a, index * 8 + bit) == other(index * 8 + bit)) << bit);
    }
}

/// Takes each lane of `size` bytes, 2 or 4, from `a` where its bit of `choices` is set, and otherwise from `b`.
pub fn select(size: usize, dst: &mut [u8], choices: &[u8], a: &[u8], b: Second) {
    match b {
        Second::Elements(b) => dst.copy_from_slice(b),
        Second::Scalar(bits) => fill(dst, size, bits),
    }
    tuned(
        #[inline(always)]
        || if size == 2 { overlay::<2>(dst, choices, a) } else { overlay::<4>(dst, choices, a) },
    );
}

#[inline(always)]
fn overlay<const SIZE: usize>(dst: &mut [u8], choices: &[u8], a: &[u8]) {
    #[inline(always)]
    fn blend<const SIZE: usize>(dst: &mut [[u8; SIZE]], choices: u8, a: &[[u8; SIZE]]) {
        for (bit, (dst, a)) in dst.iter_mut().zip(a).enumerate() {
            *dst = std::hint::select_unpredictable(choices >> bit & 1 == 1, *a, *dst);
        }
    }
    let (dst, dst_rest) = dst.as_chunks_mut::<SIZE>().0.as_chunks_mut::<8>();
    let (a, a_rest) = a.as_chunks::<SIZE>().0.as_chunks::<8>();
    for ((dst, a), choices) in dst.iter_mut().zip(a).zip(choices) {
        blend(dst, *choices, a);
    }
    blend(dst_rest, choices.get(a.len()).copied().unwrap_or(0), a_rest);
}
