//! What both the command and the runtime know of an operator: its prototype, the framework's codes, its template keys,
//! and the questions that the command asks of its host code.

mod attribute;
pub mod codes;
pub mod key;
pub mod layout;
mod names;
mod prototype;
pub mod question;
mod signature;

pub use attribute::{Attribute, AttributeKind};
pub use names::{chip_named, family, snake_case};
pub use prototype::{AttributeDef, Config, Description, Port, Presence, Prototype, TilingClass, TilingField};
pub use signature::Signature;

/// The most that a shape of the framework's holds.
pub const MOST_AXES: usize = 25;

/// Whether the framework skips a call, given how many elements each of its output tensors has.
pub fn is_idle(launches_empty: bool, outputs: impl IntoIterator<Item = usize>) -> bool {
    !launches_empty && outputs.into_iter().max() == Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_whose_outputs_are_all_empty_is_skipped() {
        assert!(is_idle(false, [0, 0]));
        assert!(!is_idle(false, [0, 1]) && !is_idle(false, []) && !is_idle(true, [0]));
    }
}
