//! Whoever made a session: an executable's start-up, or a program that embeds the twin.

use std::io;

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::Observer;

use crate::Session;

/// What only the maker of a session can do for it. By default, nothing.
pub trait Owner: Send + Sync {
    /// They come after the session's own.
    fn observers(&self) -> Vec<Box<dyn Observer>> {
        Vec::new()
    }

    /// Whether a debugger follows the session. One core runs at a time then, and what it prints is shown at once.
    fn is_debugged(&self) -> bool {
        false
    }

    /// Before any call uses the device.
    fn device_opens(&self, _: &Device) {}

    /// Runs a launch. Here is the place to guard it against crashes, and to limit its time.
    fn launch(&self, _: &Session, device: &mut Device, launch: Launch) -> io::Result<LaunchResult> {
        device.launch(launch)
    }

    /// A call of the host's has left its findings with the session, and holds no lock.
    fn call_ends(&self, _: &Session) {}

    /// What kernels have printed is about to be shown.
    fn will_print(&self) {}

    /// Something cannot be done, for a reason that is not the kernel's. If this returns, that becomes a finding.
    fn refuses(&self, _reason: &str) {}
}

/// For a session whose kernels are trusted not to crash or to spin.
impl Owner for () {}
