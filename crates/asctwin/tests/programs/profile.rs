//! `asctwin profile` and `msprof`, on the programs in `tests/profile`.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Folder, Run, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        a_tuned_kernel_gets_no_advice_and_each_spoiled_one_gets_its_own,
        the_advised_offset_mends_the_bank_conflict,
        the_gain_of_double_buffering_is_near_what_it_brings,
        advised_synchronisation_can_go,
        the_trace_and_the_tables_agree_with_the_summary,
        trimming_the_trace_or_changing_jobs_changes_no_total,
        a_scalar_loop_counts_each_access_and_misses_each_line_once,
        later_launches_find_l2_warm,
        a_mixed_kernel_waits_across_cores,
        the_clock_and_events_follow_the_model,
        a_baseline_is_compared_and_a_bad_one_refused,
        msprof_profiles_a_built_program,
        an_operator_is_profiled_from_its_case_file,
        the_page_works_in_a_browser,
    ]
}

fn path_of(program: &str) -> String {
    repository(format!("tests/{program}.asc")).display().to_string()
}

fn profile(folder: &Folder, program: &str, flags: &str, knobs: &str) -> (Run, Value) {
    let source = path_of(program);
    let words = ["profile", &source, "--output", "out"].into_iter().chain(flags.split_whitespace());
    let run = folder.asctwin(&words.chain(["--"]).chain(knobs.split_whitespace()).collect::<Vec<_>>()).exits_with(0);
    (run, folder.json("out/profile.json")["launches"][0].take())
}

fn tuning(knobs: &str) -> Value {
    profile(&Folder::new(), "profile/tuning", "", knobs).1
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn advice<'a>(launch: &'a Value, code: &str) -> Option<&'a Value> {
    list(&launch["advice"]).iter().find(|advice| advice["code"] == code)
}

fn lines_of(advice: &Value) -> Vec<usize> {
    [advice].into_iter().chain(list(&advice["related"])).map(|at| number(&at["line"]) as usize).collect()
}

fn lines_marked(program: &str, mark: &str) -> BTreeSet<usize> {
    let text = fs::read_to_string(path_of(program)).unwrap();
    (1..).zip(text.lines()).filter(|(_, line)| line.contains(&format!("; // {mark}"))).map(|(at, _)| at).collect()
}

fn a_tuned_kernel_gets_no_advice_and_each_spoiled_one_gets_its_own() {
    assert_eq!(list(&tuning("")["advice"]), [] as [Value; 0]);
    for (knobs, code, mark) in [
        ("blocks=2 buffers=1", "single-buffer", "carve z"),
        ("blocks=2 tile=64 tiles=64", "small-copy", "load x"),
        ("shift=8", "misaligned-copy", "load x"),
        ("blocks=1 pad=0", "bank-conflict", "vector sum"),
        ("blocks=1 tiles=64", "idle-cores", "launch"),
        ("blocks=1 scalar=1", "scalar-loop", "scalar sum"),
    ] {
        let launch = tuning(knobs);
        let advice = advice(&launch, code).unwrap_or_else(|| panic!("no {code} in {:#}", launch["advice"]));
        assert!(lines_marked("profile/tuning", mark).iter().all(|line| lines_of(advice).contains(line)), "{advice:#}");
        assert!(
            number(&advice["gain_us"]) > 0.0 && number(&advice["gain_us"]) < number(&launch["task_us"]),
            "{advice:#}"
        );
    }
}

fn the_advised_offset_mends_the_bank_conflict() {
    let (before, after) = (tuning("blocks=1 pad=0"), tuning("blocks=1 pad=256"));
    let message = advice(&before, "bank-conflict").unwrap()["message"].as_str().unwrap();
    assert!(message.contains("`src1` 256 bytes further"), "{message}");
    assert!(advice(&after, "bank-conflict").is_none());
    // Eight additions of 32 repeats, at 22 cycles and one or two for each repeat.
    let cycles = |launch: &Value| (number(&launch["metrics"]["aiv_vec_time_us"]) * 1850.0).round();
    assert_eq!((cycles(&before), cycles(&after)), (8.0 * 86.0, 8.0 * 54.0));
}

fn the_gain_of_double_buffering_is_near_what_it_brings() {
    let (single, double) = (tuning("blocks=1 tiles=32 buffers=1"), tuning("blocks=1 tiles=32"));
    let brought = number(&single["task_us"]) - number(&double["task_us"]);
    let promised = number(&advice(&single, "single-buffer").unwrap()["gain_us"]);
    assert!(brought > 1.0 && (promised / brought - 1.0).abs() < 0.1, "{promised} against {brought}");
}

