//! The accesses that one pipe has made to one memory.
//!
//! A query asks only about accesses that the asking pipe does not know to be complete. In a pipelined kernel those are
//! the last few, so they are kept in a list, whole, and scanned from its end. When a scan gets long, the list is moved
//! into a map by address. Each access is moved at most once, so the time stays in step with the work.

use asctwin_arch::Pipe;
use asctwin_model::{Region, Span};
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

use super::access::{Hit, Origin, Record};
use super::clock::{Pipeline, Tick};
use super::overlap::shared_bytes;

/// Small under test, so that short random programs reach every path.
const COMPACT_FROM: usize = if cfg!(test) { 4 } else { 256 };
const SOON: usize = if cfg!(test) { 1 } else { 4 };
const SCAN_BUDGET: usize = if cfg!(test) { 6 } else { 256 };

/// Records in the order of their ticks, from which repeats are dropped now and then.
#[derive(Default)]
pub struct Log {
    pub records: Vec<Record>,
    len_when_compacted: usize,
}

impl Log {
    /// With a `pipeline`, neighbours are merged where none of its clocks can tell their ticks apart.
    #[inline(always)]
    pub fn push(&mut self, record: Record, pipeline: Option<&Pipeline>) {
        // A loop over a few buffers repeats itself this soon, and its log then stays short with no compaction.
        let latest = self.records.len().saturating_sub(SOON);
        for index in latest..self.records.len() {
            if self.records[index].footprint.bounds == record.footprint.bounds && record.repeats(&self.records[index]) {
                self.records[index].tick = record.tick;
                return (index + 1..self.records.len()).for_each(|next| self.records.swap(next - 1, next));
            }
        }
        self.records.push(record);
        if self.records.len() >= 2 * self.len_when_compacted + COMPACT_FROM {
            self.compact(pipeline);
        }
    }

    #[inline(never)]
    pub fn compact(&mut self, pipeline: Option<&Pipeline>) {
        // Records that only move on through memory, as those of a stream of tiles do, hold no repeat.
        if !self.records.is_sorted_by(|a, b| a.footprint.bounds.start < b.footprint.bounds.start) {
            self.drop_repeats();
        }
        if let Some(pipeline) = pipeline.filter(|_| self.records.len() > COMPACT_FROM / 8) {
            self.merge_neighbours(pipeline);
        }
        self.len_when_compacted = self.records.len();
    }

    /// Whatever knows the last of several equal accesses to be complete knows it of them all.
    fn drop_repeats(&mut self) {
        let mut latest = FxHashMap::with_capacity_and_hasher(self.records.len(), Default::default());
        let mut repeated = vec![false; self.records.len()];
        for (index, record) in self.records.iter().enumerate() {
            if let Some(earlier) = latest.insert((record.footprint.bounds, record.origin.site), index) {
                repeated[earlier] = record.repeats(&self.records[earlier]);
            }
        }
        let mut repeated = repeated.into_iter();
        self.records.retain(|_| repeated.next() == Some(false));
    }

    fn merge_neighbours(&mut self, pipeline: &Pipeline) {
        let mut alike: [(Tick, Tick); Pipe::COUNT] = [(1, 0); Pipe::COUNT];
        // Calls are ranked by first appearance, as the numbers of sites depend on thread timing.
        let mut ranks = FxHashMap::default();
        for record in &mut self.records {
            let (first, last) = &mut alike[record.origin.pipe as usize];
            if !(*first..=*last).contains(&record.tick) {
                (*first, *last) = (record.tick, pipeline.last_alike(record.origin.pipe, record.tick));
            }
            record.tick = *last;
            let next = ranks.len();
            ranks.entry(record.origin.site).or_insert(next);
        }
        self.records.sort_by_cached_key(|record| {
            (record.tick, ranks[&record.origin.site], record.origin.parameter, record.footprint.bounds.start)
        });
        self.records.dedup_by(|next, kept| {
            let (bounds, more) = (&mut kept.footprint.bounds, next.footprint.bounds);
            let merges = next.tick == kept.tick
                && more.start <= bounds.end
                && next.footprint.sparse.is_none()
                && kept.footprint.sparse.is_none()
                && next.origin == kept.origin;
            if merges {
                *bounds = bounds.hull(more);
            }
            merges
        });
    }
}

#[derive(Default)]
pub struct History {
    recent: Log,
    older: RangeMap<u64, (Tick, Origin)>,
    last_older_tick: Tick,
    last_tick: Tick,
    hull: Option<Span>,
}

impl History {
    #[inline(always)]
    pub fn push(&mut self, record: Record, pipeline: Option<&Pipeline>) {
        let bounds = record.footprint.bounds;
        self.hull = Some(self.hull.map_or(bounds, |hull| hull.hull(bounds)));
        self.last_tick = record.tick;
        self.recent.push(record, pipeline);
    }

    /// The latest access after the tick `after` that touches `region`.
    #[inline]
    pub fn latest(&mut self, region: &Region, bounds: Span, after: Tick) -> Option<Hit> {
        if self.last_tick <= after || !self.hull.is_some_and(|hull| hull.overlaps(bounds)) {
            return None;
        }
        self.search(region, bounds, after)
    }

    fn search(&mut self, region: &Region, bounds: Span, after: Tick) -> Option<Hit> {
        let mut cost = 0;
        for record in self.recent.records.iter().rev().take_while(|record| record.tick > after) {
            cost += 1;
            if cost > SCAN_BUDGET {
                self.move_to_older();
                break;
            }
            let Some(within) = record.footprint.bounds.intersection(bounds) else { continue };
            let shared = match (&record.footprint.sparse, region) {
                (None, Region::Span(_)) => Some(within),
                (None, _) => shared_bytes(&Region::Span(within), region, &mut cost),
                (Some(sparse), _) => shared_bytes(sparse, region, &mut cost),
            };
            if let Some(shared) = shared {
                return Some(Hit { origin: record.origin, tick: record.tick, shared });
            }
        }
        if self.last_older_tick > after { self.search_older(region, after) } else { None }
    }

    #[cold]
    fn move_to_older(&mut self) {
        let mut recent = std::mem::take(&mut self.recent);
        recent.drop_repeats();
        for record in recent.records {
            self.last_older_tick = record.tick;
            record.footprint.for_each_run(|run| self.older.insert(run.start..run.end, (record.tick, record.origin)));
        }
    }

    #[inline(never)]
    fn search_older(&self, region: &Region, after: Tick) -> Option<Hit> {
        let mut latest: Option<Hit> = None;
        region.for_each_run(|run| {
            for (range, &(tick, origin)) in self.older.overlapping(run.start..run.end) {
                let shared = run.intersection(Span { start: range.start, end: range.end });
                if let Some(shared) = shared.filter(|_| tick > latest.map_or(after, |hit| hit.tick)) {
                    latest = Some(Hit { origin, tick, shared });
                }
            }
        });
        latest
    }
}
