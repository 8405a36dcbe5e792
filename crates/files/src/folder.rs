//! A folder of results, which the user's own files and other runs may share.
//!
//! Each run works in a [`Draft`] of its own and moves its files into place at its end, so runs never read each other's,
//! and the folder holds those of the run that ended last.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::ledger::{Entry, Ledger};
use crate::{cannot_write, files_under, foreign, take_turn};

const DRAFT_PREFIX: &str = ".asctwin-draft-";

/// What a kind of folder holds.
pub struct Layout {
    /// Of its ledger. Each kind has its own, so that several can share a folder.
    pub name: &'static str,
    /// The file that names the others, if there is one.
    pub index: Option<&'static str>,
    /// Which of a folder's files are ours by their own word, for one that was written or copied without its ledger.
    pub listed: fn(&Path) -> Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    layout: &'static Layout,
}

pub struct Draft {
    folder: Folder,
    private: TempDir,
    /// Tells other runs that this one is alive.
    _claim: File,
}

impl Folder {
    /// Makes nothing yet.
    pub fn at(root: &Path, layout: &'static Layout) -> io::Result<Self> {
        Ok(Self { root: std::path::absolute(root).map_err(cannot_write(root))?, layout })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn ledger_path(&self) -> PathBuf {
        self.root.join(format!(".asctwin-{}.json", self.layout.name))
    }

    fn ledger(&self) -> Ledger {
        let index = self.layout.index.map(Path::new).filter(|index| self.root.join(index).exists());
        match Ledger::read(&self.ledger_path()) {
            Some(ledger) if index.is_none_or(|index| ledger.vouches_for(&self.root, index)) => ledger,
            known => {
                let mut ledger = known.unwrap_or_else(Ledger::empty);
                ledger.files.extend((self.layout.listed)(&self.root).iter().filter_map(|it| Entry::of(&self.root, it)));
                ledger
            }
        }
    }

    fn check_one(&self, ledger: &Ledger, name: &Path) -> io::Result<()> {
        let path = self.root.join(name);
        let is_ours = || Entry::of(&self.root, name).is_some_and(|it| it.bytes == 0 || ledger.files.contains(&it));
        if path.symlink_metadata().is_err() || is_ours() { Ok(()) } else { Err(foreign(&path)) }
    }

    /// Comes before the work: refuses if any of these files is there and is not ours.
    pub fn check(&self, names: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<()> {
        let Ok(_turn) = take_turn(&self.root) else { return Ok(()) };
        let ledger = self.ledger();
        names.into_iter().try_for_each(|name| self.check_one(&ledger, name.as_ref()))
    }

    /// Removes those of our files that would pass for a later run's.
    pub fn discard(&self, is_stale: impl Fn(&Path) -> bool) -> io::Result<()> {
        let Ok(_turn) = take_turn(&self.root) else { return Ok(()) };
        let mut ledger = self.ledger();
        if !ledger.files.iter().any(|entry| is_stale(&entry.name)) {
            return Ok(());
        }
        self.remove(&mut ledger, is_stale).map_err(cannot_write(&self.root))
    }

    /// The ledger is saved first, so that it still holds if the index goes and the process is then killed.
    fn remove(&self, ledger: &mut Ledger, is_stale: impl Fn(&Path) -> bool) -> io::Result<()> {
        ledger.save(&self.ledger_path())?;
        for Entry { name, .. } in ledger.files.iter().filter(|entry| is_stale(&entry.name)) {
            if ledger.vouches_for(&self.root, name) {
                fs::remove_file(self.root.join(name))?;
                let folders = name.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
                folders.for_each(|folder| drop(fs::remove_dir(self.root.join(folder))));
            }
        }
        ledger.files.retain(|entry| !is_stale(&entry.name));
        ledger.save(&self.ledger_path())
    }

    fn drafts(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        entries.filter(|it| it.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)).map(|it| it.path())
    }

    /// Also removes those of runs that were killed.
    pub fn draft(&self) -> io::Result<Draft> {
        let make = || {
            fs::create_dir_all(&self.root)?;
            let _turn = take_turn(&self.root)?;
            let is_dead = |draft: &PathBuf| File::open(draft).is_ok_and(|draft| draft.try_lock().is_ok());
            self.drafts().filter(is_dead).for_each(|draft| drop(fs::remove_dir_all(draft)));
            let private = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(&self.root)?;
            Ok(Draft { folder: self.clone(), _claim: take_turn(private.path())?, private })
        };
        make().map_err(|cause: io::Error| {
            io::Error::new(cause.kind(), format!("cannot write in the folder {}: {cause}", self.root.display()))
        })
    }
}

impl Draft {
    pub fn path(&self) -> &Path {
        self.private.path()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        files_under(self.path(), "", usize::MAX)
    }

