use half::f16;

use super::*;

fn run<T: bytemuck::Pod>(function: Function, element: DType, a: &[T], b: Second) -> Vec<T> {
    let mut out = a.to_vec();
    let kernel = FunctionKernel {
        function,
        parameter: 0.0,
        dst: element,
        src: element,
        overflow: Overflow::default(),
        steps_in_half: false,
        estimates: false,
    };
    kernel.run(bytemuck::cast_slice_mut(&mut out), [Second::Elements(bytemuck::cast_slice(a)), b]);
    out
}

type Reference = fn(f64) -> f64;

/// The logarithms and the vectorised functions, in other words and with the standard library's arithmetic.
const VECTORISED: [(Function, Reference); 8] = [
    (Function::Log, f64::ln),
    (Function::Log2, f64::log2),
    (Function::Log10, f64::log10),
    (Function::Tanh, f64::tanh),
    (Function::Sigmoid, |x| 0.5 + 0.5 * (x / 2.0).tanh()),
    (Function::Silu, |x| x * (0.5 + 0.5 * (x / 2.0).tanh())),
    (Function::FasterGelu, |x| x * (0.5 + 0.5 * (0.851 * x).tanh())),
    (Function::Gelu, |x| 0.5 * x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())),
];

#[test]
fn every_finite_half_is_within_one_ulp() {
    let halves: Vec<_> = (0..=u16::MAX).map(f16::from_bits).filter(|half| half.is_finite()).collect();
    for (function, reference) in VECTORISED {
        for (x, y) in halves.iter().zip(run(function, DType::F16, &halves, Second::Scalar(0))) {
            let expected = f16::from_f64(reference(x.to_f64()));
            let is_close = y.to_bits().abs_diff(expected.to_bits()) <= 1 || y.is_nan() && expected.is_nan();
            assert!(is_close || y == expected, "{function:?} of {x} gave {y}, not {expected}");
        }
    }
}

#[test]
fn floats_are_within_a_millionth() {
    let floats: Vec<_> = (-3000..9000).map(|index| index as f32 / 997.0).collect();
    for (function, reference) in VECTORISED {
        for (x, y) in floats.iter().zip(run(function, DType::F32, &floats, Second::Scalar(0))) {
            let (y, expected) = (f64::from(y), reference((*x).into()));
            let is_close = (y - expected).abs() <= 1e-6 * expected.abs().max(0.1) || y == expected;
            assert!(is_close || y.is_nan() && expected.is_nan(), "{function:?} of {x} gave {y}, not {expected}");
        }
    }
}

#[test]
fn digamma_is_the_slope_of_lgamma() {
    for x in [-7.3, -0.5, 0.01, 1.0, 1.4616, 9.99, 250.0] {
        let slope = (libm::lgamma(x + 1e-6) - libm::lgamma(x - 1e-6)) / 2e-6;
        assert!((digamma(x) - slope).abs() < 1e-6, "{x}");
    }
    assert!(digamma(-2.0).is_nan());
    assert_eq!(digamma(0.0), f64::NEG_INFINITY);
}

#[test]
fn a_short_series_for_exp_falls_short() {
    assert_eq!(taylor_exp(0.5, 2), 1.0 + 0.5 + 0.125);
    assert!((taylor_exp(-2.25, 15) / (-2.25f64).exp() - 1.0).abs() < 1e-13);
}

#[test]
fn integer_powers_wrap_and_round_towards_zero() {
    let (bases, exponents) = ([3, -2, 2, -1, 0, 2], [4i32, 3, -1, -3, 0, 33]);
    let powers = run(Function::Power, DType::I32, &bases, Second::Elements(bytemuck::cast_slice(&exponents)));
    assert_eq!(powers, [81, -8, 0, -1, 1, 0]);
}
