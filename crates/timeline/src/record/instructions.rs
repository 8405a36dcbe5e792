//! The cost of an instruction, from its pipe, its operands and the work that it declares.

use asctwin_arch::{DType, FRACTAL_ROWS, Pipe, REPEAT_BYTES, Space};
use asctwin_model::{Access, Extent, Instruction, Operand, Site, Stage, UnitFlag, Work};

use super::{Conflict, Footprint, Recorder, Role};
use crate::op::{OpKind, Rows, Transfer};

/// The memory that a copy reads, and the one that it writes.
fn path(instruction: &Instruction) -> (Space, Space) {
    let to = instruction.operands.first().map_or(Space::Ub, |operand| operand.space);
    let sources = instruction.operands.iter().skip(1).filter(|operand| operand.access.reads());
    (sources.max_by_key(|operand| operand.region.bytes()).map_or(to, |operand| operand.space), to)
}

/// The type that fills a repeat.
fn widest(instruction: &Instruction) -> DType {
    let dtypes = instruction.operands.iter().rev().map(|operand| operand.dtype);
    dtypes.max_by_key(|dtype| dtype.bits()).unwrap_or(DType::Opaque)
}

fn work(cycles: f64) -> OpKind {
    OpKind::Work { cycles: cycles as f32, conflict: 0.0, fenced: false }
}

impl Recorder {
    pub(super) fn record_instruction(&mut self, instruction: &Instruction, site: Site) {
        let pipe = instruction.pipe;
        let source = self.sources.call(site, instruction.name, pipe, || match (instruction.work, path(instruction)) {
            (Work::Transfer, (from, to)) => Role::Copy { from, to },
            _ => Role::Compute,
        });
        let written = self.count_bytes(source, instruction);
        let facts = self.sources.facts(source);
        let mut kind = match instruction.work {
            Work::Transfer => self.copy(source, instruction),
            Work::Vector { repeats, rate } => {
                let dtype = widest(instruction);
                let cycles = self.costs.vector(rate, repeats, dtype, written);
                self.vector(source, instruction, dtype, repeats, cycles)
            }
            Work::VectorSequence { repeats, instructions } => {
                let dtype = widest(instruction);
                let repeats = repeats * u64::from(instructions);
                facts.dtype = Some(dtype);
                facts.operations += repeats * REPEAT_BYTES / u64::from(dtype.size());
                facts.ideal_cycles += repeats as f64;
                work(repeats as f64 + f64::from(instructions.saturating_sub(1)) * self.costs.vector_latency)
            }
            Work::Matrix { m, n, k, input, hf32 } => {
                let products = u64::from(m) * u64::from(n) * u64::from(k);
                facts.dtype = Some(input);
                facts.operations += 2 * products;
                facts.ideal_cycles +=
                    products as f64 / (FRACTAL_ROWS.pow(2) * u64::from(self.costs.matrix_depth(input, hf32))) as f64;
                self.last_matrix_cycles = self.costs.matrix(m, n, k, input, hf32) as f32;
                work(self.last_matrix_cycles.into())
            }
        };
        match &mut kind {
            OpKind::Work { cycles, .. } if pipe == Pipe::S => {
                self.scalar_work.get_or_insert((source, 0.0)).1 += f64::from(*cycles);
                return self.sources.facts(source).scalar_cycles += f64::from(*cycles);
            }
            // The vendor's own trace shows a barrier even before a kernel's first vector instruction.
            OpKind::Work { fenced, .. } => *fenced = self.auto_sync && pipe == Pipe::V,
            _ => {}
        }
        if instruction.unit_flag != UnitFlag::Off {
            self.follow_unit_flag(instruction, site);
        }
        self.wait_for_stages(instruction, site);
        self.push(source, pipe, kind);
        if self.recorded <= self.traced {
            let op = self.recorded as u32 - 1;
            let on_chip = instruction.operands.iter().filter(|operand| matches!(operand.space, Space::Ub | Space::L1));
            self.footprints.extend(on_chip.map(|Operand { space, region, access, .. }| Footprint {
                op,
                space: *space,
                span: region.bounds(),
                writes: access.writes(),
            }));
        }
        if instruction.stages.iter().any(|stage| matches!(*stage, Stage::Edge { to: Pipe::S, .. } | Stage::BarrierAll))
        {
            self.edge(site, pipe, Pipe::S, 0.0);
        }
    }

    /// A composite call is one op, so what its stages wait for comes before it, and what waits for them after it.
    fn wait_for_stages(&mut self, instruction: &Instruction, site: Site) {
        let (pipe, stages) = (instruction.pipe, instruction.stages);
        if stages.iter().any(|stage| matches!(stage, Stage::BarrierAll)) {
            self.push_sync(site, "PipeBarrier<PIPE_ALL>", Pipe::S, OpKind::BarrierAll);
        } else if stages.iter().any(|stage| matches!(*stage, Stage::Edge { from, .. } if from == pipe)) {
            self.push_sync(site, "PipeBarrier", pipe, OpKind::Barrier);
        }
    }

