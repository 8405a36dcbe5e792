//! The cores that a launch runs on.

use std::fmt;

use asctwin_arch::CoreKind;
use serde::{Deserialize, Serialize};

/// A physical core, such as `aiv6`. Cube cores sort first: this is the order of output and of atomic stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CoreId {
    pub kind: CoreKind,
    pub index: u16,
}

impl CoreId {
    /// The cores that `aiv3` or `aic0-7` names.
    pub fn range(text: &str) -> Result<Vec<Self>, &'static str> {
        let parse = || {
            let text = text.trim().to_ascii_lowercase();
            let (prefix, numbers) = text.split_at_checked(3)?;
            let kind = [CoreKind::Cube, CoreKind::Vector].into_iter().find(|kind| kind.prefix() == prefix)?;
            let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
            let indices = first.parse().ok()?..=last.trim_start_matches(prefix).parse().ok()?;
            (!indices.is_empty()).then(|| indices.map(|index| Self { kind, index }).collect())
        };
        parse().ok_or("name cores as aiv3, aic0 or aiv0-7")
    }
}

impl fmt::Display for CoreId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind.prefix(), self.index)
    }
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum KernelType {
    AivOnly,
    AicOnly,
    MixAiv10,
    MixAic10,
    MixAic11,
    MixAic12,
}

impl KernelType {
    /// How many cores of a kind run each block.
    pub fn cores_per_block(self, kind: CoreKind) -> u32 {
        let (cube, vector) = match self {
            Self::AivOnly | Self::MixAiv10 => (0, 1),
            Self::AicOnly | Self::MixAic10 => (1, 0),
            Self::MixAic11 => (1, 1),
            Self::MixAic12 => (1, 2),
        };
        if kind == CoreKind::Cube { cube } else { vector }
    }
}
