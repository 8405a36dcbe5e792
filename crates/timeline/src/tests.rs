//! Feeds hand-made events to the observer, in rounds as the machine would.

use asctwin_arch::{Chip, CoreKind, DType, Pipe, Space, VectorRate};
use asctwin_model::*;

use crate::{Measured, Selection, Timeline};

const GM: u64 = 1 << 40;

struct NoMemory;

impl MemoryView for NoMemory {
    fn bytes(&self, _: Space, _: Span) -> Option<&[u8]> {
        None
    }

    fn allocation(&self, _: u64) -> Option<Allocation> {
        None
    }
}

fn operand(access: Access, space: Space, region: Region) -> Operand {
    let address = region.bounds().start;
    let extent = if space == Space::Gm { Extent::Global { origin: GM } } else { Extent::Memory };
    Operand { name: "operand", access, space, dtype: DType::F32, address, alignment: None, region, extent, raw: false }
}

fn load(core: &mut dyn CoreObserver, cx: &mut Context, region: Region) {
    let operands =
        [operand(Access::Write, Space::Ub, Region::at(0, region.bytes())), operand(Access::Read, Space::Gm, region)];
    core.instruction(&Instruction::copy("load", Pipe::Mte2, &operands), true, cx);
}

fn add(core: &mut dyn CoreObserver, cx: &mut Context, [dst, src0, src1]: [Region; 3]) {
    let operands = [(Access::Write, dst), (Access::Read, src0), (Access::Read, src1)]
        .map(|(access, at)| operand(access, Space::Ub, at));
    core.instruction(&Instruction::vector("add", &operands, 64, VectorRate::Full), true, cx);
}

/// Runs `steps` steps on each core, at most `per_turn` of them in a turn.
fn measure(
    cores: u16,
    steps: u64,
    per_turn: u64,
    step: impl Fn(u64, u64, &mut dyn CoreObserver, &mut Context),
) -> Measured {
    let launch = LaunchInfo {
        kernel: "kernel".into(),
        kernel_type: KernelType::AivOnly,
        blocks: cores.into(),
        auto_sync: false,
        deterministic: false,
        chip: Chip::default_chip(),
        cores: (0..cores).map(|index| CoreId { kind: CoreKind::Vector, index }).collect(),
        site: Site::UNKNOWN,
    };
    let mut timeline = Timeline::default();
    timeline.keep(Selection { kernel: None, skip: 0, count: 1, trace_limit: 100 });
    timeline.launch_begins(&launch);
    let cx = &mut Context { site: Site::UNKNOWN, memory: &NoMemory, findings: &mut Findings::default() };
    let mut watchers: Vec<_> =
        launch.cores.iter().map(|&core| (timeline.watch_core(&launch, core).unwrap(), 0)).collect();
    let mut ready = launch.cores.clone();
    while !ready.is_empty() {
        for core in ready {
            let (watcher, done) = &mut watchers[usize::from(core.index)];
            let until = steps.min(*done + per_turn);
            (*done..until).for_each(|index| step(core.index.into(), index, watcher.as_mut(), cx));
            *done = until;
            watcher.pauses(cx);
        }
        ready = launch.cores.iter().copied().filter(|core| watchers[usize::from(core.index)].1 < steps).collect();
        timeline.advance(&mut ready);
    }
    drop(watchers);
    timeline.launch_ends(Outcome::Finished, cx);
    timeline.take_results().1.remove(0)
}

fn busy(measured: &Measured, pipe: Pipe) -> f64 {
    measured.cores[0].pipes[pipe as usize].busy
}

#[test]
fn a_repeat_is_slowed_by_the_documented_bank_conflicts_and_no_others() {
    let cycles =
        |regions: [Region; 3]| busy(&measure(1, 1, 1, |_, _, core, cx| add(core, cx, regions.clone())), Pipe::V);
    let placed = |addresses: [u64; 3]| cycles(addresses.map(|at| Region::at(at, 64 * 256))) - 22.0;
    assert_eq!(placed([0x20000, 0, 0x10100]), 64.0, "apart");
    assert_eq!(placed([0x4000, 0, 0x10100]), 64.0, "the destination in step with a source");
    assert_eq!(placed([0x20000, 0, 0]), 64.0, "one source twice");
    assert_eq!(placed([0x14100, 0, 0x10000]), 128.0, "two reads in one group");
    assert!((110.0..116.0).contains(&placed([0x4020, 0, 0x10100])), "the destination a block ahead");
    for (stride, per_repeat) in [(16_u64, 8.0), (8, 4.0), (17, 1.0)] {
        let strided = Region::strided(0x20000, 32, &[Dim::new(8_u64, 32 * stride), Dim::new(64_u64, 32_u64)]);
        assert_eq!(cycles([strided, Region::at(0, 64 * 256), Region::at(0, 64 * 256)]), 22.0 + 64.0 * per_repeat);
    }
}

