//! The logs of the vendor's npu_check: `npuchk/*_npuchk.log`, one for each core.
//!
//! An error is a line with `[Error<Name>]`. It belongs to the last `### call` line before it, and to the stack of indented
//! `<binary>(+0x<offset>)` lines that follows a `# BackTrace #` line.

mod read;
mod write;

use asctwin_model::Code;
use asctwin_report::alias;

pub use read::{LoggedError, LoggedFrame, parse_log};
pub use write::{check_logs, write_logs};

pub const LOG_SUFFIX: &str = "_npuchk.log";

/// npu_check's name for a code or, where it has none, one in its style: `ErrorCoreOverlap`.
pub fn error_name(code: Code) -> String {
    alias(code).map_or_else(|| format!("Error{code:?}"), String::from)
}
