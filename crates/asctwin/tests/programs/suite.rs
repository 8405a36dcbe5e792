//! `asctwin test`, on libraries made of copies of `tests/verdicts`; and the flags that choose an operator's sources.

use std::fs;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{Folder, Run, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        each_shipped_case_gets_its_own_outcome,
        a_library_keeps_its_operators_apart,
        sources_can_be_added_and_left_out
    ]
}

fn copy_project(folder: &Folder, place: &str) {
    for name in ["op_host/operators.cpp", "op_kernel/plan.h", "op_kernel/scale.cpp", "op_kernel/step.cpp"] {
        folder.write(&format!("{place}/{name}"), fs::read(repository("tests/verdicts").join(name)).unwrap());
    }
}

fn edit(folder: &Folder, name: &str, old: &str, new: &str) {
    assert!(folder.read(name).contains(old));
    folder.write(name, folder.read(name).replace(old, new));
}

fn run(folder: &Folder, words: &str) -> Run {
    folder.asctwin(&Vec::from_iter(words.split(' ')))
}

/// The operators of `report.json`.
fn operators(folder: &Folder) -> Vec<Value> {
    folder.json("report.json")["tested_operators"].as_array().unwrap().clone()
}

fn outcomes(folder: &Folder) -> Vec<String> {
    let line = |it: &Value| ["folder", "op_type", "outcome"].map(|key| it[key].as_str().unwrap()).join(" ");
    operators(folder).iter().map(line).collect()
}

