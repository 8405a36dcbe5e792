//! Random programs, as the events that a machine would announce.

use std::ops::RangeInclusive;

use asctwin_arch::{Chip, CoreKind, DType, Pipe, Space};
use asctwin_model::*;
use proptest::prelude::*;

use super::reference::Verdict;

const GM: Span = Span { start: 4096, end: 8192 };
const PIPES: [Pipe; 4] = [Pipe::S, Pipe::V, Pipe::Mte2, Pipe::Mte3];

#[derive(Clone, Debug)]
pub enum Event {
    Instruction {
        pipe: Pipe,
        operands: Vec<(Space, Access, Region)>,
        raw: bool,
        self_ordering: bool,
    },
    Scalar {
        space: Space,
        write: bool,
        span: Span,
        raw: bool,
    },
    Sync(SyncEvent<'static>),
    Release(Pipe),
    /// Of the releases at these places in the program.
    Acquire(Vec<usize>),
    Nothing,
}

impl Event {
    pub fn instruction(pipe: Pipe, operands: Vec<(Space, Access, Region)>) -> Self {
        Self::Instruction { pipe, operands, raw: false, self_ordering: false }
    }
}

/// Each event has its core's index. Its site is its place in the list, unless all share one.
#[derive(Clone, Debug)]
pub struct Program {
    pub events: Vec<(usize, Event)>,
    pub cores: usize,
    pub auto_sync: bool,
    pub shares_sites: bool,
}

struct OneAllocation;

impl MemoryView for OneAllocation {
    fn bytes(&self, _: Space, _: Span) -> Option<&[u8]> {
        None
    }

    fn allocation(&self, _: u64) -> Option<Allocation> {
        Some(Allocation { span: GM, padded: GM, allocated_at: Site::UNKNOWN, freed_at: None })
    }
}

impl Program {
    pub fn of_one_core(events: impl IntoIterator<Item = Event>) -> Self {
        Self {
            events: events.into_iter().map(|event| (0, event)).collect(),
            cores: 1,
            auto_sync: false,
            shares_sites: false,
        }
    }

    pub fn remove_races(&mut self) {
        loop {
            let verdict = Verdict::of(self);
            if verdict.in_core.is_empty() && verdict.between_cores.is_empty() {
                return;
            }
            verdict
                .in_core
                .iter()
                .chain(&verdict.between_cores)
                .for_each(|pair| self.events[pair.0].1 = Event::Nothing);
        }
    }

