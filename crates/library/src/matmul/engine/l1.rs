//! Brings A or B to L1 in chunks, and keeps there what the tiling has room for.
//!
//! A chunk is one base block in the Norm template, and `stepM` by `stepKa` of them in MDL. The chunks that one row of
//! tiles needs are a group. If a group does not fit, its first chunks stay, and the rest pass through two slots.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_isa::copy::blocks::{BlockCopy, data_copy};
use asctwin_isa::cube::{self, CubeFill, NdToNz};
use asctwin_machine::{ApiName, Core, Step, Tensor};

use super::buffers::{Buffers, Tag};
use super::signals::Signals;
use crate::matmul::input::{Input, Source};
use crate::matmul::job::Job;
use crate::matmul::kind::row_elements;
use crate::matmul::{MatmulCopyIn, MatrixFormat, ROW_BYTES, ROWS, Side};

/// A base block among fractals in L1.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// The start of its first column of fractals.
    pub columns: Tensor,
    /// The rows from one column of fractals to the next.
    pub pitch: u64,
    pub first_row: u64,
    /// The indices of a sparse matrix, laid out likewise in a quarter of the bytes.
    pub index: Tensor,
}

/// The part of a stored matrix that a chunk holds.
struct Window {
    top: u64,
    left: u64,
    rows: u64,
    columns: u64,
    /// Its pitch in L1.
    pitch: u64,
}

impl Window {
    fn of(input: &Input, tag: Tag) -> Self {
        let (outer, k) = (input.chunk.0 * input.base_outer, input.chunk.1 * input.base_k);
        let (top, left) = input.stored(tag.outer * outer, tag.k * k);
        let (outer, k) = input.chunk_lengths((tag.outer, tag.k));
        let (rows, columns) = input.stored(outer, k);
        let pitch = if input.format == MatrixFormat::Vector { 1 } else { rows.next_multiple_of(input.row_step()) };
        Self { top, left, rows, columns, pitch }
    }
}

pub struct Stage {
    pub buffers: Buffers,
    /// The matrix and the place of the group that was loaded last, and how many groups came before it.
    group: Option<(u64, u64)>,
    groups: usize,
}

impl Default for Stage {
    fn default() -> Self {
        Self { buffers: Buffers::new(Space::L1, Pipe::Mte2, Pipe::Mte1), group: None, groups: 0 }
    }
}

pub fn matrix_id(input: &Input) -> u64 {
    input.tensor().map_or(0, |tensor| tensor.address)
}

fn chunk_of(input: &Input, outer: u64, k: u64) -> Tag {
    Tag { matrix: matrix_id(input), outer: outer / input.chunk.0, k: k / input.chunk.1 }
}

fn block_at(input: &Input, start: Tensor, index: Tensor, pitch: u64, (row, column): (u64, u64)) -> Block {
    let offset = column / row_elements(input.dtype) * pitch * ROW_BYTES;
    Block { columns: start.advanced(offset), pitch, first_row: row, index: index.advanced(offset / 4) }
}

impl Stage {
    /// Frees the place in use, unless this base block lies in it.
    pub fn move_on(&mut self, core: &mut Core, signals: &mut Signals, input: &Input, outer: u64, k: u64) {
        if !input.is_in_l1() && self.buffers.find(chunk_of(input, outer, k)) != Some(self.buffers.current) {
            self.buffers.release(core, signals);
        }
    }

    /// A base block, ready for MTE1. It follows `move_on`.
    pub fn block(
        &mut self,
        core: &mut Core,
        signals: &mut Signals,
        (job, input): (&Job, &Input),
        outer: u64,
        k: u64,
    ) -> Step<Block> {
        let (row, column) = input.stored(outer * input.base_outer, k * input.base_k);
        if let Some(matrix) = input.tensor().filter(|_| input.is_in_l1()) {
            let pitch = if input.format == MatrixFormat::Vector { 1 } else { input.pitch };
            return Ok(block_at(input, matrix, Tensor::INVALID, pitch, (row, column)));
        }
        let tag = chunk_of(input, outer, k);
        let found = self.buffers.find(tag);
        let slot = found.unwrap_or_else(|| self.choose(input, tag));
        if found.is_none() {
            self.load(core, signals, (job, input), tag, slot)?;
        }
        self.buffers.open(core, signals, slot);
        let (window, start) = (Window::of(input, tag), self.buffers.tensor(slot, input.dtype));
        Ok(block_at(input, start, index_area(&start), window.pitch, (row - window.top, column - window.left)))
    }

