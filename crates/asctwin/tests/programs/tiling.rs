//! What passes between an operator's tiling function and its kernel, on `Offset` of `tests/operators`.

use libtest_mimic::Trial;

use crate::support::{Folder, Run};

pub fn tests() -> Vec<Trial> {
    trials![deterministic_mode_reaches_tiling_and_kernel, faults_between_tiling_and_kernel_are_named]
}

/// What `InitValue` fills an int32 with: two int16 of 1.
const INITIAL: i32 = 0x1_0001;

fn offset(folder: &Folder, words: &[&str]) -> Run {
    let mut command = folder.asctwin_in("tests/operators");
    command.args(["kernel", "--op-type", "Offset", "--range", "2,2"]).args(words);
    Run::of(command.arg("--work-dir").arg(folder.path("work")))
}

fn deterministic_mode_reaches_tiling_and_kernel() {
    const CASE: &str = r#"{"op_type": "Offset", "deterministic": true, "gen_data": true,
        "inputs": [{"name": "x", "dtype": "int32", "shape": [1]}, {"name": "step", "dtype": "int32", "shape": [1]}],
        "outputs": [{"name": "y", "dtype": "int32", "shape": [1]}]}"#;
    let folder = Folder::new();
    let case = folder.write("case.json", CASE).display().to_string();
    for (words, more) in
        [(&["--shape", "1"][..], 0), (&["--shape", "1", "--deterministic"], 110), (&["-j", &case], 110)]
    {
        let golden = folder.write("golden.bin", (INITIAL + 4 + more).to_le_bytes()).display().to_string();
        offset(&folder, &[words, &["--golden-data", &golden]].concat()).exits_with(0).says("y: PASS");
    }
}

fn faults_between_tiling_and_kernel_are_named() {
    let folder = Folder::new();
    let swapped = offset(&folder, &["--shape", "1", "-DSWAPPED"]).exits_with(1);
    swapped.says("error[tiling-mismatch]").says("`KernelPlan::deterministic`").says("op_kernel/offset.cpp:15");
    // For this shape the tiling function does not call `SetNeedAtomic(true)`.
    offset(&folder, &["--shape", "3"]).exits_with(1).says("error[read-uninitialized]");
    offset(&folder, &["--shape", "5"]).exits_with(2).says("a second workspace");
}
