//! Compares what the cores of a launch did to global memory, once all have ended.
//!
//! The accesses to each allocation are replayed in an order that follows from the signals alone. So neither the verdict
//! nor its words depend on how the host's threads ran.

use std::sync::Arc;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Context, CoreId, MemoryView, Span};
use rangemap::RangeMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Effect, Footprint, Origin};
use super::barrier::{self, FirstBarrier};
use super::cache::{Flush, WriteBack, lines_of};
use super::clock::Tick;
use super::history::Log;
use super::memories::{Memory, Place};
use super::signals::Knowledge;
use super::stored::{self, Agreement, StoredValues};
use super::wording;

/// How an access bears on other cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    /// A write that a poll may be waiting for.
    Flag,
    /// A read that has the shape of a poll.
    Poll,
    /// A load or store past the cache. Such a load is made to race with such a store.
    Bypass,
    /// A load from a line that was cached earlier. It counts from when the line came in.
    Cached,
    /// Stored bytes, until their line is cleaned.
    Dirty {
        stored: Tick,
    },
    /// The lines around stored bytes, from when they came in until they are cleaned.
    DirtyLine {
        stored: Tick,
    },
    /// Stored bytes, until a barrier has waited for them to reach memory.
    Unsettled {
        sent: Tick,
    },
}

/// Accesses of one core to one allocation that began with the same knowledge of other cores.
pub struct Batch {
    pub role: Role,
    pub knowledge: Arc<Knowledge>,
    pub log: Log,
}

/// All that one core did to global memory.
pub struct CoreRecord {
    pub core: CoreId,
    pub memories: Vec<Memory>,
    pub flushes: Vec<Flush>,
    pub stored: StoredValues,
    pub first_barriers: Vec<FirstBarrier>,
}

pub struct Visit<'a> {
    pub core: CoreId,
    pub role: Role,
    pub origin: Origin,
    pub footprint: Footprint,
    /// What its core knew when it began.
    pub knowledge: &'a Knowledge,
    /// The tick of its pipe at which it is over.
    pub end: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Race,
    Overlap,
    /// An overlap in which all cores store the same values.
    SameValues,
    /// A read that follows a store, and races only with that call's storing the same values again.
    ReadOfRewrite,
    /// Both add to the same floats, in deterministic mode.
    UnorderedSum,
    /// A race if the read is not a poll after all.
    MaybePoll,
    /// Two stores past the cache, which may be one flag that either core can raise.
    MaybeOneFlag,
    NotCleaned,
    NotSettled,
    StaleLoad,
    SharedLine,
}

/// Where one of the two reads, it is `this`.
pub struct Clash<'a> {
    pub fault: Fault,
    pub this: &'a Visit<'a>,
    pub other: &'a Visit<'a>,
    pub place: Place,
    pub shared: Span,
}

impl Visit<'_> {
    fn follows(&self, earlier: &Self) -> bool {
        let known = self.knowledge.of(earlier.core);
        // Whoever has seen a flag may write it in turn, or read it again.
        let seen_since = match earlier.role {
            Role::Flag | Role::Bypass if self.origin.writes() && earlier.origin.writes() => Some(earlier.end),
            Role::DirtyLine { stored } if self.origin.writes() => Some(stored),
            Role::Dirty { stored } if self.polls() => Some(stored),
            Role::Unsettled { sent } if self.polls() && known.seen_flag == sent => Some(sent),
            _ => None,
        };
        known.complete[earlier.origin.pipe] >= earlier.end || seen_since.is_some_and(|tick| known.seen_flag >= tick)
    }

    fn polls(&self) -> bool {
        matches!(self.role, Role::Poll | Role::Bypass) && !self.origin.writes()
    }

    fn is_real(&self) -> bool {
        matches!(self.role, Role::Plain | Role::Flag | Role::Poll | Role::Bypass)
    }

    /// What is wrong if `self` and `writer`, on different cores, are not ordered.
    fn fault_against(&self, writer: &Self) -> Option<Fault> {
        if !writer.origin.writes() {
            return None;
        }
        if [self, writer].iter().any(|visit| visit.origin.effect == Effect::Addend) {
            return (self.origin.effect == writer.origin.effect).then_some(Fault::UnorderedSum);
        }
        let reads = !self.origin.writes();
        let knows_scalar = |tick: Tick| self.knowledge.of(writer.core).complete[Pipe::S] >= tick;
        match (self.role, writer.role) {
            (Role::Bypass, Role::Bypass) => (!reads).then_some(Fault::MaybeOneFlag),
            (Role::Bypass, Role::Flag) | (Role::Poll, Role::Bypass) if reads => None,
            (Role::Poll, Role::Flag) => Some(Fault::MaybePoll),
            (Role::Cached, _) => writer.is_real().then_some(Fault::StaleLoad),
            (Role::DirtyLine { .. }, _) => writer.is_real().then_some(Fault::SharedLine),
            _ if !self.is_real() => None,
            (_, Role::Dirty { stored }) => (reads && knows_scalar(stored)).then_some(Fault::NotCleaned),
            (_, Role::Unsettled { sent }) => (reads && knows_scalar(sent)).then_some(Fault::NotSettled),
            _ if !writer.is_real() => None,
            _ if reads => Some(Fault::Race),
            _ => self.origin.effect.conflicts_with(writer.origin.effect).then_some(Fault::Overlap),
        }
    }

    /// Whether anything that is unordered with `earlier` will be found through `self` as well.
    fn replaces(&self, earlier: &Self) -> bool {
        if self.core == earlier.core {
            let alike = |visit: &Self| (visit.role, visit.origin.pipe, visit.origin.effect);
            return alike(self) == alike(earlier) && self.end >= earlier.end;
        }
        // After a plain write, nothing older matters. After any access, nor does the same kind of access before it.
        let known = self.knowledge.of(earlier.core).complete[earlier.origin.pipe] >= earlier.end;
        let alike = self.role == earlier.role && self.origin.effect == earlier.origin.effect;
        known && (alike || self.role == Role::Plain && self.origin.effect == Effect::Write)
    }
}

