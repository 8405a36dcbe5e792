//! The kernels against plain scalar code in `f64`, which shares nothing with them.

use asctwin_arch::{Chip, LaneDeclaration, LaneForm, Rounding};
use half::{bf16, f16};

use super::*;

const MODES: [Rounding; 5] = [Rounding::Rint, Rounding::Floor, Rounding::Ceil, Rounding::Round, Rounding::Trunc];
const SATURATING: Overflow = Overflow { saturate: true, saturate_integers: true, saturate_casts: true };

fn all_halves() -> Vec<f16> {
    (0..=u16::MAX).map(f16::from_bits).collect()
}

/// Bit patterns from all over the range, after the edges.
fn some_floats() -> Vec<f32> {
    let edges = [0.0, 0.5, 1.5, 2.5, 65504.0, 65519.0, 65520.0, 2147483648.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN];
    let spread = (0..20_000u32).map(|index| f32::from_bits(index.wrapping_mul(0x9e37_79b1)));
    let ties =
        (0..0x7c00).step_by(7).map(|bits| (f16::from_bits(bits).to_f32() + f16::from_bits(bits + 1).to_f32()) / 2.0);
    edges.into_iter().chain(ties).flat_map(|value| [value, -value]).chain(spread).collect()
}

fn run<T: bytemuck::Pod>(op: LaneOp, element: DType, overflow: Overflow, old: &[T], a: &[T], b: Second) -> Vec<T> {
    let mut out = old.to_vec();
    let kernel = Kernel { op, dst: element, src: element, overflow, exact_reciprocals: false };
    kernel.run(bytemuck::cast_slice_mut(&mut out), bytemuck::cast_slice(a), b);
    out
}

fn unary<T: bytemuck::Pod>(op: LaneOp, element: DType, a: &[T]) -> Vec<T> {
    run(op, element, Overflow::default(), a, a, Second::Scalar(0))
}

fn casted<T: bytemuck::Pod, U: bytemuck::Pod>(to: DType, from: DType, src: &[U], mode: Rounding) -> Vec<T> {
    let mut out = vec![T::zeroed(); src.len()];
    cast(to, bytemuck::cast_slice_mut(&mut out), from, bytemuck::cast_slice(src), mode, Overflow::default());
    out
}

fn integral(value: f64, mode: Rounding) -> f64 {
    match mode {
        Rounding::Floor => value.floor(),
        Rounding::Ceil => value.ceil(),
        Rounding::Round => value.round(),
        Rounding::Trunc => value.trunc(),
        Rounding::Odd if value.fract() != 0.0 && value.trunc() % 2.0 == 0.0 => value.trunc() + value.signum(),
        Rounding::Odd => value.trunc(),
        _ => value.round_ties_even(),
    }
}

/// Rounds to a format with `digits` significant bits, whose normal exponents start at `lowest`.
fn rounded(value: f64, mode: Rounding, (digits, lowest, largest): (i32, i32, f64)) -> f64 {
    if !value.is_finite() || value == 0.0 {
        return value;
    }
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let step = 2f64.powi(exponent.max(lowest) - digits + 1);
    let result = integral(value / step, mode) * step;
    let overflows = match mode {
        Rounding::Floor => value < 0.0,
        Rounding::Ceil => value > 0.0,
        _ => !matches!(mode, Rounding::Trunc | Rounding::Odd),
    };
    if result.abs() <= largest { result } else { (if overflows { f64::INFINITY } else { largest }).copysign(value) }
}

const HALF: (i32, i32, f64) = (11, -14, 65504.0);
const BFLOAT: (i32, i32, f64) = (8, -126, bf16::MAX.to_f64_const());

#[track_caller]
fn assert_same(actual: impl Into<f64>, expected: f64, what: impl std::fmt::Debug) {
    let actual = actual.into();
    let same = actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan();
    assert!(same, "{what:?} gave {actual:e}, not {expected:e}");
}

type Reference = fn(f64) -> f64;

