use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, bail, ensure};
use asctwin_arch::Chip;
use asctwin_files::claim_reports;
use asctwin_profile::Profile;
use asctwin_settings::{ProfileSettings, Settings};
use asctwin_toolchain::{Program, find_users_program};

use crate::msprof::{TRACE, as_text};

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

    /// Show this many launches of each kernel in detail [default: 1 with `op`, else 50]
    #[arg(long, value_name = "N")]
    launch_count: Option<NonZeroU64>,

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
    let is_plain = args.mode.is_none();
    let options = match args.mode {
        Some(Mode::Op { simulator: Some(Simulator::Simulator(options)), .. } | Mode::Op { options, .. }) => options,
        // Scripts take the median of some dozens of launches. The files of all their cores would be thousands.
        None => Options {
            launch_count: args.options.launch_count.or(NonZeroU64::new(50)),
            core_id: args.options.core_id.or(Some(vec![0])),
            ..args.options
        },
    };
    let mut command = options.command()?;
    let time = jiff::Zoned::now().strftime("%Y%m%d%H%M%S").to_string();
    let prefix = format!("{}_{time}_", if is_plain { "PROF" } else { "OPPROF" });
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
        launch_count: options.launch_count.map_or(1, NonZeroU64::get),
        trace_limit: ProfileSettings::USUAL_TRACE_LIMIT.get(),
        ai_cores: options.core_id,
    });
    let index = folder.path().join(asctwin_profile::FILE_NAME);
    let status = Program::run_profiled(&mut command, &settings, &index)?.exit_code();
    let folder = folder.keep();
    // The vendor's simulator keeps its trace here.
    asctwin_files::create(&folder.join("simulator").join(TRACE), std::fs::read(folder.join(TRACE))?)?;
    if is_plain {
        let table = folder.join(format!("mindstudio_profiler_output/op_summary_{time}.csv"));
        asctwin_files::create(&table, summary(&asctwin_profile::read(&folder)?)?)?;
    }
    Ok(status.into())
}

/// The vendor's `op_summary`, with the columns that the twin knows.
fn summary(profile: &Profile) -> anyhow::Result<Vec<u8>> {
    let (shown, all) = (profile.launches.len() as u64, profile.kernels.iter().map(|it| it.launches).sum::<u64>());
    if shown < all {
        eprintln!("warning: op_summary has {shown} of the {all} launches; give a larger --launch-count");
    }
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["Op Name", "Task Duration(us)", "Block Dim"])?;
    for launch in &profile.launches {
        table.write_record([as_text(&launch.kernel), format!("{:.3}", launch.task_us), launch.blocks.to_string()])?;
    }
    Ok(table.into_inner()?)
}
