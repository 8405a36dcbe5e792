//! `TCubeTiling`.

use bytemuck::{Pod, Zeroable};

/// The axes of a batch of matrices: `ALayoutInfoB` and its kin. For C, `rows` is S1 and `columns` is S2.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct BatchAxes {
    pub batches: i32,
    pub rows: i32,
    pub heads: i32,
    pub groups: i32,
    pub columns: i32,
}

/// The fields are in the order of the device's, since programs also write a tiling as a row of integers.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct CubeTiling {
    pub cores: i32,
    pub m: i32,
    pub n: i32,
    pub ka: i32,
    pub kb: i32,
    pub single_m: i32,
    pub single_n: i32,
    pub single_k: i32,
    pub base_m: i32,
    pub base_n: i32,
    pub base_k: i32,
    pub depth_a: i32,
    pub depth_b: i32,
    pub step_m: i32,
    pub step_n: i32,
    pub has_bias: i32,
    pub trans_length: i32,
    /// 0 goes down M first, 1 along N.
    pub order: i32,
    pub share_mode: i32,
    pub l1_bytes: i32,
    pub l0c_bytes: i32,
    pub ub_bytes: i32,
    /// `batchM`, `batchN`, `singleBatchM` and `singleBatchN`, which are reserved.
    pub batch_split: [i32; 4],
    pub step_ka: i32,
    pub step_kb: i32,
    pub ub_cache_depths: [i32; 2],
    pub buffers_l0a: i32,
    pub buffers_l0b: i32,
    pub buffers_l0c: i32,
    pub a_axes: BatchAxes,
    pub b_axes: BatchAxes,
    pub c_axes: BatchAxes,
    pub batch: i32,
    pub mx_type: i32,
}

impl CubeTiling {
    /// What a field of a constant tiling holds if it is left to run time.
    const NOT_CONSTANT: i32 = -1;

    pub(super) fn overridden_by(mut self, constant: &Self) -> Self {
        let fields = bytemuck::cast_slice_mut::<Self, i32>(std::slice::from_mut(&mut self)).iter_mut();
        for (field, &constant) in fields.zip(bytemuck::cast_slice::<Self, i32>(std::slice::from_ref(constant))) {
            if constant != Self::NOT_CONSTANT {
                *field = constant;
            }
        }
        self
    }

    pub(super) fn is_constant(&self) -> bool {
        self.base_m != Self::NOT_CONSTANT
    }
}
