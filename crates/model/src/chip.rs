//! Chips are data.

use std::fmt;

use crate::{CoreKind, Lacks, Space, lacking};

const KB: u32 = 1024;

/// The start of a workspace, which belongs to the vendor's libraries.
pub const SYSTEM_WORKSPACE_BYTES: u32 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Chip {
    pub name: &'static str,
    /// The value of `__NPU_ARCH__`.
    pub npu_arch: u32,
    /// The value of `__CCE_AICORE__`.
    pub aicore: u32,
    /// The `X` of the macro `__DAV_X__`.
    pub tag: &'static str,
    /// Whether cube and vector work run on separate cores.
    pub split_cores: bool,
    pub cube_cores: u32,
    pub vector_cores: u32,
    /// Vector cores beside the AI Cores, which the host is told of and no launch uses.
    pub extra_vector_cores: u32,
    pub gm_bytes: u64,
    /// Bytes of each memory in the order of `Space::ON_CHIP`.
    sizes: [u32; 7],
    pub clock_mhz: u32,
    pub l2_mb: u32,
    pub gm_gb_per_s: u32,
    /// The calls and types of the 910B that this chip does not have.
    pub lacks: Option<&'static Lacks>,
    /// What is not published for this chip, and what stands in for it.
    pub assumed: Option<&'static str>,
}

const B1: Chip = Chip {
    name: "Ascend910B1",
    npu_arch: 2201,
    aicore: 220,
    tag: "C220",
    split_cores: true,
    cube_cores: 24,
    vector_cores: 48,
    extra_vector_cores: 0,
    gm_bytes: 64 << 30,
    sizes: [192 * KB, 512 * KB, 64 * KB, 64 * KB, 128 * KB, KB, 2 * KB],
    clock_mhz: 1850,
    l2_mb: 192,
    gm_gb_per_s: 1800,
    lacks: None,
    assumed: None,
};
const B2: Chip = Chip { name: "Ascend910B2", clock_mhz: 1800, gm_gb_per_s: 1750, ..B1 };
const B3: Chip = Chip { name: "Ascend910B3", cube_cores: 20, vector_cores: 40, ..B2 };
const B4: Chip = Chip { name: "Ascend910B4", clock_mhz: 1650, gm_bytes: 32 << 30, l2_mb: 96, gm_gb_per_s: 800, ..B3 };
const A3: Chip = Chip { assumed: Some("the clock and bandwidth are those of Ascend910B1"), ..B1 };
const A3_SMALL: Chip = Chip { cube_cores: 20, vector_cores: 40, ..A3 };

const P310: Chip = Chip {
    name: "Ascend310P3",
    npu_arch: 2002,
    aicore: 200,
    tag: "M200",
    split_cores: false,
    cube_cores: 8,
    vector_cores: 8,
    extra_vector_cores: 7,
    gm_bytes: 24_000_000_000,
    l2_mb: 16,
    sizes: [256 * KB, 1024 * KB, 64 * KB, 64 * KB, 256 * KB, KB, 2 * KB],
    clock_mhz: 1060,
    lacks: Some(&lacking::P310),
    assumed: Some("instructions and timing are those of Ascend910B1"),
    ..B1
};
const B310: Chip = Chip {
    name: "Ascend310B1",
    npu_arch: 3002,
    aicore: 300,
    tag: "M300",
    cube_cores: 1,
    vector_cores: 1,
    extra_vector_cores: 0,
    gm_bytes: 32 << 30,
    l2_mb: 4,
    sizes: [248 * KB, 1024 * KB, 64 * KB, 64 * KB, 128 * KB, KB, 2 * KB],
    clock_mhz: 1224,
    lacks: Some(&lacking::B310),
    assumed: Some("instructions and timing are those of Ascend910B1"),
    ..P310
};
const KIRIN_X90: Chip = Chip {
    name: "KirinX90",
    npu_arch: 3003,
    tag: "L300",
    lacks: None,
    sizes: [118 * KB, 1024 * KB, 64 * KB, 64 * KB, 128 * KB, KB, 2 * KB],
    ..B310
};

