//! A thread that ends the program at `--timeout` or on Ctrl-C, with each core's line, and shows progress until then.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use asctwin_model::{Code, Findings, Site, lock};
use asctwin_report::Program;
use asctwin_session::{output, stack};
use asctwin_traps::{WHERE_ARE_YOU, ask_until, interrupt, signals};

use crate::exit::{abandon, claim_report, wait_for_children};
use crate::owner::{opened_session, session, settings};
use crate::progress::{self, Progress};
use crate::{family, fork};

const TICK: Duration = Duration::from_millis(100);
/// How long a program whose reader has gone gets to come to its verdict.
const UNREAD: Duration = Duration::from_secs(2);
/// What `timeout(1)` ends with.
const TIMED_OUT: i32 = 124;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
static THREAD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);
static IS_DISMISSED: AtomicBool = AtomicBool::new(false);
static TICKING: Mutex<()> = Mutex::new(());
static READER_HAS_GONE: AtomicBool = AtomicBool::new(false);
static IS_ANSWERED: AtomicBool = AtomicBool::new(false);
static RECEIVED: AtomicI32 = AtomicI32::new(0);
/// The main thread's stack. That thread may be inside `malloc`, so its handler must not allocate.
static HOST_STACK: OnceLock<[usize; stack::MOST_FRAMES]> = OnceLock::new();

pub fn watch() {
    LazyLock::force(&STARTED);
    if asctwin_debugger::attached().is_some() {
        return;
    }
    let Ok(thread) = thread::Builder::new().name("watchdog".to_owned()).spawn(keep_watch) else { return };
    // An earlier one is the parent's, and a forked child lacks its thread.
    std::mem::forget(lock(&THREAD).replace(thread));
    [libc::SIGINT, libc::SIGTERM].into_iter().for_each(|signal| signals::take_if_unclaimed(signal, note));
    signals::take_if_unclaimed(libc::SIGPIPE, note_broken_pipe);
}

/// Returns when the thread has ended.
pub fn stop() {
    IS_DISMISSED.store(true, Ordering::Relaxed);
    if let Some(thread) = lock(&THREAD).take() {
        thread.thread().unpark();
        drop(thread.join());
    }
}

/// Until this is dropped, the watchdog holds no lock.
pub fn pause() -> MutexGuard<'static, ()> {
    lock(&TICKING)
}

extern "C" fn note(signal: c_int, _: &libc::siginfo_t, _: *mut c_void) {
    if fork::is_child() {
        signals::die_of(signal);
    }
    RECEIVED.store(signal, Ordering::Relaxed);
}

extern "C" fn note_broken_pipe(signal: c_int, _: &libc::siginfo_t, _: *mut c_void) {
    if fork::is_child() || ![libc::STDOUT_FILENO, libc::STDERR_FILENO].into_iter().any(output::is_closed) {
        signals::die_of(signal);
    }
    READER_HAS_GONE.store(true, Ordering::Relaxed);
}

fn keep_watch() {
    let (mut progress, mut launches, mut unread_since) = (Progress::default(), None, None);
    let killed_by = |signal| Program { exit_code: 128 + signal, signal: Some(signal) };
    let (what, program) = loop {
        thread::park_timeout(TICK);
        if IS_DISMISSED.load(Ordering::Relaxed) {
            return;
        }
        let _ticking = pause();
        let (elapsed, signal) = (STARTED.elapsed(), RECEIVED.load(Ordering::Relaxed));
        if signal != 0 {
            break (Some("the program was interrupted".to_owned()), killed_by(signal));
        }
        if let Some(limit) = settings().timeout.filter(|&limit| elapsed.as_secs_f64() >= limit) {
            let what = format!("the program is still running after {limit} s");
            break (Some(what), Program { exit_code: TIMED_OUT, signal: None });
        }
        if READER_HAS_GONE.load(Ordering::Relaxed) && elapsed - *unread_since.get_or_insert(elapsed) >= UNREAD {
            break (None, killed_by(libc::SIGPIPE));
        }
        if !fork::is_child() {
            progress.tick(elapsed);
        } else if family::is_told_to_stop() {
            break (None, killed_by(libc::SIGTERM));
        } else if let Some(monitor) = opened_session().map(|session| session.monitor()) {
            let has_launched = launches.replace(monitor.launches()).is_some_and(|before| before != monitor.launches());
            if has_launched || monitor.running_launch().is_some() {
                family::show_work();
            }
        }
    };
    end(what.as_deref(), program)
}

/// With no words, there is no finding that says where the program was.
fn end(what: Option<&str>, program: Program) -> ! {
    claim_report();
    progress::clear();
    signals::take_if_unclaimed(WHERE_ARE_YOU, answer);
    let words = what.unwrap_or_default();
    let of_cores = opened_session().and_then(|session| interrupt(session, words, || session.is_device_free()));
    let mut findings = of_cores.unwrap_or_else(|| find_host(words));
    if what.is_some() {
        session().findings().absorb(findings.take());
    }
    if !fork::is_child() {
        family::stop_children();
    }
    wait_for_children();
    abandon(program)
}

fn find_host(what: &str) -> Findings {
    ask_until(|| vec![std::process::id() as libc::pid_t], || HOST_STACK.get().is_some());
    let (site, mut findings) =
        (HOST_STACK.get().map_or(Site::UNKNOWN, |frames| Site::intern(frames)), Findings::default());
    findings.error(Code::Timeout, site, || format!("{what}: no kernel runs, and the host is here"));
    findings
}

extern "C" fn answer(_: c_int, _: &libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is the context that a handler is given.
    unsafe { asctwin_traps::stop_if_asked(context) };
    // SAFETY: it only asks for the thread's number.
    if unsafe { libc::gettid() } as u32 == std::process::id() && !IS_ANSWERED.swap(true, Ordering::Relaxed) {
        // SAFETY: as above.
        let mut frames = stack::unwind_from(unsafe { stack::Registers::of(context) }.program_counter);
        HOST_STACK.get_or_init(|| std::array::from_fn(|_| frames.next().unwrap_or(0)));
    }
}
