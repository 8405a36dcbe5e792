//! The element types of the Atlas A2's instructions.

use crate::DType::{self, Bf16, F16, F32, I4, I8, I16, I32, I64, U8, U16, U32};
use crate::Rounding::{self, Ceil, Floor, Odd, Rint, Round, Trunc};
use crate::{Casts, LaneTypes, Roundings, Types};

const FLOATS: &[DType] = &[F16, F32];
/// All of 16 and of 32 bits.
const WORDS: &[DType] = &[I16, U16, F16, Bf16, I32, U32, F32];
const MATRICES: &[DType] = &[I4, I8, U8, F16, Bf16, I32, U32, F32];

pub const TYPES: Types = Types {
    lanes: LaneTypes::DECLARED,
    compare: &[F16, F32, I32],
    compare_to_register: FLOATS,
    select: FLOATS,
    duplicate: WORDS,
    broadcast_to_blocks: WORDS,
    create_index: &[F32, F16, I32, I16],
    reduce: FLOATS,
    sort: FLOATS,
    pick: WORDS,
    interpolate: &[F16],
    transpose_square: &[I16, U16, F16],
    transpose_blocks: &[I8, U8, I16, U16, F16, I32, U32, F32],
    atomic: &[I8, I16, I32, F16, Bf16, F32],
    copy_nz_to_nd: WORDS,
    fill_matrix: WORDS,
    load_transposed: MATRICES,
    load_image: MATRICES,
    mmad: &[I4, I8, F16, Bf16, F32],
    sparse_mmad: &[I8],
};

const PLAIN: Roundings = Roundings::of(&[Rounding::None]);
const ROUNDED: Roundings = Roundings::of(&[Rint, Floor, Ceil, Round, Trunc]);
const EITHER: Roundings = ROUNDED.and(Rounding::None);

pub const CASTS: Casts = Casts::new(&[
    (I4, F16, PLAIN),
    (I8, F16, PLAIN),
    (U8, F16, PLAIN),
    (I16, F16, EITHER),
    (I16, F32, PLAIN),
    (I32, I16, PLAIN),
    (I32, I64, PLAIN),
    (I32, F16, EITHER.and(Odd)),
    (I32, F32, EITHER),
    (I64, I32, PLAIN),
    (I64, F32, ROUNDED),
    (F16, I4, EITHER),
    (F16, I8, EITHER),
    (F16, U8, EITHER),
    (F16, I16, ROUNDED),
    (F16, I32, ROUNDED),
    (F16, F32, PLAIN),
    (Bf16, I32, ROUNDED),
    (Bf16, F32, PLAIN),
    (F32, I16, ROUNDED),
    (F32, I32, ROUNDED),
    (F32, I64, ROUNDED),
    (F32, F16, EITHER.and(Odd)),
    (F32, Bf16, ROUNDED),
    (F32, F32, ROUNDED),
]);
