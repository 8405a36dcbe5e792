//! A line on standard error that shows that a long launch is getting on.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::Duration;

use asctwin_arch::CoreKind;
use asctwin_model::lock;
use asctwin_session::output::say;

use crate::owner::opened_session;

/// How long it takes for the first line to come, and for each further one.
const ON_TERMINAL: (Duration, Duration) = (Duration::from_secs(2), Duration::from_millis(500));
const IN_LOG: (Duration, Duration) = (Duration::from_secs(60), Duration::from_secs(60));
const ERASE_LINE: &str = "\r\x1b[K";

/// Whether the terminal's last line is ours.
static IS_SHOWN: Mutex<bool> = Mutex::new(false);

#[derive(Default)]
pub struct Progress {
    last: Option<Duration>,
}

impl Progress {
    pub fn tick(&mut self, elapsed: Duration) {
        let on_terminal = io::stderr().is_terminal();
        let (first, pitch) = if on_terminal { ON_TERMINAL } else { IN_LOG };
        if elapsed < self.last.map_or(first, |last| last + pitch) {
            return;
        }
        let mut is_shown = lock(&IS_SHOWN);
        let Some(monitor) = opened_session().map(|session| session.monitor()) else { return };
        let Some(launch) = monitor.running_launch() else { return };
        let statuses = monitor.cores();
        let done: u32 = launch.cores.iter().map(|core| statuses[core].blocks_done()).sum();
        let calls: u64 = launch.cores.iter().map(|core| statuses[core].calls()).sum();
        let cores_per_block: u32 =
            [CoreKind::Cube, CoreKind::Vector].map(|kind| launch.kernel_type.cores_per_block(kind)).iter().sum();
        let line = format!(
            "asctwin: {} s, launch {} `{:.24}`: {}/{} blocks, {calls} calls",
            elapsed.as_secs(),
            monitor.launches(),
            launch.kernel,
            done / cores_per_block,
            launch.blocks
        );
        say(if on_terminal { format!("{ERASE_LINE}{line}") } else { line + "\n" });
        (*is_shown, self.last) = (on_terminal, Some(elapsed));
    }
}

/// Takes the line away, before anything else is printed.
pub fn clear() {
    if std::mem::take(&mut *lock(&IS_SHOWN)) {
        say(ERASE_LINE);
    }
}
