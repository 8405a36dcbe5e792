//! The device's dump files: a header, then records of a tag, a length and a value, all little-endian.
//!
//! The FIFO form has a file for each core, and is the one that we write. The older form has all cores in one file, each
//! in a block of its own. The magic number in the header is the format's version.

mod read;
mod write;

use asctwin_arch::{DType, Space};

pub use self::read::{CoreDump, Form, read};
pub use self::write::{encode, header};

const FIFO_MAGIC: u16 = 0xae86;
const FIFO_HEADER_BYTES: usize = 56;
const SHAPE_SLOTS: usize = 8;

mod tag {
    pub const TEXT: u32 = 1;
    pub const TENSOR: u32 = 2;
    pub const SHAPE: u32 = 3;
    pub const ASSERTION: u32 = 4;
    pub const TIME_STAMP: u32 = 6;
}

const DTYPES: [(u32, DType); 14] = [
    (0, DType::F32),
    (1, DType::F16),
    (2, DType::I8),
    (3, DType::I32),
    (4, DType::U8),
    (6, DType::I16),
    (7, DType::U16),
    (8, DType::U32),
    (9, DType::I64),
    (10, DType::U64),
    (11, DType::F64),
    (12, DType::Bool),
    (27, DType::Bf16),
    (29, DType::I4),
];

/// In the order of their numbers.
const POSITIONS: [Space; 8] =
    [Space::Gm, Space::Ub, Space::L1, Space::L0A, Space::L0B, Space::L0C, Space::Bt, Space::Fb];