    /// Starts to load the chunk of a base block, unless it would take the place of the one in use.
    pub fn prefetch(
        &mut self,
        core: &mut Core,
        signals: &mut Signals,
        (job, input): (&Job, &Input),
        outer: u64,
        k: u64,
    ) -> Step {
        let tag = chunk_of(input, outer, k);
        if input.is_in_l1() || self.buffers.count() < 2 || self.buffers.find(tag).is_some() {
            return Ok(());
        }
        match self.choose(input, tag) {
            slot if slot == self.buffers.current => Ok(()),
            slot => core.naming_operands(input.side.name(), |core| self.load(core, signals, (job, input), tag, slot)),
        }
    }

    fn choose(&mut self, input: &Input, tag: Tag) -> usize {
        let (rows, k_chunks) = (input.step_outer / input.chunk.0, input.k_blocks().div_ceil(input.chunk.1));
        let group = Some((tag.matrix, tag.outer / rows));
        if std::mem::replace(&mut self.group, group).is_some_and(|last| Some(last) != group) {
            self.groups += 1;
        }
        let (slots, size) = (self.buffers.count(), (rows.min(input.outer_blocks()) * k_chunks) as usize);
        let index = (tag.outer % rows * k_chunks + tag.k) as usize;
        if size <= slots {
            return self.groups % (slots / size) * size + index;
        }
        let kept = slots.saturating_sub(2);
        if index < kept { index } else { (kept + usize::from(self.buffers.current == kept)).min(slots - 1) }
    }

    fn load(&mut self, core: &mut Core, signals: &mut Signals, of: (&Job, &Input), tag: Tag, slot: usize) -> Step {
        self.buffers.claim(core, signals, slot, Some(tag));
        copy_in(core, of, tag, &self.buffers.tensor(slot, of.1.dtype))?;
        self.buffers.mark_filled(core, signals, slot);
        Ok(())
    }
}

/// The last fifth of a sparse chunk's slot.
fn index_area(slot: &Tensor) -> Tensor {
    slot.advanced(slot.size / 5 * 4).viewed_as(DType::U8)
}

fn copy_in(core: &mut Core, (job, input): (&Job, &Input), tag: Tag, dst: &Tensor) -> Step {
    let window = Window::of(input, tag);
    let strips = window.columns.div_ceil(row_elements(input.dtype));
    let matrix = match input.source {
        Source::Scalar(bits) => return fill(core, dst, (1, strips * window.pitch, 0), bits),
        Source::Part(matrix) | Source::Dense(matrix) => matrix,
    };
    if let Some(callback) = input.callback {
        let lengths = input.chunk_lengths((tag.outer, tag.k));
        let (outer, k) = ((tag.outer * input.chunk.0, lengths.0), (tag.k * input.chunk.1, lengths.1));
        let [(row, height), (column, width)] =
            (if input.side == Side::A { [outer, k] } else { [k, outer] }).map(|(at, len)| (at as i32, len as i32));
        let (user_info, user_data) = (job.user_info, job.user_data);
        let call = MatmulCopyIn { dst: *dst, src: matrix.address, row, column, height, width, user_info, user_data };
        core.call_kernel(|| callback(&call));
        return Ok(());
    }
    let first_strip = window.left / row_elements(input.dtype);
    if input.format == MatrixFormat::Nz {
        let src = matrix.advanced((first_strip * input.pitch + window.top) * ROW_BYTES);
        copy_strips(core, (dst, window.pitch), (&src, input.pitch), strips, window.rows)?;
    } else {
        let src = matrix.advanced(input.dtype.bytes_of(window.top * input.pitch + window.left));
        copy_rows(core, (dst, window.pitch), (&src, input.pitch), window.rows, window.columns)?;
        // Columns that pad C are stored, so they must come from defined values.
        let padding = window.pitch - window.rows;
        if input.side == Side::B && !input.k_is_rows && padding > 0 && job.kind.c.format != MatrixFormat::Nd {
            let rest = dst.advanced(window.rows * ROW_BYTES).viewed_as(DType::U16);
            fill(core, &rest, (strips, padding, window.rows), 0)?;
        }
    }
    let Some(index) = job.sparse_index.filter(|_| input.sparse) else { return Ok(()) };
    // A row of indices is a quarter of a block.
    let pitch = job.whole.n.next_multiple_of(ROWS) / 4;
    let src = index.advanced((first_strip * pitch + window.top / 4) * ROW_BYTES);
    copy_strips(core, (&index_area(dst), window.pitch / 4), (&src, pitch), strips, window.pitch / 4)
}

