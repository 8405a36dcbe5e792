//! Takes apart a call of a function or a use of a macro.

use crate::brackets::{Items, split};
use crate::{Kind, LONGEST_PART, Token, closing, opening, spells};

#[derive(Debug)]
pub struct Call<'t, 'a> {
    /// The object of a member call.
    pub receiver: Option<&'t [Token<'a>]>,
    /// Without its namespaces.
    pub name: Token<'a>,
    pub arguments: Vec<&'t [Token<'a>]>,
    /// From the receiver to the closing bracket.
    pub whole: &'t [Token<'a>],
}

impl<'t, 'a> Call<'t, 'a> {
    /// `start` is where clang places a call: at the first name of a function's, and at the member of an object's.
    pub fn at(tokens: &'t [Token<'a>], start: usize) -> Option<Self> {
        let mut at = if spells(tokens, start, "::") { start + 2 } else { start };
        let name = loop {
            let name = *tokens.get(at).filter(|name| name.kind == Kind::Word)?;
            at = if tokens.get(at + 1)?.is("<") { closing(tokens, at + 1)? + 1 } else { at + 1 };
            if !spells(tokens, at, "::") {
                break name;
            }
            at += 2 + usize::from(tokens.get(at + 2)?.is("template"));
        };
        tokens.get(at).filter(|open| open.is("("))?;
        let close = closing(tokens, at).filter(|&close| tokens[close].is(")"))?;
        let receiver = receiver_before(tokens, start);
        Some(Self {
            receiver: receiver.map(|(first, end)| &tokens[first..end]),
            name,
            arguments: split(tokens, at, close, Items::Expressions),
            whole: &tokens[receiver.map_or(start, |(first, _)| first)..=close],
        })
    }
}

/// Each call of the function or macro with this name.
pub fn calls<'t, 'a>(tokens: &'t [Token<'a>], name: &str) -> impl Iterator<Item = Call<'t, 'a>> {
    (0..tokens.len()).filter(move |&at| tokens[at].is(name)).filter_map(|at| Call::at(tokens, at))
}

fn receiver_before(tokens: &[Token], member: usize) -> Option<(usize, usize)> {
    let (_, end) = joiner_before(tokens, member, &[".", "->"])?;
    Some((postfix_start(tokens, end)?, end))
}

/// Which of `joiners` comes before the name at `name`, and where.
fn joiner_before(tokens: &[Token], name: usize, joiners: &[&'static str]) -> Option<(&'static str, usize)> {
    let end = name - usize::from(name > 0 && tokens[name - 1].is("template"));
    let mut placed = joiners.iter().filter_map(|&marks| Some((marks, end.checked_sub(marks.len())?)));
    placed.find(|&(marks, start)| spells(tokens, start, marks))
}

/// The first token of the callee or object that ends before `end`: `ns::kernel<T, N>`, `this->in[i]`, `prefix##name`,
/// `NAME(x)`, `(kernel)`.
pub fn postfix_start(tokens: &[Token], end: usize) -> Option<usize> {
    let mut start = part_start(tokens, end)?;
    while end - start < LONGEST_PART {
        let Some((joiner, at)) = joiner_before(tokens, start, &["::", "##", "->", "."]) else { return Some(start) };
        // After `if (ready)`, a `::` begins the name.
        let begins_name = joiner == "::" && at > 0 && tokens[at - 1].is(")");
        match part_start(tokens, at) {
            Some(earlier) if !begins_name => start = earlier,
            _ => return Some(at),
        }
    }
    None
}

/// The first token of a name with its brackets, or of an expression in parentheses, that ends before `end`.
fn part_start(tokens: &[Token], end: usize) -> Option<usize> {
    let is_name = |at: usize| {
        let is_macro_being_defined = at > 0 && tokens[at - 1].is("define");
        let is_keyword = tokens[at].is_any(&["if", "else", "for", "while", "do", "return", "constexpr"]);
        tokens[at].kind == Kind::Word && !is_keyword && !is_macro_being_defined
    };
    let mut start = end;
    while start > 0 && end - start < LONGEST_PART && matches!(tokens[start - 1].text, b">" | b")" | b"]") {
        start = opening(tokens, start - 1)?;
        if tokens[start].is("(") && !(start > 0 && (is_name(start - 1) || ends_template_name(tokens, start - 1))) {
            return Some(start);
        }
    }
    start.checked_sub(1).filter(|&at| is_name(at))
}

/// As the `>` of `buffer.Get<T>()` does.
fn ends_template_name(tokens: &[Token], at: usize) -> bool {
    tokens[at].is(">") && opening(tokens, at).is_some_and(|open| open > 0 && tokens[open - 1].kind == Kind::Word)
}
