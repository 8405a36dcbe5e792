//! The framework around operators, behind the host headers.
//!
//! Libraries add their operators to the `registry`. The `planner` and an aclnn `call` run their host `functions`, each
//! in a `context`. A kernel is then launched by an `executor`, or as the `job` of `asctwin kernel`, and is held to its
//! `tiling` data.

#[macro_use]
extern crate asctwin_console;

mod attributes;
mod built_context;
mod call;
mod context;
mod definition;
mod executor;
mod foreign;
mod functions;
mod installed;
mod job;
mod key;
mod log;
mod objects;
mod planner;
mod platform;
mod registry;
mod scalars;
mod secure;
mod shapes;
mod staging;
mod tiling;

use std::ffi::c_void;

pub use tiling::intercepts_access;

/// Launches one build of a kernel, given a word for each of its parameters.
pub type KernelLauncher =
    unsafe extern "C" fn(arguments: *const u64, blocks: u32, batch_mode: bool, stream: *mut c_void);
