//! A set of files to embed, written out as an `asctwin_toolchain::Tree` expression.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Result, watch};

#[derive(Default)]
pub struct Tree {
    files: BTreeMap<String, PathBuf>,
}

impl Tree {
    pub fn of_folder(folder: &Path) -> Result<Self> {
        watch(folder);
        let mut tree = Self::default();
        for entry in WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "__pycache__") {
            let entry = entry?;
            if entry.file_type().is_file() {
                tree.add(&entry.path().strip_prefix(folder)?.to_string_lossy(), entry.path().to_owned());
            }
        }
        Ok(tree)
    }

    pub fn add(&mut self, name: &str, path: PathBuf) {
        self.files.insert(name.to_owned(), path);
    }

    /// Adds a generated file, which is kept in `out_dir`.
    pub fn add_text(&mut self, name: &str, text: &str, out_dir: &Path) -> Result<()> {
        let path = out_dir.join(name.replace('/', "_"));
        fs::write(&path, text)?;
        self.add(name, path);
        Ok(())
    }

    pub fn add_if_absent(&mut self, name: &str, path: &Path) {
        self.files.entry(name.to_owned()).or_insert_with(|| path.to_owned());
    }

    pub fn remove(&mut self, name: &str) -> Option<PathBuf> {
        self.files.remove(name)
    }

    pub fn hash(&self) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        for (name, path) in &self.files {
            hasher.update(name.as_bytes()).update(blake3::hash(&fs::read(path)?).as_bytes());
        }
        Ok(hasher.finalize().to_hex()[..32].to_owned())
    }

    pub fn to_rust(&self) -> Result<String> {
        let mut files = String::new();
        for (name, path) in &self.files {
            writeln!(files, "({name:?}, include_bytes!({path:?})),")?;
        }
        Ok(format!("Tree {{ hash: {:?}, files: &[{files}] }}", self.hash()?))
    }
}
