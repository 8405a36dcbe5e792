//! A or B, and how it divides into the chunks of L1 and the base blocks of L0.

use asctwin_arch::{DType, Space};
use asctwin_machine::Tensor;

use super::kind::{row_elements, square_side};
use super::{MatmulCopyIn, MatrixFormat, ROWS, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// A part of a whole matrix.
    Part(Tensor),
    /// A matrix of one core's shape: in L1, or relayed from UB.
    Dense(Tensor),
    /// The bits of the value of every element.
    Scalar(u32),
}

/// A or B as the engine walks it. Its outer axis is M or N.
#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub side: Side,
    pub dtype: DType,
    pub format: MatrixFormat,
    pub source: Source,
    /// Whether it is stored with a row for each step along K.
    pub k_is_rows: bool,
    /// ND: the elements from row to row. NZ: the rows from one column of fractals to the next.
    pub pitch: u64,
    pub outer: u64,
    pub k: u64,
    pub base_outer: u64,
    pub base_k: u64,
    /// The base blocks along the outer axis that L1 keeps together.
    pub step_outer: u64,
    /// The base blocks that one copy brings to L1, along the outer axis and K.
    pub chunk: (u64, u64),
    /// The chunks that L1 has room for.
    pub chunks: u64,
    pub callback: Option<extern "C" fn(&MatmulCopyIn)>,
    /// Only half of its K is stored.
    pub sparse: bool,
}

impl Input {
    /// An extent along the outer axis and K as rows and columns.
    pub fn stored(&self, outer: u64, k: u64) -> (u64, u64) {
        if self.k_is_rows { (k, outer) } else { (outer, if self.sparse { k.div_ceil(2) } else { k }) }
    }

    /// What its rows are padded to in L1, and its outer axis in L0.
    pub fn row_step(&self) -> u64 {
        if self.k_is_rows { square_side(self.dtype) } else { ROWS }
    }

    /// The rows from one column of fractals to the next, in an NZ matrix of `rows`.
    pub fn nz_pitch(&self, rows: u64) -> u64 {
        rows.next_multiple_of(if self.is_in_l1() { self.row_step() } else { ROWS })
    }

    pub fn tensor(&self) -> Option<Tensor> {
        match self.source {
            Source::Part(tensor) | Source::Dense(tensor) => Some(tensor),
            Source::Scalar(_) => None,
        }
    }

    pub fn is_in_l1(&self) -> bool {
        self.tensor().is_some_and(|tensor| tensor.space == Space::L1)
    }

    /// The length of chunk `index` along the outer axis, and along K.
    pub fn chunk_lengths(&self, index: (u64, u64)) -> (u64, u64) {
        let (outer, k) = (self.chunk.0 * self.base_outer, self.chunk.1 * self.base_k);
        (outer.min(self.outer - index.0 * outer), k.min(self.k - index.1 * k))
    }

    /// The bytes of a chunk in L1.
    pub fn chunk_bytes(&self) -> u64 {
        let (rows, columns) = self.stored(self.chunk.0 * self.base_outer, self.chunk.1 * self.base_k);
        let columns = columns.next_multiple_of(row_elements(self.dtype));
        let bytes = self.dtype.bytes_of(rows.next_multiple_of(self.row_step()).saturating_mul(columns));
        if self.sparse { bytes + bytes / 4 } else { bytes }
    }

    pub fn l1_bytes(&self) -> u64 {
        if self.is_in_l1() { 0 } else { self.chunk_bytes().saturating_mul(self.chunks) }
    }

    /// The bytes of a base block in L0A or L0B.
    pub fn l0_bytes(&self) -> u64 {
        let k = self.base_k.next_multiple_of(if self.k_is_rows { self.row_step() } else { row_elements(self.dtype) });
        self.dtype.bytes_of(self.base_outer.next_multiple_of(self.row_step()) * k)
    }

    pub fn outer_blocks(&self) -> u64 {
        self.outer.div_ceil(self.base_outer)
    }

    /// The length of base block `index` along the outer axis.
    pub fn outer_of(&self, index: u64) -> u64 {
        self.base_outer.min(self.outer - index * self.base_outer)
    }

    pub fn k_blocks(&self) -> u64 {
        self.k.div_ceil(self.base_k)
    }

    pub fn k_of(&self, index: u64) -> u64 {
        self.base_k.min(self.k - index * self.base_k)
    }
}
