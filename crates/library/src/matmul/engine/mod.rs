//! Carries out tasks on a cube core, as a pipeline of copies to L1, loads to L0, `Mmad` and `Fixpipe`.
//!
//! All objects of a core share one engine, and so the same part of L1, and all of L0A, L0B and L0C.

mod buffers;
mod l0;
mod l1;
mod multiply;
mod signals;
mod store;

use asctwin_arch::{Pipe, Space};
use asctwin_isa::cube;
use asctwin_machine::{Core, Rejected, Step, Tensor};
use asctwin_model::{Author, Code, Span};

use self::buffers::Buffers;
use self::l1::Stage;
use self::multiply::{Product, Start};
use self::signals::Signals;
use self::store::Sums;
use super::batch::Batch;
use super::input::Input;
use super::job::{Job, Owner, Tile, count};
use super::task::{Patch, Target, Task};
use super::{ROWS, SUM_BYTES, Side};

pub(super) struct Engine {
    signals: Signals,
    /// The parts of L1 that it has taken from the `TPipe`.
    inputs_area: Span,
    bias_area: Span,
    scales_area: Span,
    l1: [Stage; 2],
    l0: [Buffers; 2],
    l0c: Buffers,
    bias_in_l1: Buffers,
    bias_table: Buffers,
    scales: Buffers,
    /// The object and the pass that the inputs in L1 and L0 belong to.
    pass: Option<(Owner, u64)>,
    /// Whether a shared input has served both vector cores.
    was_shared: bool,
    /// What the last `Iterate` left in L0C.
    held: Vec<Sums>,
    holder: Owner,
    /// Whether the last sums in L0C were passed on with the unit flag.
    used_unit_flag: bool,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            signals: Signals::default(),
            inputs_area: Span::default(),
            bias_area: Span::default(),
            scales_area: Span::default(),
            l1: Default::default(),
            l0: [Space::L0A, Space::L0B].map(|space| Buffers::new(space, Pipe::Mte1, Pipe::M)),
            l0c: Buffers::new(Space::L0C, Pipe::M, Pipe::Fix),
            bias_in_l1: Buffers::new(Space::L1, Pipe::Mte2, Pipe::Mte1),
            bias_table: Buffers::new(Space::Bt, Pipe::Mte1, Pipe::M),
            scales: Buffers::new(Space::L1, Pipe::Mte2, Pipe::Fix),
            pass: None,
            was_shared: false,
            held: Vec::new(),
            holder: Owner::default(),
            used_unit_flag: false,
        }
    }
}

/// The bytes of a row of a base block of C, with room for the padding of any format.
fn row_bytes(job: &Job, element: u64) -> u64 {
    count(job.tiling.base_n).next_multiple_of(2 * ROWS) * element
}

impl Engine {
    /// Takes from the `TPipe` as much of L1 as a tiling needs.
    pub fn reserve(&mut self, core: &mut Core, job: &Job, with_bias: bool) -> Step {
        let bytes = job.inputs().iter().map(Input::l1_bytes).fold(0, u64::saturating_add);
        core.widen_l1_area("Matmul", &mut self.inputs_area, bytes, "`depthA1` and `depthB1` base blocks")?;
        if with_bias && job.kind.bias.space != Space::L1 {
            core.widen_l1_area(
                "Matmul",
                &mut self.bias_area,
                row_bytes(job, job.kind.bias.dtype.size().into()),
                "bias",
            )?;
        }
        Ok(())
    }

    /// Waits for every flag that is still set.
    pub fn settle(&mut self, core: &mut Core) {
        self.signals.wait_for_all(core);
        self.pass = None;
    }

    /// Gives what a task wrote to its last target.
    pub fn run(&mut self, core: &mut Core, api: &'static str, job: &Job, task: &Task) -> Step<Vec<Patch>> {
        let mut patches = Vec::new();
        match task {
            Task::Compute { tiles, k_block, adds, into } => {
                self.multiplying(core, job, |engine, core| engine.compute(core, job, tiles, *k_block, *adds, *into))?;
            }
            Task::Store(targets) => {
                let held = self.held_by(core, api, job)?;
                for target in targets {
                    patches.clear();
                    core.barrier(Pipe::Fix, Author::Library);
                    held.iter().try_for_each(|sums| self.store(core, job, sums, target, &mut patches))?;
                }
            }
            Task::Finish(tiles, _) if tiles.is_empty() => {}
            Task::Finish(tiles, target) => self.multiplying(core, job, |engine, core| {
                core.barrier(Pipe::Fix, Author::Library);
                let product = Product { inputs: job.inputs(), bias: job.bias };
                engine.finish(core, job, &[product], tiles, false, target, &mut patches)
            })?,
            Task::Batch(batch, target) => self.multiplying(core, job, |engine, core| {
                core.barrier(Pipe::Fix, Author::Library);
                engine.finish_batch(core, job, batch, target, &mut patches)
            })?,
            Task::End => {
                self.l1.iter_mut().for_each(|stage| stage.buffers.release(core, &mut self.signals));
                self.signals.wait_for_all(core);
            }
        }
        Ok(patches)
    }

