//! Finds the variables that are declared in global memory, which `asctwin/global_variable.h` makes known to the runtime.

use asctwin_cxx::{Kind, LONGEST_PART, Token};

use super::rewrite::Edit;

pub const GLOBAL: &str = "__gm__";

/// The edits for the statement whose qualifier is at `at`, if it declares one lasting variable that is no pointer.
pub fn global_variable<'a>(tokens: &[Token<'a>], at: usize) -> Option<[Edit<'a>; 3]> {
    if !tokens[at].is(GLOBAL) {
        return None;
    }
    let is_head = |token: &&Token| token.kind == Kind::Word || token.is(":");
    let name_at = at + tokens[at + 1..].iter().take(LONGEST_PART).take_while(is_head).count();
    let start = at - tokens[..at].iter().rev().take(LONGEST_PART).take_while(|token| token.kind == Kind::Word).count();
    let says = |word: &str| tokens[start..name_at].iter().any(|token| token.is(word));
    let starts_statement = tokens[..start]
        .last()
        .is_none_or(|last| last.kind == Kind::EndOfDirective || matches!(last.text, b";" | b"{" | b"}" | b":" | b")"));
    let has_plain_name = name_at > at + 1 && tokens[name_at].kind == Kind::Word && !tokens[name_at - 1].is(":");
    let is_variable = matches!(tokens.get(name_at + 1)?.text, b"[" | b"=" | b"{" | b";");
    if !starts_statement || !has_plain_name || !is_variable || ["typedef", "extern", "auto"].into_iter().any(says) {
        return None;
    }
    if !says("static") && !is_at_namespace_scope(&tokens[..start]) {
        return None;
    }
    let end = statement_end(&tokens[name_at..])?;
    Some([" ASCTWIN_IN_GM(", str::from_utf8(tokens[name_at].text).ok()?, ");"].map(|text| (end..end, text)))
}

/// Just past the `;` of a statement with one declarator.
fn statement_end(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0usize;
    for token in tokens {
        match token.text {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.checked_sub(1)?,
            b";" if depth == 0 => return Some(token.end()),
            _ if depth == 0 && (token.is(",") || token.kind == Kind::EndOfDirective) => return None,
            _ => {}
        }
    }
    None
}

/// Whether the innermost brace that is open after `before`, if any, is a namespace's.
fn is_at_namespace_scope(before: &[Token]) -> bool {
    let mut depth = 0usize;
    for (at, token) in before.iter().enumerate().rev() {
        match token.text {
            b"}" => depth += 1,
            b"{" if depth > 0 => depth -= 1,
            b"{" => {
                let mut head = before[..at].iter().rev().take_while(|token| token.kind == Kind::Word || token.is(":"));
                return head.any(|token| token.is("namespace"));
            }
            _ => {}
        }
    }
    true
}
