//! `AscendQuant`, `AscendDequant` and `AscendAntiQuant`.
//!
//! A tensor of factors is described as a region that repeats them, one for each lane. So every call is lane-wise.

use asctwin_model::DType::{Bf16, F16, F32, I4, I8, I32, U64};
use asctwin_model::{
    Access, BLOCK_BYTES, DType, Dim, Instruction, Math, Operand, Pipe, REPEAT_BYTES, Region, Space, VectorRate, Work,
};
use asctwin_numeric::lanes::Second;
use asctwin_numeric::quantise::{Formula, QuantisationKernel};

use super::Scratch;
use super::sequence::Sequence;
use crate::isa::operands::check_apart;
use crate::isa::vector::element_of;
use crate::isa::vector::layout::{compute, require_alike};
use crate::{Core, Step, Tensor};

/// A scale or an offset.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    /// For a scalar, only its type counts.
    pub tensor: Tensor,
    pub scalar: u64,
    /// How many elements of the tensor are used.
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

/// The scratch space for the whole input at once, in bytes for each element.
pub fn scratch_per_element(formula: Formula, dst: DType) -> u32 {
    match formula {
        Formula::Quantise => 2,
        Formula::AntiQuantise if dst == F16 => 0,
        Formula::Dequantise | Formula::AntiQuantise => 4,
    }
}

pub fn quantise(core: &mut Core, call: &Quantisation, count: u32) -> Step {
    const API: &str = "AscendQuant";
    let Quantisation { dst, src, scale, offset, .. } = call;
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
    let shape = Shape { dst: dst.elements(count.into()), src: src.elements(count.into()), padding: Region::EMPTY };
    run(core, (API, Formula::Quantise), call, shape, repeated)
}

/// Of each of `rows` rows of `columns` elements, the first `scale.count`. With `may_fold`, one row can stand for many.
pub fn dequantise(core: &mut Core, call: &Quantisation, (rows, columns): (u32, u32), may_fold: bool) -> Step {
    const API: &str = "AscendDequant";
    let Quantisation { dst, src, scale, .. } = call;
    let (from, to) = (scale.tensor.dtype, dst.dtype);
    core.require(src.dtype == I32 && matches!((from, to), (U64, F16) | (F32 | Bf16, F32 | Bf16)), || {
        format!("`{API}` cannot make {to} with a scale of {from}: half takes uint64_t, the others float or bfloat16_t")
    })?;
    core.require_multiple(API, "n", columns, 8)?;
    core.require_range(API, "calCount", scale.count, 1..=columns.into())?;
    let used = to.bytes_of(scale.count.into());
    let folds = may_fold && rows == 1 && used.is_multiple_of(BLOCK_BYTES) && columns.is_multiple_of(scale.count);
    let (rows, columns) = if folds { (columns / scale.count, scale.count) } else { (rows, columns) };
    let dst_row = Dim::new(rows, to.bytes_of(columns.into()).next_multiple_of(BLOCK_BYTES));
    let shape = Shape {
        dst: dst.strided(used, &[dst_row]),
        src: src.strided(I32.bytes_of(scale.count.into()), &[Dim::new(rows, I32.bytes_of(columns.into()))]),
        padding: dst.advanced(used).strided(dst_row.stride - used, &[dst_row]),
    };
    // A scale of 64 bits is the float in its low half.
    let mut call = *call;
    call.scale.tensor.dtype = if from == U64 { F32 } else { from };
    (call.offset.is_tensor, call.offset.scalar) = (false, 0);
    let each = [Dim::new(scale.count, from.size()), Dim::new(rows, 0u32)];
    run(core, (API, Formula::Dequantise), &call, shape, |tensor| tensor.strided(tensor.dtype.size().into(), &each))
}