fn each_shipped_case_gets_its_own_outcome() {
    let folder = Folder::new();
    copy_project(&folder, "op");
    folder.shell(&format!("cp -r '{}' op/tests", repository("tests/suite").display())).exits_with(0);
    let tensor = |name: &str| json!([{ "name": name, "dtype": "float", "shape": [8] }]);
    let case = json!({ "op_type": "Scale", "inputs": tensor("x"), "outputs": tensor("y") });
    folder.write("op/uncompared_case.json", case.to_string());
    folder.write("op/broken_table.csv", "input_shapes,input_dtypes,output_shapes,output_dtypes,atributes\n");
    let files = || folder.shell("find op | sort").stdout;
    let before = files();

    run(&folder, "test op --json report.json --junit report.xml")
        .exits_with(1)
        .says("== Scale: wrong: mismatch")
        .says("repeat it with: asctwin test op --only Scale --case=wrong_values")
        .says("Scale: skipped 1 case: `is_enabled` turns it off");
    let cases: Vec<_> = operators(&folder).iter().flat_map(|it| it["cases"].as_array().unwrap().clone()).collect();
    assert_eq!(cases.len(), 23);
    for case in &cases {
        assert_eq!(case["name"].as_str().unwrap().split('_').next().unwrap(), case["outcome"], "{case:#}");
    }
    let case = |name: &str| cases.iter().find(|case| case["name"] == name).unwrap();
    assert!(case("skipped_module")["reason"].to_string().contains("it needs the Python module `no_such_module`"));
    assert_eq!(case("skipped_type")["reason"], "the twin lacks the type hifloat8");
    assert_eq!(case("wrong_tail")["reason"], "read-uninitialized");
    assert!(case("passed_loose")["warnings"].to_string().contains("within-the-cases-tolerance"));
    assert!(folder.read("report.xml").contains(r#"<testsuites tests="23" failures="8" errors="0" skipped="7">"#));
    assert_eq!(files(), before);

    // Its reports take the place of the earlier ones.
    run(&folder, "test op --case passed_* --json report.json --junit report.xml").exits_with(0);
    run(&folder, "test op --only scale --case passed_loose --rtol 1e-5").exits_with(1);
    run(&folder, "test op --only scale --case skipped_off").exits_with(4);
    run(&folder, "test op --only scale --case absent").exits_with(2).says("no case has such a name");
    run(&folder, "test op --only scale --case passed_borrowed --own-cases").exits_with(2).says("no case has");
    run(&folder, "test op --only scael").exits_with(2).says("--only scael: no operator");
    run(&folder, "test op --soc Ascend310P3").exits_with(2).says("--soc picks a chip");
}

fn a_library_keeps_its_operators_apart() {
    let folder = Folder::new();
    for place in ["guessed", "hangs", "killed", "lacks", "mistyped", "swept"] {
        copy_project(&folder, place);
    }
    edit(&folder, "hangs/op_host/operators.cpp", "OP_ADD(Scale);", r#"OP_ADD(Scale); int wait = system("sleep 600");"#);
    edit(&folder, "lacks/op_kernel/scale.cpp", "TPipe pipe;", "TPipe pipe; AscendC::Levitate();");
    edit(&folder, "mistyped/op_kernel/scale.cpp", "TPipe pipe;", "TPipe pipe");
    // No InferShape gives the size of its output, so the half that stays unwritten may not be there at all.
    edit(&folder, "guessed/op_host/operators.cpp", r#"String("")"#, r#"String("half")"#);
    let kill = "import os\ndef scale(x):\n    os.kill(os.getppid(), 9)\n";
    folder.write("killed/reference.py", kill);
    folder.write("swept/reference.py", "def scale(x):\n    return 2 * x\n");
    // Its kernel has room for 1024 floats.
    edit(
        &folder,
        "swept/op_host/operators.cpp",
        "return context->SetBlockDim(1);",
        "return plan->count > 1024 ? ge::GRAPH_FAILED : context->SetBlockDim(1);",
    );

    run(&folder, "test --skip step,hangs,guessed --case sweep?float32* --json report.json")
        .exits_with(2)
        .says("asctwin: the twin lacks `AscendC::Levitate`")
        .says("did not build: the code looks wrong: expected ';'")
        .says("its process ended early");
    let all = ["killed Scale broken", "lacks Scale twin_lacks", "mistyped Scale not_built", "swept Scale passed"];
    assert_eq!(outcomes(&folder), all);
    run(&folder, "test guessed --only Scale --case sweep?float32*").says("a sweep has to guess the shape of `y`");
    run(&folder, "test hangs --only Scale --operator-timeout 1").exits_with(2).says("it was stopped after 1 s");
    run(&folder, "test --skip step,hangs,killed,guessed --shard 1/2 --case sweep?float32* --json report.json")
        .exits_with(4);
    assert_eq!(outcomes(&folder), [all[1], all[3]]);

    folder.write("swept/op_kernel/user.h", "#include \"../../lacks/op_kernel/shared.h\"\n");
    folder.write("lacks/op_kernel/shared.h", "");
    folder.write("flags.cmake", "");
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start";
    folder.shell(&format!("rm -r guessed hangs killed report.json && {commit}")).exits_with(0);
    let changed = || run(&folder, "test --skip step --changed-since HEAD --shard 9/9").exits_with(0);
    folder.write("swept/README.md", "words");
    changed().says("can affect 0 of 3");
    folder.write("lacks/op_kernel/shared.h", "int shared;");
    changed().says("can affect 2 of 3");
    folder.write("flags.cmake", "set(A 1)");
    changed().says("can affect 3 of 3");
    run(&folder, "test --changed-since nowhere").exits_with(2).says("nowhere");
}

fn sources_can_be_added_and_left_out() {
    let folder = Folder::new();
    copy_project(&folder, ".");
    edit(&folder, "op_host/operators.cpp", "OP_ADD(Scale);", "OP_ADD(Scale); int Helper(); int used = Helper();");
    folder.write("op_host/old/draft.cpp", "int draft() { return 1 }");
    folder.write("elsewhere/helper.cpp", "namespace ops { int Helper() { return 1; } }");
    folder.write("op_kernel/triple.cc", folder.read("op_kernel/scale.cpp").replace("plan.factor", "3"));
    folder.write("triple.py", "def scale(x):\n    return 3 * x\n");
    let kernel = |flags: &str| run(&folder, &format!("kernel --op-type Scale --shape 8 --reference triple.py{flags}"));

    let first = kernel("").exits_with(2);
    assert!(first.stderr.starts_with("asctwin: the code looks wrong"), "{first}");
    kernel(" --exclude-source op_host/old").exits_with(2).says("the definition of `ops::Helper` is missing");
    let chosen = " --exclude-source op_host/old --host-source elsewhere/helper.cpp";
    kernel(chosen).exits_with(1);
    kernel(&format!("{chosen} --kernel-source op_kernel/triple.cc")).exits_with(0);
    kernel(" --exclude-source absent").exits_with(2).says("cannot open absent");
}
