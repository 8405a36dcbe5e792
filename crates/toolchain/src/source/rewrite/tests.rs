use asctwin_cxx::LONGEST_PART;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::rewrite;

fn squeezed(source: &str) -> Option<String> {
    rewrite(source.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap().replace(' ', ""))
}

#[test]
fn finds_the_whole_name_of_the_kernel() {
    let befores =
        ["", "x = 1; ", "if (a > b) ", "else ", "case 1: ", "#define GO(x) ", "#define GO ", "#endif\n", "\u{feff}"];
    let kernels = [
        "k",
        "::ns::k",
        "k<half, 8>",
        "k<A<B<int>>, (1 > 0), 1 << 4, N >= 2>",
        "Outer<T>::template k<U>",
        "k_##suffix",
        "NAME(add)",
        "(k<1, 2>)",
        "k<\n  float, // the type\n  2>\n",
        "k<T>\\\r\n",
    ];
    for before in befores {
        for kernel in kernels {
            let expected = format!("{before}ASCTWIN_LAUNCH({kernel})(8, nullptr, s)(x);").replace(' ', "");
            assert_eq!(squeezed(&format!("{before}{kernel}<<<8, nullptr, s>>>(x);")), Some(expected));
        }
    }
}

#[test]
fn finds_the_end_of_the_configuration() {
    for config in ["n", "n >> 1, 0, s", "Blocks<T>", "A<B<C<int>>>::n, p->l2, s", "f(a<b<c<d>>>()), 0,\n s"] {
        let expected = format!("ASCTWIN_LAUNCH(k)({config})();").replace(' ', "");
        assert_eq!(squeezed(&format!("k<<<{config}>>>();")), Some(expected));
    }
}

#[test]
fn announces_variables_in_global_memory() {
    for (before, after) in [
        ("__gm__ int x;", ""),
        ("namespace a::b { const __gm__ std::int8_t x[] = {1, 2};", "}"),
        ("struct S { public: constexpr static __gm__ T x[2][2] = {{1, 2}, {3, 4}};", "};"),
        ("void f() { static volatile __gm__ unsigned int x[4]{};", "}"),
    ] {
        let expected = format!("{before}ASCTWIN_IN_GM(x);{after}").replace(' ', "");
        assert_eq!(squeezed(&format!("{before}{after}")), Some(expected));
    }
}

#[test]
fn leaves_look_alikes_alone() {
    for source in [
        "// k<<<1>>>(x)",
        "// continued \\\n k<<<1>>>(x)",
        "/* k<<<1>>>(x) */",
        r#"puts("\" k<<<1>>>(x)");"#,
        "auto text = R\"raw(\" )\" \n k<<<1>>>(x))raw\";",
        "friend auto operator<<<A<B<T>>>(Out&, T);",
        "<<<<<<< HEAD\nx();\n>>>>>>> theirs",
        "k<<<1, 0, s>>(x);",
        "static __gm__ float* x[2]; using T = __gm__ int; typedef __gm__ int U; extern __gm__ int y[];",
        "void f(__gm__ int x[], __gm__ int y[2]); struct S { __gm__ Pointer p; }; static __gm__ T g();",
        "#define __gm__\nint x;",
        "cores[aicore] = 1; __aicore__ void f();",
    ] {
        assert_eq!(squeezed(source), None, "{source}");
    }
}

#[test]
fn is_not_misled_by_quotes_or_other_encodings() {
    for before in [&b"int n = 1'000; "[..], b"char c = '\"'; ", b"#error don't\n", b"/* \xd6\xd0\xce\xc4 */ "] {
        let rewritten = rewrite(&[before, b"k<<<1>>>();"].concat()).unwrap();
        assert_eq!(rewritten, [before, b"ASCTWIN_LAUNCH(k)( 1)  ();"].concat());
    }
}

#[test]
fn a_splice_inside_a_word_hides_nothing_and_moves_no_line() {
    assert_eq!(
        squeezed("sta\\\ntic __ub\\\nuf__ T x[8];").unwrap(),
        "\\\n__ub\\\nuf__T(&x)[8]=ASCTWIN_ON_CHIP(__ubuf__);"
    );
}

#[test]
fn blanks_execution_spaces() {
    assert_eq!(
        squeezed("#define BOTH inline[host, aicore]\n[aicore] void f();").unwrap(),
        "#defineBOTHinline\nvoidf();"
    );
}

