//! Finds the explicit casts that may cut a stride or a count to fit its field. `asctwin/narrowing.h` watches them.
//!
//! A cast is also the usual way to say that cutting is meant, so only those in the place of an argument are taken, and
//! those in a statement that speaks of strides or counts.

use asctwin_cxx::{Kind, Token};

use super::rewrite::Edit;

const NARROW_TYPES: [(&str, &str); 2] = [("uint8_t", "(AsctwinCut<uint8_t>)"), ("uint16_t", "(AsctwinCut<uint16_t>)")];
const FIELD_WORDS: [&str; 8] = ["param", "stride", "repeat", "block", "burst", "gap", "count", "len"];
/// Calls whose arguments are data.
const MEANT_WORDS: [&str; 4] = ["SetValue", "Duplicate", "printf", "PRINTF"];
const LONGEST_STATEMENT: usize = 256;

pub fn watched_cast(tokens: &[Token], at: usize) -> Option<Edit<'static>> {
    let before = tokens[at.checked_sub(1)?];
    let edit = match &tokens[at..] {
        [cast, open, target, close, ..] if cast.is("static_cast") && open.is("<") && close.is(">") => {
            NARROW_TYPES.iter().find(|(name, _)| target.is(name))?;
            (cast.span(), "asctwin_cut")
        }
        [open, target, close, next, ..]
            if open.is("(")
                && close.is(")")
                && (matches!(next.kind, Kind::Word | Kind::Number | Kind::Quoted) || next.is("(")) =>
        {
            let (_, stand_in) = NARROW_TYPES.iter().find(|(name, _)| target.is(name))?;
            (close.end()..close.end(), *stand_in)
        }
        _ => return None,
    };
    // After any other token, `(uint8_t)` may be a list of parameters.
    let is_argument = matches!(before.text, b"(" | b"," | b"{");
    if !is_argument && !before.is("=") {
        return None;
    }
    let statement = tokens[..at].iter().rev().take(LONGEST_STATEMENT).take_while(|token| !token.is(";"));
    let names_field = |token: &Token| {
        let word = token.spelling().to_ascii_lowercase();
        FIELD_WORDS.iter().any(|field| word.contains(field))
    };
    let is_meant = statement.clone().any(|token| token.is_any(&MEANT_WORDS));
    (!is_meant && (is_argument || statement.clone().any(names_field))).then_some(edit)
}
