//! Turns the syntax that Ascend C adds to C++ into plain C++, leaving every line where it was.
//!
//! | written | becomes |
//! | --- | --- |
//! | `kernel<<<config>>>(args)` | `ASCTWIN_LAUNCH(kernel)(config)(args)` |
//! | `__ubuf__ float x[N];` | `__ubuf__ float (&x)[N] = ASCTWIN_ON_CHIP(__ubuf__);` (see `arrays`) |
//! | `static __gm__ float x[N] = {...};` | the same, and then `ASCTWIN_IN_GM(x);` (see `globals`) |
//! | `kernel(__kfc_workspace__ GM_ADDR w) {` | the same, and then `ASCTWIN_SYSTEM_WORKSPACE(w);` |
//! | `[aicore]`, `[host, aicore]` | blanks |
//! | some casts to `uint8_t` and `uint16_t` in device code | the same, watched (see `casts`) |
//!
//! What is not understood is left alone, for clang to report.

use std::ops::Range;

use memchr::memmem;

use super::arrays::{ON_CHIP, on_chip_arrays};
use super::casts::watched_cast;
use super::globals::{GLOBAL, global_variable};
use super::lexer::{self, Kind, Token};

/// No kernel's name or launch configuration has more tokens; the bound keeps malformed input from taking long.
pub const LONGEST_PART: usize = 2048;

const WORKSPACE: &str = "__kfc_workspace__";

pub type Edit<'a> = (Range<usize>, &'a str);

/// The plain C++, or `None` if the source already is that.
pub fn rewrite(source: &[u8]) -> Option<Vec<u8>> {
    let mentions = |text: &str| memmem::find(source, text.as_bytes()).is_some();
    let has_bare_aicore = || memmem::find_iter(source, b"aicore").any(|at| source.get(at + 6) != Some(&b'_'));
    let has_casts = mentions("__aicore__") || mentions("__global__");
    let has_casts = has_casts && ["<uint8_t>(", "<uint16_t>(", "(uint8_t)", "(uint16_t)"].into_iter().any(mentions);
    let has_arrays = ON_CHIP.iter().any(|(qualifier, _)| mentions(qualifier));
    if !mentions("<<<") && !mentions(WORKSPACE) && !mentions(GLOBAL) && !has_bare_aicore() && !has_casts && !has_arrays
    {
        return None;
    }
    let tokens = lexer::tokens(source);
    let mut edits = Vec::new();
    for at in 0..tokens.len() {
        edits.extend(launch(&tokens, at).or_else(|| execution_space(&tokens, at)).into_iter().flatten());
        edits.extend(system_workspace(&tokens, at).into_iter().flatten());
        edits.extend(has_arrays.then(|| on_chip_arrays(&tokens, at)).flatten().into_iter().flatten());
        edits.extend(global_variable(&tokens, at).into_iter().flatten());
        edits.extend(has_casts.then(|| watched_cast(&tokens, at)).flatten());
    }
    (!edits.is_empty()).then(|| apply(source, edits))
}

fn apply(source: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut result = Vec::with_capacity(source.len());
    let mut copied = 0;
    for (range, text) in edits {
        if range.start >= copied {
            result.extend_from_slice(&source[copied..range.start]);
            result.extend_from_slice(text.as_bytes());
            result.resize(result.len() + range.len().saturating_sub(text.len()), b' ');
            copied = range.end;
        }
    }
    result.extend_from_slice(&source[copied..]);
    result
}

/// Whether the tokens from `at` on are the bytes of `marks`, with nothing between them.
fn spells(tokens: &[Token], at: usize, marks: &str) -> bool {
    tokens.get(at..at + marks.len()).is_some_and(|run| {
        run.iter()
            .zip(marks.bytes())
            .enumerate()
            .all(|(i, (token, mark))| token.text == [mark] && token.start == run[0].start + i)
    })
}

fn launch(tokens: &[Token], open: usize) -> Option<Vec<Edit<'static>>> {
    if !spells(tokens, open, "<<<") || tokens[open.checked_sub(1)?].is("operator") {
        return None;
    }
    let kernel = tokens[callee_start(tokens, open)?].start;
    let close = tokens[config_end(tokens, open + 3)?].start;
    let open = tokens[open].start;
    Some(vec![(kernel..kernel, "ASCTWIN_LAUNCH("), (open..open + 3, ")("), (close..close + 3, ")")])
}

/// The first token of the `>>>` that closes a configuration.
fn config_end(tokens: &[Token], start: usize) -> Option<usize> {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate().skip(start).take(LONGEST_PART) {
        match token.text {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.checked_sub(1)?,
            b";" if depth == 0 => return None,
            // In `<<<Blocks<T>>>>(x)` the first `>` is the template's.
            b">" if depth == 0 && spells(tokens, at, ">>>") && !spells(tokens, at + 1, ">>>") => {
                let names_a_member = spells(tokens, at + 3, "::");
                if !names_a_member {
                    return Some(at);
                }
            }
            _ => {}
        }
    }
    None
}

