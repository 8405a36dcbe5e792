//! Where `Fixpipe` puts each column: in plain rows (ND), or in fractals of 8, 16 or 32 columns (NZ).

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Step};
use asctwin_model::{Dim, Region, Span};

use super::{Fixpipe, FixpipeBatch};
use crate::cube::CubeRegisters;
use crate::cube::matrices::Fractals;
use crate::cube::{FRACTAL_ROWS, ROW_BYTES, SUM_FRACTAL_BYTES, SUM_ROW_BYTES};
use crate::operands::require_some;

#[derive(Clone, Copy)]
pub struct Layout {
    pub rows: u64,
    columns: u64,
    /// The bytes of a result.
    size: u64,
    from: u64,
    from_stride: u64,
    to: u64,
    /// ND: from row to row. NZ: from one column of fractals to the next.
    to_stride: u64,
    /// The columns of a destination fractal; `None` for ND.
    fractal_columns: Option<u64>,
    batch: FixpipeBatch,
}

/// All rows of the columns that share both their source and their destination fractals.
#[derive(Clone, Copy)]
pub struct Strip {
    pub column: u64,
    pub width: u64,
    /// The source fractals.
    pub fractals: u64,
    to: u64,
    to_pitch: u64,
    /// Its place among the destination's bytes, laid end to end.
    staged: u64,
    staged_pitch: u64,
}

impl Layout {
    /// Gives `None` if there is nothing to move.
    pub fn checked(core: &mut Core, api: &str, args: &Fixpipe) -> Step<Option<Self>> {
        let Fixpipe { dst, src, m, n, .. } = *args;
        // On the way to L1 these two are ignored.
        let is_nd = args.to_nd && dst.space == Space::Gm;
        let is_split = args.channel_split && !is_nd && dst.dtype == DType::F32;
        let batch = if is_nd { core.part::<CubeRegisters>().batch } else { Some(FixpipeBatch::ONE) };
        let batch = require_some(core, batch, || format!("`{api}` with `nz2ndEn` needs `SetFixpipeNz2ndFlag` first"))?;
        core.require_range(api, "nSize", n, 0..=4095)?;
        if m == 0 || n == 0 || batch.matrices == 0 {
            return Ok(None);
        }
        core.require_range(api, "dstStride", args.dst_stride, 1..=u32::MAX.into())?;
        if is_nd {
            core.require_range(api, "mSize", m, 0..=8192)?;
        } else {
            core.require_multiple(api, "nSize", n, if is_split { 8 } else { 16 })?;
        }
        if batch.matrices > 1 {
            core.require_range(api, "srcNdStride", batch.src_stride, 0..=512)?;
        }
        core.require(!is_split || args.unit_flag == 0, || format!("`{api}` cannot split channels with `unitFlag` on"))?;

        let size = u64::from(dst.dtype.size());
        Ok(Some(Self {
            rows: m.into(),
            columns: n.into(),
            size,
            from: src.address,
            from_stride: u64::from(args.src_stride) * SUM_ROW_BYTES,
            to: dst.address,
            to_stride: u64::from(args.dst_stride) * if is_nd { size } else { ROW_BYTES },
            fractal_columns: (!is_nd).then_some(if is_split || size == 1 { ROW_BYTES / size } else { FRACTAL_ROWS }),
            batch,
        }))
    }

    pub fn is_nd(&self) -> bool {
        self.fractal_columns.is_none()
    }

    /// The destination, if it is all in fractals of one width.
    pub(super) fn fractals(&self) -> Option<Fractals> {
        let width = self.fractal_columns.filter(|&width| self.columns.is_multiple_of(width))?;
        let packed = Fractals::by_columns(self.rows, self.columns * self.size * 8, width * self.size, self.rows);
        Some(Fractals { piece_stride: self.to_stride, ..packed })
    }

