//! The ACL host runtime, as `include/acl` declares it. Handles are numbers, so a bad one is refused and never followed.
//!
//! The functions that take raw pointers ask of their callers what the ACL documentation does.
#![allow(non_snake_case, clippy::missing_safety_doc)]

mod batches;
mod buffers;
mod callbacks;
mod capture;
mod contexts;
mod copies;
mod descriptions;
mod device;
mod events;
mod fills;
mod limits;
mod memory;
mod notifies;
mod objects;
mod options;
mod peers;
mod queued;
mod single_operators;
mod status;
mod streams;
mod types;

pub use self::capture::Model;
pub use self::contexts::{Place, with_contexts};
pub use self::device::read_config;
pub use self::events::Event;
pub use self::notifies::Notify;
pub use self::options::{deterministic_level, set_deterministic};
pub use self::status::{Failure, Reply, Status, answer};
pub use self::streams::{aclrtSynchronizeStream, runs_at_once, wait_for_stream};
pub use self::types::{aclFloat16ToFloat, bytes_of};
