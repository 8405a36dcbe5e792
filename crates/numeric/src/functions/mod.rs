//! The element functions of the high-level API.

mod special;
mod steps;
#[cfg(test)]
mod tests;

use asctwin_arch::{DType, Rounding};

use self::special::{digamma, fast_gelu_v2, gelu_argument, taylor_exp};
pub use self::steps::LARGEST_ANGLE;
use self::steps::{Steps, blurred_angle};
use crate::element::{Element, Overflow};
use crate::elementary::{exp, ln};
use crate::lanes::{CHUNK, Second, chunks, combine};
use crate::rounding::{LARGEST_HALF, round_to_half, saturate_to};
use crate::simd::tuned;

/// A function of `a`, and for some of `b`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    /// `a * b + dst`.
    Axpy,
    Ceil,
    ClampMax,
    ClampMin,
    Cos,
    Cosh,
    Digamma,
    Erf,
    Erfc,
    /// The parameter is the last power of the series for the fraction, or 0 for none.
    Exp,
    FasterGelu,
    FasterGeluV2,
    Floor,
    Fmod,
    Frac,
    GeGLU,
    Gelu,
    Lgamma,
    Log,
    Log10,
    Log2,
    Power,
    ReGlu,
    Round,
    Sigmoid,
    Sign,
    Silu,
    Sin,
    Sinh,
    /// The parameter is β.
    SwiGLU,
    /// `b` is β.
    Swish,
    Tan,
    Tanh,
    Trunc,
    Xor,
}

