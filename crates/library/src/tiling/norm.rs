//! The scratch space and the rounds of `LayerNorm` and its kin.

use super::gradient;
use super::norm_plans::{BatchPlan, GroupPlan, HiddenShape, LayerPlan, RmsPlan, Rounds, RowsPlan, SeparatePlan};
use super::{BLOCK_FLOATS, Bounds, FLOAT_BYTES, HostShape, REPEAT_FLOATS, in_blocks, lanes, round_down};

const MOST_REPEATS: u64 = 255;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NormFamily {
    Layer,
    LayerWithRstd,
    Given,
    Deep,
    RootMeanSquare,
    Batch,
    Group,
    InputGradient,
    FactorGradient,
    MomentUpdate,
    MomentMerge,
}

/// Each family uses only some of the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NormRequest {
    pub family: NormFamily,
    pub shape: HostShape,
    pub original: HostShape,
    pub element_size: u32,
    /// Of gamma and beta.
    pub factor_size: u32,
    pub reuses_source: bool,
    pub is_basic_block: bool,
    pub groups: u32,
    /// It asks for a form that only other chips have: with the variance, or with no statistics.
    pub is_other_form: bool,
}

/// How many units fit in each of so many buffers. As on the host, room that the start takes up wraps round.
fn fitting(room: u64, start: u64, buffers: u64, unit: u64) -> Option<u64> {
    (u64::from((room as u32).wrapping_sub(start as u32)) / buffers).checked_div(unit)
}

impl NormRequest {
    pub(super) fn is_half(&self) -> bool {
        self.element_size == 2
    }

    /// The rows and the columns that the call sees.
    pub(super) fn matrix(&self) -> Option<[u64; 2]> {
        use NormFamily::*;
        let padded = |count: u64| Some(count.next_multiple_of(lanes(self.element_size)?));
        match self.family {
            LayerWithRstd | Given => self.shape.first().and_then(|[rows, live]| Some([rows, padded(live)?])),
            MomentUpdate => self.shape.exactly(),
            MomentMerge => self.shape.exactly().map(|[columns]| [1, columns]),
            Batch => {
                let ([_, positions, columns], [rows]) = (self.shape.first()?, self.original.first()?);
                Some([rows, positions * columns]).filter(|[rows, columns]| rows.saturating_mul(*columns) < 1 << 40)
            }
            Group => {
                let ([samples, channels, height, width], groups) = (self.shape.first()?, u64::from(self.groups));
                Some([samples * groups, channels.checked_div(groups)? * padded(height * width)?])
            }
            _ => self.shape.first().map(|[batches, positions, columns]| [batches * positions, columns]),
        }
    }

    /// The original length of a row ends the shape, unless there is an original shape.
    pub(super) fn hidden_shape(&self) -> HiddenShape {
        let [batches, positions, columns, fourth, ..] = self.shape.dims.map(|dim| dim as u32);
        let live = match self.family {
            NormFamily::Deep | NormFamily::RootMeanSquare => self.original.dims[2] as u32,
            _ if self.shape.rank > 3 => fourth,
            _ => columns,
        };
        HiddenShape { batches, positions, columns, live }
    }

    /// A float source that may be reused stands in for one of three.
    fn buffers(&self) -> u64 {
        3 - u64::from(self.reuses_source && self.element_size == 4)
    }

