//! Finds the earlier accesses of its own core that an access fails to follow.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_model::{Code, Evidence, Extent, Region};

use crate::order::access::{Effect, Hit, Origin, Visibility};
use crate::order::clock::Clock;
use crate::order::memories::MemoryId;
use crate::order::pipes::compiler_orders;
use crate::order::wording::Race;

use super::CoreWatcher;

/// An access that is about to be made.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub origin: Origin,
    pub reads: bool,
    pub memory: MemoryId,
    pub extent: Extent,
    /// The address and type of an instruction's operand.
    pub tensor: Option<(u64, DType)>,
}

/// An access that does not follow an earlier one, unless automatic synchronisation mends it.
pub struct Conflict {
    this: Attempt,
    earlier: Hit,
}

impl Conflict {
    fn code(&self) -> Code {
        if self.this.origin.effect == Effect::Addend {
            return Code::AtomicUnordered;
        }
        match (self.earlier.origin.writes(), self.this.reads) {
            (true, true) => Code::RaceRaw,
            (true, false) => Code::RaceWaw,
            (false, _) => Code::RaceWar,
        }
    }
}

impl CoreWatcher {
    /// The accesses that `pipe` need not look at: those known to be complete or, for advice, known to be needed.
    #[inline]
    pub(super) fn horizon(&self, pipe: Pipe, space: Space) -> Clock {
        let mut horizon = *self.trace.as_ref().map_or(self.pipeline.known(pipe), |trace| trace.needed(pipe));
        if let Some(unit_flags) = self.unit_flags.as_ref().filter(|_| pipe == Pipe::M && space == Space::L0C) {
            horizon.join(&unit_flags.known_in_l0c);
        }
        horizon
    }

    /// Collects the earlier accesses that one access conflicts with, for `resolve_conflicts`.
    #[inline(always)]
    pub(super) fn find_conflicts(&mut self, attempt: &Attempt, region: &Region) {
        let (this, memory) = (&attempt.origin, attempt.memory);
        let horizon = self.horizon(this.pipe, self.memories.all[memory].place.space);
        let bounds = region.bounds();
        for lane in &mut self.memories.all[memory].lanes {
            let both_scalar = lane.pipe == Pipe::S && this.pipe == Pipe::S;
            if lane.effect.conflicts_with(this.effect)
                && !both_scalar
                && let Some(earlier) = lane.history.latest(region, bounds, horizon[lane.pipe])
            {
                self.conflicts.push(Conflict { this: *attempt, earlier });
            }
        }
    }

    /// Adds the edges that the vendor's compiler would, and makes `races` of the conflicts that are left.
    #[inline]
    pub(super) fn resolve_conflicts(&mut self, pipe: Pipe) {
        if self.conflicts.is_empty() {
            return;
        }
        let known = *self.pipeline.known(pipe);
        for Conflict { this, earlier, .. } in &self.conflicts {
            let from = earlier.origin.pipe;
            let seen = this.origin.visibility == Visibility::Seen && earlier.origin.visibility == Visibility::Seen;
            if self.auto_sync && seen && compiler_orders(self.core.kind, from, pipe) && earlier.tick > known[from] {
                self.pipeline.handoff(from, pipe);
                if let Some(trace) = &mut self.trace {
                    trace.handoff(self.pipeline.now, from, pipe);
                }
            }
        }
        if let Some((site, began)) = self.composite {
            // The order among a composite call's own stages is not the kernel's to mend.
            self.conflicts.retain(|Conflict { earlier, .. }| earlier.origin.site != site || earlier.tick <= began);
        }
        if let Some(trace) = &mut self.trace {
            for Conflict { earlier, .. } in &self.conflicts {
                trace.need(pipe, earlier.origin.pipe, earlier.tick);
            }
        }
        let known = self.pipeline.known(pipe);
        self.conflicts.retain(|Conflict { earlier, .. }| {
            earlier.tick > known[earlier.origin.pipe] && !earlier.is_load_up_to(self.index_loads.complete)
        });
        if !self.conflicts.is_empty() {
            self.choose_races();
        }
    }

    /// One finding for each pipe that the access fails to follow, as one edge mends them all.
    #[cold]
    fn choose_races(&mut self) {
        let mut conflicts = std::mem::take(&mut self.conflicts);
        conflicts.sort_by_key(|conflict| {
            let is_disputed =
                [conflict.this.origin, conflict.earlier.origin].iter().any(|o| o.visibility == Visibility::Disputed);
            (conflict.earlier.origin.pipe, is_disputed, conflict.code(), std::cmp::Reverse(conflict.earlier.tick))
        });
        conflicts.dedup_by_key(|conflict| conflict.earlier.origin.pipe);
        // The flag from another pipe also orders all that that pipe has waited for.
        let pipes: Vec<_> = conflicts.iter().map(|conflict| conflict.earlier.origin.pipe).collect();
        conflicts.retain(|Conflict { this, earlier }| {
            let own = this.origin.pipe;
            let has_waited = |&other: &Pipe| other != own && self.pipeline.known(other)[own] >= earlier.tick;
            earlier.origin.pipe != own || !pipes.iter().any(has_waited)
        });
        for conflict in conflicts {
            let (from, to) = (conflict.earlier.origin.pipe, conflict.this.origin.pipe);
            let (waited, wait_site) = self.last_waits[to as usize][from as usize];
            let may_feed_argument = conflict.earlier.is_load_up_to(self.index_loads.followed);
            let race = Race {
                evidence: may_feed_argument.then_some(Evidence::MayFeedArgument),
                code: conflict.code(),
                this: conflict.this.origin,
                tensor: conflict.this.tensor,
                earlier: conflict.earlier,
                place: self.memories.all[conflict.this.memory].place,
                core: self.core.kind,
                auto_sync: self.auto_sync,
                free_id: self.pipeline.free_id(from, to),
                queue: match conflict.this.extent {
                    Extent::Buffer(buffer, _) => self.queue_positions.get(&buffer).copied(),
                    _ => None,
                },
                reversed_wait: (waited > conflict.earlier.tick).then_some(wait_site),
                uses_unit_flag: self.unit_flags.is_some(),
            };
            self.races.push(race);
        }
    }
}
