//! The folder that stands in for the vendor's toolkit, and the variables that lead a project's build to it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use asctwin_toolchain::{Installation, Scripts, Toolchain};

/// The vendor's commands that the environment provides, and the words that `asctwin` gets before their arguments.
const STAND_INS: &[(&str, &str)] = &[
    ("asctwin", ""),
    ("ascendebug", "ascendebug"),
    ("msopgen", "msopgen"),
    ("op_build", "op-build"),
    ("opc", "opc"),
    ("bisheng", "bisheng"), // the device's compiler
    ("msdebug", "debug -iex 'set prompt (msdebug) '"),
    ("mssanitizer", "mssanitizer"),
    ("msprof", "msprof"),
    ("msopprof", "msprof op"),
    ("ccec", "bisheng -x asc"),
    ("show_kernel_debug_data", "show-kernel-debug-data"),
];

const ROOT_VARIABLES: [&str; 6] = [
    "ASCEND_HOME_PATH",
    "ASCEND_HOME_DIR",
    "ASCEND_INSTALL_PATH",
    "ASCEND_TOOLKIT_HOME",
    "ASCEND_AICPU_PATH",
    "DDK_PATH",
];
const TOOLCHAIN_FILE: &str = "lib64/cmake/asctwin/toolchain.cmake";

pub fn own_binary() -> anyhow::Result<PathBuf> {
    std::env::current_exe().context("cannot tell where the asctwin binary is")
}

/// Writes or updates the folder that `ASCEND_HOME_PATH` names.
pub fn install(toolchain: &Toolchain) -> anyhow::Result<Installation> {
    let binary = own_binary()?;
    let installation = Installation::of_binary(&binary)?;
    let binary = quote(binary)?;
    let commands = STAND_INS.iter().map(|(name, words)| (*name, format!("#!/bin/sh\nexec {binary} {words} \"$@\"\n")));
    installation
        .update(toolchain, &Scripts { commands: commands.collect(), environment: exports(installation.root())? })?;
    Ok(installation)
}

/// As commands of the shell.
pub fn exports(root: &Path) -> anyhow::Result<String> {
    let mut script = String::new();
    for name in ROOT_VARIABLES {
        script += &format!("export {name}={}\n", quote(root)?);
    }
    script += &format!("export ASCEND_OPP_PATH={}\n", quote(root.join("opp"))?);
    script += &format!("export NPU_HOST_LIB={}\n", quote(root.join("lib64"))?);
    // The user's own toolchain file stays, and that of another asctwin does not.
    script += &format!(
        "case \"${{CMAKE_TOOLCHAIN_FILE-}}\" in ''|*/{TOOLCHAIN_FILE}) export CMAKE_TOOLCHAIN_FILE={} ;; esac\n",
        quote(root.join(TOOLCHAIN_FILE))?
    );
    for (name, folder) in [("PATH", "bin"), ("LD_LIBRARY_PATH", "lib64"), ("CMAKE_PREFIX_PATH", "lib64/cmake")] {
        let folder = quote(root.join(folder))?;
        script += &format!(
            "case \"${{{name}-}}:\" in {folder}:*) ;; *) export {name}={folder}\"${{{name}:+:${name}}}\" ;; esac\n"
        );
    }
    Ok(script)
}

pub fn quote(text: impl AsRef<Path>) -> anyhow::Result<String> {
    let text = text.as_ref();
    Ok(shlex::try_quote(text.to_str().with_context(|| format!("{} is not valid UTF-8", text.display()))?)?.into_owned())
}
