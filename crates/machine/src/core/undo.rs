//! What a core keeps so that its launch can be undone and run again.

use asctwin_arch::Space;
use asctwin_model::Region;

use super::flags::LeftOver;
use super::parts::Parts;
use crate::{Core, Registers};

/// The state with which the core came to the launch.
#[derive(Default)]
pub(super) struct Checkpoint {
    is_set: bool,
    on_chip: [Vec<u8>; Space::COUNT],
    registers: Registers,
    parts: Parts,
    flags: LeftOver,
}

impl Core {
    pub(super) fn set_checkpoint(&mut self) {
        let checkpoint = &mut self.checkpoint;
        self.memory.save_on_chip(&mut checkpoint.on_chip);
        checkpoint.registers.clone_from(&self.registers);
        (checkpoint.parts, checkpoint.flags, checkpoint.is_set) =
            (self.parts.inherited(), self.flags.left_over(), true);
    }

    /// A core that was stopped in the first run is a new one, and has none.
    pub(super) fn return_to_checkpoint(&mut self) {
        let checkpoint = &self.checkpoint;
        if checkpoint.is_set {
            self.memory.restore_on_chip(&checkpoint.on_chip);
            (self.registers, self.parts) = (checkpoint.registers.clone(), checkpoint.parts.inherited());
            self.flags.return_to(&checkpoint.flags);
        }
    }

    /// Called before any store to global memory that stays within our memory.
    #[inline]
    pub(super) fn save_before_store(&mut self, region: &Region) {
        if let Some(bookmarks) = &mut self.bookmarks {
            bookmarks.save(region, &mut self.memory);
        }
    }

    /// Notes an access to global memory that takes effect in this turn.
    #[inline]
    pub(super) fn note_touched(&mut self, region: &Region, writes: bool) {
        if let Some(touched) = &mut self.touched {
            touched.add(region, writes);
        }
    }
}
