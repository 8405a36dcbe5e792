//! Standard output and standard error that may be closed or full.
//!
//! The standard `print!` and its kin panic then, so clippy refuses them. A crate that prints says
//! `#[macro_use] extern crate asctwin_console`, which puts these in their place. The work goes on after a write that
//! fails, and whoever gives the exit status asks [`finish`].

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

#[macro_export]
macro_rules! print {
    ($($text:tt)*) => { $crate::write_out(format!($($text)*)) };
}

#[macro_export]
macro_rules! println {
    () => { $crate::write_out("\n") };
    ($($text:tt)*) => { $crate::write_out(format!($($text)*) + "\n") };
}

#[macro_export]
macro_rules! eprint {
    ($($text:tt)*) => { $crate::write_err(format!($($text)*)) };
}

#[macro_export]
macro_rules! eprintln {
    () => { $crate::write_err("\n") };
    ($($text:tt)*) => { $crate::write_err(format!($($text)*) + "\n") };
}

pub const STANDARD_OUTPUT: &str = "standard output";
pub const STANDARD_ERROR: &str = "standard error";

static FIRST_LOSS: OnceLock<String> = OnceLock::new();

pub fn write_out(bytes: impl AsRef<[u8]>) {
    let mut stream = io::stdout().lock();
    check(STANDARD_OUTPUT, stream.write_all(bytes.as_ref()).and_then(|()| stream.flush()));
}

pub fn write_err(bytes: impl AsRef<[u8]>) {
    check(STANDARD_ERROR, io::stderr().write_all(bytes.as_ref()));
}

/// Takes note of how a write to `stream` went. A reader such as `head` that stops early has lost nothing that it wants.
pub fn check(stream: &str, outcome: io::Result<()>) {
    if let Some(cause) = outcome.err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe) {
        FIRST_LOSS.get_or_init(|| format!("error: cannot write to {stream}: {cause}\n"));
    }
}

/// Whether all was written. If not, it says so.
#[must_use]
pub fn finish() -> bool {
    FIRST_LOSS.get().map(write_err).is_none()
}
