//! The scratch space and the rounds of `LayerNormGrad` and `LayerNormGradBeta`. Positions and sizes count floats.

use super::norm::{NormFamily, NormRequest};
use super::norm_plans::HiddenShape;
use super::{Bounds, FLOAT_BYTES, lanes};

/// `LayerNormGradTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct InputGradientPlan {
    pub room_bytes: u32,
    pub shape: HiddenShape,
    pub elements: u32,
    pub rows: u32,
    pub count: u32,
    pub tail_elements: u32,
    pub tail_rows: u32,
    /// A position and a size for each. Reused sources stand in for the fourth and fifth; only half has the last three.
    pub buffers: [[u32; 2]; 9],
    pub share: f32,
    pub double_share: f32,
}

/// `LayerNormGradBetaTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FactorGradientPlan {
    pub room: u32,
    pub shape: HiddenShape,
    pub all_elements: u32,
    pub all_rows: u32,
    pub element_step: u32,
    pub buffers: u32,
    pub count: u32,
    pub tail_elements: u32,
    pub tail_elements_at: u32,
    pub tail_rows: u32,
    pub elements: u32,
    pub rows: u32,
    /// The two sums and the widened gradient, which only half has, and the products.
    pub buffers_at: [u32; 4],
    pub reserved: u32,
}

/// Which buffers of an `InputGradientPlan` a call uses.
pub fn input_buffers(is_half: bool, reuses_source: bool) -> [bool; 9] {
    let copies = is_half || !reuses_source;
    [true, true, true, copies, copies, true, is_half, is_half, is_half]
}

fn count(buffers: &[bool]) -> u64 {
    buffers.iter().filter(|is_used| **is_used).count() as u64
}

pub(super) fn bounds(request: &NormRequest, [rows, columns]: [u64; 2]) -> Bounds {
    if request.family == NormFamily::FactorGradient {
        let row = columns * if request.is_half() { 4 } else { 2 };
        return Bounds::of_floats(row, rows * row);
    }
    let buffers = count(&input_buffers(request.is_half(), request.reuses_source));
    let row = buffers * columns * u64::from(request.element_size.min(8));
    Bounds { least: rows.min(columns) * row, most: rows.max(columns) * row }
}

pub fn input_plan(request: &NormRequest, bytes: u32) -> Option<InputGradientPlan> {
    let ([rows, columns], shape) = (request.matrix()?, request.hidden_shape());
    let used = input_buffers(request.is_half(), request.reuses_source);
    let fitting = (u64::from(bytes) / FLOAT_BYTES / count(&used)).checked_div(columns)?;
    // The host rounds up, so a round may need more than it was given.
    let step = fitting.next_multiple_of(lanes(request.element_size)?);
    let (elements, tail) = (step * columns, rows.checked_rem(step)?);
    let position = |index: usize| if used[index] { count(&used[..index]) * elements } else { 0 };
    Some(InputGradientPlan {
        room_bytes: bytes,
        shape,
        elements: elements as u32,
        rows: step as u32,
        count: (rows / step) as u32,
        tail_elements: (tail * columns) as u32,
        tail_rows: tail as u32,
        buffers: std::array::from_fn(|index| [position(index) as u32, elements as u32]),
        share: 1.0 / shape.live as f32,
        double_share: 2.0 / shape.live as f32,
    })
}

pub fn factor_plan(request: &NormRequest, bytes: u32) -> Option<FactorGradientPlan> {
    let [rows, columns] = request.matrix().filter(|_| request.shape.rank > 3)?;
    let (room, is_half) = (u64::from(bytes) / FLOAT_BYTES, request.is_half());
    let beside_sums = room.checked_sub(2 * columns)?;
    let step = if is_half { beside_sums / 2 } else { room }.checked_div(columns)?.min(rows);
    let (elements, tail) = (step * columns, rows.checked_rem(step)?);
    let buffers_at = if is_half { [0, columns, 2 * columns, 2 * columns + elements] } else { [0; 4] };
    Some(FactorGradientPlan {
        room: room as u32,
        shape: request.hidden_shape(),
        all_elements: (rows * columns) as u32,
        all_rows: rows as u32,
        element_step: elements as u32,
        buffers: 1 + u32::from(is_half),
        count: (rows / step) as u32,
        tail_elements: (tail * columns) as u32,
        tail_elements_at: ((rows - tail) * columns) as u32,
        tail_rows: tail as u32,
        elements: elements as u32,
        rows: step as u32,
        buffers_at: buffers_at.map(|at| at as u32),
        reserved: 0,
    })
}
