//! The flags between the engine's pipes. They have ids of their own, so they never collide with the kernel's.

use asctwin_arch::Pipe;
use asctwin_machine::Core;
use asctwin_model::{Author, Flag, SyncEvent};

const IDS: u64 = (Flag::IDS - Flag::USER_IDS) as u64;

/// A set flag. Waiting for it a second time does nothing.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    from: Pipe,
    to: Pipe,
    serial: u64,
}

#[derive(Clone, Copy, Default)]
struct Lane {
    sets: u64,
    waits: u64,
}

#[derive(Default)]
pub struct Signals([[Lane; Pipe::COUNT]; Pipe::COUNT]);

fn flag(from: Pipe, to: Pipe, serial: u64) -> Flag {
    Flag { from, to, id: (Flag::USER_IDS as u64 + serial % IDS) as u8 }
}

impl Signals {
    /// If every id is in use, `to` first waits for the oldest.
    pub fn set(&mut self, core: &mut Core, from: Pipe, to: Pipe) -> Ticket {
        let serial = self.0[from as usize][to as usize].sets;
        self.wait(core, serial.checked_sub(IDS).map(|serial| Ticket { from, to, serial }));
        self.0[from as usize][to as usize].sets += 1;
        core.announce(SyncEvent::Set(flag(from, to, serial), Author::Library));
        Ticket { from, to, serial }
    }

    /// Waits for a flag, and for those that were set before it between the same pipes.
    pub fn wait(&mut self, core: &mut Core, ticket: Option<Ticket>) {
        let Some(Ticket { from, to, serial }) = ticket else { return };
        let lane = &mut self.0[from as usize][to as usize];
        while lane.waits <= serial {
            core.announce(SyncEvent::Wait(flag(from, to, lane.waits), Author::Library));
            lane.waits += 1;
        }
    }

    pub fn wait_for_all(&mut self, core: &mut Core) {
        for (from, to) in Pipe::ALL.into_iter().flat_map(|from| Pipe::ALL.map(|to| (from, to))) {
            let last = self.0[from as usize][to as usize].sets.checked_sub(1);
            self.wait(core, last.map(|serial| Ticket { from, to, serial }));
        }
    }
}
