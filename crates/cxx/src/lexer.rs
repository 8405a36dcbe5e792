//! Splits source into tokens.

use memchr::memmem;

use crate::{Kind, Token};

const BOM: &[u8] = b"\xef\xbb\xbf";
const LONGEST_RAW_DELIMITER: usize = 16;

/// All but the comments.
pub fn tokens(source: &[u8]) -> Vec<Token<'_>> {
    Lexer::new(source).filter(|token| token.kind != Kind::Comment).collect()
}

/// Whether any of `words` occurs outside comments and literals.
pub fn mentions(source: &[u8], words: &[&str]) -> bool {
    may_mention(source, words) && Lexer::new(source).any(|token| token.is_any(words))
}

/// A quick test that is true wherever one of `words` is a token, and seldom elsewhere.
pub fn may_mention(source: &[u8], words: &[&str]) -> bool {
    let splits_word = |at: usize| at > 0 && is_word(source[at - 1]) && splice(&source[at..]).is_some();
    words.iter().any(|word| memmem::find(source, word.as_bytes()).is_some())
        || memchr::memchr_iter(b'\\', source).any(splits_word)
}

#[inline]
pub(crate) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c')
}

/// The length of the backslash and line break that `text` begins with. Clang lets blanks stand between the two.
fn splice(text: &[u8]) -> Option<usize> {
    let blanks = text.strip_prefix(b"\\")?.iter().take_while(|&&byte| is_blank(byte)).count();
    match text[1 + blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\r' | b'\n', ..] => Some(blanks + 2),
        _ => None,
    }
}

/// The length of the no-break or full-width space that `text` begins with, which clang takes for a blank.
fn wide_space(text: &[u8]) -> Option<usize> {
    let first = text[..text.len().min(3)].utf8_chunks().next()?.valid().chars().next()?;
    (!first.is_ascii() && first.is_whitespace()).then(|| first.len_utf8())
}