pub fn check(mut cores: Vec<CoreRecord>, cx: &mut Context) {
    cores.sort_by_key(|record| record.core);
    for (place, mut visits) in contested_allocations(&cores) {
        keep_those_that_meet(&mut visits, |footprint, visit| visit(footprint.bounds));
        keep_those_that_meet(&mut visits, |footprint, visit| footprint.for_each_run(visit));
        visits.sort_by_cached_key(|visit| visit.knowledge.rank());
        let mut clashes = find_clashes(place, &visits);
        compare_values(&mut clashes, &cores, cx.memory);
        barrier::excuse_clearing(&mut clashes, &cores, &visits);
        // Where two calls race, the cache is the lesser trouble.
        let sites = |clash: &Clash| (clash.this.origin.site, clash.other.origin.site);
        let races = clashes.iter().filter(|clash| matches!(clash.fault, Fault::Race | Fault::Overlap));
        let racing: FxHashSet<_> = races.map(sites).flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        for clash in &clashes {
            if matches!(clash.fault, Fault::Race | Fault::Overlap) || !racing.contains(&sites(clash)) {
                wording::report_between_cores(clash, cx.findings);
            }
        }
    }
}

/// Tells the stores that leave the same bytes from those that do not.
fn compare_values(clashes: &mut [Clash], cores: &[CoreRecord], memory: &dyn MemoryView) {
    let mut verdicts = FxHashMap::default();
    for clash in clashes {
        let allocation = || memory.allocation(clash.shared.start).map_or(clash.shared, |home| home.padded);
        let mut agreement = |sites| {
            let stored = cores.iter().map(|core| &core.stored);
            *verdicts.entry(sites).or_insert_with(|| stored::agreement(stored, sites, allocation(), memory))
        };
        let (this, other) = (clash.this.origin, clash.other.origin);
        let are_copies = this.pipe != Pipe::S && other.pipe != Pipe::S;
        clash.fault = match clash.fault {
            Fault::Overlap if are_copies && agreement([this.site, other.site]).is_some() => Fault::SameValues,
            Fault::ReadOfRewrite if agreement([other.site; 2]) != Some(Agreement::Data) => Fault::Race,
            fault => fault,
        };
    }
}

/// The visits to each allocation that is written, and in which the reach of two cores overlaps.
fn contested_allocations(cores: &[CoreRecord]) -> Vec<(Place, Vec<Visit<'_>>)> {
    let mut users: Vec<(Place, Vec<(&CoreRecord, usize)>)> = Vec::new();
    let mut index_of = FxHashMap::default();
    for record in cores {
        for (id, memory) in record.memories.iter().enumerate().filter(|(_, memory)| memory.place.space == Space::Gm) {
            let index = *index_of.entry(memory.place).or_insert(users.len());
            users.resize_with(users.len().max(index + 1), || (memory.place, Vec::new()));
            users[index].1.push((record, id));
        }
    }
    let contested =
        users.into_iter().filter(|(_, users)| is_contested(users.iter().map(|(core, id)| &core.memories[*id])));
    contested
        .map(|(place, users)| (place, users.into_iter().flat_map(|(core, id)| visits(core, id)).collect()))
        .collect()
}

