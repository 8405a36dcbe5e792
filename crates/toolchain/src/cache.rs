//! The build cache: `<root>/<kind>/<key>/`, one folder for each entry.
//!
//! An entry is filled under a temporary name and then renamed, so it is whole or absent whatever kills the process
//! or fills the disk, and it never changes afterwards. Processes share the cache with no further agreement.

use std::fs::{self, DirBuilder, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::At;
use crate::{Error, Result, Tree};

const DEFAULT_LIMIT_MB: u64 = 2048;
/// An entry used this lately may belong to a running program, and stays even when the cache is over its limit.
const IN_USE: Duration = Duration::from_secs(10 * 60);
const TRIM_INTERVAL: Duration = Duration::from_secs(60);
/// Temporary folders this old were left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);
/// The only folders that are ever trimmed or cleared, should the root hold anything of the user's.
const KINDS: [&str; 8] = ["clang", "headers", "runtime", "pch", "inputs", "objects", "programs", "tmp"];

pub struct Cache {
    root: PathBuf,
}

/// A hash of everything that an entry depends on.
#[derive(Clone, Default)]
pub(crate) struct Key(blake3::Hasher);

impl Key {
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&bytes.as_ref().len().to_le_bytes()).update(bytes.as_ref());
        self
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> &mut Self {
        for word in words {
            self.bytes(word.as_ref().as_bytes());
        }
        self.bytes([])
    }

    /// Adds a file by its identity and change time, which no edit can leave as they were. A missing file counts too.
    pub fn stamp(&mut self, path: &Path) -> &mut Self {
        let stamp = fs::metadata(path).map(|file| (file.ino(), file.size(), file.ctime(), file.ctime_nsec()));
        self.words([path]).bytes(format!("{:?}", stamp.ok()))
    }

    pub fn finish(&self) -> String {
        self.0.finalize().to_hex()[..32].to_owned()
    }
}

/// `$<variable>`, or else `asctwin` under the XDG folder `xdg`, which defaults to `fallback` in the home folder.
pub(crate) fn user_folder(variable: &str, xdg: &str, fallback: &str) -> Result<PathBuf> {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let base = || setting(xdg).or_else(|| Some(env::home_dir()?.join(fallback)));
    let remedy = format!("set {variable} to a folder of your own that you can write to");
    let refusal = |problem| Error::Setup { problem, remedy: remedy.clone() };
    let folder = setting(variable).or_else(|| Some(base()?.join("asctwin")));
    let folder = folder.ok_or_else(|| refusal("there is no home folder".into()))?;
    let created = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.metadata());
    let metadata = created.map_err(|cause| refusal(format!("cannot create {}: {cause}", folder.display())))?;
    // What is stored here gets executed, so nobody else may be able to put anything in it.
    // SAFETY: `geteuid` has no preconditions.
    if metadata.uid() != unsafe { libc::geteuid() } || metadata.mode() & 0o002 != 0 {
        return Err(refusal(format!("other users can write to {}", folder.display())));
    }
    folder.canonicalize().at(&folder)
}

impl Cache {
    pub fn open() -> Result<Self> {
        Ok(Self { root: user_folder("ASCTWIN_CACHE_DIR", "XDG_CACHE_HOME", ".cache")? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The entry, if it is there; it then counts as just used.
    pub(crate) fn get(&self, kind: &str, key: &str) -> Option<PathBuf> {
        let entry = self.root.join(kind).join(key);
        File::open(&entry).and_then(|folder| folder.set_modified(SystemTime::now())).ok()?;
        Some(entry)
    }

    /// The entry, made by `fill` if it is not there yet.
    pub(crate) fn entry(&self, kind: &str, key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if let Some(entry) = self.get(kind, key) {
            return Ok(entry);
        }
        let folder = self.scratch()?;
        fill(folder.path())?;
        self.put(kind, key, folder)
    }

    /// Makes `folder` an entry. If another process was quicker, its entry stands.
    pub(crate) fn put(&self, kind: &str, key: &str, folder: TempDir) -> Result<PathBuf> {
        let entry = self.folder(kind)?.join(key);
        match fs::rename(folder.path(), &entry) {
            Ok(()) => drop(folder.keep()),
            Err(_) if entry.is_dir() => {}
            Err(cause) => return Err(cause).at(&entry),
        }
        self.trim_now_and_then();
        Ok(entry)
    }

    pub(crate) fn remove(&self, entry: &Path) -> Result<()> {
        // Moved away first, so that nobody sees half of it.
        match fs::rename(entry, self.scratch()?.path().join("removed")) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause).at(entry),
            _ => Ok(()),
        }
    }

    pub(crate) fn unpack(&self, kind: &str, tree: &Tree, name: &str) -> Result<PathBuf> {
        Ok(self.entry(kind, tree.hash, |folder| tree.write_to(&folder.join(name)))?.join(name))
    }

    /// A folder that is deleted when dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        let parent = self.folder("tmp")?;
        TempDir::new_in(&parent).at(&parent)
    }

