//! Races, found by happens-before, so that the verdict does not depend on how this run was scheduled.
//!
//! Each event of a core takes a tick. Each pipe knows, for every pipe, the tick up to which that pipe's work is complete
//! (`clock`). An access races with an earlier one on the same bytes whose tick its pipe does not know (`history`).
//! Accesses to global memory are also kept with what their core knew of other cores (`signals`), and are compared when
//! the launch ends (`cross_core`). The scalar data cache stretches an access from its line's fill to its clean (`cache`).
//!
//! Only the paths that this input takes are checked, and hand-made polling is known by its shape (`polling`).

mod access;
mod addends;
mod advice;
mod barrier;
mod cache;
mod clock;
mod cross_core;
mod history;
mod loads;
mod memories;
mod overlap;
mod pipes;
pub mod polling;
mod signals;
mod stored;
#[cfg(test)]
mod tests;
mod trace;
mod unit_flag;
mod watcher;
mod wording;

use std::sync::{Arc, Mutex};

pub use advice::{SyncAdvice, SyncAdviser, SyncChange};
use asctwin_model::{Context, CoreId, CoreObserver, LaunchInfo, Observer, Outcome, lock};

use self::cross_core::CoreRecord;
use self::polling::FlagWords;
use self::signals::Signals;
use self::watcher::CoreWatcher;

/// What the cores of one launch share.
#[derive(Default)]
struct Launch {
    signals: Mutex<Signals>,
    flag_words: Mutex<FlagWords>,
    finished_cores: Mutex<Vec<CoreRecord>>,
}

/// Finds races inside and between cores, stale cache lines, misused unit flags and cross-core flags that can overflow.
#[derive(Default)]
pub struct OrderCheck {
    launch: Arc<Launch>,
}

impl Observer for OrderCheck {
    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(CoreWatcher::new(launch, core, self.launch.clone())))
    }

    fn launch_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        let launch = std::mem::take(&mut self.launch);
        cross_core::check(std::mem::take(&mut lock(&launch.finished_cores)), cx);
        if outcome == Outcome::Finished {
            lock(&launch.signals).report_piled_up_sets(cx.findings);
        }
    }
}
