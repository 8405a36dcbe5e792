//! Runs a kernel again with nobody watching, to learn what its results depend on.

use std::collections::BTreeMap;
use std::sync::Arc;

use asctwin_model::Outcome;

use super::runs::Run;
use crate::memory::Journal;
use crate::scheduler::EarlyPrints;
use crate::{Device, Launch};

impl Device {
    /// The pages of global memory that the launch would change, by address. Memory and findings are left as they were.
    ///
    /// `None` if the kernel is stopped.
    pub fn rehearse(&mut self, launch: Launch) -> Option<BTreeMap<u64, Vec<u8>>> {
        // The observers hear nothing of it, not even of the memory that it takes.
        let observers = std::mem::take(&mut self.observers);
        let journal = Arc::new(Journal::new(&self.memory(), &self.spare_pages));
        let harvest = self.with_plan(launch, |device, plan| {
            let harvest = device.run_unwatched(plan, Run::Rehearsal(journal.clone()), EarlyPrints::Dropped);
            journal.undo(&mut device.memory());
            harvest
        });
        self.observers = observers;
        harvest.is_ok_and(|harvest| harvest.outcome == Outcome::Finished).then(|| journal.changed_pages(&self.memory()))
    }
}
