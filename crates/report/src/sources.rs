//! The user's source files, as bytes: they come in any encoding, and debug information counts columns in bytes.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use asctwin_cxx::{Kind, Lexer, Token, span_of};

#[derive(Default)]
pub struct Sources(HashMap<String, File>);

struct File {
    bytes: Vec<u8>,
    /// The comments and literals that go on over several lines, in order.
    long_tokens: OnceCell<Vec<Range<usize>>>,
}

/// Some lines of a file.
pub(crate) struct Snippet<'a> {
    pub text: &'a [u8],
    /// Those that begin in it.
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Token<'a>>,
}

impl File {
    /// A carriage return alone ends a line for clang too.
    fn new(mut bytes: Vec<u8>) -> Self {
        for at in 0..bytes.len() {
            if bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                bytes[at] = b'\n';
            }
        }
        Self { bytes, long_tokens: OnceCell::new() }
    }

    fn span_of_lines(&self, line: u32, count: usize) -> Range<usize> {
        let mut lengths = self.bytes.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::len);
        let start: usize = lengths.by_ref().take((line as usize).saturating_sub(1)).sum();
        start..start + self.bytes[start..start + lengths.take(count).sum::<usize>()].trim_ascii_end().len()
    }

    fn snippet(&self, lines: Range<usize>) -> Snippet<'_> {
        let is_long = |token: &Token| token.kind != Kind::EndOfDirective && token.text.contains(&b'\n');
        let long =
            self.long_tokens.get_or_init(|| Lexer::new(&self.bytes).filter(is_long).map(|it| it.span()).collect());
        let earlier_end = long[..long.partition_point(|token| token.start < lines.start)].last().map_or(0, |it| it.end);
        let text = &self.bytes[lines.clone()];
        Snippet::read(text, earlier_end.saturating_sub(lines.start).min(text.len()))
    }
}

impl<'a> Snippet<'a> {
    /// The first `rest` bytes belong to a token that began on an earlier line.
    pub fn read(text: &'a [u8], rest: usize) -> Self {
        let lexer = if rest == 0 { Lexer::new(text) } else { Lexer::resumed(text, rest) };
        let (comments, tokens) = lexer.partition(|token| token.kind == Kind::Comment);
        Self { text, tokens, comments }
    }

    /// Where the line that holds the byte at `at` ends, less any blanks.
    pub fn end_of_line(&self, at: usize) -> usize {
        let line = self.text[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        at + line.trim_ascii_end().len()
    }

    pub fn first_line(&self) -> &[Token<'a>] {
        let end = self.end_of_line(0);
        &self.tokens[..self.tokens.partition_point(|token| token.start < end)]
    }

    /// The first line without its indentation and its comment.
    pub fn statement(&self) -> Option<Range<usize>> {
        span_of(self.first_line()).map(|span| span.start..span.end.min(self.end_of_line(0)))
    }
}

impl Sources {
    fn file(&mut self, name: &str) -> &File {
        let read = || File::new(fs::read(name).unwrap_or_default());
        self.0.entry(name.to_owned()).or_insert_with(read)
    }

    /// Up to `count` lines from `line` on, which counts from 1. Empty if the file cannot be read, or is too short.
    pub fn lines(&mut self, file: &str, line: u32, count: usize) -> &[u8] {
        let file = self.file(file);
        &file.bytes[file.span_of_lines(line, count)]
    }

    pub(crate) fn snippet(&mut self, file: &str, line: u32, count: usize) -> Snippet<'_> {
        let file = self.file(file);
        file.snippet(file.span_of_lines(line, count))
    }

    /// One line, for display.
    pub fn line(&mut self, file: &str, line: u32) -> String {
        String::from_utf8_lossy(self.lines(file, line, 1)).into_owned()
    }

    /// The same without its indentation and its comment.
    pub fn statement(&mut self, file: &str, line: u32) -> String {
        let snippet = self.snippet(file, line, 1);
        String::from_utf8_lossy(&snippet.text[snippet.statement().unwrap_or_default()]).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_begin_inside_a_comment_or_a_literal() {
        let bytes = b"/* a\r\n don't */ f(\"//\"); // \xd6\xd0\rg(R\"(\n // )\", 1);".to_vec();
        let mut sources = Sources(HashMap::from([("k".into(), File::new(bytes))]));
        assert_eq!([1, 2, 3, 4, 5].map(|line| sources.statement("k", line)), ["", "f(\"//\");", "g(R\"(", ", 1);", ""]);
    }
}
