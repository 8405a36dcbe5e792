//! Unary, binary, scalar and fused arithmetic, logic and shifts: the one instruction behind every declared lane operation.

use asctwin_arch::{DType, LaneDeclaration, LaneFlow, LaneForm, LaneOp, VectorRate};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Flow, Instruction, Link, Math, MemoryView, Operand};
use asctwin_numeric::element::Element;
use asctwin_numeric::lanes::{self, Kernel, Second};

use super::absorbing::link_unabsorbed;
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
    let (api, src, declared) = (call.api.get(), src0.dtype, op.declaration());
    let (form, is_bitwise) = (declared.form, declared.flow == LaneFlow::Bits);
    require_types(core, api, op, dst.dtype, src)?;
    require_alike(core, api, src0, src1)?;
    if form == LaneForm::Shift {
        core.require_range(api, "scalarValue", src.scalar(scalar) as i64, 0..=src.bits().into())?;
    }
    let sources = [src0, src1.unwrap_or(src0)];
    let sources = &sources[..if src1.is_some() { 2 } else { 1 }];
    let Some(layout) = Layout::of(core, call, (dst, usage(declared, dst.dtype, src)), sources)? else { return Ok(()) };

    let exact = |values: &[f64]| {
        let (old, sources) = values.split_at((form == LaneForm::Fused).into());
        let b = sources.get(1).copied().unwrap_or_else(|| src.scalar(scalar));
        lanes::exact(op, sources[0], b, old.first().copied().unwrap_or_default())
    };
    let is_followed = dst.dtype.is_float() && !layout.is_serial;
    let unabsorbed = |memory: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let cell_bits = if is_bitwise { 1 } else { dst.dtype.bits().into() };
        link_unabsorbed(layout.operands(), src.scalar(scalar) == 0.0, cell_bits, memory, visit);
    };
    let flow = match declared.flow {
        _ if declared.zero_absorbs && !src.is_float() => Flow::Links(&unabsorbed),
        LaneFlow::Bits => Flow::Bitwise,
        LaneFlow::Lanes => Flow::Lanewise,
    };
    let instruction = Instruction::vector(api, layout.operands(), layout.repeats(), rate(declared, layout.operands()))
        .with_flow(flow)
        .with_math(if is_followed { Math::Lane(&exact) } else { Math::Opaque });
    let is_estimate = declared.is_estimate && !core.options.exact_estimates;
    let instruction = Instruction { picks_extreme: declared.picks_extreme, is_estimate, ..instruction };
    let kernel =
        Kernel { op, dst: dst.dtype, src, overflow: core.overflow(), exact_reciprocals: core.options.exact_estimates };
    let (walk, has_src1) = (layout.walk(), src1.is_some());
    let instruction = Instruction { takes_scalar: !has_src1 && form != LaneForm::Unary, ..instruction };
    core.issue(&instruction, move |memory, operands| {
        walk.compute(memory, operands, |dst, [a, b]| {
            kernel.run(dst, a, if has_src1 { Second::Elements(b) } else { Second::Scalar(scalar) });
        });
    });
    Ok(())
}

#[inline]
fn require_types(core: &mut Core, api: &str, op: LaneOp, dst: DType, src: DType) -> Step {
    let types = core.chip.arch.types.of_lanes(op);
    core.require_dtype(api, src, types.sources)?;
    core.require(types.gives(src, dst), || format!("`{api}` cannot make {dst} from {src}"))
}

#[inline]
fn usage(declared: &LaneDeclaration, dst: DType, src: DType) -> Destination {
    match declared.form {
        LaneForm::Fused => Destination::Updated,
        _ if dst == src && declared.forwards.contains(&dst) => Destination::Forwarded,
        _ => Destination::Written,
    }
}

#[inline]
fn rate(declared: &LaneDeclaration, operands: &[Operand]) -> VectorRate {
    let are_apart = |[dst, a, b]: [u64; 3]| dst != a && dst != b && a != b;
    match (declared.form, declared.rate, operands) {
        // The unit reads two places in a cycle.
        (LaneForm::Fused, VectorRate::Full, [dst, a, b]) if are_apart([dst.address, a.address, b.address]) => {
            VectorRate::Half
        }
        _ => declared.rate,
    }
}
