//! `AscendQuant`, `AscendDequant` and `AscendAntiQuant`.
//!
//! A tensor of factors is described as a region that repeats them, one for each lane. So every call is lane-wise.

mod anti;

use asctwin_arch::DType::{Bf16, F16, F32, I8, I32, U64};
use asctwin_arch::{BLOCK_BYTES, REPEAT_BYTES, Space, VectorRate};
use asctwin_isa::operands::check_apart;
use asctwin_isa::sequence::Inner::{self, Barrier, Body, Piece, Vector};
use asctwin_isa::sequence::{SCRATCH, Sequence};
use asctwin_isa::vector::layout::{compute, require_alike};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Access, Dim, Instruction, Math, Operand, Region, Work};
use asctwin_numeric::element::Element;
use asctwin_numeric::lanes::Second;
use asctwin_numeric::quantise::{Formula, QuantisationKernel};

pub use self::anti::anti_quantise;
use super::{Need, Scratch};

/// A scale or an offset.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    /// For a scalar, only its type counts.
    pub tensor: Tensor,
    pub scalar: u64,
    /// How many elements of the tensor are used; 0 if the call does not say.
    pub count: u32,
    pub is_tensor: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Quantisation {
    pub dst: Tensor,
    pub src: Tensor,
    pub scale: Factor,
    pub offset: Factor,
    pub scratch: Scratch,
}

/// `AscendQuantConfig`. A field of 0 is not given.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct QuantConstants {
    pub count: u32,
    pub scales: u32,
    pub offsets: u32,
    pub scratch_bytes: u32,
}

impl QuantConstants {
    /// The call and the count with these constants in the place of arguments. They count only in pairs.
    fn applied_to(&self, core: &mut Core, mut call: Quantisation, count: u32) -> Step<(Quantisation, u32)> {
        let per_row = if call.scale.is_tensor { self.scales } else { self.count };
        let room = call.scratch.size(core);
        core.require(per_row == 0 || u64::from(self.scratch_bytes.min(per_row.saturating_mul(2))) <= room, || {
            format!(
                "`workLocalSize` of `AscendQuant` is {}, but the scratch space has {room} bytes",
                self.scratch_bytes
            )
        })?;
        if !call.scale.is_tensor {
            return Ok((call, if self.count.min(self.scratch_bytes) > 0 { self.count } else { count }));
        }
        if self.count.min(self.scales) > 0 {
            call.scale.count = self.scales;
            call.offset.count = if self.offsets > 0 { self.offsets } else { self.scales };
            return Ok((call, self.count));
        }
        core.require(self.scales.min(self.scratch_bytes) == 0 || self.scales == call.scale.count, || {
            format!("`scaleCount` of `AscendQuant` is {}, but {} in its `config`", call.scale.count, self.scales)
        })?;
        Ok((call, count))
    }
}

#[call(asctwin_quantise, Vector)]
pub fn quantise(core: &mut Core, call: &Quantisation, constants: &QuantConstants, count: u32) -> Step {
    const API: &str = "AscendQuant";
    let (call, count) = &constants.applied_to(core, *call, count)?;
    let (Quantisation { dst, src, scale, offset, .. }, count) = (call, *count);
    core.require_dtype(API, src.dtype, &[F16, F32])?;
    core.require_dtype(API, dst.dtype, &[I8])?;
    if scale.is_tensor {
        require_alike(core, API, src, Some(&scale.tensor))?;
        core.require_range(API, "scaleCount", scale.count, 1..=elements_of(&scale.tensor).into())?;
        core.require_multiple(API, "scaleCount", scale.count, 32)?;
        core.require_multiple(API, "calCount", count, scale.count)?;
    }
    core.require(!offset.is_tensor || offset.count == scale.count, || {
        format!("`offsetCount` of `{API}` is {}, but must equal `scaleCount`, {}", offset.count, scale.count)
    })?;
    let repeated = |tensor: &Tensor| {
        tensor.strided(tensor.dtype.bytes_of(scale.count.into()), &[Dim::new(count / scale.count.max(1), 0u32)])
    };
    let row = u64::from(if scale.is_tensor { scale.count } else { count });
    let stated = u64::from(constants.scratch_bytes);
    let at_once =
        row.min(if stated > 0 && count == constants.count { stated } else { call.scratch.size(core) } / 64 * 32);
    let mut first = vec![Piece("src", 0, src.dtype.bytes_of(at_once)), Piece(SCRATCH, 0, 2 * at_once)];
    // Factors of float are turned into half where they lie.
    let narrowed =
        [("scale", scale), ("offset", offset)].into_iter().filter(|(_, factor)| factor.is_tensor && src.dtype == F32);
    let spoilt: Vec<_> = narrowed
        .map(|(name, factor)| factor.tensor.spoiled(name, Region::at(factor.tensor.address, 2 * row)))
        .collect();
    if spoilt.len() == 1 {
        first.clear();
    }
    first.push(Vector(if spoilt.is_empty() { &["scale"] } else { &["scale", "offset"] }));
    let need = Need::first(2 * BLOCK_BYTES, 2 * at_once);
    let plan = Plan { dst: dst.elements(count.into()), src: src.elements(count.into()), spoilt, need, first };
    run(core, (API, Formula::Quantise), call, plan, repeated)
}

