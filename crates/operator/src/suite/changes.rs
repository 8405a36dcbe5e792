//! Which operators the files that have changed since a git revision can affect. In doubt, an operator is affected.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use asctwin_cxx::{directives, spell};

use super::Found;
use crate::project::dependencies_of;

const DOCUMENTS: [&str; 7] = ["md", "rst", "png", "jpg", "gif", "svg", "pdf"];
const CODE: [&str; 9] = ["h", "hpp", "hh", "inc", "cpp", "cc", "cxx", "c", "asc"];

pub struct Changes {
    /// The files that have changed, and those that include one.
    files: HashSet<PathBuf>,
    /// Whether one that has changed belongs to no operator, as shared code and build scripts do.
    reach_all: bool,
}

fn git(folder: &Path, words: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git").arg("-C").arg(folder).args(words).output().context("cannot run git")?;
    ensure!(output.status.success(), "git {}: {}", words[0], String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(output.stdout)
}

fn has_extension(file: &Path, among: &[&str]) -> bool {
    file.extension().is_some_and(|found| among.iter().any(|known| found == *known))
}

/// The files that include a file, by its name alone.
fn includers(files: Vec<PathBuf>) -> HashMap<OsString, Vec<PathBuf>> {
    let mut includers = HashMap::<_, Vec<_>>::new();
    for file in files.into_iter().filter(|file| has_extension(file, &CODE)) {
        for directive in directives(&fs::read(&file).unwrap_or_default()) {
            let Some(included) = directive.of(&["include"]).map(spell) else { continue };
            let name = included.rsplit('/').next().unwrap_or_default().trim_matches(['"', '<', '>', ' ']);
            includers.entry(name.into()).or_default().push(file.clone());
        }
    }
    includers
}

impl Changes {
    /// Edits that are not committed count, and so do new files that git does not ignore.
    pub fn since(revision: &str, folder: &Path) -> Result<Self> {
        let top = git(folder, &["rev-parse", "--show-toplevel"])?;
        let top = Path::new(OsStr::from_bytes(top.trim_ascii_end())).canonicalize()?;
        let listed = |words: &[&str]| -> Result<Vec<_>> {
            let names = git(&top, words)?;
            let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
            Ok(names.map(|name| top.join(OsStr::from_bytes(name))).collect())
        };
        let mut waiting = listed(&["diff", "--name-only", "-z", "--no-renames", "--end-of-options", revision, "--"])?;
        let is_in_operator = |file: &PathBuf| {
            file.ancestors().any(|folder| ["op_host", "op_kernel"].iter().any(|part| folder.join(part).is_dir()))
        };
        // Other new files are such as the logs of the CI job that runs this.
        let new = listed(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        waiting.extend(new.into_iter().filter(|file| is_in_operator(file) || has_extension(file, &CODE)));
        waiting.retain(|file| !has_extension(file, &DOCUMENTS));
        let reach_all = !waiting.iter().all(is_in_operator);

        let mut files = HashSet::new();
        if !reach_all && !waiting.is_empty() {
            let mut includers = includers(listed(&["ls-files", "-z"])?);
            while let Some(file) = waiting.pop() {
                waiting.extend(file.file_name().and_then(|name| includers.remove(name)).into_iter().flatten());
                files.insert(file);
            }
        }
        Ok(Self { files, reach_all })
    }

    pub fn reach(&self, operator: &Found) -> bool {
        let holds_one = |folder: &PathBuf| self.files.iter().any(|file| file.starts_with(folder));
        let needs_one = || !self.files.is_empty() && dependencies_of(&operator.root).iter().any(holds_one);
        self.reach_all || holds_one(&operator.root) || needs_one()
    }
}
