//! The ACL host runtime, as `include/acl` declares it. Handles are numbers, so a bad one is refused and never followed.
//!
//! The functions that take raw pointers ask of their callers what the ACL documentation does.
#![allow(non_snake_case, clippy::missing_safety_doc)]

mod capture;
mod copies;
mod device;
mod events;
mod memory;
mod options;
mod status;
mod streams;
mod types;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use self::device::read_config;
pub use self::options::{asctwin_deterministic_level, asctwin_set_deterministic};
pub use self::status::{Failure, Status, answer};
pub use self::streams::{is_captured, submit};
pub use self::types::{aclFloat16ToFloat, bytes_of};

/// Names a stream, an event, a context or a captured model. 0 is the null handle.
pub type Handle = usize;

pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(0x10, Ordering::Relaxed)
}