fn is_contested<'a>(memories: impl Iterator<Item = &'a Memory>) -> bool {
    let mut written = false;
    let mut reaches = Vec::new();
    for memory in memories {
        let records = || memory.batches.iter().flat_map(|batch| &batch.log.records);
        written |= records().any(|record| record.origin.writes());
        reaches.extend(records().map(|record| record.footprint.bounds).reduce(Span::hull).map(lines_of));
    }
    reaches.sort_unstable();
    written && reaches.windows(2).any(|pair| pair[0].overlaps(pair[1]))
}

/// Drops the visits that share no byte with another core's, as the tiles of a matrix do not. `spans_of` gives spans
/// that cover a footprint.
fn keep_those_that_meet(visits: &mut Vec<Visit>, spans_of: impl Fn(&Footprint, &mut dyn FnMut(Span))) {
    let mut spans = Vec::new();
    for (index, visit) in visits.iter().enumerate() {
        spans_of(&visit.footprint, &mut |span| spans.push((span, index as u32, visit.core)));
    }
    spans.sort_unstable_by_key(|(span, ..)| span.start);
    let mut meets = vec![false; visits.len()];
    let mut reached = 0;
    let overlapping = spans.chunk_by(|(earlier, ..), (next, ..)| {
        reached = earlier.end.max(reached);
        next.start < reached
    });
    for group in overlapping.filter(|group| group.iter().any(|&(.., core)| core != group[0].2)) {
        group.iter().for_each(|&(_, index, _)| meets[index as usize] = true);
    }
    let mut meets = meets.into_iter();
    visits.retain(|_| meets.next() == Some(true));
}

fn visits(record: &CoreRecord, memory: usize) -> Vec<Visit<'_>> {
    let core = record.core;
    let mut visits = Vec::new();
    for Batch { role, knowledge, log } in &record.memories[memory].batches {
        visits.extend(log.records.iter().map(|record| {
            let footprint = record.footprint.clone();
            Visit { core, role: *role, origin: record.origin, footprint, knowledge, end: record.tick }
        }));
    }
    for flush in record.flushes.iter().filter(|flush| flush.write_back.memory == memory) {
        let WriteBack { origin, span, stored, ref knowledge, .. } = flush.write_back;
        let visit = |role, span, end| Visit { core, role, origin, footprint: Footprint::span(span), knowledge, end };
        // A store past the cache is sent at once.
        if flush.cleaned != stored {
            visits.push(visit(Role::Dirty { stored }, span, flush.cleaned));
            visits.push(visit(Role::DirtyLine { stored }, lines_of(span), flush.cleaned));
        }
        visits.extend(flush.settled_late.map(|end| visit(Role::Unsettled { sent: flush.cleaned }, span, end)));
    }
    visits
}

/// One clash for each fault, pair of calls and core.
fn find_clashes<'a>(place: Place, visits: &'a [Visit<'a>]) -> Vec<Clash<'a>> {
    let mut clashes = Vec::new();
    let mut found = FxHashSet::default();
    let mut compare = |visit: &'a Visit<'a>, earlier: &'a Visit<'a>, shared: Span| {
        if visit.core == earlier.core || !(visit.origin.writes() || earlier.origin.writes()) || visit.follows(earlier) {
            return;
        }
        let mut either_way = [(visit, earlier), (earlier, visit)].into_iter();
        let Some((fault, this, other)) = either_way.find_map(|(a, b)| Some((a.fault_against(b)?, a, b))) else {
            return;
        };
        let key = |fault| (fault, this.origin.site, other.origin.site, this.core);
        let is_rewritten = |first: &Visit| {
            (first.origin, &first.footprint) == (other.origin, &other.footprint)
                && first.core != this.core
                && this.follows(first)
        };
        let is_rewrite = fault == Fault::Race
            && other.origin.pipe != Pipe::S
            && !found.contains(&key(fault))
            && visits.iter().any(is_rewritten);
        let fault = if is_rewrite { Fault::ReadOfRewrite } else { fault };
        if found.insert(key(fault)) {
            clashes.push(Clash { fault, this, other, place, shared });
        }
    };
    let mut live: RangeMap<u64, Vec<usize>> = RangeMap::new();
    let mut pieces = Vec::new();
    for (index, visit) in visits.iter().enumerate() {
        visit.footprint.for_each_run(|run| {
            for (range, others) in live.overlapping(run.start..run.end) {
                let shared = Span { start: range.start.max(run.start), end: range.end.min(run.end) };
                others.iter().for_each(|&other| compare(visit, &visits[other], shared));
                let kept = others.iter().copied().filter(|&other| !visit.replaces(&visits[other]));
                pieces.push((shared, kept.chain([index]).collect::<Vec<_>>()));
            }
            if pieces.iter().map(|(shared, _)| shared.len()).sum::<u64>() < run.len() {
                live.insert(run.start..run.end, vec![index]);
            }
            for (shared, kept) in pieces.drain(..) {
                live.insert(shared.start..shared.end, kept);
            }
        });
    }
    clashes
}
