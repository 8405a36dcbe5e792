//! What the replay needs to know of an event.

use asctwin_arch::Pipe;
use asctwin_model::{Dim, Flag, Region, SignalId};

#[derive(Clone, Copy, Debug)]
pub struct Op {
    /// An index into its core's `Source`s.
    pub source: u32,
    pub pipe: Pipe,
    pub kind: OpKind,
}

#[derive(Clone, Copy, Debug)]
pub enum OpKind {
    /// Work on chip. `conflict` of its `cycles` are lost to UB banks; if `fenced`, it waits for the pipe's earlier work.
    Work {
        cycles: f32,
        conflict: f32,
        fenced: bool,
    },
    Transfer(Transfer),
    Set(Token),
    /// `lead` lets the pipe start that much before the set, as a unit flag does.
    Wait {
        token: Token,
        lead: f32,
    },
    Barrier,
    BarrierAll,
    /// With its `SignalId`'s serial.
    Release(u32),
    Acquire(SignalId),
    /// The kernel reads the time.
    Clock,
}

/// What a set gives and a wait takes: one of the kernel's flags, or an edge with no event id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Token(u16);

impl Token {
    pub const COUNT: usize = Flag::COUNT + Pipe::COUNT * Pipe::COUNT;

    pub fn flag(flag: Flag) -> Self {
        Self(flag.index() as u16)
    }

    pub fn edge(from: Pipe, to: Pipe) -> Self {
        Self((Flag::COUNT + from as usize * Pipe::COUNT + to as usize) as u16)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// From which pipe to which.
    pub fn pipes(self) -> (Pipe, Pipe) {
        let pair = self.index().checked_sub(Flag::COUNT).unwrap_or(self.index() / Flag::IDS);
        (Pipe::ALL[pair / Pipe::COUNT], Pipe::ALL[pair % Pipe::COUNT])
    }

    pub fn is_flag(self) -> bool {
        self.index() < Flag::COUNT
    }
}

/// Rows of global memory on their way to or from a core.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    pub rows: Rows,
    /// The rate of the core's own path.
    pub rate: f32,
    pub writes: bool,
    /// An atomic store has to fetch what it adds to.
    pub fetches: bool,
    pub bypasses_l2: bool,
    /// Set only when asking what a change would gain.
    pub as_if_aligned: bool,
    pub as_if_merged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub start: u64,
    pub length: u32,
    pub counts: [u32; 2],
    pub strides: [u64; 2],
}

impl Rows {
    /// Global memory is fastest in pieces that start at a multiple of this.
    pub const PIECE: u64 = 128;

    pub fn of(region: &Region) -> Self {
        let (start, length, [inner, middle, outer]) = match *region {
            Region::Strided { start, run, dims } => (start, run, dims),
            _ => (region.bounds().start, region.bytes(), [Dim::ONCE; 3]),
        };
        // A third stride is rare, and taking it as more of the second keeps the bytes right.
        let counts = [inner.count as u32, (middle.count * outer.count) as u32];
        Self { start, length: length as u32, counts, strides: [inner.stride, middle.stride] }
    }

    pub fn count(&self) -> u64 {
        u64::from(self.counts[0]) * u64::from(self.counts[1])
    }

    pub fn is_aligned(&self) -> bool {
        (self.start | self.strides[0] | self.strides[1]).is_multiple_of(Self::PIECE)
    }

    #[inline]
    pub fn for_each_start(&self, mut visit: impl FnMut(u64)) {
        for outer in 0..u64::from(self.counts[1]) {
            for inner in 0..u64::from(self.counts[0]) {
                visit(self.start + outer * self.strides[1] + inner * self.strides[0]);
            }
        }
    }
}
