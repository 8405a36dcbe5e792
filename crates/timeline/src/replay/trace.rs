//! What the replay keeps of the first ops of each core.

use asctwin_arch::{Cycles, Pipe};

/// An op of a launch: which core of the launch, and which of its ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StretchId(u32);

impl StretchId {
    pub const MOST_PER_CORE: usize = (1 << 24) - 1;
    pub(super) const NONE: Self = Self(u32::MAX);

    pub(super) fn new(core: usize, op: usize) -> Self {
        Self((core << 24 | op) as u32)
    }

    pub fn core_and_op(self) -> Option<(usize, usize)> {
        (self != Self::NONE).then_some((self.0 as usize >> 24, self.0 as usize & Self::MOST_PER_CORE))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StretchKind {
    Work,
    /// Of a flag, or of a signal to other cores.
    Set,
    /// It waited for this set or signal.
    Wait {
        on: StretchId,
    },
    Barrier,
}

/// The time that one op took on its pipe.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub kind: StretchKind,
    pub source: u32,
    pub pipe: Pipe,
    pub start: Cycles,
    pub end: Cycles,
    /// The work whose end decided its start.
    pub cause: StretchId,
}

/// A time, and the work that made it so late.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    pub time: Cycles,
    pub by: StretchId,
    /// The set or signal that carries it.
    pub carrier: StretchId,
}

impl Stamp {
    pub const fn at(time: Cycles) -> Self {
        Self { time, by: StretchId::NONE, carrier: StretchId::NONE }
    }

    #[inline]
    pub fn later(self, other: Self) -> Self {
        if other.time > self.time { other } else { self }
    }

    #[inline]
    pub fn plus(self, cycles: Cycles) -> Self {
        Self { time: self.time + cycles, ..self }
    }
}