/// The line with its one flag or barrier call replaced.
fn with_call_replaced(line: &str, replacement: &str) -> String {
    let name = ["PipeBarrier<", "SetFlag<", "WaitFlag<"].iter().find_map(|name| line.find(name)).expect(line);
    let end = name + line[name..].find(';').unwrap() + 1;
    format!("{}{{ {replacement} }}{}", line[..name].trim_end_matches("AscendC::"), &line[end..])
}

fn advised_synchronisation_can_go() {
    for program in ["profile/oversynced", "kernels/cases/axpy_pingpong", "kernels/cases/softmax_rows"] {
        let (folder, is_marked) = (Folder::new(), program.starts_with("profile"));
        let flags = if is_marked { "--auto-sync off" } else { "--auto-sync on" };
        let launch = profile(&folder, program, flags, "").1;
        let mut source: Vec<String> =
            fs::read_to_string(path_of(program)).unwrap().lines().map(str::to_owned).collect();
        for (code, mark) in [("needless-sync", "needless"), ("wide-barrier", "too wide")] {
            let mut changed = BTreeSet::new();
            for advice in list(&launch["advice"]).iter().filter(|advice| advice["code"] == code) {
                for line in lines_of(advice) {
                    source[line - 1] =
                        with_call_replaced(&source[line - 1], advice["replacement"].as_str().unwrap_or(""));
                    changed.insert(line);
                }
            }
            assert!(!is_marked || changed == lines_marked(program, mark), "{code}: {changed:?}");
        }
        folder.write("lean.asc", source.join("\n"));
        let beside = repository(format!("tests/{program}")).parent().unwrap().display().to_string();
        let words: Vec<_> =
            ["profile", "lean.asc", "-o", "lean", "-I", &beside].into_iter().chain(flags.split(' ')).collect();
        let run = folder.asctwin(&words).exits_with(0);
        assert!(run.stdout.starts_with("ok\n") && !run.stdout.contains("[needless-sync]"), "{run}");
        let lean = number(&folder.json("lean/profile.json")["launches"][0]["task_us"]);
        assert!(!is_marked || lean < number(&launch["task_us"]), "{run}");
    }
}

fn column(table: &str, name: &str) -> Vec<String> {
    let mut rows = table.lines().map(|row| row.split(','));
    let at = rows.next().unwrap().position(|title| title == name).expect(name);
    rows.map(|mut row| row.nth(at).unwrap().to_owned()).collect()
}

fn the_trace_and_the_tables_agree_with_the_summary() {
    let folder = Folder::new();
    profile(&folder, "profile/tuning", "", "blocks=4");
    let (run, launch) = profile(&folder, "profile/tuning", "", "blocks=2");
    run.says("estimated task time").says("aiv_mte2_ratio").says("This is an estimate");
    assert!(!folder.path("out/simulator/core1.veccore0").exists(), "an earlier profile's core is left");

    let task: f64 = column(&folder.read("out/OpBasicInfo.csv"), "Task Duration(us)")[0].parse().unwrap();
    assert!((task - number(&launch["task_us"])).abs() < 1e-5);
    let pipes = folder.read("out/PipeUtilization.csv");
    assert_eq!(column(&pipes, "aic_cube_ratio"), ["NA"; 2]);
    assert_eq!(column(&pipes, "aiv_icache_miss_rate"), ["NA"; 2]);
    assert_eq!(column(&folder.read("out/Memory.csv"), "GM_to_UB_datas(KB)"), ["128.000000"; 2]);
    assert_eq!(column(&folder.read("out/ResourceConflictRatio.csv"), "aiv_vec_total_cflt_ratio"), ["0.000000"; 2]);
    let by_instruction = folder.read("out/simulator/core0.veccore1/core0.veccore1_instr_exe.csv");
    assert!(by_instruction.contains("\nAdd,NA,VECTOR,8,432,"), "{by_instruction}");
    let sum = lines_marked("profile/tuning", "vector sum").pop_first().unwrap();
    assert!(
        folder.read("out/simulator/core0.veccore0/core0.veccore0_code_exe.csv").contains(&format!(".asc:{sum},8,432,"))
    );

    let trace = folder.json("out/trace.json");
    let on_core = || list(&trace["traceEvents"]).iter().filter(|event| event["pid"] == "core0.veccore0");
    let loads = on_core().filter(|event| event["tid"] == "MTE2" && event["name"] == "DataCopy");
    let tabled: f64 = column(&pipes, "aiv_mte2_time(us)")[0].parse().unwrap();
    assert!((loads.map(|event| number(&event["dur"])).sum::<f64>() / tabled - 1.0).abs() < 0.01);
    let arrows: Vec<_> = on_core().filter(|event| event["cat"] == "MTE2ToVECTOR").collect();
    assert_eq!(arrows.len(), 2 * 16);
    for ends in arrows.chunks(2) {
        assert_eq!((&ends[0]["ph"], &ends[0]["id"], &ends[1]["tid"]), (&"s".into(), &ends[1]["id"], &"VECTOR".into()));
        assert!(number(&ends[0]["ts"]) <= number(&ends[1]["ts"]));
    }
    let path: f64 = list(&launch["critical_path"]).iter().map(|step| number(&step["time_us"])).sum();
    assert!((path / task - 1.0).abs() < 0.02, "{path} of {task}");
}

