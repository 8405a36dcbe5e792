use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use asctwin_compare::{Shape, Tensor, counted, dtype_name, read_any};
use asctwin_compat::commands::show_kernel_debug_data;
use asctwin_files::{Folder, Layout, files_under, take_turn};
use asctwin_model::CoreId;
use asctwin_provenance::dump::{Dumped, Index};
use asctwin_settings::job::{Buffer, Job};

use crate::last_run::LastRun;
use crate::value_args::DUMP_FOLDER;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Bin,
    Npy,
    Txt,
}

/// List or export the tensors of the last run: an operator's own, and those of --dump-all-tensor
#[derive(clap::Args)]
pub struct Args {
    /// Read a device's dump file, or a folder of them, as show-kernel-debug-data does
    #[arg(value_name = "BIN_OR_DIR", conflicts_with_all = ["tensor", "format", "cores", "iteration", "from"])]
    device_files: Option<PathBuf>,

    /// Where their contents go
    #[arg(value_name = "OUT_DIR", conflicts_with = "output")]
    device_output: Option<PathBuf>,

    /// Export these: a tensor's name, a call such as Add, a line such as add.asc:31, input, output or all [default: list them]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tensor: Vec<String>,

    #[arg(long, default_value = "npy")]
    format: Format,

    /// Only those of these cores, such as aiv0,aiv4-7
    #[arg(long, value_name = "CORES", value_delimiter = ',', value_parser = CoreId::range)]
    cores: Vec<Vec<CoreId>>,

    /// Only those of this iteration, counted from 0
    #[arg(long, value_name = "N")]
    iteration: Option<u64>,

    /// The folder of a dump, or the work folder of `asctwin kernel` [default: those of the last run from here]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,

    /// Where the files go [default: asctwin-dump/export]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

static EXPORTS: Layout = Layout { name: "export", index: None, listed: exports_in };

/// A name such as `input_x.bin` is common among users' own files, so it tells only in the folder that is ours by name.
fn exports_in(folder: &Path) -> Vec<PathBuf> {
    let is_export = |file: &PathBuf| {
        let name = file.to_string_lossy();
        ["_launch", "_line", "_iteration"].iter().all(|part| name.contains(part))
            || folder.ends_with(usual_folder()) && ["input_", "output_"].iter().any(|role| name.starts_with(role))
    };
    files_under(folder, "", 1).into_iter().filter(is_export).collect()
}

fn usual_folder() -> PathBuf {
    Path::new(DUMP_FOLDER).join("export")
}

/// An input or output of an operator.
struct Whole {
    buffer: Buffer,
    role: &'static str,
    path: PathBuf,
}

/// What a run has left.
struct Saved<'a> {
    wholes: Vec<Whole>,
    results: Vec<&'a Dumped>,
    dump_folder: PathBuf,
}

fn find_run(from: Option<PathBuf>) -> anyhow::Result<LastRun> {
    let run = match from {
        Some(folder) if folder.join("cpu/job.json").exists() => {
            LastRun { dump: None, job: Some(folder.join("cpu/job.json")) }
        }
        Some(folder) => LastRun { dump: Some(folder), job: None },
        None => LastRun::recall(),
    };
    if run.dump.is_some() || run.job.is_some() {
        return Ok(run);
    }
    ensure!(
        Path::new(DUMP_FOLDER).is_dir(),
        "no run from this folder has saved tensors; run with --dump-all-tensor first"
    );
    Ok(LastRun { dump: Some(DUMP_FOLDER.into()), job: None })
}

fn wholes_of(job: &Path) -> anyhow::Result<Vec<Whole>> {
    let read = || anyhow::Ok(serde_json::from_slice::<Job>(&fs::read(job)?)?);
    let Job { buffers, outputs, .. } = read().with_context(|| format!("cannot read {}", job.display()))?;
    let inputs = buffers.iter().filter_map(|buffer| Some((buffer, "input", buffer.contents.clone()?)));
    let outputs = outputs.into_iter().filter_map(|output| Some((buffers.get(output.buffer)?, "output", output.path)));
    let existing = inputs.chain(outputs).filter(|(_, _, path)| path.exists());
    Ok(existing.map(|(buffer, role, path)| Whole { buffer: buffer.clone(), role, path }).collect())
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if let Some(input) = args.device_files {
        let output = args.device_output.or(args.output).unwrap_or_else(|| ".".into());
        return show_kernel_debug_data::run(show_kernel_debug_data::Args { input, output });
    }
    let LastRun { dump, job } = find_run(args.from.take())?;
    let index = dump.as_deref().map(Index::read).transpose()?;
    let cores: Vec<_> = args.cores.iter().flatten().map(CoreId::to_string).collect();
    let is_wanted = |dumped: &&Dumped| {
        (cores.is_empty() || cores.contains(&dumped.call.core))
            && args.iteration.is_none_or(|only| only == dumped.call.iteration)
    };
    let saved = Saved {
        wholes: job.as_deref().map(wholes_of).transpose()?.unwrap_or_default(),
        results: index.iter().flat_map(|index| &index.tensors).filter(is_wanted).collect(),
        dump_folder: dump.unwrap_or_default(),
    };
    let mut text = if args.tensor.is_empty() { list(&saved)? } else { export(&saved, &args)? };
    if let Some(left_out @ 1..) = index.as_ref().map(|index| index.left_out as usize) {
        writeln!(text, "the run left out {}; --dump-limit gives more room", counted(left_out, "result"))?;
    }
    print!("{text}");
    Ok(ExitCode::SUCCESS)
}

