//! Ways in which a run of an operator could get a verdict that is not its own, on `tests/verdicts`.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::operators::floats;
use crate::support::{ASCTWIN, Folder, Run, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        runs_side_by_side_keep_their_own_verdicts,
        golden_data_is_used_or_refused,
        a_data_scripts_files_are_this_runs,
        what_a_case_or_a_flag_says_is_obeyed_or_refused,
        a_sweep_does_not_pass_what_it_has_not_checked,
        an_operator_that_works_in_place_is_saved_and_compared,
        a_guessed_shape_is_named_where_it_may_be_the_cause,
        host_code_that_throws_or_leaves_a_type_out_is_named,
        the_projects_own_options_are_used,
        what_does_not_end_is_stopped_with_its_children,
    ]
}

/// `@` stands for the test's folder. The operator is `Scale` unless the words name one.
pub fn command(folder: &Folder, words: &str) -> Command {
    let mut command = folder.asctwin_in("tests/verdicts");
    command.args(words.split(' ').map(|word| word.replace('@', &folder.path("").to_string_lossy())));
    command.args(["--op-type", "Scale"].iter().filter(|_| !words.contains("--op-type")));
    command.args(["--repo-path", "."].iter().filter(|_| !words.contains("--repo-path")));
    command.arg("--work-dir").arg(folder.path("work")).env("CHILD", folder.path("child"));
    command
}

pub fn run(folder: &Folder, words: &str) -> Run {
    Run::of(&mut command(folder, words))
}

fn multiples(factor: f32) -> Vec<u8> {
    floats((0..8).map(|index| factor * index as f32))
}

