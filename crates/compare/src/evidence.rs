//! Whether errors that are small beside the values around them look like rounding.
//!
//! An element is allowed the errors of its larger neighbours because sums cancel. Such errors have both signs and come in
//! all sizes, and they do not turn one whole number into another.

use asctwin_arch::DType;

use crate::element::ulp;
use crate::judgement::{Breach, Case, Judgement};
use crate::tolerance::CAP_ULPS;
use crate::{Overrides, Rule, Tolerance};

/// Values are whole by no chance if they have this many bits after the point, in all, and none is set.
const EMPTY_BITS: f64 = 16.0;
/// A few roundings may well agree in sign, so errors up to this many gaps of the type tell nothing.
const PLAIN_ULPS: f64 = 2.0;
const FEWEST_OF_ONE_SIGN: usize = 4;
/// Rounding gives at least one error of the other sign, and a smaller one, for this many that need an excuse.
const WITNESSED: usize = 10;

impl Case<'_> {
    /// Those that differ, where both sides hold only whole numbers that the type can count to.
    pub fn miscounted(&self) -> Option<Judgement> {
        let dtype = self.actual.dtype();
        let (last_counted, mut empty_bits) = (2.0 / ulp(dtype, 1.0), 0.0);
        for value in (0..self.errors.len()).flat_map(|index| [self.actual.number(index), self.golden.number(index)]) {
            if value.is_finite() && value != 0.0 {
                if value.fract() != 0.0 || value.abs() > last_counted {
                    return None;
                }
                empty_bits -= ulp(dtype, value).min(1.0).log2();
            }
        }
        (empty_bits >= EMPTY_BITS).then(|| Judgement::failed(self.those(|_| true), Breach::Whole, 0.0))
    }

    /// The errors that only rounding could excuse, if they do not look like it.
    pub fn unlike_rounding(&self, tolerance: &Tolerance, spare: f64, size: impl Fn(usize) -> f64) -> Option<Judgement> {
        let dtype = self.actual.dtype();
        let computed_in = if tolerance.rule == Rule::Hf32 && dtype.size() > 2 { DType::F16 } else { dtype };
        let vendor = Tolerance::of(computed_in, Overrides { rule: Rule::Vendor, ..Overrides::default() });
        let gap = |index| ulp(dtype, self.golden_size(index));
        // The rounded mean of a lone row moves all its elements one way, by up to half the limit.
        let free = |index| {
            let absolute = (vendor.absolute * size(index).min(1.0)).max(tolerance.relative / 2.0 * size(index));
            spare + (absolute + vendor.relative * self.golden_size(index)).max(PLAIN_ULPS * gap(index))
        };
        let inexact = self.those(|index| self.errors[index] > gap(index));
        let (doubtful, lesser): (Vec<_>, Vec<_>) = inexact.iter().partition(|&&index| self.errors[index] > free(index));
        let is_many = |some: &[usize]| some.len() as f64 > vendor.share * self.errors.len() as f64;

        let is_above = |index| self.actual.number(index) > self.golden.number(index);
        let is_outside = |index| is_above(index) == (self.golden.number(index) >= 0.0);
        let witnesses: Vec<_> = inexact.iter().filter(|&&index| self.errors[index] > free(index) / 3.0).collect();
        let one_sided = |side: &dyn Fn(usize) -> bool, which: bool| {
            let these: Vec<_> = doubtful.iter().copied().filter(|&index| side(index) == which).collect();
            let others = witnesses.iter().filter(|&&&index| side(index) != which).count();
            (these.len() >= FEWEST_OF_ONE_SIGN && is_many(&these) && WITNESSED * others < these.len())
                .then_some((these, Breach::OneSided))
        };
        let alone = || {
            let is_far = |&index: &usize| self.errors[index] > CAP_ULPS * gap(index);
            let far: Vec<_> = doubtful.iter().copied().filter(is_far).collect();
            let counts = far.len() >= FEWEST_OF_ONE_SIGN && is_many(&far)
                || far.iter().any(|&index| self.errors[index] > vendor.cap);
            (counts && WITNESSED * lesser.len() < far.len()).then_some((far, Breach::Alone))
        };
        let (wrong, breach) = ([true, false].into_iter())
            .find_map(|which| one_sided(&is_above, which).or_else(|| one_sided(&is_outside, which)))
            .or_else(alone)?;
        let allowance = free(wrong[0]);
        Some(Judgement::failed(wrong, breach, allowance))
    }
}
