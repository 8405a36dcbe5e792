//! A thread that ends the program at `--timeout` or on Ctrl-C, with each core's line, and shows progress until then.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use asctwin_machine::{CoreState, Monitor, with_core};
use asctwin_model::{Code, CoreId, Findings, Site, lock};
use asctwin_report::{Program, Symbolizer, describe_cores};

use super::exit::{abandon, claim_report, wait_for_children};
use super::owner::{opened_session, session, settings};
use super::progress::Progress;
use super::{family, fork, output, signals, stack};

const TICK: Duration = Duration::from_millis(100);
/// How long the cores get to stop and to hand over what they have printed and found.
const GRACE: Duration = Duration::from_secs(5);
/// How long a program whose reader has gone gets to come to its verdict.
const UNREAD: Duration = Duration::from_secs(2);
/// What `timeout(1)` ends with.
const TIMED_OUT: i32 = 124;
/// Asks a thread where it is. Programs have no use for it, and it does nothing where it is not handled.
const WHERE_ARE_YOU: c_int = libc::SIGURG;
/// Optimised code has instructions with no line, so a core that is found at one is asked again, this often in all.
const MOST_TRIES: usize = 4;

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
static TICKING: Mutex<()> = Mutex::new(());
static READER_HAS_GONE: AtomicBool = AtomicBool::new(false);
static IS_ANSWERED: AtomicBool = AtomicBool::new(false);
/// A core for each time that it was found at an instruction with no line.
static MISSES: Mutex<Vec<CoreId>> = Mutex::new(Vec::new());
static RECEIVED: AtomicI32 = AtomicI32::new(0);
/// The main thread's stack. That thread may be inside `malloc`, so its handler must not allocate.
static HOST_STACK: OnceLock<[usize; stack::MOST_FRAMES]> = OnceLock::new();

pub fn watch() {
    LazyLock::force(&STARTED);
    if !crate::debugger::is_attached() && thread::Builder::new().name("watchdog".to_owned()).spawn(keep_watch).is_ok() {
        [libc::SIGINT, libc::SIGTERM].into_iter().for_each(|signal| signals::take_if_unclaimed(signal, note));
        signals::take_if_unclaimed(libc::SIGPIPE, note_broken_pipe);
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
        thread::sleep(TICK);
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
    super::progress::clear();
    signals::take_if_unclaimed(WHERE_ARE_YOU, answer);
    let monitor = opened_session().map(|session| session.monitor()).inspect(|monitor| monitor.interrupt());
    let (mut findings, is_told, what) = (Findings::default(), what.is_some(), what.unwrap_or_default());
    if let Some((monitor, launch)) = monitor.and_then(|monitor| Some((monitor, monitor.running_launch()?))) {
        let threads = || monitor.cores().into_values().filter_map(|status| status.running_thread());
        ask_until(|| threads().collect(), || session().is_device_free());
        describe_cores_in(monitor, &launch.cores, what, &mut findings);
        findings.list_mut().iter_mut().for_each(|finding| finding.kernel = Some(launch.kernel.clone()));
    } else {
        ask_until(|| vec![std::process::id() as libc::pid_t], || HOST_STACK.get().is_some());
        let site = HOST_STACK.get().map_or(Site::UNKNOWN, |frames| Site::intern(frames));
        findings.error(Code::Timeout, site, || format!("{what}: no kernel runs, and the host is here"));
    }
    if is_told {
        session().findings().absorb(findings.take());
    }
    if !fork::is_child() {
        family::stop_children();
    }
    wait_for_children();
    abandon(program)
}

fn ask_until(threads: impl Fn() -> Vec<libc::pid_t>, is_done: impl Fn() -> bool) {
    let asked = Instant::now();
    while !is_done() && asked.elapsed() < GRACE {
        for thread in threads() {
            // SAFETY: it only sends a signal, to a thread of this process.
            unsafe { libc::syscall(libc::SYS_tgkill, std::process::id(), thread, WHERE_ARE_YOU) };
        }
        thread::sleep(TICK / 10);
    }
}

/// A core that is in a loop of plain C++ stops here. One that is inside a call stops when that returns.
extern "C" fn answer(_: c_int, _: &libc::siginfo_t, context: *mut c_void) {
    // SAFETY: this is the context that a handler is given.
    let frames = || stack::unwind_from(unsafe { stack::Registers::of(context) }.program_counter);
    with_core(|core| {
        let site = Site::intern(&frames().collect::<Vec<_>>());
        if Symbolizer::default().line(site).is_some() {
            core.set_site(site);
        } else {
            lock(&MISSES).push(core.id);
            if !is_past_its_call(core.id) {
                return;
            }
        }
        core.stop()
    });
    // SAFETY: it only asks for the thread's number.
    if unsafe { libc::gettid() } as u32 == std::process::id() && !IS_ANSWERED.swap(true, Ordering::Relaxed) {
        let mut frames = frames();
        HOST_STACK.get_or_init(|| std::array::from_fn(|_| frames.next().unwrap_or(0)));
    }
}

/// Whether the core never showed a line, so that its site is still its latest call.
fn is_past_its_call(core: CoreId) -> bool {
    lock(&MISSES).iter().filter(|&&missed| missed == core).count() >= MOST_TRIES
}

/// One finding, with a place for each group of cores that do the same on the same line.
fn describe_cores_in(monitor: &Monitor, cores: &[CoreId], what: &str, findings: &mut Findings) {
    let (statuses, mut symbolizer) = (monitor.cores(), Symbolizer::default());
    let mut groups = Vec::<(_, Site, Vec<CoreId>)>::new();
    for (core, status) in cores.iter().map(|core| (*core, &statuses[core])) {
        let site = status.site();
        let line = symbolizer.line(site).map(|frame| (frame.file, frame.line));
        let state = match status.state() {
            CoreState::Running | CoreState::Ready => (CoreState::Running, line),
            CoreState::Waiting(reason) => (CoreState::Waiting(reason), line),
            elsewhere => (elsewhere, None),
        };
        match groups.iter_mut().find(|(known, ..)| *known == state) {
            Some((.., members)) => members.push(core),
            None => groups.push((state, site, vec![core])),
        }
    }
    groups.sort_by_key(|((state, _), ..)| state.clone());
    let words = |state: &CoreState, members: &[CoreId]| {
        let (is, has) = if members.len() == 1 { ("is", "has") } else { ("are", "have") };
        let is_past = members.iter().any(|&core| is_past_its_call(core));
        let members = describe_cores(&members.iter().copied().collect());
        match state {
            CoreState::Running if is_past => format!("{members} {is} in a loop after this call"),
            CoreState::Running | CoreState::Ready => format!("{members} {is} here"),
            CoreState::Waiting(reason) => format!("{members} {is} waiting here for {reason}"),
            CoreState::NotStarted => format!("{members} {has} not had a turn yet"),
            CoreState::Ended => format!("{members} {has} left the kernel"),
        }
    };
    let [((state, _), site, members), others @ ..] = &groups[..] else { return };
    let Some(finding) = findings.error(Code::Timeout, *site, || format!("{what}: {}", words(state, members))) else {
        return;
    };
    finding.cores.extend(members);
    let mut absent = Vec::new();
    for ((state, line), site, members) in others {
        if line.is_some() {
            finding.cores.extend(members);
            finding.related(*site, words(state, members));
        } else {
            absent.push(words(state, members));
        }
    }
    finding.help = (!absent.is_empty()).then(|| absent.join("; "));
}
