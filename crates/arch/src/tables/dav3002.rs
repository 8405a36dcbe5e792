//! The Ascend 310B. It is built as the 310P is, with the Atlas A2's bias table and Fixpipe.

use super::{dav2002, dav2201, resized};
use crate::DType::{Bf16, F16, F32, F64, I4, I8, I16, I32, I64, U8, U32, U64};
use crate::Space::{L1, Ub};
use crate::units::KB;
use crate::{Architecture, HostPlatform, Lacks, LibraryTraits, Roundings};

pub const TABLE: Architecture = Architecture {
    number: 3002,
    aicore: 300,
    tag: "M300",
    folder_numbers: &[30],

    memories: resized(dav2201::TABLE.memories, &[(Ub, 248 * KB), (L1, 1024 * KB)]),
    positions: dav2201::TABLE.positions,
    lacks: Some(&LACKS),

    // The vendor's kernel library skips 16 MB of a workspace, though its host library asks for 2. The host's figure holds here.
    library: LibraryTraits { broadcasts_whole_rows: false, ..dav2002::TABLE.library },
    host: HostPlatform {
        soc_version: 3,
        vector_register_bytes: 256,
        l2_bytes_per_cycle: 256,
        intrinsics: &[
            ("mmad", "s8,s4,f162f32,bf162f32,h322f32,f322f32"),
            ("fix_pipe_l0c2out", "f32,s32,f16"),
            ("fix_pipe_l0c2ub", "f32,s32,f16"),
            ("data_move_l12bt", "u8,s8,f16,u16,s16,f32,s32,u32"),
            ("data_move_out2l1_nd2nz", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"),
        ],
        ..dav2002::TABLE.host
    },
    ..dav2002::TABLE
};

const LACKS: Lacks = Lacks {
    prefixes: &["asc_"],
    calls: "Acos Acosh AddDeqRelu AdjustSoftMaxRes Arange ArithProgression AscendAntiQuant AscendDequant AscendQuant \
        Asin Asinh Atan Atanh BatchNorm BilinearInterpolation Brcb BroadCast Broadcast CastDeq CastDequant Ceil \
        ClampMax ClampMin Concat Cos Cosh CrossCoreWaitFlag CumSum DeepNorm Digamma DropOut Erf Erfc Extract \
        FasterGelu FasterGeluV2 Fmod Frac GeGLU Gelu GetAccVal GetCmpMask GetReduceMaxMinCount \
        GetReduceRepeatMaxMinSpr GetReduceRepeatSumSpr GroupNorm IBWait LayerNorm LayerNormGrad LayerNormGradBeta \
        Lgamma LoadDataWithSparse Log Log10 Log2 LogSoftMax Mean MmadWithSparse Normalize Pad Power ReGlu \
        ReduceAll ReduceAny ReduceMean ReduceProd ReduceXorSum RmsNorm Round SetAtomicMax SetAtomicMin SetCmpMask \
        Sigmoid Sign Silu Sin Sinh SoftmaxFlash SoftmaxFlashV3 Sort Sum SwiGLU Swish SyncAll Tan Tanh TopK \
        TransData Trunc UnPad WaitPreBlock WelfordFinalize WelfordUpdate",
    high_level: "Axpy Exp ReduceMax ReduceMin ReduceSum Select",
    everywhere: &[],
    types: &[
        ("AddRelu AddReluCast SubRelu SubReluCast", &[I16]),
        ("Compare", &[I32]),
        ("DataCopyPad", &[I64, U64, F64]),
        ("Gather GatherMask", &[Bf16]),
        ("LoadData", &[I4]),
        ("SetAtomicAdd", &[I8, Bf16]),
        ("Transpose", &[I8, U8, I32, U32, F32]),
    ],
    casts: &[(I4, F16, Roundings::EMPTY), (F16, I4, Roundings::EMPTY)],
};
