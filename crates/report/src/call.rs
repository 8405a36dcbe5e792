//! Takes apart the call that debug information points at. It knows brackets, strings and comments, and no more C++.

use std::ops::Range;

/// Byte ranges of the text that it was found in.
#[derive(Debug)]
pub struct Call {
    /// The object of a member call.
    pub receiver: Option<Range<usize>>,
    /// The function's name without its namespaces.
    pub name: Range<usize>,
    pub arguments: Vec<Range<usize>>,
    pub whole: Range<usize>,
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Call {
    /// `start` is where clang places a call: at the first name of a function's, and at the member of an object's.
    pub fn at(text: &[u8], start: usize) -> Option<Self> {
        let run =
            |from: usize, test: fn(u8) -> bool| from + text[from..].iter().take_while(|&&byte| test(byte)).count();
        text.get(start).filter(|&&byte| is_word(byte) && (start == 0 || !is_word(text[start - 1])))?;
        let name_end = run(start, |byte| is_word(byte) || byte == b':');
        let name_start = text[..name_end].iter().rposition(|&byte| !is_word(byte)).map_or(0, |before| before + 1);
        let mut open = run(name_end, |byte| byte.is_ascii_whitespace());
        if text.get(open) == Some(&b'<') {
            open = after_template_arguments(text, open)?;
        }
        text.get(open).filter(|&&byte| byte == b'(')?;
        let (arguments, end) = split_arguments(text, open)?;
        let receiver = receiver_before(text, start);
        let whole = receiver.as_ref().map_or(start, |receiver| receiver.start)..end;
        Some(Self { receiver, name: name_start..name_end, arguments, whole })
    }
}

/// Only what is followed by `(` or `::` counts, which tells it from a comparison.
fn after_template_arguments(text: &[u8], open: usize) -> Option<usize> {
    let mut depth = 0;
    let close = text[open..].iter().take_while(|&&byte| byte != b';').position(|&byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    })?;
    Some(open + close + 1).filter(|&next| matches!(text.get(next), Some(b'(' | b':' | b'{')))
}

/// The arguments, and the position after the closing bracket.
fn split_arguments(text: &[u8], open: usize) -> Option<(Vec<Range<usize>>, usize)> {
    let past =
        |from: usize, end: &[u8]| Some(from + text[from..].windows(end.len()).position(|at| at == end)? + end.len());
    let (mut arguments, mut current) = (Vec::new(), None::<Range<usize>>);
    let (mut at, mut depth) = (open + 1, 0);
    loop {
        let next = match text[at..] {
            [] => return None,
            [b'/', b'/', ..] | [b'/', b'*', ..] => {
                at = past(at + 2, if text[at + 1] == b'/' { b"\n" } else { b"*/" })?;
                continue;
            }
            [byte @ (b',' | b')'), ..] if depth == 0 => {
                arguments.extend(current.take());
                at += 1;
                if byte == b')' {
                    return Some((arguments, at));
                }
                continue;
            }
            [b'"', ..] => after_string(text, at)?,
            [b'<', ..] => after_template_arguments(text, at).unwrap_or(at + 1),
            [byte, ..] => {
                depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
                at + 1
            }
        };
        if !text[at].is_ascii_whitespace() {
            current.get_or_insert(at..next).end = next;
        }
        at = next;
    }
}

pub fn after_string(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    while *text.get(at)? != b'"' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn receiver_before(text: &[u8], member: usize) -> Option<Range<usize>> {
    let before = text[..member].strip_suffix(b"template ").unwrap_or(&text[..member]);
    let object = before.strip_suffix(b".").or(before.strip_suffix(b"->"))?;
    let mut depth = 0;
    let outside = object.iter().rposition(|&byte| {
        depth += i32::from(b")]".contains(&byte)) - i32::from(b"([".contains(&byte));
        depth < 0 || depth == 0 && !is_word(byte) && !b"([.:->".contains(&byte)
    });
    let start = outside.map_or(0, |before| before + 1);
    let start = start + object[start..].iter().position(|&byte| is_word(byte) || byte == b'(')?;
    Some(start..object.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts<'a>(text: &'a str, from: &str) -> (Option<&'a str>, &'a str, Vec<&'a str>) {
        let call = Call::at(text.as_bytes(), text.find(from).unwrap()).unwrap();
        let arguments = call.arguments.into_iter().map(|argument| &text[argument]).collect();
        (call.receiver.map(|receiver| &text[receiver]), &text[call.name], arguments)
    }

    #[test]
    fn commas_inside_brackets_strings_and_comments_split_nothing() {
        let text = "  AscendC::Add<T, false>(z[f(1, 2)], /* a, b */ x.As<A, B>(), // c,\n \"),\", i < n);";
        assert_eq!(parts(text, "AscendC"), (None, "Add", vec!["z[f(1, 2)]", "x.As<A, B>()", "\"),\"", "i < n"]));
    }

    #[test]
    fn a_member_call_has_its_object() {
        assert_eq!(parts("auto x = f(this->in[i + 1].template DeQue<T>());", "DeQue").0, Some("this->in[i + 1]"));
        assert_eq!(parts("y = -x.GetValue(3);", "GetValue"), (Some("x"), "GetValue", vec!["3"]));
    }

    #[test]
    fn what_is_no_whole_call_gives_nothing() {
        for text in ["x[3] = 1;", "Add(x, y", "f(\"open", "", "a < b;"] {
            assert!(Call::at(text.as_bytes(), 0).is_none(), "{text}");
        }
    }
}
