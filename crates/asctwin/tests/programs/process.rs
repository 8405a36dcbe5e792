//! How programs end: crashes of the host, early exits, Ctrl-C, forks and lost output.
//! Crashes of kernels are among `tests/kernels`.

use std::process::Command;

use libtest_mimic::Trial;

use crate::support::{ASCTWIN, Folder, Run, line_in, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        a_crash_of_the_host_names_its_line,
        no_way_out_loses_the_findings,
        ctrl_c_gives_the_lines_and_leaves_no_process,
        a_long_launch_shows_progress_on_a_terminal,
        a_forked_child_launches_and_keeps_its_status,
        a_finding_in_a_forked_child_is_in_the_verdict_however_that_ends,
        a_child_that_outlives_the_report_shows_its_own,
        a_timeout_ends_forked_children,
        much_printing_is_all_shown_in_an_order_that_jobs_do_not_change,
        endless_printing_shows_and_ends_quietly_with_its_reader,
        a_full_stream_gives_status_2_and_a_closed_one_the_verdict,
    ]
}

/// Adds the words that run one variant, as `tests/kernels` builds it.
fn endings<'a>(command: &'a mut Command, folder: &Folder, flags: &[&str], variant: u32) -> &'a mut Command {
    command.current_dir(repository("tests/kernels/process")).args(["run", "endings.asc", "-I", "../cases"]).args(flags);
    command.arg("--json").arg(folder.path("report.json")).arg("--").arg(variant.to_string())
}

fn a_crash_of_the_host_names_its_line() {
    let folder = Folder::new();
    let run = Run::of(endings(&mut folder.command(ASCTWIN), &folder, &[], 10));
    run.exits_with(3).says("the host code crashed: it used a null or wild pointer\n  --> endings.asc:46 in `main`");
    assert_eq!(folder.json("report.json")["program"], serde_json::json!({ "exit_code": 139, "signal": 11 }));
}

fn no_way_out_loses_the_findings() {
    for (variant, exit_code) in [(20, 139), (21, 7), (22, 7), (23, 7), (24, 134)] {
        let folder = Folder::new();
        Run::of(endings(&mut folder.command(ASCTWIN), &folder, &[], variant)).exits_with(1).says("endings.asc:32");
        let report = folder.json("report.json");
        assert_eq!(report["findings"][0]["code"], "write-out-of-bounds", "{variant}");
        assert_eq!(report["program"]["exit_code"], exit_code, "{variant}");
    }
}

/// Runs a command on a terminal, and presses Ctrl-C once it has shown `sys.argv[1]`. Then no process may be left.
const TERMINAL: &str = "
import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[2], sys.argv[2:])
shown, pressed = b'', False
try:
    while True:
        shown += os.read(terminal, 4096)
        if not pressed and sys.argv[1].encode() in shown:
            pressed = os.write(terminal, b'\\x03')
except OSError:
    sys.stdout.buffer.write(shown)
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
try:
    os.killpg(child, 0)
except ProcessLookupError:
    sys.exit(status)
sys.exit('a process is left')
";

fn interrupted(folder: &Folder, variant: u32) -> Run {
    let mut command = folder.command("python3");
    command.env("NO_COLOR", "1").args(["-c", TERMINAL, " calls", ASCTWIN]);
    Run::of(endings(&mut command, folder, &["--jobs", "1"], variant))
}

fn ctrl_c_gives_the_lines_and_leaves_no_process() {
    let folder = Folder::new();
    interrupted(&folder, 7).exits_with(1).says("the program was interrupted: aiv1 is here").says("core 1 begins");
    let report = folder.json("report.json");
    assert_eq!((&report["findings"][0]["line"], &report["program"]["signal"]), (&28.into(), &2.into()));
    assert_eq!(report["findings"][0]["related"][0]["line"], 33);
}

fn a_long_launch_shows_progress_on_a_terminal() {
    interrupted(&Folder::new(), 6).says(" s, launch 1 `work`: 0/3 blocks, ");
}

/// A line of bash, in which `program [FLAGS] -- WORDS` runs `process.asc`. It returns once nothing holds its streams.
fn with_program(folder: &Folder, line: &str) -> Run {
    let program = r#"program() { "$0" run programs/process.asc -I kernels/cases --json "$report" "$@"; }"#;
    let mut command = folder.command("bash");
    command.current_dir(repository("tests")).env("report", folder.path("report.json"));
    Run::of(command.args(["-o", "pipefail", "-c", &format!("{program}\n{line}"), ASCTWIN]))
}

