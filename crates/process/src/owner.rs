//! The program's own session, which is made when the program first needs it.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::{io, thread};

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::{LaunchInfo, Observer, lock};
use asctwin_session::{Debugger, Owner, Session};
use asctwin_settings::Settings;
use asctwin_traps::Guard;

use crate::exit::{self, refuse};
use crate::kept::Kept;
use crate::life::{Standing, standing};
use crate::{fork, progress};

static SESSION: Kept<Arc<Session>> = Kept::new();
/// Held while the session is made, which a fork must not cut in two.
static OPENING: Mutex<()> = Mutex::new(());

pub fn settings() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings::inherited().unwrap_or_else(|cause| refuse(cause)));
    &SETTINGS
}

pub fn session() -> &'static Arc<Session> {
    SESSION.get().unwrap_or_else(|| {
        let _opening = lock(&OPENING);
        SESSION.get().unwrap_or_else(|| {
            let session = Session::new(settings().clone(), Arc::new(Process));
            SESSION.set(session.unwrap_or_else(|cause| refuse(format_args!("{cause:#}"))))
        })
    })
}

/// `None` until the program has needed it.
pub fn opened_session() -> Option<&'static Arc<Session>> {
    SESSION.get()
}

/// Until this is dropped, no thread makes the session.
pub fn pause() -> MutexGuard<'static, ()> {
    lock(&OPENING)
}

/// # Safety
/// The session is not used again.
pub unsafe fn close() {
    // SAFETY: the caller's promise.
    unsafe { SESSION.free() }
}

struct Process;

impl Owner for Process {
    fn launch(&self, session: &Session, device: &mut Device, launch: Launch) -> io::Result<LaunchResult> {
        fork::refuse_lost_results(launch.site);
        // An interpreter may have handlers of its own, as Python has under pytest.
        let _guard = (standing() != Standing::Linked).then(Guard::raise);
        asctwin_traps::launch(session, device, launch)
    }

    fn observers(&self) -> Vec<Box<dyn Observer>> {
        vec![Box::new(Self)]
    }

    fn debugger(&self) -> Option<&'static dyn Debugger> {
        asctwin_debugger::attached()
    }

    fn call_ends(&self, session: &Session) {
        fork::hand_over_findings();
        if standing() != Standing::Linked && !fork::is_child() {
            exit::announce_first_error(session);
        }
        // The watchdog is ending the program.
        while session.monitor().is_interrupted() {
            thread::park();
        }
    }

    fn will_print(&self) {
        progress::clear();
    }

    fn refuses(&self, reason: &str) {
        refuse(reason)
    }
}

impl Observer for Process {
    fn launch_begins(&mut self, launch: &LaunchInfo) {
        asctwin_outputs::check_for(launch, settings()).unwrap_or_else(|cause| refuse(cause));
    }
}
