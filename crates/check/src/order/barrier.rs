//! The manual's way to clear the words of a barrier in software: every core clears all of them.
//!
//! A late core then wipes the words of those that have arrived. The first barrier allows for that by sending them again.

use asctwin_arch::Pipe;
use asctwin_model::{CoreId, Span};
use rangemap::RangeSet;

use super::access::Effect;
use super::clock::Tick;
use super::cross_core::{Clash, CoreRecord, Fault, Role, Visit};

/// A core's first barrier on some words.
#[derive(Clone, Copy)]
pub struct FirstBarrier {
    pub words: Span,
    pub tick: Tick,
}

/// Drops the clashes that come from this way of clearing.
pub fn excuse_clearing(clashes: &mut Vec<Clash>, cores: &[CoreRecord], visits: &[Visit]) {
    let mut all_words: Vec<_> = cores.iter().flat_map(|core| &core.first_barriers).map(|first| first.words).collect();
    all_words.sort_unstable();
    all_words.dedup();
    for words in all_words {
        let arrival = |core: &CoreRecord| {
            core.first_barriers.iter().find(|first| first.words == words).map(|first| (core.core, first.tick))
        };
        let arrivals: Vec<(CoreId, Tick)> = cores.iter().filter_map(arrival).collect();
        let clears = |visit: &Visit| {
            (visit.origin.effect == Effect::Write && visit.origin.pipe != Pipe::S)
                && arrivals.iter().any(|&(core, tick)| core == visit.core && visit.end <= tick)
        };
        let clears_all = |&(core, _): &(CoreId, Tick)| {
            let mut cleared = RangeSet::new();
            for visit in visits.iter().filter(|visit| visit.core == core && clears(visit)) {
                visit.footprint.for_each_run(|run| cleared.insert(run.start..run.end));
            }
            cleared.gaps(&(words.start..words.end)).next().is_none()
        };
        if arrivals.iter().all(clears_all) {
            let is_part = |visit: &Visit| visit.role == Role::Bypass || clears(visit);
            clashes.retain(|clash| {
                // The workspace may be larger than the cores need.
                let is_spare = clash.fault == Fault::SameValues && clash.this.footprint.bounds.overlaps(words);
                !(is_part(clash.this) && is_part(clash.other) && (clash.shared.overlaps(words) || is_spare))
            });
        }
    }
}
