//! Arithmetic on integers of 16 and 32 bits, done in 64 so that nothing overflows before it is stored.

use asctwin_arch::LaneForm;

use super::formulas::{IntegerRules, on_integers};
use super::{CHUNK, Kernel, Second, chunks};
use crate::element::Element;
use crate::simd::tuned;

pub fn run(kernel: &Kernel, dst: &mut [u8], a: &[u8], b: Second) {
    let Kernel { op, src, overflow, .. } = *kernel;
    let scalar = if let Second::Scalar(bits) = b { src.scalar(bits) as i64 } else { 0 };
    let (mut results, mut a_buffer, mut b_buffer) = ([0; CHUNK], [0; CHUNK], [scalar; CHUNK]);
    let saturate =
        if kernel.dst == src { overflow.saturate_integers && op.declaration().form != LaneForm::Shift } else { true };
    let (lowest, highest) = kernel.dst.limits();
    let rules = IntegerRules {
        lost_bits: if saturate { 0 } else { 64 - src.bits() },
        sign: src.limits().0,
        shift: scalar.clamp(0, 32),
    };
    tuned(
        #[inline(always)]
        || {
            for (start, count) in chunks(src, a) {
                src.read_integers(&a[src.byte_range(start, count)], &mut a_buffer);
                if let Second::Elements(b) = b {
                    src.read_integers(&b[src.byte_range(start, count)], &mut b_buffer);
                }
                let out = &mut results[..count];
                on_integers(op, rules, out, &a_buffer, &b_buffer);
                let dst = &mut dst[kernel.dst.byte_range(start, count)];
                if saturate {
                    kernel.dst.write_integers_of(out, dst, |value| value.max(lowest).min(highest));
                } else {
                    kernel.dst.write_integers_of(out, dst, |value| value);
                }
            }
        },
    );
}
