//! Which elements are wrong, by each rule.

use asctwin_arch::DType;

use crate::element::ulp;
use crate::tolerance::CAP_ULPS;
use crate::typical::Typical;
use crate::{Overrides, Rule, Tensor, Tolerance, pattern};

/// One element may have this many times the limit, and this many times the usual error on top.
const SINGLE: (f64, f64) = (2.0, 10.0);
/// Errors stand out if they are this many times the median above what rounding alone can give to a whole stripe.
const STANDS_OUT: f64 = 4.0;

/// The absolute error of each element is infinite where it is wrong by any rule.
pub struct Case<'a> {
    pub actual: &'a Tensor,
    pub golden: &'a Tensor,
    pub errors: &'a [f64],
}

#[derive(Default)]
pub struct Judgement {
    pub passed: bool,
    /// In order.
    pub wrong: Vec<usize>,
    pub over_cap: usize,
    /// The absolute error that the first of them was allowed.
    pub first_allowance: f64,
    /// What they break, under a scaled rule.
    pub breach: Option<Breach>,
}

impl Judgement {
    pub fn failed(wrong: Vec<usize>, breach: Breach, first_allowance: f64) -> Self {
        Self { passed: false, wrong, over_cap: 0, first_allowance, breach: Some(breach) }
    }
}

/// A figure is a limit on errors as a part of their values' sizes.
#[derive(Clone, Copy, Debug)]
pub enum Breach {
    Single(f64),
    Pattern(f64),
    Overall { limit: f64, found: f64 },
    Whole,
    OneSided,
    Alone,
}

