//! However a source is spaced, commented, spliced or encoded, it has the same tokens.

use asctwin_cxx::{Call, Function, Kind, Lexer, Preprocessed, code, directives, mentions, namespace_members, tokens};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

const BOM: &[u8] = b"\xef\xbb\xbf";

const TOKENS: &[(Kind, &[u8])] = &[
    (Kind::Word, b"__global__"),
    (Kind::Word, b"R"),
    (Kind::Word, b"u8"),
    (Kind::Word, "核".as_bytes()),
    (Kind::Number, b"1'000'000u"),
    (Kind::Number, b"0x1'Fp-3"),
    (Kind::Number, b".5e+10f"),
    (Kind::Quoted, br#"'"'"#),
    (Kind::Quoted, br"'\''"),
    (Kind::Quoted, br"u8'\\'"),
    (Kind::Quoted, br#""// \" /* '""#),
    (Kind::Quoted, br#"L"\\""#),
    (Kind::Quoted, b"\"\xd6\xd0\xce\xc4\""),
    (Kind::Mark, b"/"),
    (Kind::Mark, b"*"),
    (Kind::Mark, b"<"),
    (Kind::Mark, b"."),
];
const RAW_STRINGS: &[&[u8]] = &[br#"R"(\)""#, b"u8R\"x(\" )\" // \n#if /* )\\\nx\" )x\""];
const GAPS: &[&[u8]] = &[
    b" ",
    b"\t\x0c",
    b"\n",
    b"\r\n",
    b"\r",
    b" \\\n",
    "\u{3000}".as_bytes(),
    "\u{a0}".as_bytes(),
    b" /* \" ' // \n # **/",
    b" /*/ x *\\\r\n/",
    b" // don't /* \"\r\n",
    b" /\\\n/ x \\ \n y\n",
    b" // \xd6\xd0\xce\xc4\n",
    // The second byte of this GBK letter is a backslash, so clang goes on with the comment too.
    b" // \xb1\x5c\n x\n",
];
const SPLICES: &[&[u8]] = &[b"", b"", b"\\\n", b"\\\r\n", b"\\ \t\n\\\n"];

/// A token as it is written, its kind, and what it stands for.
fn token() -> impl Strategy<Value = (Vec<u8>, Kind, &'static [u8])> {
    let spliced = (select(TOKENS), select(SPLICES), any::<Index>()).prop_map(|((kind, text), splice, at)| {
        let (before, after) = text.split_at(1 + at.index(text.len()));
        ([before, splice, after].concat(), kind, text)
    });
    prop_oneof![6 => spliced, 1 => select(RAW_STRINGS).prop_map(|text| (text.to_vec(), Kind::Quoted, text))]
}

fn noise() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &str =
        "k ( ) < > [ ] { } :: -> . , ; = # \n \r \\ \" ' R\"( // /* */ 1 template namespace #include \n#";
    let piece = select(PIECES.split(' ').collect::<Vec<_>>()).prop_map(|piece| piece.as_bytes().to_vec());
    prop::collection::vec(prop_oneof![9 => piece, 1 => any::<[u8; 1]>().prop_map(Vec::from)], 0..40)
        .prop_map(|it| it.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tokens_come_back_as_they_were_put_in(parts in prop::collection::vec((token(), select(GAPS)), 0..12), has_bom: bool) {
        let mut source = if has_bom { BOM.to_vec() } else { Vec::new() };
        parts.iter().for_each(|((written, ..), gap)| source.extend([written, *gap].concat()));
        let found: Vec<_> = tokens(&source).iter().map(|token| (token.kind, token.bytes().into_owned())).collect();
        let wanted: Vec<_> = parts.iter().map(|((_, kind, text), _)| (*kind, text.to_vec())).collect();
        prop_assert_eq!(mentions(&source, &["__global__"]), wanted.iter().any(|(_, text)| text == b"__global__"));
        prop_assert_eq!(found, wanted);
    }

    #[test]
    fn any_bytes_give_tokens_in_order_and_whole_directives(source in noise()) {
        let (mut end, mut is_in_directive) = (0, false);
        for token in Lexer::new(&source) {
            prop_assert!(token.start >= end && token.text == &source[token.span()]);
            end = token.end();
            if matches!(token.kind, Kind::Directive | Kind::EndOfDirective) {
                prop_assert_eq!(is_in_directive, token.kind == Kind::EndOfDirective);
                is_in_directive = !is_in_directive;
            }
        }
        prop_assert!(!is_in_directive);
    }

    #[test]
    fn what_is_parsed_from_any_bytes_is_named_by_a_word(source in noise()) {
        let (tokens, preprocessed) = (tokens(&source), Preprocessed::new(&source, |_| true));
        let calls = (0..tokens.len()).filter_map(|at| Some(Call::at(&tokens, at)?.name));
        let functions = (0..tokens.len()).filter_map(|at| Some(Function::marked_at(&tokens, at)?.name));
        for name in calls.chain(functions).chain(namespace_members(&preprocessed.code, |name| name.len() < 2)) {
            prop_assert_eq!(name.kind, Kind::Word);
        }
    }
}

#[test]
fn a_directive_begins_a_line_and_ends_with_it() {
    let source =
        b"\xef\xbb\xbf#include <a//b's.h> // c\r\n/* d\n */ # /* e */ include \\\n \"f\\\"\n// #include <no>\n\
        x # y \"\\\n#include <no>\"\n#error don't\n#if __has_include(<g.h>) && 1 < 2\nz\n#define M(a) #a /*\n*/ b";
    let headers: Vec<_> =
        directives(source).flat_map(|it| it.probed().chain(it.included()).collect::<Vec<_>>()).collect();
    assert_eq!(headers, [&b"a//b's.h"[..], b"f\\", b"g.h"]);
    let last = directives(source).last().unwrap();
    assert_eq!(last.definition().map(|(name, rest)| (name.text, rest.len())), Some((&b"M"[..], 6)));
    assert_eq!(code(source).iter().map(|token| token.text[0]).collect::<Vec<_>>(), b"x#y\"z");
}

#[test]
fn a_quote_after_a_number_separates_only_digits() {
    let texts: Vec<_> = tokens(b"1'0 2'+' 3").iter().map(|token| token.text).collect();
    assert_eq!(texts, [&b"1'0"[..], b"2", b"'+'", b"3"]);
}

#[test]
fn integers_have_their_values() {
    let values: Vec<_> = tokens(b"0 017 0b11 0xFFul 1'000 1.5 u").iter().map(|token| token.integer()).collect();
    assert_eq!(values, [Some(0), Some(15), Some(3), Some(255), Some(1000), None, None]);
}
