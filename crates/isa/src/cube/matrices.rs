//! Which matrix lies where in the cube core's memories, so that a dump can show rows and columns.

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Tensor};
use asctwin_model::Span;

use super::{FRACTAL_BYTES, FRACTAL_ROWS, ROW_BYTES, SUM_ROW_BYTES};
use crate::cube::CubeRegisters;

/// A kernel that builds a matrix row by row must not make every later instruction slow.
const MOST_KNOWN: usize = 16;

/// A matrix as lines that are cut into pieces: its rows or, in L0B, its columns. Strides are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fractals {
    pub lines: u64,
    pub line_bits: u64,
    pub line_stride: u64,
    /// From 16 lines to the next 16.
    pub group_stride: u64,
    pub piece_bytes: u64,
    pub piece_stride: u64,
}

impl Fractals {
    /// Columns of fractals, each `height` lines high, as in L1, L0B and L0C.
    pub fn by_columns(lines: u64, line_bits: u64, piece_bytes: u64, height: u64) -> Self {
        let (group_stride, piece_stride) = (FRACTAL_ROWS * piece_bytes, height * piece_bytes);
        Self { lines, line_bits, line_stride: piece_bytes, group_stride, piece_bytes, piece_stride }
    }

    /// Rows of fractals, each `width` fractals wide, as in L0A.
    pub fn by_rows(lines: u64, line_bits: u64, width: u64) -> Self {
        Self { group_stride: width * FRACTAL_BYTES, ..Self::by_columns(lines, line_bits, ROW_BYTES, FRACTAL_ROWS) }
    }

    /// The usual layout of a memory, with no room between the fractals.
    fn usual(space: Space, lines: u64, line_bits: u64) -> Self {
        let height = lines.next_multiple_of(FRACTAL_ROWS);
        match space {
            Space::L0A => Self::by_rows(lines, line_bits, line_bits.div_ceil(ROW_BYTES * 8)),
            Space::L0C => Self::by_columns(lines, line_bits, SUM_ROW_BYTES, height),
            _ => Self::by_columns(lines, line_bits, ROW_BYTES, height),
        }
    }

    fn offset(&self, line: u64, byte: u64) -> u64 {
        let start = line / FRACTAL_ROWS * self.group_stride + line % FRACTAL_ROWS * self.line_stride;
        start + byte / self.piece_bytes * self.piece_stride + byte % self.piece_bytes
    }

    fn span(&self, start: u64) -> Span {
        Span::at(start, self.offset(self.lines - 1, self.line_bits.div_ceil(8) - 1) + 1)
    }
}

#[derive(Clone, Debug, Default)]
pub struct KnownMatrices(Vec<(Space, Span, Fractals)>);

impl KnownMatrices {
    /// The bytes are being written.
    pub(crate) fn forget(&mut self, space: Space, span: Span) {
        self.0.retain(|known| known.0 != space || !known.1.overlaps(span));
    }

    pub(super) fn note(&mut self, tensor: &Tensor, layout: Fractals) {
        let span = layout.span(tensor.address);
        self.forget(tensor.space, span);
        if self.0.len() == MOST_KNOWN {
            self.0.remove(0);
        }
        self.0.push((tensor.space, span, layout));
    }
}

/// A matrix in row-major order.
pub struct Matrix {
    pub rows: u32,
    pub columns: u32,
    pub bytes: Vec<u8>,
}

/// The matrix that starts at `tensor`. Its layout is that of the instruction that last made or multiplied it, or else the
/// usual one of its memory for `shape`. `None` if neither is known, or if it does not fit the memory.
pub fn matrix_at(core: &mut Core, tensor: &Tensor, shape: Option<[u32; 2]>) -> Option<Matrix> {
    let Tensor { space, address, dtype, .. } = *tensor;
    if !matches!(space, Space::L1 | Space::L0A | Space::L0B | Space::L0C) {
        return None;
    }
    let (bits, capacity) = (u64::from(dtype.bits()), core.memory.size_of(space));
    let oriented = |[a, b]: [u64; 2]| if space == Space::L0B { [b, a] } else { [a, b] };
    let mut known = core.part::<CubeRegisters>().matrices.0.iter();
    let known = known.find(|known| (known.0, known.1.start) == (space, address)).map(|known| known.2);
    let [lines, length] = match shape {
        Some(shape) => oriented(shape.map(u64::from)),
        None => known.map(|known| [known.lines, known.line_bits / bits])?,
    };
    if !(1..=capacity * 8 / bits).contains(&(lines * length)) {
        return None;
    }
    let line_bits = length * bits;
    let layout = known.map_or(Fractals::usual(space, lines, line_bits), |known| Fractals { lines, line_bits, ..known });
    core.settle(space, Span::at(0, capacity));
    let memory = core.memory.slice(space, Span::at(0, capacity)).get(address as usize..)?;

    let [rows, columns] = oriented([lines, length]);
    let mut bytes = vec![0; (rows * columns * bits).div_ceil(8) as usize];
    for index in 0..rows * columns {
        let [line, place] = oriented([index / columns, index % columns]);
        let element = memory.get(layout.offset(line, place * bits / 8) as usize..)?.get(..dtype.size() as usize)?;
        let to = &mut bytes[(index * bits / 8) as usize..][..element.len()];
        if dtype == DType::I4 {
            to[0] |= (element[0] >> (place % 2 * 4) & 15) << (index % 2 * 4);
        } else {
            to.copy_from_slice(element);
        }
    }
    Some(Matrix { rows: rows as u32, columns: columns as u32, bytes })
}
