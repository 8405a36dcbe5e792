//! The default rule on seeded outputs that are right but for rounding, and on ones that are wrong.

use asctwin_arch::DType::{self, Bf16, F16, F32, F64};
use asctwin_compare::{Comparison, InputSizes, Overrides, Rule, Shape, Tensor};

const ROWS: usize = 24;
const WIDTH: usize = 128;
const COUNT: usize = ROWS * WIDTH;

fn tensor(dtype: DType, dims: &[usize], values: &[f64]) -> Tensor {
    Tensor::from_fn(dtype, Shape(dims.to_vec()), |index| values[index])
}

fn round(dtype: DType, value: f64) -> f64 {
    tensor(dtype, &[], &[value]).number(0)
}

/// Nearly normal, and exact in the type.
fn random(dtype: DType, seed: u64, count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| round(dtype, 2.0 * (random.f64() + random.f64() + random.f64()) - 3.0)).collect()
}

fn changed(values: &[f64], change: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    values.iter().enumerate().map(|(index, &value)| change(index, value)).collect()
}

fn compare(dtype: DType, dims: &[usize], actual: &[f64], golden: &[f64], overrides: Overrides) -> Comparison {
    Comparison::new(&tensor(dtype, dims, actual), &tensor(F64, dims, golden), overrides, None).unwrap()
}

/// As rows, and as a raw file shows them.
#[track_caller]
fn expect(passes: bool, what: &str, dtype: DType, actual: &[f64], golden: &[f64]) {
    for dims in [&[ROWS, WIDTH][..], &[COUNT]] {
        let comparison = compare(dtype, dims, actual, golden, Overrides::default());
        assert_eq!(comparison.passed, passes, "{what}: {comparison}");
    }
}

fn softmax(logits: &[f64], step: impl Fn(f64) -> f64) -> Vec<f64> {
    let row = |row: &[f64]| {
        let most = row.iter().copied().fold(f64::MIN, f64::max);
        let powers = changed(row, |_, logit| step(step(logit - most).exp()));
        let sum = step(powers.iter().sum());
        changed(&powers, |_, power| power / sum)
    };
    logits.chunks(WIDTH).flat_map(row).collect()
}

fn gelu(x: f64, step: impl Fn(f64) -> f64) -> f64 {
    0.5 * x * step(1.0 + step(step(0.797_884_560_8 * (x + 0.044_715 * x.powi(3))).tanh()))
}

#[test]
fn sums_in_another_order_pass_whatever_the_scales_of_rows_and_columns() {
    const DEPTH: usize = 64;
    for (dtype, spread) in [(F16, 0.0), (F16, 1.0), (Bf16, 4.0), (F32, 0.0), (F32, 4.0)] {
        let (a, b) = (random(dtype, 1, ROWS * DEPTH), random(dtype, 2, DEPTH * WIDTH));
        let scales = changed(&random(dtype, 3, ROWS + WIDTH), |_, power| (power * spread).round().exp2());
        let product = |step: &dyn Fn(f64) -> f64, parts: &dyn Fn(f64) -> f64| {
            let element = |at: usize| {
                let (row, column) = (at / WIDTH, at % WIDTH);
                let term = |k: usize| a[row * DEPTH + k] * b[k * WIDTH + column];
                let part = |start: usize| parts((start..DEPTH).step_by(4).fold(0.0, |sum, k| step(sum + term(k))));
                (0..4).fold(0.0, |sum, start| parts(sum + part(start))) * scales[row] * scales[ROWS + column]
            };
            Vec::from_iter((0..COUNT).map(element))
        };
        let (actual, golden) =
            (product(&|sum| (sum as f32).into(), &|sum| round(dtype, sum)), product(&|sum| sum, &|sum| sum));
        let comparison = compare(dtype, &[ROWS, WIDTH], &actual, &golden, Overrides::default());
        assert!(comparison.passed && comparison.max_ulps > 50.0, "{comparison}");
    }
}

#[test]
fn rounding_at_every_step_passes() {
    for dtype in [F16, Bf16, F32] {
        let (step, noise) = (|value| round(dtype, value), changed(&random(dtype, 4, COUNT), |_, x| 2.0 * x));
        expect(true, "softmax", dtype, &softmax(&noise, step), &softmax(&noise, |value| value));
        let sorted = changed(&noise, |index, _| step(index as f64 * 20.0 / COUNT as f64 - 10.0));
        for x in [&noise, &sorted] {
            expect(true, "GELU", dtype, &changed(x, |_, x| gelu(x, step)), &changed(x, |_, x| gelu(x, |value| value)));
        }
    }
    let subnormal = changed(&random(F16, 5, COUNT), |_, x| x * 1e-6);
    expect(true, "one gap", F16, &changed(&subnormal, |_, x| x + 2f64.powi(-24)), &subnormal);
    expect(false, "subnormals lost", F16, &[0.0; COUNT], &subnormal);
}