static CHIPS: &[Chip] = &[
    B1,
    B2,
    Chip { name: "Ascend910B2C", ..B2 },
    B3,
    B4,
    Chip { name: "Ascend910B4-1", l2_mb: 168, ..B4 },
    Chip { name: "Ascend910_9391", ..A3 },
    Chip { name: "Ascend910_9392", ..A3 },
    Chip { name: "Ascend910_9381", ..A3 },
    Chip { name: "Ascend910_9382", ..A3 },
    Chip { name: "Ascend910_9372", ..A3_SMALL },
    Chip { name: "Ascend910_9362", l2_mb: 168, ..A3_SMALL },
    Chip { name: "Ascend310P1", cube_cores: 10, vector_cores: 10, extra_vector_cores: 8, ..P310 },
    Chip { name: "Ascend310P2", ..P310 },
    P310,
    Chip { name: "Ascend310P4", ..P310 },
    B310,
    Chip { name: "Ascend310B2", ..B310 },
    Chip { name: "Ascend310B3", ..B310 },
    Chip { name: "Ascend310B4", clock_mhz: 500, ..B310 },
    KIRIN_X90,
    Chip {
        name: "Kirin9030",
        npu_arch: 3113,
        aicore: 311,
        tag: "L311",
        sizes: [118 * KB, 512 * KB, 64 * KB, 64 * KB, 64 * KB, KB, 2 * KB],
        ..KIRIN_X90
    },
    Chip {
        name: "Kirin9020",
        assumed: Some("its facts are not published; the profile of KirinX90 stands in"),
        ..KIRIN_X90
    },
];

/// Family names, as operator projects and `--npu-arch` write them.
const FAMILIES: &[(&str, &str)] = &[
    ("dav-2201", "Ascend910B1"),
    ("dav-2002", "Ascend310P3"),
    ("dav-3002", "Ascend310B1"),
    ("ascend910_93", "Ascend910_9391"),
    ("ascend310p", "Ascend310P3"),
    ("ascend310b", "Ascend310B1"),
];

impl Chip {
    pub fn default_chip() -> &'static Self {
        &CHIPS[0]
    }

    pub fn all() -> &'static [Self] {
        CHIPS
    }

    /// Finds a chip by its name or its family's, in any case.
    pub fn named(name: &str) -> Result<&'static Self, UnknownChip> {
        let family = FAMILIES.iter().find(|(family, _)| family.eq_ignore_ascii_case(name));
        let wanted = family.map_or(name, |(_, chip)| chip);
        CHIPS.iter().find(|chip| chip.name.eq_ignore_ascii_case(wanted)).ok_or_else(|| UnknownChip(name.to_owned()))
    }

    pub fn cores(&self, kind: CoreKind) -> u32 {
        if kind == CoreKind::Cube { self.cube_cores } else { self.vector_cores }
    }

    /// The name without the number of the variant.
    pub fn family(&self) -> &'static str {
        let families = ["Ascend910_93", "Ascend910B", "Ascend310P", "Ascend310B"];
        families.into_iter().find(|family| self.name.starts_with(family)).unwrap_or(self.name)
    }

    /// The bytes of an on-chip memory; 0 for global memory, which is bounded by its allocations.
    pub fn size_of(&self, space: Space) -> u64 {
        if space == Space::Gm { 0 } else { u64::from(self.sizes[space as usize - 1]) }
    }

    /// What a kernel is told that it has. The top of UB and of L1 carries messages between cube and vector cores.
    pub fn usable_size_of(&self, space: Space) -> u64 {
        const MESSAGE_BYTES: u64 = 256;
        let carries_messages = self.split_cores && matches!(space, Space::Ub | Space::L1);
        self.size_of(space) - if carries_messages { MESSAGE_BYTES } else { 0 }
    }

    /// The macros that the device's compiler defines when it compiles for one kind of core.
    pub fn macros(&self, pass: CoreKind) -> Vec<(String, String)> {
        let mut macros = vec![
            ("__CCE__".to_owned(), "1".to_owned()),
            ("__NPU_ARCH__".to_owned(), self.npu_arch.to_string()),
            ("__CCE_AICORE__".to_owned(), self.aicore.to_string()),
            (format!("__DAV_{}__", self.tag), "1".to_owned()),
        ];
        if self.split_cores {
            let unit = if pass == CoreKind::Cube { "CUBE" } else { "VEC" };
            macros.push((format!("__DAV_{unit}__"), "1".to_owned()));
            macros.push((format!("__DAV_{}_{unit}__", self.tag), "1".to_owned()));
        }
        macros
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
        assert_eq!(Chip::named("dav-2002").unwrap().size_of(Space::Ub), 256 * 1024);
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = Chip::named("Ascend999").unwrap_err().to_string();
        assert!(message.contains("`Ascend999`") && message.contains("Ascend910B4-1"), "{message}");
    }
}
