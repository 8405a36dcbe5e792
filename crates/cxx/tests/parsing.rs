use std::path::Path;

use asctwin_cxx::{Call, Function, Preprocessed, Token, code, namespace_members, span_of, spell, tokens};

/// The receiver, the name and the arguments of the call that starts at the word `from`.
fn parts<'a>(text: &'a str, from: &str) -> Option<(Option<&'a str>, &'a str, Vec<&'a str>)> {
    let tokens = tokens(text.as_bytes());
    let call = Call::at(&tokens, tokens.iter().position(|token| token.is(from))?)?;
    let written = |part: &[Token]| &text[span_of(part).unwrap()];
    Some((call.receiver.map(written), &text[call.name.span()], call.arguments.into_iter().map(written).collect()))
}

#[test]
fn commas_inside_brackets_literals_and_comments_split_nothing() {
    let text = "  AscendC::Add<T, false> (z[f(1, 2)], /* a, b */ x.As<A, B>(), // c,\n \"),\", ',', i < n, j > 1'000);";
    let arguments = vec!["z[f(1, 2)]", "x.As<A, B>()", "\"),\"", "','", "i < n", "j > 1'000"];
    assert_eq!(parts(text, "AscendC"), Some((None, "Add", arguments)));
}

#[test]
fn a_member_call_has_its_object() {
    for object in ["x", "this->in[i + 1]", "(*p)", "buffer.Get<T>()", "ns::all[f(0)]"] {
        let text = format!("if (a) y = -f({object} . template DeQue<T>(3));");
        assert_eq!(parts(&text, "DeQue"), Some((Some(object), "DeQue", vec!["3"])));
    }
}

#[test]
fn what_is_no_whole_call_gives_nothing() {
    for text in ["f[3] = 1;", "f(x, y", "f(\"open)", "f", "f < b; c > (d)", "f(x]"] {
        assert_eq!(parts(text, "f"), None, "{text}");
    }
}

#[test]
fn a_mark_leads_to_its_function() {
    let source = code(
        b"extern \"C\" MARK __mix__(1, 2) BOUNDS(4) void a(Pair<int, 2> x, UNUSED(\"a = b\") int y[2], int z = f(1, 2)) noexcept(true) {}
          template <int N = 2> MARK std::array<int, (N > 1)> b(void) __attribute__((cold));
          /* MARK void no() {} */ MARK void NAME(no)(int x) {}
          #define DEFINE(name) MARK void name() {}
          MARK auto c(int n) -> decltype(no(n)) { MARK Holder(int m) : no(m) {} }",
    );
    let describe = |function: Function| {
        let parameters = function
            .parameters
            .iter()
            .map(|it| format!("{}{}", it.name.unwrap().spelling(), ["", "="][usize::from(it.has_default)]));
        (
            format!("{}({})", function.name.spelling(), parameters.collect::<Vec<_>>().join(" ")),
            function.is_template,
            function.is_definition,
        )
    };
    let wanted = [("a(x y z=)", false, true), ("b()", true, false), ("c(n)", false, true), ("Holder(m)", false, true)];
    let found: Vec<_> = Function::marked(&source, &["MARK"]).map(describe).collect();
    assert_eq!(found, wanted.map(|(text, is_template, is_definition)| (text.to_owned(), is_template, is_definition)));
}

#[test]
fn members_of_wanted_namespaces_are_listed() {
    let source = code(
        b"namespace open\n{ template <class No> struct A { void no(); }; void b (int no()) { no('}'); }
          namespace shut { void no(); } using C = int; } extern \"C\" { int d(); }",
    );
    assert_eq!(spell(&namespace_members(&source, |name| !name[0].is("shut"))), "A b C d");
}

#[test]
fn preprocessed_tokens_know_their_files_and_lines() {
    let text = b"# 1 \"/usr/x.h\" 1 3\nno\n# 10 \"\\347\\256\\227 \\\"3\\\".cpp\" 2\nR\"(\n# 1 \"no\" 3\n)\"\n#pragma once\nlast";
    let preprocessed = Preprocessed::new(text, |marker| !marker.is_system_header);
    let [_, last] = &preprocessed.code[..] else { panic!("{:?}", preprocessed.code) };
    let (marker, line) = preprocessed.place_of(last).unwrap();
    assert_eq!((&*marker.path(), line), (Path::new("算 \"3\".cpp"), 14));
}
