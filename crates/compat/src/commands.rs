//! The tools' command lines. Each has an `Args` for clap, and most have a `run` that gives the exit status.

pub mod ascendebug;
pub mod bisheng;
pub mod msopgen;
pub mod msprof;
pub mod mssanitizer;
pub mod npu_check;
pub mod op_build;
pub mod opc;
pub mod show_kernel_debug_data;
pub mod toolkit;