/// The first `count` elements, in rows as long as the tensor of scales.
#[call(asctwin_dequantise_first, Vector)]
pub fn dequantise_first(core: &mut Core, call: &Quantisation, count: u32, may_fold: bool) -> Step {
    let Quantisation { dst, src, scale, .. } = *call;
    core.require_range("AscendDequant", "calCount", count, 1..=elements_of(&src).into())?;
    core.require_range("AscendDequant", "the size of `deqScale`", scale.count, 1..=elements_of(&src).into())?;
    let (rows, rest) = (count / scale.count, count % scale.count);
    dequantise(core, call, rows, scale.count, may_fold)?;
    if rest == 0 {
        return Ok(());
    }
    let pitch = dst.dtype.bytes_of(scale.count.into()).next_multiple_of(BLOCK_BYTES);
    let (dst, src) = (dst.advanced(pitch * u64::from(rows)), src.advanced(I32.bytes_of((count - rest).into())));
    dequantise_rows(core, &Quantisation { dst, src, scale: Factor { count: rest, ..scale }, ..*call }, 1, rest)
}

/// Of each of `rows` rows of `columns` elements, the first `scale.count`. With `may_fold`, one row can stand for many.
#[call(asctwin_dequantise, Vector)]
pub fn dequantise(core: &mut Core, call: &Quantisation, rows: u32, columns: u32, may_fold: bool) -> Step {
    const API: &str = "AscendDequant";
    let Quantisation { dst, src, scale, .. } = call;
    let (from, to) = (scale.tensor.dtype, dst.dtype);
    core.require(src.dtype == I32 && matches!((from, to), (U64, F16) | (F32 | Bf16, F32 | Bf16)), || {
        format!("`{API}` cannot make {to} with a scale of {from}: half takes uint64_t, the others float or bfloat16_t")
    })?;
    core.require_multiple(API, "n", columns, 8)?;
    core.require_range(API, "calCount", scale.count, 1..=columns.into())?;
    let fills_blocks = to.bytes_of(scale.count.into()).is_multiple_of(BLOCK_BYTES);
    match may_fold && rows == 1 && fills_blocks && columns.is_multiple_of(scale.count) {
        true => dequantise_rows(core, call, columns / scale.count, scale.count),
        false => dequantise_rows(core, call, rows, columns),
    }
}

/// The work space holds the scales as floats, and as many rows as fit.
fn dequantise_rows(core: &mut Core, call: &Quantisation, rows: u32, columns: u32) -> Step {
    let Quantisation { dst, src, scale, .. } = call;
    let (from, to) = (scale.tensor.dtype, dst.dtype);
    let (used, whole) = (to.bytes_of(scale.count.into()), to.bytes_of(columns.into()));
    let dst_row = Dim::new(rows, whole.next_multiple_of(BLOCK_BYTES));
    let (scales, row) = (F32.bytes_of(scale.count.into()).next_multiple_of(BLOCK_BYTES), I32.bytes_of(columns.into()));
    let at_once = (call.scratch.size(core).saturating_sub(scales) / row).min(rows.into());
    let plan = Plan {
        dst: dst.strided(used, &[dst_row]),
        src: src.strided(I32.bytes_of(scale.count.into()), &[Dim::new(rows, row)]),
        spoilt: vec![dst.spoiled("dst", dst.advanced(used).strided(whole - used, &[dst_row]))],
        need: Need::first(scales + row, scales + at_once * row),
        first: vec![Vector(&["scale"]), Piece(SCRATCH, 0, scales)],
    };
    // A scale of 64 bits is the float in its low half.
    let mut call = *call;
    call.scale.tensor.dtype = if from == U64 { F32 } else { from };
    (call.offset.is_tensor, call.offset.scalar) = (false, 0);
    let each = [Dim::new(scale.count, from.size()), Dim::new(rows, 0u32)];
    run(core, ("AscendDequant", Formula::Dequantise), &call, plan, |tensor| {
        tensor.strided(tensor.dtype.size().into(), &each)
    })
}

