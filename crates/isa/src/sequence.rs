//! The order inside a high-level call: the device's barriers and flags, and what it touches between them.

use asctwin_arch::Pipe;
use asctwin_machine::{Core, Memory, Register, call};
use asctwin_model::{Access, Author, Instruction, Operand, Region, Span, Stage};

/// Names the call's work space in a step, whether it was given or is the spare UB.
pub const SCRATCH: &str = "the scratch space";
/// The names that the work space has as an operand.
pub const GIVEN_SCRATCH: &str = "sharedTmpBuffer";
pub const SPARE_SCRATCH: &str = "the spare UB";

/// Operands go by name. Of two with one name, as a source and its spoilt copy, it is the first.
#[derive(Clone, Copy, Debug)]
pub enum Inner<'a> {
    /// Vector work on every operand.
    Body,
    Vector(&'a [&'a str]),
    Scalar(&'a [&'a str]),
    /// Vector work on some bytes of an operand: an offset from its address, and a length.
    Piece(&'a str, u64, u64),
    ScalarPiece(&'a str, u64, u64),
    /// `PipeBarrier<PIPE_V>`.
    Barrier,
    /// A set and its wait.
    Flag(Pipe, Pipe),
    BarrierAll,
}

/// What a call leaves in the mask register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskAfter {
    /// Normal mode, with every lane on.
    Reset,
    /// Mode and mask as they were.
    Kept,
    /// Normal mode, with the mask of one of the call's own steps.
    Unspecified,
    /// These lanes on, and the mode as it was.
    Lanes(u128),
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    pub steps: &'a [Inner<'a>],
    pub mask: MaskAfter,
}

impl<'a> Sequence<'a> {
    pub const fn of(steps: &'a [Inner<'a>]) -> Self {
        Self { steps, mask: MaskAfter::Reset }
    }

    #[must_use]
    pub const fn leaving(self, mask: MaskAfter) -> Self {
        Self { mask, ..self }
    }

    /// Issues the call as one instruction, and spoils its `Access::Spoil` operands.
    pub fn issue(&self, core: &mut Core, instruction: &Instruction, execute: impl FnOnce(&mut Memory)) {
        let stages: Vec<_> = self.steps.iter().map(|step| step.stage(instruction.operands)).collect();
        let is_work = |stage: &Stage| matches!(stage, Stage::Work(..));
        let first = stages.iter().position(is_work).unwrap_or(0);
        let end = stages.iter().rposition(is_work).map_or(0, |last| last + 1);
        if let MaskAfter::Lanes(mask) = self.mask {
            // Before the instruction, as for any call that takes a mask.
            core.set_mask(mask);
        }
        stages[..first].iter().for_each(|stage| synchronise(core, stage));
        core.issue_at_once(&Instruction { stages: &stages[first..end], ..*instruction }, |memory| {
            execute(memory);
            for operand in instruction.operands.iter().filter(|operand| operand.access == Access::Spoil) {
                memory.spoil(operand);
            }
        });
        stages[end..].iter().for_each(|stage| synchronise(core, stage));
        match self.mask {
            MaskAfter::Reset => core.reset_mask(),
            MaskAfter::Unspecified => {
                core.reset_mask();
                core.leave_unspecified(Register::Mask, instruction.name);
            }
            MaskAfter::Kept | MaskAfter::Lanes(_) => {}
        }
    }
}

fn synchronise(core: &mut Core, stage: &Stage) {
    match *stage {
        Stage::Edge { from, to } if from == to => core.barrier(from, Author::Library),
        Stage::Edge { from, to } => core.handoff(from, to),
        Stage::BarrierAll => core.barrier_all(Author::Library),
        Stage::Work(..) => {}
    }
}

impl Inner<'_> {
    fn stage(&self, operands: &[Operand]) -> Stage {
        let named = |name: &str| {
            operands.iter().find(|operand| {
                if name == SCRATCH {
                    [GIVEN_SCRATCH, SPARE_SCRATCH].contains(&operand.name)
                } else {
                    operand.name == name
                }
            })
        };
        let all_named = |names: &[&str]| names.iter().filter_map(|name| named(name)).cloned().collect();
        let part_of = |name, offset, bytes| Vec::from_iter(named(name).map(|operand| piece(operand, offset, bytes)));
        match *self {
            Self::Body => Stage::Work(Pipe::V, operands.to_vec()),
            Self::Vector(names) => Stage::Work(Pipe::V, all_named(names)),
            Self::Scalar(names) => Stage::Work(Pipe::S, all_named(names)),
            Self::Piece(name, offset, bytes) => Stage::Work(Pipe::V, part_of(name, offset, bytes)),
            Self::ScalarPiece(name, offset, bytes) => Stage::Work(Pipe::S, part_of(name, offset, bytes)),
            Self::Barrier => Stage::Edge { from: Pipe::V, to: Pipe::V },
            Self::Flag(from, to) => Stage::Edge { from, to },
            Self::BarrierAll => Stage::BarrierAll,
        }
    }
}

fn piece(operand: &Operand, offset: u64, bytes: u64) -> Operand {
    let window = Span::at(operand.address.saturating_add(offset), bytes);
    let region = match &operand.region {
        Region::Span(span) => span.intersection(window).map_or(Region::EMPTY, Region::Span),
        region => Region::List(region.runs().into_iter().filter_map(|run| run.intersection(window)).collect()),
    };
    Operand { region, ..operand.clone() }
}

/// The barrier between two instructions that one call of the headers stands for.
#[call(asctwin_inner_vector_barrier, Vector)]
pub fn inner_barrier(core: &mut Core) {
    core.barrier(Pipe::V, Author::Library);
}
