//! A `Matmul` object, and the calls that only change its settings. The C++ object holds a handle; 0 is none.

use std::collections::VecDeque;

use asctwin_arch::{DType, Space};
use asctwin_isa::cube;
use asctwin_machine::{Core, Rejected, Step, Tensor, TensorKind, call};
use asctwin_model::{Code, Evidence};

use super::input::Source;
use super::job::{Job, Owner, Quant, Tile, Whole, count};
use super::task::{Patch, Target};
use super::unsent::{self, Setting, Unsent};
use super::{CubeTiling, MatmulKind, MatmulRole, MatmulShape, MatmulSide, Side, client};
use super::{state, with_engine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Readiness {
    NoTiling,
    /// Its type or tiling has been reported.
    Refused,
    Ready,
}

/// A result that waits in the workspace.
#[derive(Clone, Debug)]
pub(super) struct Parked {
    pub tile: Option<Tile>,
    pub tensor: Tensor,
    pub patches: Vec<Patch>,
    /// Whether the cube core was asked for it.
    pub requested: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub job: Job,
    pub readiness: Readiness,
    /// The tiles of the present pass, once it has begun, and how many calls of `Iterate` it has seen.
    pub tiles: Option<Vec<Tile>>,
    pub iterations: u64,
    pub batch_counts: [u32; 2],
    /// How many products each round of the last `IterateNBatch` had.
    pub round_products: u64,
    pub workspace: Option<Tensor>,
    pub parked: VecDeque<Parked>,
    /// The asynchronous calls that `WaitIterateAll` or `WaitIterateBatch` has yet to wait for.
    pub awaited: u32,
    pub unsent: Unsent,
}

impl Object {
    /// The next `Iterate` starts at the first tile, and reads its inputs afresh.
    pub fn restart(&mut self) {
        (self.tiles, self.iterations) = (None, 0);
        self.job.pass += 1;
    }

    pub fn workspace_target(&self, workspace: Tensor, sequential: bool) -> Target {
        Target::new(&self.job, workspace.viewed_as(self.job.kind.c.dtype), None, sequential)
    }
}

#[call(asctwin_matmul_create, Mixed, no_site)]
pub fn create(core: &mut Core, kind: &MatmulKind) -> u32 {
    let handle = state(core).objects.len() as u32 + 1;
    let job = Job {
        kind: *kind,
        tiling: CubeTiling::default(),
        owner: Owner { sub_block: core.facts.sub_block, object: handle },
        pass: 0,
        whole: Whole::default(),
        single: MatmulShape::default(),
        sources: [None; 2],
        transposed: [false; 2],
        bias: None,
        quant: None,
        sparse_index: None,
        hf32: None,
        user_info: 0,
        user_data: 0,
    };
    state(core).objects.push(Object {
        job,
        readiness: Readiness::NoTiling,
        tiles: None,
        iterations: 0,
        batch_counts: [0; 2],
        round_products: 0,
        workspace: None,
        parked: VecDeque::new(),
        awaited: 0,
        unsent: Unsent::default(),
    });
    handle
}

pub(super) fn object(core: &mut Core, handle: u32) -> Step<&mut Object> {
    let index = (handle as usize).wrapping_sub(1);
    if index >= state(core).objects.len() {
        core.error(Code::BufferNotInitialized, || {
            "this `Matmul` object is left over from an earlier kernel".to_owned()
        });
        return Err(Rejected);
    }
    Ok(&mut state(core).objects[index])
}

/// `Init`, and what `REGIST_MATMUL_OBJ` does for each object. With no tiling, only a constant one makes it ready.
#[call(asctwin_matmul_init, Mixed)]
pub fn init(core: &mut Core, handle: u32, tiling: Option<&CubeTiling>) -> Step {
    // A vector core connects after `REGIST_MATMUL_OBJ` has set its objects up, so this is a call of the kernel's own.
    if state(core).connected {
        let kind = object(core, handle)?.job.kind;
        kind.require_served(core, "Init", "enableInit", kind.switches.init)?;
    }
    let this = object(core, handle)?;
    this.unsent = Unsent::default();
    let job = &mut this.job;
    if tiling.is_none() && !job.kind.constant.is_constant() {
        return Ok(());
    }
    let asks_for_bias = tiling.is_some_and(|tiling| tiling.has_bias == 1);
    let tiling = tiling.copied().unwrap_or_default().overridden_by(&job.kind.constant);
    let length = |whole: i32, single: i32| count(if whole > 0 { whole } else { single });
    let n = length(tiling.n, tiling.single_n);
    let (ka, kb) = (length(tiling.ka, tiling.single_k), length(tiling.kb, tiling.single_k));
    job.whole = Whole { m: length(tiling.m, tiling.single_m), n, ka, kb, c_columns: n };
    job.single = MatmulShape { m: tiling.single_m, n: tiling.single_n, k: tiling.single_k };
    (job.tiling, job.sources, job.bias) = (tiling, [None; 2], None);
    this.batch_counts = [tiling.a_axes.batches, tiling.b_axes.batches].map(|batches| count(batches) as u32);
    this.readiness = Readiness::Refused;
    this.restart();

    let job = this.job.clone();
    job.kind.check(core)?;
    job.check_tiling(core)?;
    if job.kind.role != MatmulRole::Client && core.has_memory(Space::L1) {
        with_engine(core, |engine, core| engine.reserve(core, &job, asks_for_bias))?;
    }
    object(core, handle)?.readiness = Readiness::Ready;
    Ok(())
}

/// `SetOrgShape`. A `c_columns` of 0 stands for `n`.
#[call(asctwin_matmul_set_whole_shape, Mixed)]
pub fn set_whole_shape(core: &mut Core, handle: u32, shape: MatmulShape, kb: i32, c_columns: i32) -> Step {
    let MatmulShape { m, n, k: ka } = shape;
    for (name, value) in [("orgM", m), ("orgN", n), ("orgKa", ka), ("orgKb", kb), ("orgKc", c_columns)] {
        core.require_range("SetOrgShape", name, value, 0..=i32::MAX.into())?;
    }
    let this = object(core, handle)?;
    let c_columns = count(if c_columns == 0 { n } else { c_columns });
    let whole = Whole { m: count(m), n: count(n), ka: count(ka), kb: count(kb), c_columns };
    let (kind, changes) = (this.job.kind, std::mem::replace(&mut this.job.whole, whole) != whole);
    this.job.pass += 1;
    unsent::displace(core, handle, "SetOrgShape")?;
    kind.require_served(core, "SetOrgShape", "enableSetOrgShape", kind.switches.set_whole_shape || !changes)
}

/// `SetSingleShape` and `SetTail`. A length of -1 stays as it is.
#[call(asctwin_matmul_set_single_shape, Mixed)]
pub fn set_single_shape(core: &mut Core, handle: u32, api: &'static str, shape: MatmulShape) -> Step {
    let this = object(core, handle)?;
    let (kind, before) = (this.job.kind, this.job.single);
    let single = &mut this.job.single;
    for (length, new) in [(&mut single.m, shape.m), (&mut single.n, shape.n), (&mut single.k, shape.k)] {
        if new != -1 {
            *length = new;
        }
    }
    this.restart();
    let changes = this.job.single != before;
    unsent::note(core, handle, Setting::Shape, api, changes)?;
    kind.require_served(core, api, "enableSetTail", kind.switches.set_tail || !changes)
}

/// A tensor as the cube core can reach it.
fn reachable(core: &mut Core, api: &'static str, tensor: &Tensor, spaces: &[Space]) -> Step<Tensor> {
    if tensor.kind == TensorKind::Invalid {
        return Ok(Tensor { space: Space::Gm, ..*tensor });
    }
    core.require_space(api, "tensor", tensor, spaces)?;
    match tensor.space {
        Space::Ub => client::relay(core, api, tensor),
        _ => Ok(client::for_cube(core, tensor)),
    }
}

fn setter_of(side: Side) -> &'static str {
    ["SetTensorA", "SetTensorB"][side as usize]
}

