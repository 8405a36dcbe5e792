//! Taking signals, and giving them back exactly as they were.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::{mem, ptr};

use asctwin_model::lock;

pub type Handler = extern "C" fn(c_int, &libc::siginfo_t, *mut c_void);

/// What `take_if_unclaimed` has taken.
static KEPT: Mutex<Vec<Claim>> = Mutex::new(Vec::new());

/// How a signal is handled, in the kernel's own form: the C library adds a flag to all that it installs.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Action {
    handler: usize,
    flags: u64,
    restorer: usize,
    mask: u64,
}

impl Action {
    /// Gives the present action, and installs `new` if there is one.
    fn exchange(signal: c_int, new: Option<&Self>) -> Self {
        let (mut old, new) = (Self::default(), new.map_or(ptr::null(), ptr::from_ref));
        // SAFETY: both have the kernel's layout, and `new` is one that the kernel gave.
        unsafe { libc::syscall(libc::SYS_rt_sigaction, signal, new, &raw mut old, size_of::<u64>()) };
        old
    }

    /// From a handler of ours, does what this action would have done.
    pub fn perform(self, signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
        let is_fault = info.si_code > 0;
        match self.handler {
            libc::SIG_DFL | libc::SIG_IGN if signal == libc::SIGURG => {}
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => die_of(signal),
            handler => {
                if self.flags & u64::from(libc::SA_RESETHAND.cast_unsigned()) != 0 {
                    Self::exchange(signal, Some(&Self::default()));
                }
                // SAFETY: it was installed as a handler. One that takes only the signal ignores the other registers.
                let handler = unsafe { mem::transmute::<usize, Handler>(handler) };
                handler(signal, info, context);
            }
        }
    }
}

/// A handler of ours. When this is dropped the signal goes back, unless someone has taken it since.
pub(crate) struct Claim {
    pub signal: c_int,
    handler: usize,
    pub before: Action,
}

impl Claim {
    pub fn new(signal: c_int, handler: Handler) -> Self {
        let claim = Self { signal, handler: handler as usize, before: Action::exchange(signal, None) };
        // SAFETY: a `sigaction` of zeros is valid, and the handler has the signature that SA_SIGINFO asks for.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = claim.handler;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER | libc::SA_RESTART;
            libc::sigaction(signal, &raw const action, ptr::null_mut());
        }
        claim
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if Action::exchange(self.signal, None).handler == self.handler {
            Action::exchange(self.signal, Some(&self.before));
        }
    }
}

/// Handles a signal until `give_all_back`, unless the program, its interpreter or AddressSanitizer does.
pub fn take_if_unclaimed(signal: c_int, handler: Handler) {
    if Action::exchange(signal, None).handler == libc::SIG_DFL {
        lock(&KEPT).push(Claim::new(signal, handler));
    }
}

pub fn give_all_back() {
    *lock(&KEPT) = Vec::new();
}

/// Does what the signal would have done with no handler.
pub fn die_of(signal: c_int) {
    // SAFETY: it only ends the process.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
