//! Crashes. One in a kernel stops its core with a finding, and the launch goes on.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use asctwin_machine::{Core, seize_core};
use asctwin_model::{Code, Site};
use asctwin_session::{is_device_address, stack};

pub const CRASH_SIGNALS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT, libc::SIGTRAP];
/// A fault this close to the stack pointer is an overflow of the stack.
const STACK_REACH: u64 = 64 << 10;

thread_local! {
    /// How often this thread has crashed: following a broken stack can crash again.
    static CRASHES: Cell<u8> = const { Cell::new(0) };
    static FIRST_CAUSE: Cell<(c_int, &'static str)> = const { Cell::new((0, "")) };
}

pub enum Caught {
    /// It was a kernel's division, and the handler is to return.
    SteppedOver,
    /// The thread is no core's.
    InHost(Crash),
    /// Each try at a report has crashed too.
    Hopeless,
}

/// The thread's first crash.
pub struct Crash {
    pub signal: c_int,
    pub cause: &'static str,
    /// `None` if the stack is too broken to follow.
    pub site: Option<Site>,
}

/// Deals with one of `CRASH_SIGNALS`. For a kernel's crash it does not return.
///
/// # Safety
/// The arguments are those of the signal's handler.
pub unsafe fn catch(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) -> Caught {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller's promise.
    if signal == libc::SIGFPE && unsafe { crate::division::step_over(context) }.is_some() {
        return Caught::SteppedOver;
    }
    let earlier = CRASHES.replace(CRASHES.get() + 1);
    if earlier >= 3 {
        return Caught::Hopeless;
    }
    // SAFETY: the caller's promise.
    let registers = unsafe { stack::Registers::of(context) };
    if earlier == 0 {
        // SAFETY: each of these signals has an address, or a zero in its place.
        FIRST_CAUSE.set((signal, cause(signal, unsafe { info.si_addr() } as u64, registers.stack_pointer)));
    }
    let (signal, cause) = FIRST_CAUSE.get();
    let site = (earlier == 0).then(|| Site::intern(&stack::unwind_from(registers.program_counter).collect::<Vec<_>>()));
    // SAFETY: this thread never returns to the frames that were interrupted.
    if let Some(core) = unsafe { seize_core() } {
        stop_core(core, site, cause);
    }
    Caught::InHost(Crash { signal, cause, site })
}

fn cause(signal: c_int, address: u64, stack_pointer: u64) -> &'static str {
    match signal {
        libc::SIGFPE => "an integer is divided by zero, or the least of its type by -1",
        libc::SIGILL | libc::SIGTRAP => "it reached a trap, such as the end of a function that returns no value",
        libc::SIGABRT => "it called `abort`",
        _ if address.abs_diff(stack_pointer) < STACK_REACH => "its stack overflowed",
        _ if address < STACK_REACH => "it used a null or wild pointer",
        _ if is_device_address(address) => "it used a pointer that is far outside any device memory",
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
