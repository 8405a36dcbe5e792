//! The Kirin chips, of which the manual gives little but the sizes. They are taken to be built as the 310B is.

use super::{dav2002, dav3002, resized};
use crate::Space::{L0C, L1, Ub};
use crate::units::KB;
use crate::{Architecture, HostPlatform, LibraryTraits};

pub const DAV_3003: Architecture = Architecture {
    number: 3003,
    tag: "L300",
    memories: resized(dav3002::TABLE.memories, &[(Ub, 118 * KB)]),
    lacks: None,
    library: LibraryTraits { system_workspace_bytes: 0, ..dav3002::TABLE.library },
    host: HostPlatform { soc_version: 20, l2_bytes_per_cycle: 0, ..dav2002::TABLE.host },
    ..dav3002::TABLE
};

pub const DAV_3113: Architecture = Architecture {
    number: 3113,
    aicore: 311,
    tag: "L311",
    folder_numbers: &[31],
    memories: resized(DAV_3003.memories, &[(L1, 512 * KB), (L0C, 64 * KB)]),
    host: HostPlatform { soc_version: 21, ..DAV_3003.host },
    ..DAV_3003
};
