//! Builds the runtime, a `cdylib` that cargo cannot name as a dependency, with a cargo of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, watch};

pub const FILE_NAME: &str = "libasctwin_runtime.so";

/// Crates that run in the command and never in the user's program.
const NOT_IN_RUNTIME: [&str; 4] = ["asctwin", "cli", "operator", "toolchain"];

/// The folders of the crates that the runtime is made from, in order.
pub fn crates(workspace: &Path) -> Result<Vec<PathBuf>> {
    let mut folders =
        fs::read_dir(workspace.join("crates"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| !NOT_IN_RUNTIME.iter().any(|name| folder.ends_with(name)));
    folders.sort();
    Ok(folders)
}

pub fn build(workspace: &Path, out_dir: &Path) -> Result<PathBuf> {
    watch(&workspace.join("Cargo.toml"));
    watch(&workspace.join("Cargo.lock"));
    crates(workspace)?.iter().for_each(|folder| watch(folder));

    let profile = if env::var("PROFILE")? == "release" { "runtime" } else { "runtime-dev" };
    let target = env::var("TARGET")?;
    // OUT_DIR is <profile>/build/<package>/out. Above it, builds, tests and clippy share one copy.
    let target_dir = out_dir.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("runtime");
    // The user's line is found by walking frame pointers through the runtime.
    let mut flags = vec!["-Cforce-frame-pointers=yes"];
    let outer_flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    flags.extend(outer_flags.split_terminator('\x1f'));

    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--quiet", "--package", "asctwin-runtime", "--profile", profile, "--target", &target])
        .arg("--target-dir")
        .arg(&target_dir)
        .current_dir(workspace)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .status()?;
    if !status.success() {
        return Err("the runtime did not build".into());
    }
    Ok(target_dir.join(target).join(profile).join(FILE_NAME))
}
