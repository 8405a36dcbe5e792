//! ACL and launches, on the current session.
//!
//! A task runs as soon as it is submitted, unless its stream is being captured or waits for a record that is still to
//! come. It counts as unfinished until the host has waited for it, and `order` finds what conflicts with it until then.

mod acl;
mod call;
mod launch;
mod order;
mod pinned;
mod queue;
mod races;
mod threads;
mod waiting;
mod witness;

pub use acl::{
    Failure, Status, aclFloat16ToFloat, answer, bytes_of, deterministic_level, read_config, runs_at_once,
    set_deterministic, wait_for_stream,
};
pub use call::{Handle, new_handle};
pub use pinned::host_touches;
