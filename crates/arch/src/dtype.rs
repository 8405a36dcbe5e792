use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The element type of a tensor.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DType {
    Bool,
    I4,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    /// A struct, or bytes whose type is not known.
    Opaque,
}

impl DType {
    pub const COUNT: usize = Self::Opaque as usize + 1;
    pub const ALL: [Self; Self::COUNT] = {
        use DType::*;
        [Bool, I4, I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64, Opaque]
    };

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::I4 => 4,
            Self::Bool | Self::I8 | Self::U8 | Self::Opaque => 8,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// The bytes that `count` elements touch.
    #[inline]
    pub fn bytes_of(self, count: u64) -> u64 {
        count.saturating_mul(u64::from(self.bits())).div_ceil(8)
    }

    /// The bytes of one element; 1 for `int4b_t`.
    #[inline]
    pub fn size(self) -> u32 {
        self.bits().div_ceil(8)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Where the elements `start..start + count` lie.
    #[inline]
    pub fn byte_range(self, start: usize, count: usize) -> Range<usize> {
        let bits = self.bits() as usize;
        start * bits / 8..((start + count) * bits).div_ceil(8)
    }

    /// The type as a kernel spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I4 => "int4b_t",
            Self::I8 => "int8_t",
            Self::U8 => "uint8_t",
            Self::I16 => "int16_t",
            Self::U16 => "uint16_t",
            Self::I32 => "int32_t",
            Self::U32 => "uint32_t",
            Self::I64 => "int64_t",
            Self::U64 => "uint64_t",
            Self::F16 => "half",
            Self::Bf16 => "bfloat16_t",
            Self::F32 => "float",
            Self::F64 => "double",
            Self::Opaque => "bytes",
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
