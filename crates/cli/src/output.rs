//! Writes what a subcommand has to say, and keeps it off the user's own files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asctwin_operator::Protected;
use serde_json::Value;

pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses to write any of `outputs` over one of the user's own `inputs`.
pub fn protect_inputs<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[PathBuf]) -> Result<()> {
    let mut protected = Protected::default();
    protected.add(inputs.iter().cloned());
    outputs.into_iter().try_for_each(|output| protected.refuse_to_write(output))
}

/// Removes the report of an earlier run, which would pass for that of a run that did not get as far as writing one.
pub fn discard_old_report(path: &Path) {
    let is_report = |text: String| match serde_json::from_str::<Value>(&text) {
        Ok(document) => ["findings", "runs", "trials"].iter().any(|key| document[key].is_array()),
        Err(_) => text.starts_with("<?xml") && text.contains("<testsuites "),
    };
    if path.is_file() && fs::read_to_string(path).is_ok_and(is_report) {
        // A file that cannot be removed cannot be written either, which is reported then.
        drop(fs::remove_file(path));
    }
}
