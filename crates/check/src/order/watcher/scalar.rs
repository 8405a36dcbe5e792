//! Scalar loads and stores. They come by the million, so neighbouring ones are gathered and recorded as one.
//!
//! Between two instructions or synchronisations nothing that a scalar access could conflict with changes. So one check
//! can clear the bytes ahead of an access too, and the accesses that follow it there need only a few comparisons.

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Context, Findings, Region, ScalarAccess, ScalarPath, Site, Span};

use super::CoreWatcher;
use super::conflicts::Attempt;
use super::rewrites::Rewrite;
use crate::order::access::{Effect, Footprint, Origin, Record};
use crate::order::cache::{self, WriteBack, lines_of};
use crate::order::cross_core::Role;
use crate::order::memories::MemoryId;
use crate::order::polling;

const MAX_STREAKS: usize = 8;
const MIN_LOOK_AHEAD: u64 = if cfg!(test) { 8 } else { 256 };

/// Adjoining accesses from one call.
pub struct Streak {
    origin: Origin,
    space: Space,
    path: ScalarPath,
    memory: MemoryId,
    role: Role,
    span: Span,
    /// The size of one load, if they may be of integers.
    integer_bytes: Option<u64>,
    /// Up to this address the streak can grow with no further check.
    cleared_to: u64,
}

impl Streak {
    #[inline]
    fn adjoins(&self, access: &ScalarAccess, site: Site) -> bool {
        self.origin.site == site
            && (self.span.start..=self.span.end).contains(&access.span.start)
            && (self.origin.writes(), self.space, self.path) == (access.write, access.space, access.path)
    }

    /// How far it absorbs the accesses that go on from this one.
    pub fn cleared_for(&self, access: &ScalarAccess, site: Site) -> Option<u64> {
        self.adjoins(access, site).then_some(self.cleared_to)
    }

    #[inline]
    pub fn absorbs(&mut self, access: &ScalarAccess, site: Site) -> bool {
        let absorbs = self.adjoins(access, site) && access.span.end <= self.cleared_to;
        if absorbs {
            self.span.end = self.span.end.max(access.span.end);
        }
        absorbs
    }
}

impl CoreWatcher {
    #[inline(never)]
    pub(super) fn check_scalar(&mut self, access: &ScalarAccess, cx: &mut Context) {
        let span = access.span;
        if span.is_empty() {
            return;
        }
        self.finish_poll();
        let origin = Origin::of_scalar(access, cx.site);
        let memory = self.memories.find(access.space, span.start, cx.memory);
        let attempt = Attempt { origin, reads: !access.write, memory, extent: access.extent, tensor: None };
        self.find_conflicts(&attempt, &Region::Span(span));
        self.resolve_conflicts(Pipe::S);
        if !self.races.is_empty() {
            let region = Region::Span(span);
            self.report_races(
                access.write.then_some(Rewrite { origin, memory, region: &region, repeats_itself: true }),
                cx,
            );
        }

        let adjoining = self.streaks.iter().position(|open| open.adjoins(access, cx.site));
        let streak_bytes = adjoining.map_or(0, |index| self.streaks[index].span.len());
        let role = if access.space == Space::Gm { self.role_in_gm(access, streak_bytes) } else { Role::Plain };
        let integer_bytes = (!access.write && !access.dtype.is_float() && access.width <= 8).then_some(access.width);
        let mut streak = Streak {
            origin,
            space: access.space,
            path: access.path,
            memory,
            role,
            span,
            integer_bytes,
            cleared_to: span.end,
        };
        if access.space == Space::Gm && access.path != ScalarPath::Bypass {
            self.cache.check_cached(origin, span, self.memories.all[memory].place, cx.findings);
        }
        if role == Role::Flag {
            self.publish_flag(&origin, lines_of(span), self.pipeline.scalar_tick(), false);
        }
        if matches!(role, Role::Poll | Role::Bypass) {
            return self.access_flag(streak, cx.findings);
        }
        let polls_copy = access.space == Space::Ub && !access.write && self.read_polled_copy(span, cx.findings);
        if let Some(index) = adjoining.filter(|_| !polls_copy) {
            streak.span = streak.span.hull(self.streaks.remove(index).span);
        } else if self.streaks.len() == MAX_STREAKS {
            // A call that jumps about gives up its own place, so that it does not break the streaks of others.
            let index = self.streaks.iter().position(|open| open.origin.site == cx.site).unwrap_or(0);
            let oldest = self.streaks.remove(index);
            self.close_streak(oldest, cx.findings);
        }
        streak.cleared_to = self.clear_ahead(&streak);
        self.streaks.push(streak);
    }

    fn role_in_gm(&mut self, access: &ScalarAccess, streak_bytes: u64) -> Role {
        if access.path == ScalarPath::Bypass {
            Role::Bypass
        } else if polling::is_flag_store(access, streak_bytes) {
            Role::Flag
        } else if !access.write && self.has_peers && self.poller.is_poll(access) {
            Role::Poll
        } else {
            Role::Plain
        }
    }

