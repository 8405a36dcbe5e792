//! The way that a call of the softmax family takes on the device: by which tiling, and over which rows.

use asctwin_arch::{DType, Space};
use asctwin_machine::{ApiName, Core, Step};

use super::composite::{FLOATS, per_block, require_rows};
use super::planned::{require_agreement, require_work};
use super::softmax::SoftmaxKind;
use super::tiling::softmax::{SoftmaxFamily, SoftmaxForm, SoftmaxPlan};
use super::{Need, Scratch};

pub(super) const BAND: u32 = 16;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxShape {
    pub rows: u32,
    pub columns: u32,
    /// The rows and the columns that are not padding.
    pub live_rows: u32,
    pub live: u32,
}

/// The template parameters, with the fields of a `SoftmaxConfig`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxOptions {
    pub updates: bool,
    pub reuses_source: bool,
    pub is_basic_block: bool,
    pub is_nz: bool,
    pub checks_tiling: bool,
    pub constant_rows: u32,
    pub constant_columns: u32,
    /// A row's statistic is one element, and not a block of copies.
    pub packs_statistics: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxCall {
    pub api: ApiName,
    pub kind: SoftmaxKind,
    pub scratch: Scratch,
    pub tiling: SoftmaxPlan,
    pub shape: SoftmaxShape,
    pub options: SoftmaxOptions,
}

/// What the device makes of a call's arguments.
pub(super) struct Route {
    pub kind: SoftmaxKind,
    /// Only those that this kind heeds. A constant shape has settled `is_basic_block`.
    pub options: SoftmaxOptions,
    /// The rows that are worked on are the live ones.
    pub shape: SoftmaxShape,
    /// How far apart the sums and the maxima of two rows lie.
    pub copies: u32,
    pub scratch: Scratch,
    pub dtypes: [DType; 2],
    pub step: u32,
    pub tail: u32,
    /// The bytes that the call cannot plan for itself without.
    pub least: u64,
}

impl SoftmaxCall {
    fn heeded_options(&self) -> SoftmaxOptions {
        use SoftmaxKind::*;
        let (kind, given) = (self.kind, self.options);
        let is_nz = given.is_nz && !matches!(kind, FlashV2WithLocalMax | FlashV3);
        let packs_statistics = given.packs_statistics && !is_nz && matches!(kind, FlashV2 | FlashV2WithLocalMax);
        let is_constant = given.constant_rows > 0
            && given.constant_columns > 0
            && matches!(kind, Bare | Plain | FlashV2)
            && !(is_nz || packs_statistics);
        let is_basic_block = match kind {
            Bare | FlashV3 => false,
            Flash => given.is_basic_block && given.updates,
            _ if is_constant => is_basic(given.constant_rows, given.constant_columns),
            _ => given.is_basic_block && !is_nz,
        };
        let constant_columns = if is_constant { given.constant_columns } else { 0 };
        SoftmaxOptions { is_basic_block, is_nz, packs_statistics, constant_columns, ..given }
    }

    /// Whether the device follows the tiling, or plans anew in the scratch space that it has.
    fn follows_tiling(&self, is_nz: bool) -> bool {
        use SoftmaxKind::*;
        let rows = if self.kind == Plain && is_nz { self.shape.live_rows } else { self.shape.rows };
        match self.kind {
            Log => false,
            FlashV2 if is_nz => false,
            FlashV2 if !self.options.checks_tiling => true,
            FlashV2WithLocalMax | FlashV3 => true,
            _ => rows > 0 && (rows, self.shape.columns) == (self.tiling.source.rows, self.tiling.source.columns),
        }
    }

