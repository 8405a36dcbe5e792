//! The scalar unit's data cache: private to its core, write-back, and blind to every other path to global memory.
//!
//! A line may stay from its first use until it is cleaned, or be written back at any moment in between. The twin's
//! memory holds no stale copies; this only finds the accesses that could meet one.

use std::ops::Range;
use std::sync::Arc;

use asctwin_arch::CACHE_LINE_BYTES;
use asctwin_model::{Code, Finding, Findings, Span};
use rangemap::RangeMap;
use rustc_hash::FxHashSet;

use super::access::{Footprint, Origin};
use super::clock::Tick;
use super::memories::{MemoryId, Place};
use super::signals::Knowledge;
use super::wording::{self, CLEAN_LINE};

/// The whole lines that hold `span`.
pub fn lines_of(span: Span) -> Span {
    Span {
        start: span.start / CACHE_LINE_BYTES * CACHE_LINE_BYTES,
        end: span.end.div_ceil(CACHE_LINE_BYTES).saturating_mul(CACHE_LINE_BYTES),
    }
}

fn range(span: Span) -> Range<u64> {
    span.start..span.end
}

fn clip(range: &Range<u64>, to: Span) -> Span {
    Span { start: range.start.max(to.start), end: range.end.min(to.end) }
}

/// The access that brought a line in, and what its core then knew of the others.
#[derive(Clone, PartialEq, Eq)]
struct Fill {
    origin: Origin,
    knowledge: Arc<Knowledge>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Store {
    origin: Origin,
    tick: Tick,
    memory: MemoryId,
}

/// Cached bytes that have since been written past the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Outdated {
    cached_by: Origin,
    written_by: Origin,
}

/// Stored bytes on their way out of the cache.
pub struct WriteBack {
    pub origin: Origin,
    pub memory: MemoryId,
    pub span: Span,
    pub stored: Tick,
    /// What the core knew when the line came in. The rest of the line is as old as that.
    pub knowledge: Arc<Knowledge>,
}

/// Scalar stores, and when they left the cache.
pub struct Flush {
    pub write_back: WriteBack,
    pub cleaned: Tick,
    /// The barrier that waited for them, if a signal went out before it.
    pub settled_late: Option<Tick>,
}

/// The scalar stores of one core that have left its cache, or went past it.
#[derive(Default)]
pub struct Flushes {
    pub all: Vec<Flush>,
    /// How many of them a barrier has waited for.
    settled: usize,
    pub last_signal: Tick,
}

impl Flushes {
    pub fn push(&mut self, write_back: WriteBack, cleaned: Tick) {
        self.all.push(Flush { write_back, cleaned, settled_late: None });
    }

    pub fn any_unsettled(&self) -> bool {
        self.settled < self.all.len()
    }

    /// The stores have now reached memory. Only the last to each place counts, as a flag may take many values.
    #[inline]
    pub fn settle(&mut self, now: Tick) {
        if !self.any_unsettled() {
            return;
        }
        let mut later = FxHashSet::default();
        for flush in self.all[self.settled..].iter_mut().rev().filter(|flush| later.insert(flush.write_back.span)) {
            flush.settled_late = (self.last_signal > flush.cleaned).then_some(now);
        }
        self.settled = self.all.len();
    }
}

#[derive(Default)]
pub struct DataCache {
    lines: RangeMap<u64, Fill>,
    dirty: RangeMap<u64, Store>,
    outdated: RangeMap<u64, Outdated>,
}

impl DataCache {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Brings in the lines of a scalar access. `reused` is told of the bytes that were cached before the core last heard
    /// from another, and of what it knew then.
    pub fn fill(
        &mut self,
        origin: Origin,
        span: Span,
        knowledge: &Arc<Knowledge>,
        mut reused: impl FnMut(Span, &Arc<Knowledge>),
    ) {
        let lines = lines_of(span);
        let mut cached = 0;
        for (held, fill) in self.lines.overlapping(range(lines)) {
            cached += clip(held, lines).len();
            if !Arc::ptr_eq(&fill.knowledge, knowledge) {
                reused(clip(held, span), &fill.knowledge);
            }
        }
        if cached < lines.len() {
            for gap in self.lines.gaps(&range(lines)).collect::<Vec<_>>() {
                self.lines.insert(gap, Fill { origin, knowledge: knowledge.clone() });
            }
        }
    }

    pub fn store(&mut self, origin: Origin, span: Span, tick: Tick, memory: MemoryId) {
        let store = Store { origin, tick, memory };
        if !self.dirty.get_key_value(&span.start).is_some_and(|(held, known)| span.end <= held.end && *known == store) {
            self.dirty.insert(range(span), store);
        }
    }

