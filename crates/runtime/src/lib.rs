//! The library that is linked into the user's program.

// Its calls are exported from here.
extern crate asctwin_library;

mod cpu_debug;
mod host_access;
mod kernel_mode;
mod loading;
mod overflow;
mod printing;
mod raw_access;
mod thread_keys;
