//! Under a hostile schedule, lets other cores run while this one's work is only partly done.

use asctwin_model::{Author, SyncEvent};

use crate::Core;
use crate::scheduler::Wait;

/// Of the stores that one wait covers, how many land alone. A flag that comes before its data is among the first.
const MOST_LONE_STORES: usize = 4;
/// A core that sees such a store needs a turn to poll, one to ask for the data, and one to get it.
const TURNS_AFTER_LONE_STORE: usize = 3;

impl Core {
    /// Gives the other cores a turn while work waits in this one's queues, so that they can act before it is done. Says
    /// whether there was any.
    pub(super) fn let_others_overtake(&mut self) -> bool {
        let has_work = self.pipes.as_ref().is_some_and(|pipes| pipes.has_work());
        if has_work {
            self.end_turn(Wait::Nothing);
        }
        has_work
    }

    #[cold]
    pub(super) fn synchronise_pipes(&mut self, event: &SyncEvent) {
        let lone_stores = if self.launch.cores.len() > 1 { MOST_LONE_STORES } else { 0 };
        for _ in 0..lone_stores {
            if !self.pipes.as_mut().is_some_and(|pipes| pipes.complete_one_store(event, &mut self.memory)) {
                break;
            }
            (0..TURNS_AFTER_LONE_STORE).for_each(|_| self.end_turn(Wait::Nothing));
        }
        self.pipes.iter_mut().for_each(|pipes| pipes.synchronise(event, &mut self.memory));
    }

    /// A block ends with its pipes drained.
    pub(super) fn drain_pipes(&mut self) {
        if self.pipes.is_some() {
            self.let_others_overtake();
            self.synchronise_pipes(&SyncEvent::BarrierAll(Author::Library));
        }
    }
}