#[test]
fn exact_unary_operations_on_every_half() {
    let relu = |x: f64| if x > 0.0 || x.is_nan() { x } else { 0.0 };
    let cases: [(LaneOp, Reference); 3] = [(LaneOp::Abs, f64::abs), (LaneOp::Sqrt, f64::sqrt), (LaneOp::Relu, relu)];
    let halves = all_halves();
    for (op, reference) in cases {
        for (x, y) in halves.iter().zip(unary(op, DType::F16, &halves)) {
            assert_same(y, rounded(reference(x.to_f64()), Rounding::Rint, HALF), (op, x));
        }
    }
}

#[test]
fn exp_and_ln_are_within_one_ulp() {
    let cases: [(LaneOp, Reference); 2] = [(LaneOp::Exp, f64::exp), (LaneOp::Ln, f64::ln)];
    let halves = all_halves();
    let floats: Vec<_> = some_floats().into_iter().chain((-20_000..20_000).map(|i| i as f32 / 191.0)).collect();
    for (op, reference) in cases {
        let mut misrounded = 0;
        for (x, y) in halves.iter().zip(unary(op, DType::F16, &halves)) {
            let expected = f16::from_f64(rounded(reference(x.to_f64()), Rounding::Rint, HALF));
            let distance = if expected.is_nan() && y.is_nan() { 0 } else { y.to_bits().abs_diff(expected.to_bits()) };
            assert!(distance <= 1, "{op:?} of {x} gave {y}");
            misrounded += distance;
        }
        assert!(misrounded < 10, "{op:?} misrounds {misrounded} halves");
        for (x, y) in floats.iter().zip(unary(op, DType::F32, &floats)) {
            let expected = reference((*x).into()) as f32;
            assert!(y.to_bits().abs_diff(expected.to_bits()) <= 1 || y.is_nan() && expected.is_nan(), "{op:?} {x} {y}");
        }
    }
}

#[test]
fn estimates_give_the_results_that_the_manual_prints() {
    let check = |op, pairs: [(f32, f32); 6]| {
        assert_eq!(unary(op, DType::F16, &pairs.map(|(x, _)| f16::from_f32(x))), pairs.map(|(_, y)| f16::from_f32(y)));
    };
    let reciprocals = [(-7.152, -0.1396), (-7.24, -0.1382), (1.771, 0.5645), (-1.339, -0.748), (4.473, 0.2231)];
    let roots = [(0.8335, 1.094), (2.2, 0.676), (2.672, 0.6113), (2.312, 0.6562), (5.36, 0.4316)];
    let and = |five: [(f32, f32); 5], sixth| std::array::from_fn(|index| five.get(index).copied().unwrap_or(sixth));
    check(LaneOp::Reciprocal, and(reciprocals, (-0.0, f32::NEG_INFINITY)));
    check(LaneOp::Rsqrt, and(roots, (65504.0, 0.003906)));
    assert_eq!(unary(LaneOp::Reciprocal, DType::F32, &[f32::MAX]), [2.938736e-39]);
    assert_eq!(unary(LaneOp::Rsqrt, DType::F32, &[f32::MAX]), [5.421011e-20]);
}

#[test]
fn estimates_keep_eight_bits_of_every_half() {
    let cases: [(LaneOp, Reference); 2] = [(LaneOp::Reciprocal, f64::recip), (LaneOp::Rsqrt, |x| x.sqrt().recip())];
    let floats: Vec<_> = all_halves().iter().map(|half| half.to_f32()).chain([1e-38, 1e-30, 1e30]).collect();
    for (op, reference) in cases {
        for (x, y) in floats.iter().zip(unary(op, DType::F32, &floats)) {
            match reference((*x).into()) {
                exact if exact.is_normal() => assert!((f64::from(y) / exact - 1.0).abs() < 1.0 / 256.0, "{op:?} {x}"),
                special => assert_same(y, special, (op, x)),
            }
        }
    }
}

