//! `kernel`, `sweep`, `compare` and operator packages, on `examples/gelu` and `tests/operators`.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{Folder, Run, line_in, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        the_gelu_passes_at_its_own_shape_and_a_sweep_shrinks_its_fault,
        the_mended_gelu_passes_a_sweep_in_shards,
        a_sweep_ends_when_it_is_told_to,
        an_earlier_report_does_not_outlive_a_run_that_cannot_start,
        lists_optional_inputs_attributes_keys_and_workspaces_reach_the_kernel,
        a_template_kernel_reads_a_value_and_computes_its_shape,
        an_operator_of_a_library_uses_its_neighbours_code,
        faults_of_the_tiling_function_are_told_apart,
        a_case_file_works_as_people_save_it_and_its_faults_have_lines,
        a_bare_kernel_runs_under_ascendebugs_name,
        compare_takes_raw_and_npy_files,
        a_generated_project_builds_a_package_that_aclnn_calls,
    ]
}

fn path(name: &str) -> String {
    repository(name).display().to_string()
}

/// Runs a command line whose words are split at spaces, on the project at `project`.
pub fn on(folder: &Folder, project: &str, words: &str) -> Run {
    let mut command = folder.asctwin_in(project);
    command.args(words.split(' ').map(|word| word.replace('@', &folder.path("").to_string_lossy())));
    Run::of(command.arg("--work-dir").arg(folder.path("work")))
}

pub fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn the_gelu_passes_at_its_own_shape_and_a_sweep_shrinks_its_fault() {
    let folder = Folder::new();
    let gelu = |words: &str| on(&folder, "examples/gelu", words);
    gelu("kernel -j case.json --reference reference.py").exits_with(0).says("PASS: float16 [1, 1024, 768]");
    let sweep = gelu("sweep --shape 96 --dtype fp16 --max-elements 130 --junit @junit.xml").exits_with(1);
    let sweep = sweep.says("smallest shape: [49]").says("gelu_custom.cpp:");
    assert!(folder.read("junit.xml").contains("<failure type=\"read-uninitialized\""));
    let command = sweep.stdout.lines().find_map(|line| line.split_once("repeat it with: asctwin ")).unwrap().1;
    assert!(command.ends_with("--dtype float16 --shape 49"), "{command}");
    gelu("kernel --dtype float16 --shape 49 --reference reference.py")
        .exits_with(1)
        .says("the last element (index 48)");
}

fn the_mended_gelu_passes_a_sweep_in_shards() {
    let folder = Folder::new();
    let mut seen = Vec::new();
    for shard in ["1/2", "2/2"] {
        let words = format!(
            "sweep -DMENDED --shape 96 --max-elements 50 --reference reference.py --json @s.json --shard {shard}"
        );
        on(&folder, "examples/gelu", &words).exits_with(0).says("0 failed, 0 refused");
        let trials = folder.json("s.json")["trials"].as_array().unwrap().clone();
        assert!(trials.iter().all(|trial| !seen.contains(trial)));
        seen.extend(trials);
    }
    for dtype in ["float16", "float32"] {
        assert!(seen.iter().any(|trial| trial["dtypes"][0] == dtype && trial["shape"][0] == 49));
    }
}

fn a_sweep_ends_when_it_is_told_to() {
    // Only the kernel's program is given one argument.
    const STOP: &str = "#include <signal.h>\n#include <unistd.h>\n\
        __attribute__((constructor)) static void Stop(int count) { if (count == 2) kill(getppid(), SIGTERM); }\n";
    let folder = Folder::new();
    let header = folder.write("stop.h", STOP);
    let words =
        format!("sweep --shape 96 --dtype fp16 --max-elements 50 --jobs 1 --cflag -include{}", header.display());
    on(&folder, "examples/gelu", &words).exits_with(2).says("error: interrupted");
}

