//! Sums in L0C, and their way out.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_isa::cube::{self, Fixpipe, FixpipeBatch, QuantMode};
use asctwin_machine::{Core, Step, Tensor};

use super::{Engine, l1, row_bytes};
use crate::matmul::job::{Job, Quant, Tile};
use crate::matmul::task::{Area, Patch, Target};
use crate::matmul::{MatmulCopyOut, MatrixFormat, ROW_BYTES, ROWS, SUM_BYTES, Side};

/// One tile in L0C.
#[derive(Clone, Copy, Debug)]
pub struct Sums {
    pub area: Area,
    pub tensor: Tensor,
    /// `None` in a tensor of the kernel's own.
    pub slot: Option<usize>,
    /// The shape that `Mmad` is given.
    pub rows: u64,
    pub columns: u64,
    pub unit_flag: bool,
}

impl Sums {
    pub fn new(job: &Job, tile: Tile, tensor: Tensor, slot: Option<usize>) -> Self {
        let (area, [a, b]) = (Area::of(job, tile), job.inputs());
        // `Mmad` takes a single row for a plain vector, and finds the fractals of B by their number.
        let rows = if area.rows == 1 && a.format != MatrixFormat::Vector { ROWS } else { area.rows };
        let columns = if b.row_step() > ROWS { area.columns.next_multiple_of(b.row_step()) } else { area.columns };
        Self { area, tensor, slot, rows, columns, unit_flag: false }
    }

    fn pitch(&self) -> u64 {
        self.rows.next_multiple_of(ROWS)
    }
}

impl Engine {
    /// Room in L0C for a tile: that of `earlier`, or the next. The unit flag needs a store that is sure to follow.
    pub(super) fn begin_sums(
        &mut self,
        core: &mut Core,
        job: &Job,
        tile: Tile,
        earlier: Option<Sums>,
        is_stored: bool,
    ) -> Sums {
        let slot = earlier.and_then(|sums| sums.slot).unwrap_or(self.l0c.next());
        let mut sums = Sums::new(job, tile, self.l0c.tensor(slot, job.kind.sum_type()), Some(slot));
        let kind = &job.kind;
        let is_stored_whole = is_stored
            && sums.area.rows.is_multiple_of(ROWS)
            && sums.area.columns.div_ceil(ROWS) == sums.columns.div_ceil(ROWS);
        sums.unit_flag = kind.unit_flag && is_stored_whole && !kind.channel_split && kind.callbacks.copy_out.is_none();
        // The unit flags order two uses of a slot only if both go by them.
        if sums.unit_flag && self.used_unit_flag {
            self.l0c.take_over(slot);
        } else {
            if sums.unit_flag {
                core.handoff(Pipe::Fix, Pipe::M);
            }
            self.l0c.claim(core, &mut self.signals, slot, None);
        }
        self.l0c.current = slot;
        self.used_unit_flag = sums.unit_flag;
        sums
    }

