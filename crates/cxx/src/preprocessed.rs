//! Reads what `clang -E` prints.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::{Directive, Kind, Lexer, Token};

/// Says where the lines after it come from: `# 12 "kernel.h" 1 3`.
#[derive(Clone)]
pub struct LineMarker<'a> {
    /// The file's name as a string literal.
    pub file: Token<'a>,
    pub is_system_header: bool,
    line: usize,
    end: usize,
}

impl<'a> LineMarker<'a> {
    fn of(directive: &Directive<'a>) -> Option<Self> {
        let [line, file, flags @ ..] = &directive.tokens[..] else { return None };
        let is_system_header = flags.iter().any(|flag| flag.is("3"));
        Some(Self { file: *file, is_system_header, line: line.integer()? as usize, end: directive.end })
    }

    /// Clang writes the bytes that are not printable ASCII in octal.
    pub fn path(&self) -> PathBuf {
        let written = self.file.unquoted().unwrap_or_default();
        let (mut rest, mut path) = (&written[..], Vec::new());
        loop {
            let (byte, length) = match *rest {
                [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                    ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
                }
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', escaped, ..] => (escaped, 2),
                [byte, ..] => (byte, 1),
                [] => return OsString::from_vec(path).into(),
            };
            path.push(byte);
            rest = &rest[length..];
        }
    }
}

/// The code of some of the files.
pub struct Preprocessed<'a> {
    pub code: Vec<Token<'a>>,
    markers: Vec<LineMarker<'a>>,
    text: &'a [u8],
}

impl<'a> Preprocessed<'a> {
    pub fn new(text: &'a [u8], is_wanted: impl Fn(&LineMarker) -> bool) -> Self {
        let (mut code, mut markers) = (Vec::new(), Vec::new());
        let (mut lexer, mut keeps) = (Lexer::new(text), true);
        while let Some(token) = lexer.next() {
            if token.kind != Kind::Directive {
                code.extend((keeps && token.kind != Kind::Comment).then_some(token));
            } else if let Some(marker) = LineMarker::of(&Directive::read(&mut lexer)) {
                keeps = is_wanted(&marker);
                markers.push(marker);
            }
        }
        Self { code, markers, text }
    }

    /// The marker that a token comes under, and the token's line in that file.
    pub fn place_of(&self, token: &Token) -> Option<(&LineMarker<'a>, usize)> {
        let marker = self.markers[..self.markers.partition_point(|marker| marker.end < token.start)].last()?;
        let breaks = memchr::memchr_iter(b'\n', &self.text[marker.end..token.start]).count();
        Some((marker, (marker.line + breaks).saturating_sub(1)))
    }
}