#[test]
fn one_mask_covers_twice_the_blocks_in_a_type_twice_as_wide() {
    let cycles = |widths: &[u8]| {
        let measured = measure(1, widths.len() as u64, 2, |_, step, core, cx| {
            let (lane_bytes, mask) = (widths[step as usize], (1 << 30) - 1);
            let lanes = MaskedLanes {
                start: 0,
                lane_bytes,
                block_stride: 512,
                repeat_stride: 32,
                repeats: 64,
                mask,
                last_mask: mask,
            };
            let operands = [operand(Access::Write, Space::Ub, Region::Masked(lanes))];
            core.instruction(&Instruction::vector("fill", &operands, 64, VectorRate::Full), true, cx);
        });
        busy(&measured, Pipe::V).round() - 22.0
    };
    assert_eq!([cycles(&[2]), cycles(&[4]), cycles(&[2, 4])], [128.0, 256.0, 384.0]);
}

#[test]
fn instructions_overlap_until_a_barrier_parts_them() {
    let time = |barrier: bool| {
        let measured = measure(1, 10, 10, |_, _, core, cx| {
            add(core, cx, [0x20000, 0, 0x10100].map(|at| Region::at(at, 64 * 256)));
            barrier.then(|| core.sync(&SyncEvent::Barrier(Pipe::V, Author::User), cx));
        });
        busy(&measured, Pipe::V).round()
    };
    assert_eq!((time(false), time(true)), (662.0, 860.0));
}

#[test]
fn cores_share_the_memory_but_not_their_own_paths() {
    const TILE: u64 = 1 << 16;
    let rate = |cores: u16| {
        let measured = measure(cores, 200, 50, |core, step, watcher, cx| {
            load(watcher, cx, Region::at(GM + (core * 200 + step) * TILE, TILE))
        });
        (u64::from(cores) * 200 * TILE) as f64 / measured.task
    };
    let costs = Chip::default_chip().costs();
    for (measured, peak) in [
        (rate(2), 2.0 * Chip::default_chip().arch.routes.get(Space::Gm, Space::Ub).unwrap().bytes_per_cycle),
        (rate(48), costs.memory_rate),
    ] {
        assert!((0.95..1.0).contains(&(measured / peak)), "{measured} of {peak}");
    }
}

#[test]
fn l2_keeps_what_fits_and_nothing_that_bypasses_it() {
    const TILE: u64 = 1 << 20;
    let hits = |tiles: u64, bypass: bool| {
        let measured = measure(1, 2 * tiles, 64, |_, step, core, cx| {
            core.timing(TimingHint::L2 { origin: GM, reads: true, writes: false, bypass }, cx);
            load(core, cx, Region::at(GM + step % tiles * TILE, TILE));
        });
        measured.cores[0].traffic.read_hits * 512 / TILE
    };
    assert_eq!([hits(190, false), hits(200, false), hits(10, true)], [190, 0, 0]);
}

#[test]
fn the_length_of_turns_changes_no_time() {
    let flag = Flag { from: Pipe::Mte2, to: Pipe::S, id: 0 };
    let ends = |per_turn| {
        let measured = measure(6, 3000, per_turn, |core, step, watcher, cx| {
            // Each core goes at a pace of its own, so that some get ahead of the replay.
            load(watcher, cx, Region::at(GM + (core << 30) + step * 8192, 256 << core));
            if step % (core + 1) == 0 {
                watcher.sync(&SyncEvent::Set(flag, Author::User), cx);
                watcher.sync(&SyncEvent::Wait(flag, Author::User), cx);
            }
        });
        measured.cores.iter().map(|core| core.end).collect::<Vec<_>>()
    };
    assert_eq!(ends(3000), ends(7));
    assert_eq!(ends(3000), ends(900));
}
