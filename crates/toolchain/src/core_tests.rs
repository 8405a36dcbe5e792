//! Finds whether a source can mean something else to a cube core than to a vector core.
//!
//! The passes differ only in the macros that the architecture gives each kind of core. `asctwin/language.h` passes the
//! difference on to a few more names, which are read from it. The user's text can tell the cores apart only by one of
//! all these. Where another of our headers does so, it leaves a mark in the object: see `Evidence::has_other_side`.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use asctwin_arch::{Architecture, CoreKind};
use asctwin_cxx::{Kind, Token, directives, spells, tokens};

use crate::Tree;

const LANGUAGE_HEADER: &str = "asctwin/language.h";
/// The one name among them that is no macro.
const CORE_CONSTANT: &str = "g_coreType";

/// The names whose meaning differs between the passes.
pub struct CoreTests(BTreeSet<Vec<u8>>);

impl CoreTests {
    pub fn of(arch: &Architecture, headers: &Tree) -> Self {
        let language = headers.files.iter().find(|(name, _)| *name == LANGUAGE_HEADER);
        Self::following(arch, language.map_or(&[], |(_, text)| text))
    }

    fn following(arch: &Architecture, header: &[u8]) -> Self {
        let [vector, cube] = [CoreKind::Vector, CoreKind::Cube].map(|pass| BTreeSet::from_iter(arch.macros(pass)));
        let given = vector.symmetric_difference(&cube).map(|(name, _)| name.as_str());
        let mut tests = Self(given.chain([CORE_CONSTANT]).map(Vec::from).collect());
        // For each `#if` that is open, whether it has tested one of the names.
        let mut groups = Vec::new();
        for directive in directives(header) {
            if directive.of(&["if", "ifdef", "ifndef"]).is_some() {
                groups.push(false);
            } else if directive.of(&["endif"]).is_some() {
                groups.pop();
            }
            if let Some((condition, group)) = directive.condition().zip(groups.last_mut()) {
                *group |= tests.are_among(condition);
            }
            if let Some((name, rest)) = directive.definition()
                && (groups.contains(&true) || tests.are_among(rest))
            {
                tests.0.insert(name.bytes().into_owned());
            }
        }
        tests
    }

    fn are_among(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| token.kind == Kind::Word && self.0.contains(&*token.bytes()))
    }

    /// Whether texts that are compiled together hold one of the names, or could paste one together.
    pub fn are_in<'a>(&self, texts: impl IntoIterator<Item = &'a [u8]>) -> bool {
        let tokens: Vec<_> = texts.into_iter().flat_map(tokens).collect();
        let can_paste = || {
            let pieces = tokens.iter().map(Token::bytes).collect();
            self.0.iter().any(|name| is_made_of(name, &pieces))
        };
        self.are_among(&tokens) || (0..tokens.len()).any(|at| spells(&tokens, at, "##")) && can_paste()
    }
}

fn is_made_of(name: &[u8], pieces: &HashSet<Cow<[u8]>>) -> bool {
    name.is_empty() || (1..=name.len()).any(|end| pieces.contains(&name[..end]) && is_made_of(&name[end..], pieces))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use asctwin_arch::Chip;
    use asctwin_cxx::{Directive, mentions};

    use super::*;

    /// Headers whose tests give a cube core no work that the vector pass does not show.
    const HARMLESS: [(&str, &str); 4] = [
        ("asctwin/c/system.h", "a cube core only leaves something out"),
        ("asctwin/matmul/kind.h", "both passes get the same answer"),
        ("lib/matmul_intf.h", "both passes get the same answer"),
        ("asctwin/matmul/registration.h", "the vector core connects, which is a call of a mixed kernel"),
    ];

    fn include_dir() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../include")
    }

    fn core_tests() -> CoreTests {
        CoreTests::following(Chip::default_chip().arch, &fs::read(include_dir().join(LANGUAGE_HEADER)).unwrap())
    }

    #[test]
    fn every_way_to_ask_is_found_and_no_look_alike() {
        let tests = core_tests();
        for asks in
            ["#ifdef __DAV_C220_VEC__", "#if defined(SPLIT_CORE_CUBE)", "if ASCEND_IS_NOT_AIV {}", "-DIT=g_coreType"]
        {
            assert!(tests.are_in(["int x;", asks].map(str::as_bytes)), "{asks}");
        }
        assert!(tests.are_in(["#define JOIN(a, b) a##b", "if JOIN(JOIN(A, SCEND_IS_), AIC) {}"].map(str::as_bytes)));
        for other in [
            "// ASCEND_IS_AIC",
            "puts(\"g_coreType\");",
            "#if __DAV_C220__",
            "int SPLIT;",
            "#define J(a) ASCEND_IS_##a",
        ] {
            assert!(!tests.are_in([other].map(str::as_bytes)), "{other}");
        }
    }

    #[test]
    fn each_header_of_ours_that_tells_the_cores_apart_leaves_a_mark() {
        let (tests, root) = (core_tests(), include_dir());
        let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
        for path in files.filter(|path| path.is_file() && !path.ends_with(LANGUAGE_HEADER)) {
            let text = fs::read(&path).unwrap();
            let is_accounted_for =
                mentions(&text, &["ASCTWIN_HAS_OTHER_SIDE"]) || HARMLESS.iter().any(|(name, _)| path.ends_with(name));
            assert_eq!(tests.are_among(&tokens(&text)), is_accounted_for, "{}", path.display());
            let defines_test = |it: Directive| it.definition().is_some_and(|(_, rest)| tests.are_among(rest));
            assert!(
                !directives(&text).any(defines_test),
                "{} has a macro that belongs in {LANGUAGE_HEADER}",
                path.display()
            );
        }
    }
}
