//! The element functions: mathematics and activations.

mod outline;

use asctwin_arch::DType::{Bf16, F16, F32, I16, I32, U16};
use asctwin_arch::{DType, REPEAT_BYTES, Space, VectorRate};
use asctwin_isa::operands::{check_apart, read_ahead};
use asctwin_isa::sequence::Sequence;
use asctwin_isa::vector::layout::{compute, require_alike};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Access, Code, Evidence, Instruction, Math, Operand, Region, Work};
use asctwin_numeric::element::Element;
use asctwin_numeric::functions::{Function, FunctionKernel, LARGEST_ANGLE};
use asctwin_numeric::lanes::Second;

use self::outline::Form;
use super::Scratch;
use super::sizes::can_work_in_source;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FunctionCall {
    pub api: ApiName,
    pub function: Function,
    pub reuses_source: bool,
    /// `highPrecision` and `highPerformance`.
    pub is_precise: bool,
    pub is_fast: bool,
    /// See `Function`.
    pub parameter: f32,
    pub count: u32,
    /// The bits of the argument that is not a tensor.
    pub scalar: u64,
    pub scratch: Scratch,
}

impl FunctionCall {
    fn form(&self, dst: DType, arguments: [Option<&Tensor>; 2]) -> Form {
        use Function::*;
        let (function, dtype) = (self.function, arguments[0].map_or(dst, |first| first.dtype));
        let is_one_step = match function {
            ClampMax | ClampMin | Log => true,
            Axpy | Floor | Round => dtype == F32,
            Exp => self.parameter == 0.0,
            _ => false,
        };
        let keeps_type = match function {
            FasterGelu | FasterGeluV2 | Gelu => !self.is_precise,
            _ => is_one_step || matches!(function, Log10 | Sigmoid | Sign | Silu | Swish | Xor),
        };
        Form {
            function,
            dtype,
            dst,
            is_widened: dtype.size() == 2 && !keeps_type,
            works_in_source: self.reuses_source && !is_one_step && can_work_in_source(function, dtype.size()),
            is_one_step,
            tensors: arguments.map(|argument| argument.is_some()),
        }
    }
}

/// An argument that is `None` is the call's scalar, or one that the function does not have.
fn apply(core: &mut Core, call: &FunctionCall, dst: &Tensor, arguments: [Option<&Tensor>; 2]) -> Step {
    if call.count == 0 {
        return Ok(());
    }
    let (api, function, count) = (call.api.get(), call.function, u64::from(call.count));
    let form = call.form(dst.dtype, arguments);
    let dtype = form.dtype;
    require_types(core, call, dst.dtype, arguments)?;
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    let access = if function == Function::Axpy { Access::Update } else { Access::Write };
    let mut operands = vec![dst.operand("dst", access, dst.elements(count))];
    let names = match form.tensors {
        [true, true] => ["src0", "src1"],
        [true, false] => ["src", ""],
        _ => ["", "src"],
    };
    for (index, source) in arguments.into_iter().enumerate().filter_map(|(index, source)| Some((index, source?))) {
        core.require_space(api, names[index], source, &[Space::Ub])?;
        let source = source.read(names[index], source.elements(count));
        check_overlap(core, call, &form, &operands[0], (index, &source));
        operands.push(source);
    }
    if dtype == F32 && matches!(function, Function::Sin | Function::Cos | Function::Tan) {
        check_angles(core, api, &operands[1]);
    }
    let size = call.scratch.size(core);
    let parts = form.parts(count, arguments[0].map_or(0, |first| first.size / u64::from(dtype.size())));
    let work_space = call.scratch.claim(core, api, form.need(&parts, size, count), &operands);
    if form.works_in_source && operands[0].region != operands[1].region {
        operands.push(Operand { access: Access::Spoil, ..operands[1].clone() });
    }
    if function == Function::Digamma {
        // It goes on to a multiple of 8 elements.
        let (written, end) = (dtype.bytes_of(count), dtype.bytes_of(count.next_multiple_of(8)).min(dst.size));
        operands.push(dst.spoiled("dst", Region::at(dst.address + written, end.saturating_sub(written))));
    }
    operands.push(work_space);
    operands.retain(|operand| !operand.region.is_empty());

    let (src, overflow) = (dtype, core.overflow());
    let exact = |values: &[f64]| {
        let (old, values) = values.split_at(access.reads().into());
        let mut values = values.iter().copied();
        let [a, b] = arguments.map(|tensor| tensor.and_then(|_| values.next()).unwrap_or(src.scalar(call.scalar)));
        function.exact(a, b, old.first().copied().unwrap_or_default(), call.parameter)
    };
    let instruction =
        Instruction { work: work(call, &form), ..Instruction::vector(api, &operands, 0, VectorRate::Full) };
    let kernel = FunctionKernel {
        function,
        parameter: call.parameter,
        dst: dst.dtype,
        src,
        overflow,
        steps_in_half: form.working_type() == F16,
        estimates: call.is_fast,
    };
    let math = if dtype.is_float() { Math::Lane(&exact) } else { Math::Opaque };
    Sequence::of(&form.steps(names, &parts, size, count)).issue(core, &instruction.with_math(math), |memory| {
        let [a, b] = arguments.map(|tensor| tensor.map_or(Region::EMPTY, |tensor| tensor.elements(count)));
        compute(memory, (&operands[0].region, access), [&a, &b], &mut |dst, sources| {
            let argument =
                |bytes| if <[u8]>::is_empty(bytes) { Second::Scalar(call.scalar) } else { Second::Elements(bytes) };
            kernel.run(dst, sources.map(argument));
        });
    });
    if matches!(function, Function::Digamma | Function::Lgamma | Function::Power | Function::Sign) {
        core.leave_unspecified(Register::Compare, api);
    }
    Ok(())
}

