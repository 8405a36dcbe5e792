//! Finds the cases that an operator ships.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asctwin_arch::Chip;
use asctwin_compare::Overrides;
use asctwin_opdef::Prototype;
use serde_json::{Map, Value};
use walkdir::WalkDir;

use super::{CaseResult, Found, Outcome, ttk};
use crate::case::Case;
use crate::project::is_for_other_chip;

/// Folders of sources and of what builds leave, whose JSON files look like cases.
const WITHOUT_CASES: [&str; 7] =
    ["op_host", "op_kernel", "build", "build_out", "debug_workspace", "third_party", "framework"];

pub struct Shipped {
    pub name: String,
    /// It is in another chip's folder, so this chip's code may well refuse it.
    pub is_borrowed: bool,
    /// The case, or why it cannot run.
    pub stated: Result<Stated, CaseResult>,
}

#[derive(Default)]
pub struct Stated {
    pub case: Case,
    /// For a TTK case, the name under which its Python functions are looked for first. It may be empty.
    pub op_name: Option<String>,
    /// What those get besides the operator's own attributes.
    pub keywords: Map<String, Value>,
    /// For each output tensor, how far it may be off.
    pub limits: Vec<Option<Overrides>>,
    /// The outputs that overwrite an input of another name, each by its place and with that name.
    pub overwrites: Vec<(usize, String)>,
}

/// Those of other operators inside `root` are left out.
pub fn files_of(root: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = match entry.depth() {
            1 if WITHOUT_CASES.contains(&&*name) => true,
            _ => ["op_host", "op_kernel"].iter().all(|part| entry.path().join(part).is_dir()),
        };
        entry.depth() == 0 || !(name.starts_with('.') || is_foreign)
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_wanted);
    let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<Result<Vec<_>, _>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

/// The case of a JSON file, if that is a case file and is not another operator's.
fn case_file(path: &Path, text: &str, operator: &Found, work: &Path) -> Option<Result<Stated, CaseResult>> {
    let has = |word: &str| text.contains(&format!("\"{word}\""));
    // The vendor's lists of binaries, and our own reports, have such keys too.
    if !has("op_type") || !has("inputs") && !has("params") || has("op_list") || has("schema") {
        return None;
    }
    match Case::read(path, None, Some(work)) {
        Ok(case) if case.op_type.as_ref().is_some_and(|name| operator.is_sibling(name)) => None,
        Ok(case) if case.bare.is_some() => {
            Some(Err(CaseResult::new(Outcome::Skipped, "it is a bare kernel's, which `asctwin kernel` runs")))
        }
        Ok(case) if case.op_type.as_ref() != Some(&operator.op_type) => {
            let problem = format!("its op_type is {}, not {}", case.op_type.unwrap_or_default(), operator.op_type);
            Some(Err(CaseResult::new(Outcome::Broken, &problem)))
        }
        Ok(case) => Some(Ok(Stated { case, ..Stated::default() })),
        Err(error) => Some(Err(CaseResult::of_error(error, Outcome::Broken))),
    }
}

/// Data scripts will write under `work`.
pub fn cases(
    files: &[PathBuf],
    operator: &Found,
    prototype: &Prototype,
    chip: &Chip,
    work: &Path,
) -> Result<Vec<Shipped>> {
    let mut cases = Vec::new();
    for (number, path) in files.iter().enumerate() {
        let is = |kind: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
        if !is("json") && !is("csv") {
            continue;
        }
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (text, inside) = (String::from_utf8_lossy(&bytes), path.strip_prefix(&operator.root)?);
        let is_borrowed =
            inside.parent().into_iter().flatten().any(|it| is_for_other_chip(&it.to_string_lossy(), chip));
        let whole = |stated| Shipped { name: inside.display().to_string(), is_borrowed, stated };
        if is("json") {
            cases.extend(case_file(path, &text, operator, &work.join(number.to_string())).map(whole));
            continue;
        }
        match ttk::rows(path, &text) {
            Ok(rows) => {
                cases.extend(rows.iter().filter(|row| !operator.is_sibling(row.op_name())).map(|row| Shipped {
                    name: row.name(),
                    is_borrowed,
                    stated: row.stated(prototype, chip),
                }))
            }
            Err(error) => cases.push(whole(Err(ttk::outcome_of(error)))),
        }
    }
    Ok(cases)
}
