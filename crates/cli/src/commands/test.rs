mod summary;

use std::env;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use asctwin_compare::counted;
use asctwin_files::Kind;
use asctwin_operator::Overrule;
use asctwin_operator::suite::{
    Assignment, CaseResult, Changes, Found, Outcome, Pattern, Runner, Supervisor, Tested, junit,
};
use asctwin_toolchain::{Bundle, Toolchain};
use serde_json::json;

use crate::args::{BuildArgs, RunArgs, refuse_flags};
use crate::series::{Shard, command_line, own_arguments, progress_bar, recording_flags, run_settings};
use crate::tolerance_args::ToleranceArgs;

/// The flags that the command to repeat a case leaves out.
const OWN_FLAGS: [&str; 6] = ["--only", "--case", "--changed-since", "--shard", "--junit", "--json"];

/// Test every operator under a folder on the cases that it ships, or else on a short sweep
#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.short('t').help("How long one kernel or golden function may take [default: 120]")))]
#[command(mut_arg("jobs", |jobs| jobs.help("How many operators run at once [default: one for each host thread, up to 8]")))]
#[command(after_help = "Exit status: 0 nothing is wrong, 1 an operator is wrong, \
                        2 bad input, no build or a broken test, 4 the twin could not test an operator")]
pub struct Args {
    /// A library, a part of one, or one operator's project
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// Test only the operators with this name or in this folder under DIR; * and ? stand for anything
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', help_heading = "Choosing")]
    only: Vec<Pattern>,

    /// Leave these operators out
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', help_heading = "Choosing")]
    skip: Vec<Pattern>,

    /// Run only the cases with this name
    #[arg(long, value_name = "PATTERN", help_heading = "Choosing")]
    case: Vec<Pattern>,

    /// Leave out the cases in the folders of other chips, such as tests/st/arch35
    #[arg(long, help_heading = "Choosing")]
    own_cases: bool,

    /// Test only the operators that the changes since this git revision can affect
    #[arg(long, value_name = "REVISION", help_heading = "Choosing")]
    changed_since: Option<String>,

    /// Test only the Ith of N parts of the operators, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", help_heading = "Choosing")]
    shard: Shard,

    /// Skip a case whose tensors together have more elements
    #[arg(long, value_name = "N", default_value = "4194304", help_heading = "Choosing")]
    max_elements: usize,

    /// Write each case's result to this file, as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Testing")]
    junit: Option<PathBuf>,

    /// Stop an operator whose build and cases together take longer
    #[arg(long, value_name = "SECONDS", default_value = "1800", help_heading = "Testing")]
    operator_timeout: NonZeroU32,

    /// The seed of generated values
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Testing")]
    seed: u64,

    /// Makes this the process of one operator
    #[arg(long, hide = true)]
    assignment: Option<String>,

    #[command(flatten)]
    tolerance: ToleranceArgs,

    #[command(flatten)]
    build: BuildArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    let settings = args.run.settings(args.build.chip());
    if let Some(assignment) = &args.assignment {
        let runner = Runner {
            assignment: &serde_json::from_str(assignment)?,
            cases: &args.case,
            borrows: !args.own_cases,
            seed: args.seed,
            overrides: args.tolerance.overrides(),
            settings: run_settings(&settings),
            most_elements: args.max_elements,
        };
        let overrule = Overrule { auto_sync: args.build.auto_sync(), timeout: settings.timeout, ..Overrule::default() };
        return runner.run(&Toolchain::new(bundle)?, args.build.options(), overrule).map(|()| ExitCode::SUCCESS);
    }
    refuse_flags(&recording_flags(&settings), "`asctwin test` writes --junit or --json")?;
    args.run.claim_reports(args.junit.as_deref(), &[])?;

