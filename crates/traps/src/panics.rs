//! Faults of our own. The hook is this library's alone: a host that is written in Rust has its own copy of `std`.
//!
//! A core's thread ends inside the hook, since its kernel's frames cannot be unwound. No other hook can be set after that.

use std::panic::{self, PanicHookInfo};
use std::sync::{Once, OnceLock};

use asctwin_machine::seize_core;
use asctwin_model::Code;
use asctwin_session::{host_site, served};

static FIRST_SAY: OnceLock<fn(&str)> = OnceLock::new();

/// From now on a panic in a session's call is one of its findings. On a core it stops that core; elsewhere it unwinds.
pub fn report() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| panic::set_hook(Box::new(panicked)));
}

/// As `report`, but `first_say` hears of each panic before that, and may end the process.
pub fn report_after(first_say: fn(&str)) {
    FIRST_SAY.get_or_init(|| first_say);
    report();
}

fn panicked(panic: &PanicHookInfo) {
    let cause = panic.to_string().replace('\n', " ");
    let message = format!("asctwin itself failed in this call, which is a fault of the tool: {cause}");
    FIRST_SAY.get().inspect(|first_say| first_say(&message));
    // SAFETY: this thread never returns to the frames that panicked.
    if let Some(core) = unsafe { seize_core() } {
        core.error(Code::Unsupported, || message);
        core.stop();
    }
    let session = served();
    match session.as_ref().and_then(|session| session.try_findings()) {
        Some(mut findings) => _ = findings.error(Code::Unsupported, host_site(), || message),
        None => asctwin_session::output::say(format_args!("error: {message}\n")),
    }
}
