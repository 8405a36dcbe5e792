//! The scratch space of the reductions and of `CumSum`.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES};

use super::super::reduce::AxisFold;
use super::{BLOCK_FLOATS, Bounds, FLOAT_BYTES, HostShape, REPEAT_FLOATS, lanes};

/// `CumSum` turns so many rows at a time.
pub const TURNED_ROWS: u64 = 16;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PatternForm {
    pub fold: AxisFold,
    pub dtype: DType,
    /// It gives a result for each row, and not for each column.
    pub along_rows: bool,
    pub reuses_source: bool,
}

/// What is left of `count` after the first fold of a reduction by halves.
fn folded(count: u64) -> u64 {
    count.next_power_of_two().max(2) / 2
}

impl PatternForm {
    pub fn dtypes(&self) -> &'static [DType] {
        match self.fold {
            AxisFold::Sum | AxisFold::Mean | AxisFold::Product => &[DType::F32],
            AxisFold::Max | AxisFold::Min => &[DType::F16, DType::F32],
            AxisFold::Any | AxisFold::All => &[DType::U8, DType::F32],
        }
    }

    /// The bytes of scratch space that the device overwrites.
    pub fn bytes_used(&self, [rows, columns]: [u64; 2]) -> u64 {
        let row = self.dtype.bytes_of(columns);
        let pitch = row.next_multiple_of(BLOCK_BYTES);
        match self.fold {
            _ if !self.along_rows => folded(rows) * pitch * u64::from(rows > 1 && !self.reuses_source),
            _ if self.dtype == DType::U8 => 2 * pitch + rows * BLOCK_BYTES,
            AxisFold::Product if self.reuses_source => REPEAT_BYTES,
            AxisFold::Product => {
                REPEAT_BYTES + rows.saturating_sub(1) * BLOCK_BYTES + folded(columns).max(BLOCK_FLOATS) * FLOAT_BYTES
            }
            _ if self.reuses_source || row <= BLOCK_BYTES => 0,
            AxisFold::Sum | AxisFold::Mean if columns <= REPEAT_FLOATS => 0,
            AxisFold::Sum | AxisFold::Mean => rows * folded(columns) * FLOAT_BYTES,
            _ => rows * if row < REPEAT_BYTES { BLOCK_BYTES } else { REPEAT_BYTES },
        }
    }

    /// The host's answer, which is a little more for products and for single rows.
    pub fn bounds(&self, shape: &HostShape) -> Option<Bounds> {
        let [rows, columns] = shape.first().filter(|_| self.dtypes().contains(&self.dtype))?;
        let halves = matches!(self.fold, AxisFold::Sum | AxisFold::Mean | AxisFold::Product);
        let counted = match self.along_rows {
            false => [rows.max(2), columns],
            true if halves && rows == 1 && columns.is_power_of_two() && self.bytes_used([1, columns]) > 0 => {
                [1, 2 * columns]
            }
            true => [rows, columns],
        };
        let spare = self.along_rows && self.fold == AxisFold::Product && !self.reuses_source;
        Some(Bounds::fixed(self.bytes_used(counted) + u64::from(spare) * BLOCK_BYTES))
    }
}

/// One partial sum for each repeat.
pub fn sum_bounds(count: u32, size: u32) -> Option<Bounds> {
    let repeats = u64::from(count).div_ceil(8 * lanes(size)?);
    (count > 0).then(|| Bounds::fixed((repeats * u64::from(size)).next_multiple_of(BLOCK_BYTES)))
}

/// The host counts a byte for each partial sum, which is too little for long rows.
pub fn mean_bounds(count: u32, size: u32, accumulator_size: u32) -> Option<Bounds> {
    let (count, widens) = (u64::from(count), (size, accumulator_size) == (2, 4));
    let repeats = count.div_ceil(if widens { REPEAT_FLOATS } else { 8 * lanes(size)? });
    let widened = if widens { count.next_multiple_of(lanes(size)?) * FLOAT_BYTES } else { 0 };
    Some(Bounds::fixed(repeats.next_multiple_of(BLOCK_BYTES) + widened))
}

pub fn xor_buffers(reuses_source: bool) -> u64 {
    3 - u64::from(reuses_source)
}

pub fn xor_bounds(shape: &HostShape, size: u32, reuses_source: bool) -> Option<Bounds> {
    let [rows, columns] = shape.matrix().filter(|_| size == 2)?;
    Some(Bounds::fixed(xor_buffers(reuses_source) * (2 * rows * columns).max(REPEAT_BYTES)))
}

pub fn running_sum_bytes([rows, columns]: [u64; 2], is_half: bool, along_rows: bool) -> Bounds {
    if !along_rows {
        return Bounds::fixed(u64::from(is_half) * rows * columns * FLOAT_BYTES);
    }
    // The turned rows, and their sums in float.
    let row = columns * (FLOAT_BYTES + if is_half { 2 } else { 4 });
    Bounds { least: TURNED_ROWS * row, most: rows.next_multiple_of(TURNED_ROWS) * row }
}

pub fn running_sum_bounds(shape: &HostShape, size: u32, along_rows: bool) -> Option<Bounds> {
    let whole @ [_, columns] = shape.exactly().filter(|_| [2, 4].contains(&size))?;
    (columns > 0 && columns.is_multiple_of(lanes(size)?)).then(|| running_sum_bytes(whole, size == 2, along_rows))
}
