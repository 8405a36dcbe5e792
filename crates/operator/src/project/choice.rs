//! The user's word on which sources make up an operator.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Every path is canonical.
#[derive(Clone, Debug, Default)]
pub struct SourceChoice {
    /// Host code, besides what is found.
    pub(crate) host: Vec<PathBuf>,
    /// The kernel's source in place of the one that is found, and those with device functions that it calls.
    pub(crate) kernel: Vec<PathBuf>,
    /// Files and folders.
    left_out: Vec<PathBuf>,
}

impl SourceChoice {
    pub fn new(host: &[PathBuf], kernel: &[PathBuf], left_out: &[PathBuf]) -> Result<Self> {
        let absolute = |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
        let all = |paths: &[PathBuf]| paths.iter().map(absolute).collect::<Result<Vec<_>>>();
        Ok(Self { host: all(host)?, kernel: all(kernel)?, left_out: all(left_out)? })
    }

    pub(super) fn allows(&self, source: &Path) -> bool {
        self.left_out.is_empty()
            || source.canonicalize().is_ok_and(|source| !self.left_out.iter().any(|path| source.starts_with(path)))
    }
}
