//! Runs a built program, and sees to it that there is a report however the program ends.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};

use asctwin_files::Kind;
use asctwin_settings::Settings;
use serde_json::{Value, json};

use crate::error::At;
use crate::signals::wait_for;
use crate::{Error, Result, find_program};

#[derive(Clone, Debug)]
pub struct Program {
    path: PathBuf,
}

pub struct Outcome {
    pub status: ExitStatus,
    /// The document that `--json` writes.
    pub report: Value,
    /// The runtime could not use its settings, or could not write a file, and has said so.
    refused: bool,
}

impl Program {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self { path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs it on our own standard streams, and writes the report to `settings.report_path`.
    pub fn run(&self, args: &[impl AsRef<OsStr>], settings: &Settings) -> Result<Outcome> {
        Self::run_command(Command::new(&self.path).args(args), settings)
    }

    /// The same for a command that the caller prepared: one with other streams, say, or a debugger around the program.
    pub fn run_command(command: &mut Command, settings: &Settings) -> Result<Outcome> {
        let folder = tempfile::tempdir().at(std::env::temp_dir())?;
        let own_report = folder.path().join("report.json");
        pass_settings(command, &Settings { report_path: Some(own_report.clone()), ..settings.clone() })?;
        let status = wait_for(command).at(command.get_program())?;

        let written =
            fs::read(&own_report).ok().and_then(|text| serde_json::from_slice(&text).ok()).filter(Value::is_object);
        if let (None, Some(signal)) = (&written, status.signal()) {
            eprintln!("error: the program was killed by signal {signal}, and left no report");
        }
        let refused =
            status.code() == Some(2) && written.as_ref().is_none_or(|report| report["program"]["exit_code"] != 2);
        let mut report = written.unwrap_or_else(|| json!({ "schema": 1, "program": {}, "findings": [] }));
        if let Some(signal) = status.signal() {
            report["program"]["signal"] = signal.into();
        }
        if status.signal().is_some() || report["program"]["exit_code"].is_null() {
            report["program"]["exit_code"] = status.code().or(status.signal().map(|signal| 128 + signal)).into();
        }
        if let Some(path) = &settings.report_path {
            Kind::Report.write(path, format!("{report:#}\n"))?;
        }
        Ok(Outcome { status, report, refused })
    }

    /// The same where the settings ask for a profile, of which `index` is the file that is written last.
    pub fn run_profiled(command: &mut Command, settings: &Settings, index: &Path) -> Result<Outcome> {
        let written_at = || fs::metadata(index).and_then(|file| file.modified()).ok();
        let earlier = written_at();
        let outcome = Self::run_command(command, settings)?;
        if written_at() == earlier { Err(Error::NoProfile(command.get_program().into())) } else { Ok(outcome) }
    }
}

/// A program in the working folder needs no `./`.
pub fn find_users_program(name: &Path) -> Option<PathBuf> {
    if name.is_file() { path::absolute(name).ok() } else { find_program(name) }
}

/// Puts the settings where the runtime in the command's process will look.
pub fn pass_settings(command: &mut Command, settings: &Settings) -> Result<()> {
    command.env(Settings::VARIABLE, serde_json::to_string(settings).at(Settings::VARIABLE)?);
    Ok(())
}

impl Outcome {
    pub fn findings(&self) -> &[Value] {
        self.report["findings"].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn has_errors(&self) -> bool {
        self.findings().iter().any(|finding| finding["severity"] == "error")
    }

    /// The exit status of `asctwin run`: 1 for an error finding, else 3 if the program failed, else 0.
    pub fn exit_code(&self) -> u8 {
        match (self.has_errors(), self.status.success()) {
            _ if self.refused => 2,
            (true, _) => 1,
            (false, false) => 3,
            (false, true) => 0,
        }
    }
}
