//! What the commands that make many runs share.

use std::env;

use anyhow::Result;
use asctwin_settings::Settings;
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::given;

/// How long a kernel or a reference may take, unless the user says.
pub const RUN_SECONDS: f64 = 120.0;

/// One of several equal parts, counted from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    part: usize,
    parts: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(part, parts)| part.trim().parse().ok().zip(parts.trim().parse().ok()));
        let numbers = numbers.filter(|(part, parts)| (1..=*parts).contains(part));
        numbers.map(|(part, parts)| Self { part, parts }).ok_or("write I/N with I from 1 to N, as in 2/4")
    }
}

impl Shard {
    pub fn of<T: Clone>(self, all: &[T]) -> Vec<T> {
        all.iter().skip(self.part - 1).step_by(self.parts).cloned().collect()
    }
}

/// Those that were given, of the flags that record one launch.
pub fn recording_flags(Settings { sarif_path, memory_log, npuchk, values, .. }: &Settings) -> Vec<&'static str> {
    given([
        ("--sarif", sarif_path.is_some()),
        ("--memory-log", memory_log.is_some()),
        ("--npuchk", *npuchk),
        ("--precision", values.precision),
        ("--trace-element", values.trace.is_some()),
        ("--dump-all-tensor", values.dump.is_some()),
    ])
}

/// Those of each run in the series.
pub fn run_settings(settings: &Settings) -> Settings {
    Settings { report_path: None, timeout: settings.timeout.or(Some(RUN_SECONDS)), ..settings.clone() }
}

/// It shows on a terminal only.
pub fn progress_bar(steps: usize) -> Result<ProgressBar> {
    Ok(ProgressBar::new(steps as u64).with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {eta} {msg}")?))
}

/// Our own arguments after the subcommand, without these flags, which have one value each.
pub fn own_arguments(without: &[&str]) -> Vec<String> {
    let mut words = Vec::new();
    let mut given = env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = given.next() {
        match word.split_once('=') {
            Some((flag, _)) if without.contains(&flag) => {}
            None if without.contains(&word.as_str()) => drop(given.next()),
            _ => words.push(word),
        }
    }
    words
}

/// A line for a shell.
pub fn command_line(subcommand: &str, arguments: Vec<String>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./=,:".contains(it));
    let quoted =
        |word: String| if is_plain(&word) { word } else { shlex::try_quote(&word).map_or(word.clone(), String::from) };
    format!("asctwin {subcommand} {}", arguments.into_iter().map(quoted).collect::<Vec<_>>().join(" "))
}
