//! Following numbers: chains, the first inf, `--precision` and dumps.

use std::fs;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{Folder, Run, line_in};

pub fn tests() -> Vec<Trial> {
    trials![
        an_element_leads_back_to_the_inputs,
        an_unwritten_element_is_called_so,
        an_estimate_in_the_chain_is_called_so,
        an_inf_is_traced_to_the_instruction_that_made_it,
        a_sum_in_half_is_ranked_first_and_float64_gives_the_true_value,
        errors_are_followed_through_a_high_level_call,
        errors_are_followed_through_atomics_and_up_to_scalar_reads,
        a_mismatch_of_an_operator_is_traced_and_rounding_is_told_from_logic,
        dumped_tensors_are_exported_by_name,
        a_dump_stays_under_its_limit_and_spares_other_files,
    ]
}

/// The run, and the `values` of its report.
fn run(folder: &Folder, variant: u32, flags: &[&str]) -> (Run, Value) {
    let mut command = folder.asctwin_in("tests");
    command.args(["run", "programs/numbers.asc", "-I", "kernels/cases"]).args(flags);
    let run = Run::of(command.arg("--json").arg(folder.path("report.json")).args(["--", &variant.to_string()]));
    (run, folder.json("report.json")["values"].take())
}

fn line(text: &str) -> usize {
    line_in("tests/programs/numbers.asc", text)
}

fn an_element_leads_back_to_the_inputs() {
    let (run, values) = run(&Folder::new(), 0, &["--trace-element", "700,1024"]);
    let at = |text| format!("programs/numbers.asc:{}", line(text));
    let expected = [
        format!("output0[700] = 3720.0, written by DataCopy at {} on aiv1, iteration 1", at("DataCopy(yGm")),
        format!("  y[60] = 3720.0, from Add at {}, iteration 1", at("Add(y, square")),
        format!("  ├─ square[60] = 3600.0, from Mul at {}, iteration 1", at("Mul(square")),
        format!("  │  ├─ x[60] = 60.0, from DataCopy at {}, iteration 1", at("DataCopy(x, xGm")),
        "  │  │  xGm[offset][60] = 60.0, element 700 of what the host wrote at".into(),
    ];
    let run = expected.iter().fold(run.exits_with(0), |run, row| run.says(row));
    run.says("  └─ twice[60] = 120.0, from Muls").says("(as above)").says("output 0 has no element 1024");
    assert_eq!(values["outputs"][0]["cores"][1], serde_json::json!(["aiv1", [{ "start": 1024, "end": 2048 }]]));
}

fn an_unwritten_element_is_called_so() {
    let (run, values) = run(&Folder::new(), 1, &["--trace-element", "1023"]);
    run.says("output0[1023] = 0.0, which was never written");
    assert_eq!(values["outputs"][0]["unwritten"], serde_json::json!([{ "start": 1792, "end": 2048 }]));
}

fn an_estimate_in_the_chain_is_called_so() {
    let (estimated, _) = run(&Folder::new(), 5, &["--trace-element", "7"]);
    estimated.says(&format!("Reciprocal at programs/numbers.asc:{} is an 8-bit estimate", line("Reciprocal(")));
    let (exact, _) = run(&Folder::new(), 5, &["--trace-element", "7", "--exact-reciprocals"]);
    assert!(exact.stderr.contains("from Reciprocal") && !exact.stderr.contains("estimate"), "{exact}");
}

fn an_inf_is_traced_to_the_instruction_that_made_it() {
    let birth =
        format!("Mul at programs/numbers.asc:{} on aiv1, iteration 2, made square[32] = inf", line("Mul(square"));
    let (traced, _) = run(&Folder::new(), 2, &["--trace-element", "800"]);
    traced
        .says(&format!("it stopped being finite here: {birth} from x[32] = 300.0, x[32] = 300.0 (half ends at 65504)"));
    let (watched, values) = run(&Folder::new(), 2, &["--precision"]);
    watched.says(&format!("the first inf or NaN: {birth}"));
    assert_eq!(values["non_finite"].as_array().unwrap().len(), 1);
    let worst = &values["precision"][0]["lines"][0];
    assert_eq!((&worst["line"], &worst["lost"]), (&line("Mul(square").into(), &1.into()));
}

fn a_sum_in_half_is_ranked_first_and_float64_gives_the_true_value() {
    let (run, values) = run(&Folder::new(), 3, &["--precision", "--trace-element", "7"]);
    run.exits_with(0).says("(and so on, through earlier calls of this line)");
    let (budget, element) = (&values["precision"][0], &values["elements"][0]);
    assert_eq!(budget["lines"][0]["line"], line("Add(y, y, third"));
    assert_eq!(budget["lines"][1]["line"], line("Div(third"));
    assert!(budget["lines"][0]["relative"].as_f64().unwrap() > 10.0 * budget["lines"][1]["relative"].as_f64().unwrap());
    assert!((element["exact"].as_f64().unwrap() - 700.0).abs() < 1e-9, "{element}");
    assert_ne!(element["chain"][0]["value"], "700.0");
}