fn findings(folder: &Folder) -> Vec<(String, usize)> {
    let report = folder.json("report.json");
    let pair = |finding: &serde_json::Value| {
        (finding["code"].as_str().unwrap().to_owned(), finding["line"].as_u64().unwrap_or(0) as usize)
    };
    report["findings"].as_array().unwrap().iter().map(pair).collect()
}

fn at(code: &str, text: &str) -> (String, usize) {
    (code.to_owned(), line_in("tests/programs/process.asc", text))
}

fn a_forked_child_launches_and_keeps_its_status() {
    let folder = Folder::new();
    for words in ["", "exit", "launch-first", "launch-first exit"] {
        let run = with_program(&folder, &format!("program -- fork {words}"));
        run.exits_with(0).says("the child gave 5, and the parent 1");
        assert_eq!(findings(&folder), [], "{words}");
    }
    with_program(&folder, "program --precision -- fork").exits_with(1).says("leave out a launch in a forked child");
}

fn a_finding_in_a_forked_child_is_in_the_verdict_however_that_ends() {
    let folder = Folder::new();
    let overrun = [at("write-out-of-bounds", "tile.SetValue(8")];
    for words in ["", "launch-first", "launch-first exit", "exec", "kill", "no-wait", "launch-first again"] {
        let run = with_program(&folder, &format!("program -- fork overrun {words}")).exits_with(1);
        assert_eq!((&findings(&folder)[..], run.stderr.matches("error[").count()), (&overrun[..], 1), "{words}: {run}");
    }
    with_program(&folder, "program -- launch-first parent-overruns fork").exits_with(1);
    assert_eq!(folder.json("report.json")["findings"][0]["count"], 2, "once on each core, and not again by the child");
    with_program(&folder, "program -- launch-first fork crash").exits_with(1).says("the child gave 6");
    assert_eq!(findings(&folder), [at("kernel-crash", "*null)")]);
}

fn a_child_that_outlives_the_report_shows_its_own() {
    with_program(&Folder::new(), "program -- fork no-wait late overrun").says("error[write-out-of-bounds]");
}

fn a_timeout_ends_forked_children() {
    let folder = Folder::new();
    for words in ["launch-first", "no-wait"] {
        with_program(&folder, &format!("program --timeout 1 -- fork spin {words}")).exits_with(1);
        assert!(findings(&folder).contains(&at("timeout", "what == SPIN")), "{words}: {:?}", findings(&folder));
    }
    with_program(&folder, "program --timeout 1 -- fork idle").exits_with(1);
}

fn much_printing_is_all_shown_in_an_order_that_jobs_do_not_change() {
    let [one, two] =
        [1, 2].map(|jobs| with_program(&Folder::new(), &format!("program --jobs {jobs} -- report")).stdout);
    let numbers = one.lines().filter_map(|line| line.strip_prefix("1: ")?.split(' ').next()?.parse::<u32>().ok());
    assert!(numbers.eq(0..6000) && one == two);
    with_program(&Folder::new(), "program -- poll >/dev/null").exits_with(1).says("error[deadlock]");
}

fn endless_printing_shows_and_ends_quietly_with_its_reader() {
    let run = with_program(&Folder::new(), "program -- chatter | head -n 3").exits_with(3).says("0: 0 ");
    assert_eq!(run.stderr, "");
}

fn a_full_stream_gives_status_2_and_a_closed_one_the_verdict() {
    let folder = Folder::new();
    for command in ["program", "program -- report", "$0 env", "$0 --help", "$0 explain race-raw", "$0 completions bash"]
    {
        let full = with_program(&folder, &format!("{command} >/dev/full"));
        full.exits_with(2).says("cannot write to standard output: No space left");
    }
    for command in ["program", "$0 env", "$0 --help"] {
        for closing in [">&-", ">&3"] {
            let run = with_program(&folder, &format!("exec 3> >(:); wait $!; {command} {closing}")).exits_with(0);
            assert_eq!(run.stderr, "", "{command} {closing}");
        }
    }
    let overrun = "program -- launch-first parent-overruns";
    with_program(&folder, &format!("{overrun} 2>/dev/full")).exits_with(2);
    with_program(&folder, &format!("exec 3> >(:); wait $!; {overrun} 2>&3")).exits_with(1);
}