    let operators = choose(&args)?;
    let mut tested = test(&args, &operators, &Toolchain::new(bundle)?)?;
    if !args.case.is_empty() && !tested.is_empty() {
        tested.retain(|operator| !operator.cases.is_empty());
        ensure!(!tested.is_empty(), "--case: no case has such a name");
    }
    summary::show(&tested, repeat_command);
    if let Some(path) = &args.junit {
        Kind::Report.write(path, junit(&tested, repeat_command))?;
    }
    if let Some(path) = &settings.report_path {
        let report = json!({ "schema": 1, "soc": args.build.chip().name, "tested_operators": tested });
        Kind::Report.write(path, format!("{report:#}\n"))?;
    }
    let has = |outcomes: &[Outcome]| tested.iter().any(|operator| outcomes.contains(&operator.outcome));
    let statuses: [(&[_], u8); 3] = [
        (&[Outcome::Wrong], 1),
        (&[Outcome::NotBuilt, Outcome::Broken], crate::BAD_INPUT),
        (&[Outcome::TwinLacks, Outcome::Skipped], 4),
    ];
    Ok(statuses.into_iter().find(|(outcomes, _)| has(outcomes)).map_or(0, |(_, status)| status).into())
}

/// Only `--changed-since` and `--shard` may leave none: elsewhere that is a slip, and would pass for a success.
fn choose(args: &Args) -> Result<Vec<Found>> {
    let (chip, folder) = (args.build.chip(), args.folder.display());
    let mut operators = Found::under(&args.folder, chip)?;
    ensure!(!operators.is_empty(), "no source under {folder} defines an operator with OP_ADD");
    if let Some(idle) = args.only.iter().find(|pattern| !operators.iter().any(|it| it.matches(pattern))) {
        bail!("--only {idle}: no operator under {folder} has such a name or folder");
    }
    let is_among = |operator: &Found, patterns: &[Pattern]| patterns.iter().any(|pattern| operator.matches(pattern));
    operators.retain(|it| (args.only.is_empty() || is_among(it, &args.only)) && !is_among(it, &args.skip));
    ensure!(!operators.is_empty(), "--skip leaves no operator");
    let (mut operators, others): (Vec<_>, Vec<_>) = operators.into_iter().partition(|it| it.is_for(chip));
    ensure!(!operators.is_empty(), "none of these operators has an AddConfig for {}; --soc picks a chip", chip.family);
    if !others.is_empty() {
        println!("left out, with no AddConfig for {}: {}", chip.family, counted(others.len(), "operator"));
    }
    if let Some(revision) = &args.changed_since {
        let (changes, all) = (Changes::since(revision, &args.folder)?, operators.len());
        operators.retain(|operator| changes.reach(operator));
        println!("the changes since {revision} can affect {} of {}", operators.len(), counted(all, "operator"));
    }
    Ok(args.shard.of(&operators))
}

fn test(args: &Args, operators: &[Found], toolchain: &Toolchain) -> Result<Vec<Tested>> {
    let command = |assignment: &Assignment| {
        let mut command = Command::new(env::current_exe()?);
        command.args(["test", "--assignment", &serde_json::to_string(assignment)?]).args(env::args_os().skip(2));
        Ok(command)
    };
    let seconds = args.operator_timeout.get().into();
    let progress = progress_bar(operators.len())?;
    progress.enable_steady_tick(Duration::from_secs(1));
    let done = |tested: &Tested| {
        let line = format!("{}: {}, {:.1} s", tested.label, tested.outcome.words(), tested.seconds);
        progress.inc(1);
        // A CI job's log has no bar.
        if progress.is_hidden() {
            eprintln!("[{}/{}] {line}", progress.position(), operators.len());
        }
        progress.set_message(line);
    };
    let tested = Supervisor { toolchain, command: &command, jobs: args.run.base.jobs, seconds }.run(operators, &done);
    progress.finish_and_clear();
    tested
}

fn repeat_command(operator: &Tested, case: &CaseResult) -> String {
    let mut words = own_arguments(&OWN_FLAGS);
    words.extend(["--only".to_owned(), operator.op_type.clone()]);
    words.extend((!case.name.is_empty()).then(|| format!("--case={}", case.name)));
    command_line("test", words)
}
