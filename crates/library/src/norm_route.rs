//! How the device reads the tiling of a normalisation: the rows that it covers, its scratch space, and its order.

use asctwin_arch::DType;
use asctwin_isa::sequence::{Inner, SCRATCH};
use asctwin_machine::{ApiName, Core, Step, Tensor};

use super::composite::{FLOATS, Grid, require_rows};
use super::planned::{self, FROM_SCALAR, TO_SCALAR, require_agreement, require_unspent, require_work, rows_of_rounds};
use super::tiling::FLOAT_BYTES;
use super::tiling::norm_plans::{BatchPlan, GroupPlan, LayerPlan, RmsPlan, Rounds, RowsPlan, SeparatePlan};
use super::{Need, Scratch};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NormCall {
    pub api: ApiName,
    pub scratch: Scratch,
    pub dtype: DType,
    pub epsilon: f32,
    pub reuses_source: bool,
    pub is_basic_block: bool,
}

/// `LayerNormPara` and `NormalizePara`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NormRows {
    pub rows: u32,
    pub live: u32,
    pub columns: u32,
}

/// What the device makes of a call's tiling.
pub(super) struct Route {
    pub rows: u32,
    pub columns: u32,
    /// The columns that go into a row's sums. Some calls take the padding too.
    pub summed: u32,
    /// What a sum is multiplied by to give a mean.
    pub share: f32,
    pub need: Need,
    pub steps: Vec<Inner<'static>>,
}

impl Route {
    pub fn matrix(&self, tensor: Tensor) -> Grid {
        Grid::dense(tensor, self.rows, self.columns)
    }

    pub fn row(&self, row: usize) -> std::ops::Range<usize> {
        row * self.columns as usize..(row + 1) * self.columns as usize
    }
}

/// What is left to do once the scalar unit has read a round's statistics.
const SCALING: [Inner; 2] = [Inner::Vector(&["output", "gamma", "beta", SCRATCH]), Inner::Barrier];
const ROUNDING: Inner = Inner::Vector(&["outputMean", "outputVariance"]);

impl NormCall {
    pub(super) fn is_half(&self) -> bool {
        self.dtype == DType::F16
    }

    /// Only a float source can stand in for scratch space.
    pub(super) fn spoils_source(&self) -> bool {
        self.reuses_source && !self.is_half()
    }

    pub(super) fn reciprocal_deviation(&self, variance: f32) -> f32 {
        1.0 / (variance + self.epsilon).sqrt()
    }

    pub(super) fn check(&self, core: &mut Core, NormRows { rows, live, columns }: NormRows) -> Step {
        let api = self.api.get();
        core.require_dtype(api, self.dtype, &FLOATS)?;
        require_rows(core, api, self.dtype, ("the length of a row", columns), ("the original length of a row", live))?;
        core.require(!self.is_basic_block || rows % 8 == 0 && columns % 64 == 0 && columns < 2048, || {
            format!("with `isBasicBlock`, `{api}` takes rows in eights and under 2048 columns in 64s, not {rows} x {columns}")
        })
    }