    fn form(&self, [source, statistic]: [DType; 2], packs_statistics: bool) -> SoftmaxForm {
        use SoftmaxKind::*;
        SoftmaxForm {
            family: match self.kind {
                Bare | Plain | Log | Simple => SoftmaxFamily::Plain,
                Flash => SoftmaxFamily::Flash,
                FlashV2 | FlashV2WithLocalMax => SoftmaxFamily::FlashV2,
                FlashV3 => SoftmaxFamily::FlashV3,
                Gradient => SoftmaxFamily::Gradient,
                GradientFront => SoftmaxFamily::GradientFront,
            },
            element_size: source.size(),
            statistic_size: statistic.size(),
            updates: self.options.updates,
            // `LogSoftMax` plans for NZ as for a basic block of ND.
            is_basic_block: if self.kind == Log { self.options.is_nz } else { self.options.is_basic_block },
            packs_statistics,
        }
    }

    /// The types are those of the source and of the statistics.
    pub(super) fn route(&self, core: &mut Core, dtypes: [DType; 2]) -> Step<Route> {
        let (api, options) = (self.api.get(), self.heeded_options());
        dtypes.iter().try_for_each(|&dtype| core.require_dtype(api, dtype, &FLOATS))?;
        let (kind, shape, scratch, copies) = (self.kind, self.shape, self.scratch, per_block(dtypes[1]));
        let mut route = Route { kind, options, shape, copies, scratch, dtypes, step: 0, tail: 0, least: 0 };
        let plan = if self.follows_tiling(options.is_nz) { self.tiling } else { route.plan_anew(core, self)? };
        route.follow(core, api, &plan)?;
        route.check_shape(core, api)?;
        if kind == SoftmaxKind::Flash && options.updates && dtypes == [DType::F16; 2] {
            // This form plans for the buffer that it is given, and then works in the spare UB.
            scratch.claim(core, api, Need::first(std::mem::take(&mut route.least), 0), &[]);
            route.scratch = Scratch::SPARE;
        }
        Ok(route)
    }
}

fn is_basic(rows: u32, columns: u32) -> bool {
    rows.is_multiple_of(8) && columns.is_multiple_of(64) && columns < 2048
}

impl Route {
    pub fn is_half(&self) -> bool {
        self.dtypes[0] == DType::F16
    }

    /// Such a call takes all rows at once, and needs no scratch space.
    pub fn works_in_result(&self) -> bool {
        self.kind == SoftmaxKind::Simple && !self.is_half() && !self.options.is_nz
    }

    fn plan_anew(&mut self, core: &mut Core, call: &SoftmaxCall) -> Step<SoftmaxPlan> {
        use SoftmaxKind::*;
        let (api, SoftmaxShape { rows, columns, live_rows, .. }) = (call.api.get(), self.shape);
        core.require(rows > 0 && columns > 0, || {
            format!("`{api}` has no shape: pass a `SoftMaxShapeInfo`, or call `SetShapeInfo` on the source")
        })?;
        let skips_padding = matches!(self.kind, Bare | Plain | Log | Simple) && !self.works_in_result();
        let done = if skips_padding { live_rows } else { rows };
        core.require_range(api, "oriSrcM", done, 1..=u32::MAX.into())?;
        let form = call.form(self.dtypes, self.options.packs_statistics);
        let (whole, is_nz) = ([rows, columns].map(u64::from), self.options.is_nz && self.kind != Log);
        let row = form.row_bytes_in_kernel(whole, is_nz);
        if self.kind == FlashV2 && is_nz && self.scratch.size(core) < row {
            self.scratch = Scratch::SPARE;
        }
        self.least = if self.works_in_result() { 0 } else { row };
        let bytes = self.scratch.size(core).clamp(row, row.max(core.chip.size_of(Space::Ub)));
        Ok(form.plan_in_kernel(whole, done.into(), is_nz, bytes))
    }

