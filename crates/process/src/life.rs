//! When the run starts, and how it learns that the process ends or that the runtime is unloaded.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};
use std::{env, mem, ptr};

use asctwin_session::{libraries, stack};
use asctwin_settings::Settings;
use asctwin_traps::signals;

use crate::{address_sanitizer, crash, exit, family, fork, owner, watchdog};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The runtime came with the program.
    Linked,
    /// The program opened it, and the user has given settings for every program.
    Asked,
    /// The program opened it, and nobody has asked for a run.
    Guest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    ProcessEnds,
    Unloaded,
}

static STANDING: OnceLock<Standing> = OnceLock::new();
static START: Once = Once::new();
static HAS_LEFT: AtomicBool = AtomicBool::new(false);
/// What the program has given to `exit`, if the runtime was opened.
static STATUS: OnceLock<c_int> = OnceLock::new();

unsafe extern "C" {
    /// Handlers that are registered under it go when this library does.
    static __dso_handle: c_void;
    fn __cxa_atexit(handler: *const (), argument: *const c_void, library: *const c_void) -> c_int;
    fn __cxa_at_quick_exit(handler: extern "C" fn(*mut c_void, c_int), library: *const c_void) -> c_int;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub fn standing() -> Standing {
    STANDING.get().copied().unwrap_or(Standing::Guest)
}

/// For the runtime's constructor, which runs before the program's or the kernel library's own.
pub fn runtime_loads() {
    let standing = match (is_linked(), env::var_os(Settings::VARIABLE)) {
        (true, _) => Standing::Linked,
        (false, Some(_)) => Standing::Asked,
        (false, None) => Standing::Guest,
    };
    STANDING.get_or_init(|| standing);
    asctwin_session::set_fallback(|| {
        start();
        owner::session().clone()
    });
    fork::follow_forks();
    if standing == Standing::Linked {
        libraries::all_stay();
        // SAFETY: the handler ignores its argument, and stays loaded. Being the first, it runs after all destructors.
        unsafe { on_exit(exiting, ptr::null_mut()) };
    } else {
        // SAFETY: the C library gives such a handler the status after its argument, and drops it with this library.
        unsafe { __cxa_atexit(note_status as *const (), ptr::null(), &raw const __dso_handle) };
    }
    if standing == Standing::Asked {
        stay_loaded();
    }
    if standing != Standing::Guest {
        start();
    }
}

/// Whether the program can see our symbols already. Those of an opened library join it after its constructors, if ever.
fn is_linked() -> bool {
    // SAFETY: it only looks a name up.
    unsafe { !libc::dlsym(libc::dlopen(ptr::null(), libc::RTLD_LAZY), c"asctwin_loads".as_ptr()).is_null() }
}

fn stay_loaded() {
    // SAFETY: `dladdr` fills in the name of this library, which is loaded.
    unsafe {
        let mut own: libc::Dl_info = mem::zeroed();
        libc::dladdr(stay_loaded as *const c_void, &raw mut own);
        libc::dlopen(own.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
    }
}

pub fn start() {
    START.call_once(|| {
        fork::own_process();
        // SAFETY: the handler ignores its argument, and is dropped with this library.
        unsafe { __cxa_at_quick_exit(exiting_quickly, &raw const __dso_handle) };
        stack::load_unwinder();
        crash::report_crashes();
        // Neither can be undone from the thread that unloads the runtime.
        if standing() != Standing::Guest {
            asctwin_traps::prepare_thread();
            address_sanitizer::listen();
        }
        watchdog::watch();
    });
}

extern "C" fn exiting(status: c_int, _: *mut c_void) {
    exit::exit_with_verdict(status);
}

extern "C" fn exiting_quickly(_: *mut c_void, status: c_int) {
    exit::_exit(status)
}

/// At `exit` it comes before `runtime_leaves`, and at `dlclose` after it.
extern "C" fn note_status(_: *mut c_void, status: c_int) {
    if !HAS_LEFT.load(Ordering::Relaxed) {
        STATUS.get_or_init(|| status);
        libraries::all_stay();
    }
}

impl Departure {
    /// Why the runtime's destructor is running.
    pub fn now() -> Self {
        if standing() == Standing::Guest && STATUS.get().is_none() { Self::Unloaded } else { Self::ProcessEnds }
    }
}

/// For the runtime's destructor, which runs after those of the libraries that use it.
pub fn runtime_leaves(departure: Departure) {
    HAS_LEFT.store(true, Ordering::Relaxed);
    if departure == Departure::Unloaded {
        undo();
    } else if standing() != Standing::Linked {
        exit::exit_with_verdict(STATUS.get().copied().unwrap_or(0));
    }
}

/// Reports, and leaves the process as it was. All that stays is the status that an error has earned it.
fn undo() {
    if fork::is_stranger() {
        // A debugger takes a signal for any session.
        return signals::give_all_back();
    }
    let verdict = exit::conclude(0);
    if verdict != 0 {
        // SAFETY: the handler is the C library's own `exit`, which from a handler runs the others and sets the status.
        unsafe { __cxa_atexit(libc::exit as *const (), ptr::without_provenance(verdict as usize), ptr::null()) };
    }
    watchdog::stop();
    signals::give_all_back();
    // SAFETY: no thread or handler of ours is left, and the program makes no call into a library that it unloads.
    unsafe {
        owner::close();
        family::close();
    }
}
