//! What surrounds the checks: choosing and allowing them, the memory log, AddressSanitizer and the vendor's tools.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{Folder, Run, line_in, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        flags_choose_the_findings_and_the_status,
        a_comment_allows_its_code_on_its_line_only,
        cores_that_store_different_values_are_an_error_and_the_same_a_warning,
        a_fault_in_a_long_loop_gives_one_finding,
        lines_that_lack_the_same_flag_are_listed_under_the_first,
        the_memory_log_has_each_call_and_each_peak,
        address_sanitizer_finds_an_overrun_of_the_stack,
        mssanitizer_prints_its_own_lines_for_the_chosen_tools,
        mssanitizer_blames_each_kernel_that_calls_a_faulty_helper,
        report_sums_up_the_logs_of_the_last_run,
    ]
}

/// All the tests share one build of the program.
fn run(folder: &Folder, variant: u32, flags: &[&str]) -> Run {
    let mut command = folder.asctwin_in("tests");
    command.args(["run", "programs/faults.asc", "-I", "kernels/cases"]).args(flags);
    Run::of(command.arg("--json").arg(folder.path("report.json")).args(["--", &variant.to_string()]))
}

fn codes(folder: &Folder) -> Vec<String> {
    let report = folder.json("report.json");
    report["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap().into()).collect()
}

/// `faults.asc:N`, for the line that holds this text.
fn line(text: &str) -> String {
    format!("faults.asc:{}", line_in("tests/programs/faults.asc", text))
}

/// Builds a program of `tests/programs` into the folder.
fn build(folder: &Folder, name: &str) {
    let mut command = folder.asctwin_in("tests");
    command.args(["build", &format!("programs/{name}.asc"), "-I", "kernels/cases", "-o"]);
    Run::of(command.arg(folder.path(name))).exits_with(0);
}

fn flags_choose_the_findings_and_the_status() {
    let folder = Folder::new();
    run(&folder, 1, &[]).exits_with(1);
    assert_eq!(codes(&folder), ["race-raw", "gm-leak"]);
    run(&folder, 1, &["--allow", "ErrorSync2"]).exits_with(0);
    run(&folder, 1, &["--checks", "-race", "--deny-warnings"]).exits_with(1);
    assert_eq!(codes(&folder), ["gm-leak"]);
    run(&folder, 1, &["--checks", "none"]).exits_with(0);
}

fn a_comment_allows_its_code_on_its_line_only() {
    let folder = Folder::new();
    run(&folder, 2, &["--deny-warnings"]).exits_with(0);
    run(&folder, 3, &[]).exits_with(1).says("the allow comment names `race`, which is no code");
}

fn cores_that_store_different_values_are_an_error_and_the_same_a_warning() {
    let folder = Folder::new();
    let run = |variant| {
        let mut command = folder.asctwin_in("tests/kernels/races");
        command.args(["run", "cores.asc", "-I", "../cases", "--", variant]);
        Run::of(&mut command)
    };
    run("14").exits_with(0).says("warning[core-overlap]");
    run("15").exits_with(1).says("error[core-overlap]");
}

fn a_fault_in_a_long_loop_gives_one_finding() {
    let folder = Folder::new();
    let run = run(&folder, 5, &[]).exits_with(1).says("on aiv0-1, 4000 times");
    assert_eq!(codes(&folder), ["read-out-of-bounds"], "{run}");
}

fn lines_that_lack_the_same_flag_are_listed_under_the_first() {
    let folder = Folder::new();
    let example = fs::read_to_string(repository("examples/missing_flag.asc")).unwrap();
    let readers = "LocalTensor<float> spare(TPosition::VECCALC, 4096, LENGTH);\nAbs(spare, values, 8);\nRelu(spare[8], values, 8);\n";
    folder.write("k.asc", example.replace("Muls(values, values, 2.0F, LENGTH);", readers));
    let run = folder.asctwin(&["run", "k.asc", "--json", "report.json"]).exits_with(1).says("likewise: k.asc:30");
    assert_eq!(run.stderr.matches("SetFlag<HardEvent::MTE2_V>").count(), 1, "{run}");
    assert_eq!(run.stderr.matches("SetFlag<HardEvent::MTE2_MTE3>").count(), 1, "{run}");
    assert_eq!(codes(&folder), ["race-raw"; 3], "{run}");
}

fn the_memory_log_has_each_call_and_each_peak() {
    let log = run(&Folder::new(), 0, &["--memory-log"]).exits_with(0).stderr;
    let rows: Vec<_> = log.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "kernel `double_tiles` on aiv0-1".to_owned(),
        format!("InitBuffer UB 256..512 256 bytes programs/{}", line("InitBuffer(in")),
        format!("AllocTensor UB 0..256 256 bytes programs/{}, 2 times", line("in.AllocTensor")),
        format!("FreeTensor UB 256..512 256 bytes programs/{}, 2 times", line("in.FreeTensor")),
        "peak of GM: 4096 bytes".into(),
        "peak of UB: 768 of 196608 bytes (0%)".into(),
    ] {
        assert!(rows.contains(&expected), "{expected}\n{log}");
    }
    assert_eq!(rows.iter().filter(|row| row.starts_with("free GM")).count(), 2, "{log}");
}

