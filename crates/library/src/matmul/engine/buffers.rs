//! Equal buffers in one memory, which one pipe fills and another drains, and which remember what they hold.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_machine::{Core, Tensor};
use asctwin_model::Span;

use super::signals::{Signals, Ticket};

/// Names a block of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub matrix: u64,
    pub outer: u64,
    pub k: u64,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    tag: Option<Tag>,
    filled: Option<Ticket>,
    /// `None` while it has been filled and not released.
    drained: Option<Ticket>,
    is_used: bool,
}

pub struct Buffers {
    space: Space,
    filler: Pipe,
    drainer: Pipe,
    start: u64,
    slot_bytes: u64,
    slots: Vec<Slot>,
    /// The slot that was used last.
    pub current: usize,
}

impl Buffers {
    pub fn new(space: Space, filler: Pipe, drainer: Pipe) -> Self {
        Self { space, filler, drainer, start: 0, slot_bytes: 0, slots: Vec::new(), current: 0 }
    }

    /// Lays the slots out. If that moves them, all work on the old ones completes first.
    pub fn arrange(&mut self, core: &mut Core, start: u64, slot_bytes: u64, count: u64) {
        if (self.start, self.slot_bytes, self.count() as u64) == (start, slot_bytes, count) {
            return;
        }
        if self.slots.iter().any(|slot| slot.is_used) {
            core.handoff(self.filler, self.drainer);
            core.handoff(self.drainer, self.filler);
        }
        (self.start, self.slot_bytes, self.slots) = (start, slot_bytes, vec![Slot::default(); count as usize]);
        self.current = 0;
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn tensor(&self, slot: usize, dtype: DType) -> Tensor {
        Tensor::placed(self.space, Span::at(self.start + slot as u64 * self.slot_bytes, self.slot_bytes), dtype)
    }

    pub fn find(&self, tag: Tag) -> Option<usize> {
        let holds = |slot: &usize| self.slots[*slot].tag == Some(tag);
        Some(self.current).filter(|&slot| slot < self.count()).filter(holds).or_else(|| (0..self.count()).find(holds))
    }

    pub fn forget(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.tag = None);
    }

    /// The slot after the one that was used last.
    pub fn next(&self) -> usize {
        if self.slots[self.current].is_used { (self.current + 1) % self.count() } else { self.current }
    }

    /// Makes the filling pipe wait until a slot is free, and names what it is about to hold.
    pub fn claim(&mut self, core: &mut Core, signals: &mut Signals, slot: usize, tag: Option<Tag>) {
        if self.slots[slot].is_used {
            signals.wait(core, self.slots[slot].filled);
            let drained = self.slots[slot].drained.unwrap_or_else(|| signals.set(core, self.drainer, self.filler));
            signals.wait(core, Some(drained));
        }
        self.slots[slot] = Slot { tag, filled: None, drained: None, is_used: true };
    }

    /// As `claim`, where something other than flags makes the filling pipe wait.
    pub fn take_over(&mut self, slot: usize) {
        self.slots[slot] = Slot { is_used: true, ..Slot::default() };
    }

    pub fn mark_filled(&mut self, core: &mut Core, signals: &mut Signals, slot: usize) {
        self.slots[slot].filled = Some(signals.set(core, self.filler, self.drainer));
    }

    /// Makes the draining pipe wait until a slot is filled.
    pub fn open(&mut self, core: &mut Core, signals: &mut Signals, slot: usize) {
        signals.wait(core, self.slots[slot].filled);
        self.slots[slot].drained = None;
        self.current = slot;
    }

    /// Says that the draining pipe has been given all its work on the current slot.
    pub fn release(&mut self, core: &mut Core, signals: &mut Signals) {
        if let Some(slot) = self.slots.get_mut(self.current).filter(|slot| slot.is_used && slot.drained.is_none()) {
            signals.wait(core, slot.filled);
            slot.drained = Some(signals.set(core, self.drainer, self.filler));
        }
    }
}
