//! The tiling structs of `LayerNorm` and its kin. Positions and sizes count floats.

use super::in_blocks;

/// B, S, H, and the H that is not padding.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct HiddenShape {
    pub batches: u32,
    pub positions: u32,
    pub columns: u32,
    pub live: u32,
}

/// The fields that most of these tilings have in a row: where the work buffers lie, and the rounds of whole rows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rounds {
    pub variances_at: u32,
    pub variances: u32,
    pub room: u32,
    pub buffer: u32,
    pub buffers_at: [u32; 3],
    pub count: u32,
    pub element_step: u32,
    pub tail_elements: u32,
    pub tail_elements_at: u32,
    pub row_step: u32,
    pub tail_rows: u32,
    pub tail_rows_at: u32,
    /// What a round works on. A call with a tail leaves the tail's here.
    pub elements: u32,
    pub rows: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RowsPlan {
    pub elements: u32,
    pub rows: u32,
    pub buffers: u32,
    pub means_at: u32,
    pub means: u32,
    pub rounds: Rounds,
    /// The reciprocal of the number of elements in a mean.
    pub share: f32,
}

/// `LayerNormTiling` and `DeepNormTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LayerPlan {
    pub shape: HiddenShape,
    pub work: RowsPlan,
}

/// `LayerNormSeparateTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct SeparatePlan {
    pub rows: u32,
    pub live: u32,
    pub for_other_chips: [u32; 4],
    pub elements: u32,
    pub statistics: u32,
    pub buffers: u32,
    pub rounds: Rounds,
    pub share: f32,
}

/// `GroupNormTiling`. A row is a group, whose planes each fill whole blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GroupPlan {
    pub samples: u32,
    pub channels: u32,
    pub pixels: u32,
    pub groups: u32,
    pub members: u32,
    pub plane: u32,
    pub columns: u32,
    pub work: RowsPlan,
    pub is_small: bool,
    pub padding: [u8; 3],
}

/// `RmsNormTiling`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RmsPlan {
    pub shape: HiddenShape,
    pub share: f32,
    pub elements: u32,
    pub rows: u32,
    pub buffer_at: u32,
    pub count: u32,
    pub tail_elements_at: u32,
    pub tail_elements: u32,
    pub tail_rows: u32,
}

/// `BatchNormTiling`, whose rounds take columns.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchPlan {
    pub rows: u32,
    pub all_columns: u32,
    pub means_at: u32,
    pub variances_at: u32,
    pub room: u32,
    pub buffer: u32,
    pub buffers_at: [u32; 3],
    pub count: u32,
    pub tail_elements: u32,
    pub tail_at: u32,
    pub tail_columns: u32,
    pub tail_columns_at: u32,
    pub elements: u32,
    pub columns: u32,
    pub share: f32,
    pub half_repeat_blocks: u32,
    pub column_blocks: u32,
    pub half_row_blocks: u32,
}

impl Rounds {
    /// Takes `step` rows at a time, in buffers that lie end to end from `start`.
    pub(super) fn new([rows, columns]: [u64; 2], step: u64, start: u64, room: u64) -> Option<Self> {
        let step = step.min(rows);
        let (buffer, tail) = (step * columns, rows.checked_rem(step)?);
        Some(Self {
            variances_at: in_blocks(rows) as u32,
            variances: in_blocks(rows) as u32,
            room: room as u32,
            buffer: buffer as u32,
            buffers_at: [0, 1, 2].map(|index| (start + index * buffer) as u32),
            count: (rows / step) as u32,
            element_step: buffer as u32,
            tail_elements: (tail * columns) as u32,
            tail_elements_at: ((rows - tail) * columns) as u32,
            row_step: step as u32,
            tail_rows: tail as u32,
            tail_rows_at: (rows - tail) as u32,
            elements: buffer as u32,
            rows: step as u32,
        })
    }
}
