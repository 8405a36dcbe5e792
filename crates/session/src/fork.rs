//! Carrying a session across a fork. The child gets a copy of the device, and none of the cores' threads.

use std::sync::MutexGuard;
use std::sync::atomic::Ordering;

use asctwin_model::{Findings, Site, lock};

use crate::Session;
use crate::catching_up::Held;
use crate::states::States;

/// While it lives, no other thread is inside a call, so a child inherits no lock from a thread that it lacks.
pub struct Paused<'a> {
    session: &'a Session,
    _device: MutexGuard<'a, Held>,
    findings: MutexGuard<'a, Findings>,
    _states: MutexGuard<'a, States>,
}

impl Session {
    pub fn pause(&self) -> Paused<'_> {
        Paused { session: self, _device: lock(&self.device), findings: self.findings(), _states: lock(&self.states) }
    }
}

impl Paused<'_> {
    /// What the parent has found so far stays the parent's to report.
    pub fn go_on_in_child(mut self) {
        self.findings.take();
        // No stack is like this one, so it gets the next number.
        self.session.first_own_site.store(Site::intern(&[std::process::id() as usize]).0, Ordering::Relaxed);
    }
}
