//! What has happened to the process since a session's last call: a fork, or a library that came or went.

use asctwin_arch::Chip;
use asctwin_machine::Device;
use asctwin_model::lock;

use crate::Session;
use crate::registry::libraries;

/// The device, with the state of the process that it last saw.
pub(crate) struct Held {
    pub device: Device,
    process: u32,
    changes: u64,
    unloads: u64,
}

impl Held {
    pub fn new(device: Device) -> Self {
        Self { device, process: std::process::id(), changes: 0, unloads: 0 }
    }

    /// A forked child has none of the cores' threads.
    pub fn follow_fork(&mut self) {
        let process = std::process::id();
        if std::mem::replace(&mut self.process, process) != process {
            self.device.forget_threads();
        }
    }

    pub fn catch_up(&mut self, session: &Session) {
        self.follow_fork();
        let changes = libraries::changes();
        if std::mem::replace(&mut self.changes, changes) == changes {
            return;
        }
        let loaded = libraries::loaded();
        if std::mem::replace(&mut self.unloads, loaded.unloads) != loaded.unloads {
            // Cores remember call stacks by their addresses, which other code may have now.
            self.device.end_threads();
        }
        // SAFETY: the promise of `declare_variable`. One that is unloaded later is gone by the next call.
        unsafe { self.device.adopt_variables(&loaded.variables) };
        if loaded.reads_clock {
            session.records().timeline.turn_on();
        }
        let is_foreign =
            |name: &String| Chip::named(name).is_ok_and(|chip| chip.arch.aicore != session.chip().arch.aicore);
        let first_chip = loaded.modules.into_iter().next().map(|(_, chip)| chip);
        *lock(&session.foreign_chip) = first_chip.filter(|name| session.settings().soc.is_none() && is_foreign(name));
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.follow_fork();
    }
}
