use std::path::PathBuf;
use std::process::ExitCode;

use asctwin_files::{Kind, spare_inputs};
use asctwin_toolchain::{Bundle, Toolchain};

use crate::args::BuildArgs;

/// Build a program that then runs by itself, with all checks on
#[derive(clap::Args)]
pub struct Args {
    /// The source files, kernels and `main` together
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<PathBuf>,

    /// The executable to write [default: the first source's name without its extension]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Do not optimise, for a debugger
    #[arg(long)]
    debug: bool,

    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    let output = args.output.unwrap_or_else(|| args.sources[0].file_stem().unwrap_or_default().into());
    spare_inputs(&output, &args.sources)?;
    Kind::Program.check(&output)?;
    let mut options = args.build.options();
    options.optimize = !args.debug;
    let toolchain = Toolchain::new(bundle)?;
    toolchain.link_to(&toolchain.compile_all(&args.sources, &options)?, &options, &output)?;
    Ok(ExitCode::SUCCESS)
}
