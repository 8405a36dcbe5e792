//! Tests all operators under a folder, each on the cases that it ships, or else on a short sweep.
//!
//! Each operator gets a process of its own, in which a [`Runner`] writes a line for each result. The [`Supervisor`]
//! reads those when the process has ended, however that was.

mod changes;
mod outcome;
mod plugin;
mod runner;
mod shipped;
mod short_sweep;
mod supervisor;
mod ttk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asctwin_arch::Chip;
use asctwin_opdef::{family, snake_case};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

pub use self::changes::Changes;
pub use self::outcome::{CaseResult, Outcome, Tested, junit};
pub use self::runner::Runner;
pub use self::supervisor::{Assignment, Supervisor};
use crate::project::definitions_under;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    pub op_type: String,
    /// The folder that holds `op_host` and `op_kernel`.
    pub root: PathBuf,
    /// The same, from the folder that was searched.
    pub folder: PathBuf,
    /// The families of chips that its definition names. Empty if only running it would tell.
    families: Vec<String>,
    /// The other operators in `root`.
    siblings: Vec<String>,
    /// Its type, with its folder where another operator has that type too.
    label: String,
}

/// A name in which `*` and `?` stand for anything, and capitals do not matter.
#[derive(Clone, Debug)]
pub struct Pattern(WildMatch);

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        Self(WildMatch::new_case_insensitive(text.trim_end_matches('/')))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Found {
    /// In the same order on every machine.
    pub fn under(folder: &Path, chip: &Chip) -> Result<Vec<Self>> {
        let top = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        let definitions = definitions_under(&top, chip)?;
        let found = definitions.iter().map(|it| {
            let siblings = definitions.iter().filter(|other| other.root == it.root && other.op_type != it.op_type);
            let folder = it.root.strip_prefix(&top).unwrap_or(Path::new("")).to_owned();
            let has_namesake = definitions.iter().any(|other| other.op_type == it.op_type && other.root != it.root);
            let place = if has_namesake { format!(" ({})", folder.display()) } else { String::new() };
            Self {
                label: it.op_type.clone() + &place,
                op_type: it.op_type.clone(),
                root: it.root.clone(),
                folder,
                families: it.families.clone(),
                siblings: siblings.map(|other| other.op_type.clone()).collect(),
            }
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|it| (it.root.clone(), it.op_type.clone()));
        found.dedup_by_key(|it| (it.root.clone(), it.op_type.clone()));
        Ok(found)
    }

    pub fn is_for(&self, chip: &Chip) -> bool {
        self.families.is_empty() || self.families.contains(&family(chip))
    }

    /// By its type, the name of its kernel, or a folder that it is in.
    pub fn matches(&self, Pattern(pattern): &Pattern) -> bool {
        let folders = self.folder.ancestors().map(Path::as_os_str).chain(self.root.file_name());
        let folders = folders.map(|folder| folder.to_string_lossy().into_owned());
        folders.chain([self.op_type.clone(), snake_case(&self.op_type)]).any(|name| pattern.matches(&name))
    }

    /// Whether a case that names an operator is meant for another one beside this.
    fn is_sibling(&self, name: &str) -> bool {
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        self.siblings.iter().any(|sibling| plain(sibling) == plain(name))
    }
}
