//! No kernel can crash or hang the tool: `tests/strength/random_calls.asc` throws random arguments, addresses and
//! orders at the safe functions that the instruction set, the library and printing export. Its list of calls is made from their source.
//!
//! `SEED=7 CALLS=200 cargo test --test programs strength` searches further.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use asctwin_declare::exports_in;
use libtest_mimic::Trial;
use walkdir::WalkDir;

use crate::support::{Folder, Run, repository};

const NUMBERS: &str =
    "bool float double int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t Tensor ApiName DType";
const SOURCES: [&str; 4] =
    ["crates/machine/src", "crates/isa/src", "crates/library/src", "crates/runtime/src/printing.rs"];
/// One that prints for the host, one that only ends a launch, and those that would turn the timeline on.
const LEFT_OUT: [&str; 4] = ["asctwin_plan_tiling", "asctwin_trap", "asctwin_system_cycle", "asctwin_time_stamp"];

pub fn tests() -> Vec<Trial> {
    trials![random_calls_are_survived_with_all_checks, random_calls_are_survived_with_no_checks]
}

fn random_calls_are_survived_with_all_checks() {
    survive("all", 1);
}

fn random_calls_are_survived_with_no_checks() {
    survive("none", 2);
}

fn survive(checks: &str, seed: u32) {
    static CALLS_FOLDER: LazyLock<PathBuf> = LazyLock::new(write_calls);
    let folder = Folder::new();
    let (seed, calls) = (env::var("SEED").unwrap_or(seed.to_string()), env::var("CALLS").unwrap_or("10".into()));
    let mut command = folder.asctwin_in("tests/strength");
    command.args(["run", "random_calls.asc", "-I"]).arg(&*CALLS_FOLDER);
    // No such core runs, so the dumps are not shown.
    command
        .args(["--print-cores", "aic23", "--checks", checks, "--timeout", "240", "--json"])
        .arg(folder.path("report.json"));
    let run = Run::of(command.args(["--", &seed, &calls]));
    assert!(matches!(run.status, Some(0 | 1)), "{run}");
    for finding in folder.json("report.json")["findings"].as_array().unwrap() {
        let is_ours = finding["message"].as_str().unwrap().contains("asctwin itself failed");
        assert!(!is_ours && finding["code"] != "kernel-crash" && finding["code"] != "timeout", "{finding:#}");
    }
    for deep in ["asctwin_arithmetic", "asctwin_copy_padded", "asctwin_load_data_2d"] {
        assert!(
            run.stdout.contains(&format!("{deep} reached"))
                && !run.stdout.contains(&format!("{deep} reached the machine 0"))
        );
    }
    assert!(run.stdout.ends_with("survived\n"), "{}", run.stdout);
}

fn write_calls() -> PathBuf {
    let header = Folder::new().shell("cat \"$ASCEND_HOME_PATH/include/asctwin/abi.h\"").exits_with(0).stdout;
    let files =
        SOURCES.iter().flat_map(|place| WalkDir::new(repository(place))).map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap());
    let exports = sources.flat_map(|source| exports_in(&syn::parse_file(&source).unwrap()).unwrap());
    let rust = exports.map(|export| (export.symbol, export.signature)).collect();
    let (folder, calls) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("strength"),
        calls_in(&header.replace("ASCTWIN_BORROWED ", ""), &rust),
    );
    fs::create_dir_all(&folder).unwrap();
    if fs::read_to_string(folder.join("calls.h")).ok().as_ref() != Some(&calls) {
        fs::write(folder.join("calls.h"), calls).unwrap();
    }
    folder
}

/// The type and the name in `const Tensor *dst`, `uint32_t starts[16]` or `uint32_t (*sizes)[5]`, and whether it is a pointer.
fn declared(text: &str) -> Option<(&str, &str, bool)> {
    let (kind, name) = text.trim().trim_start_matches("const ").split_once(' ')?;
    Some((kind, name.trim_start_matches(['(', '*']).split([')', '[']).next()?, name.contains('*')))
}

/// A `Fill` for each type of the header, which leaves pointers null, and a call of each safe function in `rust`.
fn calls_in(header: &str, rust: &HashMap<String, String>) -> String {
    let (types, functions) = header.split_once("extern \"C\" {").unwrap();
    let (mut known, mut text): (HashSet<_>, _) = (NUMBERS.split(' ').collect(), String::new());
    for (head, body) in types.split("};").filter_map(|item| item.rsplit_once('{')) {
        let words: Vec<_> = head.lines().last().unwrap().split(' ').collect();
        let fields: Vec<_> = body.split(';').filter(|field| !field.contains('(')).filter_map(declared).collect();
        let (name, fill) = match words[..] {
            ["enum", "class", name, ..] => {
                let values: Vec<_> = body
                    .split(',')
                    .filter_map(|it| Some(format!("{name}::{}", it.split_whitespace().next()?)))
                    .collect();
                (name, format!("genes.Traced(uint64_t(it = genes.Next().Among({{{}}})));", values.join(", ")))
            }
            _ if head.lines().rev().nth(1).is_some_and(|line| line.starts_with("template")) => continue,
            ["struct", name, ..] => {
                let plain = fields.iter().filter(|(kind, _, is_pointer)| known.contains(kind) && !is_pointer);
                (name, plain.map(|(_, field, _)| format!("Fill(genes, it.{field}); ")).collect())
            }
            _ => continue,
        };
        if known.insert(name) {
            writeln!(text, "void Fill(Genes& genes, asctwin::abi::{name}& it) {{ {fill} }}").unwrap();
        }
    }
    text += "const Callable FUNCTIONS[] = {\n";
    for (head, parameters) in functions.split(");").filter_map(|item| item.split_once('(')) {
        let name = head.rsplit([' ', '*']).next().unwrap();
        let parameters: Vec<_> = parameters.split(',').filter_map(|text| Some((declared(text)?, text))).collect();
        let is_wanted = |signature: &&String| !signature.contains("unsafe extern") && !LEFT_OUT.contains(&name);
        let Some(signature) = rust.get(name).filter(is_wanted) else { continue };
        let (mut steps, mut arguments) = (String::new(), Vec::new());
        for ((kind, parameter, is_pointer), text) in parameters {
            assert!(known.contains(kind) || kind == "size_t", "`{name}` takes a {kind}, which this test cannot make");
            let fill = match (kind, parameter) {
                ("size_t", _) => "FillSize",
                (_, "handle") if name.starts_with("asctwin_matmul") => "FillObject",
                _ => "Fill",
            };
            let length = text.find('[').map_or("", |start| &text[start..]);
            write!(steps, "{kind} {parameter}_{length}{{}}; {fill}(genes, {parameter}_); ").unwrap();
            arguments.push(match (is_pointer, signature.contains(&format!("{parameter} : Option <"))) {
                (true, true) => format!("genes.Traced(genes.Next().Below(2)) ? &{parameter}_ : nullptr"),
                (true, false) => format!("&{parameter}_"),
                (false, _) => format!("{parameter}_"),
            });
        }
        steps += if name == "asctwin_matmul_create" { "genes.object = " } else { "" };
        writeln!(text, "{{\"{name}\", [](Genes& genes) {{ {steps}{name}({}); }}}},", arguments.join(", ")).unwrap();
    }
    text + "SEQUENCES};\n"
}
