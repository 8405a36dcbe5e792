//! The sessions that the C interface has made, by their numbers, and how each ends.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use asctwin_model::lock;
use asctwin_report::Report;
use asctwin_session::Session;
use asctwin_session::output::{is_coloured, say};

/// A number is never used again, so a session that is gone is known to be.
pub type Handle = u64;

static SESSIONS: Mutex<BTreeMap<Handle, Arc<Session>>> = Mutex::new(BTreeMap::new());

pub fn add(session: Arc<Session>) -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    lock(&SESSIONS).insert(handle, session);
    handle
}

pub fn get(handle: Handle) -> anyhow::Result<Arc<Session>> {
    lock(&SESSIONS).get(&handle).cloned().context("the session was never created, or has been destroyed")
}

/// As `get`, for a session that is to end.
pub fn get_idle(handle: Handle) -> anyhow::Result<Arc<Session>> {
    let session = get(handle)?;
    ensure!(session.is_device_free(), "a call is still using the session");
    Ok(session)
}

pub fn replace(handle: Handle, successor: Option<Arc<Session>>) {
    match successor {
        Some(successor) => lock(&SESSIONS).insert(handle, successor),
        None => lock(&SESSIONS).remove(&handle),
    };
}

/// Ends the session's run, and gives its last report. The error is that of a file that the settings ask for.
pub fn conclude(session: &Session) -> (Report, anyhow::Result<()>) {
    session.finish();
    let mut report = session.take_report();
    let written = asctwin_outputs::finish(session, &mut report).map(say);
    (report, written)
}

/// For a report that nobody takes, so that no finding is lost in silence.
pub fn show(report: &Report) {
    if !report.findings.is_empty() {
        say(report.to_text(is_coloured()));
    }
}

/// The runtime is being unloaded.
pub fn destroy_all() {
    let sessions = std::mem::take(&mut *lock(&SESSIONS));
    for session in sessions.into_values() {
        let (report, written) = conclude(&session);
        show(&report);
        written.unwrap_or_else(|cause| say(format_args!("error: {cause:#}\n")));
    }
}

/// The process is ending, perhaps while other threads still use their sessions.
pub fn show_untaken_findings() {
    let sessions = lock(&SESSIONS).clone();
    sessions.values().for_each(|session| show(&session.take_report()));
}
