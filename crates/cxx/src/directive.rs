//! Tells the preprocessor's lines from the code.

use crate::{Kind, Lexer, Token};

/// The tokens after a `#`, without comments.
pub struct Directive<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Where its line break is.
    pub end: usize,
}

pub fn directives(source: &[u8]) -> impl Iterator<Item = Directive<'_>> {
    let mut lexer = Lexer::new(source);
    std::iter::from_fn(move || {
        lexer.find(|token| token.kind == Kind::Directive)?;
        Some(Directive::read(&mut lexer))
    })
}

/// The tokens outside comments and directives.
pub fn code(source: &[u8]) -> Vec<Token<'_>> {
    let (mut lexer, mut code) = (Lexer::new(source), Vec::new());
    while let Some(token) = lexer.next() {
        match token.kind {
            Kind::Directive => drop(Directive::read(&mut lexer)),
            Kind::Comment => {}
            _ => code.push(token),
        }
    }
    code
}

impl<'a> Directive<'a> {
    /// `lexer` has just given the `#`.
    pub(crate) fn read(lexer: &mut Lexer<'a>) -> Self {
        let mut directive = Self { tokens: Vec::new(), end: 0 };
        for token in lexer.filter(|token| token.kind != Kind::Comment) {
            directive.end = token.start;
            if token.kind == Kind::EndOfDirective {
                break;
            }
            directive.tokens.push(token);
        }
        directive
    }

    /// What follows its name, if that is one of `names`.
    pub fn of(&self, names: &[&str]) -> Option<&[Token<'a>]> {
        self.tokens.split_first().filter(|(name, _)| name.is_any(names)).map(|(_, rest)| rest)
    }

    /// The header that it includes, unless a macro names that.
    pub fn included(&self) -> Option<Vec<u8>> {
        self.of(&["include", "include_next"])?.first()?.unquoted()
    }

    /// The headers that it asks for with `__has_include`.
    pub fn probed(&self) -> impl Iterator<Item = Vec<u8>> {
        let probes = self.tokens.windows(3).filter(|run| run[0].is_any(&["__has_include", "__has_include_next"]));
        probes.filter_map(|run| run[2].unquoted())
    }

    /// The macro that it defines, and the rest of its line.
    pub fn definition(&self) -> Option<(&Token<'a>, &[Token<'a>])> {
        self.of(&["define"])?.split_first()
    }

    /// What an `#if` or one of its kin tests.
    pub fn condition(&self) -> Option<&[Token<'a>]> {
        self.of(&["if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"])
    }
}