    fn follow(&mut self, core: &mut Core, api: &str, plan: &SoftmaxPlan) -> Step {
        use SoftmaxKind::*;
        let (options, columns, copies) = (self.options, plan.source.columns, plan.step_statistics.columns);
        let mut done = plan.steps.saturating_mul(plan.step.rows).saturating_add(plan.tail_rows);
        (self.step, self.tail) = (plan.step.rows, plan.tail_rows);
        if self.works_in_result() {
            (done, self.step, self.tail) = (plan.source.rows, plan.source.rows, 0);
            require_work(core, api, options.is_basic_block || plan.step.columns == columns)?;
        } else {
            require_work(core, api, plan.steps > 0 && self.step > 0 && columns > 0)?;
            let whole = [plan.source.rows, columns].map(u64::from);
            let due = SoftmaxPlan::new(whole, copies.into(), self.step.into(), done.into());
            let sizes = |plan: &SoftmaxPlan| (plan.step, plan.tail_elements);
            let statistics = |plan: &SoftmaxPlan| (plan.step_statistics.elements, plan.tail_statistics);
            let reads_statistics = done > self.step || self.is_half() || options.updates;
            let agree = sizes(plan) == sizes(&due) && (!reads_statistics || statistics(plan) == statistics(&due));
            require_agreement(core, api, "the rows and the sizes of a step", agree)?;
        }
        let has_own_pitch = options.is_basic_block || options.is_nz || options.constant_columns > 0;
        if options.packs_statistics {
            self.copies = 1;
        } else if !has_own_pitch {
            core.require(copies == 8 || copies == 16, || format!("`reduceK` of `{api}` is {copies}, not 8 or 16"))?;
            self.copies = copies;
        } else if done > self.step && !matches!(self.kind, Bare | Simple) {
            require_agreement(core, api, "`reduceK` and the type of the statistics", copies == self.copies)?;
        }
        let padding = self.shape.rows.saturating_sub(self.shape.live_rows);
        if self.kind == FlashV2 && options.is_nz && padding < self.last_step() {
            done -= padding;
        }
        let live = match self.shape.live {
            _ if options.is_basic_block || self.kind == Simple => columns,
            _ if options.constant_columns > 0 => options.constant_columns,
            _ if options.is_nz && (self.kind == GradientFront || self.kind == Gradient && columns > BAND) => columns,
            // Only the last band can hold padding.
            live @ 1.. if options.is_nz => columns.saturating_sub(live.wrapping_neg() % BAND),
            live => live,
        };
        let rows = if options.is_nz { plan.source.rows } else { done };
        self.shape = SoftmaxShape { rows, columns, live_rows: done, live };
        Ok(())
    }

    fn check_shape(&self, core: &mut Core, api: &str) -> Step {
        use SoftmaxKind::*;
        let (SoftmaxShape { rows, columns, live_rows, live }, options) = (self.shape, &self.options);
        require_rows(core, api, self.dtypes[0], ("srcK", columns), ("oriSrcK", live))?;
        core.require_multiple(api, "srcK", columns, if options.is_nz { BAND } else { 1 })?;
        core.require_range(api, "oriSrcM", live_rows, 1..=rows.into())?;
        core.require(self.kind != Log || !options.is_nz || self.is_half(), || {
            format!("on this chip `{api}` works out nothing for float in NZ")
        })?;
        if !options.is_basic_block {
            // With packed statistics, the first call's buffers for half overlap.
            let has_lone_row = live >= 64 && [self.step, self.tail].contains(&1);
            let overlap = self.is_half() && (self.dtypes[1] == DType::F32 || has_lone_row);
            return core.require(!(options.packs_statistics && !options.updates && overlap), || {
                format!(
                    "on this chip `{api}` gives wrong numbers for half with SOFTMAX_OUTPUT_WITHOUT_BRC and no update, \
                     if its statistics are float or a step has one row"
                )
            });
        }
        let least = if self.kind == Flash && self.is_half() { 128 } else { 64 };
        core.require(is_basic(0, columns) && columns >= least, || {
            format!("as a basic block, `{api}` takes {least} to 1984 columns in 64s, but has {columns}")
        })?;
        let tail = self.tail;
        core.require(tail == 0 || matches!(self.kind, Flash | GradientFront), || {
            format!("as a basic block, `{api}` leaves out the last {tail} of {rows} rows, which are the tiling's tail")
        })
    }

    pub fn last_step(&self) -> u32 {
        if self.tail > 0 { self.tail } else { self.step }
    }
}
