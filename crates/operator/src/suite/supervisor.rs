//! Gives each operator a process, so that a crash or a hang ends nothing else.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use asctwin_toolchain::Toolchain;
use serde::{Deserialize, Serialize};

use super::outcome::abridged;
use super::{CaseResult, Found, Outcome, Tested};
use crate::child::{Supervised, log_to, read_log};
use crate::parallel::{host_threads, try_map};

/// Each job may need most of a gigabyte, for a compiler or for Python.
const MOST_USUAL_JOBS: usize = 8;

/// What one process is to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub operator: Found,
    /// How many programs it may run at once.
    pub threads: usize,
    /// It gets a line of JSON for each result.
    results: PathBuf,
}

impl Assignment {
    pub(super) fn record(&self, result: &CaseResult) -> Result<()> {
        // One write to the end of a file is not split by another thread's.
        let line = serde_json::to_string(result)? + "\n";
        Ok(File::options().append(true).open(&self.results)?.write_all(line.as_bytes())?)
    }
}

pub struct Supervisor<'a> {
    pub toolchain: &'a Toolchain,
    /// The command that hands an assignment to a `Runner`.
    pub command: &'a (dyn Fn(&Assignment) -> Result<Command> + Sync),
    pub jobs: Option<usize>,
    /// How long one operator may take in all.
    pub seconds: f64,
}

impl Supervisor<'_> {
    /// `done` hears of each operator as it ends.
    pub fn run(&self, operators: &[Found], done: &(dyn Fn(&Tested) + Sync)) -> Result<Vec<Tested>> {
        let jobs = self.jobs.unwrap_or(host_threads().min(MOST_USUAL_JOBS));
        let threads = (jobs / operators.len().max(1)).max(1);
        try_map(operators, jobs, |operator| self.test(operator, threads).inspect(done))
    }

    fn test(&self, operator: &Found, threads: usize) -> Result<Tested> {
        // Whatever a killed process leaves goes with this folder.
        let (scratch, start) = (self.toolchain.cache().scratch()?, Instant::now());
        let [results, log] = ["results", "log"].map(|name| scratch.path().join(name));
        File::create(&results)?;
        let mut command =
            (self.command)(&Assignment { operator: operator.clone(), threads, results: results.clone() })?;
        log_to(command.env("TMPDIR", scratch.path()).env("PYTHONDONTWRITEBYTECODE", "1"), &log)?;
        let status = Supervised::start(&mut command).context("cannot start a process")?.wait(Some(self.seconds))?;

        let lines = fs::read(&results)?;
        // The last line may be cut short.
        let mut cases: Vec<CaseResult> = serde_json::Deserializer::from_slice(&lines).into_iter().flatten().collect();
        cases.sort_by(|one, other| one.name.cmp(&other.name));
        let stop = match status {
            None => Some(format!("it was stopped after {} s; --operator-timeout gives it longer", self.seconds)),
            Some(status) => (!status.success()).then(|| format!("its process ended early ({status})")),
        };
        let needs_log = stop.is_some() || cases.iter().any(CaseResult::is_in_log);
        cases.extend(stop.map(|reason| CaseResult::new(Outcome::Broken, &reason)));
        Ok(Tested {
            op_type: operator.op_type.clone(),
            folder: operator.folder.clone(),
            label: operator.label.clone(),
            outcome: cases.iter().map(|case| case.outcome).max().unwrap_or(Outcome::Skipped),
            seconds: start.elapsed().as_secs_f64(),
            cases,
            log: if needs_log { abridged(&read_log(&log)?) } else { String::new() },
        })
    }
}
