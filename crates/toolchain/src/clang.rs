//! Finds the C++ compiler and the linker.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::cache::Key;
use crate::error::At;
use crate::{Cache, Error, Result};

const OLDEST: u32 = 16;
const NEWEST_NAMED: u32 = 30;
/// The version that a message asks Debian for.
const PACKAGED: u32 = 19;
const VARIABLE: &str = "ASCTWIN_CLANG";

pub struct Clang {
    pub path: PathBuf,
    pub version: u32,
    /// LLVM's linker, which is several times quicker than the system's.
    pub lld: Option<PathBuf>,
    /// Changes when the compiler does.
    pub(crate) identity: String,
}

impl Clang {
    pub fn find(cache: &Cache) -> Result<Self> {
        let names: Vec<PathBuf> = match env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => vec![name.into()],
            None => {
                let versioned = (OLDEST..=NEWEST_NAMED).rev().map(|version| format!("clang++-{version}").into());
                ["clang++".into()].into_iter().chain(versioned).collect()
            }
        };
        let mut problem = format!("cannot find {}", names[0].display());
        for path in names.iter().filter_map(find_program) {
            let identity = Key::default().stamp(&path).finish();
            match major_version(&path, &identity, cache)? {
                Some(version) if version >= OLDEST => {
                    let lld = find_program(format!("ld.lld-{version}")).or_else(|| find_program("ld.lld"));
                    return Ok(Self { path, version, lld, identity });
                }
                Some(version) => problem = format!("{} is clang {version}", path.display()),
                None => problem = format!("{} is not a clang", path.display()),
            }
        }
        Err(Error::Setup {
            problem: format!("asctwin needs clang {OLDEST} or newer: {problem}"),
            remedy: format!("install one with `{}`, or set {VARIABLE} to its path", install_command(PACKAGED)),
        })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.arg("--driver-mode=g++");
        command
    }

    /// Fails if AddressSanitizer's library, which is packaged apart, is not where this clang would link it from.
    pub fn require_asan(&self) -> Result<()> {
        let plan = self.command().args(["-###", "-fsanitize=address", "/dev/null"]).output().at(&self.path)?;
        let plan = String::from_utf8_lossy(&plan.stderr);
        let mut libraries = plan.split('"').filter(|word| word.contains("libclang_rt.asan") && word.ends_with(".a"));
        if libraries.all(|library| Path::new(library).exists()) {
            return Ok(());
        }
        Err(Error::Setup {
            problem: format!(
                "AddressSanitizer needs the runtime library of clang {}, which is not installed",
                self.version
            ),
            remedy: format!("install it with `{}`", install_command(self.version)),
        })
    }

    pub fn link_command(&self) -> Command {
        let mut command = self.command();
        if let Some(lld) = &self.lld {
            command.arg(format!("--ld-path={}", lld.display()));
        }
        command
    }
}

/// The executable of that name on `PATH`, or at that path if the name has a slash.
pub fn find_program(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    let is_program =
        |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    if name.components().count() > 1 {
        return std::path::absolute(name).ok().filter(|path| is_program(path));
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| is_program(path))
}

/// Asked once for each compiler: starting one takes longer than a whole cached run.
fn major_version(path: &Path, identity: &str, cache: &Cache) -> Result<Option<u32>> {
    let entry = cache.entry("clang", identity, |folder| {
        let output = Command::new(path).arg("--version").output().at(path)?;
        if !output.status.success() {
            return Err(Error::Input { path: path.to_owned(), problem: "`--version` failed".into() });
        }
        fs::write(folder.join("version"), output.stdout).at(folder)
    })?;
    let text = fs::read_to_string(entry.join("version")).at(&entry)?;
    Ok(text.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok()))
}

fn install_command(version: u32) -> String {
    let debian = format!("sudo apt-get install clang-{version} lld-{version} libclang-rt-{version}-dev g++");
    [
        ("apt-get", debian.as_str()),
        ("dnf", "sudo dnf install clang lld compiler-rt gcc-c++"),
        ("zypper", "sudo zypper install clang lld gcc-c++"),
        ("pacman", "sudo pacman -S clang lld compiler-rt gcc"),
    ]
    .into_iter()
    .find_map(|(manager, command)| find_program(manager).map(|_| command))
    .unwrap_or("conda install -c conda-forge clangxx lld compiler-rt")
    .to_owned()
}