    /// Runs `work` with the memories laid out for a job, and in its HF32 mode.
    fn multiplying(&mut self, core: &mut Core, job: &Job, work: impl FnOnce(&mut Self, &mut Core) -> Step) -> Step {
        self.arrange(core, job)?;
        if let Some(mode) = job.hf32 {
            cube::set_hf32_rounding(core, mode == 1);
            cube::set_hf32(core, true);
        }
        let outcome = work(self, core);
        if job.hf32.is_some() {
            cube::set_hf32(core, false);
        }
        outcome
    }

    fn arrange(&mut self, core: &mut Core, job: &Job) -> Step {
        self.reserve(core, job, job.bias.is_some_and(|bias| bias.space != Space::L1))?;
        let tiling = &job.tiling;
        let buffers =
            |core: &Core, space, bytes, wanted| 1 + u64::from(wanted && 2 * bytes <= core.chip.size_of(space));
        let previous = self.pass.replace((job.owner, job.pass));
        let is_new_pass = previous != self.pass;
        // The two vector cores' calls pair up, and the second of a pair finds a shared input in L1.
        let is_partner = |(owner, _): (Owner, u64)| owner.object == job.owner.object && owner != job.owner;
        if is_new_pass {
            self.was_shared = previous.is_some_and(is_partner) && !self.was_shared;
        }
        let mut start = self.inputs_area.start;
        for input in job.inputs() {
            let side = input.side as usize;
            if let Some(matrix) = input.tensor().filter(|_| input.is_in_l1()) {
                self.require_apart(core, &matrix)?;
            }
            let chunks = if input.is_in_l1() { 0 } else { input.chunks };
            self.l1[side].buffers.arrange(core, start, input.chunk_bytes(), chunks);
            start += input.l1_bytes();
            let (space, wanted) = [(Space::L0A, tiling.buffers_l0a), (Space::L0B, tiling.buffers_l0b)][side];
            let slots = buffers(core, space, input.l0_bytes(), wanted == 2);
            self.l0[side].arrange(core, 0, input.l0_bytes(), slots);
            if is_new_pass {
                self.l0[side].forget();
                if !(self.was_shared && job.matrix_type(input.side).shared) {
                    self.l1[side].buffers.forget();
                }
            }
        }
        if job.kind.c.space != Space::L0C {
            let slots = buffers(core, Space::L0C, job.l0c_bytes(), tiling.buffers_l0c == 2 || job.kind.outer_product);
            self.l0c.arrange(core, 0, job.l0c_bytes(), slots);
        }
        if job.bias.is_some() {
            let (bytes, size) = (count(tiling.base_n) * SUM_BYTES, core.chip.size_of(Space::Bt));
            core.require(bytes <= size, || {
                format!("with a bias `baseN` can be at most {}, but is {}", size / SUM_BYTES, tiling.base_n)
            })?;
            self.bias_in_l1.arrange(core, self.bias_area.start, self.bias_area.len(), 1);
            self.bias_table.arrange(core, 0, size, 1);
        }
        Ok(())
    }

    /// A vector core's `TSCM` grows down from the top of L1, and knows nothing of what the cube core has taken.
    fn require_apart(&self, core: &mut Core, matrix: &Tensor) -> Step {
        let areas = [self.inputs_area, self.bias_area, self.scales_area];
        if areas.iter().any(|area| area.overlaps(Span::at(matrix.address, 1))) {
            let message = || "a matrix in L1 lies where `Matmul` keeps its own base blocks".to_owned();
            if let Some(finding) = core.error(Code::MemoryExhausted, message) {
                finding.help("give the tiling less of L1 with `SetBufferSpace`, or lower `depthA1` and `depthB1`");
            }
            return Err(Rejected);
        }
        Ok(())
    }

