//! The units that all architectures share. They are constants so that loops and arrays can be built on them.

/// What the vector unit and the copies address by.
pub const BLOCK_BYTES: u64 = 32;
pub const BLOCKS_PER_REPEAT: u64 = 8;
/// What the vector unit works on at once.
pub const REPEAT_BYTES: u64 = BLOCK_BYTES * BLOCKS_PER_REPEAT;

/// The cube unit works on fractals of this many rows, each of one block.
pub const FRACTAL_ROWS: u64 = 16;
pub const FRACTAL_BYTES: u64 = FRACTAL_ROWS * BLOCK_BYTES;

/// A sum in L0C is a float or an `int32_t`.
pub const SUM_BYTES: u64 = 4;
/// What quantises one column of sums.
pub const QUANT_WORD_BYTES: u64 = 8;
/// L1 holds the bias and the quantisation words for a multiple of this many columns.
pub const BIAS_COLUMNS: u64 = 2 * FRACTAL_ROWS;

/// A line of the scalar unit's cache of global memory.
pub const CACHE_LINE_BYTES: u64 = 64;
pub const CACHE_LINES: usize = 512;
pub const L2_LINE_BYTES: u64 = 512;

/// The instructions that can wait for one pipe.
pub const PIPE_QUEUE_DEPTH: usize = 32;

pub(crate) const KB: u32 = 1 << 10;
pub(crate) const MB: u32 = 1 << 20;