#[test]
fn half_arithmetic_rounds_each_step_once() {
    let a = all_halves();
    let shuffled = |factor: u16| a.iter().map(|x| f16::from_bits(x.to_bits().wrapping_mul(factor))).collect::<Vec<_>>();
    let (b, old) = (shuffled(0x9e37), shuffled(0x79b1));
    fn half(value: f64) -> f64 {
        rounded(value, Rounding::Rint, HALF)
    }
    type Lane = fn(f64, f64, f64) -> f64;
    let cases: [(LaneOp, Lane); 6] = [
        (LaneOp::Add, |a, b, _| a + b),
        (LaneOp::Sub, |a, b, _| a - b),
        (LaneOp::Mul, |a, b, _| a * b),
        (LaneOp::Div, |a, b, _| a / b),
        (LaneOp::MulAddDst, |a, b, old| half(a * b) + old),
        (LaneOp::FusedMulAdd, |a, b, old| half(a * old) + b),
    ];
    for (op, reference) in cases {
        let results = run(op, DType::F16, Overflow::default(), &old, &a, Second::Elements(bytemuck::cast_slice(&b)));
        for (lane, result) in results.into_iter().enumerate() {
            let (a, b, old) = (a[lane].to_f64(), b[lane].to_f64(), old[lane].to_f64());
            assert_same(result, half(reference(a, b, old)), (op, a, b, old));
        }
    }
}

#[test]
fn max_and_min_pass_on_nan_and_order_the_zeros() {
    let (a, b) = ([f32::NAN, 1.0, 0.0, -0.0, -3.0], [1.0, f32::NAN, -0.0, 0.0, 2.0]);
    let of = |op| run(op, DType::F32, Overflow::default(), &a, &a, Second::Elements(bytemuck::cast_slice(&b)));
    assert_eq!(format!("{:?}", of(LaneOp::Max)), "[NaN, NaN, 0.0, 0.0, 2.0]");
    assert_eq!(format!("{:?}", of(LaneOp::Min)), "[NaN, NaN, -0.0, -0.0, -3.0]");
}

#[test]
fn saturation_holds_halves_and_integers_but_not_floats() {
    let halves = [f16::MAX, f16::NEG_INFINITY, f16::NAN];
    let twice = Second::Scalar(f16::from_f32(2.0).to_bits().into());
    assert_eq!(run(LaneOp::Mul, DType::F16, SATURATING, &halves, &halves, twice), [f16::MAX, f16::MIN, f16::ZERO]);
    let twice = Second::Scalar(2f32.to_bits().into());
    assert_eq!(run(LaneOp::Mul, DType::F32, SATURATING, &[0.0], &[f32::MAX], twice), [f32::INFINITY]);
    let (edges, twice) = ([i32::MAX, i32::MIN, -7], Second::Scalar(2));
    assert_eq!(run(LaneOp::Mul, DType::I32, SATURATING, &edges, &edges, twice), [i32::MAX, i32::MIN, -14]);
    let floats_alone = Overflow { saturate: true, ..Overflow::default() };
    assert_eq!(run(LaneOp::Mul, DType::I32, floats_alone, &edges, &edges, twice), [-2, 0, -14]);
}

#[test]
fn shifts_follow_the_manual() {
    let shift = |op, element, value: u16, by| run(op, element, SATURATING, &[0], &[value], Second::Scalar(by))[0];
    assert_eq!(shift(LaneOp::ShiftLeft, DType::U16, 0xaaaa, 1), 0x5554);
    assert_eq!(shift(LaneOp::ShiftLeft, DType::I16, 0xaaaa, 3), 0xd550);
    assert_eq!(shift(LaneOp::ShiftRight, DType::U16, 0xaaaa, 1), 0x5555);
    assert_eq!(shift(LaneOp::ShiftRight, DType::I16, 0xaaaa, 3), 0xf555);
    assert_eq!(shift(LaneOp::ShiftRight, DType::U16, 0xaaaa, 16), 0);
    assert_eq!(shift(LaneOp::ShiftRightRounded, DType::I16, 17, 5), 1);
    assert_eq!(shift(LaneOp::ShiftRightRounded, DType::I16, 17, 0), 17);
}

