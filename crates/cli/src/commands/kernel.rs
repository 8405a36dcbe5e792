use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use asctwin_operator::Launch;
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain};
use serde_json::json;

use super::profile;
use crate::args::{BuildArgs, RunArgs};
use crate::operator_args::{OperatorArgs, Purpose};
use crate::operator_run::{OperatorRun, report_obstacle};
use crate::tolerance_args::ToleranceArgs;

/// Run an operator through its own tiling function, with all checks on, and compare its outputs
#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.short('t')))]
#[command(after_help = "Exit status: 0 clean, 1 an error was found or an output differs, \
                        2 bad input or no build, 3 the operator's code crashed or did not return")]
pub struct Args {
    #[command(flatten)]
    pub operator: OperatorArgs,

    #[command(flatten)]
    pub tolerance: ToleranceArgs,

    /// Write the picture of the errors here [default: on a mismatch, cpu/output/compare.html in the work folder]
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,

    #[command(flatten)]
    pub build: BuildArgs,

    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    args.run.claim_reports(args.html.as_deref(), &[])?;
    launch(&args, &Toolchain::new(bundle)?).or_else(report_obstacle)
}

fn launch(args: &Args, toolchain: &Toolchain) -> Result<ExitCode> {
    let opened = args.operator.open(toolchain, &args.build, args.run.base.timeout, Purpose::Run)?;
    args.run.claim_reports(args.html.as_deref(), &opened.files)?;
    let wants_timeline = args.operator.ascendebug.wants_timeline();
    let profile = wants_timeline.then(|| profile::default_settings(opened.work_dir.join("simulator"))).transpose()?;
    let settings = args.run.settings(args.build.chip());
    let mut run = OperatorRun::prepare(&args.operator, &opened, settings, args.tolerance.overrides())?;
    run.picture = args.html.clone();
    if run.launch.program.is_none() {
        println!("every output is empty, so no kernel is launched");
        return run.conclude(json!({ "schema": 1, "program": { "exit_code": 0 }, "findings": [] }), 0);
    }
    let outcome = Launch::run(&mut run.launch.command()?, &Settings { profile, ..run.settings() })?;
    let status = outcome.exit_code();
    run.conclude(outcome.report, status)
}