impl Function {
    /// The function as its page defines it, in double.
    pub fn exact(self, a: f64, b: f64, dst: f64, parameter: f32) -> f64 {
        let sigmoid = |x: f64| 1.0 / (1.0 + libm::exp(-x));
        match self {
            Self::Acos => libm::acos(a),
            Self::Acosh => libm::acosh(a),
            Self::Asin => libm::asin(a),
            Self::Asinh => libm::asinh(a),
            Self::Atan => libm::atan(a),
            Self::Atanh => libm::atanh(a),
            Self::Axpy => a * b + dst,
            Self::Ceil => a.ceil(),
            Self::ClampMax if a > b => b,
            Self::ClampMin if a < b => b,
            Self::ClampMax | Self::ClampMin => a,
            Self::Cos => libm::cos(a),
            Self::Cosh => libm::cosh(a),
            Self::Digamma => digamma(a),
            Self::Erf => libm::erf(a),
            Self::Erfc => libm::erfc(a),
            Self::Exp => taylor_exp(a, parameter as u8),
            Self::FasterGelu => a * sigmoid(1.702 * a),
            Self::FasterGeluV2 => fast_gelu_v2(a),
            Self::Floor => a.floor(),
            Self::Fmod => a % b,
            Self::Frac => a.fract(),
            Self::GeGLU => a * b * sigmoid(gelu_argument(b)),
            Self::Gelu => a * sigmoid(gelu_argument(a)),
            Self::Lgamma => libm::lgamma(a),
            Self::Log => libm::log(a),
            Self::Log10 => libm::log10(a),
            Self::Log2 => libm::log2(a),
            Self::Power => libm::pow(a, b),
            Self::ReGlu => a * if b <= 0.0 { 0.0 } else { b },
            Self::Round => a.round_ties_even(),
            Self::Sigmoid => sigmoid(a),
            Self::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            Self::Silu => a * sigmoid(a),
            Self::Sin => libm::sin(a),
            Self::Sinh => libm::sinh(a),
            Self::SwiGLU => a * b * sigmoid(f64::from(parameter) * b),
            Self::Swish => a * sigmoid(a * b),
            Self::Tan => libm::tan(a),
            Self::Tanh => libm::tanh(a),
            Self::Trunc => a.trunc(),
            Self::Xor => (a as i64 ^ b as i64) as f64,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionKernel {
    pub function: Function,
    pub parameter: f32,
    pub dst: DType,
    pub src: DType,
    pub overflow: Overflow,
    /// Whether each step rounds to half, rather than only the last.
    pub steps_in_half: bool,
    /// `highPerformance`: whether it multiplies by an estimate of the reciprocal, rather than divides.
    pub estimates: bool,
}

impl FunctionKernel {
    /// Sources that are not scalars hold as many elements as `dst`.
    pub fn run(&self, dst: &mut [u8], sources: [Second; 2]) {
        if !self.src.is_float() {
            return self.run_on_integers(dst, sources);
        }
        let mut buffers = sources.map(|source| source.splat(self.src));
        let mut results = [0.0; CHUNK];
        for (start, count) in chunks(self.dst, dst) {
            let [a, b] = &mut buffers;
            let (a, b) = (sources[0].floats(self.src, start, count, a), sources[1].floats(self.src, start, count, b));
            let (dst, results) = (&mut dst[self.dst.byte_range(start, count)], &mut results[..count]);
            if self.function == Function::Axpy {
                self.dst.read_floats(dst, results);
            }
            let estimates = self.estimates;
            match (self.steps_in_half, self.overflow.saturate) {
                (false, _) => self.apply(Steps { round: |x| x, estimates }, results, a, b),
                (true, false) => self.apply(Steps { round: round_to_half, estimates }, results, a, b),
                (true, true) => self.apply(
                    Steps { round: |x| saturate_to(LARGEST_HALF, round_to_half(x)), estimates },
                    results,
                    a,
                    b,
                ),
            }
            self.dst.write_floats(results, dst, Rounding::Rint, self.overflow);
        }
    }

    /// What the device works out by a polynomial is `exact` here, within the range that the polynomial serves.
    fn apply(&self, steps: Steps<impl Fn(f32) -> f32 + Copy>, out: &mut [f32], a: &[f32], b: &[f32]) {
        let Self { function, parameter, .. } = *self;
        let exact = |a: f64| function.exact(a, 0.0, 0.0, parameter) as f32;
        tuned(
            #[inline(always)]
            || match function {
                Function::Exp if parameter == 0.0 => combine(out, a, b, |a, _, _| exp(a)),
                Function::Exp => combine(out, a, b, |a, _, _| if a.is_finite() { exact(a.into()) } else { f32::NAN }),
                Function::Log => combine(out, a, b, |a, _, _| ln(a)),
                Function::Log10 => combine(out, a, b, |a, _, _| steps.log10(a)),
                Function::Sigmoid => combine(out, a, b, |a, _, _| steps.gated(1.0, 1.0, a)),
                Function::Silu => combine(out, a, b, |a, _, _| steps.gated(a, 1.0, a)),
                Function::Swish => combine(out, a, b, |a, b, _| steps.gated(a, b, a)),
                Function::SwiGLU => combine(out, a, b, |a, b, _| a * steps.gated(b, parameter, b)),
                Function::FasterGelu => combine(out, a, b, |a, _, _| steps.gated(a, 1.702, a)),
                Function::FasterGeluV2 => combine(out, a, b, |a, _, _| steps.fast_gelu_v2(a)),
                Function::Gelu => combine(out, a, b, |a, _, _| steps.gelu(a)),
                Function::GeGLU => {
                    combine(out, a, b, |a, b, _| a * steps.gated(b, 1.0, gelu_argument(b.into()) as f32))
                }
                Function::Floor => combine(out, a, b, |a, _, _| a.floor()),
                Function::Ceil => combine(out, a, b, |a, _, _| a.ceil()),
                Function::ClampMax => combine(out, a, b, |a, b, _| if a > b { b } else { a }),
                Function::ClampMin => combine(out, a, b, |a, b, _| if a < b { b } else { a }),
                Function::Tanh => combine(out, a, b, |a, _, _| steps::tanh(a)),
                Function::Sinh => combine(out, a, b, |a, _, _| steps::sinh(a)),
                Function::Asinh => combine(out, a, b, |a, _, _| steps::asinh(a)),
                Function::Acosh => combine(out, a, b, |a, _, _| steps::acosh(a)),
                Function::Atanh => combine(out, a, b, |a, _, _| steps::atanh(a)),
                Function::Atan => combine(out, a, b, |a, _, _| exact(a.clamp(-1e4, 1e4).into())),
                Function::Fmod => combine(out, a, b, |a, b, _| steps::fmod(a, b)),
                Function::Power => combine(out, a, b, |a, b, _| steps::power(a, b)),
                Function::Sin | Function::Cos | Function::Tan => combine(out, a, b, |a, _, _| exact(blurred_angle(a))),
                _ => combine(out, a, b, |a, b, dst| function.exact(a.into(), b.into(), dst.into(), parameter) as f32),
            },
        );
    }

    fn run_on_integers(&self, dst: &mut [u8], sources: [Second; 2]) {
        let element = self.src;
        for (start, count) in chunks(element, dst) {
            let bytes = element.byte_range(start, count);
            let [a, b] = sources.map(|source| {
                let mut values = [0; CHUNK];
                match source {
                    Second::Elements(elements) => element.read_integers(&elements[bytes.clone()], &mut values),
                    Second::Scalar(bits) => values.fill(element.scalar(bits) as i64),
                }
                values
            });
            let mut results = [0; CHUNK];
            match self.function {
                Function::Xor => combine(&mut results, &a, &b, |a, b, _| a ^ b),
                _ => combine(&mut results[..count], &a, &b, |a, b, _| integer_power(a, b)),
            }
            element.write_integers_of(&results, &mut dst[bytes], |value| value);
        }
    }
}

/// It wraps, and a negative power is rounded towards zero.
fn integer_power(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.abs() != 1 { 0 } else { base.wrapping_pow(exponent.unsigned_abs() as u32) }
}