/// The source is `k` by n, or transposed n by `k`. Along `k` it is cut into groups, and each has a factor for each n.
pub fn anti_quantise(core: &mut Core, call: &Quantisation, k: u32, is_transposed: bool) -> Step {
    const API: &str = "AscendAntiQuant";
    let Quantisation { dst, src, scale, offset, .. } = call;
    core.require_dtype(API, src.dtype, &[I8, I4])?;
    core.require_dtype(API, dst.dtype, &[F16, Bf16])?;
    let count = elements_of(src);
    core.require_multiple(API, "the size of `src` in bytes", src.size, BLOCK_BYTES as u32)?;
    if is_transposed {
        core.require_multiple(API, "k", k, 256 / src.dtype.bits())?;
    }
    let n = u64::from(count.checked_div(k).unwrap_or_default());
    let groups = u64::from(scale.count).checked_div(n).unwrap_or_default();
    if scale.is_tensor {
        require_alike(core, API, dst, Some(&scale.tensor))?;
        core.require(count.is_multiple_of(k) && groups > 0 && u64::from(k).is_multiple_of(groups), || {
            format!("`{API}` cannot cut {count} elements with a `k` of {k} into groups for {} scales", scale.count)
        })?;
    }
    core.require(!offset.is_tensor || offset.count == scale.count, || {
        format!("`{API}` has {} offsets, but {} scales", offset.count, scale.count)
    })?;
    let (size, group) = (u64::from(dst.dtype.size()), Dim::new(u64::from(k) / groups.max(1), 0u32));
    let repeated = |tensor: &Tensor| match is_transposed {
        true => tensor.strided(size, &[group, Dim::new(n * groups, size)]),
        false => tensor.strided(n * size, &[group, Dim::new(groups, n * size)]),
    };
    let shape = Shape { dst: dst.elements(count.into()), src: src.elements(count.into()), padding: Region::EMPTY };
    run(core, (API, Formula::AntiQuantise), call, shape, repeated)
}

fn elements_of(tensor: &Tensor) -> u32 {
    (tensor.size.min(u32::MAX.into()) * 8 / u64::from(tensor.dtype.bits())) as u32
}

struct Shape {
    dst: Region,
    src: Region,
    /// The part of the destination that gets values which mean nothing.
    padding: Region,
}

fn run(
    core: &mut Core,
    (api, formula): (&'static str, Formula),
    call: &Quantisation,
    shape: Shape,
    repeated: impl Fn(&Tensor) -> Region,
) -> Step {
    let Quantisation { dst, src, scale, offset, .. } = call;
    if !core.has_pipe(Pipe::V) || shape.src.is_empty() {
        return Ok(());
    }
    let factors = [("scale", scale), ("offset", offset)];
    let regions = factors.map(|(_, factor)| if factor.is_tensor { repeated(&factor.tensor) } else { Region::EMPTY });
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    core.require_space(api, "src", src, &[Space::Ub])?;
    let mut operands = vec![dst.write("dst", shape.dst), src.read("src", shape.src)];
    for ((name, factor), region) in factors.iter().zip(&regions).filter(|((_, factor), _)| factor.is_tensor) {
        core.require(scale.is_tensor, || format!("`{api}` takes a tensor of offsets only with a tensor of scales"))?;
        require_alike(core, api, &scale.tensor, Some(&factor.tensor))?;
        core.require_space(api, name, &factor.tensor, &[Space::Ub])?;
        operands.push(factor.tensor.read(name, region.clone()));
    }
    let count = operands[0].region.bytes() / u64::from(dst.dtype.size());
    let scratch = call.scratch.operand(core, count.saturating_mul(scratch_per_element(formula, dst.dtype).into()));
    if operands[0].region.bounds().end <= core.memory.size_of(Space::Ub) {
        operands.iter().for_each(|operand| check_apart(core, api, &scratch, operand));
        if formula == Formula::AntiQuantise {
            check_apart(core, api, &operands[0], &operands[1]);
        }
    }
    let padding = dst.operand("dst", Access::Spoil, shape.padding);
    operands.extend([scratch, padding].into_iter().filter(|operand: &Operand| !operand.region.is_empty()));

    let element = element_of(scale.tensor.dtype);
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
    let (to, from, overflow) = (element_of(dst.dtype), element_of(src.dtype), core.overflow());
    let kernel = QuantisationKernel { formula, dst: to, src: from, factors: element, overflow };
    let math = if dst.dtype.is_float() { Math::Lane(&exact) } else { Math::Opaque };
    Sequence::FENCED.issue(core, &instruction.with_math(math), |memory| {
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