fn address_sanitizer_finds_an_overrun_of_the_stack() {
    let folder = Folder::new();
    run(&folder, 0, &["--asan"]).exits_with(0).says("ok");
    run(&folder, 4, &["--asan"]).exits_with(1).says("stack-buffer-overflow").says(&line("counts[tile]"));
    assert_eq!(codes(&folder), ["write-out-of-bounds"]);
    run(&folder, 6, &["--asan"]).exits_with(1).says("a scalar store writes memory").says(&line("[1000]"));
    let trapped = run(&folder, 8, &["--asan"]).exits_with(1).says(&line("Trap()"));
    assert!(!trapped.stderr.contains("LeakSanitizer"), "{trapped}");
}

fn mssanitizer_prints_its_own_lines_for_the_chosen_tools() {
    let folder = Folder::new();
    build(&folder, "faults");
    (folder.shell("mssanitizer faults 1").exits_with(0))
        .says("[mssanitizer] Start memcheck sanitizer on kernel double_tiles\n")
        .says("[mssanitizer] Sanitizer finished on kernel double_tiles. No error detected.\n");
    (folder.shell("mssanitizer --tool=racecheck --leak-check=yes -- ./faults 1").exits_with(1))
        .says("====== ERROR: Potential RAW hazard detected at UB in double_tiles on device 0:\n")
        .says("======    PIPE_MTE2 Write at RAW()+0x0 in block 0 (aiv) on device 0")
        .says(&line("Abs(y, x"))
        .says("====== SUMMARY: 100 byte(s) leaked in 1 allocation(s)\n");
    folder.shell("mssanitizer ./faults --log-file=log.txt 5 -t memcheck").exits_with(1);
    let log = folder.read("log.txt");
    assert!(
        log.contains(
            "ERROR: illegal read of size 288\n======    at 0x0 on UB in double_tiles\n======    in block aiv(0-1)"
        ),
        "{log}"
    );
    folder.shell("mssanitizer -t racecheck --kernel-name=other ./faults 1").exits_with(0);
    folder.shell("mssanitizer ./faults 7 --check-unused-memory=yes").says("WARNING: Unused memory of 60 byte(s)");
    assert!(!folder.shell("mssanitizer ./faults 0 --check-unused-memory=yes").exits_with(0).stdout.contains("Unused"));
    folder.shell("mssanitizer true").exits_with(2).says("nothing was checked");
}

fn mssanitizer_blames_each_kernel_that_calls_a_faulty_helper() {
    let folder = Folder::new();
    build(&folder, "shared_helper");
    (folder.shell("mssanitizer ./shared_helper").exits_with(1))
        .says("finished on kernel first. See all detected errors above")
        .says("finished on kernel second. See all detected errors above")
        .says("finished on kernel fitting. No error detected");
}

fn report_sums_up_the_logs_of_the_last_run() {
    let folder = Folder::new();
    build(&folder, "faults");
    folder.asctwin(&["report"]).exits_with(2).says("--npuchk");
    let logged = |variant| folder.shell(&format!("eval \"$(asctwin env --npuchk)\"; ./faults {variant}"));
    logged(1).exits_with(1);
    assert!(folder.read("npuchk/double_tiles_1_0_vec_npuchk.log").contains("[V] [ErrorSync2]"));
    (folder.asctwin(&["report"]).exits_with(0))
        .says(&line("Abs(y, x"))
        .says("---------------------- ERROR STATISTICS ----------------------\n1, ErrorSync2, ");

    // The vendor's own logs give only offsets.
    let log = folder.read("npuchk/double_tiles_0_0_vec_npuchk.log");
    let bare = |line: &str| {
        format!("{}\r\n", if line.starts_with("  ") { line.split_inclusive(')').next().unwrap() } else { line })
    };
    folder.write("theirs.log", log.lines().map(bare).collect::<String>());
    folder.asctwin(&["report", "theirs.log"]).exits_with(0).says(&line("Abs(y, x"));

    logged(0).exits_with(0);
    assert_eq!(folder.asctwin(&["report", "npuchk"]).exits_with(0).stdout, "");
}