/// The first token of the kernel's name that ends before `end`: `ns::kernel<T, N>`, `prefix##name`, `NAME(x)`, `(kernel)`.
fn callee_start(tokens: &[Token], end: usize) -> Option<usize> {
    let mut start = part_start(tokens, end)?;
    while end - start < LONGEST_PART {
        if start > 0 && tokens[start - 1].is("template") {
            start -= 1;
        }
        let joiner = ["::", "##", "->", "."]
            .into_iter()
            .find(|marks| start >= marks.len() && spells(tokens, start - marks.len(), marks));
        let Some(joiner) = joiner else { return Some(start) };
        start -= joiner.len();
        // After `if (ready)`, a `::` begins the name.
        let begins_name = joiner == "::" && start > 0 && tokens[start - 1].is(")");
        match part_start(tokens, start) {
            Some(earlier) if !begins_name => start = earlier,
            _ => return Some(start),
        }
    }
    None
}

/// The first token of a name with its brackets, or of an expression in parentheses, that ends before `end`.
fn part_start(tokens: &[Token], end: usize) -> Option<usize> {
    let is_name = |at: usize| {
        let is_macro_being_defined = at > 0 && tokens[at - 1].is("define");
        let is_keyword =
            ["if", "else", "for", "while", "do", "return", "constexpr"].iter().any(|word| tokens[at].is(word));
        tokens[at].kind == Kind::Word && !is_keyword && !is_macro_being_defined
    };
    let mut start = end;
    while start > 0 && end - start < LONGEST_PART && matches!(tokens[start - 1].text, b">" | b")" | b"]") {
        start = opening_bracket(tokens, start - 1)?;
        if tokens[start].is("(") && !(start > 0 && is_name(start - 1)) {
            return Some(start);
        }
    }
    start.checked_sub(1).filter(|&at| is_name(at))
}

fn opening_bracket(tokens: &[Token], close: usize) -> Option<usize> {
    let (mut round, mut angle) = (0usize, 0usize);
    for at in (0..=close).rev().take(LONGEST_PART) {
        let is_part_of = |marks| spells(tokens, at, marks) || (at > 0 && spells(tokens, at - 1, marks));
        match tokens[at].text {
            b")" | b"]" | b"}" => round += 1,
            b"(" | b"[" | b"{" => round = round.checked_sub(1)?,
            b">" if round == 0 && !is_part_of("->") && !is_part_of(">=") => angle += 1,
            b"<" if round == 0 && !is_part_of("<<") && !is_part_of("<=") => angle = angle.checked_sub(1)?,
            b";" => return None,
            _ => {}
        }
        if round == 0 && angle == 0 {
            return Some(at);
        }
    }
    None
}

/// Makes the parameter that is marked at `mark` the system workspace, first thing in its function's body.
fn system_workspace<'a>(tokens: &[Token<'a>], mark: usize) -> Option<[Edit<'a>; 3]> {
    if !tokens[mark].is(WORKSPACE) || tokens[mark.checked_sub(1)?].is("define") {
        return None;
    }
    let rest = || tokens[mark..].iter().take(LONGEST_PART);
    let name = rest().take_while(|token| !token.is(",") && !token.is(")")).last()?;
    let is_type = name.is(WORKSPACE) || name.is("GM_ADDR") || name.kind != Kind::Word;
    let body = rest().find(|token| token.is("{") || token.is(";")).filter(|token| token.is("{") && !is_type)?.end();
    Some(["ASCTWIN_SYSTEM_WORKSPACE(", str::from_utf8(name.text).ok()?, ");"].map(|text| (body..body, text)))
}

/// `[aicore]` or `[host, aicore]` among a function's specifiers, as opposed to a subscript.
fn execution_space(tokens: &[Token], open: usize) -> Option<Vec<Edit<'static>>> {
    const FORMS: [&[&str]; 3] =
        [&["[", "aicore", "]"], &["[", "host", ",", "aicore", "]"], &["[", "aicore", ",", "host", "]"]];
    let rest = &tokens[open..];
    let form = FORMS
        .iter()
        .find(|form| rest.len() >= form.len() && form.iter().zip(rest).all(|(text, token)| token.is(text)))?;
    let ends_specifiers =
        rest.get(form.len()).is_none_or(|next| matches!(next.kind, Kind::Word | Kind::EndOfDirective) || next.is("~"));
    ends_specifiers.then(|| rest[..form.len()].iter().map(|token| (token.span(), "")).collect())
}

#[cfg(test)]
mod tests;
