//! Recognises a core that spins on global memory, so that it lets the others run and a hang can be told from work.
//!
//! A poll is a read of the same address from the same call with no store to global memory in between. Everything here
//! follows from the core's own history, so rounds are the same on every run.

use asctwin_arch::Space;
use asctwin_model::SiteCache;

use crate::Core;
use crate::scheduler::Wait;

/// Even a core that never polls in a way that we know ends its turn after this many events.
const STEPS_PER_TURN: u64 = 1 << 22;
/// The clock keeps a record of each instruction and flag until it has caught up, and hardly any of scalar accesses.
const RECORDS_PER_TIMED_TURN: u32 = 3 << 10;
const REMEMBERED_READS: usize = 256;

pub(super) struct Polling {
    /// Hashes of reads, salted with `epoch` so that progress forgets them all at once.
    reads: Box<[u64; REMEMBERED_READS]>,
    epoch: u64,
    repeats: u32,
    /// How many repeats end the turn. It doubles while nothing changes.
    patience: u32,
    /// Whether the scalar unit has read anything since the last repeat: a spin has to look at what it read.
    pub looked: bool,
    /// Whether this turn did anything but repeat itself.
    pub progressed: bool,
    steps: u64,
    /// The step that ends the turn.
    last_step: u64,
    /// In a timed launch, how many more instructions and flags the turn may have.
    records_left: Option<u32>,
}

impl Default for Polling {
    fn default() -> Self {
        let reads = Box::new([0; REMEMBERED_READS]);
        Self {
            reads,
            epoch: 1,
            repeats: 0,
            patience: 1,
            looked: false,
            progressed: false,
            steps: 0,
            last_step: 0,
            records_left: None,
        }
    }
}

impl Polling {
    #[inline]
    pub fn note_progress(&mut self) {
        self.epoch += 1;
        self.note_news();
    }

    #[inline]
    pub fn next_step_ends_turn(&self) -> bool {
        self.steps + 1 >= self.last_step
    }

    /// Counts a scalar access that is neither a poll nor such a step.
    #[inline]
    pub fn note_plain_access(&mut self, space: Space, write: bool) {
        self.steps += 1;
        self.looked |= !write;
        if write && space == Space::Gm {
            self.note_progress();
        }
    }

    #[inline]
    fn note_news(&mut self) {
        (self.repeats, self.patience, self.progressed) = (0, 1, true);
    }
}

impl Core {
    /// How many instructions, scalar accesses, sets and barriers this core has ever run.
    pub fn steps(&self) -> u64 {
        self.polling.steps
    }

    #[inline]
    pub(super) fn count_step(&mut self) {
        if let Some(left) = &mut self.polling.records_left {
            *left -= 1;
            if *left == 0 {
                self.polling.last_step = 0;
            }
        }
        self.count_scalar_step();
    }

    #[inline]
    pub(super) fn count_scalar_step(&mut self) {
        self.polling.steps += 1;
        if self.polling.steps >= self.polling.last_step {
            self.end_long_turn();
        }
    }

    pub(super) fn begin_turn(&mut self) {
        // A short turn of a core that spins would look like progress, and hide a hang.
        let spins = self.polling.patience > 1;
        let hostile = self.pipes.as_mut().filter(|_| !spins).and_then(|pipes| pipes.policy.turn_length());
        self.polling.records_left = self.timing.clock.is_some().then_some(RECORDS_PER_TIMED_TURN);
        self.polling.last_step = self.polling.steps + hostile.unwrap_or(STEPS_PER_TURN);
    }

    #[cold]
    fn end_long_turn(&mut self) {
        // Another core may be spinning on a store that waits in a queue.
        if let Some(pipes) = &mut self.pipes
            && pipes.policy.ends_delay()
        {
            pipes.complete_all(&mut self.memory);
        }
        self.end_turn(Wait::Nothing);
    }

    /// Called before a read that could see another core's store.
    #[inline]
    pub(super) fn note_global_read(&mut self, address: u64) {
        let polling = &mut self.polling;
        let read = SiteCache::extend_hash(SiteCache::extend_hash(0, self.site.0 as usize), address as usize);
        // The slot must not depend on the site's number or on where the arena lies, which differ from run to run.
        let slot = SiteCache::extend_hash(0, address as u32 as usize) >> (64 - REMEMBERED_READS.ilog2());
        if std::mem::replace(&mut polling.reads[slot as usize], read ^ polling.epoch) != read ^ polling.epoch {
            return polling.note_news();
        }
        if !std::mem::take(&mut polling.looked) {
            return;
        }
        polling.repeats += 1;
        if polling.repeats >= polling.patience {
            let repeats = std::mem::take(&mut polling.repeats);
            polling.patience = polling.patience.saturating_mul(2).min(1 << 12);
            self.end_turn(Wait::Change { repeats });
        }
    }
}
