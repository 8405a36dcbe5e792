//! The runtime's half of the debugger. The other half is the gdb extension in `gdb/asctwin_gdb`.
//!
//! The extension never calls into the program, which is unsafe from a printer. Instead the runtime keeps all that it may
//! want to know on a `Board`, and calls an empty function, on which the extension has a breakpoint, to stop. Under a
//! debugger one core runs at a time, so the same commands give the same stops. Without one, none of this runs.

mod board;
mod findings;
mod observer;
mod snapshot;
mod turns;
mod watches;
mod writers;

use std::fs;
use std::sync::LazyLock;

use asctwin_machine::entry::try_on_core;
use asctwin_machine::{Core, Device, with_core};
use asctwin_model::{Finding, Observer};
use asctwin_session::Debugger;
use serde_json::json;

use self::board::is_attached;
use self::findings::stop_at_new_errors;
use self::observer::DebugObserver;

/// The debugger, if the extension has started this program.
pub fn attached() -> Option<&'static dyn Debugger> {
    is_attached().then_some(&Extension)
}

struct Extension;

impl Debugger for Extension {
    fn observer(&self) -> Box<dyn Observer> {
        Box::new(DebugObserver::default())
    }

    fn launch_comes(&self, device: &Device) {
        turns::prepare(device);
    }

    fn block_begins(&self) {
        with_core(|core| snapshot::begin_block(core));
    }

    fn host_call_ends(&self, findings: &[Finding]) {
        stop_at_new_errors(findings, None);
    }
}

/// The present call of a kernel's is a hook, and the store that it announces comes after it.
#[inline(always)]
pub fn store_follows() {
    if is_attached() {
        watches::store_follows();
    }
}

/// The last thing in each call of a kernel's.
fn call_ends(core: &mut Core) {
    snapshot::publish_if_changed(core);
    stop_at_new_errors(core.findings.list(), Some(core.id));
    watches::stop_at_hits();
    turns::stop_if_awaited(core.id);
}

/// `DebugBreakpoint`.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_debug_breakpoint() {
    static HAS_PLAIN_DEBUGGER: LazyLock<bool> = LazyLock::new(|| {
        tracer().is_some_and(|name| ["gdb", "lldb"].iter().any(|debugger| name.starts_with(debugger)))
    });
    if is_attached() {
        let stop = || board::stop(json!({ "reason": "breakpoint" }));
        try_on_core(|_| stop()).unwrap_or_else(stop);
    } else if *HAS_PLAIN_DEBUGGER {
        // SAFETY: the debugger takes the signal.
        unsafe { libc::raise(libc::SIGTRAP) };
    }
}

/// The name of the process that traces this one.
fn tracer() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:"))?.trim();
    fs::read_to_string(format!("/proc/{tracer}/comm")).ok()
}
