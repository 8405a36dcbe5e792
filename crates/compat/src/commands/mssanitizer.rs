use std::env;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Context;
use asctwin_files::{Kind, claim_reports};
use asctwin_model::{Check, Code};
use asctwin_settings::{MsSanitizer, Scope, Settings};
use asctwin_toolchain::pass_settings;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tool {
    Memcheck,
    Racecheck,
    Initcheck,
    Synccheck,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Answer {
    Yes,
    No,
}

/// Run a built program with the flags and the report lines of msSanitizer
#[derive(clap::Args)]
#[command(version, disable_version_flag = true)]
pub struct Args {
    /// The checks to run; it may be repeated [default: memcheck]
    #[arg(short, long = "tool", value_name = "TOOL")]
    tools: Vec<Tool>,

    /// Report device memory that is never freed (memcheck)
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    leak_check: Option<Answer>,

    /// Report device memory that is never used (memcheck)
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    check_unused_memory: Option<Answer>,

    /// Report what the scalar data cache can make stale (racecheck)
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    check_dcci: Option<Answer>,

    /// Report only on kernels whose name holds this text
    #[arg(long, value_name = "TEXT")]
    kernel_name: Option<String>,

    /// Report only on the cores with this number
    #[arg(long, value_name = "N")]
    block_id: Option<u16>,

    /// Write the report to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    log_file: Option<PathBuf>,

    /// `error` leaves warnings out
    #[arg(long, value_name = "LEVEL", default_value = "warn", value_parser = ["info", "warn", "error"])]
    log_level: String,

    /// Print the version
    #[arg(short = 'v', long, action = clap::ArgAction::Version)]
    version: (),

    #[command(flatten)]
    _needless: Needless,

    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

/// Options for limits that the twin does not have.
#[derive(clap::Args)]
#[command(next_help_heading = "Accepted, with no effect")]
struct Needless {
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    check_device_heap: Option<Answer>,
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    check_cann_heap: Option<Answer>,
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    check_cross_npu_races: Option<Answer>,
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    full_backtrace: Option<Answer>,
    #[arg(long, value_name = "MODE")]
    demangle: Option<String>,
    #[arg(long, value_name = "MB")]
    cache_size: Option<u32>,
    #[arg(long, value_name = "MB")]
    max_debuglog_size: Option<u32>,
    #[arg(long, value_name = "BYTES")]
    padding: Option<u32>,
    #[arg(long, value_name = "UNIT")]
    trace_non_default_spr_reg: Option<String>,
}

impl Args {
    /// Unless `--` comes before the program, our options may follow it too, as in `mssanitizer ./demo --tool=racecheck`.
    fn with_later_options(self) -> Self {
        let all: Vec<_> = env::args_os().skip(2).collect();
        let mut ours = all[..all.len().saturating_sub(self.program.len())].to_vec();
        if ours.last().is_some_and(|word| word == "--") {
            return self;
        }
        let command = <Self as clap::Args>::augment_args(clap::Command::new("mssanitizer").no_binary_name(true));
        let is_option = |name: &str| {
            name == "-t"
                || command.get_arguments().any(|arg| arg.get_long() == Some(name.strip_prefix("--").unwrap_or("-")))
        };
        let (mut theirs, mut words) = (Vec::new(), self.program.into_iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            if is_option(text.split('=').next().unwrap_or_default()) {
                ours.push(word);
                ours.extend((!text.contains('=')).then(|| words.next()).flatten());
            } else {
                theirs.push(word);
            }
        }
        let matches = command.get_matches_from([ours, vec!["--".into()], theirs].concat());
        clap::FromArgMatches::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    /// An option of a tool turns that tool on.
    fn tools(&self) -> Vec<Tool> {
        let is_on = |tool: &Tool| {
            let options = match tool {
                Tool::Memcheck => [self.leak_check, self.check_unused_memory],
                Tool::Racecheck => [self.check_dcci, None],
                _ => [None; 2],
            };
            self.tools.contains(tool) || options.contains(&Some(Answer::Yes))
        };
        let tools: Vec<_> = <Tool as clap::ValueEnum>::value_variants().iter().copied().filter(is_on).collect();
        if tools.is_empty() { vec![Tool::Memcheck] } else { tools }
    }

    fn wants(&self, code: Code) -> bool {
        let has = |tool| self.tools().contains(&tool);
        match (code, code.check()) {
            (Code::GmLeak, _) => self.leak_check == Some(Answer::Yes),
            (Code::GmUnused, _) => self.check_unused_memory == Some(Answer::Yes),
            (Code::StaleCache, _) => self.check_dcci == Some(Answer::Yes),
            (Code::CoreOverlap, _) => has(Tool::Memcheck) || has(Tool::Racecheck),
            (Code::TensorInvalid, _) => has(Tool::Memcheck) || has(Tool::Initcheck),
            (Code::WriteUnread | Code::IntegerOverflow, _) => false,
            (_, Some(Check::Race)) => has(Tool::Racecheck),
            (_, Some(Check::Init)) => has(Tool::Initcheck),
            (_, Some(Check::Sync)) => has(Tool::Synccheck),
            (_, Some(_)) => has(Tool::Memcheck),
            (_, None) => true,
        }
    }

    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = Settings::inherited()?;
        let (wanted, unwanted): (Vec<_>, Vec<_>) = Code::ALL.iter().partition(|&&code| self.wants(code));
        let is_needed = |check: &Check| wanted.iter().any(|code: &Code| code.check() == Some(*check));
        settings.checks = Some(Check::ALL.into_iter().filter(is_needed).collect());
        settings.allow.extend(unwanted);
        let names = self.tools().into_iter().filter_map(|tool| clap::ValueEnum::to_possible_value(&tool));
        settings.partly_unused = true;
        settings.scope = Scope {
            kernel_name: self.kernel_name.clone(),
            core_index: self.block_id,
            errors_only: self.log_level == "error",
            // Each kernel gets a verdict.
            per_kernel: true,
        };
        settings.mssanitizer = Some(MsSanitizer {
            tools: names.map(|name| name.get_name().to_owned()).collect::<Vec<_>>().join(", "),
            log_file: self.log_file.as_ref().map(path::absolute).transpose()?,
        });
        Ok(settings)
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let args = args.with_later_options();
    let mut settings = args.settings()?;
    let program = PathBuf::from(&args.program[0]);
    claim_reports(args.log_file.as_deref(), std::slice::from_ref(&program))?;
    if let Some(log) = &args.log_file {
        Kind::Report.write(log, "")?;
    }
    let folder = tempfile::tempdir()?;
    // An earlier run's report would pass for a sign that this program uses the twin.
    claim_reports(settings.report_path.as_deref(), &[])?;
    let report = settings.report_path.get_or_insert(folder.path().join("report.json")).clone();
    // As in the vendor's tool, a program in the working folder needs no `./`.
    let mut command = Command::new(if program.is_file() { path::absolute(&program)? } else { program.clone() });
    pass_settings(command.args(&args.program[1..]), &settings)?;
    let status = command.status().with_context(|| format!("cannot run {}", program.display()))?;
    anyhow::ensure!(
        report.exists() || !status.success(),
        "nothing was checked: {} does not use the twin; build it after `eval \"$(asctwin env)\"`",
        program.display()
    );
    Ok(ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(3) as u8))
}
