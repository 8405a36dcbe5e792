//! What an instruction tells its observers: its pipe, the bytes that it touches, and how they depend on each other.

use std::num::NonZeroU32;

use asctwin_arch::{Architecture, DType, Pipe, Space, VectorRate};

use crate::{Author, BufferId, Flow, Math, Region, Span};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Max,
    Min,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    /// Read and then written, as the destination of `Axpy` or of an accumulating `Mmad`.
    Update,
    /// A store to global memory that combines with what is there.
    Atomic(AtomicOp),
    /// Written with values that mean nothing: padding, or the work space of a composite call.
    Spoil,
}

impl Access {
    #[inline]
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update | Self::Atomic(_))
    }

    #[inline]
    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// What an operand has to stay inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The tensor was never given memory.
    Invalid,
    /// A raw on-chip pointer: only the size of the memory is known.
    Memory,
    /// A tensor placed by hand, or by `LocalMemAllocator`.
    Placed(Span),
    /// A slot of a queue, or a `TBuf`. `BufferEvent`s tell its state.
    Buffer(BufferId, Span),
    /// Global memory, reached from the pointer `origin`. It belongs to the allocation that holds or precedes `origin`.
    Global { origin: u64 },
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// The parameter's name in the API, such as `src0`.
    pub name: &'static str,
    pub access: Access,
    pub space: Space,
    pub dtype: DType,
    /// The address that the program passed. Under a mask or an offset the region can start later.
    pub address: u64,
    /// What `address` must be a multiple of, if the instruction has a rule of its own.
    pub alignment: Option<NonZeroU32>,
    pub region: Region,
    pub extent: Extent,
    /// Passed as a pointer, so that automatic synchronisation does not see it.
    pub raw: bool,
}

impl Operand {
    #[inline]
    #[must_use]
    pub fn aligned_to(self, alignment: u32) -> Self {
        Self { alignment: NonZeroU32::new(alignment.max(1)), ..self }
    }

    /// What `address` must be a multiple of.
    #[inline]
    pub fn alignment_on(&self, arch: &Architecture) -> u32 {
        self.alignment.map_or_else(|| arch.memory(self.space).alignment, NonZeroU32::get)
    }
}

/// The `unitFlag` of `Mmad` and `Fixpipe`: one bit for each 512 bytes of L0C, which takes the place of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UnitFlag {
    #[default]
    Off,
    /// Value 2: wait for the bit, and leave it.
    Keep,
    /// Value 3: wait for the bit, and flip it.
    Flip,
}

/// How much an instruction has to do, for the cost model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A copy, whose cost follows from its operands.
    Transfer,
    Vector {
        repeats: u64,
        rate: VectorRate,
    },
    /// A composite call that stands for `instructions` vector instructions of `repeats` each.
    VectorSequence {
        repeats: u64,
        instructions: u32,
    },
    Matrix {
        m: u32,
        n: u32,
        k: u32,
        input: DType,
        hf32: bool,
    },
}

/// A part of a composite call, as far as order goes.
#[derive(Clone, Debug)]
pub enum Stage {
    /// Work of one pipe on some of the call's operands, or on parts of them.
    Work(Pipe, Vec<Operand>),
    /// A set and its wait; a barrier if the two pipes are one.
    Edge {
        from: Pipe,
        to: Pipe,
    },
    BarrierAll,
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// The API call, as the user wrote it.
    pub name: &'static str,
    pub pipe: Pipe,
    /// The destination comes first.
    pub operands: &'a [Operand],
    pub flow: Flow<'a>,
    pub math: Math<'a>,
    /// Each lane of the result is the larger, or the smaller, of its sources' lanes.
    pub picks_extreme: bool,
    /// Its results have only a few right bits, as those of `Reciprocal` do.
    pub is_estimate: bool,
    /// `Author::Library` if it is a step that software takes on a tensor of the kernel's, as `Matmul` does.
    pub author: Author,
    pub work: Work,
    pub unit_flag: UnitFlag,
    /// It is complete before the next instruction of its pipe starts, as a large `Mmad` is.
    pub self_ordering: bool,
    /// It computes with a number from the scalar unit, as `Muls` does, and cannot start before that is known.
    pub takes_scalar: bool,
    /// When a composite call touches what. Empty for an instruction that touches all its operands at once.
    pub stages: &'a [Stage],
}

impl<'a> Instruction<'a> {
    /// An instruction whose result bytes are those of its source, in order.
    #[inline]
    pub fn copy(name: &'static str, pipe: Pipe, operands: &'a [Operand]) -> Self {
        Self {
            name,
            pipe,
            operands,
            flow: Flow::Bitwise,
            math: Math::Move,
            picks_extreme: false,
            is_estimate: false,
            author: Author::User,
            work: Work::Transfer,
            unit_flag: UnitFlag::Off,
            self_ordering: false,
            takes_scalar: false,
            stages: &[],
        }
    }

    /// A vector instruction whose result lanes each depend on the same lane of its sources.
    #[inline]
    pub fn vector(name: &'static str, operands: &'a [Operand], repeats: u64, rate: VectorRate) -> Self {
        let work = Work::Vector { repeats, rate };
        Self { flow: Flow::Lanewise, math: Math::Opaque, work, ..Self::copy(name, Pipe::V, operands) }
    }

    #[inline]
    #[must_use]
    pub fn with_flow(self, flow: Flow<'a>) -> Self {
        Self { flow, ..self }
    }

    #[inline]
    #[must_use]
    pub fn with_math(self, math: Math<'a>) -> Self {
        Self { math, ..self }
    }
}
