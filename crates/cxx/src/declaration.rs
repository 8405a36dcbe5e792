//! Finds what a source declares.

use crate::brackets::{Items, split};
use crate::{Kind, LONGEST_PART, Token, closing};

/// Words whose parentheses may stand before or after a function's own. So may those of any reserved name.
const SPECIFIERS: [&str; 4] = ["alignas", "decltype", "noexcept", "throw"];

#[derive(Debug)]
pub struct Function<'a> {
    pub name: Token<'a>,
    pub parameters: Vec<Parameter<'a>>,
    pub is_template: bool,
    pub is_definition: bool,
}

#[derive(Debug)]
pub struct Parameter<'a> {
    /// The last word of its type, if it has no name.
    pub name: Option<Token<'a>>,
    pub has_default: bool,
}

impl<'a> Function<'a> {
    /// The function that has the word at `mark`, such as `__global__`, before its name. `None` if a macro makes the name.
    pub fn marked_at(tokens: &[Token<'a>], mark: usize) -> Option<Self> {
        let (mut list, mut at) = (None, mark + 1);
        while let Some(token) = tokens.get(at).filter(|_| at - mark < LONGEST_PART) {
            let before = tokens[at - 1];
            match token.text {
                b"(" => {
                    let close = closing(tokens, at)?;
                    if !before.is_any(&SPECIFIERS) && !is_reserved(&before) {
                        list = (before.kind == Kind::Word).then_some((at, close));
                    }
                    at = close;
                }
                b"<" | b"[" => at = closing(tokens, at)?,
                // A constructor's initialisers, or a trailing return type.
                b":" | b"-" if list.is_some_and(|(_, close)| close + 1 == at) || before.is("const") => break,
                b"{" | b"}" | b";" | b"=" => break,
                _ if token.kind == Kind::EndOfDirective => break,
                _ => {}
            }
            at += 1;
        }
        let (open, close) = list?;
        let is_boundary = |token: &Token| token.is_any(&[";", "{", "}"]);
        let mut head = tokens[..mark].iter().rev().take(LONGEST_PART).take_while(|token| !is_boundary(token));
        let parameters = split(tokens, open, close, Items::Declarations).into_iter();
        let parameters = parameters.filter(|parameter| !matches!(parameter, [only] if only.is("void")));
        Some(Self {
            name: tokens[open - 1],
            parameters: parameters.map(Parameter::of).collect(),
            is_template: head.any(|token| token.is("template")),
            is_definition: tokens[at.min(tokens.len())..]
                .iter()
                .find(|it| is_boundary(it))
                .is_some_and(|it| it.is("{")),
        })
    }

    /// Each function that has one of `marks` before its name.
    pub fn marked(tokens: &[Token<'a>], marks: &[&str]) -> impl Iterator<Item = Self> {
        (0..tokens.len()).filter(|&at| tokens[at].is_any(marks)).filter_map(|at| Self::marked_at(tokens, at))
    }
}

/// As `__attribute__` and `__mix__` are.
fn is_reserved(word: &Token) -> bool {
    word.text.starts_with(b"__") && word.text.ends_with(b"__")
}

impl<'a> Parameter<'a> {
    fn of(tokens: &[Token<'a>]) -> Self {
        let (mut name, mut at) = (None, 0);
        while let Some(token) = tokens.get(at).filter(|token| !token.is("=")) {
            match token.text {
                b"(" | b"[" | b"<" => at = closing(tokens, at).unwrap_or(at),
                _ if token.kind == Kind::Word => name = Some(*token),
                _ => {}
            }
            at += 1;
        }
        Self { name, has_default: at < tokens.len() }
    }
}

/// The names of the functions and types that `code` declares outside any class or function. It looks into the
/// namespaces whose names `is_wanted` takes.
pub fn namespace_members<'a>(code: &[Token<'a>], is_wanted: impl Fn(&[Token]) -> bool) -> Vec<Token<'a>> {
    let (mut names, mut at) = (Vec::new(), 0);
    let past = |open| closing(code, open).unwrap_or(open) + 1;
    while at < code.len() {
        at = match &code[at..] {
            [word, rest @ ..] if word.is("namespace") => {
                let name = &rest[..rest.iter().position(|token| token.is_any(&["{", ";"])).unwrap_or(rest.len())];
                let end = at + 1 + name.len();
                if is_wanted(name) { end + 1 } else { past(end) }
            }
            [word, language, open, ..] if word.is("extern") && language.kind == Kind::Quoted && open.is("{") => at + 3,
            [word, open, ..] if word.is("template") && open.is("<") => past(at + 1),
            [open, ..] if open.is_any(&["(", "{"]) => past(at),
            [word, next, ..] => {
                let name =
                    if word.is_any(&["struct", "class", "using"]) { Some(next) } else { next.is("(").then_some(word) };
                names.extend(name.filter(|name| name.kind == Kind::Word));
                at + 1
            }
            _ => at + 1,
        };
    }
    names
}