    /// Stores a tile, and adds to `patches` what it wrote.
    pub(super) fn store(
        &mut self,
        core: &mut Core,
        job: &Job,
        sums: &Sums,
        target: &Target,
        patches: &mut Vec<Patch>,
    ) -> Step {
        let written = patches.last().map_or(0, |last| last.offset + last.runs.count * last.runs.stride);
        let patch = target.patch(&sums.area, written);
        patches.push(patch);
        let quant = quant_mode(core, job)?;
        let (scalar, table) = match job.quant {
            Some(Quant::Scalar(word)) => (word, None),
            Some(Quant::Vector(words)) if quant.takes_table() => {
                (0, Some(self.scales(core, job, sums, &patch, &words)?))
            }
            _ => (0, None),
        };
        let is_nd = target.format != MatrixFormat::Nz;
        let stride_unit = if is_nd { target.dtype().size().into() } else { ROW_BYTES };
        let fixpipe = Fixpipe {
            dst: target.tensor.advanced(patch.offset),
            src: sums.tensor,
            n: patch.columns as u16,
            m: sums.area.rows as u16,
            src_stride: sums.pitch() as u16,
            dst_stride: (patch.runs.stride / stride_unit) as u32,
            quant,
            relu: false,
            unit_flag: if sums.unit_flag { 3 } else { 0 },
            to_nd: is_nd,
            channel_split: job.kind.channel_split,
        };
        core.require(patch.runs.count == 1 || patch.runs.stride >= patch.run, || {
            format!("C is {} long by its original shape, which is less than this core's part of it", target.pitch)
        })?;

        if !sums.unit_flag {
            core.handoff(Pipe::M, Pipe::Fix);
        }
        let is_for_l1 = target.tensor.space == Space::L1;
        if is_for_l1 {
            core.handoff(Pipe::Mte1, Pipe::Fix);
        }
        if target.atomic.is_some() {
            core.set_atomic_dtype(target.dtype());
            core.set_atomic(target.atomic);
        }
        let outcome = match job.kind.callbacks.copy_out {
            Some(callback) => {
                let call = copy_out_call(job, sums, &fixpipe, scalar, table);
                core.call_kernel(|| callback(&call));
                Ok(())
            }
            None => core
                .naming_operands("C", |core| cube::fixpipe(core, &fixpipe, FixpipeBatch::ONE, scalar, table.as_ref())),
        };
        if target.atomic.is_some() {
            core.set_atomic(None);
        }
        if is_for_l1 {
            core.handoff(Pipe::Fix, Pipe::Mte1);
        }
        if let Some(slot) = sums.slot.filter(|_| !sums.unit_flag) {
            let current = self.l0c.current;
            self.l0c.open(core, &mut self.signals, slot);
            self.l0c.release(core, &mut self.signals);
            self.l0c.current = current;
        }
        outcome
    }

    /// A tile's quantisation words, in L1.
    fn scales(&mut self, core: &mut Core, job: &Job, sums: &Sums, patch: &Patch, words: &Tensor) -> Step<Tensor> {
        const WORD_BYTES: u64 = 8;
        let src = words.advanced(sums.area.left * WORD_BYTES);
        if words.space == Space::L1 {
            return Ok(src);
        }
        core.widen_l1_area("Matmul", &mut self.scales_area, row_bytes(job, WORD_BYTES), "quantisation vector")?;
        self.scales.arrange(core, self.scales_area.start, self.scales_area.len(), 1);
        let table = self.scales.tensor(0, DType::U64);
        self.scales.claim(core, &mut self.signals, 0, None);
        let halves = src.viewed_as(DType::U32);
        core.naming_operands("quantTensor", |core| {
            l1::copy_row(core, &table, &halves, 2 * sums.area.columns, 2 * patch.columns)
        })?;
        self.scales.mark_filled(core, &mut self.signals, 0);
        self.scales.open(core, &mut self.signals, 0);
        Ok(table)
    }
}

pub fn quant_mode(core: &mut Core, job: &Job) -> Step<QuantMode> {
    let (from, to) = (job.kind.sum_type(), job.kind.c.dtype);
    let mode = match (QuantMode::between(from, to), job.quant) {
        (&[only], _) | (&[only, _], Some(Quant::Scalar(_))) | (&[_, only], Some(Quant::Vector(_))) => Some(only),
        _ => None,
    };
    core.require(mode.is_some(), || {
        let input = job.matrix_type(Side::A).dtype;
        format!("a `Matmul` from {input} to {to} needs `SetQuantScalar` or `SetQuantVector` first")
    })?;
    Ok(mode.unwrap_or(QuantMode::None))
}

fn copy_out_call(job: &Job, sums: &Sums, fixpipe: &Fixpipe, scalar: u64, table: Option<Tensor>) -> MatmulCopyOut {
    let blocks = |rows: u64| (rows * ROWS * SUM_BYTES / ROW_BYTES) as u16;
    MatmulCopyOut {
        dst: fixpipe.dst.address,
        src: sums.tensor,
        bursts: fixpipe.n.div_ceil(ROWS as u16),
        burst_len: blocks(sums.area.rows),
        src_gap: blocks(sums.pitch() - sums.area.rows),
        dst_stride: fixpipe.dst_stride,
        columns: fixpipe.n,
        quant_scalar: scalar,
        quant_table: table.map_or(0, |table| table.address),
        row: sums.area.tile.row as i32,
        column: sums.area.tile.column as i32,
        user_info: job.user_info,
        user_data: job.user_data,
    }
}
