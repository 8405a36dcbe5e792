//! How many rows the softmax family takes in one step, as the host plans it and as a kernel does for itself.

use super::{BLOCK_FLOATS, Bounds, FLOAT_BYTES, HostShape, REPEAT_FLOATS, lanes, round_down};

/// A step of a basic block is kept below so many elements, which one instruction reaches.
const STEP_ELEMENTS: u64 = 1 << 14;
const BAND: u64 = 16;

/// `SoftMaxTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SoftmaxPlan {
    pub source: PlannedMatrix,
    pub statistics: PlannedMatrix,
    pub step: PlannedMatrix,
    pub step_statistics: PlannedMatrix,
    pub steps: u32,
    pub tail_rows: u32,
    pub tail_elements: u32,
    pub tail_statistics: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlannedMatrix {
    pub rows: u32,
    pub columns: u32,
    pub elements: u32,
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoftmaxFamily {
    Plain,
    Flash,
    FlashV2,
    FlashV3,
    Gradient,
    GradientFront,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxForm {
    pub family: SoftmaxFamily,
    pub element_size: u32,
    pub statistic_size: u32,
    pub updates: bool,
    pub is_basic_block: bool,
    /// A row's statistic is one element, and not a block of copies.
    pub packs_statistics: bool,
}

impl SoftmaxPlan {
    /// Works through `done` rows of the matrix, `step` at a time.
    pub fn new([rows, columns]: [u64; 2], copies: u64, step: u64, done: u64) -> Self {
        let matrix = |rows: u64, columns: u64| PlannedMatrix {
            rows: rows as u32,
            columns: columns as u32,
            elements: (rows * columns) as u32,
        };
        let tail = done.checked_rem(step).unwrap_or(0);
        Self {
            source: matrix(rows, columns),
            statistics: matrix(rows, copies),
            step: matrix(step, columns),
            step_statistics: matrix(step, copies),
            steps: done.checked_div(step).unwrap_or(0) as u32,
            tail_rows: tail as u32,
            tail_elements: (tail * columns) as u32,
            tail_statistics: (tail * copies) as u32,
        }
    }

    /// `IsBasicBlockInSoftMax`.
    pub fn suits_basic_block(&self, element_size: u32) -> bool {
        let columns = self.source.columns;
        self.tail_rows == 0
            && columns.is_multiple_of(64)
            && 256u32.checked_div(element_size).is_some_and(|least| (least..2048).contains(&columns))
    }
}

/// A step that is not the whole matrix takes rows in whole groups, if it holds more than one group.
fn in_groups(step: u64, rows: u64, group: u64) -> u64 {
    if step < rows && step > group { round_down(step, group) } else { step.min(rows) }
}

/// The largest step of whole eights that leaves no tail.
fn dividing(step: u64, rows: u64) -> Option<u64> {
    let mut steps = (1..=step / BLOCK_FLOATS).rev().map(|groups| groups * BLOCK_FLOATS);
    steps.find(|&step| rows.is_multiple_of(step)).filter(|_| step > BLOCK_FLOATS)
}

fn halved_to_fit(step: u64, columns: u64) -> u64 {
    (0..u64::BITS).map(|times| step >> times).find(|step| step * columns < STEP_ELEMENTS).unwrap_or(0)
}

fn for_basic_block(step: u64, [rows, columns]: [u64; 2]) -> u64 {
    dividing(step, rows).map_or(step, |step| halved_to_fit(step, columns))
}

fn is_basic([rows, columns]: [u64; 2]) -> bool {
    rows.is_multiple_of(BLOCK_FLOATS) && columns.is_multiple_of(REPEAT_FLOATS)
}

impl SoftmaxForm {
    fn is_half(&self) -> bool {
        self.element_size == 2
    }

    fn copies(&self) -> u64 {
        lanes(self.statistic_size).unwrap_or(0)
    }

    fn group(&self) -> u64 {
        if self.packs_statistics && self.is_half() { 2 * BLOCK_FLOATS } else { BLOCK_FLOATS }
    }

    fn matrix(&self, shape: &HostShape) -> Option<[u64; 2]> {
        let sizes = [self.element_size, self.statistic_size];
        let takes_types = match self.family {
            SoftmaxFamily::FlashV3 => self.is_half() && self.copies() > 0,
            _ => sizes.iter().all(|size| [2, 4].contains(size)),
        };
        shape.matrix().filter(|_| takes_types)
    }

    /// The floats of scratch space that the host counts for a row.
    fn row_floats(&self, columns: u64, is_basic: bool) -> u64 {
        use SoftmaxFamily::*;
        let widened = u64::from(self.is_half());
        let (statistics, rows, repeats) = match self.family {
            Flash if self.updates => (4, 2, 0),
            FlashV2 if is_basic => (1, widened, if columns == 1024 { 2 } else { 1 }),
            FlashV2 => (1 + widened, widened, 1),
            FlashV3 => (5, 2, 1),
            Gradient | GradientFront if self.is_half() => (2, 3, 1),
            Gradient => (2, 1, 1),
            Plain | Flash | GradientFront => (1, 1, 1),
        };
        statistics * self.copies() + rows * columns + repeats * REPEAT_FLOATS
    }

    pub fn bounds(&self, shape: &HostShape) -> Option<Bounds> {
        let [rows, columns] = self.matrix(shape)?;
        let (asks_basic, whole) = (self.is_basic_block, [rows, columns]);
        let most = match asks_basic && is_basic(whole) {
            true => halved_to_fit(rows, columns) * self.row_floats(columns, true),
            false => rows * self.row_floats(columns, false),
        };
        let is_basic = asks_basic && columns.is_multiple_of(REPEAT_FLOATS);
        let unpacked_rows = if is_basic { BLOCK_FLOATS } else { 1 };
        let least_rows = if self.packs_statistics { self.group().min(rows) } else { unpacked_rows };
        Some(Bounds::of_floats(least_rows * self.row_floats(columns, is_basic), most))
    }

    pub fn plan_on_host(&self, shape: &HostShape, bytes: u32) -> Option<SoftmaxPlan> {
        let whole @ [rows, columns] = self.matrix(shape)?;
        let asks_basic = self.is_basic_block && is_basic(whole);
        let fitting = (u64::from(bytes) / FLOAT_BYTES / self.row_floats(columns, asks_basic)).min(rows);
        let step = match self.family {
            SoftmaxFamily::FlashV2 if asks_basic => in_groups(for_basic_block(fitting, whole), rows, self.group()),
            SoftmaxFamily::FlashV2 | SoftmaxFamily::FlashV3 => in_groups(fitting, rows, self.group()),
            _ if is_basic(whole) => for_basic_block(in_groups(fitting, rows, BLOCK_FLOATS), whole),
            _ => in_groups(fitting, rows, BLOCK_FLOATS),
        };
        Some(SoftmaxPlan::new(whole, self.copies(), step, rows))
    }

    /// The bytes that a kernel counts for a row when it plans for itself, which is not always what the host counts.
    pub fn row_bytes_in_kernel(&self, whole @ [_, columns]: [u64; 2], is_nz: bool) -> u64 {
        use SoftmaxFamily::*;
        let lean = self.copies() + u64::from(self.is_half()) * columns + REPEAT_FLOATS;
        let floats = match self.family {
            Plain if is_nz => BAND + columns,
            FlashV2 if is_nz => 3 * BAND + columns,
            Plain => lean,
            FlashV2 if self.is_basic_block && is_basic(whole) => lean,
            Flash if !self.updates => 2 * (self.copies() + columns),
            GradientFront if is_nz => Self { family: Gradient, ..*self }.row_floats(columns, false),
            _ => self.row_floats(columns, false),
        };
        floats * FLOAT_BYTES
    }

    /// What a call does when its tiling is not for its shape: it plans for `done` rows in so many bytes.
    pub fn plan_in_kernel(&self, whole @ [rows, _]: [u64; 2], done: u64, is_nz: bool, bytes: u64) -> SoftmaxPlan {
        let fitting = (bytes / self.row_bytes_in_kernel(whole, is_nz)).min(rows);
        let asks_basic = self.is_basic_block && !is_nz;
        let step = match self.family {
            SoftmaxFamily::Flash => dividing(fitting, rows).filter(|_| asks_basic).unwrap_or(fitting),
            _ if asks_basic => in_groups(for_basic_block(fitting, whole), done, self.group()),
            _ => in_groups(fitting, done, self.group()),
        };
        SoftmaxPlan::new(whole, self.copies(), step, done)
    }
}
