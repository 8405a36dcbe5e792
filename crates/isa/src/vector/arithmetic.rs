//! Unary, binary, scalar and fused arithmetic, logic and shifts.

use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::DType::{F16, F32, I8, I16, I32, U8, U16, U32};
use asctwin_model::{DType, Flow, Instruction, Link, Math, MemoryView, Operand, VectorRate};
use asctwin_numeric::lanes::{Kernel, LaneOp, Second};

use super::absorbing::link_unabsorbed;
use super::element_of;
use super::layout::{Destination, Layout, VectorCall, require_alike};

/// The second source is `src1`, or without one the bits in `scalar`.
#[call(asctwin_arithmetic, Vector)]
#[inline]
pub fn arithmetic(
    core: &mut Core,
    call: &VectorCall,
    op: LaneOp,
    dst: &Tensor,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: u64,
) -> Step {
    let op = match op {
        LaneOp::Reciprocal if core.options.exact_estimates => LaneOp::ExactReciprocal,
        LaneOp::Rsqrt if core.options.exact_estimates => LaneOp::ExactRsqrt,
        op => op,
    };
    let (api, src) = (call.api.get(), element_of(src0.dtype));
    require_types(core, api, op, dst.dtype, src0.dtype)?;
    require_alike(core, api, src0, src1)?;
    if op.is_shift() {
        core.require_range(api, "scalarValue", src.scalar(scalar) as i64, 0..=src0.dtype.bits().into())?;
    }
    let sources = [src0, src1.unwrap_or(src0)];
    let sources = &sources[..if src1.is_some() { 2 } else { 1 }];
    let Some(layout) = Layout::of(core, call, (dst, usage(op, dst.dtype, src0.dtype)), sources)? else { return Ok(()) };

    let exact = |values: &[f64]| {
        let (old, sources) = values.split_at(op.reads_destination().into());
        let b = sources.get(1).copied().unwrap_or_else(|| src.scalar(scalar));
        op.exact(sources[0], b, old.first().copied().unwrap_or_default())
    };
    let is_followed = dst.dtype.is_float() && !layout.is_serial;
    let unabsorbed = |memory: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let cell_bits = if op.is_bitwise() { 1 } else { dst.dtype.bits().into() };
        link_unabsorbed(layout.operands(), src.scalar(scalar) == 0.0, cell_bits, memory, visit);
    };
    let flow = match op {
        LaneOp::And | LaneOp::Mul if !src0.dtype.is_float() => Flow::Links(&unabsorbed),
        _ if op.is_bitwise() => Flow::Bitwise,
        _ => Flow::Lanewise,
    };
    let instruction = Instruction::vector(api, layout.operands(), layout.repeats(), rate(op, layout.operands()))
        .with_flow(flow)
        .with_math(if is_followed { Math::Lane(&exact) } else { Math::Opaque });
    let instruction = Instruction { picks_extreme: matches!(op, LaneOp::Max | LaneOp::Min), ..instruction };
    let kernel = Kernel { op, dst: element_of(dst.dtype), src, overflow: core.overflow() };
    core.issue(&Instruction { takes_scalar: src1.is_none() && !op.is_unary(), ..instruction }, |memory| {
        layout.compute(memory, |dst, [a, b]| {
            kernel.run(dst, a, if src1.is_some() { Second::Elements(b) } else { Second::Scalar(scalar) });
        });
    });
    Ok(())
}

#[inline]
fn require_types(core: &mut Core, api: &str, op: LaneOp, dst: DType, src: DType) -> Step {
    use LaneOp::*;
    let sources: &[DType] = match op {
        Add | Sub | Mul | Max | Min => &[F32, F16, I32, I16],
        Relu => &[F32, F16, I32],
        AddRelu | SubRelu => &[F32, F16, I16],
        Not | And | Or => &[I16, U16],
        ShiftLeft | ShiftRight | ShiftRightRounded => &[I32, U32, I16, U16],
        _ => &[F32, F16],
    };
    core.require_dtype(api, src, sources)?;
    let converts = matches!(
        (op, src, dst),
        (MulAddDst, F16, F32)
            | (Mul, F16, I8 | U8)
            | (AddRelu | SubRelu, F32, F16)
            | (AddRelu | SubRelu, F16 | I16, I8)
    );
    core.require(dst == src || converts, || format!("`{api}` cannot make {dst} from {src}"))
}

#[inline]
fn usage(op: LaneOp, dst: DType, src: DType) -> Destination {
    use LaneOp::*;
    match op {
        Add | Sub | Mul | Max | Min | AddRelu | SubRelu if dst == src && dst != I16 => Destination::Forwarded,
        _ if op.reads_destination() => Destination::Updated,
        _ => Destination::Written,
    }
}

#[inline]
fn rate(op: LaneOp, operands: &[Operand]) -> VectorRate {
    match (op, operands) {
        (LaneOp::Exp | LaneOp::Ln | LaneOp::Sqrt | LaneOp::Div, _) => VectorRate::Transcendental,
        // The unit reads two places in a cycle.
        (_, [dst, a, b]) if op.reads_destination() => {
            let are_apart = dst.address != a.address && dst.address != b.address && a.address != b.address;
            if are_apart { VectorRate::Half } else { VectorRate::Full }
        }
        _ => VectorRate::Full,
    }
}