    pub fn stride_help(&self) -> &'static str {
        if self.is_nd() {
            "`dstStride` is the length of a row of the whole matrix, and at least `nSize`"
        } else {
            "`dstStride` is the length of a column of fractals, in blocks of 32 bytes"
        }
    }

    fn source_matrices(&self) -> Dim {
        Dim::new(self.batch.matrices, u64::from(self.batch.src_stride) * SUM_FRACTAL_BYTES)
    }

    fn matrices(&self) -> Dim {
        Dim::new(self.batch.matrices, u64::from(self.batch.dst_stride) * self.size)
    }

    pub fn read(&self) -> Region {
        let columns = Dim::new(self.columns.div_ceil(FRACTAL_ROWS), self.from_stride);
        Region::strided(self.from, self.rows * SUM_ROW_BYTES, &[columns, self.source_matrices()])
    }

    pub fn written(&self) -> Region {
        let Some(width) = self.fractal_columns else {
            return Region::strided(
                self.to,
                self.columns * self.size,
                &[Dim::new(self.rows, self.to_stride), self.matrices()],
            );
        };
        let bytes = |columns: u64| self.rows * columns * self.size;
        let whole = self.columns / width;
        if self.columns.is_multiple_of(width) {
            return Region::strided(self.to, bytes(width), &[Dim::new(whole, self.to_stride)]);
        }
        // Bytes merge two fractals into one, and an odd one out stays narrow.
        let run =
            |i: u64| Span::at(self.to.wrapping_add(i * self.to_stride), bytes(width.min(self.columns - i * width)));
        Region::List((0..=whole).map(run).collect())
    }

    pub fn for_each_strip(&self, mut visit: impl FnMut(Strip)) {
        let step = self.fractal_columns.map_or(FRACTAL_ROWS, |width| width.min(FRACTAL_ROWS));
        // ND is one fractal as wide as the matrix, but for the pitch of its rows.
        let fractal_columns = self.fractal_columns.unwrap_or(self.columns);
        for matrix in 0..self.matrices().count {
            for column in (0..self.columns).step_by(step as usize) {
                let (fractal, within) = (column / fractal_columns, column % fractal_columns * self.size);
                let staged_pitch = fractal_columns.min(self.columns - fractal * fractal_columns) * self.size;
                visit(Strip {
                    column,
                    width: step.min(self.columns - column),
                    fractals: self.from
                        + matrix * self.source_matrices().stride
                        + column / FRACTAL_ROWS * self.from_stride,
                    to: self.to + matrix * self.matrices().stride + fractal * self.to_stride + within,
                    to_pitch: if self.is_nd() { self.to_stride } else { staged_pitch },
                    staged: (matrix * self.columns + fractal * fractal_columns) * self.rows * self.size + within,
                    staged_pitch,
                });
            }
        }
    }

    pub fn sums_of(&self, strip: Strip) -> Region {
        let first = strip.fractals + strip.column % FRACTAL_ROWS * 4;
        Region::strided(first, strip.width * 4, &[Dim::new(self.rows, SUM_ROW_BYTES)])
    }

    /// A strip's results, row by row.
    pub fn rows_of(&self, strip: Strip) -> Region {
        Region::strided(strip.to, strip.width * self.size, &[Dim::new(self.rows, strip.to_pitch)])
    }

    /// A strip's results, column by column.
    pub fn columns_of(&self, strip: Strip) -> Region {
        Region::strided(strip.to, self.size, &[Dim::new(self.rows, strip.to_pitch), Dim::new(strip.width, self.size)])
    }

    /// Takes a strip's columns out of its `converted` rows of 16.
    pub fn stage(&self, strip: Strip, converted: &[u8], staged: &mut [u8]) {
        let (first, bytes) = ((strip.column % FRACTAL_ROWS * self.size) as usize, (strip.width * self.size) as usize);
        let rows = converted.chunks_exact((FRACTAL_ROWS * self.size) as usize);
        for (from, to) in rows.zip(staged[strip.staged as usize..].chunks_mut(strip.staged_pitch as usize)) {
            to[..bytes].copy_from_slice(&from[first..first + bytes]);
        }
    }
}
