//! The element types that each basic instruction takes.

use crate::{DType, LaneOp, LaneTypes, Roundings};

type List = &'static [DType];

pub struct Types {
    /// By `LaneOp`. A table starts from `LaneTypes::DECLARED`, and changes the entries in which it differs.
    pub(crate) lanes: [LaneTypes; LaneOp::COUNT],
    pub compare: List,
    pub compare_to_register: List,
    pub select: List,
    pub duplicate: List,
    pub broadcast_to_blocks: List,
    pub create_index: List,
    pub reduce: List,
    pub sort: List,
    /// `Gather`, `Gatherb`, `GatherMask` and `Copy`.
    pub pick: List,
    pub interpolate: List,
    pub transpose_square: List,
    /// `TransDataTo5HD`, and the `Transpose` of channels that is made of it.
    pub transpose_blocks: List,
    pub atomic: List,
    pub copy_nz_to_nd: List,
    pub fill_matrix: List,
    pub load_transposed: List,
    pub load_image: List,
    pub mmad: List,
    pub sparse_mmad: List,
}

impl Types {
    #[inline]
    pub fn of_lanes(&self, op: LaneOp) -> &LaneTypes {
        &self.lanes[op as usize]
    }
}

/// The rounding modes that `Cast` has for each pair of types.
pub struct Casts([[Roundings; DType::COUNT]; DType::COUNT]);

impl Casts {
    /// Each row is from, to, and the modes.
    pub(crate) const fn new(mut rows: &[(DType, DType, Roundings)]) -> Self {
        let mut modes = [[Roundings::EMPTY; DType::COUNT]; DType::COUNT];
        while let [(from, to, row), rest @ ..] = rows {
            modes[*from as usize][*to as usize] = *row;
            rows = rest;
        }
        Self(modes)
    }

    /// None if there is no such conversion.
    #[inline]
    pub fn modes(&self, from: DType, to: DType) -> Roundings {
        self.0[from as usize][to as usize]
    }
}
