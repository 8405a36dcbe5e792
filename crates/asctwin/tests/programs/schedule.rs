//! What a race does to the numbers: nothing that depends on `--jobs` by default, and all that it can under `hostile`.

use std::collections::BTreeSet;

use libtest_mimic::Trial;

use crate::support::{Folder, Run};

pub fn tests() -> Vec<Trial> {
    trials![
        a_missing_flag_gives_a_wrong_number_only_under_a_hostile_schedule,
        races_of_every_kind_spoil_the_numbers_of_the_cases,
        a_seed_repeats_its_numbers_and_seeds_differ,
        racing_cores_give_the_same_numbers_for_any_number_of_jobs,
        what_cannot_follow_a_hostile_schedule_is_refused,
    ]
}

fn run_in(place: &str, arguments: &[&str]) -> Run {
    let folder = Folder::new();
    Run::of(folder.asctwin_in(place).arg("run").args(arguments))
}

fn run_kernel(area: &str, name: &str, variant: u32, flags: &[&str]) -> Run {
    let (file, variant) = (format!("{name}.asc"), variant.to_string());
    run_in(&format!("tests/kernels/{area}"), &[&[&file, "-I", "../cases"], flags, &["--", &variant]].concat())
}

fn a_missing_flag_gives_a_wrong_number_only_under_a_hostile_schedule() {
    let run = |flags: &[&str]| run_in("examples", &[&["missing_flag.asc"], flags].concat());
    run(&[]).exits_with(1).says("twice 21 is 42");
    run(&["--schedule", "hostile"]).exits_with(1).says("twice 21 is nan").says("error[race-raw]");
    run(&["--schedule", "hostile", "--checks", "none"]).exits_with(0).says("warning[schedule-dependent]");
    run(&["--schedule", "hostile", "-DMENDED"]).exits_with(0).says("twice 21 is 42");
}

fn races_of_every_kind_spoil_the_numbers_of_the_cases() {
    let faults = [
        ("axpy_pingpong", 1, "race-raw"),
        ("axpy_pingpong", 2, "race-war"),
        ("axpy_pingpong", 7, "race-waw"),
        ("cube_matmul", 4, "race-raw"),
        ("cube_matmul_relu", 2, "race-cross-core"),
        ("sum_cores", 4, "race-cross-core"),
    ];
    for (name, variant, code) in faults {
        run_kernel("cases", name, variant, &["--schedule", "hostile"]).says("wrong: ").says(code);
    }
}

fn a_seed_repeats_its_numbers_and_seeds_differ() {
    let numbers = |seed: u32, jobs| {
        run_kernel("races", "schedule", 4, &["--schedule", &format!("hostile={seed}"), "--jobs", jobs]).stdout
    };
    let by_seed = Vec::from_iter((1..5).map(|seed| numbers(seed, "1")));
    assert_eq!(by_seed, Vec::from_iter((1..5).map(|seed| numbers(seed, "8"))));
    assert_eq!(BTreeSet::from_iter(&by_seed).len(), 4, "{by_seed:?}");
}

fn racing_cores_give_the_same_numbers_for_any_number_of_jobs() {
    for variant in 4..7 {
        for jobs in ["1", "2", "16"] {
            // With one core at a time, none of the 16 loses an addition in either launch.
            run_kernel("races", "schedule", variant, &["--jobs", jobs]).says("the count is 6407\n");
        }
    }
    run_kernel("races", "schedule", 4, &["--jobs", "16", "--checks=-race"]).exits_with(0).says("the count is 6407\n");
}

fn what_cannot_follow_a_hostile_schedule_is_refused() {
    let run = |flags: &[&str]| run_in("examples", &[&["missing_flag.asc"], flags].concat());
    run(&["--schedule", "hostile=soon"]).exits_with(2).says("`hostile=SEED`");
    run(&["--schedule", "hostile", "--precision"]).exits_with(2).says("follow program order");
}