    /// A poll, or a store past the cache. What the core knows can change with it, so it ends every streak.
    fn access_flag(&mut self, streak: Streak, findings: &mut Findings) {
        let Streak { origin, span, memory, role, .. } = streak;
        self.close_streaks(findings);
        self.pipeline.advance();
        self.close_streak(streak, findings);
        let tick = self.pipeline.scalar_tick();
        if !origin.writes() {
            self.poller.loaded = Some((span, role == Role::Bypass));
        } else if self.has_peers {
            self.publish_flag(&origin, span, tick, true);
            self.last_bypass_store = tick;
            let write_back = WriteBack { origin, memory, span, stored: tick, knowledge: self.knowledge.clone() };
            self.flushes.push(write_back, tick);
        }
    }

    /// A load from UB makes a poll of the small copy that has just filled it.
    fn read_polled_copy(&mut self, span: Span, findings: &mut Findings) -> bool {
        let mut copies = self.poller.copies.iter_mut().rev();
        let Some(copy) = copies.find(|copy| copy.destination.contains(span)) else { return false };
        copy.polled = true;
        let source = copy.record.footprint.bounds;
        let flags = match copy.record.footprint.sparse {
            None => Span::at(source.start + (span.start - copy.destination.start), span.len()),
            Some(_) => source,
        };
        self.close_streaks(findings);
        self.read_flags(flags, false);
        true
    }

    /// How far a streak can grow before it could meet anything.
    fn clear_ahead(&mut self, streak: &Streak) -> u64 {
        let horizon = self.horizon(Pipe::S, streak.space);
        let memory = &mut self.memories.all[streak.memory];
        let reach = streak.span.end.saturating_add(streak.span.len().max(MIN_LOOK_AHEAD));
        let mut ahead = Span { start: streak.span.end, end: reach.min(memory.end).max(streak.span.end) };
        if streak.role == Role::Flag {
            // Each line is announced as a flag of its own.
            ahead.end = ahead.end.min(lines_of(streak.span).end);
        }
        let may_be_poll = || self.poller.copies.iter().any(|copy| copy.destination.overlaps(ahead));
        let has_hazard = if streak.space == Space::Gm { self.cache.has_outdated(ahead) } else { may_be_poll() };
        let is_clear =
            !ahead.is_empty() && !has_hazard && memory.latest_conflict(ahead, streak.origin.effect, &horizon).is_none();
        if is_clear { ahead.end } else { ahead.start }
    }

    #[inline(never)]
    pub(super) fn close_streaks(&mut self, findings: &mut Findings) {
        let mut streaks = std::mem::take(&mut self.streaks);
        streaks.drain(..).for_each(|streak| self.close_streak(streak, findings));
        self.streaks = streaks;
    }

    fn close_streak(&mut self, streak: Streak, findings: &mut Findings) {
        let Streak { origin, memory, span, .. } = streak;
        let record = Record { origin, footprint: Footprint::span(span), tick: self.pipeline.scalar_tick() };
        if let Some(bytes) = streak.integer_bytes {
            self.index_loads.note_load(streak.space, Span::at(span.end - bytes, bytes), record.tick);
        }
        if streak.space == Space::Gm {
            if streak.path == ScalarPath::Bypass {
                self.cache.check_uncached(origin, &record.footprint, self.memories.all[memory].place, findings);
            } else {
                self.pass_through_cache(&record, memory, findings);
            }
            self.share(memory, record.clone(), streak.role);
        }
        self.remember(memory, record);
    }

    fn pass_through_cache(&mut self, record: &Record, id: MemoryId, findings: &mut Findings) {
        let (origin, span) = (record.origin, record.footprint.bounds);
        let memory = &mut self.memories.all[id];
        self.cache.fill(origin, span, &self.knowledge, |reused, knowledge| {
            if !origin.writes() {
                let record = Record { footprint: Footprint::span(reused), ..record.clone() };
                memory.share(record, Role::Cached, knowledge, &self.pipeline);
            }
        });
        if !origin.writes() {
            return;
        }
        self.cache.store(origin, span, record.tick, id);
        let horizon = self.horizon(Pipe::S, Space::Gm);
        let memory = &mut self.memories.all[id];
        let Some(copy) = memory.latest_conflict(lines_of(span), Effect::Read, &horizon) else { return };
        if let Some(trace) = &mut self.trace {
            trace.need(Pipe::S, copy.origin.pipe, copy.tick);
        }
        // Where the bytes themselves meet, the race has been reported.
        if copy.tick > self.pipeline.known(Pipe::S)[copy.origin.pipe] && !copy.shared.overlaps(span) {
            cache::report_line_in_flight(&origin, &copy.origin, memory.place, copy.shared, findings);
        }
    }
}
