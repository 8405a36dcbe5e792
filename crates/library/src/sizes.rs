//! What the host's `Get...TmpSize` and `Get...FactorSize` say for the element functions, quantisations and filters.
//!
//! These are the device's figures. They can be more than a call uses, and a kernel's buffers have to fit with them.

use asctwin_model::{BLOCK_BYTES, REPEAT_BYTES};
use asctwin_numeric::functions::Function::{self, *};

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

#[repr(C)]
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

pub fn of_quantisation(count: u32) -> ScratchSizes {
    let least = 2 * REPEAT_BYTES;
    ScratchSizes::range((2 * u64::from(count)).next_multiple_of(BLOCK_BYTES).max(least), least).with_factors(2, 0)
}

/// A shape of one axis is one row. The factors count floats.
pub fn of_dequantisation(axes: u32, rows: u32, columns: u32) -> ScratchSizes {
    const MARGIN: u64 = (REPEAT_BYTES + BLOCK_BYTES) / 4;
    let columns = u64::from(columns);
    let bytes = |rows: u32| (MARGIN + (u64::from(rows) + 1).saturating_mul(columns)).saturating_mul(4);
    match axes {
        1 => ScratchSizes::range(bytes(1), bytes(1)).with_factors(2, MARGIN),
        2 => ScratchSizes::range(bytes(rows), bytes(1)).with_factors(1, MARGIN + columns),
        _ => ScratchSizes::default(),
    }
}

/// The work space with which `AscendAntiQuant` to bfloat16 takes all its channels together.
pub(super) fn for_all_channels(scales: u64, k: u32, is_transposed: bool) -> u64 {
    if is_transposed { scales * (REPEAT_BYTES + 2 * BLOCK_BYTES) } else { 8 * scales + u64::from(k) * REPEAT_BYTES }
}

pub fn of_anti_quantisation(count: u32, k: u32, scales: u32, is_transposed: bool, gives_half: bool) -> ScratchSizes {
    let bytes = for_all_channels(scales.into(), k, is_transposed);
    match scales {
        _ if gives_half => ScratchSizes::default(),
        1 => ScratchSizes::range(4 * u64::from(count), 4 * REPEAT_BYTES).with_factors(1, 0),
        _ => ScratchSizes::range(bytes, bytes).with_factors(0, bytes),
    }
}

pub fn of_drop_out(count: u32) -> ScratchSizes {
    ScratchSizes::range((8 * u64::from(count)).max(2 * REPEAT_BYTES), 2 * REPEAT_BYTES)
}

/// `mask_size` is that of a mask's element if the mask has to be copied to close its gaps, and otherwise 0.
pub fn of_selection(count: u32, mask_size: u32) -> ScratchSizes {
    let copy = (u64::from(count) * element_bytes(mask_size)).next_multiple_of(BLOCK_BYTES);
    let bytes = |count: u32| (2 * u64::from(count).next_multiple_of(32) + 2 * REPEAT_BYTES).max(1024) + copy;
    ScratchSizes::range(bytes(count), bytes(count.min(4096)))
}
