//! The Atlas A2 and A3. An AI Core is a cube core and two vector cores, which share only global memory.

mod timing;
mod types;

pub use self::timing::FULL_RATE;
use super::with_positions;
use crate::Pipe::{Fix, M, Mte1, Mte2, Mte3, S, V};
use crate::Space::{Bt, Fb, Gm, L0A, L0B, L0C, L1, Ub};
use crate::units::{KB, MB};
use crate::{Architecture, Banks, Between, CoreDesign, HostPlatform, LibraryTraits, MemoryDesign, Pipes, Position};

const fn with_message(memory: MemoryDesign) -> MemoryDesign {
    MemoryDesign { message_bytes: 128, withheld_bytes: 256, ..memory }
}

pub const TABLE: Architecture = Architecture {
    number: 2201,
    aicore: 220,
    tag: "C220",
    // Older releases of the vendor's libraries call it `arch32`.
    folder_numbers: &[22, 32],

    vector_core: CoreDesign {
        pipes: Pipes::of(&[S, V, Mte2, Mte3]),
        memories: &[Ub],
        per_ai_core: 2,
        macros: &["__DAV_VEC__", "__DAV_C220_VEC__"],
    },
    cube_core: Some(CoreDesign {
        pipes: Pipes::of(&[S, M, Mte1, Mte2, Mte3, Fix]),
        memories: &[L1, L0A, L0B, L0C, Bt, Fb],
        per_ai_core: 1,
        macros: &["__DAV_CUBE__", "__DAV_C220_CUBE__"],
    }),
    memories: super::memories(&[
        (Ub, with_message(MemoryDesign::new(192 * KB, 32))),
        (L1, with_message(MemoryDesign::new(512 * KB, 32))),
        (L0A, MemoryDesign::new(64 * KB, 512)),
        (L0B, MemoryDesign::new(64 * KB, 512)),
        (L0C, MemoryDesign::new(128 * KB, 64).for_some(1024)),
        (Bt, MemoryDesign::new(KB, 64).for_some(128)),
        (Fb, MemoryDesign::new(2 * KB, 64).for_some(128)),
    ]),
    positions: with_positions(
        [Ub; Position::COUNT],
        &[
            (Position::Gm, Gm),
            (Position::A1, L1),
            (Position::A2, L0A),
            (Position::B1, L1),
            (Position::B2, L0B),
            (Position::C1, L1),
            (Position::C2, Bt),
            (Position::Co1, L0C),
            (Position::Co2, Gm),
            (Position::Spm, Gm),
            (Position::Tscm, L1),
            (Position::C2Pipe2Gm, Fb),
            (Position::C2Pipe2Local, Fb),
        ],
    ),
    ub_banks: Banks { groups: 16, blocks_per_bank: 128 },
    routes: timing::ROUTES,
    queue_pipes: Between::new(&[
        (Gm, Ub, (Mte2, V)),
        (Gm, L1, (Mte2, Mte1)),
        (Gm, L0A, (Mte2, M)),
        (Gm, L0B, (Mte2, M)),
        (Ub, Gm, (V, Mte3)),
        (Ub, Ub, (Mte2, Mte3)),
        (Ub, L1, (Mte3, Mte1)),
        (L1, L0A, (Mte1, M)),
        (L1, L0B, (Mte1, M)),
        (L1, Bt, (Mte1, M)),
        (L1, Fb, (Mte1, Fix)),
        (L0C, Gm, (M, Fix)),
        (L0C, Ub, (M, Fix)),
        (L0C, L1, (M, Fix)),
    ]),

    types: types::TYPES,
    casts: types::CASTS,
    lacks: None,
    skips_empty_copies: true,
    ignores_foreign_options: true,

    library: LibraryTraits {
        system_workspace_bytes: 16 * MB,
        reserved_scratch_bytes: 8 * KB,
        broadcasts_whole_rows: false,
        converts_formats: true,
        unpads_through_scratch: false,
        multiplies_mixed_types: false,
    },
    host: HostPlatform {
        soc_version: 1,
        library_workspace_bytes: 16 * MB,
        group_workspace_bytes: Some(MB),
        vector_register_bytes: 0,
        l2_bytes_per_cycle: 110,
        intrinsics: &[
            ("mmad", "u8,s8,u8s8,f162f16,f162f32,h322f32,f322f32"),
            ("fix_pipe_l0c2out", "f32,s32,f16"),
            ("data_move_l12bt", "u8,s8,f16,u16,s16,f32,s32,u32"),
            ("data_move_out2l1_nd2nz", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"),
        ],
    },
    costs: timing::costs,
};
