use std::borrow::Cow;
use std::ops::Range;

use crate::lexer::{Cursor, is_word};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    Number,
    /// A string, a character, or the name of a header, with its quotes.
    Quoted,
    /// One byte of punctuation.
    Mark,
    Comment,
    /// The `#` that begins a directive.
    Directive,
    /// The line break that ends one. It is empty at the end of the text.
    EndOfDirective,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As it is written, with any line splices inside it.
    pub text: &'a [u8],
    pub start: usize,
    pub(crate) is_spliced: bool,
}

impl<'a> Token<'a> {
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        if self.is_spliced { *self.bytes() == *text.as_bytes() } else { self.text == text.as_bytes() }
    }

    #[inline]
    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    /// Without line splices.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        if !self.is_spliced {
            return self.text.into();
        }
        let mut cursor = Cursor::new(self.text, 0);
        std::iter::from_fn(|| cursor.take_if(|_| true)).collect()
    }

    pub fn spelling(&self) -> Cow<'a, str> {
        match self.bytes() {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        }
    }

    /// What is between the quotes of a plain string or of a header's name, with escapes as they are written.
    pub fn unquoted(&self) -> Option<Vec<u8>> {
        match &*self.bytes() {
            [b'"', inside @ .., b'"'] | [b'<', inside @ .., b'>'] => Some(inside.to_vec()),
            _ => None,
        }
    }

    /// The value of an integer literal.
    pub fn integer(&self) -> Option<u64> {
        let digits = self.spelling().to_ascii_lowercase().replace('\'', "");
        let digits = digits.trim_end_matches(['u', 'l']);
        let prefixes = [("0x", 16), ("0b", 2), ("0", 8), ("", 10)];
        let (digits, radix) =
            prefixes.iter().find_map(|&(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)))?;
        u64::from_str_radix(&format!("0{digits}"), radix).ok().filter(|_| self.kind == Kind::Number)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// From the first to the last, with the comments between them.
pub fn span_of(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.start..tokens.last()?.end())
}

/// Whether the tokens from `at` on are the bytes of `marks`, with nothing between them.
#[inline]
pub fn spells(tokens: &[Token], at: usize, marks: &str) -> bool {
    tokens.get(at..at + marks.len()).is_some_and(|run| {
        let fits =
            |(place, (token, mark)): (usize, (&Token, u8))| token.text == [mark] && token.start == run[0].start + place;
        run.iter().zip(marks.bytes()).enumerate().all(fits)
    })
}

/// Source text again. Only two words need a space between them.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if text.bytes().last().is_some_and(is_word) && token.text.first().copied().is_some_and(is_word) {
            text.push(' ');
        }
        text += &token.spelling();
    }
    text
}