    /// Statistics that will be rounded to half are first kept in scratch space.
    fn start(&self, statistics: u64) -> u64 {
        if self.element_size == 4 { 0 } else { 2 * in_blocks(statistics) }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        use NormFamily::*;
        let [rows, columns] = self.matrix()?;
        let is_basic = rows.is_multiple_of(BLOCK_FLOATS)
            && columns.is_multiple_of(REPEAT_FLOATS)
            && (self.family != RootMeanSquare || columns < 2048);
        if self.is_basic_block && !is_basic || self.is_other_form {
            return None;
        }
        let widened = u64::from(self.is_half());
        let [least, most] = match self.family {
            Layer | Deep | Group => {
                [1, rows].map(|step| self.buffers() * in_blocks(step * columns) + 2 * in_blocks(rows))
            }
            LayerWithRstd | Given => {
                let statistics = if self.family == Given { 0 } else { in_blocks(rows) };
                let least = in_blocks(rows).max(if self.factor_size == 4 { 2 } else { 4 } * columns);
                [least, 2 * columns * (in_blocks(rows) + 1)].map(|floats| floats + statistics)
            }
            RootMeanSquare => {
                let statistics = rows.next_multiple_of(lanes(self.element_size)?);
                [(1 + widened) * columns + BLOCK_FLOATS, (1 + widened) * rows * columns + statistics]
            }
            Batch => [rows * self.batch_columns(), in_blocks(rows * columns)]
                .map(|buffer| 3 * buffer + 2 * in_blocks(columns)),
            InputGradient | FactorGradient => return Some(gradient::bounds(self, [rows, columns])),
            MomentUpdate => {
                let least = REPEAT_FLOATS * moment_buffers(self.is_half(), self.reuses_source);
                [least, least * (rows * columns).div_ceil(REPEAT_FLOATS)]
            }
            MomentMerge if columns == 0 || !columns.is_multiple_of(BLOCK_FLOATS) => return None,
            MomentMerge => [0, columns].map(|step| 2 * (REPEAT_FLOATS + step.max(REPEAT_FLOATS))),
        };
        Some(Bounds::of_floats(least, most))
    }

    /// A round of `BatchNorm` takes columns in groups of so many.
    fn batch_columns(&self) -> u64 {
        if self.is_basic_block { REPEAT_FLOATS } else { BLOCK_FLOATS << u32::from(self.is_half()) }
    }

    /// The matrix of a call whose tiling function checks its request, and says whether it could plan.
    fn checked_matrix(&self, bytes: u32) -> Option<[u64; 2]> {
        let (shape, original) = (&self.shape.dims, &self.original.dims);
        let whole @ [_, columns] = self.matrix()?;
        let is_part = shape[..2] == original[..2] && (1..=shape[2]).contains(&original[2]);
        let holds = columns.is_multiple_of(lanes(self.element_size)?)
            && u64::from(bytes) >= self.bounds()?.least
            && match self.family {
                NormFamily::Deep => is_part && columns <= 2040 && (!self.is_basic_block || shape[2] == original[2]),
                family => [self.shape.rank, self.original.rank] == [3, 3] && (is_part || family == NormFamily::Batch),
            };
        holds.then_some(whole)
    }

    fn rows_plan(&self, whole @ [rows, columns]: [u64; 2], step: u64, room: u64, count: u64) -> Option<RowsPlan> {
        Some(RowsPlan {
            elements: (rows * columns) as u32,
            rows: rows as u32,
            buffers: self.buffers() as u32,
            means_at: 0,
            means: in_blocks(rows) as u32,
            rounds: Rounds::new(whole, step, self.start(rows), room)?,
            share: 1.0 / count as f32,
        })
    }

    pub fn layer_plan(&self, bytes: u32) -> Option<LayerPlan> {
        let whole @ [rows, columns] =
            if self.family == NormFamily::Deep { self.checked_matrix(bytes) } else { self.matrix() }?;
        let (room, shape) = (u64::from(bytes) / FLOAT_BYTES, self.hidden_shape());
        let step = self.in_eights(fitting(room, self.start(rows), self.buffers(), columns)?.min(rows));
        Some(LayerPlan { shape, work: self.rows_plan(whole, step, room, shape.live.into())? })
    }

    fn in_eights(&self, step: u64) -> u64 {
        if self.is_basic_block && step > BLOCK_FLOATS { round_down(step, BLOCK_FLOATS) } else { step }
    }

    pub fn separate_plan(&self, bytes: u32) -> Option<SeparatePlan> {
        let whole @ [rows, columns] = self.matrix()?;
        let (room, start, live) = (u64::from(bytes) / FLOAT_BYTES, in_blocks(rows), self.shape.dims[1] as u32);
        let mut rounds = Rounds::new(whole, fitting(room, start, 2, columns)?, start, room)?;
        (rounds.variances_at, rounds.buffers_at[2]) = (0, 0);
        Some(SeparatePlan {
            rows: rows as u32,
            live,
            for_other_chips: [0; 4],
            elements: (rows * columns) as u32,
            statistics: rows as u32,
            buffers: 2,
            rounds,
            share: 1.0 / live as f32,
        })
    }

