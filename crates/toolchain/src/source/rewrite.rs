//! Turns the syntax that Ascend C adds to C++ into plain C++, leaving every line where it was.
//!
//! | written | becomes |
//! | --- | --- |
//! | `kernel<<<config>>>(args)` | `ASCTWIN_LAUNCH(kernel)(config)(args)` |
//! | `__ubuf__ float x[N];` | `__ubuf__ float (&x)[N] = ASCTWIN_ON_CHIP(__ubuf__);` (see `arrays`) |
//! | `static __gm__ float x[N] = {...};` | the same, and then `ASCTWIN_IN_GM(x);` (see `globals`) |
//! | `kernel(__kfc_workspace__ GM_ADDR w) {` | the same, and then `ASCTWIN_SYSTEM_WORKSPACE(w);` |
//! | `__inout_pipe__(V) void f() {` | `void f() {`, and then `ASCTWIN_IN_DECLARED_PIPE;` |
//! | `KERNEL_TASK_TYPE_DEFAULT(T);` just before a kernel | the same, inside each later kernel |
//! | `[aicore]`, `[host, aicore]` | blanks |
//! | `__bf16` in device code | `_Bfl16`, which is `bfloat16_t` and keeps the columns |
//! | some casts to `uint8_t` and `uint16_t` in device code | the same, watched (see `casts`) |
//!
//! What is not understood is left alone, for clang to report.

use std::ops::Range;

use asctwin_cxx::{Kind, LONGEST_PART, Token, may_mention, postfix_start, spells};
use memchr::memmem;

use super::arrays::{ON_CHIP, on_chip_arrays};
use super::casts::watched_cast;
use super::globals::{GLOBAL, global_variable};

const WORKSPACE: &str = "__kfc_workspace__";
const PIPE: &str = "__inout_pipe__";
const TASK_TYPE: &str = "KERNEL_TASK_TYPE_DEFAULT";
const BFLOAT: &str = "__bf16";

pub type Edit<'a> = (Range<usize>, &'a str);

/// The plain C++, or `None` if the source already is that.
pub fn rewrite(source: &[u8]) -> Option<Vec<u8>> {
    let has_bare_aicore = || memmem::find_iter(source, b"aicore").any(|at| source.get(at + 6) != Some(&b'_'));
    let has_device_code = may_mention(source, &["__aicore__", "__global__"]);
    let has_bfloat = may_mention(source, &[BFLOAT]) && (has_device_code || may_mention(source, &["AscendC", GLOBAL]));
    let has_casts = has_device_code && may_mention(source, &["uint8_t", "uint16_t"]);
    let has_arrays = may_mention(source, &ON_CHIP.map(|(qualifier, _)| qualifier));
    let has_marks = may_mention(source, &["<<<", WORKSPACE, PIPE, TASK_TYPE, GLOBAL]);
    if !(has_marks || has_bare_aicore() || has_casts || has_arrays || has_bfloat) {
        return None;
    }
    let tokens = asctwin_cxx::tokens(source);
    let mut edits = Vec::new();
    for at in 0..tokens.len() {
        edits.extend(launch(&tokens, at).or_else(|| execution_space(&tokens, at)).into_iter().flatten());
        edits.extend(system_workspace(&tokens, at).into_iter().flatten());
        edits.extend(declared_pipe(&tokens, at).into_iter().flatten());
        edits.extend(outer_task_type(&tokens, at).into_iter().flatten());
        edits.extend(has_arrays.then(|| on_chip_arrays(&tokens, at)).flatten().into_iter().flatten());
        edits.extend(global_variable(&tokens, at).into_iter().flatten());
        edits.extend((has_bfloat && tokens[at].is(BFLOAT)).then(|| (tokens[at].span(), "_Bfl16")));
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
            // A splice in what was replaced.
            source[range.clone()].iter().filter(|&&byte| byte == b'\n').for_each(|_| result.extend(b"\\\n"));
            copied = range.end;
        }
    }
    result.extend_from_slice(&source[copied..]);
    result
}

fn launch(tokens: &[Token], open: usize) -> Option<Vec<Edit<'static>>> {
    if !spells(tokens, open, "<<<") || tokens[open.checked_sub(1)?].is("operator") {
        return None;
    }
    let kernel = tokens[postfix_start(tokens, open)?].start;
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

/// Moves the qualifier at `mark` into the body of its function. With no body in sight it stays, and is refused.
fn declared_pipe(tokens: &[Token], mark: usize) -> Option<Vec<Edit<'static>>> {
    let (qualifier, rest) = tokens[mark..].split_at_checked(4).filter(|_| tokens[mark].is(PIPE))?;
    let mut depth = 0usize;
    for (before, token) in qualifier.iter().skip(3).chain(rest).zip(rest).take(LONGEST_PART) {
        match token.text {
            b"(" => depth += 1,
            b")" => depth = depth.checked_sub(1)?,
            b"{" if depth == 0 && before.is_any(&[")", "const"]) && qualifier[3].is(")") => {
                let guard = (token.end()..token.end(), "ASCTWIN_IN_DECLARED_PIPE;");
                return Some(qualifier.iter().map(|token| (token.span(), "")).chain([guard]).collect());
            }
            b"{" | b";" if depth == 0 => return None,
            _ if token.kind == Kind::EndOfDirective => return None,
            _ => {}
        }
    }
    None
}

/// Our macro is a statement, so one outside a function is moved.
fn outer_task_type<'a>(tokens: &[Token<'a>], mark: usize) -> Option<Vec<Edit<'a>>> {
    let (statement, rest) = tokens[mark..].split_at_checked(5).filter(|_| tokens[mark].is(TASK_TYPE))?;
    let ends_head = |token: &&Token| token.is_any(&["{", "}", ";"]);
    let is_outside = rest.iter().take_while(|token| !ends_head(token)).any(|token| token.is("__global__"));
    let kind = str::from_utf8(statement[2].text).ok().filter(|_| is_outside && statement[4].is(";"))?;
    let kernels = (0..rest.len()).filter(|&at| rest[at].is("__global__"));
    let bodies = kernels.filter_map(|at| rest[at..].iter().find(ends_head).filter(|token| token.is("{")));
    let moved = bodies.flat_map(|body| [TASK_TYPE, "(", kind, ");"].map(|text| (body.end()..body.end(), text)));
    Some(statement.iter().map(|token| (token.span(), "")).chain(moved).collect())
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
