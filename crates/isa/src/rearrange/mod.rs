//! Vector instructions that move elements about inside UB. Only `BilinearInterpolation` also computes with them.

mod address_registers;
pub mod compress;
pub mod gather;
pub mod interpolate;
pub mod masked_copy;
pub mod moves;
pub mod transpose;

use asctwin_arch::{BLOCK_BYTES, VectorRate};
use asctwin_model::{Dim, Instruction, Math, Operand, Region, Span};

fn moving<'a>(api: &'static str, operands: &'a [Operand], repeats: u64, rate: VectorRate) -> Instruction<'a> {
    Instruction::vector(api, operands, repeats, rate).with_math(Math::Move)
}

/// Repeats of `bytes` each, which may be more than eight blocks. Strides are in blocks.
fn long_repeats(start: u64, bytes: u64, block_stride: u64, repeats: Dim) -> Region {
    let repeats = Dim::new(repeats.count, repeats.stride * BLOCK_BYTES);
    let blocks = Dim::new(bytes.div_ceil(BLOCK_BYTES), block_stride * BLOCK_BYTES);
    if block_stride == 1 || bytes <= BLOCK_BYTES {
        return Region::strided(start, bytes, &[repeats]);
    }
    if bytes.is_multiple_of(BLOCK_BYTES) {
        return Region::strided(start, BLOCK_BYTES, &[blocks, repeats]);
    }
    let block = |repeat: u64, block: u64| {
        let len = BLOCK_BYTES.min(bytes - block * BLOCK_BYTES);
        Span::at(start + repeat * repeats.stride + block * blocks.stride, len)
    };
    Region::List(
        (0..repeats.count).flat_map(|r| (0..blocks.count).map(move |b| (r, b))).map(|(r, b)| block(r, b)).collect(),
    )
}
