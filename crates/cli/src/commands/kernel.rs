mod mismatch;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use asctwin_compare::html_page;
use asctwin_model::Settings;
use asctwin_operator::{Checked, Launch, Obstacle};
use asctwin_toolchain::{Bundle, Toolchain};
use serde_json::{Value, json};

use super::{profile, show_kernel_debug_data};
use crate::args::{BuildArgs, RunArgs};
use crate::last_run::LastRun;
use crate::operator_args::{Opened, OperatorArgs};
use crate::output::save;
use crate::tolerance_args::ToleranceArgs;

/// Run an operator through its own tiling function, with all checks on, and compare its outputs
#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.short('t')))]
#[command(after_help = "Exit status: 0 clean, 1 an error was found or an output differs, \
                        2 bad input or no build, 3 the operator's code crashed")]
pub struct Args {
    #[command(flatten)]
    pub operator: OperatorArgs,

    #[command(flatten)]
    pub tolerance: ToleranceArgs,

    /// Write the picture of the errors here [default: on a mismatch, cpu/output/compare.html in the work folder]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    pub build: BuildArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    args.run.clear_reports(&[])?;
    let toolchain = Toolchain::new(bundle)?;
    let options = args.build.options();
    let settings = args.operator.ascendebug.adjust(args.run.settings(options.chip));
    match args.operator.prepare(&toolchain, options) {
        Ok((opened, launch)) => run_launch(&args, &opened, &launch, settings),
        Err(error) => report_obstacle(error),
    }
}

/// A fault in the operator's own code is not bad input.
pub fn report_obstacle(error: anyhow::Error) -> Result<ExitCode> {
    let status = match error.downcast_ref() {
        Some(Obstacle::NoKernel { .. }) => 1,
        Some(Obstacle::Crashed { .. }) => 3,
        Some(Obstacle::Refused { .. }) | None => return Err(error),
    };
    eprintln!("error: {error:#}");
    Ok(status.into())
}

fn run_launch(args: &Args, opened: &Opened, launch: &Launch, mut settings: Settings) -> Result<ExitCode> {
    opened.protect(&settings, args.html.as_ref())?;
    settings.values.output_names =
        launch.job.outputs.iter().map(|it| launch.job.buffers[it.buffer].name.clone()).collect();
    LastRun::remember(settings.values.dump.as_ref().map(|dump| &*dump.folder), Some(&launch.job_path));
    let golden = launch.golden(opened.reference.as_ref())?;
    let (mut report, status) = if launch.program.is_some() {
        let wants_timeline = args.operator.ascendebug.wants_timeline();
        let profile = wants_timeline.then(|| profile::default_settings(opened.work.path("simulator"))).transpose()?;
        let outcome = Launch::run(&mut launch.command()?, &Settings { profile, ..settings.clone() })?;
        let status = outcome.exit_code();
        (outcome.report, status)
    } else {
        println!("every output is empty, so no kernel is launched");
        (json!({ "schema": 1, "program": { "exit_code": 0 }, "findings": [] }), 0)
    };

    if let Some(input) = launch.job.dump_folder.clone().filter(|folder| folder.exists()) {
        show_kernel_debug_data::parse(&show_kernel_debug_data::Args { input, output: opened.work.path("cpu/dump") })?;
    }
    let overrides = args.tolerance.overrides();
    let mut outputs = if launch.has_outputs() { launch.check(golden, overrides)? } else { Vec::new() };
    let explanation = mismatch::trace(launch, &mut outputs, &settings, overrides)?;
    for output in &outputs {
        opened.work.save_verdict(output)?;
        match output.comparison() {
            Some(comparison) => print!("{}: {comparison}", output.name),
            None if status != 0 && is_fresh(&output.path) => {
                println!("{0}: was not written; if that is meant, say --unused-output {0}", output.name)
            }
            None => println!("{}: no golden data to compare with; it is in {}", output.name, output.path.display()),
        }
    }
    if let Some(explanation) = &explanation {
        print!("{}", mismatch::describe(explanation, &outputs, settings.values.precision)?);
        let dump = report["values"]["dump"].take();
        report["values"] = serde_json::to_value(explanation)?;
        report["values"]["dump"] = dump;
    }
    let differs = outputs.iter().any(Checked::differs);
    if differs || args.html.is_some() {
        println!("picture: {}", save_picture(args, opened, launch, &outputs)?.display());
    }
    if let Some(path) = &settings.report_path {
        report["operator"] = describe(launch, &outputs);
        save(path, format!("{report:#}\n"))?;
    }
    Ok(if differs { 1 } else { status }.into())
}

fn save_picture(args: &Args, opened: &Opened, launch: &Launch, outputs: &[Checked]) -> Result<PathBuf> {
    let compared: Vec<_> = outputs.iter().filter_map(|it| Some((it.name.as_str(), it.comparison()?))).collect();
    let page = html_page(&launch.call.op_type, &compared);
    match &args.html {
        Some(path) => save(path, page).map(|()| path.clone()),
        None => opened.work.write("cpu/output/compare.html", page.as_bytes()),
    }
}

fn describe(launch: &Launch, outputs: &[Checked]) -> Value {
    let output =
        |output: &Checked| json!({ "name": output.name, "file": output.path, "comparison": output.comparison() });
    json!({ "op_type": launch.call.op_type, "tiling": launch.tiling, "outputs": outputs.iter().map(output).collect::<Vec<_>>() })
}

/// Whether an output still holds nothing but the bytes that it started with.
fn is_fresh(output: &Path) -> bool {
    fs::read(output).is_ok_and(|bytes| !bytes.is_empty() && bytes.iter().all(|&byte| byte == 0xff))
}
