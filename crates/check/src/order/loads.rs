//! Scalar loads that have to be complete because a copy takes its address from them.
//!
//! The kernel's arithmetic is not seen, so the dependence is known by value: the copy's offset is a multiple of the
//! integer that was loaded.

use asctwin_arch::Space;
use asctwin_model::{Extent, MemoryView, Operand, Span};

use super::clock::Tick;

const REMEMBERED: usize = 4;
/// The copies that each load is compared with. A row may be fetched, and a weight, before the indexed copy comes.
const CHANCES: u8 = 4;

struct Load {
    space: Space,
    span: Span,
    tick: Tick,
    chances: u8,
}

#[derive(Default)]
pub struct IndexLoads {
    recent: Vec<Load>,
    /// Loads up to this tick are complete, since they finish in order.
    pub complete: Tick,
    /// The last load that may be complete: some copy has followed that of an integer, or arithmetic with a scalar any.
    pub followed: Tick,
}

impl IndexLoads {
    pub fn note_load(&mut self, space: Space, span: Span, tick: Tick) {
        if self.recent.len() == REMEMBERED {
            self.recent.remove(0);
        }
        self.recent.push(Load { space, span, tick, chances: CHANCES });
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty()
    }

    /// Looks for the load behind a copy's operand in global memory. Gives the tick of the last that it follows.
    pub fn note_copy(&mut self, operand: &Operand, memory: &dyn MemoryView) -> Tick {
        let latest = self.recent.last().map_or(0, |load| load.tick);
        let Extent::Global { origin } = operand.extent else { return latest };
        // A tensor or a pointer may have been made from the indexed address.
        let start = memory.allocation(origin).map_or(origin, |allocation| allocation.span.start);
        let offsets =
            [origin, start].map(|base| operand.address.wrapping_sub(base) / u64::from(operand.dtype.size().max(1)));
        let feeds = |load: &&Load| {
            let Some(bytes) = memory.bytes(load.space, load.span) else { return false };
            match bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)) {
                0 => offsets[0] == 0,
                index => offsets.iter().any(|&offset| offset > 0 && offset.is_multiple_of(index)),
            }
        };
        self.complete = self.recent.iter().rev().find(feeds).map_or(self.complete, |load| load.tick);
        self.recent.retain_mut(|load| {
            load.chances -= 1;
            load.chances > 0 && load.tick > self.complete
        });
        latest
    }
}
