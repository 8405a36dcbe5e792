//! Judges an output against golden data.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::element::ulp;
use crate::judgement::{Breach, Case, Judgement};
use crate::{Overrides, Shape, Tensor, Tolerance, Writers, dtype_name, pattern};

const WORST_SHOWN: usize = 8;

/// One element that differs. An error is infinite where a NaN or an infinity meets a number.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// In row-major order.
    pub index: usize,
    pub coordinates: Shape,
    pub actual: String,
    pub golden: String,
    pub absolute: f64,
    pub relative: f64,
    pub ulps: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub passed: bool,
    pub dtype: &'static str,
    pub shape: Shape,
    pub tolerance: Tolerance,
    /// How many elements lie outside the tolerance.
    pub wrong_count: usize,
    /// How many of those are too far out for any to be allowed.
    pub over_cap: usize,
    /// The largest errors among the elements that are finite on both sides.
    pub max_absolute: f64,
    pub max_relative: f64,
    pub max_ulps: f64,
    pub mean_absolute: f64,
    pub first_wrong: Option<Difference>,
    pub worst: Vec<Difference>,
    /// Where the wrong elements lie and what they hold, in words.
    pub patterns: Vec<String>,
    /// The wrong elements, in order.
    #[serde(skip)]
    pub wrong: Vec<usize>,
    /// The absolute error that the first of them was allowed.
    #[serde(skip)]
    pub first_allowance: f64,
    #[serde(skip)]
    pub(crate) breach: Option<Breach>,
}

struct Errors {
    absolute: f64,
    relative: f64,
    ulps: f64,
}

/// Equal infinities match, and so do two NaNs.
fn errors_at(actual: &Tensor, golden: &Tensor, index: usize) -> Errors {
    let (got, wanted) = (actual.number(index), golden.number(index));
    let absolute = if !actual.dtype().is_float() && !golden.dtype().is_float() {
        actual.integer(index).abs_diff(golden.integer(index)) as f64
    } else if got == wanted || got.is_nan() && wanted.is_nan() {
        0.0
    } else if got.is_finite() && wanted.is_finite() {
        (got - wanted).abs()
    } else {
        f64::INFINITY
    };
    if absolute == 0.0 || absolute.is_infinite() {
        return Errors { absolute, relative: absolute, ulps: absolute };
    }
    // The vendor's guard against a golden zero, which would understate the error of any other small value.
    Errors {
        absolute,
        relative: absolute / if wanted == 0.0 { 1e-7 } else { wanted.abs() },
        ulps: absolute / ulp(actual.dtype(), wanted),
    }
}

impl Comparison {
    /// The tolerance is that of `actual`'s type. Golden floats of another type are first rounded to it, so that a
    /// value too large for the type is expected as infinity. An element that was never written is always wrong.
    pub fn new(actual: &Tensor, golden: &Tensor, overrides: Overrides, writers: Option<&Writers>) -> Result<Self> {
        let (dtype, shape) = (actual.dtype(), actual.shape());
        ensure!(
            actual.len() == golden.len(),
            "the output has {} elements ({shape}), but the golden data has {} ({})",
            actual.len(),
            golden.len(),
            golden.shape()
        );
        let rounded = (dtype.is_float() && golden.dtype() != dtype).then(|| golden.recast(dtype, shape.clone()));
        let golden = rounded.as_ref().unwrap_or(golden);
        let tolerance = Tolerance::of(dtype, overrides);

        let mut largest = Errors { absolute: 0.0, relative: 0.0, ulps: 0.0 };
        let mut sum = 0.0;
        let measure = |index| {
            if writers.is_some_and(|writers| writers.is_unwritten(index)) {
                return f64::INFINITY;
            }
            let errors = errors_at(actual, golden, index);
            if errors.absolute.is_finite() {
                sum += errors.absolute;
                largest.absolute = largest.absolute.max(errors.absolute);
                largest.relative = largest.relative.max(errors.relative);
                largest.ulps = largest.ulps.max(errors.ulps);
            }
            errors.absolute
        };
        let errors: Vec<_> = (0..actual.len()).map(measure).collect();
        let Judgement { passed, wrong, over_cap, first_allowance, breach } =
            Case { actual, golden, errors: &errors }.judge(&tolerance, &overrides);

        let difference = |&index: &usize| {
            let Errors { absolute, relative, ulps } = errors_at(actual, golden, index);
            let (coordinates, actual, golden) = (shape.coordinates(index), actual.spell(index), golden.spell(index));
            Difference { index, coordinates, actual, golden, absolute, relative, ulps }
        };
        Ok(Self {
            passed,
            dtype: dtype_name(dtype),
            shape: shape.clone(),
            tolerance,
            wrong_count: wrong.len(),
            over_cap,
            max_absolute: largest.absolute,
            max_relative: largest.relative,
            max_ulps: largest.ulps,
            mean_absolute: sum / actual.len().max(1) as f64,
            first_wrong: wrong.first().map(difference),
            worst: worst(&wrong, |index| errors_at(actual, golden, index).absolute).iter().map(difference).collect(),
            patterns: pattern::describe(&wrong, actual, golden, writers),
            wrong,
            first_allowance,
            breach,
        })
    }
}