/// Reads bytes as if there were no line splices.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    source: &'a [u8],
    at: usize,
    has_spliced: bool,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(source: &'a [u8], at: usize) -> Self {
        Self { source, at, has_spliced: false }
    }

    #[inline]
    pub(crate) fn take_if(&mut self, is_wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let mut at = self.at;
        while *self.source.get(at)? == b'\\'
            && let Some(length) = splice(&self.source[at..])
        {
            at += length;
        }
        let byte = Some(self.source[at]).filter(|&byte| is_wanted(byte))?;
        (self.has_spliced, self.at) = (self.has_spliced || at > self.at, at + 1);
        Some(byte)
    }

    #[inline]
    fn takes(&mut self, wanted: u8) -> bool {
        self.take_if(|byte| byte == wanted).is_some()
    }

    #[inline]
    fn take_in_line(&mut self) -> Option<u8> {
        self.take_if(|byte| !is_line_break(byte))
    }

    fn line_comment(&mut self) {
        loop {
            let rest = &self.source[self.at..];
            self.at += memchr::memchr3(b'\\', b'\n', b'\r', rest).unwrap_or(rest.len());
            if self.take_in_line().is_none() {
                return;
            }
        }
    }

    fn block_comment(&mut self) {
        while let Some(star) = memchr::memchr(b'*', &self.source[self.at..]) {
            self.at += star + 1;
            if self.takes(b'/') {
                return;
            }
        }
        self.at = self.source.len();
    }

    /// A quote that is never closed, as in the text of an `#error`, ends with its line.
    fn quoted(&mut self, close: u8, has_escapes: bool) {
        while let Some(byte) = self.take_in_line().filter(|&byte| byte != close) {
            if byte == b'\\' && has_escapes {
                self.take_in_line();
            }
        }
    }

    /// Takes a raw string from its opening quote on, if there is one. Inside it a splice is text.
    fn raw_string(&mut self) -> Option<()> {
        let mut ahead = *self;
        ahead.take_if(|byte| byte == b'"')?;
        let body = &self.source[ahead.at..];
        let open = body.iter().take(LONGEST_RAW_DELIMITER + 1).position(|&byte| byte == b'(')?;
        let close = [b")", &body[..open], b"\""].concat();
        let length = memmem::find(&body[open..], &close).map_or(body.len(), |at| open + at + close.len());
        (self.at, self.has_spliced) = (ahead.at + length, false);
        Some(())
    }

    fn number(&mut self) {
        loop {
            let mut ahead = *self;
            match ahead.take_if(|byte| byte.is_ascii() && is_word(byte) || matches!(byte, b'.' | b'\'')) {
                Some(b'e' | b'E' | b'p' | b'P') => _ = ahead.take_if(|sign| matches!(sign, b'+' | b'-')),
                Some(b'\'') if ahead.take_if(|digit| digit.is_ascii_alphanumeric()).is_none() => return,
                Some(_) => {}
                None => return,
            }
            *self = ahead;
        }
    }

    #[inline]
    fn word(&mut self) {
        loop {
            let mut ahead = *self;
            match ahead.take_if(is_word) {
                Some(byte) if byte.is_ascii() || wide_space(&self.source[ahead.at - 1..]).is_none() => *self = ahead,
                _ => return,
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    StartOfLine,
    InCode,
    AfterHash,
    /// Where `<` and `"` begin the name of a header.
    BeforeHeader,
    InDirective,
}

/// The tokens of a source, with its comments.
pub struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
    place: Place,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self::resumed(source, if source.starts_with(BOM) { BOM.len() } else { 0 })
    }

    /// `at` is inside no token, and counts as the start of a line.
    pub fn resumed(source: &'a [u8], at: usize) -> Self {
        Self { source, at, place: Place::StartOfLine }
    }

    fn is_in_directive(&self) -> bool {
        !matches!(self.place, Place::StartOfLine | Place::InCode)
    }

    /// Stops at a token, at the line break that ends a directive, or at the end.
    fn skip_space(&mut self) {
        while let Some(&byte) = self.source.get(self.at) {
            let length = match byte {
                _ if is_blank(byte) => Some(1),
                _ if is_line_break(byte) && !self.is_in_directive() => {
                    self.place = Place::StartOfLine;
                    Some(1)
                }
                b'\\' => splice(&self.source[self.at..]),
                0x80.. => wide_space(&self.source[self.at..]),
                _ => None,
            };
            let Some(length) = length else { return };
            self.at += length;
        }
    }

    fn token(&self, kind: Kind, cursor: &Cursor) -> Token<'a> {
        Token { kind, text: &self.source[self.at..cursor.at], start: self.at, is_spliced: cursor.has_spliced }
    }

    /// Takes the rest of the token that begins with `first`.
    fn read(&self, first: u8, cursor: &mut Cursor) -> Kind {
        match first {
            b'\n' | b'\r' => Kind::EndOfDirective,
            b'#' if self.place == Place::StartOfLine => Kind::Directive,
            b'/' if cursor.takes(b'/') => {
                cursor.line_comment();
                Kind::Comment
            }
            b'/' if cursor.takes(b'*') => {
                cursor.block_comment();
                Kind::Comment
            }
            b'<' | b'"' if self.place == Place::BeforeHeader => {
                cursor.quoted(if first == b'<' { b'>' } else { first }, false);
                Kind::Quoted
            }
            b'"' | b'\'' => {
                cursor.quoted(first, true);
                Kind::Quoted
            }
            _ if first.is_ascii_digit() || first == b'.' && cursor.take_if(|next| next.is_ascii_digit()).is_some() => {
                cursor.number();
                Kind::Number
            }
            _ if is_word(first) => self.word_or_prefixed_literal(cursor),
            _ => Kind::Mark,
        }
    }

    fn word_or_prefixed_literal(&self, cursor: &mut Cursor) -> Kind {
        cursor.word();
        let mut ahead = *cursor;
        let Some(quote) = ahead.take_if(|byte| matches!(byte, b'"' | b'\'')) else { return Kind::Word };
        let word = self.token(Kind::Word, cursor);
        if word.is_any(&["L", "u", "U", "u8"]) {
            *cursor = ahead;
            cursor.quoted(quote, true);
            return Kind::Quoted;
        }
        let is_raw = word.is_any(&["R", "LR", "uR", "UR", "u8R"]) && cursor.raw_string().is_some();
        if is_raw { Kind::Quoted } else { Kind::Word }
    }

    fn place_after(&self, token: &Token) -> Place {
        match (self.place, token.kind) {
            (place, Kind::Comment) => place,
            (_, Kind::Directive) => Place::AfterHash,
            (_, Kind::EndOfDirective) => Place::StartOfLine,
            (Place::StartOfLine | Place::InCode, _) => Place::InCode,
            (Place::AfterHash, _) if token.is_any(&["include", "include_next"]) => Place::BeforeHeader,
            (Place::BeforeHeader, _) if token.is("(") => Place::BeforeHeader,
            _ if token.is_any(&["__has_include", "__has_include_next"]) => Place::BeforeHeader,
            _ => Place::InDirective,
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_space();
        let mut cursor = Cursor::new(self.source, self.at);
        let kind = match cursor.take_if(|_| true) {
            Some(first) => self.read(first, &mut cursor),
            None => self.is_in_directive().then_some(Kind::EndOfDirective)?,
        };
        let token = self.token(kind, &cursor);
        (self.at, self.place) = (cursor.at, self.place_after(&token));
        Some(token)
    }
}
