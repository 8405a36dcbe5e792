//! Standard output and standard error, which the runtime shares with the user's program.

use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::{env, ptr};

use asctwin_console::STANDARD_OUTPUT;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
}

pub fn is_coloured() -> bool {
    io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none()
}

/// Writes to standard error in one piece.
pub fn say(text: impl Display) {
    eprint!("{text}");
}

/// Only standard output: another thread may be waiting for input, with the lock of that stream.
pub fn flush_output() {
    // SAFETY: the stream is the C library's.
    if unsafe { libc::fflush(stdout) } != 0 {
        note_failure(io::Error::last_os_error());
    }
}

/// Writes through the C library's stream, to stay in order with what the host prints.
pub fn print(text: &[u8]) {
    if !text.is_empty() {
        // SAFETY: the bytes are valid, and the stream is the C library's.
        if unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout) } < text.len() {
            note_failure(io::Error::last_os_error());
        }
        flush_output();
    }
}

/// Whether all that the program and the runtime printed was written, or had no reader. If not, it says so.
pub fn finish() -> bool {
    flush_output();
    // SAFETY: the stream is the C library's.
    if unsafe { libc::ferror(stdout) } != 0 {
        // The program's own write failed, and the cause is gone. One of no bytes may give it again.
        // SAFETY: it reads no bytes.
        let fails_again = unsafe { libc::write(libc::STDOUT_FILENO, ptr::dangling(), 0) } < 0;
        note_failure(if fails_again { io::Error::last_os_error() } else { io::Error::other("a write failed") });
    }
    asctwin_console::finish()
}

fn note_failure(cause: io::Error) {
    if !is_closed(libc::STDOUT_FILENO) {
        asctwin_console::check(STANDARD_OUTPUT, Err(cause));
    }
}

/// Whether the descriptor is closed, or is a pipe or a socket whose reader has gone.
pub fn is_closed(descriptor: c_int) -> bool {
    let mut stream = libc::pollfd { fd: descriptor, events: 0, revents: 0 };
    // SAFETY: it is given one entry, and does not wait.
    unsafe { libc::poll(&raw mut stream, 1, 0) > 0 }
}
