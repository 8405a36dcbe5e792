//! Where each matrix of a batch lies.

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Rejected, Step};
use asctwin_model::Code;

use super::input::{Input, Source};
use super::job::{Job, count};
use super::kind::row_elements;
use super::task::Target;
use super::tiling::BatchAxes;
use super::{BatchInL1, BatchLayout, MatmulTemplate, MatrixFormat, ROWS, Side};

/// The arguments of `IterateBatch`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulBatch {
    /// The matrices of A and of B; 0 for those of `SetBatchNum`.
    pub counts: [u32; 2],
    /// The elements from one matrix to the next; 0 for what the layout says.
    pub strides: [u32; 2],
    /// `enPartialSum`.
    pub adds: bool,
}

/// One round of a batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Batch {
    pub call: MatmulBatch,
    pub round: u64,
}

/// How the matrices of one operand are laid out, in elements.
struct Spacing {
    /// From row to row, where matrices lie side by side.
    pitch: Option<u64>,
    next: u64,
    /// How many lie side by side, and how far on the next of those begin.
    wrap: Option<(u64, u64)>,
}

impl Spacing {
    /// `dense` is the size of a matrix that lies alone.
    fn of(layout: BatchLayout, axes: BatchAxes, dense: u64) -> Self {
        let (abreast, columns) = (count(axes.heads) * count(axes.groups), count(axes.columns));
        match layout {
            BatchLayout::Bsngd => Self {
                pitch: Some(abreast * columns),
                next: columns,
                wrap: Some((abreast, count(axes.rows) * abreast * columns)),
            },
            BatchLayout::Sbngd => {
                Self { pitch: Some(count(axes.batches) * abreast * columns), next: columns, wrap: None }
            }
            _ => Self { pitch: None, next: dense, wrap: None },
        }
    }

    fn offset(&self, index: u64) -> u64 {
        self.wrap.map_or(index * self.next, |(abreast, far)| index / abreast * far + index % abreast * self.next)
    }
}

impl Batch {
    pub fn products(&self) -> u64 {
        self.call.counts[0].max(self.call.counts[1]).into()
    }

    /// How many products in a row add up to one C: those along G, where C has no such axis.
    pub fn terms(&self, job: &Job) -> u64 {
        let tiling = &job.tiling;
        let has_groups = !matches!(job.kind.a.layout, BatchLayout::None | BatchLayout::Normal);
        let groups = count(tiling.a_axes.groups.max(tiling.b_axes.groups));
        if has_groups && tiling.c_axes.groups == 1 { groups.clamp(1, self.products()) } else { 1 }
    }

    pub fn results(&self, job: &Job) -> u64 {
        self.products() / self.terms(job)
    }

    /// An input of one product. The operand with fewer matrices uses each for several products in a row.
    pub fn input(&self, job: &Job, side: Side, product: u64) -> Input {
        let mut input = job.input(side);
        let matrices = u64::from(self.call.counts[side as usize]);
        let index = self.round * matrices + product / (self.products() / matrices);
        let (mut rows, mut columns) = input.stored(input.outer, input.k);
        if input.format == MatrixFormat::Nz {
            rows = input.nz_pitch(rows);
            columns = columns.next_multiple_of(row_elements(input.dtype));
        }
        let axes = if side == Side::A { job.tiling.a_axes } else { job.tiling.b_axes };
        let spacing = Spacing::of(job.matrix_type(side).layout, axes, rows * columns);
        let offset = match self.call.strides[side as usize] {
            0 => spacing.offset(index),
            stride => index * u64::from(stride),
        };
        input.pitch = if input.format == MatrixFormat::Nz { rows } else { spacing.pitch.unwrap_or(columns) };
        if let Source::Part(tensor) | Source::Dense(tensor) = &mut input.source {
            *tensor = tensor.advanced(input.dtype.bytes_of(offset));
        }
        input
    }

    /// The target of one result, and its distance in bytes from that of the whole batch.
    pub fn target(&self, job: &Job, whole: &Target, result: u64) -> (Target, u64) {
        let (rows, columns) = (count(job.single.m), count(job.single.n));
        let layout = if whole.sequential { BatchLayout::Normal } else { job.kind.c.layout };
        let spacing = Spacing::of(layout, job.tiling.c_axes, rows * whole.padded(columns));
        let offset = whole.dtype().bytes_of(spacing.offset(self.round * self.results(job) + result));
        let mut target = Target::clone(whole);
        (target.tensor, target.sequential) = (whole.tensor.advanced(offset), false);
        target.set_shape(rows, spacing.pitch.unwrap_or(columns));
        (target, offset)
    }