fn an_earlier_report_does_not_outlive_a_run_that_cannot_start() {
    let folder = Folder::new();
    for (words, earlier) in [
        ("kernel --json", r#"{"schema": 1, "program": {}, "findings": []}"#),
        ("kernel --sarif", r#"{"runs": [{"tool": {"driver": {"name": "asctwin"}}}]}"#),
        ("profile --json", r#"{"schema": 1, "program": {}, "findings": []}"#),
        ("sweep --json", r#"{"schema": 1, "op_type": "Other", "trials": []}"#),
    ] {
        let report = folder.write("report", earlier);
        on(&folder, "examples/gelu", &format!("{words} @report --op-type Other")).exits_with(2).says("does not define");
        assert!(!report.exists(), "{words}");
    }
}

fn scaled_sum(folder: &Folder, words: &str) -> Run {
    on(folder, "tests/operators", &format!("{words} --op-type ScaledSum"))
}

fn lists_optional_inputs_attributes_keys_and_workspaces_reach_the_kernel() {
    let folder = Folder::new();
    let inputs = "kernel --input x=3,7 --input x=3,7";
    let with_bias = format!("{inputs} --input bias=3,7 --attr scale=0.5 --attr fraction=7,2 --reference reference.py");
    scaled_sum(&folder, &with_bias).exits_with(0).says("tiling: key 2").says("y: PASS");
    let wrong = scaled_sum(&folder, &format!("{inputs} --reference reference.py:off_by_one --json @report.json"));
    wrong.exits_with(1).says("tiling: key 1").says("the last 3 elements");
    assert_eq!(folder.json("report.json")["operator"]["outputs"][0]["comparison"]["wrong_count"], 3);
    assert!(folder.read("work/cpu/output/compare.html").contains("<rect"));
}

fn a_template_kernel_reads_a_value_and_computes_its_shape() {
    let folder = Folder::new();
    let words =
        "kernel --op-type Head --input x=int16:10,10 --input count=1 --range count=70,70 --reference reference.py";
    let run = on(&folder, "tests/operators", &format!("{words} --dump-mode normal"));
    run.exits_with(0).says("tiling: key 262").says("PASS: int16 [70]").says("cpu/dump/PARSER_");
}

fn an_operator_of_a_library_uses_its_neighbours_code() {
    let folder = Folder::new();
    let sevens = |words: &str| on(&folder, "tests/library/math/sevens", words);
    folder.write("sevens.bin", floats([7.0; 16]));
    sevens("kernel --shape 16 --golden-data @sevens.bin").exits_with(0).says("tiling: key 5").says("y: PASS");
    sevens("kernel --shape 72").exits_with(1).says("math/fill/op_kernel/fill.h:12");
    sevens("kernel --shape 4").exits_with(1).says("y: was not written");
    sevens("kernel --shape 4 --unused-output y").exits_with(0);
    sevens("kernel --shape 4 --unused-output z").exits_with(2).says("no output `z`");
    sevens("kernel --shape 2,8").exits_with(2).says("invalid ranks: x; [2, 8]; it must be flat");
}

fn faults_of_the_tiling_function_are_told_apart() {
    let folder = Folder::new();
    let line = line_in("tests/operators/op_host/scaled_sum.cpp", "// divides");
    scaled_sum(&folder, "kernel --shape 2000").exits_with(2).says("2000 elements are too many");
    scaled_sum(&folder, "kernel --shape 8 --attr mode=lost").exits_with(1).says("no kernel for the tiling key 7");
    scaled_sum(&folder, "kernel --shape 8 --backend npu").exits_with(2).says("needs an Ascend device");
    // Only x86 traps on a division by zero.
    if cfg!(target_arch = "x86_64") {
        scaled_sum(&folder, "kernel --shape 8 --attr fraction=1,0")
            .exits_with(3)
            .says(&format!("scaled_sum.cpp:{line}"));
    }
    let sweep = scaled_sum(&folder, "sweep --shape 8 --dtype float --max-elements 5000 --shard 1/4");
    sweep.exits_with(0).says("elements are too many").says(" 0 failed");
}

fn a_case_file_works_as_people_save_it_and_its_faults_have_lines() {
    const CASE: &str = r#"{"op_type": "ScaledSum", "gen_data": false, // 用例
        "inputs": [[{"name": "x0", "dtype": "fp32", "format": "ND", "shape": [2, 4], "data_file": "数据/输入.bin"}],
            {"name": "bias", "dtype": "float32", "param_type": "optional", "shape": null}],
        "outputs": [{"name": "y", "dtype": "float", "shape": [2, 4], "data_file": "golden.bin"}],
        "attrs": [{"name": "scale", "dtype": "float", "value": 2}]}"#;
    let folder = Folder::new();
    folder.write("数据/输入.bin", floats((0..8).map(|index| index as f32)));
    let golden = floats((0..8).map(|index| 2.0 * index as f32));
    folder.write("golden.bin", &golden);
    let run = |old: &str, new: &str| {
        folder.write("case.json", format!("\u{feff}{}", CASE.replace(old, new).replace('\n', "\r\n")));
        scaled_sum(&folder, "kernel --json-file @case.json")
    };
    run("", "").exits_with(0).says("y: PASS");
    run("[2, 4], \"data_file\": \"数", "[2, 5], \"data_file\": \"数")
        .exits_with(2)
        .says("32 bytes, but float32 [2, 5] takes 40");
    run("\"float\", \"shape", "\"flaot\", \"shape").exits_with(2).says("case.json:4: outputs[0].dtype");
    run("\"scale\"", "\"skale\"").exits_with(2).says("case.json:5: attrs[0]").says("scale, fraction, mode");
    run("fp32", "int32").exits_with(2).says("cannot be int32");

    let kept = folder.write("work/cpu/output/y.bin", &golden);
    run("golden.bin", "work/cpu/output/y.bin").exits_with(2).says("would be overwritten");
    assert_eq!(fs::read(kept).unwrap(), golden);
}

fn a_bare_kernel_runs_under_ascendebugs_name() {
    let folder = Folder::new();
    folder.write("tiling.bin", 8_u32.to_le_bytes());
    let case = path("tests/operators/bare/case.json");
    let command = format!(
        "ascendebug kernel --backend cpu --json-file '{case}' --repo-type minimalist --chip-version Ascend910B4 \
         --core-type VectorCore --tiling-bin tiling.bin --rel-err-thd 0.001 --npucheck --block-num"
    );
    folder.shell(&format!("{command} 4")).exits_with(0);
    folder.shell(&format!("{} 4", command.replace("backend cpu", "backend simulator"))).exits_with(0).says("estimate");
    assert_eq!(folder.json("debug_workspace/Shift/simulator/profile.json")["kernels"][0]["launches"], 1);
    let table = "debug_workspace/Shift/cpu/output/y.txt";
    assert!(folder.read(table).ends_with("Success Success Success Success Success\n"));
    folder.shell(&format!("{command} 3")).exits_with(1).says("the last 8 elements");
    assert!(folder.read(table).contains("Failed") && !folder.read(table).contains("Success"));
}

fn compare_takes_raw_and_npy_files() {
    let folder = Folder::new();
    let script = "import numpy as np; g = np.ones((8, 6)); np.save('golden.npy', g); g[1::2] = 1.5; g.astype('f2').tofile('out.bin')";
    Run::of(folder.command("python3").args(["-c", script])).exits_with(0);
    let compare =
        |words: &str| folder.asctwin(&format!("compare out.bin golden.npy {words}").split(' ').collect::<Vec<_>>());
    compare("--dtype fp16 --html errors.html").exits_with(1).says("every 2nd row, from row 1");
    assert_eq!(folder.read("errors.html").matches("<rect").count(), 24);
    compare("--dtype fp16 --atol 0.5").exits_with(0);
    compare("--dtype fp16 --tolerance vendor").exits_with(1).says("for all but 1% of the elements");
    folder.write("empty.bin", "");
    folder
        .asctwin(&["compare", "empty.bin", "empty.bin", "--dtype", "fp16"])
        .exits_with(1)
        .says("nothing was compared");
    compare("--dtype fp32").exits_with(2).says("96 bytes, but float32 [8, 6] takes 192");
    compare("--dtype fp16 --json golden.npy").exits_with(2).says("would be overwritten");
}

fn a_generated_project_builds_a_package_that_aclnn_calls() {
    let folder = Folder::new();
    let generate = format!(
        "from='{}'\nmsopgen gen -i \"$from/app/prototypes.json\" -c ai_core-Ascend910B1 -lan cpp -out op",
        path("tests/operators")
    );
    let build = r#"
        cp -r "$from"/op_host "$from"/op_kernel op
        echo 'add_ops_compile_options(OP_NAME Head OPTIONS "-g --for-head")
              add_ops_compile_options(ALL OPTIONS --for-all)
              add_ops_compile_options(OP_NAME Other OPTIONS --cce-auto-sync=refused)' >>op/op_host/CMakeLists.txt
        sed -i s/ascendc_kernels/kernels/ op/op_kernel/CMakeLists.txt
        sed -i 's|../op_kernel/||' op/op_host/head.cpp
        op/build.sh
        op/build_out/custom_opp_*.run --install-path="$PWD/opp"
        api=$PWD/opp/vendors/customize/op_api
        c++ -std=c++17 "$from/app/main.cpp" -I"$api/include" -I"$ASCEND_HOME_PATH/include" \
            -L"$api/lib" -L"$ASCEND_HOME_PATH/lib64" -lcust_opapi -lnnopbase -o app
        source "$api/../bin/set_env.bash"
        ./app
        ./app 41
        ! ./app 40"#;
    let run = folder.shell(&format!("{generate}{build}")).exits_with(0);
    let run = run
        .says("sums 7 8, head 6 of 2, status 161002")
        .says("offsets 65541 65651")
        .says("kernel `offset` can hang")
        .says("does not declare these types");
    let [of_one, of_all] = ["`--for-head`", "`--for-all`"].map(|flag| run.stderr.matches(flag).count());
    assert!(of_one > 0 && of_all == 3 * of_one, "each of the three operators warns of its own flags\n{}", run.stderr);
    folder.shell(&generate).exits_with(2).says("would be overwritten");
}