/// Copies columns of fractals. Lengths and pitches are in blocks of 32 bytes.
fn copy_strips(core: &mut Core, to: (&Tensor, u64), from: (&Tensor, u64), strips: u64, rows: u64) -> Step {
    let ((dst, dst_pitch), (src, src_pitch)) = (to, from);
    core.require(src_pitch >= rows || strips == 1, || {
        format!("a matrix in NZ has {src_pitch} rows by its original shape, but {rows} of them are to be used")
    })?;
    let (src_gap, dst_gap) = (src_pitch.saturating_sub(rows) as u32, (dst_pitch - rows) as u32);
    let (api, bursts, burst_len) = (ApiName::new("DataCopy"), strips as u32, rows as u32);
    data_copy(core, &BlockCopy { api, dst: *dst, src: *src, bursts, burst_len, src_gap, dst_gap })
}

/// Copies rows to fractals: all at once if the instruction can step from row to row, else one by one.
pub fn copy_rows(core: &mut Core, to: (&Tensor, u64), from: (&Tensor, u64), rows: u64, columns: u64) -> Step {
    let ((dst, dst_pitch), (src, src_pitch)) = (to, from);
    // The instruction counts int4b_t in bytes.
    let units = |elements: u64| src.dtype.bytes_of(elements) / u64::from(src.dtype.size());
    let stride = u16::try_from(units(src_pitch)).ok();
    let at_once = if stride.is_some() { rows } else { 1 };
    for row in (0..rows).step_by(at_once as usize) {
        let copy = NdToNz {
            dst: dst.advanced(row * ROW_BYTES).viewed_as(src.dtype),
            src: src.advanced(src.dtype.bytes_of(row * src_pitch)),
            matrices: 1,
            rows: at_once as u16,
            columns: units(columns) as u16,
            src_matrix_stride: 0,
            src_row_stride: stride.unwrap_or(0),
            dst_block_stride: dst_pitch as u16,
            dst_row_stride: 1,
            dst_matrix_stride: 0,
        };
        cube::nd_to_nz(core, &copy)?;
    }
    Ok(())
}

/// Copies one row, and zeros what follows it up to `padded` elements.
pub fn copy_row(core: &mut Core, dst: &Tensor, src: &Tensor, elements: u64, padded: u64) -> Step {
    let blocks = |elements| src.dtype.bytes_of(elements).div_ceil(ROW_BYTES);
    copy_rows(core, (dst, 1), (src, 0), 1, elements)?;
    let rest = dst.advanced(blocks(elements) * ROW_BYTES).viewed_as(DType::U16);
    fill(core, &rest, (1, blocks(padded) - blocks(elements), 0), 0)
}

/// Fills `repeats` runs of `blocks`, with `gap` blocks between them.
fn fill(core: &mut Core, dst: &Tensor, (repeats, blocks, gap): (u64, u64, u64), value: u32) -> Step {
    let fill = CubeFill { dst: *dst, repeats: repeats as u16, blocks: blocks as u16, gap: gap as u16, value };
    cube::fill(core, "Fill", &fill)
}