    /// Writes back and drops the line at an address, or every line.
    pub fn clean(&mut self, address: Option<u64>) -> Vec<WriteBack> {
        let lines = address.map_or(Span { start: 0, end: u64::MAX }, |address| lines_of(Span::at(address, 1)));
        let mut written = Vec::new();
        for (bytes, &Store { origin, tick, memory }) in self.dirty.overlapping(range(lines)) {
            let bytes = clip(bytes, lines);
            written.extend(self.lines.overlapping(range(bytes)).map(|(held, fill)| WriteBack {
                origin,
                memory,
                span: clip(held, bytes),
                stored: tick,
                knowledge: fill.knowledge.clone(),
            }));
        }
        if address.is_none() {
            *self = Self::default();
        } else {
            self.lines.remove(range(lines));
            self.dirty.remove(range(lines));
            self.outdated.remove(range(lines));
        }
        written
    }

    /// Whether any line that holds `span` has outdated bytes.
    pub fn has_outdated(&self, span: Span) -> bool {
        self.outdated.overlaps(&range(lines_of(span)))
    }

    /// Checks a scalar access that goes through the cache.
    pub fn check_cached(&self, origin: Origin, span: Span, place: Place, findings: &mut Findings) {
        let exposed = if origin.writes() { lines_of(span) } else { span };
        let Some((bytes, outdated)) = self.outdated.overlapping(range(exposed)).next() else { return };
        let shared = clip(bytes, exposed);
        let (this, bytes, writer) = (wording::call(&origin), wording::bytes(place, shared), &outdated.written_by);
        let message = || match origin.writes() {
            true => format!(
                "{this} writes to a cached line whose write-back undoes what {} wrote to {bytes}",
                wording::call(writer)
            ),
            false => format!(
                "{this} can read {bytes} from the data cache, as they were before {} wrote them",
                wording::call(writer)
            ),
        };
        if let Some(finding) = report(findings, &origin, writer, place, shared, message) {
            finding.related(outdated.cached_by.site, "the line is cached here");
            finding.help(format!("call {CLEAN_LINE} on this element once the write is complete, before this access"));
        }
    }

    /// Checks an access that goes past the cache, and notes the cached bytes that it outdates.
    pub fn check_uncached(&mut self, origin: Origin, footprint: &Footprint, place: Place, findings: &mut Findings) {
        let may_meet = match origin.writes() {
            true => self.lines.overlaps(&range(footprint.bounds)),
            false => self.dirty.overlaps(&range(footprint.bounds)),
        };
        if !may_meet {
            return;
        }
        let mut dirty = None;
        footprint.for_each_run(|run| {
            let exposed = if origin.writes() { lines_of(run) } else { run };
            let first = self.dirty.overlapping(range(exposed)).next();
            dirty = dirty.or(first.map(|(bytes, store)| (clip(bytes, exposed), store.origin)));
            if origin.writes() {
                for (held, fill) in self.lines.overlapping(range(run)) {
                    self.outdated
                        .insert(range(clip(held, run)), Outdated { cached_by: fill.origin, written_by: origin });
                }
            }
        });
        let Some((shared, store)) = dirty else { return };
        let (this, bytes, other) = (wording::call(&origin), wording::bytes(place, shared), wording::call(&store));
        let message = || match origin.writes() {
            true => format!(
                "{this} writes to the cache line of {bytes}, where {other} left data; the line's write-back undoes it"
            ),
            false => format!("{this} reads {bytes}, but what {other} wrote there can still be in the data cache"),
        };
        if let Some(finding) = report(findings, &origin, &store, place, shared, message) {
            finding.help(format!(
                "after the scalar store, call {CLEAN_LINE} on each line that it wrote, then \
                 `DataSyncBarrier<MemDsbT::DDR>()`; or store with `WriteGmByPassDCache`"
            ));
        }
    }
}

/// Reports a scalar store whose line comes in while a copy is still writing other bytes of it.
#[cold]
pub fn report_line_in_flight(store: &Origin, copy: &Origin, place: Place, shared: Span, findings: &mut Findings) {
    let (this, other, bytes) = (wording::call(store), wording::call(copy), wording::bytes(place, shared));
    let message = || {
        format!(
            "{this} writes to a cache line in which {other} is still writing {bytes}; the line's write-back can undo that"
        )
    };
    if let Some(finding) = report(findings, store, copy, place, shared, message) {
        finding.help(format!("wait for {} before this store, or write these elements with `DataCopyPad`", copy.pipe));
    }
}

fn report<'a>(
    findings: &'a mut Findings,
    this: &Origin,
    other: &Origin,
    place: Place,
    shared: Span,
    message: impl FnOnce() -> String,
) -> Option<&'a mut Finding> {
    let finding = findings.report(Code::StaleCache, this.site, message)?;
    wording::name_both(finding, this, other, other.pipe.name(), place.space, shared);
    Some(finding)
}
