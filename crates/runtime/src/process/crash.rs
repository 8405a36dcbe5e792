//! Crashes. One in a kernel stops its core with a finding, and the launch goes on; any other ends the program.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::{panic, ptr};

use asctwin_machine::{Core, seize_core};
use asctwin_model::{Code, Site};
use asctwin_report::{Program, Symbolizer};

use super::exit::abandon;
use super::output::{flush_output, say};
use super::owner::session;
use super::{fork, signals, stack};

const SIGNALS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT, libc::SIGTRAP];
/// Enough to read debug information and write a report.
const SPARE_STACK_BYTES: usize = 1 << 20;
const REPORT_SECONDS: u32 = 20;
/// A fault this close to the stack pointer is an overflow of the stack.
const STACK_REACH: u64 = 64 << 10;

thread_local! {
    static HAS_SPARE_STACK: Cell<bool> = const { Cell::new(false) };
    /// How often this thread has entered the handler: following a broken stack can crash again.
    static CRASHES: Cell<u8> = const { Cell::new(0) };
    static FIRST_CAUSE: Cell<(c_int, &'static str)> = const { Cell::new((0, "")) };
}

pub fn report_crashes() {
    prepare_thread();
    SIGNALS.into_iter().for_each(|signal| signals::take_if_unclaimed(signal, crashed));
    panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
}

/// Gives the calling thread a stack on which an overflow of its own can be reported.
pub fn prepare_thread() {
    if HAS_SPARE_STACK.replace(true) {
        return;
    }
    // SAFETY: the memory is never freed, and a stack that the thread has already is left in place.
    unsafe {
        let mut present: libc::stack_t = std::mem::zeroed();
        libc::sigaltstack(ptr::null(), &raw mut present);
        if present.ss_flags & libc::SS_DISABLE != 0 {
            let spare =
                libc::stack_t { ss_sp: libc::malloc(SPARE_STACK_BYTES), ss_flags: 0, ss_size: SPARE_STACK_BYTES };
            libc::sigaltstack(&raw const spare, ptr::null_mut());
        }
    }
}

extern "C" fn crashed(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: this is the context that the handler of SIGFPE is given.
    if signal == libc::SIGFPE && unsafe { super::division::step_over(context) }.is_some() {
        return;
    }
    if fork::is_stranger() || CRASHES.replace(CRASHES.get() + 1) >= 3 {
        return signals::die_of(signal);
    }
    // SAFETY: this is the context that a handler is given.
    let registers = unsafe { stack::Registers::of(context) };
    let is_first = CRASHES.get() == 1;
    if is_first {
        // SAFETY: each of these signals has an address, or a zero in its place.
        FIRST_CAUSE.set((signal, cause(signal, unsafe { info.si_addr() } as u64, registers.stack_pointer)));
    }
    let (signal, cause) = FIRST_CAUSE.get();
    let site = is_first.then(|| Site::intern(&stack::unwind_from(registers.program_counter).collect::<Vec<_>>()));
    // SAFETY: this thread never returns to the frames that were interrupted.
    if let Some(core) = unsafe { seize_core() } {
        stop_core(core, site, cause);
    }
    // Its parent may be waiting for just this signal, as a death test does.
    if fork::is_child() {
        return signals::die_of(signal);
    }
    // SAFETY: it only sets a timer. A crash inside `malloc` leaves a lock behind, on which the report would wait for ever.
    unsafe { libc::alarm(REPORT_SECONDS) };
    let line = site.and_then(|site| Symbolizer::default().line(site));
    let place = line.map(|line| format!("  --> {}:{} in `{}`\n", line.file, line.line, line.function));
    flush_output();
    say(format_args!("error: the host code crashed: {cause}\n{}", place.unwrap_or_default()));
    abandon(Program { exit_code: 128 + signal, signal: Some(signal) })
}

fn cause(signal: c_int, address: u64, stack_pointer: u64) -> &'static str {
    match signal {
        libc::SIGFPE => "an integer is divided by zero, or the least of its type by -1",
        libc::SIGILL | libc::SIGTRAP => "it reached a trap, such as the end of a function that returns no value",
        libc::SIGABRT => "it called `abort`",
        _ if address.abs_diff(stack_pointer) < STACK_REACH => "its stack overflowed",
        _ if address < STACK_REACH => "it used a null or wild pointer",
        _ if crate::kernel::is_device_address(address) => "it used a pointer that is far outside any device memory",
        _ => "it used a wild pointer",
    }
}

/// Without a site, the core's last call stands in.
fn stop_core(core: &mut Core, site: Option<Site>, cause: &str) -> ! {
    if let Some(site) = site {
        core.set_site(site);
    }
    let (id, when) = (core.id, if site.is_some() { "" } else { " some time after this call" });
    core.error(Code::KernelCrash, || format!("the kernel crashed on {id}{when}: {cause}"));
    core.stop()
}

/// After a fault of our own no state can be trusted, so the run ends.
fn panicked(message: &str) -> ! {
    let message =
        format!("asctwin itself failed in this call, which is a fault of the tool: {}", message.replace('\n', " "));
    // SAFETY: this thread never returns to the frames that panicked.
    let core = unsafe { seize_core() };
    let site = core.as_ref().map_or_else(stack::host_site, |core| core.site());
    if let Some(mut findings) = session().try_findings() {
        findings.absorb(core.map(|core| core.findings.take()).unwrap_or_default());
        findings.error(Code::Unsupported, site, || message);
    } else {
        say(format_args!("error: {message}\n"));
        signals::die_of(libc::SIGABRT);
    }
    abandon(Program { exit_code: 128 + libc::SIGABRT, signal: Some(libc::SIGABRT) })
}