#[test]
fn what_is_lost_fails_at_any_scale() {
    for (dtype, scale) in [(F16, 1e-3), (F16, 1e3), (Bf16, 1e-20), (F32, 1e-30), (F32, 1.0), (F32, 1e20), (F64, 1e-200)]
    {
        let golden = changed(&softmax(&random(dtype, 6, COUNT), |value| value), |_, value| value * scale);
        let without = |lost: &dyn Fn(usize) -> bool| changed(&golden, |at, value| if lost(at) { 0.0 } else { value });
        expect(false, "all", dtype, &without(&|_| true), &golden);
        expect(false, "a row", dtype, &without(&|at| at / WIDTH == ROWS - 1), &golden);
        expect(false, "an element", dtype, &without(&|at| at == 77), &golden);
    }
}

#[test]
fn a_small_row_or_column_is_judged_by_its_own_size() {
    let (in_row, in_column) = (|at: usize| at / WIDTH == 5, |at: usize| at % WIDTH == 5);
    for (dtype, small) in [(F16, 1e-3), (Bf16, 1e-9), (F32, 1e-9)] {
        let scaled = |is_small: fn(usize) -> bool, factor: f64| {
            changed(&random(dtype, 7, COUNT), |at, value| if is_small(at) { value * small * factor } else { value })
        };
        expect(false, "a row", dtype, &scaled(in_row, 1.2), &scaled(in_row, 1.0));
        let (actual, golden) = (scaled(in_column, 1.2), scaled(in_column, 1.0));
        assert!(!compare(dtype, &[ROWS, WIDTH], &actual, &golden, Overrides::default()).passed);
    }
}

#[test]
fn large_values_do_not_excuse_the_small_ones_among_them() {
    for dtype in [F16, F32] {
        let scores = random(dtype, 12, COUNT);
        let masked = |factor: f64| {
            changed(&scores, |at, score| if at % WIDTH > at / WIDTH { score - 1e4 } else { score * factor })
        };
        expect(false, "under a mask", dtype, &masked(1.1), &masked(1.0));
        let powers = changed(&scores, |at, _| ((at * 37 % 101) as f64 / 5.0 - 10.0).exp());
        expect(false, "Exp", dtype, &changed(&powers, |_, power| if power < 0.01 { 0.0 } else { power }), &powers);
    }
}

#[test]
fn errors_that_would_pass_alone_fail_as_a_pattern() {
    let golden = random(F32, 8, COUNT);
    let off = |is_off: fn(usize) -> bool| changed(&golden, |at, value| if is_off(at) { value + 1e-4 } else { value });
    expect(true, "a few apart", F32, &off(|at| [3, 500, 911, 2000, 2900].contains(&at)), &golden);
    expect(false, "a tail", F32, &off(|at| at >= COUNT - 8), &golden);
    expect(false, "a stripe", F32, &off(|at| at % WIDTH == 9), &golden);
    expect(false, "a core's share", F32, &off(|at| at / (COUNT / 8) == 2), &golden);

    let mut stripe = off(|at| at % WIDTH >= WIDTH - 4);
    stripe[700] = f64::NAN;
    let words = compare(F32, &[ROWS, WIDTH], &stripe, &golden, Overrides::default()).patterns;
    assert_eq!(words, ["the last 4 elements of each row, and a stray at index 700", "1 of them are NaN"]);
}

#[test]
fn a_small_error_everywhere_fails() {
    for (dtype, factor) in [(F16, 1.004), (Bf16, 1.03), (F32, 1.0002)] {
        let golden = random(dtype, 9, COUNT);
        expect(false, "a factor", dtype, &changed(&golden, |_, value| value * factor), &golden);
    }
    let golden = random(F32, 10, COUNT);
    let narrowed = changed(&golden, |_, value| round(F16, value));
    let by = |rule| compare(F32, &[COUNT], &narrowed, &golden, Overrides { rule, ..Overrides::default() });
    assert!(by(Rule::Scaled).to_string().contains("--tolerance hf32") && by(Rule::Hf32).passed);
}

/// Evenly spread over the range in a shuffled order, and exact in the type.
fn spread(dtype: DType, low: f64, high: f64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(13);
    (0..COUNT).map(|_| round(dtype, low + (high - low) * random.f64())).collect()
}