fn require_types(core: &mut Core, call: &FunctionCall, dst: DType, arguments: [Option<&Tensor>; 2]) -> Step {
    let supported: &[DType] = match call.function {
        Function::Xor => &[I16, U16],
        Function::Power => &[F16, F32, I32],
        Function::ReGlu => &[F16, Bf16, F32],
        _ => &[F16, F32],
    };
    let api = call.api.get();
    core.require_dtype(api, dst, supported)?;
    arguments[0].map_or(Ok(()), |first| require_alike(core, api, first, arguments[1]))?;
    arguments.into_iter().flatten().try_for_each(|source| {
        let widens = (call.function, source.dtype, dst) == (Function::Axpy, F16, F32) && arguments[0].is_some();
        core.require(source.dtype == dst || widens, || format!("`{api}` cannot make {dst} from {}", source.dtype))
    })
}

/// Most pages forbid a call in place, yet the vendor's own operators make such calls. It is reported where it fails.
fn check_overlap(core: &mut Core, call: &FunctionCall, form: &Form, dst: &Operand, (index, source): (usize, &Operand)) {
    let api = call.api.get();
    if dst.region != source.region {
        return check_apart(core, api, dst, source);
    }
    // A power of floats looks at the sign of its base last, and so takes a negative one for positive.
    let loses_a_sign = (form.function, form.dtype, index) == (Function::Power, F32, 0)
        && (form.tensors[1] || f32::from_bits(call.scalar as u32) % 2.0 != 0.0)
        && find_float(core, source, |base| base < 0.0).is_some();
    if loses_a_sign || !form.works_in_place(index) {
        let name = source.name;
        let message = || {
            format!(
                "`dst` and `{name}` of `{api}` are the same, but it reads `{name}` again after it has written `dst`"
            )
        };
        if let Some(finding) = core.error(Code::BadArgument, message) {
            finding.help("write the result to another buffer");
        }
    }
}

fn find_float(core: &mut Core, source: &Operand, is_wanted: impl Fn(f32) -> bool) -> Option<f32> {
    let bytes = read_ahead(core, &source.region);
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).find(|&value| is_wanted(value))
}

/// Only a warning, since the lane may be padding that reaches no result.
fn check_angles(core: &mut Core, api: &str, source: &Operand) {
    let Some(angle) = find_float(core, source, |angle| angle.is_finite() && angle.abs() > LARGEST_ANGLE) else {
        return;
    };
    let message = || format!("`src` of `{api}` holds {angle:e}, but must be from -{LARGEST_ANGLE} to {LARGEST_ANGLE}");
    if let Some(finding) = core.report(Code::BadArgument.given(Evidence::MayBeUnused), message) {
        finding.help("further out the device's results lose their digits; take whole turns off the angle first");
    }
}

/// Widening takes a cast each way.
fn work(call: &FunctionCall, form: &Form) -> Work {
    let series = if call.function == Function::Exp { 3 * call.parameter as u32 } else { 0 };
    Work::VectorSequence {
        repeats: form.working_type().bytes_of(call.count.into()).div_ceil(REPEAT_BYTES),
        instructions: outline::instructions(call.function) + series + if form.is_widened { 2 } else { 0 },
    }
}

#[call(asctwin_function, Vector)]
pub fn function(core: &mut Core, call: &FunctionCall, dst: &Tensor, a: Option<&Tensor>, b: Option<&Tensor>) -> Step {
    apply(core, &FunctionCall { is_fast: call.is_fast && !core.options.exact_estimates, ..*call }, dst, [a, b])
}