#[call(asctwin_matmul_set_input, Mixed)]
pub fn set_input(core: &mut Core, handle: u32, side: MatmulSide, tensor: &Tensor, transposed: bool) -> Step {
    let api = setter_of(side);
    let kind = object(core, handle)?.job.kind;
    let matrix = if side == Side::A { kind.a } else { kind.b };
    core.require(!transposed || (side, matrix.dtype) != (Side::A, DType::I4), || {
        format!("`{api}` cannot transpose int4b_t")
    })?;
    core.require(transposed || side == Side::A || !kind.sparse, || "a sparse B must be transposed".to_owned())?;
    if transposed && !matrix.transposed {
        let message = || format!("`{api}` transposes a matrix whose `MatmulType` has an `ISTRANS` of false");
        core.require(matrix.dtype.bits() == 16, message)?;
        // The manual forbids it, but one of the vendor's samples does it with half, and passes.
        if let Some(finding) = core.report(Code::BadArgument.given(Evidence::ManualUnclear), message) {
            finding.help(
                "give the `MatmulType` an `ISTRANS` of true; the manual says that the result is wrong without it",
            );
        }
    } else if transposed != matrix.transposed && matrix.dtype.bits() != 16 {
        let message =
            || format!("`{api}` and the `MatmulType` disagree on whether this {} matrix is transposed", matrix.dtype);
        if let Some(finding) = core.report(Code::BadArgument.given(Evidence::ManualUnclear), message) {
            finding.help("give this call, `ISTRANS` and the tiling's `isTrans` the same value");
        }
    }
    let reached = reachable(core, api, tensor, &[Space::Gm, Space::Ub, Space::L1])?;
    let source = if tensor.space == Space::Gm { Source::Part(reached) } else { Source::Dense(reached) };
    set_source(core, handle, side, source, transposed)
}

/// `SetTensorA` or `SetTensorB` with the bits of a scalar.
#[call(asctwin_matmul_set_scalar_input, Mixed)]
pub fn set_scalar_input(core: &mut Core, handle: u32, side: MatmulSide, bits: u32) -> Step {
    let dtype = object(core, handle)?.job.kind.a.dtype;
    core.require(matches!(dtype, DType::F16 | DType::F32), || {
        format!("`SetTensor{side:?}` takes a scalar of half or float only, not {dtype}")
    })?;
    set_source(core, handle, side, Source::Scalar(bits), side == Side::B)
}

