//! What the engine is asked to do, and where results go.

use asctwin_arch::{DType, Space};
use asctwin_machine::Tensor;
use asctwin_model::{AtomicOp, Dim};

use super::batch::Batch;
use super::job::{Job, Tile, count};
use super::kind::row_elements;
use super::{BatchLayout, MatrixFormat, ROWS};

/// The arguments that say where a result goes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulOutput {
    pub tensor: Tensor,
    /// `enAtomic`.
    pub atomic: u8,
    /// `enSequentialWrite`.
    pub sequential: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub tensor: Tensor,
    pub atomic: Option<AtomicOp>,
    pub format: MatrixFormat,
    /// The columns of a fractal, in NZ.
    fractal_columns: u64,
    /// Each base block lies alone, one after the other.
    pub sequential: bool,
    /// ND: the elements from row to row. NZ: the rows from one column of fractals to the next.
    pub pitch: u64,
}

/// The rows and columns of C that a tile covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub tile: Tile,
    pub top: u64,
    pub left: u64,
    pub rows: u64,
    pub columns: u64,
}

/// The bytes that one base block fills, from the start of its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    pub offset: u64,
    pub run: u64,
    pub runs: Dim,
    /// With those of padding.
    pub columns: u64,
}

impl Area {
    pub fn of(job: &Job, tile: Tile) -> Self {
        let (base_m, base_n) = (count(job.tiling.base_m), count(job.tiling.base_n));
        let (top, left) = (tile.row * base_m, tile.column * base_n);
        let (rows, columns) = (base_m.min(count(job.single.m) - top), base_n.min(count(job.single.n) - left));
        Self { tile, top, left, rows, columns }
    }
}

impl Target {
    /// On chip a result has one core's shape, and in global memory it is a part of the whole.
    pub fn new(job: &Job, tensor: Tensor, atomic: Option<AtomicOp>, sequential: bool) -> Self {
        let is_lone_block = sequential && job.kind.c.space == Space::Gm && job.kind.a.layout == BatchLayout::None;
        let format = match job.kind.c.format {
            _ if tensor.space == Space::L1 => MatrixFormat::Nz,
            // The device pads the rows of the whole result, and not those of a block that lies alone.
            MatrixFormat::NdAlign if is_lone_block => MatrixFormat::Nd,
            format => format,
        };
        let (rows, columns) = match tensor.space {
            Space::Gm => (job.whole.m, job.whole.c_columns),
            Space::L1 => (count(job.single.m).next_multiple_of(ROWS), count(job.single.n)),
            _ => (count(job.single.m), count(job.single.n)),
        };
        let is_narrow = job.kind.channel_split || tensor.dtype.size() == 1;
        let fractal_columns = if is_narrow { row_elements(tensor.dtype) } else { ROWS };
        let mut target = Self { tensor, atomic, format, fractal_columns, sequential, pitch: 0 };
        target.set_shape(rows, columns);
        target
    }

    pub fn set_shape(&mut self, rows: u64, columns: u64) {
        self.pitch = if self.format == MatrixFormat::Nz { rows } else { self.padded(columns) };
    }

    pub fn dtype(&self) -> DType {
        self.tensor.dtype
    }

    /// The columns that are written for `columns` of C.
    pub fn padded(&self, columns: u64) -> u64 {
        match self.format {
            MatrixFormat::Nz => columns.next_multiple_of(self.fractal_columns.min(ROWS)),
            MatrixFormat::NdAlign => columns.next_multiple_of(row_elements(self.dtype())),
            _ => columns,
        }
    }

    /// `written` is what the earlier blocks of a sequential target have filled.
    pub fn patch(&self, area: &Area, written: u64) -> Patch {
        let size = u64::from(self.dtype().size());
        let padded = self.padded(area.columns);
        // L0C holds whole fractals and no more.
        let columns = padded.min(area.columns.next_multiple_of(ROWS));
        if self.format != MatrixFormat::Nz {
            let (offset, pitch) = if self.sequential {
                (written, padded)
            } else {
                ((area.top * self.pitch + area.left) * size, self.pitch)
            };
            return Patch { offset, run: columns * size, runs: Dim::new(area.rows, pitch * size), columns };
        }
        let row_bytes = self.fractal_columns * size;
        let (offset, pitch) = match self.sequential {
            true => (written, area.rows),
            false => ((area.left / self.fractal_columns * self.pitch + area.top) * row_bytes, self.pitch),
        };
        let runs = Dim::new(columns.div_ceil(self.fractal_columns), pitch * row_bytes);
        Patch { offset, run: area.rows * row_bytes, runs, columns }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Task {
    /// `Iterate`: leaves sums in L0C.
    Compute {
        tiles: Vec<Tile>,
        /// For partial output, the one base block along K.
        k_block: Option<u64>,
        /// `enPartialSum`.
        adds: bool,
        /// The kernel's own tensor in L0C.
        into: Option<Tensor>,
    },
    /// `GetTensorC`: stores those sums.
    Store(Vec<Target>),
    /// Computes and stores tiles, one after the other.
    Finish(Vec<Tile>, Target),
    Batch(Batch, Target),
    End,
}
