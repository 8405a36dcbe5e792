//! What the host's `Get...TmpSize` and tiling functions answer for the calls on matrices.
//!
//! A `...Plan` has the layout of the tiling struct that it stands for. `None` is a request that the host refuses.

pub mod gradient;
pub mod norm;
pub mod norm_plans;
pub mod reduce;
pub mod reshape;
pub mod softmax;

use asctwin_arch::BLOCK_BYTES;

pub(super) const FLOAT_BYTES: u64 = 4;
pub(super) const BLOCK_FLOATS: u64 = 8;
pub(super) const REPEAT_FLOATS: u64 = 64;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct HostShape {
    /// The first dimensions, and 0 after them.
    pub dims: [i64; 7],
    pub rank: u32,
    pub last: i64,
    pub elements: i64,
}

impl HostShape {
    /// For the calls on elements, which count an unknown shape as empty.
    pub(crate) fn count(&self) -> u32 {
        self.elements.clamp(0, u32::MAX.into()) as u32
    }

    /// Refuses unknown dimensions, and so many elements that the formulas would overflow.
    fn first<const N: usize>(&self) -> Option<[u64; N]> {
        let dims: [u64; N] = std::array::from_fn(|axis| self.dims[axis].cast_unsigned());
        let elements = dims.iter().try_fold(1u64, |product, &dim| product.checked_mul(dim.max(1)))?;
        (elements < 1 << 40 && dims.iter().all(|&dim| dim < 1 << 28)).then_some(dims)
    }

    fn exactly<const N: usize>(&self) -> Option<[u64; N]> {
        self.first().filter(|_| self.rank as usize == N)
    }

    /// As a matrix whose rows run along the last axis. The host counts the elements in 32 bits.
    fn matrix(&self) -> Option<[u64; 2]> {
        let (elements, columns) = (self.elements as u32, self.last as u32);
        let rows = elements.checked_div(columns).filter(|_| self.elements > 0)?;
        Some([rows.into(), columns.into()])
    }
}

/// The least scratch space that a call works with, and the most that it has a use for, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub least: u64,
    pub most: u64,
}

impl Bounds {
    fn fixed(bytes: u64) -> Self {
        Self { least: bytes, most: bytes }
    }

    fn of_floats(least: u64, most: u64) -> Self {
        Self { least: least * FLOAT_BYTES, most: most * FLOAT_BYTES }
    }
}

fn round_down(value: u64, step: u64) -> u64 {
    value.checked_div(step).unwrap_or(0) * step
}

/// The elements of so many bytes each that fill a block.
fn lanes(size: u32) -> Option<u64> {
    BLOCK_BYTES.checked_div(size.into()).filter(|lanes| *lanes > 0)
}

fn in_blocks(floats: u64) -> u64 {
    floats.next_multiple_of(BLOCK_FLOATS)
}
