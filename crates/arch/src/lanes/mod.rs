//! What the declaration of a lane operation says.
//!
//! From it follow the overloads in the headers and their `static_assert`s, the check of types at run time, the flow
//! that observers see, and the cost. Only the arithmetic is elsewhere, in `numeric/src/lanes/formulas.rs`.

mod operations;

use self::operations::DECLARATIONS;
pub use self::operations::LaneOp;
use crate::{DType, VectorRate};

#[derive(Clone, Copy)]
pub struct LaneDeclaration {
    pub op: LaneOp,
    pub form: LaneForm,
    /// Ask an architecture's `Types`, which start from these.
    types: LaneTypes,
    pub rate: VectorRate,
    pub flow: LaneFlow,
    /// An integer 0 in one source makes the other count for nothing, which is how kernels clear padding.
    pub zero_absorbs: bool,
    /// The result is the larger, or the smaller, of the sources.
    pub picks_extreme: bool,
    /// The device gives only the first few bits of the result.
    pub is_estimate: bool,
    /// The types in which a repeat may read, as `src1`, what the repeat before it wrote.
    pub forwards: &'static [DType],
    pub spellings: &'static [Spelling],
}

/// What an operation reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneForm {
    Unary,
    /// The second source is a tensor or a scalar.
    Binary,
    /// As `Binary`, and also the destination.
    Fused,
    /// The second source is a number of bits.
    Shift,
}

/// What a bit of the result depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneFlow {
    /// The same lane of each source.
    Lanes,
    /// The same bit of each source.
    Bits,
}

#[derive(Clone, Copy, Debug)]
pub struct LaneTypes {
    /// Each gives results of its own type.
    pub sources: &'static [DType],
    /// From a source's type to another.
    pub conversions: &'static [(DType, DType)],
}

/// The parameters of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    Unary,
    Binary,
    /// As `Binary`, but with a count it takes any type, and counts lanes of 16 bits.
    Logic,
    /// As `Binary`, but the result may also be that of a conversion.
    BinaryMixed,
    /// As `Binary`, but the result is that of a conversion.
    BinaryConverting,
    Scalar,
    /// As `Scalar`, but the result may also be that of a conversion.
    ScalarMixed,
}

/// The names that an operation has with one signature.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub signature: Signature,
    /// In the namespace `AscendC`, on tensors.
    pub calls: &'static [&'static str],
    pub c_api: &'static [&'static str],
    pub intrinsics: &'static [&'static str],
}

impl LaneOp {
    pub const COUNT: usize = DECLARATIONS.len();

    #[inline]
    pub fn declaration(self) -> &'static LaneDeclaration {
        &DECLARATIONS[self as usize]
    }
}

impl LaneDeclaration {
    pub fn all() -> &'static [Self] {
        DECLARATIONS
    }
}

impl LaneTypes {
    pub(crate) const DECLARED: [Self; LaneOp::COUNT] = {
        let (mut all, mut index) = ([DECLARATIONS[0].types; LaneOp::COUNT], 0);
        while index < LaneOp::COUNT {
            assert!(DECLARATIONS[index].op as usize == index, "the declarations are in the order of `LaneOp`");
            all[index] = DECLARATIONS[index].types;
            index += 1;
        }
        all
    };

    #[inline]
    pub fn gives(&self, source: DType, result: DType) -> bool {
        source == result || self.conversions.contains(&(source, result))
    }
}
