//! The element functions: mathematics and activations.

use asctwin_model::DType::{Bf16, F16, F32, I16, I32, U16};
use asctwin_model::{
    Access, BLOCK_BYTES, Code, DType, Instruction, Math, Operand, Pipe, REPEAT_BYTES, Region, Space, VectorRate, Work,
};
use asctwin_numeric::functions::{Function, FunctionKernel};
use asctwin_numeric::lanes::Second;

use super::Scratch;
use super::sequence::Sequence;
use crate::isa::operands::check_apart;
use crate::isa::vector::element_of;
use crate::isa::vector::layout::{compute, require_alike};
use crate::{ApiName, Core, Step, Tensor};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FunctionCall {
    pub api: ApiName,
    pub function: Function,
    pub reuses_source: bool,
    /// See `Function`.
    pub parameter: f32,
    pub count: u32,
    /// The bits of the argument that is not a tensor.
    pub scalar: u64,
    pub scratch: Scratch,
}

struct Facts {
    /// The scratch space for the whole input at once, in multiples of the input: for half, and for float.
    copies: [u32; 2],
    /// About how many vector instructions of one cycle a repeat the device's sequence is worth.
    instructions: u32,
}

fn facts(function: Function) -> Facts {
    use Function::*;
    let (half, float, instructions) = match function {
        Acos | Asin => (6, 2, 45),
        Acosh => (2, 1, 8),
        Asinh => (3, 3, 20),
        Atan => (12, 5, 70),
        Atanh => (4, 1, 9),
        Axpy => (4, 1, 2),
        Ceil | Trunc => (2, 1, 1),
        ClampMax | ClampMin => (1, 1, 2),
        Cos | Sin => (8, 3, 35),
        Cosh => (6, 2, 9),
        Digamma => (8, 7, 150),
        Erf => (8, 3, 25),
        Erfc => (16, 7, 40),
        Exp => (8, 3, 2),
        FasterGelu => (3, 3, 6),
        FasterGeluV2 => (3, 3, 15),
        Floor => (2, 0, 1),
        Fmod => (6, 0, 6),
        Frac => (4, 0, 2),
        GeGLU => (4, 0, 10),
        Gelu => (3, 3, 16),
        Lgamma => (13, 8, 120),
        Log => (0, 0, 2),
        Log10 => (0, 0, 3),
        Log2 => (2, 0, 3),
        Power => (14, 5, 40),
        ReGlu => (6, 0, 2),
        Round => (2, 1, 1),
        Sigmoid => (1, 1, 7),
        Sign => (3, 3, 6),
        Silu | Swish => (0, 0, 6),
        Sinh => (4, 1, 9),
        SwiGLU => (6, 0, 7),
        Tan => (10, 4, 35),
        Tanh => (4, 1, 9),
        Xor => (1, 1, 4),
    };
    Facts { copies: [half, float], instructions }
}

/// Whether `isReuseSource` makes the function work in its source, which is then spoilt.
fn works_in_source(function: Function, element_size: u32) -> bool {
    use Function::*;
    element_size == 4 && matches!(function, Cos | Digamma | Exp | Lgamma | Sin)
}

/// The most scratch space that a call uses, in multiples of its input. The least is as many repeats.
pub fn scratch_copies(function: Function, element_size: u32, reuses_source: bool) -> u32 {
    let copies = facts(function).copies[usize::from(element_size >= 4)];
    copies - u32::from(reuses_source && works_in_source(function, element_size))
}

