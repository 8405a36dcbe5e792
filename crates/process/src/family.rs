//! What the first process shares with the children that it forks: a file in memory, to which they add their findings.
//!
//! The file's seals are the first process's word to them: one against shrinking says "stop", and one against growing
//! says that the report is written, so that a child that is left has to show its own.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Mutex;

use asctwin_model::{Finding, Findings, lock};

use crate::kept::Kept;
use crate::parcel::Parcel;

/// How long the first process waits, as it ends, for children that launch nothing.
const PATIENCE_MS: c_int = 2000;

struct Family {
    file: File,
    inode: u64,
    first: libc::pid_t,
    /// Nothing goes through this pipe. It closes when the last child has ended or runs another program.
    ended: PipeReader,
    alive: Mutex<Option<PipeWriter>>,
}

static FAMILY: Kept<Family> = Kept::new();

/// Before a fork, while other threads that fork are held off. If it fails, each child shows its own findings.
pub fn open() {
    if FAMILY.get().is_none()
        && let Some(family) = Family::new()
    {
        FAMILY.set(family);
    }
}

/// # Safety
/// No other thread is in this module.
pub unsafe fn close() {
    if family().is_some() {
        // SAFETY: the caller's promise.
        unsafe { FAMILY.free() }
    }
}

/// `None` too if the program has closed the descriptor, whose number may now be that of a file of its own.
fn family() -> Option<&'static Family> {
    FAMILY.get().filter(|family| family.file.metadata().is_ok_and(|file| file.ino() == family.inode))
}

fn control(file: &File, command: c_int, flags: c_int) -> c_int {
    // SAFETY: the commands that are given take an integer or nothing.
    unsafe { libc::fcntl(file.as_raw_fd(), command, flags) }
}

fn append(line: &str) -> bool {
    // SAFETY: signal 0 only asks whether the process is there. It is not after `daemon`, which leaves with no report.
    let is_read = |family: &&Family| unsafe { libc::kill(family.first, 0) } == 0;
    family().filter(is_read).is_some_and(|family| (&family.file).write_all(format!("{line}\n").as_bytes()).is_ok())
}

/// Leaves them where they are if the first process no longer takes any.
pub fn hand_over(findings: &mut Findings) {
    let parcels: Vec<_> = findings.list().iter().map(Parcel::of).collect();
    if !parcels.is_empty() && serde_json::to_string(&parcels).is_ok_and(|line| append(&line)) {
        findings.take();
    }
}

/// Keeps the first process waiting.
pub fn show_work() {
    append("");
}

pub fn is_told_to_stop() -> bool {
    family().is_some_and(|family| control(&family.file, libc::F_GET_SEALS, 0) & libc::F_SEAL_SHRINK != 0)
}

pub fn stop_children() {
    family().inspect(|family| _ = control(&family.file, libc::F_ADD_SEALS, libc::F_SEAL_SHRINK));
}

pub fn wait_for_children() {
    let Some(family) = family() else { return };
    lock(&family.alive).take();
    let mut pipe = libc::pollfd { fd: family.ended.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    loop {
        let before = family.length();
        // SAFETY: it is given one entry.
        let outcome = unsafe { libc::poll(&raw mut pipe, 1, PATIENCE_MS) };
        if outcome > 0 || outcome == 0 && family.length() == before {
            return;
        }
    }
}

/// All that the children have found. They can add nothing afterwards.
pub fn collect() -> Vec<Finding> {
    let Some(family) = family() else { return Vec::new() };
    control(&family.file, libc::F_ADD_SEALS, libc::F_SEAL_GROW);
    let mut text = vec![0; family.length()];
    drop(family.file.read_exact_at(&mut text, 0));
    let lines = text.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Vec<Parcel>>);
    lines.flatten().map(Parcel::into_finding).collect()
}

impl Family {
    fn new() -> Option<Self> {
        // SAFETY: the name is a C string.
        let descriptor =
            unsafe { libc::memfd_create(c"asctwin".as_ptr(), libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING) };
        // SAFETY: the descriptor is new, so it is ours alone.
        let file = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
        control(&file, libc::F_SETFL, libc::O_APPEND);
        let (ended, alive) = io::pipe().ok()?;
        Some(Self {
            inode: file.metadata().ok()?.ino(),
            file,
            first: std::process::id() as libc::pid_t,
            ended,
            alive: Mutex::new(Some(alive)),
        })
    }

    fn length(&self) -> usize {
        self.file.metadata().map_or(0, |file| file.len() as usize)
    }
}
