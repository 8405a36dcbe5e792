//! The functions that the manual gives as a formula, with a rounding after each of its operations.
//!
//! That keeps what a formula loses on the device: an exponential that overflows, or a difference that cancels.

use super::special::TWICE_ROOT_OF_TWO_OVER_PI;
use crate::elementary::{exp, ln, reciprocal_estimate};

/// The arithmetic that a formula is worked out in.
#[derive(Clone, Copy)]
pub struct Steps<R> {
    pub round: R,
    /// Whether a division is a product with an estimate of the reciprocal.
    pub estimates: bool,
}

impl<R: Fn(f32) -> f32 + Copy> Steps<R> {
    #[inline(always)]
    fn over(self, numerator: f32, denominator: f32) -> f32 {
        let round = self.round;
        round(if self.estimates {
            numerator * round(reciprocal_estimate(denominator))
        } else {
            numerator / denominator
        })
    }

    #[inline(always)]
    fn times(self, value: f32, constant: f32) -> f32 {
        (self.round)(value * (self.round)(constant))
    }

    /// `value` times the sigmoid of `slope * x`.
    #[inline(always)]
    pub fn gated(self, value: f32, slope: f32, x: f32) -> f32 {
        let round = self.round;
        self.over(value, round(1.0 + round(exp(self.times(x, -slope)))))
    }

    /// The sigmoid is taken on the side where its exponential cannot overflow.
    #[inline(always)]
    pub fn gelu(self, x: f32) -> f32 {
        let round = self.round;
        let cube = round(x * round(x * x));
        let gate = self.times(round(x + self.times(cube, 0.044715)), TWICE_ROOT_OF_TWO_OVER_PI as f32);
        let small = round(exp(-gate.abs()));
        round(self.over(x, round(1.0 + small)) * if gate < 0.0 { small } else { 1.0 })
    }

    /// The sign is a quotient, whose guard against 0 / 0 is too small for half.
    #[inline(always)]
    pub fn fast_gelu_v2(self, x: f32) -> f32 {
        let round = self.round;
        #[expect(clippy::approx_constant, reason = "the formula has these four digits")]
        let distance = round(self.times(x, 0.7071).abs().min(round(1.769)) - round(1.769));
        let size = round(self.times(round(distance * distance), -0.1444) + 0.5);
        let guarded = round(x + round(1e-12));
        round(x * round(round(size * self.over(guarded, guarded.abs())) + 0.5))
    }

    #[inline(always)]
    pub fn log10(self, x: f32) -> f32 {
        self.times((self.round)(ln(x)), std::f32::consts::LOG10_E)
    }
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    let growth = exp(2.0 * x.clamp(-8.8, 8.8));
    (growth - 1.0) / (growth + 1.0)
}

pub fn sinh(x: f32) -> f32 {
    let growth = exp(x);
    if growth.is_normal() { 0.5 * growth - 0.5 * exp(-x) } else { libm::sinhf(x) }
}

pub fn asinh(x: f32) -> f32 {
    if (x * x).is_finite() { ln(x.abs() + (x * x + 1.0).sqrt()).copysign(x) } else { f32::NAN }
}

pub fn acosh(x: f32) -> f32 {
    if x >= 1.0 && (x * x).is_finite() { libm::acoshf(x) } else { f32::NAN }
}

pub fn atanh(x: f32) -> f32 {
    0.5 * ln((1.0 + x) / (1.0 - x))
}

pub fn fmod(a: f32, b: f32) -> f32 {
    a - (a / b).trunc() * b
}

/// Through the logarithm, so even a whole power of a whole number can be a little off.
pub fn power(base: f32, exponent: f32) -> f32 {
    // The test for the cases that give 1 is a comparison that NaN passes too.
    let is_one = match (base.is_nan(), exponent.is_nan()) {
        (true, false) => exponent == exponent.trunc(),
        (false, true) => base >= 0.0 || base.is_infinite(),
        _ => false,
    };
    let (true_value, size) = (libm::powf(base, exponent), exp(exponent * ln(base.abs())));
    match () {
        _ if is_one => 1.0,
        _ if true_value.is_nan() || size.is_nan() => true_value,
        _ => size.copysign(true_value),
    }
}

/// The largest argument of the sine, cosine and tangent that the manual allows.
pub const LARGEST_ANGLE: f32 = 65504.0;

/// The angle that is left when the whole turns are taken off in float: far out it is off by a last place, then lost.
pub fn blurred_angle(x: f32) -> f64 {
    let angle = f64::from(x);
    let turns = (angle / std::f64::consts::PI).round() * std::f64::consts::PI;
    match x.abs() {
        size if size <= 2.0 * LARGEST_ANGLE => angle,
        size if size < 1e8 => angle + (turns - f64::from(turns as f32)),
        _ => f64::NAN,
    }
}
