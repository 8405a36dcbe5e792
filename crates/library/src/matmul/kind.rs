//! The template arguments of a `Matmul`.

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Step, Tensor};

use super::{CubeTiling, MatmulShape, ROW_BYTES, ROWS};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFormat {
    Nd,
    Nz,
    /// Rows padded to 32 bytes.
    NdAlign,
    /// One row, for GEMV.
    Vector,
    Scalar,
    /// A format of another chip.
    Other,
}

/// `LayoutMode`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchLayout {
    None,
    Bsngd,
    Sbngd,
    Bngs1s2,
    Normal,
}

/// `MatmulType`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatrixType {
    pub space: Space,
    pub format: MatrixFormat,
    pub dtype: DType,
    pub transposed: bool,
    pub layout: BatchLayout,
    /// `IBSHARE`: both vector cores of an AI Core use the same matrix.
    pub shared: bool,
}

/// Which base blocks of C are computed, and how.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulPolicy {
    Whole,
    UpperTriangle,
    LowerTriangle,
    Buffer33,
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulTemplate {
    /// L1 is filled one base block at a time.
    Norm,
    /// L1 is filled `stepM` by `stepKa` base blocks at a time.
    Mdl,
    SpecialMdl,
}

/// Which core carries out the calls.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulRole {
    /// The cube core makes the calls itself.
    Direct,
    /// A vector core makes them, and its cube core serves it.
    Client,
    /// Both make the same calls, and meet at each `IterateAll`.
    DualMaster,
}

/// What `CopyA1` and `CopyB1` are given: a chunk, whose place counts base blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulCopyIn {
    pub dst: Tensor,
    pub src: u64,
    pub row: i32,
    pub column: i32,
    pub height: i32,
    pub width: i32,
    pub user_info: u64,
    pub user_data: u64,
}

/// What `DataCopyOut` is given.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulCopyOut {
    pub dst: u64,
    pub src: Tensor,
    pub bursts: u16,
    pub burst_len: u16,
    pub src_gap: u16,
    pub dst_stride: u32,
    pub columns: u16,
    pub quant_scalar: u64,
    pub quant_table: u64,
    pub row: i32,
    pub column: i32,
    pub user_info: u64,
    pub user_data: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulCallbacks {
    pub copy_out: Option<extern "C" fn(&MatmulCopyOut)>,
    pub copy_a: Option<extern "C" fn(&MatmulCopyIn)>,
    pub copy_b: Option<extern "C" fn(&MatmulCopyIn)>,
}

/// The switches of a `MatmulConfig` that leave the code of a call out of the cube core's server.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulSwitches {
    pub init: bool,
    pub get_result: bool,
    pub set_whole_shape: bool,
    pub set_tail: bool,
    pub set_quant: bool,
    pub set_user_data: bool,
    pub iterate: bool,
    pub iterate_all: bool,
    pub iterate_batch: bool,
    pub iterate_batches: bool,
}

/// `BatchMode`: how much of a batch L1 is promised to hold.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchInL1 {
    Unstated,
    All,
    OnePair,
    Part,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MatmulKind {
    pub a: MatrixType,
    pub b: MatrixType,
    pub c: MatrixType,
    pub bias: MatrixType,
    pub role: MatmulRole,
    pub policy: MatmulPolicy,
    pub loading: MatmulTemplate,
    pub sparse: bool,
    pub unit_flag: bool,
    /// `intrinsicsCheck`.
    pub long_rows: bool,
    pub partial_output: bool,
    pub channel_split: bool,
    /// `enableKdimReorderLoad`.
    pub staggered_k: bool,
    pub outer_product: bool,
    /// `doMTE2Preload`: 1 for A, 2 for B.
    pub preload: u32,
    pub takes_bias: bool,
    pub bias_per_batch: bool,
    pub n_batch: bool,
    pub batch_in_l1: BatchInL1,
    /// The BasicBlock templates, which know no tails.
    pub whole_blocks: bool,
    /// `enableStaticPadZeros`.
    pub pads_with_zeros: bool,
    /// `isA2B2Shared`.
    pub shares_l0: bool,
    /// `basicM`, `basicN` and `basicK`, and `singleCoreM` and its kin; 0 where they are not fixed.
    pub fixed_base: MatmulShape,
    pub fixed_single: MatmulShape,
    pub switches: MatmulSwitches,
    pub callbacks: MatmulCallbacks,
    /// The fields that are fixed at compile time; the others are -1.
    pub constant: CubeTiling,
}

