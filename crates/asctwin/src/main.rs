//! The binary: the command line, and the files that the build script gathered for it.

use std::process::ExitCode;

use asctwin_cli::{Bundle, Calls, Tree, Unit};

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

fn main() -> ExitCode {
    asctwin_cli::main(&BUNDLE)
}
