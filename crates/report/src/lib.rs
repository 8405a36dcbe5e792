//! Findings at the user's lines, as text, JSON and SARIF.
//!
//! A [`Symbolizer`] turns the call stacks of this process into the user's lines, [`Sources`] reads the code there, and a
//! [`Report`] holds the result. No file is opened until a stack is asked about, so a clean run pays nothing.

mod allow;
mod code_names;
mod locator;
mod names;
mod report;
mod sarif;
mod signatures;
mod sources;
mod symbols;
mod text;

pub use code_names::{alias, codes_meant_by};
pub use locator::Locator;
pub use report::{Diagnostic, Place, Program, RelatedPlace, Report};
pub use signatures::set_header_folder;
pub use sources::Sources;
pub use symbols::{Frame, Symbolizer, forget_kept_lines, frames_in_binary, keep_lines_of, module_spans};
pub use text::describe_cores;
