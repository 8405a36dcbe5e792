use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, bail, ensure};
use asctwin_arch::Chip;
use asctwin_files::claim_reports;
use asctwin_settings::{ProfileSettings, Settings};
use asctwin_toolchain::{Program, find_users_program};

use crate::msprof::TRACE;

/// Profile a built program with the flags of the vendor's `msprof`
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    mode: Option<Mode>,

    #[command(flatten)]
    options: Options,

    /// Accepted, with no effect: the twin times kernels, and nothing else of the system
    #[arg(long, value_name = "ANY", aliases = SYSTEM_FLAGS)]
    task_time: Vec<String>,
}

/// They choose what else the vendor's profiler collects, and how.
const SYSTEM_FLAGS: [&str; 18] = [
    "aic-freq",
    "aic-mode",
    "aicpu",
    "ascendcl",
    "dvpp-profiling",
    "ge-api",
    "hccl",
    "host-sys",
    "l2",
    "model-execution",
    "msproftx",
    "runtime-api",
    "sys-cpu-profiling",
    "sys-hardware-mem",
    "sys-io-profiling",
    "sys-pid-profiling",
    "sys-profiling",
    "task-memory",
];

#[derive(clap::Subcommand)]
enum Mode {
    /// Profile a program's kernels; `op simulator` does the same
    #[command(args_conflicts_with_subcommands = true)]
    Op {
        #[command(subcommand)]
        simulator: Option<Simulator>,

        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Subcommand)]
enum Simulator {
    /// The same as `op`: one model stands in for the device and its simulator
    Simulator(Options),
}

#[derive(clap::Args)]
struct Options {
    /// The folder in which the results' `OPPROF_` or `PROF_` folder is made
    #[arg(long, value_name = "DIR", default_value = ".")]
    output: PathBuf,

    /// The program and its arguments, as one word
    #[arg(long, value_name = "COMMAND", conflicts_with = "program")]
    application: Option<String>,

    /// The chip [default: the one that the program was built for]
    #[arg(long, value_name = "NAME", value_parser = Chip::named)]
    soc_version: Option<&'static Chip>,

    /// Show in detail only the kernels whose name holds this text
    #[arg(long, value_name = "TEXT")]
    kernel_name: Option<String>,

    /// Show this many launches of each kernel in detail
    #[arg(long, value_name = "N", default_value = "1")]
    launch_count: NonZeroU64,

    /// Pass over this many launches of each kernel first
    #[arg(long, value_name = "N", default_value = "0")]
    launch_skip_before_match: u64,

    /// The AI Cores in the trace and the per-core files, such as "0|23"
    #[arg(long, value_name = "IDS", value_delimiter = '|')]
    core_id: Option<Vec<u16>>,

    /// End the program after this long
    #[arg(long, value_name = "MINUTES")]
    timeout: Option<NonZeroU64>,

    #[arg(long, hide = true, alias = "export")]
    config: Option<PathBuf>,

    /// Accepted, with no effect: every table is always written
    #[arg(long, value_name = "ANY", visible_aliases = ["ai-core", "dump", "warm-up", "replay-mode", "kill", "mstx"])]
    aic_metrics: Vec<String>,

    /// The program and its arguments
    #[arg(trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

impl Options {
    fn command(&self) -> anyhow::Result<Command> {
        ensure!(
            self.config.is_none(),
            "--config and --export take files of the vendor's compiler and simulator; give the program, or use `asctwin profile`"
        );
        let words = match &self.application {
            Some(line) => {
                shlex::split(line).context("--application has an open quote")?.into_iter().map(Into::into).collect()
            }
            None => self.program.clone(),
        };
        let [program, arguments @ ..] = &words[..] else { bail!("name the program, as in `msprof op ./demo`") };
        let found = find_users_program(program.as_ref())
            .with_context(|| format!("there is no program {}", program.display()))?;
        let mut command = Command::new(found);
        command.args(arguments);
        Ok(command)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (kind, options) = match args.mode {
        Some(Mode::Op { simulator: Some(Simulator::Simulator(options)), .. } | Mode::Op { options, .. }) => {
            ("OPPROF", options)
        }
        None => ("PROF", args.options),
    };
    let mut command = options.command()?;
    let prefix = format!("{kind}_{}_", jiff::Zoned::now().strftime("%Y%m%d%H%M%S"));
    let make = |()| tempfile::Builder::new().prefix(&prefix).rand_bytes(16).tempdir_in(&options.output);
    let folder = std::fs::create_dir_all(&options.output).and_then(make);
    let folder = folder.with_context(|| format!("cannot write in the folder {}", options.output.display()))?;
    let mut settings = Settings::inherited()?;
    claim_reports(settings.report_files(), &[])?;
    settings.soc = options.soc_version.map(|chip| chip.name.to_owned()).or(settings.soc);
    settings.timeout = options.timeout.map(|minutes| minutes.get() as f64 * 60.0).or(settings.timeout);
    settings.profile = Some(ProfileSettings {
        output: folder.path().to_owned(),
        baseline: None,
        kernel: options.kernel_name,
        launch_skip: options.launch_skip_before_match,
        launch_count: options.launch_count.get(),
        trace_limit: ProfileSettings::USUAL_TRACE_LIMIT.get(),
        ai_cores: options.core_id,
    });
    let index = folder.path().join(asctwin_profile::FILE_NAME);
    let status = Program::run_profiled(&mut command, &settings, &index)?.exit_code();
    let folder = folder.keep();
    // The vendor's simulator keeps its trace here.
    asctwin_files::create(&folder.join("simulator").join(TRACE), std::fs::read(folder.join(TRACE))?)?;
    Ok(status.into())
}
