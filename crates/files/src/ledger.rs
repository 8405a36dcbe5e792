//! The list of the files that asctwin has written in a folder, each with a checksum, so that one which the user has
//! changed since is the user's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// From the folder.
    pub name: PathBuf,
    pub bytes: u64,
    crc32: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    pub files: BTreeSet<Entry>,
}

impl Entry {
    /// `None` for anything but a regular file inside `root`.
    pub fn of(root: &Path, name: &Path) -> Option<Self> {
        let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
        let path = root.join(name);
        let bytes = path.symlink_metadata().ok().filter(|file| is_inside && file.is_file())?.len();
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path).ok()?);
        let mut checksum = crc32fast::Hasher::new();
        while let chunk @ [_, ..] = reader.fill_buf().ok()? {
            let length = chunk.len();
            checksum.update(chunk);
            reader.consume(length);
        }
        Some(Self { name: name.to_owned(), bytes, crc32: checksum.finalize() })
    }
}

impl Ledger {
    pub fn empty() -> Self {
        Self { version: 1, files: BTreeSet::new() }
    }

    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let unfinished = path.with_extension("new");
        fs::write(&unfinished, serde_json::to_vec(self)?)?;
        fs::rename(unfinished, path)
    }

    /// Whether the file is as it was written.
    pub fn vouches_for(&self, root: &Path, name: &Path) -> bool {
        Entry::of(root, name).is_some_and(|entry| self.files.contains(&entry))
    }
}
