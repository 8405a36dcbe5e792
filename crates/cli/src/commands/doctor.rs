use std::fs;
use std::process::{Command, ExitCode, Stdio};

use anyhow::ensure;
use asctwin_settings::Settings;
use asctwin_toolchain::{BuildOptions, Bundle, Program, Toolchain, data_dir, find_program};

/// Say which tools were found, and try them on a small kernel
#[derive(clap::Args)]
pub struct Args {}

const TRIAL: &str = r#"#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __mix__(1, 2) void trial() {}
int main() { aclInit(nullptr); aclrtSetDevice(0); trial<<<1>>>(); return aclrtSynchronizeDevice(); }
"#;

/// What else is used: its name, a command that succeeds if it works, what it is for, and Debian's package.
const OPTIONAL: [(&str, &[&str], &str, &str); 4] = [
    ("cmake", &["cmake", "--version"], "CMake projects", "cmake"),
    ("make", &["make", "--version"], "CMake projects", "make"),
    ("gdb", &["gdb", "-nx", "--batch", "-ex", "python pass"], "`asctwin debug`, with its Python support", "gdb"),
    ("numpy", &["python3", "-c", "import numpy"], "references and data scripts in Python", "python3-numpy"),
];

pub fn run(_: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    let row = |name: &str, state: String| println!("{name:8} {state}");
    row("asctwin", format!("{} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH));
    for (name, command, purpose, package) in OPTIONAL {
        let works = || Command::new(command[0]).args(&command[1..]).output().is_ok_and(|run| run.status.success());
        match find_program(command[0]).filter(|_| works()) {
            Some(path) => row(name, path.display().to_string()),
            None => row(name, format!("missing; needed only for {purpose} (Debian's package is {package})")),
        }
    }

    let toolchain = Toolchain::new(bundle)?;
    let (clang, cache) = (toolchain.clang(), toolchain.cache());
    row("clang", format!("{}, version {}", clang.path.display(), clang.version));
    row("linker", clang.lld.as_ref().map_or("the system's; lld is quicker".into(), |lld| lld.display().to_string()));
    row(
        "asan",
        clang
            .require_asan()
            .map_or_else(|lack| lack.to_string().replace("\nhelp:", ";"), |()| "its library is there".into()),
    );
    row(
        "cache",
        format!("{}, {} of {} MB", cache.root().display(), cache.size_bytes() >> 20, cache.limit_bytes() >> 20),
    );
    row("data", data_dir()?.display().to_string());

    let folder = cache.scratch()?;
    let source = folder.path().join("trial.asc");
    fs::write(&source, TRIAL)?;
    let precompiles = toolchain.precompiles_for(&source, &BuildOptions::default())?;
    row("headers", if precompiles { "are precompiled" } else { "cannot be precompiled, so builds are slow" }.into());
    let program = toolchain.build(&[source], &BuildOptions::default())?;
    let outcome = Program::run_command(Command::new(program.path()).stdin(Stdio::null()), &Settings::default())?;
    ensure!(outcome.exit_code() == 0, "a small kernel was built, but did not run");
    row("trial", "a kernel was built and ran".into());
    Ok(ExitCode::SUCCESS)
}
