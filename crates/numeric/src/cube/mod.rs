//! The cube unit's arithmetic, on matrices in fractals of 16 rows of 32 bytes.

mod gemm;
mod pack;
mod quantize;
mod transpose;

pub use gemm::{Product, Start, multiply};
pub use pack::{Hf32Rounding, Input};
pub use quantize::{Conversion, Output, convert_rows, is_valid_scale};
pub use transpose::{fractals_per_square, transpose_square};

pub const FRACTAL_ROWS: usize = asctwin_arch::FRACTAL_ROWS as usize;
pub const ROW_BYTES: usize = asctwin_arch::BLOCK_BYTES as usize;
pub const FRACTAL_BYTES: usize = asctwin_arch::FRACTAL_BYTES as usize;
/// A row of a fractal of L0C: 16 sums of 4 bytes.
pub const SUM_ROW_BYTES: usize = 64;