fn set_source(core: &mut Core, handle: u32, side: Side, source: Source, transposed: bool) -> Step {
    let this = object(core, handle)?;
    let changes = (this.job.sources[side as usize], this.job.transposed[side as usize]) != (Some(source), transposed);
    (this.job.sources[side as usize], this.job.transposed[side as usize]) = (Some(source), transposed);
    this.restart();
    unsent::note(core, handle, Setting::Input(side), setter_of(side), changes)
}

/// `SetBias`, or with no tensor `DisableBias`.
#[call(asctwin_matmul_set_bias, Mixed)]
pub fn set_bias(core: &mut Core, handle: u32, bias: Option<&Tensor>) -> Step {
    const API: &str = "SetBias";
    let this = object(core, handle)?;
    let before = this.job.bias.take();
    let Some(bias) = bias else { return Ok(()) };
    let (kind, is_allowed) = (this.job.kind, this.job.tiling.has_bias != 0 || this.readiness != Readiness::Ready);
    core.require(kind.takes_bias, || format!("`{API}` is called, but `enableSetBias` is false"))?;
    core.require(is_allowed, || {
        format!("`{API}` is called, but `isBias` of the tiling is 0: call `EnableBias(true)`")
    })?;
    core.require_dtype(
        API,
        bias.dtype,
        if kind.a.dtype.is_float() { &[DType::F32, DType::F16] } else { &[DType::I32] },
    )?;
    let bias = reachable(core, API, bias, &[Space::Gm, Space::Ub, Space::L1])?;
    object(core, handle)?.job.bias = Some(bias);
    unsent::note(core, handle, Setting::Bias, API, before != Some(bias))
}

#[call(asctwin_matmul_set_quant_scalar, Mixed)]
pub fn set_quant_scalar(core: &mut Core, handle: u32, word: u64) -> Step {
    set_quant(core, handle, "SetQuantScalar", Quant::Scalar(word))
}

#[call(asctwin_matmul_set_quant_vector, Mixed)]
pub fn set_quant_vector(core: &mut Core, handle: u32, words: &Tensor) -> Step {
    let words = reachable(core, "SetQuantVector", words, &[Space::Gm, Space::L1])?;
    set_quant(core, handle, "SetQuantVector", Quant::Vector(words))
}

fn set_quant(core: &mut Core, handle: u32, api: &'static str, quant: Quant) -> Step {
    let job = &mut object(core, handle)?.job;
    let (kind, changes) = (job.kind, job.quant.replace(quant) != Some(quant));
    unsent::note(core, handle, Setting::Quant, api, changes)?;
    kind.require_served(core, api, "enableQuantVector", kind.switches.set_quant)
}

#[call(asctwin_matmul_set_sparse_index, Mixed)]
pub fn set_sparse_index(core: &mut Core, handle: u32, index: &Tensor) -> Step {
    let this = object(core, handle)?;
    this.job.sparse_index = Some(*index);
    this.job.pass += 1;
    Ok(())
}

#[call(asctwin_matmul_set_hf32, Mixed)]
pub fn set_hf32(core: &mut Core, handle: u32, enabled: bool, mode: i32) -> Step {
    core.require_range("SetHF32", "transMode", mode, 0..=1)?;
    object(core, handle)?.job.hf32 = enabled.then_some(mode);
    if !enabled && core.has_memory(Space::L0C) {
        cube::set_hf32(core, false);
    }
    unsent::displace(core, handle, "SetHF32")
}

/// `SetUserDefInfo` if `is_info`, else `SetSelfDefineData`.
#[call(asctwin_matmul_set_user_word, Mixed)]
pub fn set_user_word(core: &mut Core, handle: u32, is_info: bool, word: u64) -> Step {
    let job = &mut object(core, handle)?.job;
    *(if is_info { &mut job.user_info } else { &mut job.user_data }) = word;
    job.pass += 1;
    let (kind, api) = (job.kind, if is_info { "SetUserDefInfo" } else { "SetSelfDefineData" });
    kind.require_served(core, api, "enableSetDefineData", kind.switches.set_user_data)?;
    if is_info { unsent::displace(core, handle, api) } else { Ok(()) }
}

#[call(asctwin_matmul_set_batch_counts, Mixed)]
pub fn set_batch_counts(core: &mut Core, handle: u32, a: i32, b: i32) -> Step {
    core.require_range("SetBatchNum", "batchA", a, 1..=i32::MAX.into())?;
    core.require_range("SetBatchNum", "batchB", b, 1..=i32::MAX.into())?;
    object(core, handle)?.batch_counts = [a as u32, b as u32];
    Ok(())
}

#[call(asctwin_matmul_set_workspace, Mixed)]
pub fn set_workspace(core: &mut Core, handle: u32, workspace: &Tensor) -> Step {
    object(core, handle)?.workspace = Some(*workspace);
    Ok(())
}
