//! Crashes of the host's code, and panics of ours. Each ends the program, with a report.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use asctwin_machine::seize_core;
use asctwin_model::Code;
use asctwin_report::{Program, Symbolizer};
use asctwin_session::output::{flush_output, say};
use asctwin_session::{host_site, served};
use asctwin_traps::{CRASH_SIGNALS, Caught, Crash, panics, signals};

use crate::exit::abandon;
use crate::fork;
use crate::owner::opened_session;

const REPORT_SECONDS: u32 = 20;

pub fn report_crashes() {
    CRASH_SIGNALS.into_iter().for_each(|signal| signals::take_if_unclaimed(signal, crashed));
    panics::report_after(panicked);
}

extern "C" fn crashed(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    if fork::is_stranger() {
        return signals::die_of(signal);
    }
    // SAFETY: these are the handler's own arguments.
    match unsafe { asctwin_traps::catch(signal, info, context) } {
        Caught::SteppedOver => {}
        Caught::Hopeless => signals::die_of(signal),
        // Its parent may be waiting for just this signal, as a death test does.
        Caught::InHost(crash) if fork::is_child() => signals::die_of(crash.signal),
        Caught::InHost(crash) => host_crashed(crash),
    }
}

fn host_crashed(Crash { signal, cause, site }: Crash) -> ! {
    // SAFETY: it only sets a timer. A crash inside `malloc` leaves a lock behind, on which the report would wait for ever.
    unsafe { libc::alarm(REPORT_SECONDS) };
    let line = site.and_then(|site| Symbolizer::default().line(site));
    let place = line.map(|line| format!("  --> {}:{} in `{}`\n", line.file, line.line, line.function));
    flush_output();
    say(format_args!("error: the host code crashed: {cause}\n{}", place.unwrap_or_default()));
    abandon(Program { exit_code: 128 + signal, signal: Some(signal) })
}

/// After a fault of our own no state can be trusted, so the run ends. That of another session is its owner's affair.
fn panicked(message: &str) {
    if served().is_some_and(|served| opened_session().is_none_or(|own| !Arc::ptr_eq(own, &served))) {
        return;
    }
    // SAFETY: this thread never returns to the frames that panicked.
    let core = unsafe { seize_core() };
    let site = core.as_ref().map_or_else(host_site, |core| core.site());
    if let Some(mut findings) = opened_session().and_then(|session| session.try_findings()) {
        findings.absorb(core.map(|core| core.findings.take()).unwrap_or_default());
        findings.error(Code::Unsupported, site, || message.to_owned());
    } else {
        say(format_args!("error: {message}\n"));
        signals::die_of(libc::SIGABRT);
    }
    abandon(Program { exit_code: 128 + libc::SIGABRT, signal: Some(libc::SIGABRT) })
}
