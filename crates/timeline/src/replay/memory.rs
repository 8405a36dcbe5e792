//! What all cores share: L2 and the memory behind it. Each serves transfers in the order in which they start.

use asctwin_arch::{Costs, Cycles, L2_LINE_BYTES};

use super::l2::L2;
use crate::op::{Rows, Transfer};

/// The size that small copies are taken to be merged into.
const MERGED_BYTES: f64 = 16384.0;

/// One core's use of L2, in lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub read_hits: u64,
    pub read_misses: u64,
    pub write_hits: u64,
    pub write_misses: u64,
}

pub struct SharedMemory {
    pub l2: L2,
    l2_free: Cycles,
    memory_free: Cycles,
    /// How long each has worked in this launch.
    pub l2_busy: Cycles,
    pub memory_busy: Cycles,
}

impl SharedMemory {
    pub fn new(l2: L2) -> Self {
        Self { l2, l2_free: 0.0, memory_free: 0.0, l2_busy: 0.0, memory_busy: 0.0 }
    }

    /// Gives the time at which the pipe can start its next transfer, and that at which this one is complete.
    pub fn serve(
        &mut self,
        start: Cycles,
        transfer: &Transfer,
        traffic: &mut Traffic,
        costs: &Costs,
    ) -> (Cycles, Cycles) {
        let Transfer { rows, writes, bypasses_l2, .. } = *transfer;
        let length = u64::from(rows.length);
        let (mut moved, mut lines, mut misses, mut split_misses) = (0, 0, 0, 0);
        rows.for_each_start(|row| {
            let touched = row / L2_LINE_BYTES..(row + length).div_ceil(L2_LINE_BYTES);
            let count = touched.end - touched.start;
            let missed = touched.filter(|&line| !self.l2.touch(line, writes, !bypasses_l2)).count() as u64;
            (lines, misses) = (lines + count, misses + missed);
            if transfer.as_if_merged {
                moved += length;
            } else if transfer.as_if_aligned || row.is_multiple_of(Rows::PIECE) {
                moved += length.next_multiple_of(Rows::PIECE);
            } else {
                // A row that starts inside a piece moves whole lines, and fetches the one that it shares again.
                moved += count * L2_LINE_BYTES;
                split_misses += u64::from(missed > 0 && missed < count);
            }
        });
        let (hit_count, miss_count) = match writes {
            true => (&mut traffic.write_hits, &mut traffic.write_misses),
            false => (&mut traffic.read_hits, &mut traffic.read_misses),
        };
        *hit_count += lines - misses;
        *miss_count += misses;

        let fetched = match (bypasses_l2, transfer.fetches) {
            (true, _) => moved * misses / lines.max(1),
            (false, true) => (misses + split_misses) * L2_LINE_BYTES,
            (false, false) => 0,
        };
        let interval = if transfer.as_if_merged { 0.0 } else { costs.transfer_interval };
        let mut pushed = start + interval.max(moved as f64 / f64::from(transfer.rate));
        pushed = pushed.max(self.use_l2(start, moved as f64 / costs.l2_rate));
        let written_back = (self.l2.take_write_backs() * L2_LINE_BYTES) as f64 * costs.write_back;
        if fetched > 0 {
            pushed = pushed.max(self.use_memory(start, fetched as f64 + written_back, costs));
        } else if written_back > 0.0 {
            pushed = pushed.max(self.use_memory(start, written_back, costs) - costs.write_back_slack);
        }
        let latency = match (fetched > 0 && transfer.fetches, writes) {
            (true, _) => costs.miss_latency,
            (false, false) => costs.hit_latency,
            (false, true) => costs.write_latency,
        };
        let share = if transfer.as_if_merged { (moved as f64 / MERGED_BYTES).min(1.0) } else { 1.0 };
        (pushed, pushed + latency * share)
    }

    fn use_l2(&mut self, start: Cycles, cycles: Cycles) -> Cycles {
        self.l2_busy += cycles;
        self.l2_free = self.l2_free.max(start) + cycles;
        self.l2_free
    }

    fn use_memory(&mut self, start: Cycles, bytes: f64, costs: &Costs) -> Cycles {
        let queued = (self.memory_free - start).max(0.0);
        let idleness = costs.miss_latency / (costs.miss_latency + queued);
        let cycles = bytes / costs.memory_rate * (1.0 + costs.idle_memory_penalty * idleness);
        self.memory_busy += cycles;
        self.memory_free = start + queued + cycles;
        self.memory_free
    }
}
