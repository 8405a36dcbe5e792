//! The shadows of all memories that one core can reach.

use asctwin_arch::Space;
use asctwin_model::{Dim, Region, Span};

use super::global::GlobalView;
use super::origin::Taint;
use super::shadow::{Bits, Shadow, bits_of};

pub struct Memories {
    on_chip: [Shadow; Space::COUNT],
    pub global: GlobalView,
}

/// The same bytes as `region` in as few runs as its strides allow, in no particular order.
fn coalesced(region: &Region) -> Region {
    let Region::Strided { start, run, mut dims } = *region else { return region.clone() };
    dims.iter_mut().filter(|dim| dim.stride == 0).for_each(|dim| *dim = Dim::ONCE);
    dims.sort_unstable_by_key(|dim| dim.stride);
    Region::strided(start, run, &dims)
}

impl Memories {
    pub fn new(global: GlobalView) -> Self {
        Self { on_chip: std::array::from_fn(|_| Shadow::filled(Taint::FRESH)), global }
    }

    pub fn forget_on_chip(&mut self) {
        self.on_chip.fill_with(|| Shadow::filled(Taint::FRESH));
    }

    #[inline]
    pub fn is_defined(&mut self, space: Space, span: Span) -> bool {
        if space == Space::Gm {
            self.global.window(span.start).is_none_or(|window| window.is_defined(span))
        } else {
            self.on_chip[space as usize].is_defined(bits_of(span))
        }
    }

    #[inline]
    pub fn is_region_defined(&mut self, space: Space, region: &Region) -> bool {
        match region {
            Region::Span(span) => self.is_defined(space, *span),
            _ => self.are_runs_defined(space, region),
        }
    }

    /// Whether the gaps between runs are defined too. It says no where finding out would cost more than the runs do.
    fn are_bounds_defined(&mut self, space: Space, region: &Region) -> bool {
        let bounds = region.bounds();
        bounds.len() / 4096 <= region.bytes() / 16 && self.is_defined(space, bounds)
    }

    fn are_runs_defined(&mut self, space: Space, region: &Region) -> bool {
        let mut defined = true;
        if !self.are_bounds_defined(space, region) {
            coalesced(region).for_each_run(|run| defined = defined && self.is_defined(space, run));
        }
        defined
    }

    /// Lists the undefined bits of `region` in order, without overlaps.
    pub fn list_undefined(&mut self, space: Space, region: &Region, list: &mut Vec<(Bits, Taint)>) {
        list.clear();
        let mut runs = coalesced(region).runs();
        runs.sort_unstable();
        let mut done = 0;
        for run in runs {
            let new = Span { start: run.start.max(done), end: run.end.max(done) };
            done = new.end;
            self.for_each(space, new, |bits, taint| match list.last_mut() {
                _ if taint == Taint::DEFINED => {}
                Some((last, same)) if last.end == bits.start && *same == taint => last.end = bits.end,
                _ => list.push((bits, taint)),
            });
        }
    }

    pub fn has_defined(&mut self, space: Space, span: Span) -> bool {
        let mut any = false;
        self.for_each(space, span, |_, taint| any |= taint == Taint::DEFINED);
        any
    }

    fn for_each(&mut self, space: Space, span: Span, visit: impl FnMut(Bits, Taint)) {
        if space != Space::Gm {
            self.on_chip[space as usize].for_each(bits_of(span), visit);
        } else if let Some(window) = self.global.window(span.start) {
            window.shadow().for_each(bits_of(span), visit);
        }
    }

    #[inline]
    pub fn define(&mut self, space: Space, span: Span) {
        if space != Space::Gm {
            self.on_chip[space as usize].set(bits_of(span), Taint::DEFINED);
        } else if let Some(window) = self.global.window(span.start) {
            window.define(span);
        }
    }

    #[inline]
    pub fn define_region(&mut self, space: Space, region: &Region) {
        if let Region::Span(span) = region {
            self.define(space, *span);
        } else if !self.are_bounds_defined(space, region) {
            coalesced(region).for_each_run(|run| self.define(space, run));
        }
    }

    pub fn taint_region(&mut self, space: Space, region: &Region, taint: Taint) {
        coalesced(region).for_each_run(|run| self.taint(space, bits_of(run), taint));
    }

    pub fn taint(&mut self, space: Space, bits: Bits, taint: Taint) {
        if space != Space::Gm {
            self.on_chip[space as usize].set(bits, taint);
        } else if let Some(window) = self.global.window(bits.start / 8) {
            window.shadow().set(bits, taint);
        }
    }

    pub fn update(&mut self, space: Space, bits: Bits, change: impl FnMut(Taint) -> Taint) {
        if space != Space::Gm {
            self.on_chip[space as usize].update(bits, change);
        } else if let Some(window) = self.global.window(bits.start / 8) {
            window.shadow().update(bits, change);
        }
    }
}
