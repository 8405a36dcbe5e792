//! A chip is an architecture, with a number of cores, a clock and memory.

use std::fmt;

use crate::tables::CHIPS;
use crate::{Architecture, CoreKind, Costs, Space};

pub struct Chip {
    pub name: &'static str,
    /// The name without the number of the variant.
    pub family: &'static str,
    /// The names of families that mean this chip, as operator projects and `--npu-arch` write them.
    pub(crate) aliases: &'static [&'static str],
    pub arch: &'static Architecture,
    pub cube_cores: u32,
    pub vector_cores: u32,
    /// Vector cores beside the AI Cores, which the host is told of and no launch uses.
    pub extra_vector_cores: u32,
    pub clock_mhz: u32,
    pub l2_bytes: u64,
    pub gm_bytes: u64,
    pub gm_gb_per_s: u32,
    /// For one core, as tiling functions are told.
    pub gm_bytes_per_cycle: u32,
    /// Whether a copy between two devices needs `aclrtDeviceEnablePeerAccess`.
    pub copies_need_peer_access: bool,
    /// What is not published for this chip, and what stands in for it.
    pub assumed: Option<&'static str>,
}

impl Chip {
    pub fn default_chip() -> &'static Self {
        &CHIPS[0]
    }

    pub fn all() -> &'static [Self] {
        CHIPS
    }

    /// Finds a chip by its name or its family's, in any case.
    pub fn named(name: &str) -> Result<&'static Self, UnknownChip> {
        let is_it = |chip: &&Self| chip.aliases.iter().chain([&chip.name]).any(|own| own.eq_ignore_ascii_case(name));
        CHIPS.iter().find(is_it).ok_or_else(|| UnknownChip(name.to_owned()))
    }

    pub fn cores(&self, kind: CoreKind) -> u32 {
        if kind == CoreKind::Cube { self.cube_cores } else { self.vector_cores }
    }

    /// The bytes of an on-chip memory; 0 for global memory, which is bounded by its allocations.
    #[inline]
    pub fn size_of(&self, space: Space) -> u64 {
        self.arch.memory(space).bytes.into()
    }

    pub fn costs(&self) -> Costs {
        (self.arch.costs)(self)
    }
}

impl fmt::Debug for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownChip(pub String);

impl fmt::Display for UnknownChip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known: Vec<_> = CHIPS.iter().map(|chip| chip.name).collect();
        write!(f, "unknown chip `{}`; the known ones are {}", self.0, known.join(", "))
    }
}

impl std::error::Error for UnknownChip {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_in_any_case_and_by_family() {
        assert_eq!(Chip::named("ascend910b3").unwrap().vector_cores, 40);
        assert_eq!(Chip::named("DAV-2002").unwrap().name, "Ascend310P3");
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = Chip::named("Ascend999").unwrap_err().to_string();
        assert!(message.contains("`Ascend999`") && message.contains("Ascend910B4-1"), "{message}");
    }
}
