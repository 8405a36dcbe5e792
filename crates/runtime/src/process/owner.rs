//! The program's own session, which is made when the program first needs it, and lasts as long as the process.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock};
use std::{io, thread};

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::{LaunchInfo, Observer, Outcome, lock};
use asctwin_session::{Owner, Session};
use asctwin_settings::Settings;

use super::{crash, fork, outputs, progress, refuse};
use crate::debugger::{self, DebugObserver};
use crate::zero_divisors;

static SESSION: OnceLock<Arc<Session>> = OnceLock::new();
static COMPILED_FOR: OnceLock<String> = OnceLock::new();
/// Held while the session is made, which a fork must not cut in two.
static OPENING: Mutex<()> = Mutex::new(());

pub fn settings() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings::inherited().unwrap_or_else(|cause| refuse(cause)));
    &SETTINGS
}

/// Called before `main` by each source file.
///
/// # Safety
/// `chip` and `prelude`, the path of that header, are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_compiled_for(chip: *const c_char, prelude: *const c_char) {
    // SAFETY: the caller's promise.
    COMPILED_FOR.get_or_init(|| unsafe { CStr::from_ptr(chip) }.to_string_lossy().into_owned());
    // SAFETY: the caller's promise.
    let prelude = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(prelude) }.to_bytes()));
    prelude.parent().into_iter().for_each(asctwin_report::set_header_folder);
}

pub fn session() -> &'static Arc<Session> {
    SESSION.get().unwrap_or_else(|| {
        let _opening = lock(&OPENING);
        SESSION.get_or_init(|| {
            let soc = settings().soc.clone().or_else(|| COMPILED_FOR.get().cloned());
            Session::new(Settings { soc, ..settings().clone() }, Arc::new(Process))
                .unwrap_or_else(|cause| refuse(format_args!("{cause:#}")))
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

struct Process;

impl Owner for Process {
    fn observers(&self) -> Vec<Box<dyn Observer>> {
        let mut observers: Vec<Box<dyn Observer>> = vec![Box::new(Self)];
        if debugger::is_attached() {
            observers.push(Box::new(DebugObserver::default()));
        }
        observers
    }

    fn is_debugged(&self) -> bool {
        debugger::is_attached()
    }

    fn device_opens(&self, device: &Device) {
        crate::kernel::watch_addresses(device.address_range());
        if debugger::is_attached() {
            debugger::prepare(device);
        }
    }

    fn launch(&self, _: &Session, device: &mut Device, mut launch: Launch) -> io::Result<LaunchResult> {
        fork::refuse_lost_results(launch.site);
        let body = launch.body;
        launch.body = Arc::new(move |kind| {
            crash::prepare_thread();
            if debugger::is_attached() {
                debugger::block_begins();
            }
            body(kind);
        });
        let result = device.launch(launch.clone())?;
        if result.outcome == Outcome::Finished && !debugger::is_attached() {
            zero_divisors::judge(device, &launch);
        }
        Ok(result)
    }

    fn call_ends(&self, session: &Session) {
        if debugger::is_attached() {
            let findings = session.findings().list().to_vec();
            debugger::stop_at_new_errors(&findings, None);
        }
        fork::hand_over_findings();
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
        outputs::check_for(launch, settings()).unwrap_or_else(|cause| refuse(cause));
    }
}
