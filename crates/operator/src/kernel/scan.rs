//! Reads out of a kernel's preprocessed source what the build has to know before it compiles.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Context, Result, bail};
use asctwin_cxx::{Function, Kind, Preprocessed, Token, calls, spell};
use asctwin_opdef::codes::code_of;

/// The user's own part of the preprocessor's output.
pub struct Scan<'a>(Preprocessed<'a>);

pub struct Entry {
    /// A `#line` directive that leads to its name.
    pub line_directive: String,
    pub parameters: usize,
    pub is_template: bool,
}

pub type Tokens<'a> = &'a [Token<'a>];

impl<'a> Scan<'a> {
    pub fn new(preprocessed: &'a [u8]) -> Self {
        Self(Preprocessed::new(preprocessed, |marker| !marker.is_system_header))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.code.iter().any(|token| token.is(word))
    }

    /// The arguments of each use of a macro.
    pub fn calls(&self, name: &str) -> impl Iterator<Item = Vec<Tokens<'_>>> {
        calls(&self.0.code, name).map(|call| call.arguments)
    }

    /// The definition of the kernel with this name.
    pub fn entry(&self, name: &str) -> Option<Entry> {
        let mut kernels = Function::marked(&self.0.code, &["__global__"]);
        let kernel = kernels.find(|kernel| kernel.name.is(name) && kernel.is_definition)?;
        let (marker, line) = self.0.place_of(&kernel.name)?;
        Some(Entry {
            line_directive: format!("#line {line} {}", marker.file.spelling()),
            parameters: kernel.parameters.len(),
            is_template: kernel.is_template,
        })
    }

    /// The struct of `REGISTER_TILING_DEFAULT`.
    pub fn default_tiling(&self) -> Option<String> {
        Some(spell(self.calls("REGISTER_TILING_DEFAULT").next()?.first()?))
    }

    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.code.iter().for_each(|token| token.text.hash(&mut hasher));
        hasher.finish()
    }

    pub fn structs(&self) -> Vec<String> {
        let definitions = self.0.code.windows(3).filter(|run| run[0].is_any(&["struct", "class"]) && run[2].is("{"));
        definitions.map(|run| run[1].spelling().into_owned()).collect()
    }

    /// The keys that the kernel has a branch for.
    pub fn tested_keys(&self) -> Result<BTreeSet<u64>> {
        self.calls("TILING_KEY_IS").chain(self.calls("TILING_KEY_LIST")).flatten().map(|key| self.number(key)).collect()
    }

    /// The value of a literal, or of a name that is set to one, in any brackets or cast.
    pub fn number(&self, tokens: Tokens) -> Result<u64> {
        self.evaluate(tokens, 8).with_context(|| format!("`{}` should be a number, or a macro for one", spell(tokens)))
    }

    fn evaluate(&self, tokens: Tokens, depth: u32) -> Result<u64> {
        let spellings: Vec<_> = tokens.iter().map(Token::spelling).collect();
        let texts: Vec<&str> = spellings.iter().map(AsRef::as_ref).collect();
        let name = match texts[..] {
            _ if depth == 0 => bail!("it is defined through too many names"),
            ["static_cast", "<", _, ">", ..] => return self.evaluate(&tokens[4..], depth),
            ["(", .., ")"] => return self.evaluate(&tokens[1..tokens.len() - 1], depth),
            ["true"] => return Ok(1),
            ["false"] => return Ok(0),
            [_] if tokens[0].kind == Kind::Number => return tokens[0].integer().context("it is no whole number"),
            [name] | [_, ":", ":", name] => name,
            _ => bail!("it is an expression"),
        };
        if let Some(code) = name.strip_prefix("C_").and_then(code_of) {
            return Ok(code.into());
        }
        let sets = |run: &[Token]| run[0].is(name) && run[1].is("=") && !run[2].is("=");
        let value = &self.0.code[self.0.code.windows(3).position(sets).context("it is given no value")? + 2..];
        let end = value.iter().position(|token| token.is_any(&[";", ",", "}"])).unwrap_or(0);
        self.evaluate(&value[..end], depth - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"# 1 "/usr/include/x.h" 1 3
TILING_KEY_IS(99)
# 10 "k.cpp" 2
constexpr uint64_t WIDE = 0x10UL; enum class Mode { Fast = 3 };
__global__ void op(uint8_t* x);

template <int N> __global__ void op(uint8_t* x,
    uint8_t* tiling) { printf("TILING_KEY_IS(7) \" ("); REGISTER_TILING_DEFAULT(ns::Tiling<unsigned int, 2>);
    if (TILING_KEY_IS((1'000)) || TILING_KEY_LIST(WIDE, static_cast<uint64_t>(Mode::Fast))) {} }
"#;

    #[test]
    fn the_users_own_code_gives_the_entry_the_keys_and_the_struct() {
        let scan = Scan::new(SOURCE.as_bytes());
        let entry = scan.entry("op").unwrap();
        assert_eq!(
            (entry.line_directive.as_str(), entry.parameters, entry.is_template),
            ("#line 13 \"k.cpp\"", 2, true)
        );
        assert_eq!(scan.tested_keys().unwrap(), BTreeSet::from([3, 16, 1000]));
        assert_eq!(scan.default_tiling().unwrap(), "ns::Tiling<unsigned int,2>");
    }
}
