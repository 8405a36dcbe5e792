//! Finds the declarations of arrays in on-chip memory, which `asctwin/on_chip_array.h` turns into references.

use asctwin_cxx::{Kind, LONGEST_PART, Token};

use super::rewrite::Edit;

/// The qualifiers of on-chip memories, each with the initialiser that an array in it is given.
pub const ON_CHIP: [(&str, &str); 5] = [
    ("__ubuf__", " = ASCTWIN_ON_CHIP(__ubuf__)"),
    ("__cbuf__", " = ASCTWIN_ON_CHIP(__cbuf__)"),
    ("__ca__", " = ASCTWIN_ON_CHIP(__ca__)"),
    ("__cb__", " = ASCTWIN_ON_CHIP(__cb__)"),
    ("__cc__", " = ASCTWIN_ON_CHIP(__cc__)"),
];
/// Words whose parentheses may stand among a declaration's specifiers.
const SPECIFIERS: [&str; 4] = ["alignas", "__align__", "__attribute__", "decltype"];

/// The edits for the statement whose qualifier is at `at`, if it declares nothing but arrays.
pub fn on_chip_arrays(tokens: &[Token], at: usize) -> Option<Vec<Edit<'static>>> {
    let (_, initialiser) = ON_CHIP.iter().find(|(qualifier, _)| tokens[at].is(qualifier))?;
    let before = tokens[..at].iter().rev().take(8).take_while(|token| token.kind == Kind::Word);
    let is_alias = at > 0 && tokens[at - 1].is("=");
    if is_alias || before.clone().any(|token| token.is("typedef")) {
        return None;
    }
    // Each core has its own array, which lasts as long as the kernel.
    let storage = before.filter(|token| token.is("extern") || token.is("static"));
    let mut edits: Vec<Edit> = storage.map(|token| (token.span(), "")).collect();

    let mut outer = outermost(&tokens[at + 1..]).peekable();
    let (mut name, mut has_bounds, mut angles) = (tokens[at], false, 0usize);
    while let Some(token) = outer.next() {
        match token.text {
            b"<" if !has_bounds => angles += 1,
            b">" => angles = angles.checked_sub(1)?,
            _ if angles > 0 && !token.is(";") => {}
            b"[" if has_bounds => {}
            b"[" if name.kind == Kind::Word => {
                has_bounds = true;
                edits.extend([(name.start..name.start, "(&"), (name.end()..name.end(), ")")]);
            }
            b"," | b";" if has_bounds => {
                edits.push((token.start..token.start, initialiser));
                if token.is(";") {
                    return Some(edits);
                }
                (name, has_bounds) = (token, false);
            }
            b":" if !has_bounds => {}
            _ if token.is_any(&SPECIFIERS) => drop(outer.next_if(|next| next.is("("))),
            _ if token.kind == Kind::Word && !has_bounds => name = token,
            _ => return None,
        }
    }
    None
}

/// The tokens outside any brackets, with the opening brackets, up to the bracket that encloses them all.
fn outermost<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = Token<'a>> {
    let with_depth = tokens.iter().take(LONGEST_PART).scan(0usize, |depth, token| {
        let is_outermost = *depth == 0;
        match token.text {
            b"(" | b"[" => *depth += 1,
            b")" | b"]" => *depth = depth.checked_sub(1)?,
            _ => {}
        }
        Some(is_outermost.then_some(*token))
    });
    with_depth.flatten()
}
