//! The report and the exit status, however the program ends.

use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};
use std::{ptr, thread};

use asctwin_files::Kind;
use asctwin_model::Severity;
use asctwin_report::{Program, Report};
use asctwin_session::Session;
use asctwin_session::output::{self, flush_output, is_coloured, say};

use crate::life::{Standing, standing};
use crate::owner::{self, opened_session, session};
use crate::{family, fork};

const BAD_INPUT: c_int = 2;

/// The thread that writes the report.
static REPORTER: AtomicI32 = AtomicI32::new(0);
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// The program has called `exit`, and its destructors have run. This returns if the status is to stay.
pub fn exit_with_verdict(status: c_int) {
    if fork::is_stranger() {
        return;
    }
    let verdict = conclude(status & 0xff);
    if verdict != status & 0xff {
        // SAFETY: a null stream means all of them.
        unsafe { libc::fflush(ptr::null_mut()) };
        leave(verdict);
    }
}

/// Ends the run of a program that has come to its end, and gives the exit status.
pub fn conclude(exit_code: c_int) -> c_int {
    opened_session().inspect(|session| session.finish());
    wait_for_children();
    write_report(Program { exit_code, signal: None })
}

/// The C library's ways out that run no handlers. Ours are found first, if the runtime is linked.
#[unsafe(no_mangle)]
pub extern "C" fn _exit(status: c_int) -> ! {
    if fork::is_stranger() {
        end_process(status);
    }
    wait_for_children();
    abandon(Program { exit_code: status & 0xff, signal: None })
}

#[unsafe(no_mangle)]
pub extern "C" fn _Exit(status: c_int) -> ! {
    _exit(status)
}

/// A program that has opened the runtime reaches the C library's `_exit`, after which there is no report.
pub fn announce_first_error(session: &Session) {
    /// How many findings have been looked at; all there will ever be, once one was an error.
    static SEEN: AtomicUsize = AtomicUsize::new(0);
    let news = {
        let findings = session.findings();
        let seen = SEEN.fetch_max(findings.list().len(), Ordering::Relaxed);
        findings.list().get(seen..).unwrap_or_default().to_vec()
    };
    let report = Report::new(&news, &session.settings(), Program::default());
    if let Some(error) = report.findings.iter().find(|finding| finding.severity == Severity::Error) {
        SEEN.store(usize::MAX, Ordering::Relaxed);
        let place = error.place.line().map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
        say(format_args!("asctwin: found `{}`{place}; the report comes when the program ends\n", error.code.name()));
    }
}

/// Ends the process before its time, with a report of what has been found.
pub fn abandon(program: Program) -> ! {
    let status = write_report(program);
    // What a child has not flushed may be a copy of what its parent will.
    if fork::is_child() { end_process(status) } else { leave(status) }
}

/// Comes before the report is claimed, so that a timeout can still end the wait.
pub fn wait_for_children() {
    if !fork::is_child() {
        flush_output();
        family::wait_for_children();
    }
}

/// Makes the calling thread the one that ends the program. Only the first thread to come returns.
pub fn claim_report() {
    // SAFETY: it only asks for the thread's number.
    let this_thread = unsafe { libc::gettid() };
    let is_taken = |reporter| reporter != this_thread;
    while REPORTER.compare_exchange(0, this_thread, Ordering::AcqRel, Ordering::Acquire).is_err_and(is_taken) {
        thread::park();
    }
}

/// Gives the exit status.
fn write_report(program: Program) -> c_int {
    claim_report();
    if HAS_BEGUN.swap(true, Ordering::Relaxed) {
        leave(if program.exit_code == 0 { 0 } else { 3 });
    }
    let settings = owner::settings();
    if fork::is_child() {
        return end_child(program);
    }
    let (is_used, of_children) = (opened_session().is_some(), family::collect());
    // Only a fork has started this run.
    if standing() == Standing::Guest && !is_used && of_children.is_empty() {
        return program.exit_code;
    }
    session().findings().absorb(of_children);
    let findings = session().findings().list().to_vec();
    let mut report = Report::new(&findings, settings, program);
    flush_output();
    let extras =
        asctwin_outputs::finish(session(), &mut report).map(say).map_err(|cause| say(format!("error: {cause:#}\n")));
    let has_news = !report.findings.is_empty() || io::stderr().is_terminal() && is_used;
    if has_news && settings.mssanitizer.is_none() {
        say(report.to_text(is_coloured()));
    }
    let saved = [
        extras.is_ok(),
        output::finish(),
        settings.report_path.as_deref().is_none_or(|path| save(path, report.to_json())),
        settings.sarif_path.as_deref().is_none_or(|path| save(path, report.to_sarif())),
    ];
    if saved.contains(&false) { BAD_INPUT } else { report.exit_status() }
}

/// A child keeps its own status, unless it has findings that came too late for the report of the first process.
fn end_child(program: Program) -> c_int {
    let Some(session) = opened_session() else { return program.exit_code };
    fork::hand_over_findings();
    let report = Report::new(session.findings().list(), owner::settings(), program);
    if !report.findings.is_empty() {
        say(report.to_text(is_coloured()));
    }
    if report.exit_status() == 1 { 1 } else { program.exit_code }
}

fn save(path: &Path, text: String) -> bool {
    Kind::Report.write(path, text).map_err(|cause| say(format!("error: {cause}\n"))).is_ok()
}

/// Ends a run that cannot go on, for a reason that is not the kernel's.
pub fn refuse(reason: impl Display) -> ! {
    say(format_args!("error: {reason}\n"));
    leave(BAD_INPUT)
}

fn leave(status: c_int) -> ! {
    flush_output();
    end_process(status)
}

fn end_process(status: c_int) -> ! {
    loop {
        // SAFETY: it only ends the process.
        unsafe { libc::syscall(libc::SYS_exit_group, status) };
    }
}
