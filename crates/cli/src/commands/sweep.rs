mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::Shape;
use asctwin_files::{Kind, claim_reports};
use asctwin_operator::sweep::{Record, Sweep, Trial, USUAL_SHAPE, junit};
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain};
use indicatif::ProgressStyle;
use serde_json::json;

use self::summary::summarise;
use crate::args::{BuildArgs, RunArgs, given, refuse_flags};
use crate::operator_args::{Opened, OperatorArgs, Purpose};
use crate::operator_run::report_obstacle;
use crate::series::{RUN_SECONDS, Shard, command_line, own_arguments, progress_bar, recording_flags, run_settings};
use crate::tolerance_args::ToleranceArgs;

/// The flags, each with one value, that the command to repeat a trial leaves out.
const OWN_FLAGS: [&str; 6] = ["--shape", "--dtype", "--junit", "--shard", "--max-elements", "--json"];

/// Run an operator over boundary shapes and its dtypes, and shrink a failure to a smallest shape
#[derive(clap::Args)]
#[command(mut_arg("timeout", |timeout| timeout.short('t')))]
#[command(mut_arg("jobs", |jobs| jobs.help("How many shapes run at once [default: one for each host thread]")))]
#[command(
    after_help = "Exit status: 0 no shape fails, 1 one does, 2 bad input, no build, or a dtype at which no shape runs"
)]
pub struct Args {
    #[command(flatten)]
    operator: OperatorArgs,

    /// Write each shape's result to this file, as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Sweeping")]
    junit: Option<PathBuf>,

    /// Run only the Ith of N parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", help_heading = "Sweeping")]
    shard: Shard,

    /// Leave out shapes that are larger than this, and than the case's own
    #[arg(long, value_name = "N", default_value = "1048576", help_heading = "Sweeping")]
    max_elements: usize,

    #[command(flatten)]
    tolerance: ToleranceArgs,

    #[command(flatten)]
    build: BuildArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    let settings = args.operator.ascendebug.adjust(args.run.settings(args.build.chip()));
    let flags = [recording_flags(&settings), given(args.operator.ascendebug.recording_flags())].concat();
    let refusal = refuse_flags(&flags, "a sweep writes --junit or --json, and `asctwin kernel` looks at one shape");
    claim_reports(args.run.base.report_path.iter().chain(&args.junit).map(PathBuf::as_path), &[])?;
    refusal?;
    sweep(&args, &Toolchain::new(bundle)?, settings).or_else(report_obstacle)
}

