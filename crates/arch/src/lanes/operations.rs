//! The lane operations.

use super::LaneForm::{self, Binary, Fused, Shift, Unary};
use super::{LaneDeclaration, LaneFlow, LaneTypes, Signature, Spelling};
use crate::DType::{self, F16, F32, I8, I16, I32, U8, U16, U32};
use crate::VectorRate::{self, Transcendental};

/// A function of `a`, for some also of `b`, and for some also of what the destination holds.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneOp {
    Abs,
    Exp,
    Ln,
    Reciprocal,
    Rsqrt,
    Sqrt,
    Relu,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    And,
    Or,
    ShiftLeft,
    ShiftRight,
    /// Adds the last bit that was shifted out.
    ShiftRightRounded,
    LeakyRelu,
    AddRelu,
    SubRelu,
    /// `a * b + dst`.
    MulAddDst,
    /// `a * dst + b`.
    FusedMulAdd,
    FusedMulAddRelu,
}

const FLOATS: &[DType] = &[F16, F32];
const NUMBERS: &[DType] = &[F16, F32, I16, I32];
const HALF_WORDS: &[DType] = &[I16, U16];
const INTEGERS: &[DType] = &[I16, U16, I32, U32];
const FORWARDED: &[DType] = &[F16, F32, I32];
const NARROWING: &[(DType, DType)] = &[(F32, F16), (F16, I8), (I16, I8)];

/// The names are those of Ascend C, of the C API, and of the compiler's intrinsics.
#[rustfmt::skip]
pub const DECLARATIONS: &[LaneDeclaration] = &[
    declare(LaneOp::Abs, Unary, FLOATS).spelt(&[names(Signature::Unary, &["Abs"], &["asc_abs"], &["vabs"])]),
    declare(LaneOp::Exp, Unary, FLOATS).at(Transcendental)
        .spelt(&[names(Signature::Unary, &["Exp"], &["asc_exp"], &["vexp"])]),
    declare(LaneOp::Ln, Unary, FLOATS).at(Transcendental)
        .spelt(&[names(Signature::Unary, &["Ln"], &["asc_log"], &["vln"])]),
    declare(LaneOp::Reciprocal, Unary, FLOATS).estimated()
        .spelt(&[names(Signature::Unary, &["Reciprocal"], &["asc_rcp"], &["vrec"])]),
    declare(LaneOp::Rsqrt, Unary, FLOATS).estimated().spelt(&[names(Signature::Unary, &["Rsqrt"], &["asc_rsqrt"], &["vrsqrt"])]),
    declare(LaneOp::Sqrt, Unary, FLOATS).at(Transcendental)
        .spelt(&[names(Signature::Unary, &["Sqrt"], &["asc_sqrt"], &["vsqrt"])]),
    declare(LaneOp::Relu, Unary, &[F16, F32, I32])
        .spelt(&[names(Signature::Unary, &["Relu"], &["asc_relu"], &["vrelu"])]),
    declare(LaneOp::Not, Unary, HALF_WORDS).on_bits()
        .spelt(&[names(Signature::Unary, &["Not"], &["asc_not"], &["vnot"])]),

    declare(LaneOp::Add, Binary, NUMBERS).forwarding(FORWARDED).spelt(&[
        names(Signature::Binary, &["Add"], &["asc_add"], &["vadd"]),
        names(Signature::Scalar, &["Adds"], &["asc_add_scalar"], &["vadds"]),
    ]),
    declare(LaneOp::Sub, Binary, NUMBERS).forwarding(FORWARDED)
        .spelt(&[names(Signature::Binary, &["Sub"], &["asc_sub"], &["vsub"])]),
    declare(LaneOp::Mul, Binary, NUMBERS).converting(&[(F16, I8), (F16, U8)]).forwarding(FORWARDED).absorbed_by_zero()
        .spelt(&[
            names(Signature::Binary, &["Mul"], &["asc_mul"], &["vmul"]),
            names(Signature::Scalar, &["Muls"], &["asc_mul_scalar"], &["vmuls"]),
            names(Signature::BinaryConverting, &["MulCast"], &["asc_mul_cast_half2int8", "asc_mul_cast_half2uint8"],
                &["vmulconv_f162s8", "vmulconv_f162u8"]),
        ]),
    declare(LaneOp::Div, Binary, FLOATS).at(Transcendental)
        .spelt(&[names(Signature::Binary, &["Div"], &["asc_div"], &["vdiv"])]),
    declare(LaneOp::Max, Binary, NUMBERS).forwarding(FORWARDED).picking_extreme().spelt(&[
        names(Signature::Binary, &["Max"], &["asc_max"], &["vmax"]),
        names(Signature::Scalar, &["Maxs"], &["asc_max_scalar"], &["vmaxs"]),
    ]),
    declare(LaneOp::Min, Binary, NUMBERS).forwarding(FORWARDED).picking_extreme().spelt(&[
        names(Signature::Binary, &["Min"], &["asc_min"], &["vmin"]),
        names(Signature::Scalar, &["Mins"], &["asc_min_scalar"], &["vmins"]),
    ]),

    declare(LaneOp::And, Binary, HALF_WORDS).on_bits().absorbed_by_zero()
        .spelt(&[names(Signature::Logic, &["And"], &["asc_and"], &["vand"])]),
    declare(LaneOp::Or, Binary, HALF_WORDS).on_bits().spelt(&[names(Signature::Logic, &["Or"], &["asc_or"], &["vor"])]),
    declare(LaneOp::ShiftLeft, Shift, INTEGERS)
        .spelt(&[names(Signature::Scalar, &["ShiftLeft"], &["asc_shiftleft"], &["vshl"])]),
    declare(LaneOp::ShiftRight, Shift, INTEGERS)
        .spelt(&[names(Signature::Scalar, &["ShiftRight"], &["asc_shiftright"], &["vshr"])]),
    // `ShiftRight` and `vshr` ask for it with one more argument.
    declare(LaneOp::ShiftRightRounded, Shift, INTEGERS)
        .spelt(&[names(Signature::Scalar, &[], &["asc_shiftright_round"], &[])]),

    declare(LaneOp::LeakyRelu, Binary, FLOATS)
        .spelt(&[names(Signature::Scalar, &["LeakyRelu"], &["asc_leakyrelu"], &["vlrelu"])]),
    declare(LaneOp::AddRelu, Binary, &[F16, F32, I16]).converting(NARROWING).forwarding(FLOATS).spelt(&[
        names(Signature::Binary, &["AddRelu"], &["asc_add_relu"], &["vaddrelu"]),
        names(Signature::BinaryConverting, &["AddReluCast"], &[],
            &["vaddreluconv_f162s8", "vaddreluconv_f322f16", "vaddreluconv_s162s8"]),
    ]),
    declare(LaneOp::SubRelu, Binary, &[F16, F32, I16]).converting(NARROWING).forwarding(FLOATS).spelt(&[
        names(Signature::Binary, &["SubRelu"], &["asc_sub_relu"], &["vsubrelu"]),
        names(Signature::BinaryConverting, &["SubReluCast"], &[],
            &["vsubreluconv_f162s8", "vsubreluconv_f322f16", "vsubreluconv_s162s8"]),
    ]),

    declare(LaneOp::MulAddDst, Fused, FLOATS).converting(&[(F16, F32)]).spelt(&[
        names(Signature::BinaryMixed, &["MulAddDst"], &["asc_fma"], &["vmla"]),
        names(Signature::ScalarMixed, &["Axpy"], &["asc_axpy"], &["vaxpy"]),
    ]),
    declare(LaneOp::FusedMulAdd, Fused, FLOATS)
        .spelt(&[names(Signature::Binary, &["FusedMulAdd"], &["asc_mul_add"], &["vmadd"])]),
    declare(LaneOp::FusedMulAddRelu, Fused, FLOATS)
        .spelt(&[names(Signature::Binary, &["FusedMulAddRelu", "MulAddRelu"], &["asc_mul_add_relu"], &["vmaddrelu"])]),
];

