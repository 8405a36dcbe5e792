//! Reads out of a kernel's preprocessed source what the build has to know before it compiles.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::{Context, Result, bail};
use asctwin_opdef::codes::code_of;

/// The user's own part of the preprocessor's output.
pub struct Scan {
    tokens: Vec<String>,
    /// Where each line begins among the tokens, with its file (as a C string) and its number.
    lines: Vec<(usize, String, usize)>,
}

pub struct Entry {
    /// A `#line` directive that leads to its name.
    pub line_directive: String,
    pub parameters: usize,
    pub is_template: bool,
}

pub type Tokens<'a> = &'a [String];

fn tokenise(line: &str, tokens: &mut Vec<String>) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) {
            let is_number = first.is_ascii_digit();
            rest.find(|letter| !(is_word(letter) || is_number && letter == '\'')).unwrap_or(rest.len())
        } else if first == '"' || first == '\'' {
            let mut is_escaped = false;
            let closes = |letter| {
                let is_end = letter == first && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            };
            rest[1..].find(closes).map_or(rest.len(), |end| end + 2)
        } else {
            first.len_utf8()
        };
        tokens.push(rest[..length].to_owned());
        rest = rest[length..].trim_start();
    }
}

/// If `tokens` start with `name(...)`: the arguments that are not empty, and what follows.
pub fn split_call(tokens: Tokens) -> Option<(Vec<Tokens>, Tokens)> {
    tokens.get(1).filter(|token| *token == "(")?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 2, 0);
    for (at, token) in tokens.iter().enumerate().skip(2) {
        match token.as_str() {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" if depth > 0 => depth -= 1,
            "," | ")" if depth == 0 => {
                arguments.extend(Some(&tokens[start..at]).filter(|argument| !argument.is_empty()));
                start = at + 1;
                if token == ")" {
                    return Some((arguments, &tokens[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// Source text again. Only two words need a space between them.
pub fn spell(tokens: Tokens) -> String {
    let is_word = |token: &str| token.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let gap = |at: usize| if at > 0 && is_word(&tokens[at - 1]) && is_word(&tokens[at]) { " " } else { "" };
    tokens.iter().enumerate().flat_map(|(at, token)| [gap(at), token]).collect()
}

impl Scan {
    pub fn new(preprocessed: &str) -> Self {
        let mut scan = Self { tokens: Vec::new(), lines: Vec::new() };
        let (mut file, mut number, mut is_system) = ("", 0, false);
        for line in preprocessed.lines() {
            let marker = line.strip_prefix("# ").and_then(|marker| marker.split_once(' '));
            if let Some((next, place)) = marker {
                let (name, flags) = place.split_at(place.rfind('"').map_or(0, |quote| quote + 1));
                (file, number, is_system) = (name, next.parse().unwrap_or(1), flags.contains('3'));
                continue;
            }
            if !is_system && !line.trim_start().starts_with('#') && !line.is_empty() {
                scan.lines.push((scan.tokens.len(), file.to_owned(), number));
                tokenise(line, &mut scan.tokens);
            }
            number += 1;
        }
        scan
    }

    fn places<'a>(&'a self, word: &'a str) -> impl Iterator<Item = usize> + 'a {
        (0..self.tokens.len()).filter(move |&at| self.tokens[at] == word)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.places(word).next().is_some()
    }

    /// The arguments of each use of a macro.
    pub fn calls<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Vec<Tokens<'a>>> {
        self.places(name).filter_map(|at| Some(split_call(&self.tokens[at..])?.0))
    }

    /// The definition of the kernel with this name.
    pub fn entry(&self, name: &str) -> Option<Entry> {
        self.places(name).find_map(|at| {
            let (parameters, rest) = split_call(&self.tokens[at..])?;
            let start = self.tokens[..at].iter().rposition(|token| [";", "{", "}"].contains(&token.as_str()));
            let has = |word: &str| self.tokens[start.unwrap_or(0)..at].iter().any(|token| token == word);
            let (_, file, line) = &self.lines[self.lines.partition_point(|(first, ..)| *first <= at) - 1];
            let entry = Entry {
                line_directive: format!("#line {line} {file}"),
                parameters: parameters.len(),
                is_template: has("template"),
            };
            (has("__global__") && rest.first()? == "{").then_some(entry)
        })
    }

    /// The struct of `REGISTER_TILING_DEFAULT`.
    pub fn default_tiling(&self) -> Option<String> {
        let arguments = self.calls("REGISTER_TILING_DEFAULT").next()?;
        Some(arguments.into_iter().map(spell).collect::<Vec<_>>().join(","))
    }

    pub fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.tokens)
    }

    pub fn structs(&self) -> Vec<String> {
        let definitions =
            self.tokens.windows(3).filter(|words| ["struct", "class"].contains(&&*words[0]) && words[2] == "{");
        definitions.map(|words| words[1].clone()).collect()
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
        let texts: Vec<_> = tokens.iter().map(String::as_str).collect();
        let name = match texts[..] {
            _ if depth == 0 => bail!("it is defined through too many names"),
            ["static_cast", "<", _, ">", ..] => return self.evaluate(&tokens[4..], depth),
            ["(", .., ")"] => return self.evaluate(&tokens[1..tokens.len() - 1], depth),
            ["true"] => return Ok(1),
            ["false"] => return Ok(0),
            [literal] if literal.starts_with(|letter: char| letter.is_ascii_digit()) => {
                let digits = literal.to_lowercase().replace(['\'', 'u', 'l'], "");
                let prefixes = [("0x", 16), ("0b", 2), ("0", 8), ("", 10)];
                let based = prefixes.iter().find_map(|&(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
                let (digits, radix) = based.unwrap_or(("", 10));
                return Ok(u64::from_str_radix(&format!("0{digits}"), radix)?);
            }
            [name] | [_, ":", ":", name] => name,
            _ => bail!("it is an expression"),
        };
        if let Some(code) = name.strip_prefix("C_").and_then(code_of) {
            return Ok(code.into());
        }
        let is_set = |at: &usize| self.tokens.get(at + 1..at + 3).is_some_and(|next| next[0] == "=" && next[1] != "=");
        let value = &self.tokens[self.places(name).find(is_set).context("it is given no value")? + 2..];
        let end = value.iter().position(|token| [";", ",", "}"].contains(&token.as_str())).unwrap_or(0);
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
        let scan = Scan::new(SOURCE);
        let entry = scan.entry("op").unwrap();
        assert_eq!(
            (entry.line_directive.as_str(), entry.parameters, entry.is_template),
            ("#line 13 \"k.cpp\"", 2, true)
        );
        assert_eq!(scan.tested_keys().unwrap(), BTreeSet::from([3, 16, 1000]));
        assert_eq!(scan.default_tiling().unwrap(), "ns::Tiling<unsigned int,2>");
    }
}