#[test]
fn arrays_on_the_chip_become_references() {
    for (written, expected) in [
        ("__ubuf__ float x[N];", "__ubuf__ float (&x)[N] = @;"),
        ("{ extern __ubuf__ char all[]; }", "{ __ubuf__ char (&all)[] = @; }"),
        (
            "static __ubuf__ unsigned int a[2][n[1]], b[f(1, 2)];",
            "__ubuf__ unsigned int (&a)[2][n[1]] = @, (&b)[f(1, 2)] = @;",
        ),
        (
            "__ubuf__ alignas(32) std::conditional_t<A, B, C> x[8];",
            "__ubuf__ alignas(32) std::conditional_t<A, B, C> (&x)[8] = @;",
        ),
        ("__ubuf__ T x[8] __attribute__((aligned(32)));", "__ubuf__ T (&x)[8] __attribute__((aligned(32))) = @;"),
    ] {
        assert_eq!(squeezed(written), Some(expected.replace('@', "ASCTWIN_ON_CHIP(__ubuf__)").replace(' ', "")));
    }
    for other in [
        "__ubuf__ float* pointers[2];",
        "__ubuf__ float x = y[2];",
        "void f(__ubuf__ float x[4], int y[2]);",
        "typedef __ubuf__ float Row[8];",
        "using Row = __ubuf__ float[8] ;",
        "((__ubuf__ float*)p)[0];",
        "reinterpret_cast<__ubuf__ T&>(p)[0];",
    ] {
        assert_eq!(squeezed(other), None, "{other}");
    }
}

#[test]
fn a_launch_past_the_limit_is_left_for_clang_to_refuse() {
    let launch = |terms| format!("k<<<1{}>>>(x);", "+1".repeat(terms));
    assert!(squeezed(&launch(LONGEST_PART / 2 - 1)).is_some());
    assert_eq!(squeezed(&launch(LONGEST_PART / 2)), None);
}

#[test]
fn long_runs_of_openers_need_no_deep_stack() {
    for opener in ["k<<<", "(", "k<", "a::", "__ubuf__ k[", "R\"(", "/*", ">"] {
        assert_eq!(squeezed(&format!("{}<<<", opener.repeat(2 * LONGEST_PART))), None, "{opener}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_input_keeps_its_lines_and_its_words(pieces in prop::collection::vec(prop_oneof![
        9 => prop::sample::select(&[
            "k", "<<<", ">>>", "k<<<1>>>(x)", "<", ">", "(", ")", "[", "]", "::", "##", "#define ", "\n", "\r\n", "\\", "\"",
            "'", "R\"", "//", "/*", "*/", ";", ",", " ", "aicore", "[aicore]", "host", "template ", "1", "__ubuf__ ", "__ubuf__ k x[1];", "(uint8_t)", "__aicore__ ", ".", "{",
        ][..]).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ], 0..40)) {
        let source = pieces.concat();
        if let Some(rewritten) = rewrite(&source) {
            let kept = |text: &[u8]| text.iter().copied().filter(|byte| b"k1\n".contains(byte)).collect::<Vec<_>>();
            prop_assert_eq!(kept(&rewritten), kept(&source));
        }
    }
}

#[test]
fn a_marked_workspace_is_set_where_the_body_begins() {
    for parameter in ["__kfc_workspace__ __gm__ uint8_t* w", "__gm__ uint8_t* __kfc_workspace__ w"] {
        let rewritten = squeezed(&format!("void k({parameter}, int n) {{ go(); }}")).unwrap();
        assert!(rewritten.ends_with("{ASCTWIN_SYSTEM_WORKSPACE(w);go();}"), "{rewritten}");
    }
    assert_eq!(squeezed("void k(__kfc_workspace__ GM_ADDR w); void j(__kfc_workspace__ GM_ADDR) {}"), None);
}

#[test]
fn a_declared_pipe_moves_into_the_body_or_stays() {
    let moved = squeezed("__inout_pipe__(V) void f(T a = T{}) const { g(); }");
    assert_eq!(moved.unwrap(), "voidf(Ta=T{})const{ASCTWIN_IN_DECLARED_PIPE;g();}");
    for source in ["__inout_pipe__(V) void f(); void g() {}", "#define P __inout_pipe__(V)\nvoid f() {}"] {
        assert_eq!(squeezed(source), None, "{source}");
    }
}

#[test]
fn a_task_type_outside_a_function_moves_into_the_kernels() {
    let moved = squeezed("KERNEL_TASK_TYPE_DEFAULT(T); template <int N> __global__ void k() {} __global__ void l() {}");
    let kernels = ["k", "l"].map(|name| format!("__global__void{name}(){{KERNEL_TASK_TYPE_DEFAULT(T);}}"));
    assert_eq!(moved.unwrap(), format!("template<intN>{}", kernels.concat()));
    assert_eq!(squeezed("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(T); } __global__ void l() {}"), None);
}