/// Writes a case of `Scale` from `x.bin` to `y.bin`, with the values at these JSON pointers added or changed.
fn write_case(folder: &Folder, changes: &[(&str, Value)]) {
    let tensor =
        |name: &str| json!([{ "name": name, "dtype": "float", "shape": [8], "data_file": format!("{name}.bin") }]);
    let mut case = json!({ "op_type": "Scale", "inputs": tensor("x"), "outputs": tensor("y") });
    for (pointer, value) in changes {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        case.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    folder.write("case.json", case.to_string());
}

/// With golden data that is wrong unless the factor is 3.
fn folder_with_case() -> Folder {
    let folder = Folder::new();
    folder.write("x.bin", multiples(1.0));
    folder.write("y.bin", multiples(3.0));
    write_case(&folder, &[]);
    folder
}

fn runs_side_by_side_keep_their_own_verdicts() {
    let folder = Folder::new();
    fs::create_dir(folder.path("meeting")).unwrap();
    let start = |flags: &str| {
        let words = format!("kernel --shape 8 {flags} --reference reference.py:after_the_other");
        Run::of(command(&folder, &words).env("MEETING", folder.path("meeting")))
    };
    thread::scope(|scope| {
        let wrong = scope.spawn(|| start("--seed 1 --attr factor=3"));
        start("--seed 2").exits_with(0).says("y: PASS");
        wrong.join().unwrap().exits_with(1).says("y: FAIL");
    });
    let [x, y] = ["input/x", "output/y"].map(|name| fs::read(folder.path(&format!("work/cpu/{name}.bin"))).unwrap());
    let [x, y] = [x, y].map(|bytes| f32::from_le_bytes(bytes[..4].try_into().unwrap()));
    assert_eq!(y, if folder.read("work/cpu/output/y.txt").contains("Success") { 2.0 * x } else { 3.0 * x });
}

fn golden_data_is_used_or_refused() {
    let folder = folder_with_case();
    run(&folder, "kernel -j @case.json --attr factor=3").exits_with(0).says("y: PASS");
    for flags in ["--output y=8", "--input x=float", "--reference reference.py"] {
        run(&folder, &format!("kernel -j @case.json {flags}")).exits_with(1).says("y: FAIL");
    }
    run(&folder, "kernel -j @case.json --attr factor=3 --reference reference.py").exits_with(1);
    run(&folder, "profile -j @case.json -o @profile").exits_with(1).says("y: FAIL");
    run(&folder, "debug -j @case.json --batch -ex run --json @debugged.json").exits_with(1).says("y: FAIL");
    assert!(folder.read("debugged.json").contains("\"passed\": false"));

    folder.write("four.bin", &multiples(3.0)[..16]);
    run(&folder, "kernel -j @case.json --shape 4").exits_with(2).says("is for another shape");
    run(&folder, "kernel -j @case.json --shape 4 --without-golden").exits_with(0).says("no golden data");
    run(&folder, "kernel -j @case.json --shape 4 --golden-data @four.bin").exits_with(1).says("y: FAIL");
    for (change, problem) in [
        (("/gen_data", json!(true)), "x.bin would not be used"),
        (("/outputs/0/data_flie", json!("y.bin")), "PASS"),
        (("/outputs/0/golden_file", json!("y.bin")), "golden data is the `data_file`"),
        (("/outputs/0/shape", Value::Null), "left out, though it has a data file"),
        (("/outputs/0/data_value", json!(1)), "an output has no value"),
        (("/atrs", json!([])), "did you mean `attrs`?"),
    ] {
        write_case(&folder, &[change]);
        run(&folder, "kernel -j @case.json --attr factor=3")
            .exits_with(if problem == "PASS" { 0 } else { 2 })
            .says(problem);
    }
    write_case(&folder, &[("/gen_data", json!(true)), ("/inputs/0/data_file", json!(""))]);
    run(&folder, "kernel -j @case.json").exits_with(2).says("y.bin would not be used");
    folder.write("case.json", folder.read("case.json").replace("\"y.bin\"", "\"y.bin\", \"data_file\": \"\""));
    run(&folder, "kernel -j @case.json").exits_with(2).says("`data_file` is given twice");
}

fn a_data_scripts_files_are_this_runs() {
    let folder = folder_with_case();
    write_case(&folder, &[("/gen_data", json!(true)), ("/data_script", json!("make.py"))]);
    let writing = |names: &str| {
        let copy = "shutil.copy(sys.argv[1].replace('case.json', name), sys.argv[2] + name)";
        folder.write("make.py", format!("import shutil, sys\nfor name in '{names}'.split(): {copy}\n"));
        run(&folder, "kernel -j @case.json --attr factor=3")
    };
    writing("x.bin y.bin").exits_with(0).says("y: PASS");
    writing("x.bin").exits_with(2).says("did not write").says("y.bin; the one there is from before");
    assert!(!folder.path("work/cpu/output/y.txt").exists());
    writing("y.bin").exits_with(2).says("x.bin; the one there is from before");
}

fn what_a_case_or_a_flag_says_is_obeyed_or_refused() {
    let folder = folder_with_case();
    write_case(&folder, &[("/inputs/0/ori_shape", json!([3, 2]))]);
    run(&folder, "kernel -j @case.json --attr mode=original").exits_with(0).says("y: PASS");
    for words in [
        "kernel -j @case.json --range x=0,1",
        "kernel -j @case.json --seed 1",
        "kernel --shape 8 --vary x",
        "sweep --precision",
        "ascendebug tiling --shape 8 --reference reference.py",
    ] {
        run(&folder, words).exits_with(2).says("would have no effect");
    }
    for tensor in ["y=@y.bin", "y=6", "x=6", "misspelt=float:6:@y.bin"] {
        run(&folder, &format!("profile -j @case.json -t 60 --output {tensor}")).exits_with(2).says("--output-tensor");
    }
    run(&folder, "profile -j @case.json -o @y=6 --output-tensor y=@x.bin").exits_with(1).says("y: FAIL");
    folder.asctwin(&["profile", "add.asc", "--shape", "8"]).exits_with(2).says("cannot be used with");
    folder.asctwin(&["profile", "true", "--auto-sync", "off"]).exits_with(2).says("built already");
}

fn a_sweep_does_not_pass_what_it_has_not_checked() {
    let folder = Folder::new();
    let sweep = |flags: &str| run(&folder, &format!("sweep --shape 3 --max-elements 3 {flags}"));
    let with = |function: &str| sweep(&format!("--dtype float --reference reference.py:{function}"));
    with("misspelt").exits_with(1).says("reference: 1 failure").says("dubled").says("smallest shape: [2]");
    with("killed").exits_with(1).says("Python ended without an answer");
    with("silent").exits_with(1).says("nothing to compare with");
    with("partial").exits_with(0).says("not for pairs").says("0 failed, 1 refused");
    for shard in ["1/1", "1/9"] {
        sweep(&format!("--attr mode=picky --shard {shard}")).exits_with(2).says("no shape could run in float16");
    }
}

fn an_operator_that_works_in_place_is_saved_and_compared() {
    let folder = folder_with_case();
    let step = |flags: &str| {
        run(&folder, &format!("kernel --op-type Step --input change=8:@x.bin --input state=8:@x.bin {flags}"))
    };
    step("--attr factor=2").exits_with(0).says("state (changed in place): no golden data");
    assert_eq!(fs::read(folder.path("work/cpu/output/state.bin")).unwrap(), multiples(3.0));
    assert!(!folder.path("work/cpu/output/change.bin").exists());
    for judge in ["--output state=@y.bin", "--reference reference.py", "--reference reference.py:step_in_place"] {
        step(judge).exits_with(0).says("state: PASS");
        step(&format!("{judge} --attr factor=1")).exits_with(1).says("the first wrong element: state[1]");
    }
    step("--reference reference.py:step_by_name --attr factor=0").exits_with(1).says("left as it was): FAIL");

    let tensor = |name, file| json!({ "name": name, "dtype": "float", "shape": [8], "data_file": file });
    let inputs = json!([tensor("change", "x.bin"), tensor("state", "x.bin")]);
    write_case(&folder, &[("/inputs", inputs), ("/outputs", json!([tensor("state", "y.bin")]))]);
    run(&folder, "kernel --op-type Step -j @case.json").exits_with(0).says("state: PASS");
    let sweep = "sweep --op-type Step --shape 3 --max-elements 3 --reference reference.py --attr factor=1";
    run(&folder, sweep).exits_with(1).says("mismatch: 3 failures");
}

fn a_guessed_shape_is_named_where_it_may_be_the_cause() {
    const DOUBT: &str = "no InferShape gives the shape of `y`, so it is taken to be [8], like the largest input";
    let folder = Folder::new();
    folder.write("y.bin", floats([4.0; 4]));
    let half = |words: &str| run(&folder, &format!("kernel --shape 8 --range 2,2 --attr mode=half{words}"));
    half("").exits_with(1).says("read-uninitialized").says(DOUBT);
    half(" --golden-data @y.bin").exits_with(2).says(DOUBT);
    half(" --reference reference.py:first_half")
        .exits_with(2)
        .says("the reference gives the shape [4], but")
        .says(DOUBT);
    half(" --output y=4 --reference reference.py:first_half").exits_with(0).says("y: PASS");
    // Here the shape is stated, or a reference bears it out, so the kernel is at fault.
    for words in [" --output y=8", " --reference reference.py:scale"] {
        assert!(!half(words).exits_with(1).stderr.contains("InferShape"), "{words}");
    }
}

fn host_code_that_throws_or_leaves_a_type_out_is_named() {
    let folder = Folder::new();
    run(&folder, "kernel --shape 8 --attr mode=throws")
        .exits_with(3)
        .says("std::out_of_range")
        .says("operators.cpp:21");
    run(&folder, "kernel --shape 8 -DUNTYPED").exits_with(2).says("the attribute `axis` of Scale has no type");
}

fn the_projects_own_options_are_used() {
    let folder = folder_with_case();
    Run::of(folder.command("cp").arg("-r").arg(repository("tests/verdicts")).arg("op")).exits_with(0);
    folder.write("op/inc/extra.h", "constexpr float kUnit = 1;\n");
    let options = "-DEXTRA=1 -I${CMAKE_CURRENT_SOURCE_DIR}/../inc --cce-auto-sync=off";
    folder.write("op/op_kernel/CMakeLists.txt", format!("npu_op_kernel_options(kernels Scale OPTIONS {options})\n"));
    let scale = |words: &str| run(&folder, &format!("{words} --repo-path @op --shape 3 --dtype float"));
    scale("kernel").exits_with(1).says("error[race-").says("synchronisation: off (").says("CMakeLists.txt:1)");
    scale("sweep --max-elements 1").exits_with(1).says("error[race-");
    scale("profile -o @profile").exits_with(1).says("error[race-");
    let overruled = scale("kernel --auto-sync on -DEXTRA=0 --reference reference.py").exits_with(0);
    overruled.says("synchronisation: on (the command line)").says("y: PASS");
}

/// Waits until the process that the user's code has started is gone, or is only waiting to be reaped.
fn assert_child_ends(folder: &Folder) {
    let status = format!("/proc/{}/stat", folder.read("child").trim());
    let has_ended = |_| {
        thread::sleep(Duration::from_millis(20));
        fs::read_to_string(&status).map_or(true, |status| status.contains(") Z "))
    };
    assert!((0..3000).any(has_ended), "{status}");
    fs::remove_file(folder.path("child")).unwrap();
}

fn what_does_not_end_is_stopped_with_its_children() {
    let folder = folder_with_case();
    write_case(&folder, &[("/gen_data", json!(true)), ("/data_script", json!("make.py"))]);
    folder.write("make.py", "import os\nos.system('sleep 600 & echo $! >\"$CHILD\"; wait')\n");
    let endless = [
        ("--shape 8 --attr mode=endless", "the tiling function"),
        ("--shape 8 --reference reference.py:endless", "the reference"),
        ("-j @case.json", "the data script"),
    ];
    for ((flags, culprit), signal) in endless.into_iter().zip(["-INT", "-TERM", "-KILL"]) {
        run(&folder, &format!("kernel {flags} --timeout 2")).exits_with(3).says(&format!("{culprit} did not return"));
        assert_child_ends(&folder);

        // Without the harness's `timeout` around it, which would signal a whole group.
        let wrapped = command(&folder, &format!("kernel {flags}"));
        let mut bare = Command::new(ASCTWIN);
        bare.args(wrapped.get_args().skip_while(|word| *word != ASCTWIN).skip(1))
            .current_dir(repository("tests/verdicts"));
        bare.envs(wrapped.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let mut running = bare.stdout(Stdio::null()).spawn().unwrap();
        while !fs::read_to_string(folder.path("child")).is_ok_and(|text| text.ends_with('\n')) {
            assert!(running.try_wait().unwrap().is_none());
            thread::sleep(Duration::from_millis(20));
        }
        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", running.id())])).exits_with(0);
        assert!(!running.wait().unwrap().success());
        assert_child_ends(&folder);
    }
}