impl Case<'_> {
    pub fn judge(&self, tolerance: &Tolerance, overrides: &Overrides) -> Judgement {
        match tolerance.is_scaled() {
            true if self.errors.iter().all(|&error| error == 0.0) => Judgement { passed: true, ..Judgement::default() },
            true => {
                let by_size = self.by_size(tolerance, overrides.inputs.spare_error(self.actual));
                // HF32 rounds large whole numbers to others.
                let counts = by_size.passed && tolerance.rule == Rule::Scaled;
                counts.then(|| self.miscounted()).flatten().unwrap_or(by_size)
            }
            false => self.by_formula(tolerance, overrides),
        }
    }

    pub fn those(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.errors.len()).filter(|&index| self.errors[index] > 0.0 && test(index)).collect()
    }

    pub fn golden_size(&self, index: usize) -> f64 {
        Some(self.golden.number(index).abs()).filter(|size| size.is_finite()).unwrap_or(0.0)
    }

    fn by_size(&self, tolerance: &Tolerance, spare: f64) -> Judgement {
        let (dtype, count, limit) = (self.actual.dtype(), self.errors.len(), tolerance.relative);
        if (0..count)
            .all(|index| self.errors[index] == 0.0 || self.errors[index] <= ulp(dtype, self.golden_size(index)))
        {
            return Judgement { passed: true, ..Judgement::default() };
        }
        let typical = Typical::of(self.golden);
        let least_normal = ulp(dtype, 0.0) / ulp(dtype, 1.0);
        let size = |index| self.golden_size(index).max(typical.at(index)).max(least_normal);
        let (mut parts, mut telling, mut large) = (Vec::with_capacity(count), Vec::new(), Vec::new());
        for (index, error) in self.errors.iter().enumerate() {
            let (own, size) = (self.golden_size(index), size(index));
            let part = ((error - spare).max(0.0) / size) as f32;
            parts.push(part);
            // The zeros of a mask or a ReLU would make the errors of the rest look smaller.
            if *error > 0.0 || own > 0.0 {
                telling.push(part);
            }
            // Nor may the many small values of a softmax hide how rough its large ones are.
            if own >= size {
                large.push(part);
            }
        }
        let over = |threshold: f64| self.those(|index| f64::from(parts[index]) > threshold);

        let median = quartile(&mut telling, 2).max(quartile(&mut large, 2)).min(limit);
        let single = SINGLE.0 * limit + SINGLE.1 * median.max(quartile(&mut large, 3)).min(limit);
        let is_wide = matches!(dtype, DType::F32 | DType::F64) && tolerance.rule == Rule::Scaled;
        let patterned = if is_wide { limit / 4.0 } else { limit * 4.0 / 3.0 } + STANDS_OUT * median;

        let (suspects, far) = (over(patterned), over(single));
        let mut wrong = if suspects.len() > far.len() {
            pattern::members(&suspects, self.actual.shape(), !is_wide)
        } else {
            Vec::new()
        };
        let mut breach = match (wrong.iter().any(|index| far.binary_search(index).is_err()), far.is_empty()) {
            (true, _) => Some(Breach::Pattern(patterned)),
            (false, false) => Some(Breach::Single(single)),
            (false, true) => None,
        };
        let over_cap = far.len();
        wrong.extend(far);
        wrong.sort();
        wrong.dedup();

        let square = |part: &f32| if f64::from(*part) > single { 0.0 } else { f64::from(*part).powi(2) };
        let found = (telling.iter().map(square).sum::<f64>() / telling.len() as f64).sqrt();
        let overall = limit * (1.0 + 2.0 / (telling.len() as f64).sqrt());
        if found > overall || breach.is_some() && median >= limit {
            let found = telling.iter().filter(|part| part.is_finite()).map(|&part| f64::from(part).powi(2));
            let found = (found.sum::<f64>() / telling.len() as f64).sqrt();
            wrong = over(limit);
            breach = if found > overall { Some(Breach::Overall { limit, found }) } else { breach };
        }
        if wrong.is_empty()
            && let Some(judgement) = self.unlike_rounding(tolerance, spare, size)
        {
            return judgement;
        }
        let allowed = match breach {
            Some(Breach::Single(limit) | Breach::Pattern(limit) | Breach::Overall { limit, .. }) => limit,
            _ => 0.0,
        };
        let first_allowance = wrong.first().map_or(0.0, |&index| spare + allowed * size(index));
        Judgement { passed: wrong.is_empty(), wrong, over_cap, first_allowance, breach }
    }

    fn by_formula(&self, tolerance: &Tolerance, overrides: &Overrides) -> Judgement {
        let dtype = self.actual.dtype();
        let is_given = tolerance.rule == Rule::Given && dtype.is_float();
        let typical = is_given.then(|| Typical::of(self.golden));
        // The vendor's absolute limits are made for values around 1.
        let shrunk = |limit: f64, index: usize| {
            typical.as_ref().map_or(limit, |typical| (limit * (4.0 * typical.at(index)).min(1.0)).max(ulp(dtype, 0.0)))
        };
        let allowed = |index| {
            overrides.absolute.unwrap_or_else(|| shrunk(tolerance.absolute, index))
                + tolerance.relative * self.golden_size(index)
        };
        let wrong = self.those(|index| self.errors[index].is_infinite() || self.errors[index] > allowed(index));
        let exceeds_cap = |&&index: &&usize| {
            let cap = if overrides.share.is_some() { tolerance.cap } else { shrunk(tolerance.cap, index) };
            self.errors[index] > cap.max(CAP_ULPS * ulp(dtype, self.golden_size(index)))
        };
        let over_cap = wrong.iter().filter(exceeds_cap).count();
        let is_patterned =
            || is_given && overrides.share.is_none() && !pattern::members(&wrong, self.actual.shape(), true).is_empty();
        let passed =
            over_cap == 0 && wrong.len() as f64 <= tolerance.share * self.errors.len() as f64 && !is_patterned();
        let first_allowance = wrong.first().map_or(0.0, |&index| allowed(index));
        Judgement { passed, wrong, over_cap, first_allowance, breach: None }
    }
}

fn quartile(values: &mut [f32], which: usize) -> f64 {
    if values.is_empty() {
        0.0
    } else {
        (*values.select_nth_unstable_by(values.len() * which / 4, f32::total_cmp).1).into()
    }
}
