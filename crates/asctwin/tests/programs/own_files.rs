//! No command replaces a file that it did not write, and each replaces its own.

use std::fs;

use libtest_mimic::Trial;

use crate::operator_verdicts::run;
use crate::support::{Folder, Run, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        a_report_replaces_a_report_and_nothing_else,
        a_folder_of_results_spares_what_else_is_in_it,
        a_program_and_its_logs_replace_only_their_like,
        a_report_can_go_to_a_stream,
    ]
}

/// `command` writes `name`: it has to refuse while the file is the user's, and to work twice over once that is empty.
#[track_caller]
fn spares(folder: &Folder, name: &str, command: impl Fn() -> Run) {
    folder.write(name, "mine");
    let refused = command().exits_with(2).says("would be overwritten");
    assert!(!refused.stdout.contains("PASS") && !refused.stdout.contains("passed"), "{refused}");
    assert_eq!(folder.read(name), "mine");
    folder.write(name, "");
    for _ in 0..2 {
        command().exits_with(0);
        assert!(fs::metadata(folder.path(name)).unwrap().len() > 4, "{name}");
    }
}

const KERNEL: &str = "kernel --shape 8 --reference reference.py";

fn a_report_replaces_a_report_and_nothing_else() {
    let folder = Folder::new();
    for flag in ["--json", "--sarif", "--html", "--memory-log"] {
        spares(&folder, "file", || run(&folder, &format!("{KERNEL} {flag}=@file")));
    }
    for flag in ["--json", "--junit"] {
        spares(&folder, "file", || {
            run(&folder, &format!("sweep --shape 1 --max-elements 1 --dtype float {flag} @file"))
        });
    }
    let output = "work/cpu/output/y.bin";
    for flag in ["--json", "--html"] {
        spares(&folder, "file", || folder.asctwin(&["compare", output, output, "--dtype", "float", flag, "file"]));
    }
    run(&folder, &format!("{KERNEL} --json @one --sarif @one")).exits_with(2).says("two reports");
}

fn a_folder_of_results_spares_what_else_is_in_it() {
    let folder = Folder::new();
    for name in
        ["cpu/input/x.bin", "cpu/output/y.bin", "cpu/output/y.txt", "cpu/job.json", "tiling/tiling_parse_result.json"]
    {
        spares(&folder, &format!("work/{name}"), || run(&folder, KERNEL));
    }
    let export = || folder.asctwin(&["dump", "--from", "work", "--tensor", "x", "--format", "bin", "-o", "data"]);
    spares(&folder, "data/input_x.bin", export);
    let profile = || run(&folder, "profile --shape 8 -o @out --dump-all-tensor=@out");
    for name in ["report.html", "simulator/core0.veccore0/core0.veccore0_code_exe.csv", "index.json"] {
        spares(&folder, &format!("out/{name}"), profile);
    }

    // As the first release left them, and as a copy that leaves out hidden files does.
    let kept = ["out/results/notes.txt", "out/simulator/notes.txt", "work/cpu/output/notes.txt"];
    kept.iter().for_each(|name| _ = folder.write(name, "mine"));
    Run::of(folder.command("sh").args(["-c", "rm work/.asctwin-* out/.asctwin-*"])).exits_with(0);
    run(&folder, "profile --shape 9 -o @out --dump-all-tensor=@out").exits_with(0);
    assert!(kept.iter().all(|name| folder.read(name) == "mine") && !folder.path("work/cpu/output/y.txt").exists());
}

fn a_program_and_its_logs_replace_only_their_like() {
    let (folder, source) = (Folder::new(), repository("examples/add.asc").display().to_string());
    spares(&folder, "demo", || folder.asctwin(&["build", &source, "-o", "demo"]));
    fs::copy("/bin/sh", folder.path("other")).unwrap();
    folder.asctwin(&["build", &source, "-o", "other"]).exits_with(2).says("would be overwritten");
    folder.write("empty.c", "");
    spares(&folder, "object", || folder.shell("bisheng -c empty.c -o object"));
    spares(&folder, "log", || folder.shell("mssanitizer --log-file log ./demo"));

    let late = "rm -f file; eval \"$(asctwin env --json file)\"; echo mine >file; ./demo";
    folder.shell(late).exits_with(2).says("would be overwritten");
    let logged = || folder.shell("eval \"$(asctwin env --npuchk)\"; ./demo");
    logged().exits_with(0);
    let log = fs::read_dir(folder.path("npuchk")).unwrap().next().unwrap().unwrap().file_name();
    spares(&folder, &format!("npuchk/{}", log.display()), logged);
}

fn a_report_can_go_to_a_stream() {
    let folder = Folder::new();
    let project = repository("tests/verdicts").display().to_string();
    let script = format!(
        "work=$PWD; cd '{project}'
        kernel() {{ asctwin kernel --op-type Scale --shape 8 -w \"$work/work\" \"$@\"; }}
        {{ echo before; kernel --json /dev/stdout --sarif /dev/null --html /dev/null; echo after; }} >\"$work/log\"
        mkfifo \"$work/pipe\"; cat \"$work/pipe\" >\"$work/piped\" &
        kernel --json \"$work/pipe\"; wait"
    );
    folder.shell(&script).exits_with(0);
    let log = folder.read("log");
    assert!(
        log.starts_with("before\n") && log.ends_with("}\nafter\n") && log.matches("\"schema\"").count() == 1,
        "{log}"
    );
    assert_eq!(folder.json("piped")["operator"]["op_type"], "Scale");
}
