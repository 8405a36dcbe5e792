//! Borrowing the host's signals for the length of a launch. What is not a kernel's goes on to the host's own handler.

use std::ffi::{c_int, c_void};
use std::sync::{PoisonError, RwLock};

use asctwin_machine::is_on_core;
use asctwin_session::stack;

use crate::signals::Claim;
use crate::{CRASH_SIGNALS, Caught, WHERE_ARE_YOU, catch, stop_if_asked};

struct Loan {
    /// Sessions may launch side by side.
    guards: usize,
    claims: Vec<Claim>,
}

static LOAN: RwLock<Loan> = RwLock::new(Loan { guards: 0, claims: Vec::new() });

/// While one lives, a kernel's crash stops its core, and a core can be interrupted.
pub struct Guard(());

impl Guard {
    pub fn raise() -> Self {
        stack::load_unwinder();
        let mut loan = LOAN.write().unwrap_or_else(PoisonError::into_inner);
        if loan.guards == 0 {
            let signals = CRASH_SIGNALS.into_iter().chain([WHERE_ARE_YOU]);
            loan.claims = signals.map(|signal| Claim::new(signal, handle)).collect();
        }
        loan.guards += 1;
        Self(())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut loan = LOAN.write().unwrap_or_else(PoisonError::into_inner);
        loan.guards -= 1;
        if loan.guards == 0 {
            loan.claims = Vec::new();
        }
    }
}

extern "C" fn handle(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    let is_ours = if signal == WHERE_ARE_YOU {
        // SAFETY: this is the context that a handler is given.
        unsafe { stop_if_asked(context) };
        is_on_core()
    } else {
        // SAFETY: as above.
        is_on_core() && matches!(unsafe { catch(signal, info, context) }, Caught::SteppedOver)
    };
    if is_ours {
        return;
    }
    // This very thread may be changing the loan. If so, a fault comes again once the handler has returned.
    let before = |loan: &Loan| loan.claims.iter().find(|claim| claim.signal == signal).map(|claim| claim.before);
    if let Some(action) = LOAN.try_read().ok().and_then(|loan| before(&loan)) {
        action.perform(signal, info, context);
    }
}