fn errors_are_followed_through_a_high_level_call() {
    let (_, values) = run(&Folder::new(), 6, &["--precision", "--trace-element", "61"]);
    assert!((values["elements"][0]["exact"].as_f64().unwrap() - 61.0 * 31.0 / 3.0).abs() < 1e-3, "{values}");
    let lines = &values["precision"][0]["lines"];
    assert_eq!((&lines[0]["line"], &lines[1]["line"]), (&line("CumSum(y").into(), &line("Div(x, x").into()));
}

fn errors_are_followed_through_atomics_and_up_to_scalar_reads() {
    let (_, values) = run(&Folder::new(), 4, &["--precision", "--trace-element", "1"]);
    assert!((values["elements"][0]["exact"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-12, "{values}");
    let scalar = &values["precision"][1];
    assert_eq!(
        (&scalar["sink"]["line"], &scalar["lines"][0]["line"]),
        (&line("GetValue").into(), &line("Div(third").into())
    );
}

fn a_mismatch_of_an_operator_is_traced_and_rounding_is_told_from_logic() {
    let folder = Folder::new();
    folder.write("relu.py", "def reference(x):\n    return x.clip(0)\n");
    let gelu = |words: String| {
        let mut command = folder.asctwin_in("examples/gelu");
        command.args(words.split(' '));
        Run::of(command.arg("--work-dir").arg(folder.path("work")))
    };
    let wrong_logic = format!("--reference {}", folder.path("relu.py").display());
    (gelu(format!("kernel --dtype float16 --shape 96 --precision {wrong_logic}")).exits_with(1))
        .says("written by DataCopyPad at op_kernel/gelu_custom.cpp:")
        .says("from Exp at")
        .says("precision of y: 96 elements of half")
        .says("so the cause is the logic, not rounding");
    gelu(
        "kernel --dtype float32 --shape 96 --precision --reference reference.py --rtol 1e-7 --atol 0 --wrong-share 0"
            .into(),
    )
    .exits_with(1)
    .says("so the cause is rounding");
    (gelu("kernel --dtype float16 --shape 49 --reference reference.py".into()).exits_with(1))
        .says("the first wrong element: y[48] = NaN, which was never written");

    let export = ["dump", "--from", "work", "--tensor", "x,y", "--format", "txt"];
    folder.asctwin(&export).exits_with(0).says("input_x.txt");
    assert_eq!(folder.read("asctwin-dump/export/output_y.txt").lines().nth(48), Some("NaN"));
}

fn dumped_tensors_are_exported_by_name() {
    let folder = Folder::new();
    folder.asctwin(&["dump"]).exits_with(2).says("--dump-all-tensor");
    let flag = format!("--dump-all-tensor={}", folder.path("asctwin-dump").display());
    run(&folder, 0, &[&flag]).0.exits_with(0).says("saved 40 tensors");
    assert_eq!(folder.json("asctwin-dump/index.json")["version"], 1);
    folder.asctwin(&["dump"]).exits_with(0).says("square").says("float16 [128]");
    folder.asctwin(&["dump", "--tensor", "cube"]).exits_with(2).says("no tensor `cube`").says("twice");

    let export = |names: &str, format| {
        let run =
            folder.asctwin(&["dump", "--tensor", names, "--format", format, "--cores", "aiv1", "--iteration", "1"]);
        run.exits_with(0).stdout.lines().map(|path| fs::read(folder.path(path)).unwrap()).collect::<Vec<_>>()
    };
    let squares: String = (0..128).map(|index| format!("{:?}\n", f64::from((index % 64) * (index % 64)))).collect();
    assert_eq!(export("square", "txt")[0][..100], squares.as_bytes()[..100]);
    let [raw, npy] =
        ["bin", "npy"].map(|format| export(&format!("twice,numbers.asc:{}", line("DataCopy(yGm")), format));
    assert_eq!((raw.len(), &raw[0][2..4]), (2, &[0x00, 0x40][..]));
    assert!(npy[1].starts_with(b"\x93NUMPY") && npy[1].ends_with(&raw[1]));
}

fn a_dump_stays_under_its_limit_and_spares_other_files() {
    let folder = Folder::new();
    let flag = format!("--dump-all-tensor={}", folder.path("").display());
    folder.write("notes.txt", "mine");
    let (_, values) = run(&folder, 3, &[&flag, "--dump-limit", "1"]);
    assert!(values["dump"]["saved"] == 256 && values["dump"]["left_out"].as_u64() > Some(0), "{values}");
    run(&folder, 0, &[&flag]).0.exits_with(0);
    assert_eq!(fs::read_dir(folder.path("results/launch0/aiv0")).unwrap().count(), 20);
    folder.write("index.json", "{}");
    run(&folder, 0, &[&flag]).0.exits_with(2).says("index.json would be overwritten");
    assert_eq!((folder.read("notes.txt"), folder.read("index.json")), ("mine".into(), "{}".into()));
}
