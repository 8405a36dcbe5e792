//! A call that writes less of a place in UB than it did the last time leaves the end of its earlier tile there.
//!
//! Each instruction only adds to a short history. That is searched when a call's destination has shrunk.

use std::collections::hash_map::Entry;

use asctwin_arch::{BLOCK_BYTES, Space};
use asctwin_model::{Access, Context, Instruction, Operand, Region, Site, Span};
use rangemap::RangeSet;
use rustc_hash::FxHashMap;

use super::origin::{Cause, Taint};
use super::shadow::bits_of;
use super::tracker::Tracker;

const REMEMBERED_TOUCHES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Touch {
    Read,
    /// Written with values that come from the old ones, and so belong to the same tile.
    Changed,
    Replaced,
}

/// What a call wrote to one address.
struct Tile {
    region: Region,
    /// The sum of its sources' addresses.
    sources: u64,
    /// How many touches there had been by its end.
    time: usize,
}

#[derive(Default)]
pub(super) struct Rewrites {
    tiles: FxHashMap<(Site, u64), Tile>,
    /// A ring of the last touches of UB.
    touches: Vec<(Touch, Span)>,
    time: usize,
}

impl Rewrites {
    pub fn forget(&mut self) {
        self.tiles.clear();
    }

    #[inline]
    fn note(&mut self, touch: Touch, span: Span) {
        match self.touches.get_mut(self.time % REMEMBERED_TOUCHES) {
            Some(oldest) => *oldest = (touch, span),
            None => self.touches.push((touch, span)),
        }
        self.time += 1;
    }

    #[inline]
    pub fn note_scalar_store(&mut self, span: Span) {
        self.note(Touch::Replaced, span);
    }

    /// What `instruction` leaves of `earlier`, unless the kernel seems to keep that on purpose.
    fn rest_of(&self, earlier: &Tile, instruction: &Instruction) -> Option<RangeSet<u64>> {
        if self.time - earlier.time > REMEMBERED_TOUCHES {
            return None;
        }
        let touches = || (earlier.time..self.time).map(|time| self.touches[time % REMEMBERED_TOUCHES]);
        let result = &instruction.operands[0].region;
        let (old, new) = (earlier.region.bounds(), result.bounds());

        // An accumulator that goes by way of another buffer has just been read with the shorter count.
        let last_read = touches().rfind(|&(touch, span)| touch == Touch::Read && span.start == new.start);
        if last_read.is_some_and(|(_, read)| read.end < old.end && read.end.abs_diff(new.end) < BLOCK_BYTES) {
            return None;
        }
        // A table that is worked out again from the same sources is still whole.
        let is_source = |span: Span| {
            sources(instruction).any(|read| read.space == Space::Ub && read.region.bounds().overlaps(span))
        };
        if earlier.sources == source_addresses(instruction)
            && !touches().any(|(touch, span)| touch != Touch::Read && is_source(span))
        {
            return None;
        }

        let runs =
            |region: &Region| region.runs().into_iter().filter(|run| !run.is_empty()).map(|run| run.start..run.end);
        let mut rest: RangeSet<u64> = runs(&earlier.region).collect();
        // Other lanes than before make up one tile with those.
        if runs(result).any(|run| rest.gaps(&run).next().is_some()) {
            return None;
        }
        runs(result).for_each(|run| rest.remove(run));
        for (_, span) in touches().filter(|&(touch, span)| touch == Touch::Replaced && span.intersection(old).is_some())
        {
            rest.remove(span.start..span.end);
        }
        Some(rest)
    }
}

fn sources<'a>(instruction: &Instruction<'a>) -> impl Iterator<Item = &'a Operand> {
    instruction.operands.iter().filter(|operand| operand.access.reads())
}

fn source_addresses(instruction: &Instruction) -> u64 {
    sources(instruction).fold(0, |sum, source| sum.wrapping_add(source.address))
}

impl Tracker {
    /// The instruction has not run yet, and its results are not yet marked as defined.
    #[inline]
    pub(super) fn follow_rewrites(&mut self, instruction: &Instruction, has_sources: bool, cx: &Context) {
        let [result, others @ ..] = instruction.operands else { return };
        let mut is_in_place = result.access == Access::Update;
        let written = (result.space == Space::Ub && result.access.writes()).then(|| result.region.bounds());
        for operand in others.iter().filter(|operand| operand.space == Space::Ub) {
            let span = operand.region.bounds();
            is_in_place |= operand.access.reads() && written.is_some_and(|written| written.overlaps(span));
            self.rewrites.note(if operand.access.writes() { Touch::Replaced } else { Touch::Read }, span);
        }
        let Some(written) = written else { return };
        let is_tile =
            has_sources && !is_in_place && result.access == Access::Write && !matches!(result.region, Region::List(..));
        if is_tile {
            let (sources, time) = (source_addresses(instruction), self.rewrites.time + 1);
            let tile = || Tile { region: result.region.clone(), sources, time };
            match self.rewrites.tiles.entry((cx.site, result.address)) {
                Entry::Occupied(known) if known.get().region == result.region => {
                    let known = known.into_mut();
                    (known.sources, known.time) = (sources, time);
                }
                Entry::Occupied(mut known) => {
                    let earlier = known.insert(tile());
                    self.mark_rest(&earlier, instruction, cx);
                }
                Entry::Vacant(unknown) => {
                    unknown.insert(tile());
                }
            }
        }
        self.rewrites.note(if is_in_place { Touch::Changed } else { Touch::Replaced }, written);
    }

    #[cold]
    fn mark_rest(&mut self, earlier: &Tile, instruction: &Instruction, cx: &Context) {
        if instruction.operands[0].region.bytes() >= earlier.region.bytes() {
            return;
        }
        let Some(rest) = self.rewrites.rest_of(earlier, instruction) else { return };
        let rest = || rest.iter().map(|run| Span { start: run.start, end: run.end });
        // Arithmetic in place can clear a buffer too.
        let is_zero = |run| cx.memory.bytes(Space::Ub, run).is_none_or(|bytes| bytes.iter().all(|&byte| byte == 0));
        if rest().all(is_zero) {
            return;
        }
        let stale = self.origins.taint(Cause::EarlierTile(cx.site));
        for run in rest() {
            self.memories.update(Space::Ub, bits_of(run), |old| if old == Taint::DEFINED { stale } else { old });
        }
    }
}
