//! Stopping a launch from another thread, with the line that each core is at.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use asctwin_machine::{CoreState, Monitor, with_core};
use asctwin_model::{Code, CoreId, Findings, Site, lock};
use asctwin_report::{Symbolizer, describe_cores};
use asctwin_session::{Session, current, stack};

/// Asks a thread where it is. Programs have no use for it, and it does nothing where it is not handled.
pub const WHERE_ARE_YOU: c_int = libc::SIGURG;
/// How long the cores get to stop and to hand over what they have printed and found.
const GRACE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(10);
/// Optimised code has instructions with no line, so a core that is found at one is asked again, this often in all.
const MOST_TRIES: usize = 4;

/// A core for each time that it was found at an instruction with no line.
#[derive(Default)]
struct Misses(Mutex<Vec<CoreId>>);

impl Misses {
    /// Whether the core never showed a line, so that its site is still its latest call.
    fn is_past_its_call(&self, core: CoreId) -> bool {
        lock(&self.0).iter().filter(|&&missed| missed == core).count() >= MOST_TRIES
    }
}

/// Stops the session's cores, and waits a while until `is_over`. It gives the `timeout` finding, which begins with
/// `what`, or `None` if no launch was running. No launch runs after it until the monitor is resumed.
pub fn interrupt(session: &Session, what: &str, is_over: impl Fn() -> bool) -> Option<Findings> {
    let (monitor, misses) = (session.monitor(), session.state::<Misses>());
    lock(&misses.0).clear();
    monitor.interrupt();
    let launch = monitor.running_launch()?;
    ask_until(|| monitor.cores().into_values().filter_map(|status| status.running_thread()).collect(), is_over);
    let mut findings = Findings::default();
    describe_cores_in(monitor, &launch.cores, &misses, what, &mut findings);
    findings.list_mut().iter_mut().for_each(|finding| finding.kernel = Some(launch.kernel.clone()));
    Some(findings)
}

/// Sends `WHERE_ARE_YOU` to these threads again and again, for a few seconds at most.
pub fn ask_until(threads: impl Fn() -> Vec<libc::pid_t>, is_done: impl Fn() -> bool) {
    let asked = Instant::now();
    while !is_done() && asked.elapsed() < GRACE {
        for thread in threads() {
            // SAFETY: it only sends a signal, to a thread of this process.
            unsafe { libc::syscall(libc::SYS_tgkill, std::process::id(), thread, WHERE_ARE_YOU) };
        }
        thread::sleep(PAUSE);
    }
}

/// An interrupted core that is in a loop of plain C++ stops here. One that is inside a call stops when that returns.
///
/// # Safety
/// `context` is the third argument of the handler of `WHERE_ARE_YOU`.
pub unsafe fn stop_if_asked(context: *mut c_void) {
    // SAFETY: the caller's promise.
    let registers = unsafe { stack::Registers::of(context) };
    with_core(|core| {
        if !core.is_interrupted() {
            return;
        }
        let site = Site::intern(&stack::unwind_from(registers.program_counter).collect::<Vec<_>>());
        if Symbolizer::default().line(site).is_some() {
            core.set_site(site);
        } else {
            let misses = current().state::<Misses>();
            lock(&misses.0).push(core.id);
            if !misses.is_past_its_call(core.id) {
                return;
            }
        }
        core.stop()
    });
}

/// One finding, with a place for each group of cores that do the same on the same line.
fn describe_cores_in(monitor: &Monitor, cores: &[CoreId], misses: &Misses, what: &str, findings: &mut Findings) {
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
        let is_past = members.iter().any(|&core| misses.is_past_its_call(core));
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
