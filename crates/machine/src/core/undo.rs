//! What a core keeps so that its launch can be undone and run again.

use std::sync::Arc;

use asctwin_arch::Space;
use asctwin_model::Region;

use super::flags::Flags;
use super::parts::Parts;
use crate::memory::{Bookmarks, Journal};
use crate::scheduler::Touched;
use crate::{Core, Registers};

/// The state with which the core came to the launch.
pub(super) struct Checkpoint {
    on_chip: [Vec<u8>; Space::COUNT],
    registers: Registers,
    parts: Parts,
    flags: Flags,
}

/// Kept during a run that may be undone.
pub(super) struct Trail {
    pub bookmarks: Bookmarks,
    pub touched: Touched,
}

impl Trail {
    pub fn new(journal: Arc<Journal>) -> Box<Self> {
        Box::new(Self { bookmarks: Bookmarks::new(journal), touched: Touched::default() })
    }
}

impl Core {
    pub(super) fn checkpoint(&self) -> Box<Checkpoint> {
        Box::new(Checkpoint {
            on_chip: self.memory.save_on_chip(),
            registers: self.registers.clone(),
            parts: self.parts.inherited(),
            flags: self.flags.clone(),
        })
    }

    pub(super) fn return_to_checkpoint(&mut self) {
        if let Some(checkpoint) = &self.checkpoint {
            self.memory.restore_on_chip(&checkpoint.on_chip);
            self.registers = checkpoint.registers.clone();
            self.parts = checkpoint.parts.inherited();
            self.flags = checkpoint.flags.clone();
        }
    }

    /// Called before any store to global memory that stays within our memory.
    #[inline]
    pub(super) fn save_before_store(&mut self, region: &Region) {
        if let Some(trail) = &mut self.trail {
            trail.bookmarks.save(region, &mut self.memory);
        }
    }

    /// Notes an access to global memory that takes effect in this turn.
    #[inline]
    pub(super) fn note_touched(&mut self, region: &Region, writes: bool) {
        if let Some(trail) = &mut self.trail {
            trail.touched.add(region, writes);
        }
    }
}
