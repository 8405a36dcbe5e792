use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use asctwin_compare::counted;
use asctwin_model::Code;
use asctwin_report::frames_in_binary;
use walkdir::WalkDir;

use crate::npu_check::{LOG_SUFFIX, LoggedError, LoggedFrame, error_name, parse_log};

/// Says in a few words what a code means.
pub type Gist = fn(Code) -> String;

/// Sum up the logs of --npuchk, or of npu_check itself
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 the logs were read, whatever they hold; 2 there are none, or one cannot be read"
)]
pub struct Args {
    /// Logs, or folders to search for *_npuchk.log [default: the working folder]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,

    /// Where the programs that npu_check's own logs name are
    #[arg(long, value_name = "DIR", default_value = ".")]
    bin_dir: PathBuf,
}

pub fn run(args: Args, gist: Gist) -> anyhow::Result<ExitCode> {
    let logs = find_logs(if args.logs.is_empty() { vec![".".into()] } else { args.logs });
    ensure!(!logs.is_empty(), "there is no *{LOG_SUFFIX} here; `asctwin run --npuchk` writes them");
    let mut errors = Vec::<LoggedError>::new();
    for log in &logs {
        let bytes = fs::read(log).with_context(|| format!("cannot read {}", log.display()))?;
        ensure!(!bytes.contains(&0), "{} is not a log: it is binary, or UTF-16 text", log.display());
        for error in parse_log(&String::from_utf8_lossy(&bytes)) {
            if !errors.iter().any(|known| known.repeats(&error)) {
                errors.push(error);
            }
        }
    }
    if errors.is_empty() {
        eprintln!("asctwin: no errors in {}", counted(logs.len(), "log"));
    }
    print!("{}", summary(&errors, &args.bin_dir, gist)?);
    Ok(ExitCode::SUCCESS)
}

fn find_logs(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut logs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            logs.push(path);
            continue;
        }
        let files = WalkDir::new(path).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
        logs.extend(files.filter(|file| file.to_string_lossy().ends_with(LOG_SUFFIX)));
    }
    logs
}

fn summary(errors: &[LoggedError], bin_dir: &Path, gist: Gist) -> anyhow::Result<String> {
    let mut text = String::new();
    let mut counts = Vec::<(&str, usize)>::new();
    for error in errors {
        writeln!(text, "{}\nRule: {}\n{}", error.line, rule(&error.name, gist), error.call)?;
        for place in error.frames.iter().flat_map(|frame| places(frame, bin_dir)) {
            writeln!(text, "  {place}")?;
        }
        text.push('\n');
        match counts.iter_mut().find(|(name, _)| *name == error.name) {
            Some((_, count)) => *count += 1,
            None => counts.push((&error.name, 1)),
        }
    }
    if !counts.is_empty() {
        writeln!(text, "{0} ERROR STATISTICS {0}", "-".repeat(22))?;
    }
    for (name, count) in counts {
        writeln!(text, "{count}, {name}, {}", rule(name, gist))?;
    }
    Ok(text)
}

fn rule(name: &str, gist: Gist) -> String {
    let meanings: Vec<_> = Code::ALL.iter().filter(|&&code| error_name(code) == name).map(|&code| gist(code)).collect();
    if meanings.is_empty() { "an error that asctwin does not know".into() } else { meanings.join("; or ") }
}

fn places(frame: &LoggedFrame, bin_dir: &Path) -> Vec<String> {
    if let Some(place) = &frame.place {
        return vec![place.clone()];
    }
    let found = frames_in_binary(&bin_dir.join(&frame.binary), frame.offset);
    if found.is_empty() {
        return vec![format!("{}(+{:#x})", frame.binary, frame.offset)];
    }
    found.iter().map(|frame| format!("{} at {}:{}", frame.function, frame.file, frame.line)).collect()
}
