//! The program's own loads and stores of memory that an unfinished copy uses.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use asctwin_model::{Access, Region, Span, lock};
use asctwin_session::current;

use super::Pinned;
use crate::call::{Host, call};
use crate::order::{Clock, Footprint};
use crate::races::Actor;

const SIEVE_SPANS: usize = 8;

/// Lets most accesses pass with no lock. It may hold more bytes than the copies use, and never fewer.
struct Sieve {
    hull: SharedSpan,
    spans: [SharedSpan; SIEVE_SPANS],
}

struct SharedSpan {
    start: AtomicU64,
    end: AtomicU64,
}

/// For loads and for stores, as the latest call has left them. They are the process's, since a hook has no time to
/// look for a session.
static SIEVES: [Sieve; 2] =
    [const { Sieve { hull: SharedSpan::empty(), spans: [const { SharedSpan::empty() }; _] } }; 2];

impl SharedSpan {
    const fn empty() -> Self {
        Self { start: AtomicU64::new(0), end: AtomicU64::new(0) }
    }

    fn set(&self, span: Span) {
        self.start.store(span.start, Relaxed);
        self.end.store(span.end, Relaxed);
    }

    #[inline(always)]
    fn overlaps(&self, address: u64, bytes: u64) -> bool {
        address < self.end.load(Relaxed) && self.start.load(Relaxed) < address.wrapping_add(bytes)
    }
}

impl Sieve {
    fn set(&self, spans: impl Iterator<Item = Span>) {
        let spans = cover(spans.collect());
        self.hull.set(spans.iter().copied().reduce(Span::hull).unwrap_or_default());
        for (index, shared) in self.spans.iter().enumerate() {
            shared.set(spans.get(index).copied().unwrap_or_default());
        }
    }
}

/// As few spans as a sieve has, which leave out only the widest gaps between these.
fn cover(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort();
    let Some(hull) = spans.iter().copied().reduce(Span::hull) else { return spans };
    let (mut gaps, mut end) = (Vec::new(), hull.start);
    for span in spans {
        gaps.extend((end < span.start).then_some(Span { start: end, end: span.start }));
        end = end.max(span.end);
    }
    gaps.sort_by_key(|gap| Reverse(gap.len()));
    gaps.truncate(SIEVE_SPANS - 1);
    gaps.sort();
    let starts = [hull.start].into_iter().chain(gaps.iter().map(|gap| gap.end));
    starts.zip(gaps.iter().map(|gap| gap.start).chain([hull.end])).map(|(start, end)| Span { start, end }).collect()
}

impl Pinned {
    /// Tells the hooks what to look out for.
    pub fn watch(&self) {
        let watched = || self.copies.iter().filter(|copy| copy.is_watched);
        SIEVES[0].set(watched().filter(|copy| copy.access.writes()).map(|copy| copy.region.bounds()));
        SIEVES[1].set(watched().map(|copy| copy.region.bounds()));
    }
}

/// Announces an access of the program's own to memory of the host's. While no copy is unfinished, it is one comparison.
#[inline(always)]
pub fn host_touches(address: u64, bytes: u64, write: bool) {
    if SIEVES[usize::from(write)].hull.overlaps(address, bytes) {
        look_closer(address, bytes, write);
    }
}

#[inline(never)]
fn look_closer(address: u64, bytes: u64, write: bool) {
    if SIEVES[usize::from(write)].spans.iter().any(|span| span.overlaps(address, bytes)) {
        check(Span::at(address, bytes), if write { Access::Write } else { Access::Read });
    }
}

#[cold]
fn check(span: Span, access: Access) {
    let session = current();
    if session.is_in_call() {
        return;
    }
    let mut footprint = Footprint::of([(access, Region::Span(span))]);
    let race = lock(&session.state::<Mutex<Host>>()).order.race(&Clock::default(), &mut footprint);
    let Some(race) = race else { return };
    call(|call| {
        call.report_race(Actor::Program, &race);
        // One finding for a copy is enough, and the rest of the loop then runs at full speed.
        let rivals = call.host.pinned.copies.iter_mut().filter(|copy| access.writes() || copy.access.writes());
        for copy in rivals.filter(|copy| copy.region.bounds().overlaps(span)) {
            (copy.is_watched, copy.digest) = (false, None);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cover_closes_the_narrowest_gaps() {
        let spans = Vec::from_iter((1..=9).rev().map(|step| Span::at(step * step * 10, 5)));
        let covered = cover([&spans[..], &[Span::at(811, 2)]].concat());
        assert_eq!(covered[0], Span { start: 10, end: 45 });
        assert!(covered[1..].iter().eq(spans[..7].iter().rev()));
        assert_eq!(cover(Vec::new()), []);
    }
}
