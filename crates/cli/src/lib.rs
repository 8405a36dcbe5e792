//! The command line: one file for each subcommand, under `commands`.

#[macro_use]
extern crate asctwin_console;

mod args;
mod check_args;
mod commands;
mod last_run;
mod operator_args;
mod operator_run;
mod series;
mod target;
mod tolerance_args;
mod value_args;

use std::process::ExitCode;

pub use asctwin_model::Unit;
pub use asctwin_toolchain::{Bundle, Calls, Tree};
use clap::Parser;

/// The exit status for wrong usage, unreadable input and source that does not compile.
const BAD_INPUT: u8 = 2;

/// Runs, checks, debugs and profiles Ascend C kernels on a CPU
#[derive(Parser)]
#[command(name = "asctwin", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

pub fn main(bundle: &'static Bundle) -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    commands::debug::respell(&mut words);
    let status = match Cli::try_parse_from(words) {
        Ok(cli) => cli.command.run(bundle).unwrap_or_else(|error| {
            eprintln!("error: {error:#}");
            ExitCode::from(BAD_INPUT)
        }),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => {
            asctwin_console::check(asctwin_console::STANDARD_OUTPUT, help.print());
            ExitCode::SUCCESS
        }
    };
    if asctwin_console::finish() { status } else { ExitCode::from(BAD_INPUT) }
}
