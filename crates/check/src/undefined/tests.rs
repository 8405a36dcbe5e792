//! Holds the tracker to a reference that keeps one state for each bit, on random instruction streams.

use asctwin_arch::{CoreKind, DType, Pipe, Space};
use asctwin_model::{
    Access, Allocation, AtomicOp, Cells, Dim, Extent, Findings, Flow, Instruction, Link, MaskedLanes, MemoryView,
    Operand, Region, Site,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Operands lie around this offset, which is the edge of a page and of a chunk.
const EDGE: u64 = 256 << 10;
const REACH: u64 = 512;
const GM_BASE: u64 = 1 << 33;
const WINDOW: Span = Span { start: EDGE - REACH, end: EDGE + 2 * REACH };

struct NoMemory;

impl MemoryView for NoMemory {
    fn bytes(&self, _: Space, _: Span) -> Option<&[u8]> {
        None
    }

    fn allocation(&self, _: u64) -> Option<Allocation> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Bit {
    Defined,
    Leftover,
    Undefined,
}

fn base(space: Space) -> u64 {
    if space == Space::Gm { GM_BASE } else { 0 }
}

/// The bits of `WINDOW` in GM and UB.
struct Reference([Vec<Bit>; 2]);

impl Reference {
    fn indices(space: Space, region: &Region) -> Vec<usize> {
        let first = (base(space) + WINDOW.start) * 8;
        region.runs().into_iter().flat_map(bits_of).map(|bit| (bit - first) as usize).collect()
    }

    fn fill(&mut self, space: Space, region: &Region, change: impl Fn(Bit) -> Bit) {
        for index in Self::indices(space, region) {
            self.0[space as usize][index] = change(self.0[space as usize][index]);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let before = self.0.clone();
        for (access, bit) in
            [(Access::Spoil, Bit::Undefined), (Access::Write, Bit::Defined), (Access::Update, Bit::Defined)]
        {
            for operand in instruction.operands.iter().filter(|operand| operand.access == access) {
                self.fill(operand.space, &operand.region, |_| bit);
            }
        }
        instruction.for_each_link(&NoMemory, &mut |Link { from, to, count }| {
            let [source, result] = [&from, &to].map(|cells| &instruction.operands[cells.operand]);
            // An atomic store leaves its destination's state in place, whatever the links say of it.
            if matches!(source.access, Access::Atomic(_)) {
                return;
            }
            let (from_bits, to_bits) =
                (Self::indices(source.space, &from.region), Self::indices(result.space, &to.region));
            let cell = |cells: &Cells, i: u64| {
                (cells.skip_bits + i * cells.bits) as usize..(cells.skip_bits + (i + 1) * cells.bits) as usize
            };
            for i in 0..count {
                let worst =
                    from_bits[cell(&from, i)].iter().map(|&bit| before[source.space as usize][bit]).max().unwrap();
                for &bit in &to_bits[cell(&to, i)] {
                    let state = &mut self.0[result.space as usize][bit];
                    *state = worst.max(*state);
                }
            }
        });
    }
}

fn regions(space: Space) -> impl Strategy<Value = Region> {
    let start = (0..REACH / 2 + 64).prop_map(move |offset| base(space) + EDGE - REACH / 2 + offset);
    let dims = prop::array::uniform2((1..4u64, prop_oneof![0..40u64, Just(8), Just(24)]));
    (start, 0..4, 0..100u64, dims, any::<u64>()).prop_map(|(start, kind, len, dims, mask)| match kind {
        0 | 1 => Region::at(start, len),
        2 => Region::strided(start, [1, 3, 8][len as usize % 3], &dims.map(|(count, stride)| Dim { count, stride })),
        _ => {
            let (mask, block_stride) = (u128::from(mask), 32 * (len as u32 % 2));
            Region::masked(MaskedLanes {
                start,
                lane_bytes: 2,
                block_stride,
                repeat_stride: 96,
                repeats: 2,
                mask,
                last_mask: mask,
            })
        }
    })
}

fn operands(accesses: &'static [Access]) -> impl Strategy<Value = Operand> {
    let dtypes = prop::sample::select(&[DType::I4, DType::U8, DType::F16, DType::F32][..]);
    (prop::sample::select(accesses), prop::bool::weighted(0.3), dtypes).prop_flat_map(|(access, global, dtype)| {
        let space = if global || matches!(access, Access::Atomic(_)) { Space::Gm } else { Space::Ub };
        regions(space).prop_map(move |region| {
            let address = region.bounds().start;
            Operand {
                name: "x",
                access,
                space,
                dtype,
                address,
                alignment: None,
                region,
                extent: Extent::Memory,
                raw: false,
            }
        })
    })
}

#[derive(Clone, Debug)]
enum Step {
    /// The operands, the kind of flow, and each side's skipped bits and cell size for a flow of links.
    Run(Vec<Operand>, u8, [(u64, u64); 2]),
    Reuse(Region),
    HostWrite(Region),
    OtherCore,
}

fn steps() -> impl Strategy<Value = Step> {
    let result =
        operands(&[Access::Write, Access::Write, Access::Write, Access::Update, Access::Atomic(AtomicOp::Add)]);
    let others = prop::collection::vec(operands(&[Access::Read, Access::Read, Access::Read, Access::Spoil]), 0..3);
    let cells = prop::array::uniform2((0..9u64, prop::sample::select(&[1u64, 4, 16, 100][..])));
    let run = (result, others, 0..4u8, cells)
        .prop_map(|(result, others, flow, cells)| Step::Run([vec![result], others].concat(), flow, cells));
    prop_oneof![
        10 => run,
        1 => regions(Space::Ub).prop_map(Step::Reuse),
        1 => regions(Space::Gm).prop_map(Step::HostWrite),
        1 => Just(Step::OtherCore),
    ]
}

fn tracked(tracker: &mut Tracker, space: Space) -> Vec<Bit> {
    let window = Span::at(base(space) + WINDOW.start, WINDOW.len());
    let (mut bits, mut undefined) = (vec![Bit::Defined; window.len() as usize * 8], Vec::new());
    tracker.memories.list_undefined(space, &Region::Span(window), &mut undefined);
    for (run, taint) in undefined {
        let run = (run.start - window.start * 8) as usize..(run.end - window.start * 8) as usize;
        bits[run].fill(if taint.is_leftover() { Bit::Leftover } else { Bit::Undefined });
    }
    bits
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn taints_match_a_reference_bit_for_bit(steps in prop::collection::vec(steps(), 1..30), prefilled: bool) {
        let mut findings = Findings::default();
        let cx = &mut Context { site: Site::UNKNOWN, memory: &NoMemory, findings: &mut findings };
        let mut definedness = Definedness::new(false);
        let mut reference = Reference(std::array::from_fn(|_| vec![Bit::Undefined; WINDOW.len() as usize * 8]));
        let span = Span::at(GM_BASE, 2 * EDGE);
        definedness.host(&HostEvent::Allocated { span, padded: Span::at(GM_BASE, 2 * EDGE + 32) }, cx);
        let mut tracker = definedness.tracker("k", CoreId { kind: CoreKind::Vector, index: 0 });
        if prefilled {
            definedness.host(&HostEvent::Wrote(span), cx);
            tracker.memories.define(Space::Ub, WINDOW);
            reference.0.iter_mut().for_each(|bits| bits.fill(Bit::Defined));
        }
        for step in &steps {
            match step {
                Step::Run(operands, flow, [from, to]) => {
                    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
                        let cells = |operand: usize, (skip_bits, bits)| Cells { operand, region: operands[operand].region.clone(), skip_bits, bits };
                        for source in (1..operands.len()).filter(|&index| operands[index].access.reads()) {
                            visit(Link::new(cells(source, *from), cells(0, *to)));
                        }
                    };
                    let flow = [Flow::Bitwise, Flow::Lanewise, Flow::Mixed, Flow::Links(&links)][usize::from(*flow)];
                    let instruction = Instruction::copy("Op", Pipe::V, operands).with_flow(flow);
                    tracker.instruction(&instruction, cx);
                    reference.instruction(&instruction);
                }
                Step::Reuse(region) => {
                    tracker.slot_reused(Space::Ub, region.bounds(), Site::UNKNOWN);
                    reference.fill(Space::Ub, &Region::Span(region.bounds()), |bit| bit.max(Bit::Leftover));
                }
                Step::HostWrite(region) => {
                    tracker.pauses();
                    definedness.host(&HostEvent::Wrote(region.bounds()), cx);
                    reference.fill(Space::Gm, &Region::Span(region.bounds()), |_| Bit::Defined);
                }
                Step::OtherCore => {
                    tracker.pauses();
                    let mut other = definedness.tracker("k", CoreId { kind: CoreKind::Vector, index: 1 });
                    prop_assert!(tracked(&mut other, Space::Gm) == reference.0[Space::Gm as usize]);
                }
            }
        }
        for space in [Space::Gm, Space::Ub] {
            prop_assert!(tracked(&mut tracker, space) == reference.0[space as usize], "{space} differs");
        }
    }
}
