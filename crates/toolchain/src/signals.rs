//! Waits for a program, and passes on to it the signals that ask the command to stop.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use asctwin_model::lock;

static ASKED_TO_STOP: AtomicBool = AtomicBool::new(false);

/// Whether such a signal has been caught. A command that runs many programs has to ask.
pub fn was_asked_to_stop() -> bool {
    ASKED_TO_STOP.load(Ordering::SeqCst)
}

/// The programs that are being waited for. One past this many is not told, and ends with the command.
static PROGRAMS: [AtomicI32; 1024] = [const { AtomicI32::new(0) }; 1024];
/// How many threads wait, and what the signals did before the first of them.
static WAITING: Mutex<(usize, Vec<(libc::c_int, libc::sigaction)>)> = Mutex::new((0, Vec::new()));

/// The programs report and end, and their status is then ours. Ctrl-C at a terminal has reached them already.
extern "C" fn pass_on(signal: libc::c_int, info: &libc::siginfo_t, _context: *mut libc::c_void) {
    ASKED_TO_STOP.store(true, Ordering::SeqCst);
    let programs = PROGRAMS.iter().map(|program| program.load(Ordering::SeqCst));
    for program in programs.filter(|&program| program > 0 && info.si_code != libc::SI_KERNEL) {
        // SAFETY: it only sends a signal, to our own child.
        unsafe { libc::kill(program, signal) };
    }
}

fn begin_to_wait() {
    let (threads, before) = &mut *lock(&WAITING);
    *threads += 1;
    for signal in [libc::SIGINT, libc::SIGTERM].into_iter().filter(|_| *threads == 1) {
        // SAFETY: the handler only uses atomics and `kill`.
        unsafe {
            let [mut action, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
            action.sa_sigaction = pass_on as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &raw const action, &raw mut earlier);
            before.push((signal, earlier));
        }
    }
}

fn cease_to_wait() {
    let (threads, before) = &mut *lock(&WAITING);
    *threads -= 1;
    for (signal, earlier) in if *threads == 0 { std::mem::take(before) } else { Vec::new() } {
        // SAFETY: it puts back what was there.
        unsafe { libc::sigaction(signal, &raw const earlier, std::ptr::null_mut()) };
    }
}

pub fn wait_for(command: &mut Command) -> std::io::Result<ExitStatus> {
    // SAFETY: `prctl` may be called between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        })
    };
    begin_to_wait();
    let status = command.spawn().and_then(|mut program| {
        let id = program.id() as i32;
        let slot = PROGRAMS.iter().find(|it| it.compare_exchange(0, id, Ordering::SeqCst, Ordering::SeqCst).is_ok());
        if was_asked_to_stop() {
            // SAFETY: it only sends a signal, to our own child, which came too late for the first.
            unsafe { libc::kill(id, libc::SIGTERM) };
        }
        let status = program.wait();
        slot.inspect(|slot| slot.store(0, Ordering::SeqCst));
        status
    });
    cease_to_wait();
    status
}