impl MatmulKind {
    pub(super) fn sum_type(&self) -> DType {
        if self.a.dtype.is_float() { DType::F32 } else { DType::I32 }
    }

    /// Refuses a vector core's call that its cube core has no code for.
    pub(super) fn require_served(&self, core: &mut Core, api: &str, switch: &str, is_on: bool) -> Step {
        core.require(is_on || self.role != MatmulRole::Client, || {
            format!("the cube core ignores `{api}`, since `{switch}` of the `MatmulConfig` leaves it out")
        })
    }

    pub(super) fn check(&self, core: &mut Core) -> Step {
        use DType::{Bf16, F16, F32, I8, I32, U8};
        use MatrixFormat::{Nd, NdAlign, Nz, Scalar, Vector};
        let (a, b, c) = (self.a, self.b, self.c);
        core.require_dtype("Matmul", a.dtype, core.chip.arch.types.mmad)?;
        if (a.dtype, b.dtype) == (F16, I8) && core.chip.arch.library.multiplies_mixed_types {
            return Err(core.unsupported(|| "`Matmul` of half by int8_t".to_owned()));
        }
        core.require(a.dtype == b.dtype, || {
            format!("`Matmul` multiplies {} by {}, but A and B must have the same type", a.dtype, b.dtype)
        })?;
        let results: &[DType] = if a.dtype.is_float() { &[F32, F16, Bf16, I8, U8] } else { &[I32, F16, I8, U8] };
        core.require(results.contains(&c.dtype), || format!("`Matmul` of {} cannot give {}", a.dtype, c.dtype))?;
        let formats: [(_, _, &[MatrixFormat]); 3] = [
            ("A", a, &[Nd, NdAlign, Nz, Vector, Scalar]),
            ("B", b, &[Nd, NdAlign, Nz, Scalar]),
            ("C", c, &[Nd, NdAlign, Nz]),
        ];
        for (name, matrix, allowed) in formats {
            let chip = core.chip.name;
            core.require(allowed.contains(&matrix.format), || {
                format!("matrix {name} of `Matmul` cannot have this `CubeFormat` on {chip}")
            })?;
        }
        let is_mdl = self.loading == MatmulTemplate::Mdl;
        let rules = [
            (!self.sparse || b.dtype == I8 && is_mdl, "a sparse `Matmul` needs int8_t and the MDL template"),
            (
                !self.whole_blocks || a.dtype.is_float() && !matches!(a.format, Vector | Scalar) && !self.outer_product,
                "the BasicBlock template takes no integers, no vector or scalar A, and no `OUTER_PRODUCT`",
            ),
            (!self.partial_output || is_mdl, "`isPartialOutput` needs the MDL template"),
            (self.policy != MatmulPolicy::Buffer33 || is_mdl, "`NBuffer33MatmulPolicy` needs the MDL template"),
            (
                !self.channel_split || (c.format, c.dtype) == (Nz, F32),
                "`isEnableChannelSplit` needs a C of float in `CubeFormat::NZ`",
            ),
            (
                c.space != Space::L0C || (c.format, c.dtype) == (Nz, self.sum_type()),
                "a C in CO1 must be in `CubeFormat::NZ`, and of float or int32_t",
            ),
        ];
        rules.into_iter().try_for_each(|(holds, rule)| core.require(holds, || rule.to_owned()))
    }
}

/// The elements in a row of a fractal: C0.
pub(super) fn row_elements(dtype: DType) -> u64 {
    ROW_BYTES * 8 / u64::from(dtype.bits())
}

/// The side of the squares in which the cube core transposes.
pub(super) fn square_side(dtype: DType) -> u64 {
    row_elements(dtype).max(ROWS)
}
