use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use asctwin_toolchain::{Bundle, Toolchain};

use crate::args::{BuildArgs, RunArgs};
use crate::last_run::LastRun;

/// Build a program and run it with all checks on
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 clean, 1 an error was found, 2 bad input or no build, 3 the program failed")]
pub struct Args {
    /// The source files, kernels and `main` together
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<PathBuf>,

    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS")]
    program_args: Vec<OsString>,

    #[command(flatten)]
    build: BuildArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    args.run.claim_reports(None, &args.sources)?;
    let options = args.build.options();
    let program = Toolchain::new(bundle)?.build(&args.sources, &options)?;
    let settings = args.run.settings(options.chip);
    LastRun::remember(settings.values.dump.as_ref().map(|dump| &*dump.folder), None);
    Ok(program.run(&args.program_args, &settings)?.exit_code().into())
}
