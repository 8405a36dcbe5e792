//! Pairs brackets, and splits the lists between them.

use crate::{Kind, Token, spells};

/// No name with its template arguments has more tokens; the bound keeps malformed input from taking long.
pub const LONGEST_PART: usize = 2048;

/// The bracket that closes the `(`, `[`, `{` or `<` at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let is_angle = tokens.get(open)?.is("<");
    let (mut round, mut angle) = (0usize, 0usize);
    for at in (open..tokens.len()).take(if is_angle { LONGEST_PART } else { usize::MAX }) {
        match tokens[at].text {
            b"(" | b"[" | b"{" => round += 1,
            b")" | b"]" | b"}" => round = round.checked_sub(1)?,
            _ if round > 0 => {}
            b";" => return None,
            b"<" if is_template_bracket(tokens, at) => angle += 1,
            b">" if is_template_bracket(tokens, at) => angle = angle.checked_sub(1)?,
            _ => {}
        }
        if round == 0 && angle == 0 {
            return (at > open).then_some(at);
        }
    }
    None
}

/// The bracket that opens the `)`, `]` or `>` at `close`, in the same statement.
pub fn opening(tokens: &[Token], close: usize) -> Option<usize> {
    let (mut round, mut angle) = (0usize, 0usize);
    for at in (0..=close).rev().take(LONGEST_PART) {
        match tokens[at].text {
            b")" | b"]" | b"}" => round += 1,
            b"(" | b"[" | b"{" => round = round.checked_sub(1)?,
            b";" => return None,
            b">" if round == 0 && is_template_bracket(tokens, at) => angle += 1,
            b"<" if round == 0 && is_template_bracket(tokens, at) => angle = angle.checked_sub(1)?,
            _ => {}
        }
        if round == 0 && angle == 0 {
            return (at < close).then_some(at);
        }
    }
    None
}

/// Whether the `<` or `>` at `at` is no part of a longer operator.
fn is_template_bracket(tokens: &[Token], at: usize) -> bool {
    let is_part_of = |marks| spells(tokens, at, marks) || at > 0 && spells(tokens, at - 1, marks);
    !["->", ">=", "<<", "<="].into_iter().any(is_part_of)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Items {
    Expressions,
    Declarations,
}

/// The items between the brackets at `open` and `close` that are not empty.
pub(crate) fn split<'t, 'a>(tokens: &'t [Token<'a>], open: usize, close: usize, items: Items) -> Vec<&'t [Token<'a>]> {
    let inside = &tokens[open + 1..close];
    // An operand after the `>` makes the two brackets comparisons, as in `f(a < b, c > d)`.
    let ends_template = |&end: &usize| {
        let is_operand = |next: &Token| next.kind != Kind::Mark || next.is_any(&["-", "+", "!", "~"]);
        items == Items::Declarations || !inside.get(end + 1).is_some_and(is_operand)
    };
    let (mut list, mut start, mut at) = (Vec::new(), 0, 0);
    while at < inside.len() {
        match inside[at].text {
            b"(" | b"[" | b"{" => at = closing(inside, at).unwrap_or(inside.len()),
            b"<" if at > 0 && inside[at - 1].kind == Kind::Word => {
                at = closing(inside, at).filter(ends_template).unwrap_or(at)
            }
            b"," => {
                list.push(&inside[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    list.push(&inside[start..]);
    list.retain(|item| !item.is_empty());
    list
}
