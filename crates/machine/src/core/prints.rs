//! What a core has printed, until it hands that over.

use asctwin_dump::Record;

use crate::scheduler::Wait;
use crate::{Core, Printed};

/// As much as the device keeps for a core.
const MOST_PRINTED_BYTES: usize = 1 << 20;

impl Core {
    /// Adds to what this block has printed.
    pub fn print(&mut self, record: Record) {
        self.printed_bytes += record.size();
        self.printed.push(record);
        // A core that polls hands over at the end of its own turns. One more would look like progress.
        if self.printed_bytes > 2 * MOST_PRINTED_BYTES {
            self.end_turn(Wait::Nothing);
        }
    }

    pub(super) fn set_prints_aside(&mut self) {
        if !self.printed.is_empty() {
            let records = std::mem::take(&mut self.printed);
            self.earlier_prints.push(Printed { core: self.id, facts: self.facts, records });
        }
    }

    /// Nothing, unless there is too much to keep until the launch ends.
    pub(super) fn take_early_prints(&mut self) -> Vec<Printed> {
        if self.printed_bytes <= MOST_PRINTED_BYTES {
            return Vec::new();
        }
        self.set_prints_aside();
        self.printed_bytes = 0;
        std::mem::take(&mut self.earlier_prints)
    }
}
