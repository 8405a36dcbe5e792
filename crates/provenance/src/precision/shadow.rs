//! A float with the value that float64 would have given, and its error split among the calls that caused it.

use asctwin_arch::{DType, Space};
use asctwin_model::{Math, Site, Span};
use rustc_hash::FxHashMap;

/// Only the largest shares are kept.
const SHARES: usize = 4;
const PAGE_ELEMENTS: u64 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Shadowed {
    pub actual: f32,
    pub exact: f64,
    /// They add up to about `actual - exact`. One that is infinite names the call that overflowed.
    shares: [(Site, f32); SHARES],
}

impl Shadowed {
    pub fn exact(actual: f32) -> Self {
        Self { actual, exact: actual.into(), shares: [(Site::UNKNOWN, 0.0); SHARES] }
    }

    pub fn error(&self) -> f64 {
        f64::from(self.actual) - self.exact
    }

    pub fn shares(&self) -> impl Iterator<Item = (Site, f64)> {
        self.shares.into_iter().filter(|share| share.1 != 0.0).map(|(site, share)| (site, share.into()))
    }

    pub fn is_exact(&self) -> bool {
        self.shares().next().is_none()
    }

    fn blame(&mut self, site: Site, error: f64) {
        if let Some(known) = self.shares.iter_mut().find(|share| share.0 == site) {
            known.1 += error as f32;
        } else if let Some(least) = self.shares.iter_mut().min_by(|one, other| one.1.abs().total_cmp(&other.1.abs()))
            && f64::from(least.1.abs()) < error.abs()
        {
            *least = (site, error as f32);
        }
    }

    /// Takes on `source`'s shares, scaled so that they come to `effect`.
    fn inherit(&mut self, source: &Self, effect: f64) {
        let error = source.error();
        for (site, share) in source.shares().filter(|_| error != 0.0 && effect.is_finite()) {
            self.blame(site, if error.is_finite() { share / error * effect } else { effect });
        }
    }

    /// A result of the call at `site`, whose error before rounding is due to the calls of `blend`, each by its weight.
    pub fn blended(actual: f32, unrounded: f32, exact: f32, blend: &[(Site, f64)], site: Site) -> Self {
        if !exact.is_finite() {
            return Self::exact(actual);
        }
        let mut result = Self { exact: exact.into(), ..Self::exact(actual) };
        if !actual.is_finite() {
            result.shares[0] = (site, f32::INFINITY);
        } else if unrounded.is_finite() {
            blend.iter().for_each(|&(source, weight)| result.blame(source, weight * f64::from(unrounded - exact)));
            result.blame(site, f64::from(actual) - f64::from(unrounded));
        }
        result
    }

    /// The result of `math` at `site`, which the machine computed as `actual`. `None` if nothing is known of the math.
    pub fn computed(actual: f32, math: &Math, sources: &[Self], site: Site) -> Option<Self> {
        let sum = |values: &[f64]| values.iter().sum();
        let function: &dyn Fn(&[f64]) -> f64 = match (math, sources) {
            (Math::Opaque, _) => return None,
            (Math::Lane(function), _) => function,
            (Math::Sum, _) | (Math::Move, [_]) => &sum,
            // The result is one of the sources, or else no float at all, such as the index beside a maximum.
            _ => {
                return Some(
                    sources.iter().copied().find(|source| source.actual == actual).unwrap_or(Self::exact(actual)),
                );
            }
        };
        let is_linear = !matches!(math, Math::Lane(_));
        let mut values: Vec<f64> = sources.iter().map(|source| source.actual.into()).collect();
        let unrounded = function(&values);
        values.iter_mut().zip(sources).for_each(|(value, source)| *value = source.exact);
        let mut result = Self { exact: function(&values), ..Self::exact(actual) };
        if !result.exact.is_finite() {
            return Some(Self::exact(actual));
        }
        if !actual.is_finite() {
            let overflowed = sources.iter().filter(|source| !source.actual.is_finite()).flat_map(Self::shares).next();
            result.shares[0] = (overflowed.map_or(site, |(site, _)| site), f32::INFINITY);
            return Some(result);
        }
        for (index, source) in sources.iter().enumerate().filter(|(_, source)| !source.is_exact()) {
            values[index] = source.actual.into();
            result.inherit(source, if is_linear { source.error() } else { function(&values) - result.exact });
            values[index] = source.exact;
        }
        if unrounded.is_finite() {
            result.blame(site, f64::from(actual) - unrounded);
        }
        Some(result)
    }
}

/// The floats of some memories that are not exact.
#[derive(Default)]
pub struct Shadows(FxHashMap<(Space, u32, u64), Box<[Shadowed]>>);

impl Shadows {
    fn place(space: Space, size: u32, address: u64) -> ((Space, u32, u64), usize) {
        let element = address / u64::from(size);
        ((space, size, element / PAGE_ELEMENTS), (element % PAGE_ELEMENTS) as usize)
    }

    /// A shadow holds only while memory has the value that it was made for.
    pub fn get(&self, space: Space, dtype: DType, address: u64, actual: f32) -> Shadowed {
        let (page, index) = Self::place(space, dtype.size(), address);
        let known = self.0.get(&page).map(|page| page[index]);
        known.filter(|known| known.actual.to_bits() == actual.to_bits()).unwrap_or(Shadowed::exact(actual))
    }

    pub fn set(&mut self, space: Space, dtype: DType, address: u64, value: Shadowed) {
        if !value.is_exact() {
            let (page, index) = Self::place(space, dtype.size(), address);
            self.0.entry(page).or_insert_with(|| [Shadowed::exact(0.0); PAGE_ELEMENTS as usize].into())[index] = value;
        }
    }

    pub fn clear(&mut self, space: Space, span: Span) {
        for size in [2, 4].into_iter().filter(|_| !span.is_empty()) {
            let [(first, start), (last, end)] =
                [span.start, span.end - 1].map(|address| Self::place(space, size, address));
            for number in first.2..=last.2 {
                let from = if number == first.2 { start } else { 0 };
                let to = if number == last.2 { end + 1 } else { PAGE_ELEMENTS as usize };
                if to - from == PAGE_ELEMENTS as usize && space == Space::Gm {
                    self.0.remove(&(space, size, number));
                } else if let Some(page) = self.0.get_mut(&(space, size, number)) {
                    page[from..to].fill(Shadowed::exact(0.0));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: Site = Site(1);
    const SECOND: Site = Site(2);

    fn lane(actual: f32, function: fn(&[f64]) -> f64, source: Shadowed, site: Site) -> Shadowed {
        Shadowed::computed(actual, &Math::Lane(&function), &[source], site).unwrap()
    }

    #[test]
    fn an_error_stays_with_the_call_that_rounded_and_grows_with_the_value() {
        let rounded = lane(2048.0, |x| x[0] + 2048.0, Shadowed::exact(0.5), FIRST);
        let scaled = lane(8192.0, |x| x[0] * 4.0, rounded, SECOND);
        assert_eq!((scaled.exact, scaled.shares().collect::<Vec<_>>()), (8194.0, vec![(FIRST, -2.0)]));
    }

    #[test]
    fn an_overflow_is_blamed_even_after_it_has_turned_into_a_number() {
        let overflowed = lane(f32::INFINITY, |x| x[0] * 512.0, Shadowed::exact(512.0), FIRST);
        let inverse = lane(0.0, |x| 1.0 / x[0], overflowed, SECOND);
        assert_eq!(inverse.shares().collect::<Vec<_>>(), [(FIRST, -1.0 / 262144.0)]);
    }
}
