use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use asctwin_compat::msprof;
use asctwin_settings::{ProfileSettings, Settings};
use asctwin_toolchain::{Bundle, Program, Toolchain};

use crate::operator_args::Purpose;
use crate::operator_run::report_obstacle;
use crate::target::{Target, TargetArgs};

/// Run a program with all checks on, and estimate where its kernels' time goes
#[derive(clap::Args)]
#[command(mut_arg("output", |tensor| tensor.long("output-tensor")))]
#[command(after_help = "Name source files as for `run`, an operator as for `kernel`, or a program that is built.")]
pub struct Args {
    #[command(flatten)]
    profile: ProfileArgs,

    #[command(flatten)]
    target: TargetArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Profiling")]
struct ProfileArgs {
    /// The folder for the page, the trace and the CSV files
    #[arg(short = 'o', long = "output", value_name = "DIR", default_value = "asctwin-profile")]
    folder: PathBuf,

    /// Compare with the profile in this folder
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,

    /// Show in detail only the kernels whose name holds this text
    #[arg(long, value_name = "TEXT")]
    kernel_name: Option<String>,

    /// Show this many launches of each kernel in detail
    #[arg(long, value_name = "N", default_value = "1")]
    launch_count: NonZeroU64,

    /// Pass over this many launches of each kernel first, such as those that warm L2
    #[arg(long, value_name = "N", default_value = "0")]
    launch_skip: u64,

    /// The most instructions and flags of a launch that the trace holds; totals take in all
    #[arg(long, value_name = "N", default_value_t = ProfileSettings::USUAL_TRACE_LIMIT)]
    trace_limit: NonZeroUsize,
}

impl ProfileArgs {
    /// What would fail at the end of a long run fails here.
    fn settings(self) -> anyhow::Result<ProfileSettings> {
        self.baseline.as_deref().map(asctwin_profile::read).transpose()?;
        Ok(ProfileSettings {
            output: output_folder(self.folder)?,
            baseline: self.baseline.map(path::absolute).transpose()?,
            kernel: self.kernel_name,
            launch_skip: self.launch_skip,
            launch_count: self.launch_count.get(),
            trace_limit: self.trace_limit.get(),
            ai_cores: None,
        })
    }
}

pub fn default_settings(folder: PathBuf) -> anyhow::Result<ProfileSettings> {
    let (output, trace_limit) = (output_folder(folder)?, ProfileSettings::USUAL_TRACE_LIMIT.get());
    Ok(ProfileSettings { output, launch_count: 1, trace_limit, ..ProfileSettings::default() })
}

fn output_folder(folder: PathBuf) -> anyhow::Result<PathBuf> {
    asctwin_profile::check_folder(&folder, msprof::can_write)?;
    Ok(path::absolute(folder)?)
}

pub fn run(args: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    args.target.claim_reports()?;
    let given = args.profile.folder.clone();
    let profile = args.profile.settings()?;
    let prepared = args.target.prepare(&Toolchain::new(bundle)?, Purpose::Run, Some(&given));
    let Target { mut command, settings, operator } = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return report_obstacle(error),
    };
    let index = profile.output.join(asctwin_profile::FILE_NAME);
    let outcome = Program::run_profiled(&mut command, &Settings { profile: Some(profile), ..settings }, &index)?;
    let status = outcome.exit_code();
    operator.map_or(Ok(status.into()), |operator| operator.conclude(outcome.report, status))
}
