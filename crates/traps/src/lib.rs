//! Stops a kernel that crashes, divides by zero or runs too long, with a finding, so that the process can go on.
//!
//! That takes signal handlers. An executable installs its own for good, and calls [`catch`] and [`stop_if_asked`] from
//! them. In a process that is not ours, a [`Guard`] borrows the signals for the length of a launch.

mod crash;
#[cfg(target_arch = "x86_64")]
mod division;
mod guard;
mod interrupt;
mod leak_sanitizer;
pub mod panics;
pub mod signals;
mod spare_stack;
mod zero_divisors;

use std::io;
use std::sync::Arc;

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::Outcome;
use asctwin_session::Session;

use crate::leak_sanitizer::unwatched;

pub use crash::{CRASH_SIGNALS, Caught, Crash, catch};
pub use guard::Guard;
pub use interrupt::{WHERE_ARE_YOU, ask_until, interrupt, stop_if_asked};
pub use spare_stack::prepare_thread;

/// Launches on cores that can report an overflow of their stacks, and judges the divisions by zero that they make.
pub fn launch(session: &Session, device: &mut Device, mut launch: Launch) -> io::Result<LaunchResult> {
    unwatched(|| {
        let body = launch.body;
        launch.body = Arc::new(move |kind| {
            prepare_thread();
            unwatched(|| body(kind));
        });
        let result = device.launch(launch.clone())?;
        if result.outcome == Outcome::Finished && !session.is_debugged() {
            zero_divisors::judge(session, device, &launch);
        }
        Ok(result)
    })
}
