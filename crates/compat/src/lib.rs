//! The imitations of the vendor's tools, for the scripts that call them and read what they write.
//!
//! Only the command, and the part of the runtime that ends a run, depend on this crate. A tool's flags become plain
//! settings here, so no check knows in which form its findings will be written.

#[macro_use]
extern crate asctwin_console;

#[cfg(feature = "commands")]
pub mod commands;
pub mod msprof;
pub mod mssanitizer;
pub mod npu_check;
