//! What a core tells the device's clock, and asks of it.

use std::collections::VecDeque;
use std::sync::Arc;

use asctwin_model::{Clock, TimingHint};

use crate::Core;
use crate::scheduler::Wait;

#[derive(Default)]
pub(super) struct Timing {
    /// Given if this run of the launch is timed.
    pub clock: Option<Arc<dyn Clock>>,
    /// What the kernel has read in a run that may be undone. The next run, which is not timed, reads the same.
    pub readings: VecDeque<u64>,
}

impl Core {
    #[inline]
    pub fn hint(&mut self, hint: TimingHint) {
        self.notify(|observer, cx| observer.timing(hint, cx));
    }

    /// The system counter; `None` if the launch is not timed. It ends the turn, as it depends on what other cores do.
    pub fn system_ticks(&mut self, api: &'static str) -> Option<u64> {
        let Some(clock) = self.timing.clock.clone() else {
            let readings = &mut self.timing.readings;
            // It goes on counting for a kernel that asks more often this time, as one that waits for the time does.
            if readings.len() == 1 {
                readings.push_back(readings[0] + 1);
            }
            return readings.pop_front();
        };
        self.hint(TimingHint::ReadsClock { api });
        self.end_turn(Wait::Nothing);
        let ticks = clock.ticks(self.id);
        self.timing.readings.extend(self.bookmarks.is_some().then_some(ticks));
        Some(ticks)
    }
}