type Names = &'static [&'static str];

const fn names(signature: Signature, calls: Names, c_api: Names, intrinsics: Names) -> Spelling {
    Spelling { signature, calls, c_api, intrinsics }
}

const fn declare(op: LaneOp, form: LaneForm, sources: &'static [DType]) -> LaneDeclaration {
    LaneDeclaration {
        op,
        form,
        types: LaneTypes { sources, conversions: &[] },
        rate: VectorRate::Full,
        flow: LaneFlow::Lanes,
        zero_absorbs: false,
        picks_extreme: false,
        is_estimate: false,
        forwards: &[],
        spellings: &[],
    }
}

impl LaneDeclaration {
    const fn converting(self, conversions: &'static [(DType, DType)]) -> Self {
        Self { types: LaneTypes { conversions, ..self.types }, ..self }
    }

    const fn at(self, rate: VectorRate) -> Self {
        Self { rate, ..self }
    }

    const fn on_bits(self) -> Self {
        Self { flow: LaneFlow::Bits, ..self }
    }

    const fn absorbed_by_zero(self) -> Self {
        Self { zero_absorbs: true, ..self }
    }

    const fn picking_extreme(self) -> Self {
        Self { picks_extreme: true, ..self }
    }

    const fn estimated(self) -> Self {
        Self { is_estimate: true, ..self }
    }

    const fn forwarding(self, forwards: &'static [DType]) -> Self {
        Self { forwards, ..self }
    }

    const fn spelt(self, spellings: &'static [Spelling]) -> Self {
        Self { spellings, ..self }
    }
}