fn a_scalar_loop_counts_each_access_and_misses_each_line_once() {
    let folder = Folder::new();
    profile(&folder, "profile/scalar_loops", "", "");
    let table = folder.read("out/simulator/core0.veccore0/core0.veccore0_instr_exe.csv");
    let cycles_of = |name: &str| -> f64 {
        let row = table.lines().find_map(|row| row.strip_prefix(&format!("{name},NA,SCALAR,8192,")));
        row.unwrap_or_else(|| panic!("{table}")).split(',').next().unwrap().parse().unwrap()
    };
    let (accesses, misses) = (8192.0 * 34.0 / 3.0, 8192.0 / 16.0 * 95.0 * 1.85);
    assert!((cycles_of("scalar load from UB") - accesses).abs() < 1.0, "{table}");
    for name in ["scalar load from GM", "scalar store to GM"] {
        assert!((cycles_of(name) / (accesses + misses) - 1.0).abs() < 0.01, "{table}");
    }
    assert!(table.contains("\nWaitFlag,NA,SCALAR,1,"), "the first load waits for `Duplicate`: {table}");
}

fn trimming_the_trace_or_changing_jobs_changes_no_total() {
    // Enough work that cores take several turns.
    const KNOBS: &str = "blocks=3 tile=64 tiles=700";
    let (_, whole) = profile(&Folder::new(), "profile/tuning", "--jobs 1", KNOBS);
    let (run, trimmed) = profile(&Folder::new(), "profile/tuning", "--jobs 3 --trace-limit 300", KNOBS);
    run.says("trimmed");
    assert!(
        whole["traced_until_us"].is_null() && number(&trimmed["traced_until_us"]) < number(&whole["task_us"]) / 10.0
    );
    assert_eq!(whole["instructions"], 3 * 700 * 4);
    for total in ["task_us", "instructions", "metrics", "cores", "lines", "advice"] {
        assert_eq!(whole[total], trimmed[total], "{total}");
    }
}

fn later_launches_find_l2_warm() {
    let folder = Folder::new();
    let (run, cold) = profile(&folder, "profile/tuning", "--launch-count 2", "launches=3");
    run.says("3 x add");
    let profile = folder.json("out/profile.json");
    assert_eq!(list(&profile["launches"]).len(), 2);
    let (cold, warm) = (number(&cold["task_us"]), number(&profile["launches"][1]["task_us"]));
    assert!(warm < cold && (number(&profile["kernels"][0]["total_us"]) - cold - 2.0 * warm).abs() < 1e-6);
    assert_eq!(column(&folder.read("out/add/1/L2Cache.csv"), "aiv_read_hit_rate(%)")[0], "100.000000");
}

fn a_mixed_kernel_waits_across_cores() {
    let folder = Folder::new();
    let (run, launch) = profile(&folder, "kernels/cases/cube_matmul_relu", "", "");
    run.says("aic_cube_ratio").says("aiv_vec_ratio");
    let pipes: BTreeSet<_> = list(&launch["critical_path"]).iter().map(|step| step["pipe"].as_str().unwrap()).collect();
    assert!(["M", "FIX", "V", "MTE3"].iter().all(|pipe| pipes.contains(pipe)), "{pipes:?}");
    assert!(folder.read("out/trace.json").contains("FIXPToSCALAR"));
    assert_eq!(column(&folder.read("out/OpBasicInfo.csv"), "Op Type"), ["mix"]);
}

fn the_clock_and_events_follow_the_model() {
    let folder = Folder::new();
    let plain = folder.asctwin(&["run", &path_of("profile/clock")]).exits_with(0).stdout;
    let (profiled, launch) = profile(&folder, "profile/clock", "--launch-skip 1", "");
    assert!(profiled.stdout.starts_with(&plain), "{plain}{profiled}");
    let read: Vec<f64> = plain.split_whitespace().map(|word| word.parse().unwrap()).collect();
    for (ticks, additions) in read.iter().zip([100.0, 200.0, 300.0]) {
        assert!((ticks - additions * 86.0 / 1850.0 * 50.0).abs() <= 2.0, "{plain}");
    }
    assert!((read[3] - number(&launch["task_us"])).abs() < 0.002, "{plain}");
}