#[test]
fn every_half_casts_to_float_and_to_each_integer() {
    let halves = all_halves();
    for (x, y) in halves.iter().zip(casted::<f32, _>(DType::F32, DType::F16, &halves, Rounding::None)) {
        assert_same(y, x.to_f64_const(), x);
    }
    for mode in MODES {
        let expected: Vec<_> = halves.iter().map(|x| integral(x.to_f64(), mode)).collect();
        let all = || expected.iter().copied();
        assert!(casted::<i8, _>(DType::I8, DType::F16, &halves, mode).into_iter().eq(all().map(|x| x as i8)));
        assert!(casted::<u8, _>(DType::U8, DType::F16, &halves, mode).into_iter().eq(all().map(|x| x as u8)));
        assert!(casted::<i16, _>(DType::I16, DType::F16, &halves, mode).into_iter().eq(all().map(|x| x as i16)));
        assert!(casted::<i32, _>(DType::I32, DType::F16, &halves, mode).into_iter().eq(all().map(|x| x as i32)));
        let (mut nibbles, mut back) = (vec![0; halves.len() / 2], vec![f16::ZERO; halves.len()]);
        cast(DType::I4, &mut nibbles, DType::F16, bytemuck::cast_slice(&halves), mode, Overflow::default());
        cast(DType::F16, bytemuck::cast_slice_mut(&mut back), DType::I4, &nibbles, mode, Overflow::default());
        assert!(back.iter().map(|x| x.to_f64()).eq(all().map(|x| f64::from((x as i8).clamp(-8, 7)))));
    }
}

#[test]
fn floats_round_in_every_mode() {
    let floats = some_floats();
    for mode in MODES.into_iter().chain([Rounding::Odd]) {
        let halves = casted::<f16, _>(DType::F16, DType::F32, &floats, mode);
        let bfloats = casted::<bf16, _>(DType::Bf16, DType::F32, &floats, mode);
        let wholes = casted::<f32, _>(DType::F32, DType::F32, &floats, mode);
        let longs = casted::<i64, _>(DType::I64, DType::F32, &floats, mode);
        for (lane, x) in floats.iter().map(|x| f64::from(*x)).enumerate() {
            assert_same(halves[lane], rounded(x, mode, HALF), (mode, x));
            assert_same(bfloats[lane], rounded(x, mode, BFLOAT), (mode, x));
            assert_same(wholes[lane], integral(x, mode) + 0.0, (mode, x));
            assert_eq!(longs[lane], integral(x, mode) as i64);
        }
    }
}

#[test]
fn integers_round_in_every_mode() {
    let shorts: Vec<_> = (i16::MIN..=i16::MAX).collect();
    let words: Vec<_> = (0..5000i32).map(|index| index.wrapping_mul(0x61c8_8647) >> (index % 9)).collect();
    for mode in MODES {
        for (x, y) in shorts.iter().zip(casted::<f16, _>(DType::F16, DType::I16, &shorts, mode)) {
            assert_same(y, rounded((*x).into(), mode, HALF), (mode, x));
        }
        for (x, y) in words.iter().zip(casted::<f32, _>(DType::F32, DType::I32, &words, mode)) {
            assert_same(y, rounded((*x).into(), mode, (24, -126, f64::MAX)), (mode, x));
        }
    }
    // No double holds these, and the last bit decides.
    let (longs, power) = ([(1i64 << 60) + 1, -(1 << 60) - 1], 2f32.powi(60));
    assert_eq!(casted::<f32, _>(DType::F32, DType::I64, &longs, Rounding::Ceil), [power.next_up(), -power]);
    assert_eq!(casted::<f32, _>(DType::F32, DType::I64, &longs, Rounding::Floor), [power, -power.next_up()]);
}

