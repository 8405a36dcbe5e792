//! The program's threads, as Linux lists them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const THREADS: &str = "/proc/self/task";

fn this_thread() -> libc::pid_t {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::gettid() }
}

fn is_alive(thread: libc::pid_t) -> bool {
    // SAFETY: signal 0 is never sent, and only asks whether the thread is there.
    unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), thread, 0) == 0 }
}

/// A value for each thread that has asked for one. Unlike a thread-local, it ends with its owner.
#[derive(Default)]
pub struct PerThread<T>(BTreeMap<libc::pid_t, T>);

impl<T: Default> PerThread<T> {
    pub fn mine(&mut self) -> &mut T {
        let me = this_thread();
        if !self.0.contains_key(&me) {
            self.0.retain(|&thread, _| is_alive(thread));
        }
        self.0.entry(me).or_default()
    }

    /// Whether the program is seen to have another thread: one that has a value, or one that still has the name of the
    /// process, which none of the twin's has.
    pub fn has_company(&self) -> bool {
        let name = |folder: &Path| fs::read(folder.join("comm")).ok();
        let (process, me) = (name(Path::new("/proc/self")), this_thread());
        let Ok(entries) = fs::read_dir(THREADS) else { return true };
        let mut threads = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        threads.any(|thread: libc::pid_t| {
            thread != me
                && (self.0.contains_key(&thread) || name(&Path::new(THREADS).join(thread.to_string())) == process)
        })
    }
}
