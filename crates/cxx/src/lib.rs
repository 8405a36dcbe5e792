//! The one reader of C++ text: tokens, directives, calls and declarations.
//!
//! It splits bytes as clang does, so any encoding that keeps ASCII as it is will do (UTF-8, GBK). It expands no macro
//! and knows no type. Any input is accepted, and what is not understood gives `None`.

mod brackets;
mod call;
mod declaration;
mod directive;
mod lexer;
mod preprocessed;
mod token;

pub use brackets::{LONGEST_PART, closing, opening};
pub use call::{Call, calls, postfix_start};
pub use declaration::{Function, Parameter, namespace_members};
pub use directive::{Directive, code, directives};
pub use lexer::{Lexer, may_mention, mentions, tokens};
pub use preprocessed::{LineMarker, Preprocessed};
pub use token::{Kind, Token, span_of, spell, spells};