    /// Gives the bytes written on chip.
    fn count_bytes(&mut self, source: u32, instruction: &Instruction) -> u64 {
        let (facts, mut written) = (self.sources.facts(source), 0);
        for operand in instruction.operands {
            if self.auto_sync && !operand.raw {
                self.hazards.note(instruction.pipe, operand);
            }
            if operand.space != Space::Gm && operand.access != Access::Spoil {
                let bytes = operand.region.bytes();
                facts.read_bytes += if operand.access.reads() { bytes } else { 0 };
                written += if operand.access.writes() { bytes } else { 0 };
            }
        }
        facts.written_bytes += written;
        written
    }

    fn copy(&mut self, source: u32, instruction: &Instruction) -> OpKind {
        let (from, to) = path(instruction);
        let rate = self.arch.routes.get(from, to).map_or(self.costs.unrouted_rate, |route| route.bytes_per_cycle);
        let facts = self.sources.facts(source);
        let local = instruction.operands.iter().find(|operand| operand.space != Space::Gm);
        if let Some(local) = local {
            facts.dtype = Some(local.dtype);
            facts.same_buffer_calls += u64::from(facts.last_address.replace(local.address) == Some(local.address));
            if let (1, Extent::Buffer(buffer, _)) = (facts.calls, local.extent) {
                facts.buffer_site = self.carved_at.get(&buffer).copied();
            }
        }
        let Some(global) = instruction.operands.iter().find(|operand| operand.space == Space::Gm) else {
            let bytes = local.map_or(0, |operand| operand.region.bytes());
            return work(bytes as f64 / rate + self.costs.on_chip_copy_setup);
        };
        let (rows, writes) = (Rows::of(&global.region), global.access.writes());
        facts.global_bytes += global.region.bytes();
        facts.rows += rows.count();
        facts.misaligned_calls += u64::from(!rows.is_aligned());
        let is_strided_load = to == Space::L1 && rows.count() > 1;
        let row_bytes = f64::from(rows.length).max(1.0);
        let rate = if is_strided_load { row_bytes / (row_bytes / rate + self.costs.row_setup) } else { rate };
        let hint = match global.extent {
            Extent::Global { origin } => self.l2_hints.get(&origin),
            _ => None,
        };
        OpKind::Transfer(Transfer {
            rows,
            rate: rate as f32,
            writes,
            fetches: global.access.reads(),
            bypasses_l2: hint.is_some_and(|bypass| bypass[usize::from(writes)]),
            as_if_aligned: false,
            as_if_merged: false,
        })
    }

    fn vector(&mut self, source: u32, instruction: &Instruction, dtype: DType, repeats: u64, ideal: f64) -> OpKind {
        let facts = self.sources.facts(source);
        facts.dtype = Some(dtype);
        facts.operations += repeats * REPEAT_BYTES / u64::from(dtype.size());
        facts.ideal_cycles += ideal;
        if repeats == 0 {
            return work(0.0);
        }
        let (pace, kind) = self.banks.pace(instruction.operands, repeats);
        let lost = (f64::from(pace) * repeats as f64 - ideal).max(0.0);
        if let Some(kind) = kind.filter(|_| lost > 0.0) {
            *if kind == Conflict::ReadWrite {
                &mut facts.bank_conflict_cycles
            } else {
                &mut facts.group_conflict_cycles
            } += lost;
            if !std::mem::replace(&mut facts.conflict_studied, true) && self.traced > 0 {
                facts.conflict = self.banks.mend(instruction.operands, repeats, kind);
            }
        }
        OpKind::Work { cycles: (ideal + lost) as f32, conflict: lost as f32, fenced: false }
    }

    /// Under a unit flag each side follows the other through L0C block by block, so the two overlap.
    fn follow_unit_flag(&mut self, instruction: &Instruction, site: Site) {
        let Some(l0c) = instruction.operands.iter().find(|operand| operand.space == Space::L0C) else { return };
        let span = l0c.region.bounds();
        if instruction.pipe == Pipe::Fix {
            self.edge(site, Pipe::M, Pipe::Fix, self.last_matrix_cycles);
            self.draining = Some(self.draining.map_or(span, |earlier| earlier.hull(span)));
        } else if self.draining.take_if(|draining| draining.overlaps(span)).is_some() {
            self.edge(site, Pipe::Fix, Pipe::M, self.last_matrix_cycles + self.costs.write_latency as f32);
        }
    }
}
