//! What the host's `Get...TmpSize` and `Get...FactorSize` say for the element functions, quantisations, filters and sorts.
//!
//! These are the device's figures. They can be more than a call uses, and a kernel's buffers have to fit with them.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES};
use asctwin_numeric::functions::Function::{self, *};

use crate::rank::RECORD;
use crate::tiling::HostShape;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScratchSizes {
    pub most: u32,
    pub least: u32,
    /// `maxLiveNodeCount`.
    pub copies: u32,
    /// `extraBuf`.
    pub extra: u32,
}

impl ScratchSizes {
    fn range(most: u64, least: u64) -> Self {
        Self { most: most.min(u32::MAX.into()) as u32, least: least.min(u32::MAX.into()) as u32, ..Self::default() }
    }

    fn with_factors(self, copies: u64, extra: u64) -> Self {
        Self { copies: copies as u32, extra: extra as u32, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionShape {
    pub function: Function,
    pub element_size: u32,
    pub count: u32,
    pub reuses_source: bool,
    /// For `Power`.
    pub is_integer: bool,
    pub has_scalar: bool,
}

/// Whether `isReuseSource` makes the function work in its source, which is then spoilt.
pub(super) fn can_work_in_source(function: Function, element_size: u32) -> bool {
    element_size == 4 && matches!(function, Cos | Digamma | Exp | Lgamma | Sin)
}

/// The work space for the whole input, in multiples of the input: for half, and for float.
fn copies(shape: &FunctionShape) -> [u64; 2] {
    match shape.function {
        Log | Log10 | Silu | Swish => [0, 0],
        Round => [1, 0],
        ClampMax | ClampMin | Sigmoid | Xor => [1, 1],
        Floor | Log2 => [2, 0],
        Acosh | Ceil | Trunc => [2, 1],
        Asinh | FasterGelu | FasterGeluV2 | Gelu | Sign => [3, 3],
        Frac | GeGLU => [4, 0],
        Atanh | Axpy | Sinh | Tanh => [4, 1],
        ReGlu | SwiGLU => [6, 0],
        Acos | Asin | Cosh => [6, 2],
        Fmod => [8, 1],
        Cos | Erf | Exp | Sin => [8, 3],
        Tan => [10, 4],
        Atan => [12, 5],
        Lgamma => [13, 8],
        Power => [14, if shape.is_integer { 6 } else { 4 } + u64::from(shape.has_scalar)],
        Digamma | Erfc => [16, 7],
    }
}

/// No type is this wide, and products with it then fit.
fn element_bytes(size: u32) -> u64 {
    size.min(1 << 16).into()
}

pub fn of_function(shape: &FunctionShape) -> ScratchSizes {
    let size = element_bytes(shape.element_size);
    let (function, count) = (shape.function, u64::from(shape.count));
    let is_float = size == 4;
    let factor = copies(shape)[usize::from(is_float || shape.is_integer)];
    let copies = factor - u64::from(shape.reuses_source && can_work_in_source(function, shape.element_size));
    // Never less than a repeat of the input, or of the input as floats.
    let of_input = |copies| (copies * (count * size).max(REPEAT_BYTES), copies * REPEAT_BYTES);
    let of_floats = |copies| (copies * (count * 4).max(REPEAT_BYTES), copies * REPEAT_BYTES);
    let (most, least) = match function {
        Acosh => ((copies * count).max(REPEAT_BYTES) * size, copies * REPEAT_BYTES),
        Axpy if is_float => (0, 0),
        ClampMax | ClampMin if is_float => (count.max(64), 64),
        ClampMax | ClampMin => (count.max(128), 128),
        Exp | Log2 | Power if !is_float && !shape.is_integer => of_floats(copies / 2),
        FasterGelu | FasterGeluV2 | Gelu => of_floats(copies),
        Lgamma if !is_float => of_input(2 * copies),
        ReGlu if is_float => (REPEAT_BYTES, REPEAT_BYTES),
        _ => of_input(copies),
    };
    let extra = if function == Power && !shape.is_integer { REPEAT_BYTES } else { 0 };
    ScratchSizes::range(most + extra, least + extra).with_factors(factor, extra)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_function_sizes(
    function: Function,
    element_size: u32,
    shape: HostShape,
    reuses_source: bool,
) -> ScratchSizes {
    let count = shape.count();
    of_function(&FunctionShape { function, element_size, count, reuses_source, is_integer: false, has_scalar: false })
}

/// The shape `{1}` stands for a scalar.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_power_sizes(
    base: HostShape,
    exponent: HostShape,
    element_size: u32,
    is_integer: bool,
    reuses_source: bool,
) -> ScratchSizes {
    let is_scalar = |shape: HostShape| (shape.rank, shape.last) == (1, 1);
    let count = if is_scalar(base) { exponent } else { base }.count();
    let has_scalar = is_scalar(base) || is_scalar(exponent);
    of_function(&FunctionShape { function: Power, element_size, count, reuses_source, is_integer, has_scalar })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_power_factors(element_size: u32, is_integer: bool, has_scalar: bool) -> ScratchSizes {
    of_function(&FunctionShape {
        function: Power,
        element_size,
        count: 0,
        reuses_source: false,
        is_integer,
        has_scalar,
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_quantisation_sizes(shape: HostShape) -> ScratchSizes {
    let (bytes, least) = ((2 * u64::from(shape.count())).next_multiple_of(BLOCK_BYTES), 2 * REPEAT_BYTES);
    ScratchSizes::range(bytes.max(least), least).with_factors(2, 0)
}

/// A shape of one axis is one row. The factors count floats.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequantisation_sizes(shape: HostShape) -> ScratchSizes {
    const MARGIN: u64 = (REPEAT_BYTES + BLOCK_BYTES) / 4;
    let (rows, columns) = (shape.dims[0] as u32, u64::from(shape.last as u32));
    let bytes = |rows: u32| (MARGIN + (u64::from(rows) + 1).saturating_mul(columns)).saturating_mul(4);
    match shape.rank {
        1 => ScratchSizes::range(bytes(1), bytes(1)).with_factors(2, MARGIN),
        2 => ScratchSizes::range(bytes(rows), bytes(1)).with_factors(1, MARGIN + columns),
        _ => ScratchSizes::default(),
    }
}

/// The work space with which `AscendAntiQuant` to bfloat16 takes all its channels together.
pub(super) fn for_all_channels(scales: u64, k: u32, is_transposed: bool) -> u64 {
    if is_transposed { scales * (REPEAT_BYTES + 2 * BLOCK_BYTES) } else { 8 * scales + u64::from(k) * REPEAT_BYTES }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_anti_quantisation_sizes(
    source: HostShape,
    scales: HostShape,
    is_transposed: bool,
    result: DType,
) -> ScratchSizes {
    let bytes = for_all_channels(scales.count().into(), source.dims[0] as u32, is_transposed);
    match scales.count() {
        _ if result == DType::F16 => ScratchSizes::default(),
        1 => ScratchSizes::range(4 * u64::from(source.count()), 4 * REPEAT_BYTES).with_factors(1, 0),
        _ => ScratchSizes::range(bytes, bytes).with_factors(0, bytes),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_drop_out_sizes(shape: HostShape) -> ScratchSizes {
    ScratchSizes::range((8 * u64::from(shape.count())).max(2 * REPEAT_BYTES), 2 * REPEAT_BYTES)
}

/// Either source may be a scalar. A mask whose rows are longer than the source's is copied to close its gaps.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_selection_sizes(
    first: HostShape,
    second: HostShape,
    mask: HostShape,
    mask_size: u32,
    reuses_mask: bool,
) -> ScratchSizes {
    let source = if first.rank == 0 || first.elements == 1 { second } else { first };
    let (count, is_copied) = (source.count(), !reuses_mask && mask.last > 1 && mask.last != source.last);
    let copy = if is_copied { (u64::from(count) * element_bytes(mask_size)).next_multiple_of(BLOCK_BYTES) } else { 0 };
    let bytes = |count: u32| (2 * u64::from(count).next_multiple_of(32) + 2 * REPEAT_BYTES).max(1024) + copy;
    ScratchSizes::range(bytes(count), bytes(count.min(4096)))
}

/// A record for each element.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sort_sizes(shape: HostShape) -> ScratchSizes {
    let bytes = RECORD.unsigned_abs() * u64::from(shape.count());
    ScratchSizes::range(bytes, bytes)
}
