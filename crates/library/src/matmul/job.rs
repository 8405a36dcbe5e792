//! All that a `Matmul` has been told, and the geometry that follows from it.

use asctwin_machine::Tensor;

use super::input::{Input, Source};
use super::{CubeTiling, MatmulKind, MatmulPolicy, MatmulTemplate, MatrixFormat, MatrixType, ROWS, SUM_BYTES};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulSide {
    A,
    B,
}

pub(super) use MatmulSide as Side;

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::A, Self::B];

    pub(super) fn name(self) -> &'static str {
        ["A", "B"][self as usize]
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatmulShape {
    pub m: i32,
    pub n: i32,
    pub k: i32,
}

impl MatmulShape {
    pub(super) fn lengths(self) -> [i32; 3] {
        [self.m, self.n, self.k]
    }
}

/// The whole matrices that one core's are parts of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Whole {
    pub m: u64,
    pub n: u64,
    pub ka: u64,
    pub kb: u64,
    /// The length of a row of C.
    pub c_columns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quant {
    Scalar(u64),
    Vector(Tensor),
}

/// A base block of C, counted in base blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    pub row: u64,
    pub column: u64,
}

/// Which object a task comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Owner {
    pub sub_block: u32,
    pub object: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub kind: MatmulKind,
    pub tiling: CubeTiling,
    pub owner: Owner,
    /// Goes up whenever what L1 holds of the inputs may be out of date.
    pub pass: u64,
    pub whole: Whole,
    pub single: MatmulShape,
    pub sources: [Option<Source>; 2],
    pub transposed: [bool; 2],
    pub bias: Option<Tensor>,
    pub quant: Option<Quant>,
    pub sparse_index: Option<Tensor>,
    /// `transMode`, if HF32 is on.
    pub hf32: Option<i32>,
    pub user_info: u64,
    pub user_data: u64,
}

/// A length from a tiling or a shape; 0 if it is negative.
pub(super) fn count(field: i32) -> u64 {
    field.max(0) as u64
}

impl Job {
    pub fn matrix_type(&self, side: Side) -> MatrixType {
        if side == Side::A { self.kind.a } else { self.kind.b }
    }

    /// Before `SetTensorA` or `SetTensorB`, the input that its type promises.
    pub fn input(&self, side: Side) -> Input {
        let (tiling, kind, matrix) = (&self.tiling, &self.kind, self.matrix_type(side));
        let (outer, whole_outer, whole_k) = match side {
            Side::A => (self.single.m, self.whole.m, self.whole.ka),
            Side::B => (self.single.n, self.whole.n, self.whole.kb),
        };
        let (base, step, step_k, depth, callback) = match side {
            Side::A => (tiling.base_m, tiling.step_m, tiling.step_ka, tiling.depth_a, kind.callbacks.copy_a),
            Side::B => (tiling.base_n, tiling.step_n, tiling.step_kb, tiling.depth_b, kind.callbacks.copy_b),
        };
        let promised = Source::Part(Tensor { space: matrix.space, ..Tensor::INVALID });
        let (source, transposed) = match self.sources[side as usize] {
            Some(source) => (source, self.transposed[side as usize]),
            None => (promised, matrix.transposed),
        };
        let chunk = if kind.loading == MatmulTemplate::Norm { (1, 1) } else { (count(step), count(step_k)) };
        let mut input = Input {
            side,
            dtype: matrix.dtype,
            format: matrix.format,
            source,
            k_is_rows: transposed == (side == Side::A),
            pitch: 0,
            outer: count(outer),
            k: count(self.single.k),
            base_outer: count(base),
            base_k: count(tiling.base_k),
            step_outer: count(step),
            chunk,
            chunks: (count(depth) / (chunk.0 * chunk.1)).max(1),
            callback,
            sparse: kind.sparse && side == Side::B,
        };
        input.format = match (source, matrix.format) {
            (Source::Scalar(_), _) => MatrixFormat::Scalar,
            (_, MatrixFormat::Vector) => MatrixFormat::Vector,
            _ if input.is_in_l1() => MatrixFormat::Nz,
            (_, MatrixFormat::Nz) => MatrixFormat::Nz,
            _ => MatrixFormat::Nd,
        };
        let (rows, columns) = match source {
            Source::Part(_) => input.stored(whole_outer, whole_k),
            _ => input.stored(input.outer, input.k),
        };
        input.pitch = match input.format {
            MatrixFormat::Nz => input.nz_pitch(rows),
            _ => columns,
        };
        input
    }

    pub fn inputs(&self) -> [Input; 2] {
        Side::BOTH.map(|side| self.input(side))
    }

    /// The bytes of a base block of C in L0C.
    pub fn l0c_bytes(&self) -> u64 {
        let [a, b] = self.inputs();
        a.base_outer.next_multiple_of(ROWS) * b.base_outer.next_multiple_of(b.row_step()) * SUM_BYTES
    }

    /// The base blocks of C in the order of `Iterate`: those that share what L1 holds come together.
    pub fn tiles(&self) -> Vec<Tile> {
        let [a, b] = self.inputs();
        let (rows, columns) = (0..a.outer_blocks(), 0..b.outer_blocks());
        let mut tiles: Vec<_> = rows.flat_map(|row| columns.clone().map(move |column| Tile { row, column })).collect();
        tiles.retain(|tile| match self.kind.policy {
            MatmulPolicy::UpperTriangle => tile.row <= tile.column,
            MatmulPolicy::LowerTriangle => tile.row >= tile.column,
            MatmulPolicy::Whole | MatmulPolicy::Buffer33 => true,
        });
        tiles.sort_by_key(|&Tile { row, column }| match self.tiling.order {
            1 => (row / a.step_outer, column / b.step_outer, row, column),
            _ => (column / b.step_outer, row / a.step_outer, column, row),
        });
        tiles
    }
}
