//! One file at a path that the user gave.
//!
//! It is written in place, because the caller may hold it open or have mounted it, and under a lock, so that another
//! run never sees half of it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;

use crate::{Kind, cannot_write, foreign, identity, take_turn};

/// Nothing that is known by its content is larger.
const MOST_BYTES: u64 = 2 << 30;

/// Our own standard stream, if the path leads to it. Opened anew, a file there would be written from its start.
fn standard_stream(path: &Path) -> Option<File> {
    let target = identity(&path.metadata().ok()?);
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams.into_iter().flatten().map(File::from).find(|it| it.metadata().is_ok_and(|it| identity(&it) == target))
}

/// Whether writing there replaces nothing: a device, a pipe, or a descriptor that the caller has opened.
fn is_stream(path: &Path) -> bool {
    ["/dev/fd", "/proc/self/fd"].iter().any(|folder| path.starts_with(folder))
        || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
        || standard_stream(path).is_some()
}

impl Kind {
    fn check_open(self, mut file: &File, path: &Path) -> io::Result<()> {
        let mut content = Vec::new();
        if file.metadata()?.len() > MOST_BYTES {
            return Err(foreign(path));
        }
        file.read_to_end(&mut content).map_err(cannot_write(path))?;
        if content.is_empty() || self.describes(&content) { Ok(()) } else { Err(foreign(path)) }
    }

    /// Refuses a path that holds anything but an earlier file of this kind.
    pub fn check(self, path: &Path) -> io::Result<()> {
        if is_stream(path) || !path.exists() {
            return Ok(());
        }
        self.check_open(&take_turn(path).map_err(cannot_write(path))?, path)
    }

    fn open(self, path: &Path) -> io::Result<File> {
        let file = File::options().read(true).append(true).create(true).open(path).map_err(cannot_write(path))?;
        drop(file.lock());
        self.check_open(&file, path).map(|()| file)
    }

    /// Comes before the work: refuses what `write` would, and takes away an earlier run's file, which would pass for
    /// that of a run that did not get as far.
    pub fn claim(self, path: &Path) -> io::Result<()> {
        if is_stream(path) {
            return Ok(());
        }
        let is_callers = path.symlink_metadata().is_ok_and(|file| file.is_symlink() || file.len() == 0);
        self.open(path)?.set_len(0).map_err(cannot_write(path))?;
        if !is_callers {
            // Where it cannot be removed, it is at least empty.
            drop(fs::remove_file(path));
        }
        Ok(())
    }

    pub fn write(self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.put(path, content.as_ref(), false)
    }

    pub fn append(self, path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.put(path, content.as_ref(), true)
    }

    fn put(self, path: &Path, content: &[u8], appends: bool) -> io::Result<()> {
        if is_stream(path) {
            let stream = standard_stream(path).map_or_else(|| File::options().append(true).open(path), Ok);
            return stream.and_then(|mut stream| stream.write_all(content)).map_err(cannot_write(path));
        }
        let mut file = self.open(path)?;
        let kept = if appends { file.metadata()?.len() } else { 0 };
        let written = file.set_len(kept).and_then(|()| file.write_all(content));
        // Half a file would not be known for ours.
        written.inspect_err(|_| drop(file.set_len(kept))).map_err(cannot_write(path))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    const LOG: &str = "memory log\npeak of GM: 0 bytes\n";

    #[test]
    fn a_link_is_judged_by_what_it_leads_to_and_stays_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
        symlink(&target, &link).unwrap();
        for _ in 0..2 {
            Kind::Report.claim(&link).and_then(|()| Kind::Report.write(&link, LOG)).unwrap();
        }
        assert!(link.is_symlink() && fs::read_to_string(&target).unwrap() == LOG);
        fs::write(&target, "mine").unwrap();
        assert!(Kind::Report.claim(&link).is_err() && Kind::Report.write(&link, LOG).is_err());
        assert_eq!(fs::read_to_string(&target).unwrap(), "mine");
    }

    #[test]
    fn a_caller_that_holds_an_empty_file_open_reads_the_report_there() {
        let mut held = tempfile::NamedTempFile::new().unwrap();
        Kind::Report.claim(held.path()).and_then(|()| Kind::Report.write(held.path(), LOG)).unwrap();
        assert_eq!(io::read_to_string(held.as_file_mut()).unwrap(), LOG);
    }
}
