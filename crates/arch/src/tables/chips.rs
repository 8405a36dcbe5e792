//! The chips. The first is the default, and those of one architecture stand together.

use super::{dav2002, dav2201, dav3002, kirin};
use crate::Chip;

const B1: Chip = Chip {
    name: "Ascend910B1",
    family: "Ascend910B",
    aliases: &[],
    arch: &dav2201::TABLE,
    cube_cores: 24,
    vector_cores: 48,
    extra_vector_cores: 0,
    clock_mhz: 1850,
    l2_bytes: 192 << 20,
    gm_bytes: 64 << 30,
    gm_gb_per_s: 1800,
    gm_bytes_per_cycle: 32,
    copies_need_peer_access: true,
    assumed: None,
};
const B2: Chip = Chip { name: "Ascend910B2", clock_mhz: 1800, gm_gb_per_s: 1750, ..B1 };
const B3: Chip = Chip { name: "Ascend910B3", cube_cores: 20, vector_cores: 40, ..B2 };
const B4: Chip =
    Chip { name: "Ascend910B4", clock_mhz: 1650, l2_bytes: 96 << 20, gm_bytes: 32 << 30, gm_gb_per_s: 800, ..B3 };
const A3: Chip = Chip {
    family: "Ascend910_93",
    copies_need_peer_access: false,
    assumed: Some("the clock and bandwidth are those of Ascend910B1"),
    ..B1
};
const A3_SMALL: Chip = Chip { cube_cores: 20, vector_cores: 40, ..A3 };

const P310: Chip = Chip {
    name: "Ascend310P3",
    family: "Ascend310P",
    arch: &dav2002::TABLE,
    cube_cores: 8,
    vector_cores: 8,
    extra_vector_cores: 7,
    clock_mhz: 1060,
    l2_bytes: 16 << 20,
    gm_bytes: 24_000_000_000,
    gm_bytes_per_cycle: 17,
    assumed: Some("instructions and timing are those of Ascend910B1"),
    ..B1
};
const B310: Chip = Chip {
    name: "Ascend310B1",
    family: "Ascend310B",
    arch: &dav3002::TABLE,
    cube_cores: 1,
    vector_cores: 1,
    extra_vector_cores: 0,
    clock_mhz: 1224,
    l2_bytes: 4 << 20,
    gm_bytes: 32 << 30,
    ..P310
};
const KIRIN_X90: Chip =
    Chip { name: "KirinX90", family: "KirinX90", arch: &kirin::DAV_3003, gm_bytes_per_cycle: 0, ..B310 };

pub static CHIPS: &[Chip] = &[
    Chip { aliases: &["dav-2201"], ..B1 },
    B2,
    Chip { name: "Ascend910B2C", ..B2 },
    B3,
    B4,
    Chip { name: "Ascend910B4-1", l2_bytes: 168 << 20, ..B4 },
    Chip { name: "Ascend910_9391", aliases: &["ascend910_93"], ..A3 },
    Chip { name: "Ascend910_9392", ..A3 },
    Chip { name: "Ascend910_9381", ..A3 },
    Chip { name: "Ascend910_9382", ..A3 },
    Chip { name: "Ascend910_9372", ..A3_SMALL },
    Chip { name: "Ascend910_9362", l2_bytes: 168 << 20, ..A3_SMALL },
    Chip { name: "Ascend310P1", cube_cores: 10, vector_cores: 10, extra_vector_cores: 8, ..P310 },
    Chip { name: "Ascend310P2", ..P310 },
    Chip { aliases: &["dav-2002", "ascend310p"], ..P310 },
    Chip { name: "Ascend310P4", ..P310 },
    Chip { aliases: &["dav-3002", "ascend310b"], ..B310 },
    Chip { name: "Ascend310B2", ..B310 },
    Chip { name: "Ascend310B3", ..B310 },
    Chip { name: "Ascend310B4", clock_mhz: 500, gm_bytes_per_cycle: 8, ..B310 },
    KIRIN_X90,
    Chip {
        name: "Kirin9020",
        family: "Kirin9020",
        assumed: Some("its facts are not published; the profile of KirinX90 stands in"),
        ..KIRIN_X90
    },
    Chip { name: "Kirin9030", family: "Kirin9030", arch: &kirin::DAV_3113, ..KIRIN_X90 },
];
