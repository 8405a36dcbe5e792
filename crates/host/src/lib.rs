//! ACL and launches, on the current session.

mod acl;
mod launch;

pub use acl::{
    Failure, Handle, Status, aclFloat16ToFloat, answer, asctwin_deterministic_level, asctwin_set_deterministic,
    bytes_of, is_captured, new_handle, read_config,
};