/// The few with the largest error; among equals, the earliest.
fn worst(indices: &[usize], error: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut kept: Vec<(f64, usize)> = Vec::new();
    for &index in indices {
        let error = error(index);
        let rank = kept.partition_point(|&(other, _)| other >= error);
        if rank < WORST_SHOWN {
            kept.insert(rank, (error, index));
            kept.truncate(WORST_SHOWN);
        }
    }
    kept.into_iter().map(|(_, index)| index).collect()
}

#[cfg(test)]
mod tests {
    use asctwin_arch::DType;

    use super::*;
    use crate::Rule;

    fn judge(dtype: DType, count: usize, changed: &[(f64, f64)]) -> Comparison {
        let pair = |index: usize| changed.get(index).copied().unwrap_or((1.0, 1.0));
        let actual = Tensor::from_fn(dtype, Shape(vec![count]), |index| pair(index).0);
        let golden = Tensor::from_fn(DType::F64, Shape(vec![count]), |index| pair(index).1);
        Comparison::new(&actual, &golden, Overrides { rule: Rule::Vendor, ..Overrides::default() }, None).unwrap()
    }

    #[test]
    fn a_nan_matches_only_a_nan_and_an_infinity_only_itself() {
        let (nan, inf) = (f64::NAN, f64::INFINITY);
        assert!(judge(DType::F16, 3, &[(nan, nan), (inf, inf), (inf, 70000.0)]).passed);
        for pair in [(nan, 1.0), (1.0, nan), (inf, -inf), (1.0, inf), (inf, 65000.0)] {
            assert!(!judge(DType::F16, 10_000, &[pair]).passed, "{pair:?}");
        }
    }

    #[test]
    fn the_vendor_lets_one_element_in_a_hundred_be_a_little_out() {
        assert!(judge(DType::F16, 100, &[(1.05, 1.0)]).passed);
        assert!(!judge(DType::F16, 99, &[(1.05, 1.0)]).passed);
        assert!(!judge(DType::F16, 100, &[(1.2, 1.0)]).passed);
        assert!(!judge(DType::F32, 100, &[(1.05, 1.0)]).passed);
        assert!(judge(DType::F16, 100, &[(1004.0, 1000.0)]).passed, "8 gaps of half are under the cap");
    }

    #[test]
    fn errors_are_measured_three_ways_and_ranked() {
        let comparison = judge(DType::F16, 4, &[(2.5, 2.0), (4.0, 4.0), (7.0, 8.0)]);
        assert_eq!((comparison.max_absolute, comparison.max_ulps), (1.0, 256.0));
        assert!((comparison.max_relative - 0.25).abs() < 1e-6);
        assert_eq!(comparison.worst.iter().map(|worst| worst.index).collect::<Vec<_>>(), [2, 0]);
        assert_eq!(comparison.first_wrong.unwrap().actual, "2.5");
    }

    #[test]
    fn integers_have_to_be_equal_even_beyond_a_double() {
        let of = |value: i64| Tensor::new(DType::I64, Shape(vec![1]), value.to_le_bytes().to_vec()).unwrap();
        assert!(!Comparison::new(&of(i64::MAX), &of(i64::MAX - 1), Overrides::default(), None).unwrap().passed);
    }
}
