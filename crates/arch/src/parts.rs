//! The names of the parts of an AI Core. Which of them a chip has is in its table.

use std::fmt;

use serde::{Deserialize, Serialize};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CoreKind {
    Cube,
    Vector,
}

impl CoreKind {
    /// What the name of such a core starts with.
    pub fn prefix(self) -> &'static str {
        if self == Self::Cube { "aic" } else { "aiv" }
    }
}

/// A physical memory.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Space {
    Gm,
    Ub,
    L1,
    L0A,
    L0B,
    L0C,
    Bt,
    Fb,
}

impl Space {
    pub const COUNT: usize = 8;
    pub const ALL: [Self; Self::COUNT] =
        [Self::Gm, Self::Ub, Self::L1, Self::L0A, Self::L0B, Self::L0C, Self::Bt, Self::Fb];
    pub const ON_CHIP: [Self; 7] = [Self::Ub, Self::L1, Self::L0A, Self::L0B, Self::L0C, Self::Bt, Self::Fb];

    pub fn name(self) -> &'static str {
        ["GM", "UB", "L1", "L0A", "L0B", "L0C", "BT", "FB"][self as usize]
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Pipe {
    S,
    V,
    M,
    Mte1,
    Mte2,
    Mte3,
    Fix,
}

impl Pipe {
    pub const COUNT: usize = 7;
    pub const ALL: [Self; Self::COUNT] = [Self::S, Self::V, Self::M, Self::Mte1, Self::Mte2, Self::Mte3, Self::Fix];

    pub fn name(self) -> &'static str {
        ["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"][self as usize]
    }
}

impl fmt::Display for Pipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pipes(u8);

impl Pipes {
    pub(crate) const fn of(pipes: &[Pipe]) -> Self {
        match pipes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn contains(self, pipe: Pipe) -> bool {
        self.0 >> pipe as u8 & 1 == 1
    }
}

/// Ascend C's `TPosition`, with its numbering.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Position {
    Gm,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    Co1,
    Co2,
    VecIn,
    VecOut,
    VecCalc,
    Spm,
    Tscm,
    C2Pipe2Gm,
    C2Pipe2Local,
    /// A tensor that was never given memory.
    None,
}

impl Position {
    pub const COUNT: usize = Self::None as usize + 1;
    pub const ALL: [Self; Self::COUNT] = {
        use Position::*;
        [Gm, A1, A2, B1, B2, C1, C2, Co1, Co2, VecIn, VecOut, VecCalc, Spm, Tscm, C2Pipe2Gm, C2Pipe2Local, None]
    };

    pub fn name(self) -> &'static str {
        const NAMES: &str = "GM A1 A2 B1 B2 C1 C2 CO1 CO2 VECIN VECOUT VECCALC SPM TSCM C2PIPE2GM C2PIPE2LOCAL MAX";
        NAMES.split(' ').nth(self as usize).unwrap_or_default()
    }
}