    /// The elements by which the bias of one result is further on.
    pub fn bias_offset(&self, job: &Job, result: u64) -> u64 {
        let index = self.round * self.results(job) + result;
        if job.kind.bias_per_batch { index * count(job.single.n) } else { 0 }
    }

    pub fn check(&self, core: &mut Core, api: &str, job: &Job, sequential: bool) -> Step {
        let (kind, [a, b]) = (&job.kind, self.call.counts);
        core.require(a > 0 && b > 0 && a.max(b).is_multiple_of(a.min(b)), || {
            format!("`{api}` is given {a} matrices A and {b} matrices B, but one count must divide the other")
        })?;
        let is_interleaved = |layout| matches!(layout, BatchLayout::Bsngd | BatchLayout::Sbngd);
        let rules = [
            (kind.loading == MatmulTemplate::Norm, "needs the Norm template"),
            (kind.a.layout != BatchLayout::None, "needs a `LayoutMode` in the types of A and B"),
            (kind.a.layout == kind.b.layout, "needs the same `LayoutMode` for A and B"),
            (kind.a.dtype != DType::I4, "does not take int4b_t"),
            (!sequential || !is_interleaved(kind.c.layout), "cannot write BSNGD or SBNGD with `enSequentialWrite`"),
            (self.products().is_multiple_of(self.terms(job)), "needs whole groups to add up along G"),
            (!self.call.adds || self.results(job) == 1, "can use `enPartialSum` for one matrix C only"),
        ];
        for (holds, rule) in rules {
            core.require(holds, || format!("`{api}` {rule}"))?;
        }
        let tiling = &job.tiling;
        for (name, matrix, axes) in
            [("A", kind.a, tiling.a_axes), ("B", kind.b, tiling.b_axes), ("C", kind.c, tiling.c_axes)]
        {
            if is_interleaved(matrix.layout) {
                core.require(matrix.format != MatrixFormat::Nz, || {
                    format!("`{api}` takes BSNGD and SBNGD in ND only")
                })?;
                let lengths = [axes.batches, axes.rows, axes.heads, axes.groups, axes.columns];
                core.require(lengths.iter().all(|&length| length > 0), || {
                    format!("`{api}` does not know the axes of {name}: call `Set{name}Layout` for the tiling")
                })?;
            }
        }
        let inputs = Side::BOTH.map(|side| self.input(job, side, 0));
        job.check(core, api, &inputs)?;
        self.check_room_in_l1(core, api, job, &inputs)
    }

    /// The device loads as much of a batch at once as its `BatchMode` promises, and all of one that is not NORMAL.
    fn check_room_in_l1(&self, core: &mut Core, api: &str, job: &Job, inputs: &[Input; 2]) -> Step {
        let is_normal = job.kind.a.layout == BatchLayout::Normal;
        let (counts, what, remedy) = match job.kind.batch_in_l1 {
            BatchInL1::Part if is_normal => return Ok(()),
            BatchInL1::OnePair if is_normal => ([1, 1], "one A and one B", "use `BatchMode::SINGLE_LARGE_THAN_L1`"),
            _ if is_normal => (self.call.counts, "the whole batch", "use `BatchMode::BATCH_LARGE_THAN_L1`"),
            _ => (self.call.counts, "the whole batch", "compute fewer matrices in one call"),
        };
        let bytes_of = |input: &Input| {
            let (rows, columns) = input.stored(input.outer, input.k);
            let padded = rows.next_multiple_of(ROWS) * columns.next_multiple_of(row_elements(input.dtype));
            input.dtype.bytes_of(padded).saturating_mul(counts[input.side as usize].into())
        };
        let bytes = inputs.iter().filter(|input| !input.is_in_l1()).map(bytes_of).fold(0, u64::saturating_add);
        let size = core.chip.size_of(Space::L1);
        if bytes <= size {
            return Ok(());
        }
        let message = || format!("`{api}` loads {what} to L1 at once: {bytes} bytes, and L1 has {size}");
        if let Some(finding) = core.error(Code::MemoryExhausted, message) {
            finding.help(remedy);
        }
        Err(Rejected)
    }
}
