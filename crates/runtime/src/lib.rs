//! The library that is linked into the user's program.

#[macro_use]
extern crate asctwin_console;
// Its calls are exported from here.
extern crate asctwin_library;

mod cpu_debug;
mod debugger;
mod host_access;
mod kernel;
mod operator;
mod overflow;
mod printing;
mod process;
mod raw_access;
mod zero_divisors;
