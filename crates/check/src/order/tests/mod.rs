//! The detector is held to a plain reference on random programs: a graph of every edge, and every pair of accesses.

mod program;
mod reference;

use std::collections::BTreeSet;

use asctwin_model::{Author, Code, Finding, SyncEvent};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::program::{Event, Program, programs};
use self::reference::Verdict;
use super::{OrderCheck, SyncAdviser, SyncChange};

const IN_CORE: [Code; 3] = [Code::RaceRaw, Code::RaceWar, Code::RaceWaw];

fn findings(program: &Program) -> Vec<Finding> {
    program.run(&mut OrderCheck::default())
}

/// The two events of each finding with one of `codes`.
fn pairs(findings: &[Finding], codes: &[Code]) -> BTreeSet<(usize, usize)> {
    let chosen = findings.iter().filter(|finding| codes.contains(&finding.code));
    chosen.map(|finding| (finding.site.0 as usize, finding.related[0].site.0 as usize)).collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn exactly_the_accesses_that_race_inside_a_core_are_reported(program in programs(1..=3)) {
        let expected = Verdict::of(&program).in_core;
        let found = pairs(&findings(&program), &IN_CORE);
        prop_assert!(found.is_subset(&expected), "false races: {:?}", found.difference(&expected));
        let later = |pairs: &BTreeSet<(usize, usize)>| pairs.iter().map(|pair| pair.0).collect::<BTreeSet<_>>();
        prop_assert_eq!(later(&found), later(&expected));
    }

    /// Each racing access is taken out once it is reported, so that all of them have to be found in the end.
    #[test]
    fn races_between_cores_are_reported_until_none_is_left(mut program in programs(2..=3)) {
        loop {
            let expected = Verdict::of(&program).between_cores;
            let found = pairs(&findings(&program), &[Code::RaceCrossCore, Code::CoreOverlap]);
            prop_assert!(found.iter().all(|&(a, b)| expected.contains(&(a.max(b), a.min(b)))), "{:?}", found);
            prop_assert_eq!(found.is_empty(), expected.is_empty(), "missed: {:?}", expected);
            if found.is_empty() {
                break;
            }
            found.iter().for_each(|pair| program.events[pair.0].1 = Event::Nothing);
        }
    }

    /// A loop runs the same call many times, which lets the detector merge accesses.
    #[test]
    fn the_verdict_is_the_same_when_accesses_share_their_sites(mut program in programs(1..=3)) {
        let verdict = Verdict::of(&program);
        for &(later, _) in verdict.in_core.iter().chain(&verdict.between_cores).skip(program.events.len() % 3) {
            program.events[later].1 = Event::Nothing;
        }
        let verdict = Verdict::of(&program);
        program.shares_sites = true;
        let codes: BTreeSet<Code> = findings(&program).iter().map(|finding| finding.code).collect();
        prop_assert_eq!(IN_CORE.iter().any(|code| codes.contains(code)), !verdict.in_core.is_empty());
        let between_cores = codes.contains(&Code::RaceCrossCore) || codes.contains(&Code::CoreOverlap);
        prop_assert_eq!(between_cores, !verdict.between_cores.is_empty());
    }

    #[test]
    fn following_all_advice_keeps_a_program_free_of_races(mut program in programs(1..=2)) {
        program.remove_races();
        let mut adviser = SyncAdviser::default();
        prop_assert!(program.run(&mut adviser).is_empty());
        for advice in adviser.advice(|site| site.0 as usize) {
            for line in advice.lines {
                program.events[line].1 = match advice.change {
                    SyncChange::Remove => Event::Nothing,
                    SyncChange::Barrier(pipe) => Event::Sync(SyncEvent::Barrier(pipe, Author::User)),
                    SyncChange::Flag(flag) => Event::Sync(SyncEvent::Handoff { from: flag.from, to: flag.to }),
                };
            }
        }
        let verdict = Verdict::of(&program);
        prop_assert!(verdict.in_core.is_empty() && verdict.between_cores.is_empty(), "{:?}", verdict);
    }
}

#[test]
fn advice_narrows_a_barrier_and_drops_a_flag_that_orders_nothing() {
    use asctwin_arch::{Pipe, Space};
    use asctwin_model::{Access, Flag, Region};
    let touch = |pipe, access| Event::instruction(pipe, vec![(Space::Ub, access, Region::at(0, 32))]);
    let (needless, narrow) =
        (Flag { from: Pipe::V, to: Pipe::Mte3, id: 1 }, Flag { from: Pipe::Mte2, to: Pipe::V, id: 0 });
    let program = Program::of_one_core([
        touch(Pipe::Mte2, Access::Write),
        Event::Sync(SyncEvent::BarrierAll(Author::User)),
        touch(Pipe::V, Access::Read),
        Event::Sync(SyncEvent::Set(needless, Author::User)),
        Event::Sync(SyncEvent::Wait(needless, Author::User)),
    ]);
    let mut adviser = SyncAdviser::default();
    program.run(&mut adviser);
    let advice: Vec<_> =
        adviser.advice(|site| site.0).into_iter().map(|advice| (advice.change, advice.lines)).collect();
    assert_eq!(advice, [(SyncChange::Flag(narrow), vec![1]), (SyncChange::Remove, vec![3, 4])]);
}
