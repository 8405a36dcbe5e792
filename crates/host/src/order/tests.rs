use std::collections::BTreeSet;

use asctwin_model::{AtomicOp, Dim, Region};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const STREAMS: usize = 3;

#[derive(Clone, Debug)]
enum Step {
    /// With no stream, the host does it itself.
    Touch(Option<Handle>, Access, Region),
    WaitEvent {
        waiter: Handle,
        recorder: Handle,
    },
    Synchronize(Handle),
}

fn step() -> impl Strategy<Value = Step> {
    let accesses = [Access::Read, Access::Write, Access::Atomic(AtomicOp::Add), Access::Atomic(AtomicOp::Max)];
    let region = (0..64_u64, 0..4_u64, 1..4_u64, 0..9_u64)
        .prop_map(|(start, run, count, stride)| Region::strided(start, run, &[Dim::new(count, stride)]));
    prop_oneof![
        6 => (prop::option::weighted(0.8, 0..STREAMS), prop::sample::select(accesses.to_vec()), region)
            .prop_map(|(stream, access, region)| Step::Touch(stream, access, region)),
        2 => (0..STREAMS, 0..STREAMS).prop_map(|(waiter, recorder)| Step::WaitEvent { waiter, recorder }),
        1 => (0..STREAMS).prop_map(Step::Synchronize),
    ]
}

/// Keeps every task, and for each stream and the host the set of those that it follows.
#[derive(Default)]
struct Oracle {
    tasks: Vec<(Access, Region)>,
    followed: [BTreeSet<usize>; STREAMS],
    awaited: BTreeSet<usize>,
}

impl Oracle {
    fn races(&self, stream: Option<Handle>, access: Access, region: &Region) -> bool {
        self.tasks.iter().enumerate().any(|(index, (earlier, bytes))| {
            let commute = *earlier == access && access != Access::Write;
            let follows = self.awaited.contains(&index) || stream.is_some_and(|at| self.followed[at].contains(&index));
            !commute && !follows && bytes.overlaps(region)
        })
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn finds_the_races_that_a_list_of_all_tasks_shows(steps in prop::collection::vec(step(), 0..60)) {
        let (mut order, mut oracle) = (Order::default(), Oracle::default());
        let mut clocks = <[Clock; STREAMS]>::default();
        for step in steps {
            match step {
                Step::Touch(stream, access, region) => {
                    let mut footprint = Footprint::of([(access, region.clone())]);
                    let task = stream.map(|at| order.begin(at, &mut clocks[at], String::new(), Site::UNKNOWN));
                    let known = stream.map(|at| clocks[at].clone()).unwrap_or_default();
                    prop_assert_eq!(order.race(&known, &mut footprint).is_some(), oracle.races(stream, access, &region));
                    if let Some(task) = task {
                        oracle.followed[task.stream].insert(oracle.tasks.len());
                        oracle.tasks.push((access, region));
                        order.add(task, footprint);
                    }
                }
                Step::WaitEvent { waiter, recorder } => {
                    let (clock, followed) = (clocks[recorder].clone(), oracle.followed[recorder].clone());
                    clocks[waiter].join(&clock);
                    oracle.followed[waiter].extend(followed);
                }
                Step::Synchronize(stream) => {
                    order.complete(&clocks[stream]);
                    oracle.awaited.extend(&oracle.followed[stream]);
                }
            }
        }
    }
}

#[test]
fn many_tasks_with_no_wait_take_little_memory() {
    let (mut order, mut clock) = (Order::default(), Clock::default());
    for round in 0..100_000 {
        // Each has a staging area of its own, as an aclnn call has.
        let staging = Span::at((1 << 20) + 64 * round, 32);
        let task = order.begin(1, &mut clock, String::new(), Site::UNKNOWN);
        order.add(task, Footprint::of([(Access::Write, Region::at(0, 64)), (Access::Read, Region::Span(staging))]));
        order.forget(staging);
    }
    assert!(order.trails[&1].parts() < 20_000);
    assert!(order.race(&Clock::default(), &mut Footprint::of([(Access::Read, Region::at(63, 1))])).is_some());
    order.complete(&clock);
    assert!(order.trails.is_empty());
}

#[test]
fn scattered_accesses_of_one_line_are_joined_as_they_pile_up() {
    let mut footprint = Footprint::default();
    (0..100_000).for_each(|step| footprint.add(None, Access::Read, &Region::at(step * 7919 % 1000 * 4, 4)));
    assert!(footprint.parts() < 5000);
    assert_eq!(footprint.0[0].bytes.spans(), [Span::at(0, 4000)]);
}