    /// Whether another run is at work in the same folder.
    pub fn has_company(&self) -> bool {
        self.folder.drafts().any(|draft| draft != self.path())
    }

    /// Moves these files into the folder, all or none, and removes the other stale ones that earlier runs left.
    pub fn publish(&self, names: &[PathBuf], is_stale: impl Fn(&Path) -> bool) -> io::Result<()> {
        let Folder { root, .. } = &self.folder;
        let new: Vec<_> = names.iter().filter_map(|name| Entry::of(self.path(), name)).collect();
        let _turn = take_turn(root).map_err(cannot_write(root))?;
        let mut ledger = self.folder.ledger();
        for Entry { name, .. } in &new {
            let is_same = || fs::read(root.join(name)).ok() == fs::read(self.path().join(name)).ok();
            self.folder.check_one(&ledger, name).or_else(|refusal| if is_same() { Ok(()) } else { Err(refusal) })?;
        }

        let names: std::collections::BTreeSet<_> = new.iter().map(|entry| entry.name.as_path()).collect();
        ledger.files.extend(new.iter().cloned());
        self.folder.remove(&mut ledger, |name| is_stale(name) && !names.contains(name)).map_err(cannot_write(root))?;
        for name in &names {
            let (from, to) = (self.path().join(name), root.join(name));
            // A folder inside may be a link to another disk.
            let moved = |()| fs::rename(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop));
            to.parent().map_or(Ok(()), fs::create_dir_all).and_then(moved).map_err(cannot_write(&to))?;
        }
        ledger.files.retain(|entry| !names.contains(entry.name.as_path()));
        ledger.files.extend(new.iter().cloned());
        ledger.save(&self.folder.ledger_path()).map_err(cannot_write(root))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(root: &Path) -> Vec<PathBuf> {
        let index = fs::read_to_string(root.join("index")).unwrap_or_default();
        index.lines().map(PathBuf::from).collect()
    }

    static LAYOUT: Layout = Layout { name: "test", index: Some("index"), listed };

    fn publish(folder: &Folder, files: &[(&str, &str)]) -> io::Result<()> {
        let draft = folder.draft()?;
        files.iter().try_for_each(|(name, text)| crate::create(&draft.path().join(name), text))?;
        draft.publish(&draft.files(), |_| true)
    }

    #[test]
    fn only_files_that_are_as_we_left_them_are_replaced_or_removed() {
        let root = tempfile::tempdir().unwrap();
        let (folder, path) = (Folder::at(root.path(), &LAYOUT).unwrap(), |name| root.path().join(name));
        publish(&folder, &[("a", "1"), ("old/b", "1"), ("edited", "1")]).unwrap();
        fs::write(path("edited"), "2").unwrap();
        assert!(folder.check(["a", "absent"]).is_ok() && folder.check(["edited"]).is_err());
        assert!(publish(&folder, &[("a", "3"), ("edited", "3")]).is_err());
        assert_eq!(fs::read_to_string(path("a")).unwrap(), "1");
        publish(&folder, &[("a", "3")]).unwrap();
        assert_eq!(["a", "edited"].map(|name| fs::read_to_string(path(name)).unwrap()), ["3", "2"]);
        assert!(!path("old").exists());
    }

    #[test]
    fn a_folder_with_no_ledger_goes_by_its_index_but_not_out_of_the_folder() {
        let outer = tempfile::tempdir().unwrap();
        for (name, text) in [("in/index", "index\na\n../b"), ("in/a", "1"), ("in/mine", "1"), ("b", "1")] {
            crate::create(&outer.path().join(name), text).unwrap();
        }
        Folder::at(&outer.path().join("in"), &LAYOUT).unwrap().discard(|_| true).unwrap();
        assert_eq!(["in/a", "in/mine", "b"].map(|name| outer.path().join(name).exists()), [false, true, true]);
    }

    #[test]
    fn the_draft_of_a_killed_run_is_removed_and_that_of_a_live_one_stays() {
        let root = tempfile::tempdir().unwrap();
        let (folder, dead) = (Folder::at(root.path(), &LAYOUT).unwrap(), root.path().join(".asctwin-draft-dead"));
        let live = folder.draft().unwrap();
        fs::create_dir(&dead).unwrap();
        folder.draft().unwrap();
        assert!(live.path().exists() && !dead.exists());
    }
}
