use std::fmt::Write as _;
use std::process::ExitCode;

use asctwin_model::Code;
use asctwin_report::alias;

use crate::check_args::{Codes, parse_codes};

/// The manual's page is the one source: a section for each code, with its prose and then its example as a diff.
const PAGE: &str = include_str!("../../../../docs/findings.md");
const KERNEL_NOTE: &str =
    "Two cores run this. `x` and `y` are each core's own 256 floats of global memory; both see `shared`.";

/// Say what a finding means, with a faulty and a mended kernel
#[derive(clap::Args)]
pub struct Args {
    /// One of our codes, such as race-raw, or one of npu_check's names, such as ErrorSync2 [default: list them]
    #[arg(value_parser = parse_codes)]
    code: Option<Codes>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = match args.code {
        Some(Codes(codes)) => codes.into_iter().map(explanation).collect::<Result<Vec<_>, _>>()?.join("\n"),
        None => list()?,
    };
    print!("{text}");
    Ok(ExitCode::SUCCESS)
}

/// The prose, and the example from its fence's label on.
fn section(code: Code) -> (&'static str, Option<&'static str>) {
    let mut sections = PAGE.split("\n## ").filter_map(|section| section.strip_prefix(code.name())?.strip_prefix('\n'));
    let mut parts = sections.next().unwrap_or_default().split("```");
    (parts.next().unwrap_or_default().trim(), parts.next())
}

/// The first clause of a code's explanation.
pub fn gist(code: Code) -> String {
    let prose = section(code).0.replace('\n', " ");
    let clause = prose.split_inclusive(['.', ':']).next().unwrap_or_default();
    clause.trim_end_matches(['.', ':']).to_owned()
}

fn list() -> anyhow::Result<String> {
    let mut text = format!("{:<24}{:<10}npu_check\n", "code", "check");
    for code in Code::ALL {
        let check = code.check().map_or("always", |check| check.name());
        writeln!(text, "{:<24}{check:<10}{}", code.name(), alias(*code).unwrap_or("-"))?;
    }
    Ok(text)
}

fn explanation(code: Code) -> anyhow::Result<String> {
    let (prose, example) = section(code);
    let alias = alias(code).map(|name| format!(" (npu_check: {name})")).unwrap_or_default();
    let mut text = format!("{}{alias}\n\n{prose}\n", code.name());
    let Some((label, diff)) = example.and_then(|example| example.split_once('\n')) else { return Ok(text) };
    for (title, own) in [("Faulty", '-'), ("Mended", '+')] {
        writeln!(text, "\n{title}:\n")?;
        for line in diff.lines().filter(|line| line.starts_with([' ', own])) {
            writeln!(text, "  {} {}", if line.starts_with(own) { '>' } else { ' ' }, &line[1..])?;
        }
    }
    if label.ends_with("kernel") {
        writeln!(text, "\n{KERNEL_NOTE}")?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_is_explained() {
        for &code in Code::ALL {
            assert!(!section(code).0.is_empty(), "{}", code.name());
        }
    }
}