#[test]
fn whole_numbers_have_to_be_equal() {
    for (dtype, most) in [(F16, 2000.0), (Bf16, 250.0), (F32, 50000.0)] {
        let golden = changed(&spread(dtype, 0.0, most), |_, value| value.floor());
        expect(false, "all off by 1", dtype, &changed(&golden, |_, value| value + 1.0), &golden);
        expect(false, "one off by 1", dtype, &changed(&golden, |at, value| value + f64::from(at == 77)), &golden);
        let x = spread(dtype, -most / 2.0, most / 2.0);
        expect(false, "trunc for floor", dtype, &changed(&x, |_, x| x.trunc()), &changed(&x, |_, x| x.floor()));
    }
    let squares = changed(&spread(F32, 1.0, 200.0), |_, root| root.floor().powi(2));
    expect(true, "a power by way of Exp", F32, &changed(&squares, |_, x| round(F32, x.ln()).exp()), &squares);
    let large = spread(F16, 1024.0, 2000.0);
    expect(true, "whole for want of bits", F16, &changed(&large, |_, value| value + 1.0), &large);
}

#[test]
fn small_errors_that_lean_one_way_fail() {
    for scale in [0.125, 1.0, 256.0] {
        let leaky = |slope: f64| changed(&spread(F16, -4.0, 4.0), |_, x| x.max(slope * x) * scale);
        expect(false, "a leak", F16, &leaky(0.001), &leaky(0.0));
        let normal = |factor: f64| changed(&random(F16, 14, COUNT), |_, x| x * factor * scale);
        expect(false, "a variance over N - 1", F16, &normal((255.0f64 / 256.0).sqrt()), &normal(1.0));
        let centred = |mean: f64| changed(&random(F16, 14, COUNT), |_, x| (x - mean) * scale);
        expect(true, "a rounded mean", F16, &centred(round(F16, 1.0004) - 1.0004), &centred(0.0));
    }
    let x = spread(F16, -10.0, 10.0);
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let golden = changed(&x, |_, x| sigmoid(x));
    expect(false, "a tail cut off", F16, &changed(&x, |_, x| if x < -6.0 { 0.0 } else { sigmoid(x) }), &golden);
    let clamped = changed(&x, |_, x| sigmoid(x.max(-6.0)));
    assert!(compare(F16, &[64], &clamped, &golden, Overrides::default()).to_string().contains("lean one way"));
    expect(true, "a tail lost to rounding", F16, &changed(&x, |_, x| 1.0 - round(F16, sigmoid(-x))), &golden);
}

#[test]
fn errors_among_exact_elements_are_not_taken_for_cancellation() {
    let golden = spread(F16, -1000.0, 1000.0);
    let off = |at: usize, value: f64| if value.abs() < 20.0 { value + [1.5, -1.5][at % 2] } else { value };
    let comparison = compare(F16, &[COUNT], &changed(&golden, off), &golden, Overrides::default());
    assert!(comparison.to_string().contains("show no rounding"), "{comparison}");
    let noise = random(F16, 15, COUNT);
    expect(true, "errors of all sizes", F16, &changed(&golden, |at, value| value + 0.6 * noise[at]), &golden);
}

#[test]
fn rough_elements_that_lie_together_by_chance_are_no_pattern() {
    let (golden, draws) = (spread(F16, 1.2, 1.3), random(F16, 16, COUNT));
    let off = |scattered: bool, together: usize| {
        let is_off = |at: usize| scattered && draws[at].abs() > 2.0 || (900..900 + together).contains(&at);
        changed(&golden, |at, value| if is_off(at) { value + 3.0 / 1024.0 * draws[at].signum() } else { value })
    };
    expect(false, "4 alone", F16, &off(false, 4), &golden);
    expect(true, "4 among many", F16, &off(true, 4), &golden);
    expect(false, "32 among many", F16, &off(true, 32), &golden);
}

#[test]
fn only_the_vendors_rule_or_a_given_absolute_limit_passes_zeros_for_small_values() {
    let golden = changed(&softmax(&random(F32, 11, COUNT), |value| value), |_, value| value * 1e-4);
    let passes = |overrides| compare(F32, &[COUNT], &[0.0; COUNT], &golden, overrides).passed;
    let default = Overrides::default();
    assert!(
        passes(Overrides { rule: Rule::Vendor, ..default }) && passes(Overrides { absolute: Some(1e-3), ..default })
    );
    assert!(
        !passes(Overrides { relative: Some(0.01), ..default }) && !passes(Overrides { share: Some(0.1), ..default })
    );
}

#[test]
fn the_inputs_tell_what_cancelled_in_a_lone_element() {
    let (actual, golden) = ([gelu(-3.5, |value| round(F16, value))], [gelu(-3.5, |value| value)]);
    let inputs = InputSizes::of([&tensor(F16, &[1], &[-3.5])]);
    assert!(!compare(F16, &[1], &actual, &golden, Overrides::default()).passed);
    assert!(compare(F16, &[1], &actual, &golden, Overrides { inputs, ..Overrides::default() }).passed);
}
