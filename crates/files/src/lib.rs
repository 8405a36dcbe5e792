//! Writes among the user's files, and replaces only what asctwin wrote.
//!
//! A file that the user names is known by its content: see [`Kind`]. Raw tensors and tables carry no mark, so a
//! [`Folder`] of them keeps a ledger. An empty file holds nothing to lose, and devices and pipes are only written to.

mod file;
mod folder;
mod kind;
mod ledger;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{self, Path, PathBuf};

pub use folder::{Draft, Folder, Layout};
pub use kind::Kind;
use walkdir::WalkDir;

fn foreign(path: &Path) -> io::Error {
    let problem = "would be overwritten, and is not what asctwin wrote there; move it, or write elsewhere";
    io::Error::new(ErrorKind::AlreadyExists, format!("{} {problem}", path.display()))
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("cannot write {}: {cause}", path.display()))
}

fn identity(file: &fs::Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// Makes processes take turns at a file or folder, until the result is dropped. Where the file system has no locks,
/// they go on without.
pub fn take_turn(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    drop(file.lock());
    Ok(file)
}

/// Refuses to write over one of the run's own `inputs`, under any of its names and whoever wrote it.
pub fn spare_inputs(output: &Path, inputs: &[PathBuf]) -> io::Result<()> {
    let regular = |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file).as_ref().map(identity);
    match regular(output) {
        Some(target) if inputs.iter().any(|input| regular(input) == Some(target)) => Err(io::Error::other(format!(
            "{} is an input of this run, and would be overwritten; move it, or write elsewhere",
            output.display()
        ))),
        _ => Ok(()),
    }
}

/// Comes before the work, which may fail. Refuses paths that hold the user's files, and then takes away earlier reports.
pub fn claim_reports<'a>(reports: impl IntoIterator<Item = &'a Path>, inputs: &[PathBuf]) -> io::Result<()> {
    let reports = reports.into_iter().map(path::absolute).collect::<io::Result<Vec<_>>>()?;
    for (place, report) in reports.iter().enumerate() {
        if reports[..place].contains(report) && !report.starts_with("/dev") {
            let shared = report.display();
            return Err(io::Error::other(format!(
                "two reports would be written to {shared}; give each a file of its own"
            )));
        }
        spare_inputs(report, inputs)?;
        Kind::Report.check(report)?;
    }
    reports.iter().try_for_each(|report| Kind::Report.claim(report))
}

/// Refuses a path at which there is anything, even a link that leads nowhere.
pub fn check_unused(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(io::Error::other(format!("{} is there already, and would be overwritten", path.display()))),
        Err(_) => Ok(()),
    }
}

/// Writes a file that is not there yet, and the folders above it. A script can be run.
pub fn create(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let mode = if content.as_ref().starts_with(b"#!") { 0o777 } else { 0o666 };
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(content.as_ref())
    };
    write().map_err(cannot_write(path))
}

/// Makes a folder that no other run has: `name`, or else `name_1`, `name_2` and so on.
pub fn new_folder(parent: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(parent).map_err(cannot_write(parent))?;
    let (mut folder, mut number) = (parent.join(name), 0);
    loop {
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(cannot_write(&folder)(cause)),
        }
        folder = parent.join(format!("{name}_{number}"));
    }
}

/// What is no folder under `root/inside`, down to `depth` levels, by its path from `root`.
pub fn files_under(root: &Path, inside: &str, depth: usize) -> Vec<PathBuf> {
    let entries = WalkDir::new(root.join(inside)).min_depth(1).max_depth(depth).sort_by_file_name();
    let files = entries.into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_owned())).collect()
}