fn elements_of(tensor: &Tensor) -> u32 {
    (tensor.size.min(u32::MAX.into()) * 8 / u64::from(tensor.dtype.bits())) as u32
}

struct Plan {
    dst: Region,
    src: Region,
    /// What gets values that mean nothing, beside the work space.
    spoilt: Vec<Operand>,
    need: Need,
    /// The steps before the first barrier.
    first: Vec<Inner<'static>>,
}

fn run(
    core: &mut Core,
    (api, formula): (&'static str, Formula),
    call: &Quantisation,
    plan: Plan,
    repeated: impl Fn(&Tensor) -> Region,
) -> Step {
    let Quantisation { dst, src, scale, offset, .. } = call;
    if plan.src.is_empty() {
        return Ok(());
    }
    let factors = [("scale", scale), ("offset", offset)];
    let regions = factors.map(|(_, factor)| if factor.is_tensor { repeated(&factor.tensor) } else { Region::EMPTY });
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    core.require_space(api, "src", src, &[Space::Ub])?;
    let mut operands = vec![dst.write("dst", plan.dst), src.read("src", plan.src)];
    for ((name, factor), region) in factors.iter().zip(&regions).filter(|((_, factor), _)| factor.is_tensor) {
        core.require(scale.is_tensor, || format!("`{api}` takes a tensor of offsets only with a tensor of scales"))?;
        require_alike(core, api, &scale.tensor, Some(&factor.tensor))?;
        core.require_space(api, name, &factor.tensor, &[Space::Ub])?;
        operands.push(factor.tensor.read(name, region.clone()));
    }
    let count = operands[0].region.bytes() / u64::from(dst.dtype.size());
    // A shape that leaves UB is reported as that, and would take long to compare.
    let fits = operands[0].region.bounds().end <= core.memory.size_of(Space::Ub);
    let scratch = call.scratch.claim(core, api, plan.need, if fits { &operands } else { &[] });
    if fits && formula == Formula::AntiQuantise {
        check_apart(core, api, &operands[0], &operands[1]);
    }
    operands.extend(plan.spoilt.into_iter().chain([scratch]).filter(|operand| !operand.region.is_empty()));
    let steps = [&plan.first[..], &[Barrier, Body, Barrier]].concat();

    let element = scale.tensor.dtype;
    let exact = |values: &[f64]| {
        let mut given = values[1..].iter().copied();
        let [scale, offset] = [scale, offset].map(|factor| match factor.is_tensor {
            true => given.next().unwrap_or_default(),
            false => element.scalar(factor.scalar),
        });
        if formula == Formula::AntiQuantise { (values[0] + offset) * scale } else { values[0] * scale + offset }
    };
    let widest = if src.dtype.size() == 4 || dst.dtype == Bf16 { F32 } else { F16 };
    let work = Work::VectorSequence { repeats: widest.bytes_of(count).div_ceil(REPEAT_BYTES), instructions: 3 };
    let instruction = Instruction { work, ..Instruction::vector(api, &operands, 0, VectorRate::Full) };
    let (to, from, overflow) = (dst.dtype, src.dtype, core.overflow());
    let kernel = QuantisationKernel { formula, dst: to, src: from, factors: element, overflow };
    let math = if dst.dtype.is_float() { Math::Lane(&exact) } else { Math::Opaque };
    Sequence::of(&steps).issue(core, &instruction.with_math(math), |memory| {
        let sources = [&operands[1].region, &regions[0], &regions[1]];
        compute(memory, (&operands[0].region, Access::Write), sources, &mut |dst, [src, scales, offsets]| {
            let second = |factor: &Factor, bytes| match factor.is_tensor {
                true => Second::Elements(bytes),
                false => Second::Scalar(factor.scalar),
            };
            kernel.run(dst, src, second(scale, scales), second(offset, offsets));
        });
    });
    Ok(())
}
