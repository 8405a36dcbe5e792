//! One call's worth of output.

use asctwin_arch::{DType, Space};
use half::{bf16, f16};

/// Text is bytes, since string literals come in any encoding.
#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Text(Vec<u8>),
    /// From `cce::printf`, which the device shows apart from the rest.
    CompilerText(Vec<u8>),
    Assertion(Vec<u8>),
    Tensor(TensorDump),
    TimeStamp(TimeStamp),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TensorDump {
    /// The user's label.
    pub desc: u32,
    pub address: u32,
    pub dtype: DType,
    pub space: Space,
    /// Empty for a flat list.
    pub shape: Vec<u32>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeStamp {
    pub id: u32,
    pub cycle: u64,
    pub pc: u64,
    /// The cycle at which the kernel began.
    pub entry: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Integer(i128),
    Float(f64),
}

impl Record {
    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        let contents = match self {
            Self::Text(text) | Self::CompilerText(text) | Self::Assertion(text) => text.len(),
            Self::Tensor(tensor) => tensor.bytes.len(),
            Self::TimeStamp(_) => 0,
        };
        size_of::<Self>() + contents
    }
}

impl Element {
    /// The value in the low bits of `bits`.
    pub fn of(dtype: DType, bits: u64) -> Self {
        let unused = 64 - dtype.bits();
        match dtype {
            DType::F16 => Self::Float(f16::from_bits(bits as u16).into()),
            DType::Bf16 => Self::Float(bf16::from_bits(bits as u16).into()),
            DType::F32 => Self::Float(f32::from_bits(bits as u32).into()),
            DType::F64 => Self::Float(f64::from_bits(bits)),
            DType::I4 | DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
                Self::Integer(((bits << unused) as i64 >> unused).into())
            }
            _ => Self::Integer((bits << unused >> unused).into()),
        }
    }
}

impl TensorDump {
    pub fn count(&self) -> usize {
        self.bytes.len() * 8 / self.dtype.bits() as usize
    }

    pub fn elements(&self) -> impl Iterator<Item = Element> {
        (0..self.count()).map(|index| {
            let first_bit = index * self.dtype.bits() as usize;
            let bytes = &self.bytes[first_bit / 8..][..self.dtype.size() as usize];
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            Element::of(self.dtype, word >> (first_bit % 8))
        })
    }

    /// The element type as the device's tools spell it.
    pub fn dtype_name(&self) -> &'static str {
        match self.dtype {
            DType::F16 => "float16",
            DType::F32 => "float32",
            DType::F64 => "float64",
            DType::I4 => "int4",
            DType::Opaque => "uint8",
            other => other.name().trim_end_matches("_t"),
        }
    }
}
