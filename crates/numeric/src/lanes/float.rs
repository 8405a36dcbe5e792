//! Arithmetic on half and float. A half result is the float one, rounded: for `+ - * /` and `sqrt` that is exact.

use asctwin_arch::{DType, LaneForm, Rounding};
use bytemuck::{try_cast_slice, try_cast_slice_mut};

use super::formulas::on_floats;
use super::{CHUNK, Kernel, Second, chunks};
use crate::element::{Element, update};
use crate::rounding::round_to_half;

pub fn run(kernel: &Kernel, dst: &mut [u8], a: &[u8], b: Second) {
    let form = kernel.op.declaration().form;
    let b = if form == LaneForm::Unary { Second::Elements(a) } else { b };
    if let (DType::F32, DType::F32, Second::Elements(b)) = (kernel.dst, kernel.src, b)
        && let (Ok(dst), Ok(a), Ok(b)) = (try_cast_slice_mut(dst), try_cast_slice(a), try_cast_slice(b))
    {
        return on_floats(kernel, dst, a, b);
    }
    let Kernel { src, overflow, .. } = *kernel;
    let (mut results, mut a_buffer, mut b_buffer) = ([0.0; CHUNK], [0.0; CHUNK], b.splat(src));
    for (start, count) in chunks(src, a) {
        let a = src.floats(&a[src.byte_range(start, count)], &mut a_buffer);
        let b = if form == LaneForm::Unary { a } else { b.floats(src, start, count, &mut b_buffer) };
        let dst = &mut dst[kernel.dst.byte_range(start, count)];
        if let (DType::F32, Ok(dst)) = (kernel.dst, try_cast_slice_mut(dst)) {
            on_floats(kernel, dst, a, b);
            continue;
        }
        let results = &mut results[..count];
        if form == LaneForm::Fused {
            kernel.dst.read_floats(dst, results);
        }
        on_floats(kernel, results, a, b);
        if !kernel.dst.is_float() {
            update(results, round_to_half);
        }
        kernel.dst.write_floats(results, dst, Rounding::Rint, overflow);
    }
}
