//! The event ids that `TPipe` hands out, to queues and to the kernel alike.

use asctwin_arch::Pipe;
use asctwin_model::{Author, BufferId, Code, Flag};

use crate::{Core, call};

/// For each pair of pipes, one bit for each id that is taken.
#[derive(Default)]
pub(super) struct EventIds([[u8; Pipe::COUNT]; Pipe::COUNT]);

/// What has just happened to a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Filled,
    Drained,
}

impl Core {
    /// `FetchEventID`: the lowest free id, which stays free.
    #[inline]
    pub fn fetch_event_id(&mut self, from: Pipe, to: Pipe) -> u8 {
        let id = self.framework.event_ids.0[from as usize][to as usize].trailing_ones() as u8;
        if usize::from(id) < Flag::USER_IDS {
            return id;
        }
        if self.has_pipe(from) && self.has_pipe(to) {
            let message = || format!("all {} ids of the event `{from}_{to}` are taken", Flag::USER_IDS);
            if let Some(finding) = self.error(Code::QueueState, message) {
                finding.help(
                    "every enqueued or freed buffer holds one: use fewer buffers, `FreeAllEvent` or `ReleaseEventID`",
                );
            }
        }
        Flag::USER_IDS as u8 - 1
    }

    #[call(asctwin_event_id, Any)]
    pub fn event_id(&mut self, from: Pipe, to: Pipe, take: bool) -> i8 {
        (if take { self.allocate_event_id(from, to) } else { self.fetch_event_id(from, to) }) as i8
    }

    #[inline]
    pub fn allocate_event_id(&mut self, from: Pipe, to: Pipe) -> u8 {
        let id = self.fetch_event_id(from, to);
        self.framework.event_ids.0[from as usize][to as usize] |= 1 << id;
        id
    }

    #[call(asctwin_release_event_id, Any, no_site)]
    #[inline]
    pub fn release_event_id(&mut self, from: Pipe, to: Pipe, id: u8) {
        self.framework.event_ids.0[from as usize][to as usize] &= !(1 << (id & 7));
    }

    /// A slot of an in-place queue holds an id for each direction as long as it lives, and starts out drained.
    pub(super) fn reserve_events(&mut self, buffer: BufferId, pipes: Option<(Pipe, Pipe)>) {
        let Some((fills, drains)) = pipes else { return };
        let ids = [self.allocate_event_id(fills, drains), self.allocate_event_id(drains, fills)];
        self.framework.buffer(buffer).own_ids = Some(ids);
        self.set_pending(buffer, pipes, Direction::Drained);
    }

    /// Sets a flag that the buffer's next owner will wait for. `pipes` fill it and drain it.
    #[inline]
    pub(super) fn set_pending(&mut self, buffer: BufferId, pipes: Option<(Pipe, Pipe)>, direction: Direction) {
        let Some((fills, drains)) = pipes else { return };
        let (from, to) = if direction == Direction::Filled { (fills, drains) } else { (drains, fills) };
        let id = match self.framework.buffer(buffer).own_ids {
            Some(ids) => ids[direction as usize],
            None => self.allocate_event_id(from, to),
        };
        let flag = Flag { from, to, id };
        self.set_flag(flag, Author::Library);
        self.framework.buffer(buffer).pending = Some(flag);
    }

    #[inline]
    pub(super) fn wait_pending(&mut self, buffer: BufferId) {
        let buffer = self.framework.buffer(buffer);
        let is_borrowed = buffer.own_ids.is_none();
        if let Some(flag) = buffer.pending.take() {
            self.wait_flag(flag, Author::Library);
            if is_borrowed {
                self.release_event_id(flag.from, flag.to, flag.id);
            }
        }
    }
}
