//! Whoever made a session: an executable's start-up, or a program that embeds the twin.

use std::io;

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::{Finding, Observer};

use crate::Session;

/// What only the maker of a session can do for it.
pub trait Owner: Send + Sync {
    /// Runs a launch. Here is the place to guard it against crashes, and to limit its time.
    fn launch(&self, session: &Session, device: &mut Device, launch: Launch) -> io::Result<LaunchResult>;

    /// They come after the session's own.
    fn observers(&self) -> Vec<Box<dyn Observer>> {
        Vec::new()
    }

    /// Under one, a single core runs at a time, and what it prints is shown at once.
    fn debugger(&self) -> Option<&'static dyn Debugger> {
        None
    }

    /// A call of the host's has left its findings with the session, and holds no lock.
    fn call_ends(&self, _: &Session) {}

    /// What kernels have printed is about to be shown.
    fn will_print(&self) {}

    /// Something cannot be done, for a reason that is not the kernel's. If this returns, that becomes a finding.
    fn refuses(&self, _reason: &str) {}
}

/// For a session whose kernels are trusted not to crash or to spin.
impl Owner for () {
    fn launch(&self, _: &Session, device: &mut Device, launch: Launch) -> io::Result<LaunchResult> {
        device.launch(launch)
    }
}

/// What a session tells a debugger that follows it.
pub trait Debugger: Sync {
    /// It comes after all others, so it sees their findings.
    fn observer(&self) -> Box<dyn Observer>;

    /// Before the cores of a launch are made.
    fn launch_comes(&self, device: &Device);

    /// On a core's thread, before the kernel's first line.
    fn block_begins(&self);

    /// A call of the host's ends, with these findings.
    fn host_call_ends(&self, findings: &[Finding]);
}
