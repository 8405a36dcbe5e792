//! Holds the kernel's idea of its tiling data to the host's.
//!
//! Kernels often take a struct before they look at their key, and then use another. So a difference is a finding only
//! when the kernel reads a field that it touches.

mod compare;
mod describe;
mod host;
mod kernel;
mod redirect;

pub use self::host::Recording;
pub use self::kernel::{StagedTiling, intercepts_access};