/// One row for each call.
fn list(saved: &Saved) -> anyhow::Result<String> {
    let mut rows = Vec::<(&Dumped, usize)>::new();
    let key = |one: &Dumped| (one.call.line, one.call.file.clone(), one.call.api.clone(), one.name.clone());
    for &tensor in &saved.results {
        match rows.iter_mut().find(|(known, _)| known.call.line == tensor.call.line && key(known) == key(tensor)) {
            Some((_, count)) => *count += 1,
            None => rows.push((tensor, 1)),
        }
    }
    let mut text = format!("{:<20} {:<14} {:<20} {:>6}  line\n", "tensor", "call", "type", "saved");
    for Whole { buffer, role, .. } in &saved.wholes {
        let kind = format!("{} {:?}", dtype_name(buffer.dtype), buffer.shape);
        writeln!(text, "{:<20} {role:<14} {kind:<20} {:>6}", buffer.name, 1)?;
    }
    for (Dumped { name, dtype, shape, call, .. }, count) in rows {
        let kind = format!("{dtype} {shape:?}");
        writeln!(text, "{:<20} {:<14} {kind:<20} {count:>6}  {}:{}", variable(name), call.api, call.file, call.line)?;
    }
    Ok(text)
}

/// `this->yGm[offset]` gives `yGm`.
fn variable(expression: &str) -> &str {
    let unindexed = expression.split('[').next().unwrap_or_default();
    unindexed.trim_start_matches("this->").split('.').next().unwrap_or_default().trim()
}

fn is_called(tensor: &Dumped, name: &str) -> bool {
    let call = &tensor.call;
    let is_line = |(file, line): (&str, &str)| Path::new(&call.file).ends_with(file) && line.parse() == Ok(call.line);
    ["all", &tensor.name, variable(&tensor.name), &call.api].contains(&name)
        || name.rsplit_once(':').is_some_and(is_line)
}

fn export(saved: &Saved, args: &Args) -> anyhow::Result<String> {
    let names: Vec<_> = args.tensor.iter().map(|name| name.trim()).collect();
    let is_whole_called = |whole: &Whole, name: &str| ["all", whole.role, &whole.buffer.name].contains(&name);
    for name in &names {
        let is_known = saved.wholes.iter().any(|whole| is_whole_called(whole, name))
            || saved.results.iter().any(|tensor| is_called(tensor, name));
        ensure!(is_known, "the run saved no tensor `{name}`; it saved these:\n{}", list(saved)?.trim_end());
    }
    let folder = args.output.clone().unwrap_or_else(usual_folder);
    let draft = Folder::at(&folder, &EXPORTS)?.draft()?;
    let mut files = Vec::new();
    // Another run may be about to put its own in their place.
    let turn = saved.wholes.first().and_then(|whole| take_turn(whole.path.ancestors().nth(3)?).ok());
    for whole in saved.wholes.iter().filter(|whole| names.iter().any(|name| is_whole_called(whole, name))) {
        let Buffer { name, dtype, shape, .. } = &whole.buffer;
        // An output whose shape the kernel chose is shorter than its buffer.
        let row = read_any(&whole.path, Some(*dtype), None)?;
        let tensor = row.clone().reshaped(Shape(shape.clone())).unwrap_or(row);
        let stem = format!("{}_{name}", whole.role);
        files.push(write(&tensor, draft.path(), &stem, args.format)?);
    }
    drop(turn);
    for dumped in saved.results.iter().filter(|tensor| names.iter().any(|name| is_called(tensor, name))) {
        let Dumped { launch, call, .. } = dumped;
        let name = variable(&dumped.name).replace(|letter: char| !letter.is_alphanumeric(), "_");
        let saved_as = dumped.path.file_stem().unwrap_or_default().display();
        let stem =
            format!("{name}_launch{launch}_{}_{saved_as}_line{}_iteration{}", call.core, call.line, call.iteration);
        files.push(write(&dumped.load(&saved.dump_folder)?, draft.path(), &stem, args.format)?);
    }
    draft.publish(&files, |_| false)?;
    Ok(files.iter().map(|file| format!("{}\n", folder.join(file).display())).collect())
}

/// Gives the file's name.
fn write(tensor: &Tensor, folder: &Path, stem: &str, format: Format) -> anyhow::Result<PathBuf> {
    let name = format!("{stem}.{}", ["bin", "npy", "txt"][format as usize]);
    match format {
        Format::Txt => {
            fs::write(folder.join(&name), as_text(tensor)).with_context(|| format!("cannot write {name}"))?
        }
        Format::Bin | Format::Npy => asctwin_compare::write(&folder.join(&name), tensor)?,
    }
    Ok(name.into())
}

/// A line for each row, as `numpy.loadtxt` reads it.
fn as_text(tensor: &Tensor) -> String {
    let columns = if tensor.shape().len() > 1 { tensor.shape().last().copied().unwrap_or(1) } else { 1 };
    let separator = |index: usize| if (index + 1).is_multiple_of(columns) { "\n" } else { " " };
    (0..tensor.len()).map(|index| tensor.spell(index) + separator(index)).collect()
}