/// An argument that is `None` is the call's scalar, or one that the function does not have.
pub fn apply(core: &mut Core, call: &FunctionCall, dst: &Tensor, arguments: [Option<&Tensor>; 2]) -> Step {
    if !core.has_pipe(Pipe::V) || call.count == 0 {
        return Ok(());
    }
    let (api, function, count) = (call.api.get(), call.function, u64::from(call.count));
    let dtype = arguments[0].unwrap_or(dst).dtype;
    require_types(core, call, dst.dtype, arguments)?;
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    let access = if function == Function::Axpy { Access::Update } else { Access::Write };
    let mut operands = vec![dst.operand("dst", access, dst.elements(count))];
    let names = if arguments.iter().all(Option::is_some) { ["src0", "src1"] } else { ["src"; 2] };
    for (name, source) in names.into_iter().zip(arguments).filter_map(|(name, source)| Some((name, source?))) {
        core.require_space(api, name, source, &[Space::Ub])?;
        operands.push(source.read(name, source.elements(count)));
    }
    operands[1..].iter().for_each(|source| check_overlap(core, call, &operands[0], source));
    let spoilt = spoilt_operands(core, call, dtype, &operands);
    operands.extend(spoilt);

    let (src, overflow) = (element_of(dtype), core.overflow());
    let exact = |values: &[f64]| {
        let (old, values) = values.split_at(access.reads().into());
        let mut values = values.iter().copied();
        let [a, b] = arguments.map(|tensor| tensor.and_then(|_| values.next()).unwrap_or(src.scalar(call.scalar)));
        function.exact(a, b, old.first().copied().unwrap_or_default(), call.parameter)
    };
    let instruction =
        Instruction { work: work(call, dtype), ..Instruction::vector(api, &operands, 0, VectorRate::Full) };
    let kernel = FunctionKernel { function, parameter: call.parameter, dst: element_of(dst.dtype), src, overflow };
    let math = if dtype.is_float() { Math::Lane(&exact) } else { Math::Opaque };
    Sequence::FENCED.issue(core, &instruction.with_math(math), |memory| {
        let [a, b] = arguments.map(|tensor| tensor.map_or(Region::EMPTY, |tensor| tensor.elements(count)));
        compute(memory, (&operands[0].region, access), [&a, &b], &mut |dst, sources| {
            let argument =
                |bytes| if <[u8]>::is_empty(bytes) { Second::Scalar(call.scalar) } else { Second::Elements(bytes) };
            kernel.run(dst, sources.map(argument));
        });
    });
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

/// Most pages forbid a call in place, yet the vendor's own operators make such calls, so that is only a warning.
fn check_overlap(core: &mut Core, call: &FunctionCall, dst: &Operand, source: &Operand) {
    use Function::*;
    let api = call.api.get();
    match call.function {
        // These keep their first steps in the destination, and read the source again.
        Silu | Swish => check_apart(core, api, dst, source),
        _ if dst.region != source.region => check_apart(core, api, dst, source),
        FasterGelu | FasterGeluV2 | Gelu | Round | Trunc => {}
        _ => {
            let message =
                || format!("`dst` and `{}` of `{api}` are the same, which it does not promise to support", source.name);
            if let Some(finding) = core.warning(Code::BadArgument, message) {
                finding.help("write the result to another buffer");
            }
        }
    }
}

fn spoilt_operands(core: &mut Core, call: &FunctionCall, dtype: DType, operands: &[Operand]) -> Vec<Operand> {
    use Function::*;
    let (api, function) = (call.api.get(), call.function);
    let copies = u64::from(scratch_copies(function, dtype.size(), call.reuses_source));
    // A float is rounded by one instruction, though the host's functions ask for space.
    let copies = if dtype == F32 && matches!(function, Ceil | Round | Trunc) { 0 } else { copies };
    let input = dtype.bytes_of(call.count.into()).next_multiple_of(BLOCK_BYTES);
    let scratch = call.scratch.operand(core, copies * input);
    let promised = if matches!(function, ClampMax | ClampMin) { BLOCK_BYTES } else { input.min(REPEAT_BYTES) };
    call.scratch.check_size(core, api, copies * BLOCK_BYTES, copies * promised);
    operands.iter().for_each(|operand| check_apart(core, api, &scratch, operand));

    let mut spoilt = Vec::from_iter((copies > 0).then_some(scratch));
    if let [dst, source] = operands
        && call.reuses_source
        && works_in_source(function, dtype.size())
        && !source.region.bounds().overlaps(dst.region.bounds())
    {
        spoilt.push(Operand { access: Access::Spoil, ..source.clone() });
    }
    if matches!(function, Digamma | Lgamma | Power | Sign) {
        spoilt.push(core.scratch_of_select(F32));
    }
    spoilt
}

/// Half goes through float, with a cast each way, wherever it takes more scratch space than float does.
fn work(call: &FunctionCall, dtype: DType) -> Work {
    let Facts { copies: [half, float], instructions } = facts(call.function);
    let is_widened = dtype.size() == 2 && half > float;
    let bytes = (if is_widened { F32 } else { dtype }).bytes_of(call.count.into());
    let series = if call.function == Function::Exp { 3 * call.parameter as u32 } else { 0 };
    Work::VectorSequence {
        repeats: bytes.div_ceil(REPEAT_BYTES),
        instructions: instructions + series + if is_widened { 2 } else { 0 },
    }
}
