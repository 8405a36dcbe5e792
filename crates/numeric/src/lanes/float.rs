//! Arithmetic on half and float. A half result is the float one, rounded: for `+ - * /` and `sqrt` that is exact.

use bytemuck::{try_cast_slice, try_cast_slice_mut};

use super::{CHUNK, Kernel, LaneOp, Second, chunks};
use crate::element::{Element, update};
use crate::elementary::{exp, ln, reciprocal_estimate, rsqrt_estimate};
use crate::rounding::{LARGEST_HALF, Rounding, round_to_half, with_device_nan};
use crate::simd::tuned;

pub fn run(kernel: &Kernel, dst: &mut [u8], a: &[u8], b: Second) {
    let b = if kernel.op.is_unary() { Second::Elements(a) } else { b };
    if let (Element::F32, Element::F32, Second::Elements(b)) = (kernel.dst, kernel.src, b)
        && let (Ok(dst), Ok(a), Ok(b)) = (try_cast_slice_mut(dst), try_cast_slice(a), try_cast_slice(b))
    {
        return apply(kernel, dst, a, b);
    }
    let Kernel { op, src, overflow, .. } = *kernel;
    let (mut results, mut a_buffer, mut b_buffer) = ([0.0; CHUNK], [0.0; CHUNK], b.splat(src));
    for (start, count) in chunks(src, a) {
        let a = src.floats(&a[src.byte_range(start, count)], &mut a_buffer);
        let b = if op.is_unary() { a } else { b.floats(src, start, count, &mut b_buffer) };
        let dst = &mut dst[kernel.dst.byte_range(start, count)];
        if let (Element::F32, Ok(dst)) = (kernel.dst, try_cast_slice_mut(dst)) {
            apply(kernel, dst, a, b);
            continue;
        }
        let results = &mut results[..count];
        if op.reads_destination() {
            kernel.dst.read_floats(dst, results);
        }
        apply(kernel, results, a, b);
        if !kernel.dst.is_float() {
            update(results, round_to_half);
        }
        kernel.dst.write_floats(results, dst, Rounding::Rint, overflow);
    }
}

#[inline(always)]
fn combine(out: &mut [f32], a: &[f32], b: &[f32], lane: impl Fn(f32, f32, f32) -> f32) {
    super::combine(
        out,
        a,
        b,
        #[inline(always)]
        |a, b, dst| with_device_nan(lane(a, b, dst)),
    );
}

/// NaN wins, and +0 is above -0.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    let either = if a > b || a.is_nan() { a } else { b };
    if a == b { f32::from_bits(a.to_bits() & b.to_bits()) } else { either }
}

/// The optimiser drops a test for NaN that directly follows `sqrt`, and with it the device's NaN.
#[inline(always)]
fn root(a: f32) -> f32 {
    if a < 0.0 { f32::NAN } else { a.abs().sqrt().copysign(a) }
}

#[inline(always)]
fn relu(a: f32) -> f32 {
    if a <= 0.0 { 0.0 } else { a }
}

fn apply(kernel: &Kernel, out: &mut [f32], a: &[f32], b: &[f32]) {
    // The fused operations round their product to the destination's type, as two instructions would.
    let is_half = kernel.dst == Element::F16;
    let largest = if kernel.overflow.saturate { LARGEST_HALF } else { f32::INFINITY };
    tuned(
        #[inline(always)]
        || match kernel.op {
            LaneOp::Abs => combine(out, a, b, |a, _, _| a.abs()),
            LaneOp::Exp => combine(out, a, b, |a, _, _| exp(a)),
            LaneOp::Ln => combine(out, a, b, |a, _, _| ln(a)),
            LaneOp::Reciprocal => combine(out, a, b, |a, _, _| reciprocal_estimate(a)),
            LaneOp::Rsqrt => combine(out, a, b, |a, _, _| rsqrt_estimate(a)),
            LaneOp::ExactReciprocal => combine(out, a, b, |a, _, _| 1.0 / a),
            LaneOp::ExactRsqrt => combine(out, a, b, |a, _, _| 1.0 / a.sqrt()),
            LaneOp::Sqrt => combine(out, a, b, |a, _, _| root(a)),
            LaneOp::Relu => combine(out, a, b, |a, _, _| relu(a)),
            LaneOp::Add => combine(out, a, b, |a, b, _| a + b),
            LaneOp::Sub => combine(out, a, b, |a, b, _| a - b),
            LaneOp::Mul => combine(out, a, b, |a, b, _| a * b),
            LaneOp::Div => combine(out, a, b, |a, b, _| a / b),
            LaneOp::Max => combine(out, a, b, |a, b, _| larger(a, b)),
            LaneOp::Min => combine(out, a, b, |a, b, _| -larger(-a, -b)),
            LaneOp::LeakyRelu => combine(out, a, b, |a, b, _| if a.is_sign_negative() { a * b } else { a }),
            LaneOp::AddRelu => combine(out, a, b, |a, b, _| relu(a + b)),
            LaneOp::SubRelu => combine(out, a, b, |a, b, _| relu(a - b)),
            op if is_half => fused(
                op,
                out,
                a,
                b,
                #[inline(always)]
                |product| {
                    let product = round_to_half(product);
                    if product.abs() > largest { largest.copysign(product) } else { product }
                },
            ),
            op => fused(op, out, a, b, |product| product),
        },
    );
}

#[inline(always)]
fn fused(op: LaneOp, out: &mut [f32], a: &[f32], b: &[f32], rounded: impl Fn(f32) -> f32) {
    match op {
        LaneOp::MulAddDst => combine(out, a, b, |a, b, dst| rounded(a * b) + dst),
        LaneOp::FusedMulAdd => combine(out, a, b, |a, b, dst| rounded(a * dst) + b),
        LaneOp::FusedMulAddRelu => combine(out, a, b, |a, b, dst| relu(rounded(a * dst) + b)),
        op => unreachable!("{op:?} takes no float"),
    }
}
