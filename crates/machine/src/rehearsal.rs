//! Runs a kernel again with nobody watching, to learn what its results depend on.

use asctwin_arch::Space;
use asctwin_model::Outcome;

use crate::{Device, Launch};

/// Global memory is copied for each run, so a larger one is not tried.
const MOST_BYTES: u64 = 512 << 20;

impl Device {
    /// What each allocation would hold after the launch. Memory and findings are left as they were.
    ///
    /// `None` if the kernel is stopped, or there is too much memory.
    pub fn rehearse(&mut self, launch: Launch) -> Option<Vec<Vec<u8>>> {
        let spans = Vec::from_iter(self.live_allocations().iter().map(|allocation| allocation.span));
        if spans.iter().map(|span| span.len()).sum::<u64>() > MOST_BYTES {
            return None;
        }
        let mut contents = Vec::from_iter(spans.iter().map(|&span| self.memory().slice(Space::Gm, span).to_vec()));
        // The observers hear nothing of it, not even of the memory that it takes.
        let observers = std::mem::take(&mut self.observers);
        let result = self.with_plan(launch, |device, plan| device.run_unwatched(plan, None, false));
        self.observers = observers;
        for (&span, before) in spans.iter().zip(&mut contents) {
            self.memory().slice_mut(Space::Gm, span).swap_with_slice(before);
        }
        result.is_ok_and(|result| result.outcome == Outcome::Finished).then_some(contents)
    }
}
