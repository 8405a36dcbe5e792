//! End-to-end tests, which drive the `asctwin` binary. They share one executable, so that there is one link.
//!
//! `cargo test --test programs NAME` runs those whose name contains NAME. Programs under `tests/kernels` are found by
//! themselves (see `kernels`); for anything else, add a module here and list its tests.

#[macro_use]
mod support;

mod build_cache;
mod cube_pass;
mod debugger;
mod embedding;
mod explain;
mod kernels;
mod names;
mod numbers;
mod operator_verdicts;
mod operators;
mod own_files;
mod printing;
mod process;
mod profile;
mod projects;
mod running;
mod sanitizer;
mod schedule;
mod strength;
mod suite;
mod tiling;

use std::process::ExitCode;

fn main() -> ExitCode {
    let areas = [
        kernels::tests(),
        profile::tests(),
        operators::tests(),
        operator_verdicts::tests(),
        own_files::tests(),
        suite::tests(),
        debugger::tests(),
        tiling::tests(),
        strength::tests(),
        printing::tests(),
        process::tests(),
        embedding::tests(),
        build_cache::tests(),
        cube_pass::tests(),
        projects::tests(),
        running::tests(),
        explain::tests(),
        names::tests(),
        numbers::tests(),
        sanitizer::tests(),
        schedule::tests(),
    ];
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), areas.into_iter().flatten().collect()).exit_code()
}
