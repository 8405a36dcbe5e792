//! The members of the host's tiling classes that do more than store a value in the request.

use super::{TilingRequest, given};
use crate::matmul::tiling::BatchAxes;
use crate::matmul::{CubeTiling, MatmulShape};

/// Stands for all of a memory.
const WHOLE: i32 = -1;

/// The bytes of the memories that `SetBufferSpace` names.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BufferSpace {
    l1: i64,
    l0c: i64,
    ub: i64,
    bias_table: i64,
}

/// Gives 0, or -1 if a size makes no sense.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_buffer_space(request: &mut TilingRequest, asked: BufferSpace, whole: BufferSpace) -> i32 {
    let [asked, whole] = [asked, whole].map(|it| [it.l1, it.l0c, it.ub, it.bias_table]);
    [request.l1_bytes, request.l0c_bytes, request.ub_bytes, request.bias_table_bytes] =
        std::array::from_fn(|memory| if asked[memory] == WHOLE.into() { whole[memory] } else { asked[memory] });
    -i32::from(asked.iter().any(|&bytes| bytes < WHOLE.into()))
}

/// `SetBatchInfoForNormal`.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_normal_batch(request: &mut TilingRequest, of_a: i32, of_b: i32, shape: MatmulShape) {
    let axes = |batches, rows, columns| BatchAxes { batches, rows, heads: 1, groups: 1, columns };
    request.batch = of_a.max(of_b);
    request.axes = [axes(of_a, shape.m, shape.k), axes(of_b, shape.n, shape.k), axes(request.batch, shape.m, shape.n)];
}

/// `GetCoreNum`: the cores, and the parts along M and N. Gives -1, and sets nothing, before there is a tiling.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_count_parts(
    request: &TilingRequest,
    tiling: &CubeTiling,
    cores: &mut i32,
    along_m: &mut i32,
    along_n: &mut i32,
) -> i32 {
    if tiling.cores == 0 || tiling.single_m <= 0 || tiling.single_n <= 0 {
        return -1;
    }
    let [m, n, _] = given(request.shape);
    let parts = |asked: Option<u64>, whole: i32, part: i32| asked.unwrap_or(whole as u64).div_ceil(part as u64) as i32;
    (*cores, *along_m, *along_n) =
        (tiling.cores, parts(m, tiling.m, tiling.single_m), parts(n, tiling.n, tiling.single_n));
    0
}