    fn held_by(&self, core: &mut Core, api: &str, job: &Job) -> Step<Vec<Sums>> {
        if !self.held.is_empty() && self.holder == job.owner {
            return Ok(self.held.clone());
        }
        if let Some(finding) =
            core.error(Code::BadArgument, || format!("`{api}` finds no result of this object in L0C"))
        {
            finding.help("call `Iterate` first, and let no other `Matmul` compute in between");
        }
        Err(Rejected)
    }

    fn compute(
        &mut self,
        core: &mut Core,
        job: &Job,
        tiles: &[Tile],
        k_block: Option<u64>,
        adds: bool,
        into: Option<Tensor>,
    ) -> Step {
        let product = Product { inputs: job.inputs(), bias: job.bias };
        core.require(into.is_some() || tiles.len() <= self.l0c.count(), || {
            "`ScheduleType::OUTER_PRODUCT` needs room in L0C for two base blocks".to_owned()
        })?;
        let earlier = if adds && into.is_none() { self.held_by(core, "Iterate", job)?.first().copied() } else { None };
        (self.held, self.holder) = (Vec::new(), job.owner);
        let mut into = into;
        for &tile in tiles {
            let sums = match into {
                Some(tensor) => Sums::new(job, tile, tensor, None),
                None => self.begin_sums(core, job, tile, earlier, false),
            };
            let k_blocks = k_block.map_or(0..product.inputs[0].k_blocks(), |block| block..block + 1);
            let start = if adds { Start::Sum } else { Start::Fresh };
            self.multiply(core, (job, &product), &sums, k_blocks, start, true)?;
            into = into.map(|tensor| tensor.advanced(job.l0c_bytes()));
            self.held.extend(sums.slot.map(|_| sums));
        }
        Ok(())
    }

    /// Computes and stores tiles of the sum of `products`.
    #[expect(clippy::too_many_arguments)]
    fn finish(
        &mut self,
        core: &mut Core,
        job: &Job,
        products: &[Product],
        tiles: &[Tile],
        adds: bool,
        target: &Target,
        patches: &mut Vec<Patch>,
    ) -> Step {
        core.require(job.kind.c.space != Space::L0C, || "a C in CO1 is computed by `Iterate` only".to_owned())?;
        store::quant_mode(core, job)?;
        let earlier = if adds { self.held_by(core, "IterateBatch", job)?.first().copied() } else { None };
        for (index, &tile) in tiles.iter().enumerate() {
            let sums = self.begin_sums(core, job, tile, earlier, true);
            (self.held, self.holder) = (vec![sums], job.owner);
            for (term, product) in products.iter().enumerate() {
                let start = if term > 0 || adds { Start::Sum } else { Start::Fresh };
                let k_blocks = 0..product.inputs[0].k_blocks();
                self.multiply(core, (job, product), &sums, k_blocks, start, term + 1 == products.len())?;
            }
            if let (Some(next), Some(side)) = (tiles.get(index + 1), preloaded(job)) {
                let (input, outer) = (&products[0].inputs[side as usize], [next.row, next.column][side as usize]);
                self.l1[side as usize].prefetch(core, &mut self.signals, (job, input), outer, 0)?;
            }
            self.store(core, job, &sums, target, patches)?;
        }
        Ok(())
    }

    fn finish_batch(
        &mut self,
        core: &mut Core,
        job: &Job,
        batch: &Batch,
        whole: &Target,
        all: &mut Vec<Patch>,
    ) -> Step {
        let (tiles, terms) = (job.tiles(), batch.terms(job));
        core.require(!batch.call.adds || tiles.len() == 1, || {
            "`enPartialSum` of `IterateBatch` needs a result of one base block".to_owned()
        })?;
        for result in 0..batch.results(job) {
            let bias = job.bias.map(|bias| bias.advanced(bias.dtype.bytes_of(batch.bias_offset(job, result))));
            let term = |product| Product { inputs: Side::BOTH.map(|side| batch.input(job, side, product)), bias };
            let products: Vec<_> = (result * terms..(result + 1) * terms).map(term).collect();
            let ((target, offset), mut patches) = (batch.target(job, whole, result), Vec::new());
            self.finish(core, job, &products, &tiles, batch.call.adds, &target, &mut patches)?;
            all.extend(patches.into_iter().map(|patch| Patch { offset: patch.offset + offset, ..patch }));
        }
        Ok(())
    }
}

/// The input whose next tile `doMTE2Preload` loads early.
fn preloaded(job: &Job) -> Option<Side> {
    Side::BOTH.get((job.kind.preload as usize).wrapping_sub(1)).copied()
}
