//! Cache entries that depend on files which only the compiler can list.
//!
//! The list is kept under the key of what is known beforehand. The entry is kept under that key and the state of each
//! listed file, so a changed header is a miss. So is a new file of the same name in a folder that is searched.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::cache::Key;
use crate::error::At;
use crate::{Cache, Result};

/// The most parts that the name of a header is taken to have.
const DEEPEST_NAME: usize = 6;

pub(crate) struct Inputs {
    /// Every file that was read, apart from those whose text is in the key.
    pub files: Vec<PathBuf>,
    /// Those in which they were looked for.
    pub folders: Vec<PathBuf>,
    /// Whether a file whose text is in the key changed meanwhile, or the files are not known.
    pub changed: bool,
}

impl Cache {
    pub(crate) fn get_derived(&self, kind: &str, key: &Key) -> Option<PathBuf> {
        let list = fs::read(self.get("inputs", &key.finish())?.join("list")).ok()?;
        self.get(kind, &with_stamps(key, &list))
    }

    pub(crate) fn derive(&self, kind: &str, key: &Key, fill: impl FnOnce(&Path) -> Result<Inputs>) -> Result<PathBuf> {
        if let Some(entry) = self.get_derived(kind, key) {
            return Ok(entry);
        }
        let _turn = self.take_turn(&key.finish());
        if let Some(entry) = self.get_derived(kind, key) {
            return Ok(entry);
        }
        let folder = self.scratch()?;
        let started = change_time(folder.path());
        let inputs = fill(folder.path())?;
        let is_newer = |file: &PathBuf| !file.starts_with(self.root()) && change_time(file) > started;
        if inputs.changed || inputs.files.iter().any(is_newer) {
            // It may mix old text with new, so it gets a name that no lookup produces.
            let name = Key::default().stamp(folder.path()).finish();
            return self.put(kind, &name, folder);
        }
        // A folder is told by the `/` at its end.
        let folders: BTreeSet<_> = inputs.folders.iter().map(|folder| Path::new(".").join(folder).join("")).collect();
        let list = Vec::from_iter(inputs.files.iter().chain(&folders).map(|path| path.as_os_str().as_bytes())).join(&0);
        let entry = self.put(kind, &with_stamps(key, &list), folder)?;
        if let Some(outdated) = self.get("inputs", &key.finish()) {
            self.remove(&outdated)?;
        }
        self.entry("inputs", &key.finish(), |folder| fs::write(folder.join("list"), &list).at(folder))?;
        Ok(entry)
    }
}

fn with_stamps(key: &Key, list: &[u8]) -> String {
    let paths = list.split(|&byte| byte == 0).map(OsStr::from_bytes);
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.as_bytes().ends_with(b"/"));
    let mut key = key.clone();
    for file in &files {
        key.stamp(Path::new(file));
    }
    let parts: HashSet<_> = files.iter().flat_map(Path::new).collect();
    let names: HashSet<_> = files.iter().filter_map(|file| Path::new(file).file_name()).collect();
    for folder in folders {
        let walk = WalkDir::new(folder).min_depth(1).max_depth(DEEPEST_NAME).follow_links(true).into_iter();
        let entries = walk.filter_entry(|entry| parts.contains(entry.file_name())).flatten();
        let namesakes = entries.filter(|entry| entry.file_type().is_file() && names.contains(entry.file_name()));
        key.words(BTreeSet::from_iter(namesakes.map(walkdir::DirEntry::into_path)));
    }
    key.finish()
}

fn change_time(path: &Path) -> Option<(i64, i64)> {
    path.metadata().ok().map(|file| (file.ctime(), file.ctime_nsec()))
}

/// The flags that make clang list what it reads in `file`, for [`read_dependencies`].
pub(crate) fn dependency_flags(file: &Path) -> [&OsStr; 5] {
    ["-MD".as_ref(), "-MT".as_ref(), "target".as_ref(), "-MF".as_ref(), file.as_os_str()]
}

pub(crate) fn read_dependencies(file: &Path) -> Result<Vec<PathBuf>> {
    let text = fs::read(file).at(file)?;
    let mut names = vec![Vec::new()];
    let mut rest = text.strip_prefix(b"target:").unwrap_or(&text);
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', escaped @ (b' ' | b'#'), ..] | [b'$', escaped @ b'$', ..] => (Some(escaped), 2),
            [b'\\', b'\n', ..] | [b' ' | b'\n', ..] => (None, 1),
            _ => (Some(rest[0]), 1),
        };
        match (byte, names.last_mut()) {
            (Some(byte), Some(name)) => name.push(byte),
            _ => names.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    Ok(names.into_iter().filter(|name| !name.is_empty()).map(|name| OsString::from_vec(name).into()).collect())
}

/// The files in a linker's `--dependency-file`, which has an empty rule for each. Only lld escapes their names.
pub(crate) fn read_linked(file: &Path) -> Option<Vec<PathBuf>> {
    let text = fs::read_to_string(file).ok()?;
    let unescape = |name: &str| name.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$").into();
    Some(text.lines().filter_map(|line| line.strip_suffix(':')).map(unescape).collect())
}

/// A rule for `make` that says `target` depends on `files`.
pub fn make_rule(target: &OsStr, files: &[PathBuf]) -> Vec<u8> {
    let mut rule = [target.as_bytes(), b":"].concat();
    for file in files {
        rule.extend(b" \\\n  ");
        for &byte in file.as_os_str().as_bytes() {
            match byte {
                b' ' | b'#' => rule.push(b'\\'),
                b'$' => rule.push(b'$'),
                _ => {}
            }
            rule.push(byte);
        }
    }
    rule.push(b'\n');
    rule
}
