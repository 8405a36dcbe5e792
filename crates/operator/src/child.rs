//! The user's code in processes of its own: with a log, with a limit on its time, and with nothing left behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use asctwin_toolchain::{Outcome, was_asked_to_stop};

const SIGINT: i32 = 2;
const MOST_LOG_BYTES: u64 = 1 << 20;

/// A process that is killed, with all that it has started, when this is dropped or the command ends in any way.
pub struct Supervised {
    pub process: Child,
    /// Leads their group, and kills it when its input closes. No handler of ours could do that after SIGKILL.
    guard: Child,
}

impl Supervised {
    /// Being outside the terminal's group, the process must not read from it.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read line; kill -KILL -$$"]).process_group(0);
        let mut guard = guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let process = command.process_group(guard.id() as i32).spawn().inspect_err(|_| drop(guard.wait()))?;
        Ok(Self { process, guard })
    }

    /// `None` if it still runs after that many seconds.
    pub fn wait(&mut self, seconds: Option<f64>) -> Result<Option<ExitStatus>> {
        poll(seconds, |pause| {
            thread::sleep(pause);
            Ok(self.process.try_wait()?)
        })
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.guard.wait());
        drop(self.process.wait());
    }
}

/// Asks until there is an answer, or that many seconds have passed. `ask` is told how long it may block.
pub fn poll<T>(seconds: Option<f64>, mut ask: impl FnMut(Duration) -> Result<Option<T>>) -> Result<Option<T>> {
    let start = Instant::now();
    loop {
        let answer = ask((start.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(20)))?;
        ensure!(!was_asked_to_stop(), "interrupted");
        if answer.is_some() || seconds.is_some_and(|limit| start.elapsed().as_secs_f64() > limit) {
            return Ok(answer);
        }
    }
}

/// Ctrl-C ends the program that was running, and then has to end the command.
pub fn stop_if_interrupted(outcome: &Outcome) -> Result<()> {
    let signal = outcome.status.signal().or(outcome.report["program"]["signal"].as_i64().map(|signal| signal as i32));
    ensure!(signal != Some(SIGINT), "interrupted");
    Ok(())
}

/// Sends both of a command's streams to a file in a scratch folder.
pub fn log_to(command: &mut Command, path: &Path) -> Result<()> {
    let log = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    Ok(())
}

/// Of a long log, the end, where the findings are.
pub fn read_log(path: &Path) -> Result<String> {
    let (mut log, mut bytes) = (File::open(path)?, Vec::new());
    let skipped = log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MOST_LOG_BYTES)))?;
    log.read_to_end(&mut bytes)?;
    let note = if skipped > 0 { format!("({skipped} bytes are left out)\n") } else { String::new() };
    Ok(note + String::from_utf8_lossy(&bytes).trim_end())
}
