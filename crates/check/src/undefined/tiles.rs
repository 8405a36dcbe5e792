//! What an earlier tile left in a buffer.
//!
//! Kernels rely on old contents in two ways: a table stays in a buffer that is not written again, and padding that was
//! filled once stays around each tile. Anything else that shows under a shorter tile is that tile's predecessor.

use asctwin_arch::{BLOCK_BYTES, Space};
use asctwin_model::{Access, Context, Extent, Instruction, Math, MemoryView, Operand, Region, Site, Span};
use rangemap::RangeSet;

use super::origin::{Cause, Taint};
use super::shadow::{Bits, bits_of, bytes_of};
use super::tracker::Tracker;

const REMEMBERED_LOADS: usize = 16;
/// The widest element.
const WORD: usize = 8;

/// A copy from global memory to UB.
#[derive(Clone, Copy)]
struct Load {
    to: Span,
    from: u64,
    /// The tensor that it read.
    source: Extent,
}

#[derive(Default)]
pub(super) struct Tiles {
    /// The sites of `AllocTensor`, with their taints.
    leftovers: Vec<(Site, Taint)>,
    /// The last load to each address.
    loads: Vec<Load>,
    /// On-chip bytes that have ever been filled with a constant.
    filled: [RangeSet<u64>; Space::COUNT],
    last_fill: Option<(Space, Span)>,
}

impl Tiles {
    /// Whether `span` holds one value throughout, which is 0 or may come from a fill.
    fn holds_filler(&self, space: Space, span: Span, memory: &dyn MemoryView) -> bool {
        let Some(bytes) = memory.bytes(space, span) else { return false };
        let is_uniform = bytes.starts_with(&bytes[WORD.min(bytes.len())..]);
        let is_zero = bytes.iter().take(WORD).all(|&byte| byte == 0);
        is_uniform && (is_zero || self.filled[space as usize].gaps(&(span.start..span.end)).next().is_none())
    }
}

/// Whether the operand at `index` is added to, or otherwise combined with, what the destination holds.
pub(super) fn accumulates(instruction: &Instruction, index: usize) -> bool {
    let (result, source) = (&instruction.operands[0], &instruction.operands[index]);
    let is_result = |operand: &Operand| (operand.space, operand.address) == (result.space, result.address);
    let reads_result = |operand: &Operand| operand.access.reads() && is_result(operand);
    !is_result(source) && instruction.operands.iter().any(reads_result)
}

impl Tracker {
    /// `AllocTensor` hands out a slot: what it holds belongs to an earlier use.
    pub fn slot_reused(&mut self, space: Space, span: Span, site: Site) {
        let leftover = match self.tiles.leftovers.iter().find(|(known, _)| *known == site) {
            Some(&(_, taint)) => taint,
            None => {
                let taint = self.origins.taint(Cause::Leftover(site));
                self.tiles.leftovers.push((site, taint));
                taint
            }
        };
        if self.memories.is_defined(space, span) {
            self.memories.taint(space, bits_of(span), leftover);
        } else {
            let replace = |old: Taint| if old == Taint::DEFINED || old.is_leftover() { leftover } else { old };
            self.memories.update(space, bits_of(span), replace);
        }
    }

    /// Notes a fill, or a load. It has not run yet.
    pub(super) fn follow_tiles(&mut self, instruction: &Instruction, cx: &Context) {
        let Some(result) = instruction.operands.first().filter(|result| result.access == Access::Write) else { return };
        let (space, to) = (result.space, result.region.bounds());
        match instruction.operands.iter().find(|operand| operand.access.reads()) {
            None if space != Space::Gm && !to.is_empty() && self.tiles.last_fill != Some((space, to)) => {
                self.tiles.last_fill = Some((space, to));
                self.tiles.filled[space as usize].insert(to.start..to.end);
            }
            Some(&Operand { space: Space::Gm, region: Region::Span(from), extent, .. })
                if space == Space::Ub
                    && result.region.as_span().is_some()
                    && matches!(instruction.math, Math::Move) =>
            {
                let load = Load { to: Span::at(to.start, from.len()), from: from.start, source: extent };
                match self.tiles.loads.iter_mut().find(|earlier| earlier.to.start == to.start) {
                    Some(earlier) => {
                        let earlier = std::mem::replace(earlier, load);
                        if to.end < earlier.to.end {
                            self.load_shorter(earlier, load, cx);
                        }
                    }
                    None => {
                        if self.tiles.loads.len() == REMEMBERED_LOADS {
                            self.tiles.loads.remove(0);
                        }
                        self.tiles.loads.push(load);
                    }
                }
            }
            _ => {}
        }
    }

    /// The next part of a tensor is shorter than the last. What is left of that, if nothing has changed it, is stale.
    #[cold]
    fn load_shorter(&mut self, earlier: Load, load: Load, cx: &Context) {
        let rest = Span { start: load.to.end.next_multiple_of(BLOCK_BYTES).min(earlier.to.end), end: earlier.to.end };
        let loaded = cx.memory.bytes(Space::Gm, Span::at(earlier.from + (rest.start - earlier.to.start), rest.len()));
        let is_stale = earlier.source == load.source
            && earlier.from != load.from
            && loaded == cx.memory.bytes(Space::Ub, rest)
            && !self.tiles.holds_filler(Space::Ub, rest, cx.memory);
        if is_stale {
            let stale = self.origins.taint(Cause::EarlierTile(cx.site));
            self.memories.update(Space::Ub, bits_of(rest), |old| if old == Taint::DEFINED { stale } else { old });
        }
    }

    /// Judges the leftovers among the undefined bits that a call reads from a buffer: filler is dropped from the list,
    /// and in a buffer that has been written in part, the rest is an earlier tile's.
    pub(super) fn sort_leftovers(
        &mut self,
        space: Space,
        extent: Extent,
        undefined: &mut Vec<(Bits, Taint)>,
        memory: &dyn MemoryView,
    ) {
        let is_new = |taint: Taint| taint.is_kept() && !taint.was_read();
        undefined.retain(|(bits, taint)| !is_new(*taint) || !self.tiles.holds_filler(space, bytes_of(bits), memory));
        let Extent::Buffer(_, home) = extent else { return };
        if !undefined.iter().any(|&(_, taint)| is_new(taint)) || !self.memories.has_defined(space, home) {
            return;
        }
        for (_, taint) in undefined.iter_mut().filter(|(_, taint)| is_new(*taint)) {
            if let Cause::Leftover(site) = self.origins.origin(*taint).cause {
                *taint = self.origins.taint(Cause::EarlierTile(site));
            }
        }
    }
}