fn sweep(args: &Args, toolchain: &Toolchain, settings: Settings) -> Result<ExitCode> {
    let purpose = Purpose::Sweep(Shape(USUAL_SHAPE.to_vec()), RUN_SECONDS);
    let opened = args.operator.open(toolchain, &args.build, settings.timeout, purpose)?;
    args.run.claim_reports(args.junit.as_deref(), &opened.files)?;
    let Opened { operator, generator, reference, .. } = &opened;
    ensure!(
        operator.runs_own_tiling(),
        "a sweep needs the operator's own tiling function, to tell the kernel each shape"
    );
    args.operator.ascendebug.warn_of_unused_blocks(0);
    let case = args.operator.resized(&opened)?;
    let sweep = Sweep {
        operator,
        resizer: operator.resizer(&case, generator, args.operator.vary.as_deref())?,
        generator,
        reference: reference.as_ref(),
        overrides: args.tolerance.overrides(),
        settings: run_settings(&settings),
        most_elements: args.max_elements,
    };
    let dtypes =
        if args.operator.dtype.is_empty() { sweep.declared_dtypes()? } else { vec![args.operator.dtype.clone()] };
    ensure!(!dtypes.is_empty(), "every combination that the operator declares has a type that the twin lacks");
    let is_typed = case.parameters().flat_map(|it| &it.tensors).any(|tensor| tensor.dtype.is_some());
    ensure!(is_typed || dtypes.len() == 1 || case.golden_files() == 0, "give the --dtype that the golden data is for");
    let all = sweep.trials(&dtypes)?;
    let trials = args.shard.of(&all);

    let progress = progress_bar(trials.len())?;
    let show = |record: &Record| progress.set_message(format!("{} {}", record.trial.dtype_list(), record.trial.shape));
    let records = sweep.run(&trials, &|record| (show(record), progress.inc(1)).1)?;
    progress.set_style(ProgressStyle::with_template("shrinking: {msg}")?);
    let smallest = sweep.shrink(&records, &show)?;
    progress.finish_and_clear();

    let command = |trial: &Trial| {
        let case = sweep.resizer.resized(Some(&trial.shape), &trial.dtypes);
        let drops_golden = case.is_ok_and(|case| case.golden_files() < opened.case.golden_files());
        repeat_command(&opened, trial, drops_golden)
    };
    if let Some(path) = &args.junit {
        let new = smallest.iter().filter(|shrunk| records.iter().all(|record| record.trial != shrunk.trial));
        Kind::Report
            .write(path, junit(operator.op_type(), &records.iter().chain(new).cloned().collect::<Vec<_>>(), command))?;
    }
    if let Some(path) = &settings.report_path {
        let report = json!({ "schema": 1, "op_type": operator.op_type(), "trials": records, "smallest": smallest });
        Kind::Report.write(path, format!("{report:#}\n"))?;
    }
    summarise(&sweep, &records, &smallest, command);
    if records.len() < trials.len() {
        println!("{} more were not run, after so many timeouts", trials.len() - records.len());
    }
    for types in sweep.lacking_dtypes()?.iter().filter(|_| args.operator.dtype.is_empty()) {
        println!("not run, because the twin lacks one of the types: {types}");
    }
    if smallest.is_empty() {
        dtypes.iter().try_for_each(|dtypes| check_something_ran(&sweep, dtypes, &all, &records))?;
    }
    Ok(u8::from(!smallest.is_empty()).into())
}

/// Types at which every shape is refused have not been tested at all. A shard tries the other shards' shapes to tell.
fn check_something_ran(sweep: &Sweep, dtypes: &[DType], all: &[Trial], records: &[Record]) -> Result<()> {
    let mut own: Vec<_> = records.iter().filter(|record| record.trial.dtypes == dtypes).cloned().collect();
    let mut others = all.iter().filter(|it| it.dtypes == dtypes && records.iter().all(|record| record.trial != **it));
    while own.iter().all(|record| record.refusal().is_some()) {
        match (others.next(), own.last().and_then(|record| Some((&record.trial, record.refusal()?)))) {
            (Some(trial), _) => own.extend(sweep.run(std::slice::from_ref(trial), &|_| {})?),
            (None, Some((trial, reason))) => bail!(
                "no shape could run in {}; give a --shape and a --dtype that are taken. At {}, {reason}",
                trial.dtype_list(),
                trial.shape
            ),
            (None, None) => break,
        }
    }
    Ok(())
}

/// Our own command line, for `kernel` and one trial.
fn repeat_command(opened: &Opened, trial: &Trial, drops_golden: bool) -> String {
    let mut words = own_arguments(&OWN_FLAGS);
    let dims = |shape: &Shape| match shape.iter().map(usize::to_string).collect::<Vec<_>>().join(",") {
        none if none.is_empty() => "[]".to_owned(),
        dims => dims,
    };
    // Where some inputs have shapes of their own, --shape has to resize them all.
    if opened.filled.len() < opened.case.inputs.iter().filter(|input| !input.tensors.is_empty()).count() {
        for input in opened.case.inputs.iter().filter(|input| opened.filled.contains(&input.name)) {
            let shapes = input.tensors.iter().filter_map(|tensor| tensor.shape.as_ref());
            words.extend(shapes.flat_map(|shape| ["--input".to_owned(), format!("{}={}", input.name, dims(shape))]));
        }
    }
    words.extend(drops_golden.then(|| "--without-golden".to_owned()));
    words.extend(["--dtype".to_owned(), trial.dtype_list(), "--shape".to_owned(), dims(&trial.shape)]);
    command_line("kernel", words)
}
