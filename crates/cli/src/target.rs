//! What a subcommand is to run: source files as for `run`, an operator as for `kernel`, or a built program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use asctwin_operator::Case;
use asctwin_settings::Settings;
use asctwin_toolchain::{BuildOptions, Toolchain, find_users_program};

use crate::args::{BuildArgs, RunArgs, given, refuse_flags};
use crate::last_run::LastRun;
use crate::operator_args::{OperatorArgs, Purpose};
use crate::operator_run::OperatorRun;
use crate::tolerance_args::ToleranceArgs;

const BUILT_FROM: [&str; 9] = ["asc", "cpp", "cc", "cxx", "c", "cce", "o", "a", "so"];

/// The headings of the flags that only an operator can obey.
const OPERATOR_HEADINGS: [&str; 3] = ["The operator", "As in ascendebug", "Comparing"];

pub struct Target {
    pub command: Command,
    pub settings: Settings,
    pub operator: Option<OperatorRun>,
}

fn for_operators_only(flag: clap::Arg) -> clap::Arg {
    let is_operators = flag.get_help_heading().is_some_and(|heading| OPERATOR_HEADINGS.contains(&heading));
    if is_operators { flag.conflicts_with_all(["targets", "program_args"]) } else { flag }
}

#[derive(clap::Args)]
#[command(mut_args(for_operators_only), mut_arg("timeout", |timeout| timeout.short('t')))]
pub struct TargetArgs {
    /// The source files, or a built program and its arguments
    #[arg(value_name = "SRC|PROGRAM", help_heading = None)]
    targets: Vec<PathBuf>,

    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    program_args: Vec<OsString>,

    #[command(flatten)]
    operator: OperatorArgs,

    #[command(flatten)]
    tolerance: ToleranceArgs,

    #[command(flatten)]
    build: BuildArgs,

    #[command(flatten)]
    run: RunArgs,
}

impl TargetArgs {
    pub fn claim_reports(&self) -> Result<()> {
        self.run.claim_reports(None, &self.targets)
    }

    /// Builds what has to be built. `output` is the subcommand's own `--output`, which is not that of `kernel`.
    pub fn prepare(&self, toolchain: &Toolchain, purpose: Purpose, output: Option<&Path>) -> Result<Target> {
        let mut settings = self.run.settings(self.build.chip());
        if self.targets.is_empty() && self.program_args.is_empty() {
            let is_simulated = purpose == Purpose::Debugging && self.operator.ascendebug.wants_timeline();
            refuse_flags(&given([("--backend simulator", is_simulated)]), "a debugger takes no profile")?;
            let opened = self.operator.open(toolchain, &self.build, self.run.base.timeout, purpose)?;
            self.run.claim_reports(None, &opened.files)?;
            output.map(|folder| refuse_tensor(folder, &opened.case)).transpose()?;
            let run = OperatorRun::prepare(&self.operator, &opened, settings, self.tolerance.overrides())?;
            return Ok(Target { command: run.launch.command()?, settings: run.settings(), operator: Some(run) });
        }
        LastRun::remember(settings.values.dump.as_ref().map(|dump| &*dump.folder), None);
        let is_source =
            |path: &PathBuf| path.extension().is_some_and(|given| BUILT_FROM.iter().any(|known| given == *known));
        if self.targets.first().is_some_and(is_source) {
            let options = BuildOptions { optimize: purpose != Purpose::Debugging, ..self.build.options() };
            let mut command = Command::new(toolchain.build(&self.targets, &options)?.path());
            command.args(&self.program_args);
            return Ok(Target { command, settings, operator: None });
        }
        refuse_flags(&self.build.given(), "the program is built already")?;
        let mut words = self.targets.iter().map(PathBuf::as_path).chain(self.program_args.iter().map(Path::new));
        let name = words.next().unwrap_or(Path::new(""));
        let mut command =
            Command::new(find_users_program(name).with_context(|| format!("there is no program {}", name.display()))?);
        command.args(words);
        settings.soc = self.build.soc.map(|chip| chip.name.to_owned());
        Ok(Target { command, settings, operator: None })
    }

    pub fn report_path(&self) -> Option<PathBuf> {
        self.run.base.report_path.clone()
    }
}

/// A line that was written for `kernel` would lose its golden data, and pass.
fn refuse_tensor(folder: &Path, case: &Case) -> Result<()> {
    let text = folder.to_string_lossy();
    let Some((name, value)) = text.split_once('=').filter(|(name, _)| !name.contains('/')) else { return Ok(()) };
    let names_file = value.rsplit(':').next().is_some_and(|file| Path::new(file).is_file());
    ensure!(
        !names_file && case.inputs.iter().chain(&case.outputs).all(|tensor| tensor.name != name),
        "--output is the profile's folder here, and `{text}` looks like a tensor\n\
         help: write --output-tensor {text}, or ./{text} for a folder of that name"
    );
    Ok(())
}
