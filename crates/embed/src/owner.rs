//! The owner of an embedded session. It borrows signals and a thread only for the length of a launch.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::Duration;

use asctwin_machine::{Device, Launch, LaunchResult};
use asctwin_model::{Code, Findings, Site};
use asctwin_session::{Debugger, Owner, Session};
use asctwin_traps::{Guard, panics};

pub struct Embedder(());

impl Embedder {
    pub fn owner() -> Arc<dyn Owner> {
        panics::report();
        Arc::new(Self(()))
    }
}

impl Owner for Embedder {
    fn launch(&self, session: &Session, device: &mut Device, launch: Launch) -> io::Result<LaunchResult> {
        let (_guard, site) = (Guard::raise(), launch.site);
        let run = || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| asctwin_traps::launch(session, device, launch)));
            result.unwrap_or_else(|_| Err(io::Error::other("asctwin itself failed; reset the session")))
        };
        let limit = session.settings().timeout.filter(|_| !session.is_debugged());
        let Some(limit) = limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) else { return run() };
        thread::scope(|scope| {
            let (running, is_running) = mpsc::channel();
            let watch = move || stop_after(limit, session, site, &is_running);
            let timer = thread::Builder::new().name("timeout".to_owned()).spawn_scoped(scope, watch)?;
            let result = run();
            drop(running);
            if let Ok(Some(mut findings)) = timer.join() {
                session.findings().absorb(findings.take());
                session.monitor().resume();
            }
            result
        })
    }

    fn debugger(&self) -> Option<&'static dyn Debugger> {
        asctwin_debugger::attached()
    }
}

/// Nothing goes through `is_running`, which closes when the launch has returned. `None` if that is in time.
fn stop_after(limit: Duration, session: &Session, site: Site, is_running: &Receiver<()>) -> Option<Findings> {
    if is_running.recv_timeout(limit) != Err(RecvTimeoutError::Timeout) {
        return None;
    }
    let what = format!("the launch is still running after {} s", limit.as_secs_f64());
    let is_over = || is_running.try_recv() == Err(TryRecvError::Disconnected);
    let mut findings = asctwin_traps::interrupt(session, &what, is_over).unwrap_or_default();
    if findings.list().is_empty() {
        findings.error(Code::Timeout, site, || what);
    }
    Some(findings)
}