    pub fn group_plan(&self, bytes: u32) -> Option<GroupPlan> {
        let (whole @ [rows, columns], [samples, channels, height, width]) = (self.matrix()?, self.shape.first()?);
        let (members, room) = (channels.checked_div(self.groups.into())?, u64::from(bytes) / 32 * BLOCK_FLOATS);
        let mut step = fitting(room, self.start(rows), self.buffers(), columns)?;
        // A small group is summed in at most eight equal pieces, each within a repeat.
        let blocks = columns / BLOCK_FLOATS;
        let divisor = (1..=BLOCK_FLOATS).rev().find(|&divisor| blocks.is_multiple_of(divisor))?;
        let is_small = columns.checked_div(members)? <= REPEAT_FLOATS && blocks <= BLOCK_FLOATS * divisor;
        if is_small {
            step = step.min(round_down(MOST_REPEATS.checked_div(blocks / divisor)?, BLOCK_FLOATS));
        }
        if self.is_half() && step * columns < channels {
            return None;
        }
        Some(GroupPlan {
            samples: samples as u32,
            channels: channels as u32,
            pixels: (height * width) as u32,
            groups: self.groups,
            members: members as u32,
            plane: (columns / members) as u32,
            columns: columns as u32,
            work: self.rows_plan(whole, step, room, members * height * width)?,
            is_small,
            padding: [0; 3],
        })
    }

    pub fn rms_plan(&self, bytes: u32) -> Option<RmsPlan> {
        let whole @ [rows, columns] = self.checked_matrix(bytes)?;
        let (room, row) = (u64::from(bytes) / FLOAT_BYTES, columns * if self.element_size == 4 { 1 } else { 2 });
        let step = (1..=room / (row + 1)).rev().find(|&step| step * row + in_blocks(step) <= room)?.min(rows);
        let step = if self.is_basic_block { self.in_eights(step) } else { step.min(MOST_REPEATS) };
        let (rounds, shape) = (Rounds::new(whole, step, 0, room)?, self.hidden_shape());
        Some(RmsPlan {
            shape,
            share: 1.0 / shape.live as f32,
            elements: rounds.elements,
            rows: rounds.rows,
            buffer_at: in_blocks(step) as u32,
            count: rounds.count,
            tail_elements_at: rounds.tail_elements_at,
            tail_elements: rounds.tail_elements,
            tail_rows: rounds.tail_rows,
        })
    }

    pub fn batch_plan(&self, bytes: u32) -> Option<BatchPlan> {
        let [rows, columns] = self.checked_matrix(bytes)?;
        let (room, start) = (u64::from(bytes) / FLOAT_BYTES, self.start(columns));
        let step = round_down(fitting(room, start, 3, rows)?, self.batch_columns());
        let turned = Rounds::new([columns, rows], step, start, room)?;
        Some(BatchPlan {
            rows: rows as u32,
            all_columns: columns as u32,
            means_at: 0,
            variances_at: turned.variances_at,
            room: turned.room,
            buffer: turned.buffer,
            buffers_at: turned.buffers_at,
            count: turned.count,
            tail_elements: turned.tail_elements,
            tail_at: turned.tail_rows_at,
            tail_columns: turned.tail_rows,
            tail_columns_at: turned.tail_rows_at,
            elements: turned.elements,
            columns: turned.rows,
            share: 1.0 / rows as f32,
            half_repeat_blocks: 4,
            column_blocks: turned.rows / 8,
            half_row_blocks: (columns / 16) as u32,
        })
    }
}

/// The parts that `WelfordUpdate` cuts its scratch space into.
pub fn moment_buffers(is_half: bool, reuses_source: bool) -> u64 {
    if is_half { 3 } else { 2 - u64::from(reuses_source) }
}
