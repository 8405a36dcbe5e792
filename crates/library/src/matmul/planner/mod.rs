//! `MatmulApiTiling` and its kin: picks a tiling on the host.
//!
//! The vendor does not publish its choice. Ours keeps the documented limits and recommendations, and prefers parts that
//! divide their whole, since many kernels handle no tails.

mod blocks;
mod cores;
mod setters;

use asctwin_arch::{DType, Space};

use super::kind::square_side;
use super::tiling::BatchAxes;
use super::{CubeTiling, MatmulShape, MatrixFormat, MatrixType, ROWS, SUM_BYTES};

/// `ScheduleType`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TilingSchedule {
    InnerProduct,
    OuterProduct,
    Buffer33,
}

/// All that a tiling object has been told. A length that is not positive is left to the planner.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TilingRequest {
    pub a: MatrixType,
    pub b: MatrixType,
    pub c: MatrixType,
    pub bias: MatrixType,
    pub has_bias: bool,
    pub has_quant_vector: bool,
    pub sparse: bool,
    pub split_k: bool,
    pub n_first: bool,
    pub schedule: TilingSchedule,
    pub cores: i32,
    /// Its `k` is that of A.
    pub whole: MatmulShape,
    pub whole_kb: i32,
    pub shape: MatmulShape,
    pub single: MatmulShape,
    pub single_most: MatmulShape,
    pub single_least: MatmulShape,
    pub single_step: MatmulShape,
    pub base: MatmulShape,
    pub l1_bytes: i64,
    pub l0a_bytes: i64,
    pub l0b_bytes: i64,
    pub l0c_bytes: i64,
    pub ub_bytes: i64,
    pub bias_table_bytes: i64,
    pub axes: [BatchAxes; 3],
    pub batch: i32,
}

/// Lengths along M, N and K.
type Lengths = [u64; 3];

fn given(shape: MatmulShape) -> [Option<u64>; 3] {
    [shape.m, shape.n, shape.k].map(|length| u64::try_from(length).ok().filter(|&length| length > 0))
}

impl TilingRequest {
    /// What the start of a part must be a multiple of, along M, N and K.
    fn grains(&self) -> Lengths {
        let side = square_side(self.a.dtype);
        let c_columns = if self.c.format == MatrixFormat::Nd { ROWS } else { square_side(self.c.dtype) };
        let n = if self.b.transposed { ROWS } else { side };
        [if self.a.transposed { side } else { ROWS }, n.max(c_columns), side << u8::from(self.sparse)]
    }

    fn check_types(&self) -> Result<(), String> {
        use DType::{Bf16, F16, F32, I4, I8};
        let (a, b) = (self.a.dtype, self.b.dtype);
        if ![F16, Bf16, F32, I8, I4].contains(&a) || a != b {
            return Err(format!("this chip cannot multiply {a} by {b}"));
        }
        if [self.a, self.b, self.c].iter().any(|matrix| matrix.format == MatrixFormat::Other) {
            return Err("this chip lacks one of the formats".to_owned());
        }
        Ok(())
    }
}

/// The choice of the lowest rank, among those that cost at most `slack` percent of the cheapest.
fn choose<T, R: Ord>(choices: Vec<T>, slack: u64, cost: impl Fn(&T) -> u64, rank: impl Fn(&T) -> R) -> Option<T> {
    let least = u128::from(choices.iter().map(&cost).min()?);
    let is_cheap = |choice: &T| u128::from(cost(choice)) * 100 <= least * u128::from(slack);
    choices.into_iter().filter(is_cheap).min_by_key(rank)
}

/// Whether parts of one length leave a shorter one at the end.
fn leaves_tail(whole: u64, part: u64) -> bool {
    part < whole && !whole.is_multiple_of(part)
}

/// Gives why there is no tiling, if there is none.
pub fn plan(request: &TilingRequest) -> Result<CubeTiling, String> {
    request.check_types()?;
    let (whole, asked) = (given(request.whole), given(request.shape));
    let [Some(m), Some(n), Some(k)] = [0, 1, 2].map(|axis| asked[axis].or(whole[axis])) else {
        return Err("M, N and K must be positive: call `SetShape` or `SetOrgShape`".to_owned());
    };
    if request.a.format == MatrixFormat::Vector && m != 1 {
        return Err(format!("M is {m}, but must be 1 for `CubeFormat::VECTOR`"));
    }
    let split = cores::split(request, [m, n, k])?;
    let blocks = blocks::choose_blocks(request, split.single)?;

    let field = |length: u64| i32::try_from(length).unwrap_or(i32::MAX);
    let [single_m, single_n, single_k] = split.single.map(field);
    let [base_m, base_n, base_k] = blocks.base.map(field);
    let [a_axes, b_axes, c_axes] = request.axes;
    let ka = field(whole[2].unwrap_or(k));
    let tile_bytes = blocks.base[0] * blocks.base[1] * SUM_BYTES;
    let relayed =
        if request.c.space == Space::Ub { request.c.dtype.bytes_of(blocks.base[0] * blocks.base[1]) } else { 0 };
    Ok(CubeTiling {
        cores: field(split.cores),
        m: field(whole[0].unwrap_or(m)),
        n: field(whole[1].unwrap_or(n)),
        ka,
        kb: if request.whole_kb > 0 { request.whole_kb } else { ka },
        single_m,
        single_n,
        single_k,
        base_m,
        base_n,
        base_k,
        depth_a: field(blocks.a.depth()),
        depth_b: field(blocks.b.depth()),
        step_m: field(blocks.a.step_outer),
        step_n: field(blocks.b.step_outer),
        step_ka: field(blocks.a.step_k),
        step_kb: field(blocks.b.step_k),
        has_bias: request.has_bias.into(),
        trans_length: field(relayed),
        order: request.n_first.into(),
        l1_bytes: field(blocks.l1_bytes),
        l0c_bytes: field(tile_bytes * blocks.buffers[2]),
        batch_split: [1; 4],
        buffers_l0a: field(blocks.buffers[0]),
        buffers_l0b: field(blocks.buffers[1]),
        buffers_l0c: field(blocks.buffers[2]),
        a_axes,
        b_axes,
        c_axes,
        batch: request.batch,
        ..CubeTiling::default()
    })
}

/// `GetTiling`. It says on the error stream why there is no tiling, as the vendor's does in its log.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_plan_tiling(request: &TilingRequest, tiling: &mut CubeTiling) -> bool {
    let planned = plan(request).map(|planned| *tiling = planned);
    planned.inspect_err(|reason| asctwin_console::eprintln!("[WARNING] MatmulApi Tiling: {reason}")).is_ok()
}
