use std::process::ExitCode;

use anyhow::Result;
use asctwin_compare::Rule;
use asctwin_compat::commands::ascendebug::THRESHOLD;
use asctwin_operator::WorkDir;
use asctwin_toolchain::{Bundle, Toolchain};

use super::kernel;
use crate::args::{given, refuse_flags};
use crate::operator_args::{Opened, Purpose};
use crate::operator_run::report_obstacle;

/// Take the command line of the vendor's ascendebug
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Kernel(kernel::Args),
    /// Run only the tiling function, and save its data
    Tiling(kernel::Args),
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    match args.command {
        Command::Kernel(mut args) => {
            if *args.tolerance.rule.get_or_insert(Rule::Vendor) == Rule::Vendor {
                args.tolerance.rtol.get_or_insert(THRESHOLD);
                args.tolerance.atol.get_or_insert(THRESHOLD);
            }
            kernel::run(args, bundle)
        }
        Command::Tiling(args) => tile(&args, &Toolchain::new(bundle)?).or_else(report_obstacle),
    }
}

fn tile(args: &kernel::Args, toolchain: &Toolchain) -> Result<ExitCode> {
    let writes_report = args.html.is_some() || args.run.settings(args.build.chip()).report_files().next().is_some();
    let flags = [args.operator.judging_flags(), given([("a report's file", writes_report)])].concat();
    refuse_flags(&flags, "only the tiling function is run")?;
    let opened = args.operator.open(toolchain, &args.build, args.run.base.timeout, Purpose::Tiling)?;
    let Opened { operator, generator, work_dir, files, .. } = &opened;
    anyhow::ensure!(operator.runs_own_tiling(), "there is no tiling function to run");
    let (call, inputs) = operator.call(&args.operator.resized(&opened)?, generator)?;
    let tiling = operator.tile(&call, &inputs)?;
    let work = WorkDir::new(work_dir, files.clone())?;
    let path = work.save_tiling(&tiling)?;
    work.publish_tiling()?;
    println!("{}\n{tiling}{}", call.describe(), path.display());
    Ok(ExitCode::SUCCESS)
}
