//! The arithmetic of each lane operation: as mathematics has it, and as the device does it on floats, integers and bits.

use asctwin_arch::{DType, LaneOp};

use super::{Kernel, combine};
use crate::elementary::{exp, ln, reciprocal_estimate, rsqrt_estimate};
use crate::rounding::{LARGEST_HALF, round_to_half, with_device_nan};
use crate::simd::tuned;

/// The result with no rounding and no estimate; NaN for an operation on bits.
pub fn exact(op: LaneOp, a: f64, b: f64, dst: f64) -> f64 {
    let larger = |a: f64, b: f64| if a.is_nan() || a > b { a } else { b };
    match op {
        LaneOp::Abs => a.abs(),
        LaneOp::Exp => a.exp(),
        LaneOp::Ln => a.ln(),
        LaneOp::Reciprocal => 1.0 / a,
        LaneOp::Rsqrt => 1.0 / a.sqrt(),
        LaneOp::Sqrt => a.sqrt(),
        LaneOp::Relu => larger(a, 0.0),
        LaneOp::Add => a + b,
        LaneOp::Sub => a - b,
        LaneOp::Mul => a * b,
        LaneOp::Div => a / b,
        LaneOp::Max => larger(a, b),
        LaneOp::Min => -larger(-a, -b),
        LaneOp::LeakyRelu if a.is_sign_negative() => a * b,
        LaneOp::LeakyRelu => a,
        LaneOp::AddRelu => larger(a + b, 0.0),
        LaneOp::SubRelu => larger(a - b, 0.0),
        LaneOp::MulAddDst => a * b + dst,
        LaneOp::FusedMulAdd => a * dst + b,
        LaneOp::FusedMulAddRelu => larger(a * dst + b, 0.0),
        LaneOp::Not | LaneOp::And | LaneOp::Or | LaneOp::ShiftLeft | LaneOp::ShiftRight | LaneOp::ShiftRightRounded => {
            f64::NAN
        }
    }
}

pub(super) fn on_floats(kernel: &Kernel, out: &mut [f32], a: &[f32], b: &[f32]) {
    // The fused operations round their product to the destination's type, as two instructions would.
    let is_half = kernel.dst == DType::F16;
    let largest = if kernel.overflow.saturate { LARGEST_HALF } else { f32::INFINITY };
    tuned(
        #[inline(always)]
        || match kernel.op {
            LaneOp::Abs => each(out, a, b, |a, _, _| a.abs()),
            LaneOp::Exp => each(out, a, b, |a, _, _| exp(a)),
            LaneOp::Ln => each(out, a, b, |a, _, _| ln(a)),
            LaneOp::Reciprocal if kernel.exact_reciprocals => each(out, a, b, |a, _, _| 1.0 / a),
            LaneOp::Rsqrt if kernel.exact_reciprocals => each(out, a, b, |a, _, _| 1.0 / a.sqrt()),
            LaneOp::Reciprocal => each(out, a, b, |a, _, _| reciprocal_estimate(a)),
            LaneOp::Rsqrt => each(out, a, b, |a, _, _| rsqrt_estimate(a)),
            LaneOp::Sqrt => each(out, a, b, |a, _, _| root(a)),
            LaneOp::Relu => each(out, a, b, |a, _, _| relu(a)),
            LaneOp::Add => each(out, a, b, |a, b, _| a + b),
            LaneOp::Sub => each(out, a, b, |a, b, _| a - b),
            LaneOp::Mul => each(out, a, b, |a, b, _| a * b),
            LaneOp::Div => each(out, a, b, |a, b, _| a / b),
            LaneOp::Max => each(out, a, b, |a, b, _| larger(a, b)),
            LaneOp::Min => each(out, a, b, |a, b, _| -larger(-a, -b)),
            LaneOp::LeakyRelu => each(out, a, b, |a, b, _| if a.is_sign_negative() { a * b } else { a }),
            LaneOp::AddRelu => each(out, a, b, |a, b, _| relu(a + b)),
            LaneOp::SubRelu => each(out, a, b, |a, b, _| relu(a - b)),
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
        LaneOp::MulAddDst => each(out, a, b, |a, b, dst| rounded(a * b) + dst),
        LaneOp::FusedMulAdd => each(out, a, b, |a, b, dst| rounded(a * dst) + b),
        LaneOp::FusedMulAddRelu => each(out, a, b, |a, b, dst| relu(rounded(a * dst) + b)),
        op => unreachable!("{op:?} takes no float"),
    }
}

/// What the type and the modes mean for integers that are held in 64 bits.
#[derive(Clone, Copy)]
pub(super) struct IntegerRules {
    /// The high bits that a result loses when it is stored.
    pub lost_bits: u32,
    /// The bits that a left shift keeps.
    pub sign: i64,
    pub shift: i64,
}

#[inline(always)]
pub(super) fn on_integers(op: LaneOp, rules: IntegerRules, out: &mut [i64], a: &[i64], b: &[i64]) {
    let IntegerRules { lost_bits, sign, shift } = rules;
    // What the sum of `AddRelu` is when `Relu` sees it.
    let stored = |value: i64| value << lost_bits >> lost_bits;
    match op {
        LaneOp::Relu => combine(out, a, b, |a, _, _| a.max(0)),
        LaneOp::Add => combine(out, a, b, |a, b, _| a.wrapping_add(b)),
        LaneOp::Sub => combine(out, a, b, |a, b, _| a.wrapping_sub(b)),
        LaneOp::Mul => combine(out, a, b, |a, b, _| i64::from(a as i32) * i64::from(b as i32)),
        LaneOp::Max => combine(out, a, b, |a, b, _| a.max(b)),
        LaneOp::Min => combine(out, a, b, |a, b, _| a.min(b)),
        LaneOp::AddRelu => combine(out, a, b, |a, b, _| stored(a + b).max(0)),
        LaneOp::SubRelu => combine(out, a, b, |a, b, _| stored(a - b).max(0)),
        LaneOp::ShiftLeft => combine(out, a, b, |a, _, _| a << shift & !sign | a & sign),
        LaneOp::ShiftRight => combine(out, a, b, |a, _, _| a >> shift),
        LaneOp::ShiftRightRounded => combine(out, a, b, |a, _, _| (a + (1 << shift >> 1)) >> shift),
        op => unreachable!("{op:?} takes no integer"),
    }
}

pub(super) fn on_bits(op: LaneOp, dst: &mut [u8], a: &[u8], b: &[u8]) {
    tuned(
        #[inline(always)]
        || match op {
            LaneOp::And => combine(dst, a, b, |a, b, _| a & b),
            LaneOp::Or => combine(dst, a, b, |a, b, _| a | b),
            LaneOp::Not => combine(dst, a, b, |a, _, _| !a),
            op => unreachable!("{op:?} does not work on bits"),
        },
    );
}

#[inline(always)]
fn each(out: &mut [f32], a: &[f32], b: &[f32], lane: impl Fn(f32, f32, f32) -> f32) {
    combine(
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
