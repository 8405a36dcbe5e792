//! The rounding modes of conversions.

use std::fmt;

/// In the order of `RoundMode`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// As `Rint`, where anything is lost.
    None,
    Rint,
    Floor,
    Ceil,
    /// To the nearest, ties away from zero.
    Round,
    Trunc,
    /// Towards zero, and the last bit set if anything was lost.
    Odd,
    /// For `hifloat8_t` only, which no modelled chip has.
    Hybrid,
}

impl Rounding {
    pub const ALL: [Self; 8] =
        [Self::None, Self::Rint, Self::Floor, Self::Ceil, Self::Round, Self::Trunc, Self::Odd, Self::Hybrid];

    pub fn name(self) -> &'static str {
        ["CAST_NONE", "CAST_RINT", "CAST_FLOOR", "CAST_CEIL", "CAST_ROUND", "CAST_TRUNC", "CAST_ODD", "CAST_HYBRID"]
            [self as usize]
    }

    #[inline(always)]
    pub fn is_nearest_even(self) -> bool {
        matches!(self, Self::None | Self::Rint | Self::Hybrid)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roundings(u8);

impl Roundings {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) const fn of(modes: &[Rounding]) -> Self {
        match modes {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self::of(rest).and(*first),
        }
    }

    pub(crate) const fn and(self, mode: Rounding) -> Self {
        Self(self.0 | 1 << mode as u8)
    }

    #[inline]
    pub fn contains(self, mode: Rounding) -> bool {
        self.0 >> mode as u8 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl fmt::Display for Roundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Rounding::ALL.into_iter().filter(|&mode| self.contains(mode)).map(Rounding::name).collect();
        f.write_str(&names.join(", "))
    }
}