#[test]
fn casts_to_integers_can_keep_the_low_bits() {
    let wrapping = Overflow { saturate_casts: false, ..Overflow::default() };
    let mut out = [0i16; 2];
    let mut narrowed = |from, src: &[u8], overflow| {
        cast(DType::I16, bytemuck::cast_slice_mut(&mut out), from, src, Rounding::Rint, overflow);
        out
    };
    assert_eq!(narrowed(DType::I32, bytemuck::cast_slice(&[65541, -40000]), wrapping), [5, 25536]);
    assert_eq!(narrowed(DType::I32, bytemuck::cast_slice(&[65541, -40000]), SATURATING), [32767, -32768]);
    assert_eq!(narrowed(DType::F32, bytemuck::cast_slice(&[65541f32, -40000.0]), wrapping), [5, 25536]);
    assert_eq!(narrowed(DType::F32, bytemuck::cast_slice(&[f32::MAX, f32::NAN]), wrapping), [0, 0]);
    let infinities = [f32::INFINITY, f32::NEG_INFINITY];
    assert_eq!(narrowed(DType::F32, bytemuck::cast_slice(&infinities), wrapping), [32767, -32768]);
}

#[test]
fn not_equal_is_false_for_nan() {
    let a = [1.0, 2.0, f32::NAN, 2.0, 3.0, -0.0, 2.0, f32::INFINITY];
    let bits = |comparison| {
        let mut out = [0];
        compare(comparison, DType::F32, &mut out, bytemuck::cast_slice(&a), Second::Scalar(2f32.to_bits().into()));
        out[0]
    };
    assert_eq!(bits(Comparison::NotEqual), 0b1011_0001);
    assert_eq!(bits(Comparison::Equal), 0b0100_1010);
    assert_eq!(bits(Comparison::Less), 0b0010_0001);
    assert_eq!(bits(Comparison::GreaterOrEqual), 0b1101_1010);
}

#[test]
fn operands_need_no_alignment() {
    let mut bytes = [0u8; 1 + 8];
    bytes[1..].copy_from_slice(bytemuck::cast_slice(&[1.5f32, -2.0]));
    let (source, mut out) = (bytes, bytes);
    let kernel = Kernel {
        op: LaneOp::MulAddDst,
        dst: DType::F32,
        src: DType::F32,
        overflow: SATURATING,
        exact_reciprocals: false,
    };
    kernel.run(&mut out[1..], &source[1..], Second::Elements(&source[1..]));
    assert_eq!(bytemuck::pod_read_unaligned::<[f32; 2]>(&out[1..]), [3.75, 2.0]);
}

#[test]
fn each_declared_operation_has_a_formula_for_each_of_its_types() {
    let bytes = |dtype: DType, value| {
        let mut bytes = vec![0; dtype.size() as usize];
        dtype.write_floats(&mut [value], &mut bytes, Rounding::Rint, Overflow::default());
        bytes
    };
    for &LaneDeclaration { op, form, flow, .. } in LaneDeclaration::all() {
        let types = Chip::default_chip().arch.types.of_lanes(op);
        for (src, dst) in types.sources.iter().map(|&dtype| (dtype, dtype)).chain(types.conversions.iter().copied()) {
            let (mut out, b) = (bytes(dst, 3.0), bytes(src, 2.0));
            let b = if form == LaneForm::Shift { Second::Scalar(2) } else { Second::Elements(&b) };
            Kernel { op, dst, src, overflow: SATURATING, exact_reciprocals: true }.run(&mut out, &bytes(src, 4.0), b);
            let (mut result, wanted) = ([0.0], exact(op, 4.0, 2.0, 3.0));
            dst.read_floats(&out, &mut result);
            let is_on_bits = flow == LaneFlow::Bits || form == LaneForm::Shift;
            let is_close = (f64::from(result[0]) - wanted).abs() <= wanted.abs() * 1e-3;
            assert!(if is_on_bits { wanted.is_nan() } else { is_close }, "{op:?} of {src} gives {result:?}");
        }
    }
}