    pub fn run(&self, observer: &mut dyn Observer) -> Vec<Finding> {
        let core = |index: usize| CoreId { kind: CoreKind::Vector, index: index as u16 };
        let signal = |place: usize| SignalId { core: core(self.events[place].0), serial: place as u32 };
        let launch = LaunchInfo {
            kernel: "random".into(),
            kernel_type: KernelType::MixAiv10,
            blocks: self.cores as u32,
            auto_sync: self.auto_sync,
            deterministic: false,
            chip: Chip::default_chip(),
            cores: (0..self.cores).map(core).collect(),
            site: Site::UNKNOWN,
        };
        let mut watchers: Vec<_> = launch.cores.iter().map(|&id| observer.watch_core(&launch, id).unwrap()).collect();
        let mut findings = Findings::default();
        let cx = &mut Context { site: Site::UNKNOWN, memory: &OneAllocation, findings: &mut findings };
        let (dtype, extent, channel) = (DType::F32, Extent::Memory, Channel::Word { address: 0 });
        for (place, (index, event)) in self.events.iter().enumerate() {
            cx.site = Site(if self.shares_sites { 1 } else { place as u32 });
            let watcher = &mut watchers[*index];
            match event.clone() {
                Event::Instruction { pipe, operands, raw, self_ordering } => {
                    let operand = |(space, access, region)| Operand {
                        name: "x",
                        access,
                        space,
                        dtype,
                        address: 0,
                        alignment: None,
                        region,
                        extent,
                        raw,
                    };
                    let operands: Vec<_> = operands.into_iter().map(operand).collect();
                    watcher.instruction(
                        &Instruction { self_ordering, ..Instruction::copy("Op", pipe, &operands) },
                        true,
                        cx,
                    );
                }
                Event::Scalar { space, write, span, raw } => {
                    let path = if raw { ScalarPath::Raw } else { ScalarPath::Tensor };
                    watcher.scalar(
                        &ScalarAccess { write, path, space, dtype, span, width: span.len(), extent },
                        true,
                        cx,
                    );
                }
                Event::Sync(event) => watcher.sync(&event, cx),
                Event::Release(pipe) => watcher.sync(&SyncEvent::Release { signal: signal(place), pipe, channel }, cx),
                Event::Acquire(places) => {
                    let signals: Vec<_> = places.into_iter().map(signal).collect();
                    watcher.sync(&SyncEvent::Acquire { signals: &signals, channel }, cx);
                }
                Event::Nothing => {}
            }
        }
        for mut watcher in watchers {
            watcher.block_ends(Outcome::Finished, cx);
        }
        observer.launch_ends(Outcome::Finished, cx);
        findings.take()
    }
}

fn base(space: Space) -> u64 {
    if space == Space::Gm { GM.start } else { 0 }
}

fn regions(space: Space) -> impl Strategy<Value = Region> {
    let start = move || (0..24u64).prop_map(move |at| base(space) + 8 * at);
    let dim = || (1..4u64, 0..6u64).prop_map(|(count, stride)| Dim::new(count, 8 * stride));
    prop_oneof![
        4 => (start(), 0..4u64).prop_map(|(start, len)| Region::at(start, 8 * len)),
        2 => (start(), 1..12u64, dim(), dim()).prop_map(|(start, run, a, b)| Region::strided(start, run, &[a, b])),
        1 => (start(), any::<u16>(), 1..3u32, 0..3u32).prop_map(|(start, mask, repeats, blocks)| {
            let (mask, block_stride) = (u128::from(mask & 0x3535), 32 * blocks);
            Region::masked(MaskedLanes { start, lane_bytes: 4, block_stride, repeat_stride: 64, repeats, mask, last_mask: mask })
        }),
        1 => prop::collection::vec(start().prop_map(|at| Span::at(at, 4)), 1..4).prop_map(|runs| Region::List(runs.into())),
    ]
}

fn instructions() -> impl Strategy<Value = Event> {
    let operand = |space, accesses: Vec<Access>| (Just(space), prop::sample::select(accesses), regions(space));
    let (read, write) =
        (|space| operand(space, vec![Access::Read]), || operand(Space::Ub, vec![Access::Write, Access::Update]));
    let shapes = prop_oneof![
        (Just(Pipe::V), write(), read(Space::Ub)),
        (Just(Pipe::Mte2), write(), read(Space::Gm)),
        (Just(Pipe::Mte3), operand(Space::Gm, vec![Access::Write, Access::Atomic(AtomicOp::Add)]), read(Space::Ub)),
    ];
    (shapes, prop::bool::weighted(0.2), prop::bool::weighted(0.1)).prop_map(|((pipe, to, from), raw, self_ordering)| {
        Event::Instruction { pipe, operands: vec![to, from], raw, self_ordering }
    })
}

/// A few adjoining scalar accesses.
fn scalars() -> impl Strategy<Value = Vec<Event>> {
    let space = prop::sample::select(vec![Space::Ub, Space::Gm]);
    (space, any::<bool>(), 0..48u64, 1..6u64, prop::bool::weighted(0.2)).prop_map(
        |(space, write, first, count, raw)| {
            (first..first + count)
                .map(|at| Event::Scalar { space, write, span: Span::at(base(space) + 4 * at, 4), raw })
                .collect()
        },
    )
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let pipe = || prop::sample::select(&PIPES[..]);
    let single = prop_oneof![
        10 => instructions(),
        10 => (pipe(), pipe(), 0..2u8).prop_map(|(from, to, id)| Event::Sync(match from {
            _ if from != to => SyncEvent::Set(Flag { from, to, id }, Author::User),
            Pipe::S => SyncEvent::BarrierAll(Author::User),
            _ => SyncEvent::Barrier(from, Author::User),
        })),
        6 => Just(Event::Nothing),
        3 => pipe().prop_map(Event::Release),
        3 => prop::collection::vec(0..4usize, 1..3).prop_map(Event::Acquire),
    ];
    prop_oneof![12 => single.prop_map(|event| vec![event]), 1 => scalars()]
}

/// Gives every wait a set, and every acquire its releases, as the machine does.
fn pair_up(events: &mut [(usize, Event)]) {
    let mut set_flags: Vec<(usize, Flag)> = Vec::new();
    let mut releases = Vec::new();
    for (place, (core, event)) in events.iter_mut().enumerate() {
        let waited = match event {
            Event::Sync(SyncEvent::Set(flag, _)) => {
                let already_set = set_flags.iter().position(|set| *set == (*core, *flag));
                set_flags.extend(already_set.is_none().then_some((*core, *flag)));
                already_set
            }
            Event::Nothing => set_flags.iter().rposition(|set| set.0 == *core),
            Event::Release(_) => {
                releases.push(place);
                None
            }
            Event::Acquire(ages) => {
                *ages = ages.iter().filter_map(|&age| releases.iter().rev().nth(age).copied()).collect();
                None
            }
            _ => None,
        };
        if let Some(index) = waited {
            *event = Event::Sync(SyncEvent::Wait(set_flags.remove(index).1, Author::User));
        }
    }
}

pub fn programs(cores: RangeInclusive<usize>) -> impl Strategy<Value = Program> {
    (cores, prop::collection::vec((0..6usize, events()), 1..120), any::<bool>()).prop_map(
        |(cores, steps, auto_sync)| {
            let on_cores =
                steps.into_iter().flat_map(|(core, events)| events.into_iter().map(move |event| (core % cores, event)));
            let mut events: Vec<_> = on_cores.collect();
            pair_up(&mut events);
            Program { events, cores, auto_sync, shares_sites: false }
        },
    )
}