fn a_baseline_is_compared_and_a_bad_one_refused() {
    let folder = Folder::new();
    let before = number(&profile(&folder, "profile/tuning", "", "blocks=1 buffers=1").1["task_us"]);
    let (run, now) = profile(&folder, "profile/tuning", "--baseline out", "blocks=1");
    let now = number(&now["task_us"]);
    run.says(&format!("{before:>12.2}{now:>12.2}  {:+.1} %", (now / before - 1.0) * 100.0));

    let stored = repository("tests/profile/version-1.json").display().to_string();
    let source = path_of("profile/tuning");
    folder.asctwin(&["profile", &source, "--baseline", &stored]).exits_with(0).says("against the baseline");
    folder.write("newer/profile.json", r#"{"version": 99}"#);
    folder.write("other/profile.json", "[1, 2");
    for (baseline, cause) in [("newer", "format version 99"), ("other", "not a profile"), ("none", "cannot read")] {
        folder.asctwin(&["profile", &source, "--baseline", baseline]).exits_with(2).says(cause);
    }
    folder.asctwin(&["profile", &source, "--output", "other/profile.json"]).exits_with(2).says("cannot write in");
}

fn msprof_profiles_a_built_program() {
    let folder = Folder::new();
    folder.asctwin(&["build", &path_of("profile/tuning"), "-o", "demo"]).exits_with(0);
    let script = "msprof op --output=device ./demo blocks=2
        cat device/OPPROF_*/OpBasicInfo.csv
        msprof op simulator --soc-version=Ascend910B4 --core-id='1|2' --application='./demo blocks=8' --output=sim
        cat sim/OPPROF_*/OpBasicInfo.csv; echo $(ls sim/OPPROF_*/simulator)";
    let run = folder.shell(script).exits_with(0).says(",2,NA,0,NA,1850,1850").says(",8,NA,0,NA,1650,1650");
    run.says("\ncore1.veccore0 core1.veccore1 core2.veccore0 core2.veccore1 trace.json\n");
    folder.asctwin(&["profile", "demo", "--", "blocks=3"]).exits_with(0).says("3 blocks");
    let plain = "msprof --application='demo blocks=5' --output=. --task-time=on; cat PROF_*/*/op_summary_*.csv";
    folder.shell(plain).exits_with(0).says("Op Name,Task Duration(us),Block Dim\n").says(",5\n");
    folder.shell("msprof op true").exits_with(2).says("nothing was profiled");
}

fn an_operator_is_profiled_from_its_case_file() {
    let (folder, case) = (Folder::new(), repository("examples/gelu/case.json").display().to_string());
    folder.asctwin(&["profile", "--json-file", &case, "--shape", "48,1024", "--output", "out"]).exits_with(0);
    let costliest = folder.json("out/profile.json")["launches"][0]["lines"][0].take();
    assert!(costliest["file"].as_str().unwrap().contains("op_kernel/"), "{costliest}");
}

fn the_page_works_in_a_browser() {
    let folder = Folder::new();
    profile(&folder, "profile/tuning", "", "blocks=4 pad=0");
    let driver = fs::read_to_string(repository("tests/profile/drive_page.js")).unwrap();
    let page =
        folder.write("driven.html", folder.read("out/report.html") + &format!("<script type=module>{driver}</script>"));
    let mut browser = folder.command("chromium");
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--dump-dom"]);
    browser.args(["--disable-component-update", "--window-size=1300,900", "--user-data-dir=browser"]);
    let is_root = fs::metadata(&page).unwrap().uid() == 0;
    let run = Run::of(browser.args(is_root.then_some("--no-sandbox")).arg(page)).exits_with(0);
    let (_, seen) = run.stdout.rsplit_once("<!--seen ").unwrap_or_else(|| panic!("the page failed\n{}", run.stderr));
    let seen: Value = serde_json::from_str(seen.rsplit_once("-->").unwrap().0).unwrap();

    assert_eq!((&seen["title"], &seen["images"]), (&"add on Ascend910B1".into(), &0.into()));
    assert!(seen["advised"].as_str().unwrap().ends_with("</script><img src=x onerror=\"document.title='run'\">"));
    assert!(seen["clicked"].as_str().unwrap().ends_with("// load x"), "{seen}");
    assert!(seen["zoomed"] != seen["whole"] && seen["restored"] == seen["whole"], "{seen}");
    assert!(list(&seen["colours"]).iter().all(|colours| number(colours) > 8.0), "{seen}");
    for (table, text) in list(&seen["tables"]).iter().zip(["DataCopy", "aiv_mte2", "tuning.asc:"]) {
        assert!(table.as_str().unwrap().contains(text), "{table}");
    }
    assert!(seen["caveat"].as_str().unwrap().contains("estimate"));
}
