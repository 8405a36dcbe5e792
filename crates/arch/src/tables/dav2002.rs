//! The Ascend 310P, whose cores do both kinds of work. Its instructions run, and cost, as the Atlas A2's do.

use super::{dav2201, resized, with_positions};
use crate::DType::{Bf16, F16, F32, I4, I8, I16, I32, I64, U8, U32};
use crate::Pipe::{Fix, M, Mte1, Mte2, Mte3, S, V};
use crate::Space::{L0C, L1, Ub};
use crate::units::{KB, MB};
use crate::{
    Architecture, CoreDesign, HostPlatform, Lacks, LibraryTraits, Mover, Pipes, Position, Rounding, Roundings, Route,
    Space,
};

const THROUGH_VECTOR_UNIT: Route = Route { mover: Mover::Unmodelled, pipe: V, bytes_per_cycle: dav2201::FULL_RATE };

pub const TABLE: Architecture = Architecture {
    number: 2002,
    aicore: 200,
    tag: "M200",
    folder_numbers: &[20],

    vector_core: CoreDesign {
        pipes: Pipes::of(&[S, V, M, Mte1, Mte2, Mte3, Fix]),
        memories: &Space::ON_CHIP,
        per_ai_core: 1,
        macros: &[],
    },
    cube_core: None,
    memories: resized(dav2201::TABLE.memories, &[(Ub, 256 * KB), (L1, 1024 * KB), (L0C, 256 * KB)]),
    positions: with_positions(
        dav2201::TABLE.positions,
        &[(Position::C1, Ub), (Position::C2, L0C), (Position::Co2, Ub), (Position::Spm, L1)],
    ),
    routes: dav2201::TABLE.routes.and(&[(L0C, Ub, THROUGH_VECTOR_UNIT), (Ub, L0C, THROUGH_VECTOR_UNIT)]),

    lacks: Some(&LACKS),
    skips_empty_copies: false,
    ignores_foreign_options: false,

    library: LibraryTraits {
        system_workspace_bytes: 2 * MB,
        broadcasts_whole_rows: true,
        converts_formats: false,
        unpads_through_scratch: true,
        multiplies_mixed_types: true,
        ..dav2201::TABLE.library
    },
    host: HostPlatform {
        soc_version: 2,
        library_workspace_bytes: 2 * MB,
        group_workspace_bytes: None,
        vector_register_bytes: 0,
        l2_bytes_per_cycle: 114,
        intrinsics: &[("mmad", "u8,s8,s4,u8s8,f162f16,f162f32")],
    },
    ..dav2201::TABLE
};

const NO_RINT: Roundings =
    Roundings::of(&[Rounding::None, Rounding::Floor, Rounding::Ceil, Rounding::Round, Rounding::Trunc]);

const LACKS: Lacks = Lacks {
    prefixes: &["asc_"],
    calls: "Copy CrossCoreWaitFlag DataCopyPad Gatherb GetAccVal GetReduceRepeatSumSpr GroupNorm LoadDataWithSparse \
        LoadDataWithTranspose MmadWithSparse ReduceAll ReduceAny ReduceMean ReduceProd SetAtomicMax SetAtomicMin \
        ShiftLeft ShiftRight SoftmaxFlashV3 Sort32 TransData",
    high_level: "Exp ReduceMax ReduceMin ReduceSum",
    everywhere: &[Bf16],
    types: &[
        ("AscendAntiQuant", &[I4]),
        ("CastDeq CastDequant", &[F16, I32]),
        ("Compare Compares CompareScalar", &[I32]),
        ("LoadData", &[F32, I32, U32]),
        ("SetAtomicAdd", &[I8, I32]),
    ],
    // The manual gives float to int64_t, where the library has float to int32_t.
    casts: &[
        (I4, F16, Roundings::EMPTY),
        (I16, F16, Roundings::of(&[Rounding::None])),
        (I16, F32, Roundings::EMPTY),
        (F16, I4, Roundings::of(&[Rounding::None])),
        (F16, I8, NO_RINT),
        (F16, U8, NO_RINT),
        (F16, I16, Roundings::of(&[Rounding::Rint])),
        (I32, F32, Roundings::of(&[Rounding::None])),
        (I32, I64, Roundings::EMPTY),
        (F32, F16, Roundings::of(&[Rounding::None, Rounding::Odd])),
        (F32, I16, Roundings::EMPTY),
        (F32, F32, Roundings::EMPTY),
        (F32, I64, Roundings::EMPTY),
        (I64, I32, Roundings::EMPTY),
        (I64, F32, Roundings::EMPTY),
    ],
};
