//! Which core runs. To move the focus, the extension sends the running core a signal, and that hands its turn on.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, Weak};

use asctwin_machine::{Baton, Core, CoreState, Device, Listener};
use asctwin_model::{CoreId, Finding, lock};
use asctwin_traps::signals;
use serde_json::json;

use super::board::{self, BOARD, number};
use super::snapshot::CoreBoard;
use super::stop_at_new_errors;

/// A real-time signal that the C library leaves free. gdb calls it SIG40.
const YIELD: c_int = 40;

/// That of the latest launch.
static BATON: Mutex<Weak<Baton>> = Mutex::new(Weak::new());

thread_local! {
    pub static THIS_CORE: Cell<Option<CoreId>> = const { Cell::new(None) };
}

pub fn prepare(device: &Device) {
    *lock(&BATON) = Arc::downgrade(&device.baton());
    device.monitor().set_listener(&Follower);
    signals::take_if_unclaimed(YIELD, give_way);
}

extern "C" fn give_way(_: c_int, _: &libc::siginfo_t, _: *mut c_void) {
    let Some((core, baton)) = THIS_CORE.get().zip(lock(&BATON).upgrade()) else { return };
    let show = |state| CoreBoard::of(core).state.publish(&json!({ "state": state }));
    board::stop(json!({ "reason": "yields" }));
    show("held");
    baton.give_way(core, |other| number(other) == BOARD.next_core.load(SeqCst));
    show("running");
    board::stop(json!({ "reason": "resumes" }));
}

pub fn stop_if_awaited(core: CoreId) {
    if BOARD.awaited_core.load(SeqCst) == number(core) {
        board::stop(json!({ "reason": "arrives" }));
    }
}

struct Follower;

impl Listener for Follower {
    fn core_changes(&self, core: CoreId, state: CoreState) {
        CoreBoard::of(core).state.publish(&match &state {
            CoreState::Running => json!({ "state": "running" }),
            CoreState::Ready => json!({ "state": "ready" }),
            CoreState::Waiting(reason) => json!({ "state": "waiting", "for": reason }),
            CoreState::NotStarted => json!({ "state": "not started" }),
            CoreState::Ended => json!({ "state": "ended" }),
        });
        let has_paused = THIS_CORE.get() == Some(core) && state != CoreState::Running;
        if has_paused && BOARD.followed_core.load(SeqCst) == number(core) {
            board::stop(json!({ "reason": "arrives" }));
        }
    }

    fn launch_hangs(&self, findings: &[Finding]) {
        stop_at_new_errors(findings, None);
    }

    fn call_ends(&self, core: &mut Core) {
        super::call_ends(core);
    }
}
