//! What operator projects need at run time: the chip's facts for tiling, and the two ways to launch their kernels.

mod executor;
mod job;
mod objects;
mod platform;
mod scalars;
mod staging;
pub mod tiling;

use std::ffi::c_void;

/// Launches one build of a kernel, given a word for each of its parameters.
pub type KernelLauncher = unsafe extern "C" fn(arguments: *const u64, blocks: u32, stream: *mut c_void);
