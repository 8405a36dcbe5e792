//! Forks. A child goes on with a copy of the device and threads of its own, and its findings go to the first process.

use std::cell::RefCell;
use std::process;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use asctwin_model::{Code, Site};
use asctwin_session::Paused;
use asctwin_settings::Settings;

use crate::owner::{self, opened_session, session};
use crate::{family, life, watchdog};

/// The process whose state this is. A child of `vfork` only borrows it.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_CHILD: AtomicBool = AtomicBool::new(false);

struct Locks {
    _opening: MutexGuard<'static, ()>,
    session: Option<Paused<'static>>,
    _watchdog: MutexGuard<'static, ()>,
}

thread_local! {
    /// Held across a fork, so that the child inherits no lock from a thread that it lacks.
    static PAUSED: RefCell<Option<Locks>> = const { RefCell::new(None) };
}

pub fn follow_forks() {
    // SAFETY: the C library drops the handlers with this library.
    unsafe { libc::pthread_atfork(Some(prepare), Some(in_parent), Some(in_child)) };
}

pub fn own_process() {
    OWNER.store(process::id(), Ordering::Relaxed);
}

pub fn is_child() -> bool {
    IS_CHILD.load(Ordering::Relaxed) || is_stranger()
}

/// Whether the run has not started, or this is a child that must leave it alone.
pub fn is_stranger() -> bool {
    OWNER.load(Ordering::Relaxed) != process::id()
}

extern "C" fn prepare() {
    // A child may be the first to use the device, and end in a way that only its parent can report after.
    if !asctwin_session::has_had_session() {
        life::start();
    }
    // A kernel or a callback that forks would wait for its own call.
    if !opened_session().is_some_and(|session| session.is_in_call()) && !is_stranger() {
        PAUSED.set(Some(Locks {
            _opening: owner::pause(),
            session: opened_session().map(|session| session.pause()),
            _watchdog: watchdog::pause(),
        }));
        family::open();
    }
}

extern "C" fn in_parent() {
    PAUSED.take();
}

extern "C" fn in_child() {
    let Some(mut locks) = PAUSED.take() else { return };
    own_process();
    IS_CHILD.store(true, Ordering::Relaxed);
    locks.session.take().into_iter().for_each(Paused::go_on_in_child);
    drop(locks);
    watchdog::watch();
}

/// After each call of the host's, since a child may end by `exec` or be killed.
pub fn hand_over_findings() {
    if IS_CHILD.load(Ordering::Relaxed) {
        family::hand_over(&mut session().findings());
    }
}

/// What a child's observers gather besides findings would stay in the child.
pub fn refuse_lost_results(site: Site) {
    let Settings { profile, values, memory_log, .. } = owner::settings();
    let is_asked =
        [profile.is_some(), values.precision, values.trace.is_some(), values.dump.is_some(), memory_log.is_some()];
    if is_child() && is_asked.contains(&true) {
        session().findings().error(Code::Unsupported, site, || {
            "profiles, traces, dumps and memory logs leave out a launch in a forked child; launch it in the first process".into()
        });
    }
}