    /// Makes processes take turns at one slow job, until the file is dropped. Correctness never rests on it.
    pub(crate) fn take_turn(&self, key: &str) -> Option<File> {
        let file = File::create(self.folder("tmp").ok()?.join(format!("{key}.lock"))).ok()?;
        file.lock().ok()?;
        Some(file)
    }

    fn folder(&self, kind: &str) -> Result<PathBuf> {
        debug_assert!(KINDS.contains(&kind));
        let folder = self.root.join(kind);
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).at(&folder)?;
        Ok(folder)
    }

    pub fn limit_bytes(&self) -> u64 {
        let limit = env::var("ASCTWIN_CACHE_MB").ok().and_then(|text| text.parse().ok());
        limit.unwrap_or(DEFAULT_LIMIT_MB).saturating_mul(1 << 20)
    }

    pub fn size_bytes(&self) -> u64 {
        KINDS.iter().map(|kind| size_of_tree(&self.root.join(kind))).sum()
    }

    fn trim_now_and_then(&self) {
        let stamp = self.root.join("trimmed");
        let touch = || File::options().append(true).create(true).open(&stamp)?.set_modified(SystemTime::now());
        if age(&stamp).is_none_or(|age| age > TRIM_INTERVAL) && touch().is_ok() {
            self.trim(self.limit_bytes());
        }
    }

    /// Removes the entries that were used longest ago until the rest fit. One that resists is tried again next time.
    fn trim(&self, limit: u64) {
        let mut entries = Vec::new();
        for kind in KINDS {
            for path in fs::read_dir(self.root.join(kind)).into_iter().flatten().flatten().map(|entry| entry.path()) {
                match age(&path).filter(|_| is_ours(&path)) {
                    Some(age) if kind != "tmp" => entries.push((age, size_of_tree(&path), path)),
                    Some(age) if age > ABANDONED => drop(self.remove(&path)),
                    _ => {}
                }
            }
        }
        entries.sort();
        let mut total = 0;
        for (age, size, path) in entries {
            total += size;
            if total > limit && age > IN_USE {
                drop(self.remove(&path));
            }
        }
    }
}

/// Whether it is named as an entry, a lock or a scratch folder. The root may be one that the user keeps files in too.
fn is_ours(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().as_bytes();
    name.len() == 32 && name.iter().all(u8::is_ascii_hexdigit) || name.len() == 10 && name.starts_with(b".tmp")
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn size_of_tree(path: &Path) -> u64 {
    let files = WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(cache: &Cache, key: &str, hours_ago: u64) {
        let entry = cache.entry("objects", key, |folder| fs::write(folder.join("data"), [0; 1000]).at(folder)).unwrap();
        File::open(entry).unwrap().set_modified(SystemTime::now() - Duration::from_secs(hours_ago * 3600)).unwrap();
    }

    #[test]
    fn trimming_takes_the_oldest_and_spares_what_is_in_use() {
        let root = TempDir::new().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        let [running, recent, old] = ["0", "1", "2"].map(|digit| digit.repeat(32));
        let keys = [&*running, &recent, &old, "the user's"];
        for (key, hours_ago) in keys.into_iter().zip(0..) {
            add(&cache, key, hours_ago);
        }
        let present = |key| root.path().join("objects").join(key).exists();
        cache.trim(2500);
        assert_eq!(keys.map(present), [true, true, false, true]);
        cache.trim(0);
        assert_eq!(keys.map(present), [true, false, false, true]);
    }

    #[test]
    fn a_failure_half_way_leaves_no_entry() {
        let root = TempDir::new().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        let failed = cache.entry("objects", "key", |folder| {
            fs::write(folder.join("half"), "written").at(folder)?;
            Err(io::Error::from(io::ErrorKind::StorageFull)).at(folder)
        });
        assert!(failed.is_err());
        assert_eq!(cache.get("objects", "key"), None);
        assert_eq!(cache.size_bytes(), 0);
    }
}
