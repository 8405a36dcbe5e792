//! The loop along K that sums one tile.

use std::ops::Range;

use asctwin_arch::{DType, Pipe, Space};
use asctwin_isa::copy::blocks::BlockCopy;
use asctwin_isa::cube::{self, Mmad};
use asctwin_machine::{ApiName, Core, Step, Tensor};
use asctwin_model::{Author, TimingHint};

use super::buffers::Tag;
use super::store::Sums;
use super::{Engine, l0, l1};
use crate::matmul::input::Input;
use crate::matmul::job::Job;
use crate::matmul::{MatmulTemplate, MatrixFormat, ROWS};

pub struct Product {
    pub inputs: [Input; 2],
    pub bias: Option<Tensor>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// From the bias, or from zero.
    Fresh,
    /// From what L0C holds.
    Sum,
}

impl Engine {
    /// Adds up base blocks along K. With `is_last`, the sums are then complete.
    pub(super) fn multiply(
        &mut self,
        core: &mut Core,
        (job, product): (&Job, &Product),
        sums: &Sums,
        k_blocks: Range<u64>,
        start: Start,
        is_last: bool,
    ) -> Step {
        let [a, b] = &product.inputs;
        let (tile, steps) = (sums.area.tile, k_blocks.end - k_blocks.start);
        let stagger = if job.kind.staggered_k { stagger(core, product, steps) } else { 0 };
        let block_of = |step: u64| k_blocks.start + (step + stagger) % steps;
        for step in 0..steps {
            let (k, is_first) = (block_of(step), step == 0 && start == Start::Fresh);
            core.hint(TimingHint::LibraryStep {
                name: "Matmul's scalar work",
                constant_tiling: job.kind.constant.is_constant(),
            });
            // Both places are freed first, or B's copy could not start until A's had arrived.
            for (input, outer) in [(a, tile.row), (b, tile.column)] {
                let side = input.side as usize;
                if self.l0[side].find(Tag { matrix: l1::matrix_id(input), outer, k }).is_none() {
                    self.l1[side].move_on(core, &mut self.signals, input, outer, k);
                }
            }
            let left = core.naming_operands(a.side.name(), |core| self.operand(core, (job, a), tile.row, k))?;
            let right = core.naming_operands(b.side.name(), |core| self.operand(core, (job, b), tile.column, k))?;
            let bias = product.bias.filter(|_| is_first);
            let bias =
                bias.map(|bias| core.naming_operands("bias", |core| self.bias(core, job, sums, &bias))).transpose()?;
            if job.kind.loading != MatmulTemplate::Norm {
                for (input, outer) in [(a, tile.row), (b, tile.column)] {
                    let next = step + input.chunk.1 - k % input.chunk.1;
                    if next < steps {
                        let stage = &mut self.l1[input.side as usize];
                        stage.prefetch(core, &mut self.signals, (job, input), outer, block_of(next))?;
                    }
                }
            }
            core.handoff(Pipe::Mte1, Pipe::M);
            let mmad = Mmad {
                dst: sums.tensor,
                a: left,
                b: right,
                bias: bias.unwrap_or(Tensor::INVALID),
                has_bias: bias.is_some(),
                m: sums.rows as u16,
                n: sums.columns as u16,
                k: a.k_of(k) as u16,
                unit_flag: if sums.unit_flag { 2 + u8::from(is_last && step + 1 == steps) } else { 0 },
                from_zero: is_first && bias.is_none(),
                from_bias_table: bias.is_some(),
                k_aligned: a.k_is_rows && a.dtype == DType::F32,
                sparse: job.kind.sparse,
            };
            cube::mmad(core, &mmad)?;
            if !mmad.is_self_ordering() {
                core.barrier(Pipe::M, Author::Library);
            }
            self.l0.iter_mut().for_each(|buffers| buffers.release(core, &mut self.signals));
            if bias.is_some() {
                self.bias_table.release(core, &mut self.signals);
            }
        }
        Ok(())
    }

    /// A base block of A or B in L0. One that is still there is not loaded again.
    fn operand(&mut self, core: &mut Core, (job, input): (&Job, &Input), outer: u64, k: u64) -> Step<Tensor> {
        let (side, tag) = (input.side as usize, Tag { matrix: l1::matrix_id(input), outer, k });
        let found = self.l0[side].find(tag);
        let slot = found.unwrap_or(self.l0[side].next());
        let tensor = self.l0[side].tensor(slot, input.dtype);
        if found.is_none() {
            let block = self.l1[side].block(core, &mut self.signals, (job, input), outer, k)?;
            self.l0[side].claim(core, &mut self.signals, slot, Some(tag));
            l0::load(core, input, &block, &tensor, (input.outer_of(outer), input.k_of(k)), job.kind.sparse)?;
        }
        self.l0[side].open(core, &mut self.signals, slot);
        Ok(tensor)
    }

    /// A tile's part of the bias, in the bias table.
    fn bias(&mut self, core: &mut Core, job: &Job, sums: &Sums, bias: &Tensor) -> Step<Tensor> {
        let (area, signals) = (sums.area, &mut self.signals);
        let mut src = bias.advanced(bias.dtype.bytes_of(area.left));
        let is_copied = bias.space != Space::L1;
        if is_copied {
            let is_padded = job.kind.c.format != MatrixFormat::Nd;
            let padded = if is_padded { area.columns.next_multiple_of(ROWS) } else { area.columns };
            let dst = self.bias_in_l1.tensor(0, bias.dtype);
            self.bias_in_l1.claim(core, signals, 0, None);
            l1::copy_row(core, &dst, &src, area.columns, padded)?;
            self.bias_in_l1.mark_filled(core, signals, 0);
            self.bias_in_l1.open(core, signals, 0);
            src = dst;
        }
        let dst = self.bias_table.tensor(0, job.kind.sum_type());
        let burst_len = bias.dtype.bytes_of(area.columns).div_ceil(cube::table_unit(Space::Bt)) as u32;
        self.bias_table.claim(core, signals, 0, None);
        let api = ApiName::new("DataCopy");
        cube::copy_to_table(core, &BlockCopy { api, dst, src, bursts: 1, burst_len, src_gap: 0, dst_gap: 0 })?;
        if is_copied {
            self.bias_in_l1.release(core, signals);
        }
        Ok(dst)
    }
}

/// Where along K this core starts, so that the cores read different parts of a matrix that they share.
fn stagger(core: &Core, product: &Product, steps: u64) -> u64 {
    let chunk = product.inputs[0].chunk.1.max(product.inputs[1].chunk.1);
    u64::from(core.facts.block) % steps.div_ceil(chunk) * chunk
}