    /// The first round reads so many elements of the source before any barrier.
    fn steps(&self, elements: u32, uses_scalar: bool) -> Vec<Inner<'static>> {
        let mut steps = planned::outline(&[Inner::Piece("inputX", 0, self.dtype.bytes_of(elements.into()))], &[], &[]);
        if uses_scalar {
            steps.push(TO_SCALAR);
            steps.extend(SCALING);
        }
        steps
    }

    fn rows_of(&self, core: &mut Core, rounds: &Rounds, columns: u32) -> Step<u32> {
        let (api, Rounds { count, rows, elements, tail_elements, .. }) = (self.api.get(), *rounds);
        let tail_rows = if tail_elements > 0 { rounds.tail_rows } else { 0 };
        require_unspent(core, api, count > 0 && rows == tail_rows && (1..rounds.row_step).contains(&rows))?;
        let all = rows_of_rounds(core, api, columns, count, [[rows, elements], [tail_rows, tail_elements]])?;
        let steps_agree = count <= 1 || (rounds.row_step, rounds.element_step) == (rows, elements);
        let tail_at = (all - tail_rows, count.saturating_mul(elements));
        let tail_agrees = tail_rows == 0 || (rounds.tail_rows_at, rounds.tail_elements_at) == tail_at;
        require_agreement(core, api, "the sizes and the positions of the rounds", steps_agree && tail_agrees)?;
        Ok(all)
    }

    /// Three buffers or two, and for half the statistics in float.
    fn buffers(&self, core: &mut Core, at: &[u32], size: u32, statistics: [[u32; 2]; 2]) -> Step<Need> {
        let statistics = statistics.into_iter().filter(|_| self.is_half());
        planned::buffers(core, self.api.get(), at.iter().map(|&at| [at, size]).chain(statistics))
    }

    fn follow_rows(&self, core: &mut Core, plan: &RowsPlan, columns: u32, live: u32) -> Step<Route> {
        let rounds = &plan.rounds;
        let rows = self.rows_of(core, rounds, columns)?;
        self.check(core, NormRows { rows, live, columns })?;
        let buffers = &rounds.buffers_at[..3 - usize::from(self.spoils_source())];
        let size = if rounds.count > 0 { rounds.elements } else { rounds.tail_elements };
        let need = self.buffers(core, buffers, size, [[plan.means_at, rows], [rounds.variances_at, rows]])?;
        Ok(Route { rows, columns, summed: live, share: plan.share, need, steps: self.steps(size, false) })
    }

    pub(super) fn follow_layer(&self, core: &mut Core, plan: &LayerPlan) -> Step<Route> {
        self.follow_rows(core, &plan.work, plan.shape.columns, plan.shape.columns)
    }

    pub(super) fn follow_deep(&self, core: &mut Core, plan: &LayerPlan) -> Step<Route> {
        let (columns, rounds) = (plan.shape.columns, &plan.work.rounds);
        let live = if self.is_basic_block { columns } else { plan.shape.live };
        let mut route = self.follow_rows(core, &plan.work, columns, live)?;
        core.require_range(self.api.get(), "hLength", columns, 1..=2040)?;
        let last_rows = if rounds.tail_elements > 0 { rounds.tail_rows } else { rounds.rows };
        if !(self.is_basic_block && rounds.rows.is_multiple_of(8) && last_rows > columns / 64) {
            route.steps = self.steps(rounds.elements, true);
            route.steps.extend(self.is_half().then_some([ROUNDING, Inner::Barrier]).into_iter().flatten());
        }
        Ok(route)
    }

    pub(super) fn follow_groups(&self, core: &mut Core, plan: &GroupPlan) -> Step<Route> {
        let (api, rounds) = (self.api.get(), &plan.work.rounds);
        let mut route = self.follow_rows(core, &plan.work, plan.columns, plan.columns)?;
        let is_whole = |parts: u32, part: u32, whole: u32| parts.checked_mul(part) == Some(whole) && whole > 0;
        let agree = is_whole(plan.members, plan.plane, plan.columns) && (1..=plan.plane).contains(&plan.pixels);
        require_agreement(core, api, "the sizes of a plane and of a group", agree)?;
        core.require(is_whole(plan.groups, plan.members, plan.channels), || {
            format!("`{api}` cannot cut {} channels into {} groups", plan.channels, plan.groups)
        })?;
        core.require(plan.is_small || route.rows <= 64, || {
            format!("on this chip `{api}` scales only 64 large groups rightly, but has {} in all samples", route.rows)
        })?;
        route.steps = self.steps(rounds.elements.min(plan.columns), true);
        if !plan.is_small {
            route.steps.splice(2..2, [TO_SCALAR, FROM_SCALAR]);
        }
        if self.is_half() {
            // It clears its scratch space first, and rounds the statistics last.
            route.steps[0] = Inner::Piece(SCRATCH, u64::from(rounds.buffers_at[0]) * FLOAT_BYTES, 32);
            route.steps.push(ROUNDING);
        }
        Ok(route)
    }

    pub(super) fn follow_rms(&self, core: &mut Core, plan: &RmsPlan) -> Step<Route> {
        let (api, columns) = (self.api.get(), plan.shape.columns);
        let tail = if plan.tail_rows > 0 { [plan.tail_rows, plan.tail_elements] } else { [0; 2] };
        let rows = rows_of_rounds(core, api, columns, plan.count, [[plan.rows, plan.elements], tail])?;
        let live = if self.is_basic_block { columns } else { plan.shape.live };
        self.check(core, NormRows { rows, live, columns })?;
        let tail_agrees = plan.tail_rows == 0 || plan.count.checked_mul(plan.elements) == Some(plan.tail_elements_at);
        let sums_fit = plan.buffer_at.is_multiple_of(8) && plan.buffer_at.max(1) >= plan.rows.min(rows);
        require_agreement(core, api, "the sizes and the positions of the rounds", tail_agrees && sums_fit)?;
        let size = if plan.count > 0 { plan.elements } else { tail[1] };
        let widened = if self.is_half() { plan.elements } else { 0 };
        let bytes = [plan.buffer_at, widened, size].map(u64::from).iter().sum::<u64>() * FLOAT_BYTES;
        let last_rows = if plan.tail_rows > 0 { plan.tail_rows } else { plan.rows };
        let steps = self.steps(size, !(self.is_basic_block && last_rows > (columns / 64).max(8)));
        Ok(Route { rows, columns, summed: live, share: plan.share, need: Need::first(bytes, bytes), steps })
    }

    pub(super) fn follow_batch(&self, core: &mut Core, plan: &BatchPlan) -> Step<Route> {
        let (api, rows, columns) = (self.api.get(), plan.rows, plan.all_columns);
        let tail = if plan.tail_elements > 0 { [plan.tail_columns, plan.tail_elements] } else { [0; 2] };
        require_unspent(core, api, plan.count > 0 && tail[1] == plan.elements && plan.elements < plan.buffer)?;
        let done = rows_of_rounds(core, api, rows, plan.count, [[plan.columns, plan.elements], tail])?;
        require_agreement(core, api, "`meanVarSize` and the rounds", done == columns)?;
        self.check(core, NormRows { rows, live: columns, columns })?;
        let statistics = [[plan.means_at, columns], [plan.variances_at, columns]];
        let need = self.buffers(core, &plan.buffers_at, plan.elements, statistics)?;
        let steps = self.steps(plan.columns, self.is_half() && !self.is_basic_block);
        Ok(Route { rows, columns, summed: columns, share: plan.share, need, steps })
    }

    /// The bytes that `Normalize` cannot do without, and those that it uses of `room`. It has no tiling.
    fn scaling_bytes(shape: NormRows, factor: DType, room: u64) -> [u64; 2] {
        let [rows, pair] = [u64::from(shape.rows), 2 * FLOAT_BYTES * u64::from(shape.columns)];
        let factors = if factor == DType::F16 { pair } else { 0 };
        let step = (room.saturating_sub(factors) / pair).min(rows);
        [pair + factors, step * pair + factors].map(|bytes| bytes.max(rows * FLOAT_BYTES))
    }

    pub(super) fn follow_given(&self, core: &mut Core, shape: NormRows, factor: DType) -> Step<Route> {
        self.check(core, shape)?;
        core.require_range(self.api.get(), "rLengthWithPadding", shape.columns, 1..=u32::MAX.into())?;
        let [least, used] = Self::scaling_bytes(shape, factor, self.scratch.size(core));
        let steps = [
            Inner::Vector(&["inputVariance", "outputRstd"]),
            Inner::Barrier,
            Inner::Vector(&["inputX", "outputRstd", SCRATCH]),
            TO_SCALAR,
            Inner::Scalar(&["inputMean"]),
            FROM_SCALAR,
        ];
        let (NormRows { rows, live, columns }, steps) = (shape, [&steps[..], &SCALING].concat());
        Ok(Route { rows, columns, summed: live, share: 0.0, need: Need::first(least, used), steps })
    }

    /// The statistics follow the tiling; the rest is a `Normalize` in the space after the variances.
    pub(super) fn follow_separate(
        &self,
        core: &mut Core,
        shape: NormRows,
        factor: DType,
        plan: &SeparatePlan,
    ) -> Step<Route> {
        let (api, rounds) = (self.api.get(), &plan.rounds);
        let mut route = self.follow_given(core, shape, factor)?;
        require_work(core, api, plan.live > 0)?;
        let planned_rows = self.rows_of(core, rounds, shape.columns)?;
        core.require(planned_rows >= shape.rows && plan.live == shape.live, || {
            format!(
                "the tiling of `{api}` is for {planned_rows} x {}, but `para` is {} x {}",
                plan.live, shape.rows, shape.live
            )
        })?;
        let [start, second, size] =
            [rounds.buffers_at[0], rounds.buffers_at[1], rounds.elements].map(|floats| u64::from(floats) * FLOAT_BYTES);
        let [least, used] = Self::scaling_bytes(shape, factor, self.scratch.size(core).saturating_sub(start));
        // Of the second buffer, only the first element of each row is written.
        let sums = second + size.saturating_sub(u64::from(shape.columns - 1) * FLOAT_BYTES);
        route.need = Need::first(sums.max(start + least), sums.max(start + used));
        route.share = plan.share;
        let first = match shape.live == shape.columns {
            true => Inner::Piece("inputX", 0, self.dtype.bytes_of(rounds.elements.into())),
            false => Inner::Piece(SCRATCH, 0, self.dtype.bytes_of(shape.columns.into())),
        };
        let statistics = Inner::Vector(&["inputX", "outputMean", "outputRstd", SCRATCH]);
        route.steps = [&[first, Inner::Barrier, statistics, TO_SCALAR, FROM_SCALAR][..], &SCALING].concat();
        Ok(route)
    }
}
