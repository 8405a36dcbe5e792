//! The functions that no maths library has.

use std::f64::consts::PI;

pub const TWICE_ROOT_OF_TWO_OVER_PI: f64 = std::f64::consts::FRAC_2_SQRT_PI * std::f64::consts::SQRT_2;

/// Twice the argument of `tanh` in the usual approximation of GELU.
#[inline(always)]
pub fn gelu_argument(x: f64) -> f64 {
    TWICE_ROOT_OF_TWO_OVER_PI * (x + 0.044715 * x * x * x)
}

/// GELU with a parabola for `erf`.
pub fn fast_gelu_v2(x: f64) -> f64 {
    #[expect(clippy::approx_constant, reason = "the formula has these four digits")]
    let distance = (0.7071 * x.abs()).min(1.769) - 1.769;
    x * ((0.5 - 0.1444 * distance * distance).copysign(x) + 0.5)
}

/// The exponential of the integer part, times the series for the fraction up to `last_power`.
pub fn taylor_exp(x: f64, last_power: u8) -> f64 {
    if last_power == 0 || !x.is_finite() {
        return libm::exp(x);
    }
    let fraction = x - x.floor();
    // Later terms are below a double's last place.
    let series = (1..=last_power.min(20)).rev().fold(1.0, |sum, power| 1.0 + sum * fraction / f64::from(power));
    libm::exp(x.floor()) * series
}

pub fn digamma(mut x: f64) -> f64 {
    if x == 0.0 {
        return -1.0 / x;
    }
    if x < 0.0 {
        let fraction = x - x.round();
        return if fraction.abs() > 0.0 { digamma(1.0 - x) - PI / libm::tan(PI * fraction) } else { f64::NAN };
    }
    let mut recurrence = 0.0;
    while x < 10.0 {
        recurrence += 1.0 / x;
        x += 1.0;
    }
    // The asymptotic series, whose coefficients are Bernoulli numbers over their index.
    let coefficients = [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0];
    let series = coefficients.iter().rev().fold(0.0, |sum, coefficient| (sum + coefficient) / (x * x));
    libm::log(x) - 0.5 / x - series - recurrence
}
