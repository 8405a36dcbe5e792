//! Hosts that open a library of kernels with `dlopen`: with sessions of their own, and with none.

use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::support::{Folder, Run, line_in, repository};

const SOURCES: &str = "tests/programs/embedding";

pub fn tests() -> Vec<Trial> {
    trials![
        a_thousand_sessions_leave_memory_flat,
        a_host_survives_each_fault_and_is_left_as_it_was,
        findings_keep_their_lines_when_their_library_is_unloaded,
        sessions_live_side_by_side_and_refuse_bad_settings,
        a_host_with_no_session_gets_its_report_when_it_unloads,
        a_script_with_no_session_gets_a_report_and_a_status,
    ]
}

/// A folder with `host` and `libkernels.so`, which are built once.
fn built() -> Folder {
    const FILES: [&str; 2] = ["host", "libkernels.so"];
    static CONTENTS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let (folder, sources, include) = (Folder::new(), repository(SOURCES), repository("include"));
        let (sources, include) = (sources.display(), include.display());
        let script = format!(
            "bisheng '{sources}/kernels.asc' -shared -fPIC -o libkernels.so --npu-arch=dav-2201
             cc '{sources}/host.c' -iquote '{include}' -o host -pthread -ldl"
        );
        folder.shell(&script).exits_with(0);
        FILES.map(|name| std::fs::read(folder.path(name)).unwrap())
    });
    let folder = Folder::new();
    folder.write("built", &CONTENTS[0]);
    folder.write(FILES[1], &CONTENTS[1]);
    // A copy by another process, as in `Folder::script`, is never busy.
    Run::of(folder.command("install").args(["built", FILES[0]])).exits_with(0);
    folder
}

/// If all its checks hold, the host returns `status`.
fn host(what: &str, status: i32) -> Run {
    Run::of(built().command("./host").args([what, &status.to_string()]))
}

fn a_thousand_sessions_leave_memory_flat() {
    let run = host("many", 0).exits_with(0).says("1000 sessions: ");
    assert_eq!(run.stderr, "");
}

fn a_host_survives_each_fault_and_is_left_as_it_was() {
    let run = host("unload", 7).exits_with(7);
    assert_eq!(run.stderr.matches("error[").count(), 1, "only the finding that nobody took is shown: {run}");
    run.says("DataCopy(tile");
}

fn findings_keep_their_lines_when_their_library_is_unloaded() {
    assert_eq!(host("reload", 0).exits_with(0).stderr, "");
}

fn sessions_live_side_by_side_and_refuse_bad_settings() {
    host("side-by-side", 0).exits_with(0).says("error[write-out-of-bounds]");
}

fn a_host_with_no_session_gets_its_report_when_it_unloads() {
    assert_eq!(host("clean-guest", 7).exits_with(7).stderr, "");
    host("crashing-guest", 0).exits_with(1).says("error[kernel-crash]").says("the host's own handler ran");
}

fn a_script_with_no_session_gets_a_report_and_a_status() {
    const OVERRUN: &str = "run(1)";
    const CRASH: &str = "run(3)";
    const SPIN: &str = "run(8)";
    let folder = built();
    let python = |flags: &str, code: &str| {
        folder.write("main.py", format!("import ctypes, os\nrun = ctypes.CDLL('./libkernels.so').run\n{code}\n"));
        folder.shell(&format!("eval \"$(asctwin env {flags})\"; python3 -X faulthandler main.py"))
    };
    assert_eq!(python("", "assert run(0) == 42").exits_with(0).stderr, "");
    python("", "raise SystemExit(7)").exits_with(7);
    python("", &format!("{CRASH}; print('goes on')")).exits_with(1).says("error[kernel-crash]").says("goes on");
    python("", &format!("os.fork() or os._exit({OVERRUN}); os.wait()")).exits_with(1).says("DataCopy(tile");
    python("", &format!("{OVERRUN}; os._exit(0)")).says("asctwin: found `write-out-of-bounds` at ");

    python("--json report.json", "").exits_with(0);
    assert_eq!(folder.json("report.json")["findings"], serde_json::json!([]));
    python("--json report.json", OVERRUN).exits_with(1);
    let line = line_in(&format!("{SOURCES}/kernels.asc"), "DataCopy(tile");
    assert_eq!(folder.json("report.json")["findings"][0]["line"], line);
    python("--timeout 1", SPIN).exits_with(1).says("error[timeout]");
}
