//! Loads a base block from L1 to L0A or L0B, in the order that `Mmad` takes.

use asctwin_arch::DType;
use asctwin_isa::cube::{self, FeatureMap, FilterWindow, Load2d, Load3d};
use asctwin_machine::{Core, Step, Tensor};

use super::l1::Block;
use crate::matmul::input::Input;
use crate::matmul::kind::{row_elements, square_side};
use crate::matmul::{FRACTAL_BYTES, MatrixFormat, ROW_BYTES, ROWS, Side};

/// `outer` and `k` are the block's lengths. With `sparse`, B holds half of K.
pub fn load(core: &mut Core, input: &Input, block: &Block, dst: &Tensor, (outer, k): (u64, u64), sparse: bool) -> Step {
    let dtype = input.dtype;
    let (rows, columns) = input.stored(outer, k);
    let strips = columns.div_ceil(row_elements(dtype));
    if input.format == MatrixFormat::Vector {
        return load_fractals(core, dst, &block.columns, (strips * ROW_BYTES).div_ceil(FRACTAL_BYTES), None);
    }
    match (input.side, input.k_is_rows) {
        (_, true) if dtype.bits() < 16 => load_squares(core, input.side, block, dst, rows, strips),
        (Side::A, false) if sparse => load_as_image(core, block, dst, rows, strips.next_multiple_of(2), false),
        (Side::A, _) | (Side::B, true) => load_as_image(core, block, dst, rows, strips, input.k_is_rows),
        (Side::B, false) => load_strips(core, block, dst, rows.div_ceil(ROWS), strips, sparse),
    }
}

fn load_2d(dst: Tensor, src: Tensor, repeats: u64) -> Load2d {
    Load2d {
        dst,
        src,
        start_index: 0,
        repeats: repeats as u8,
        src_stride: 1,
        dst_gap: 0,
        dst_fractal_gap: 0,
        transpose: false,
        descending: false,
    }
}

/// Fractals that are adjacent on both sides. L0 holds 128, so their count fits one instruction.
fn load_fractals(core: &mut Core, dst: &Tensor, src: &Tensor, count: u64, index: Option<Tensor>) -> Step {
    let load = load_2d(*dst, *src, count);
    match index {
        Some(index) => cube::load_sparse(core, &load, &index),
        None => cube::load_2d(core, &load),
    }
}

/// A transposed B already has the order of L0B, but for the gaps between its columns of fractals.
fn load_strips(core: &mut Core, block: &Block, dst: &Tensor, fractals: u64, strips: u64, sparse: bool) -> Step {
    let at_once = if block.pitch == fractals * ROWS { strips } else { 1 };
    for strip in (0..strips).step_by(at_once as usize) {
        let offset = (strip * block.pitch + block.first_row) * ROW_BYTES;
        let (to, from) = (dst.advanced(strip * fractals * FRACTAL_BYTES), block.columns.advanced(offset));
        load_fractals(core, &to, &from, at_once * fractals, sparse.then(|| block.index.advanced(offset / 4)))?;
    }
    Ok(())
}

/// One 3D load, which sees the matrix as an image one pixel high with a channel for each column.
fn load_as_image(core: &mut Core, block: &Block, dst: &Tensor, rows: u64, strips: u64, transpose: bool) -> Step {
    let dtype = dst.dtype;
    let channels = (strips * row_elements(dtype)) as u16;
    let load = Load3d {
        dst: *dst,
        src: block.columns,
        channels,
        k_extension: channels,
        m_extension: rows.next_multiple_of(if transpose && dtype == DType::F32 { 8 } else { ROWS }) as u16,
        k_start: 0,
        m_start: block.first_row as u16,
        across: FilterWindow::POINT,
        down: FilterWindow::POINT,
        transpose,
        right_map: false,
    };
    cube::load_matrix(core, &load, FeatureMap { height: 1, width: block.pitch as u16, ..FeatureMap::default() })
}

/// Narrow integers are transposed in squares of several fractals, one column of fractals at a time.
fn load_squares(core: &mut Core, side: Side, block: &Block, dst: &Tensor, rows: u64, strips: u64) -> Step {
    let length = square_side(dst.dtype);
    let (squares, parts) = (rows.div_ceil(length), length / ROWS);
    for strip in 0..strips {
        let src = block.columns.advanced((strip * block.pitch + block.first_row) * ROW_BYTES);
        let (first, dst_gap, dst_fractal_gap) = match side {
            Side::A => (strip * parts * squares, 0, squares as u16 - 1),
            Side::B => (strip * parts, (strips * parts) as u16 - 1, 0),
        };
        let load = load_2d(dst.advanced(first * FRACTAL_BYTES), src, squares);
        cube::load_with_transpose(core, &Load2d { dst_gap, dst_fractal_gap, ..load })?;
    }
    Ok(())
}
