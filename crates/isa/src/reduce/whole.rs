//! `ReduceSum`, `ReduceMax` and `ReduceMin` of a whole tensor.

use asctwin_arch::{Pipe, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Memory, Register, Step, Tensor, call};
use asctwin_model::{Flow, Instruction, MaskedLanes, Math, Operand, Region, Stage};
use asctwin_numeric::reduce::{Fold, Format};

use super::groups::{ReduceOutput, extreme_of, push_extreme};
use super::rounds::Rounds;
use super::{Champion, for_each_repeat, format_of, math_of};
use crate::reduce::VectorResults;
use crate::vector::lanes::{Lanes, MaskForm, VectorMask, VectorStrides, require_normal_mode};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct WholeReduction {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub work: Tensor,
    pub mask: VectorMask,
    pub src_repeat_stride: i32,
    pub fold: Fold,
    pub with_index: bool,
    /// Repeats are added one after another in a register, and not in a tree in `work`.
    pub accumulates: bool,
}

#[call(asctwin_reduce_whole, Vector)]
pub fn reduce_whole(core: &mut Core, call: &WholeReduction) -> Step {
    let (api, WholeReduction { dst, src, work, fold, .. }) = (call.api.get(), *call);
    core.require_space(api, "dst", &dst, &[Space::Ub])?;
    core.require_space(api, "src", &src, &[Space::Ub])?;
    let format = format_of(core, api, src.dtype)?;
    core.require_range(api, "srcRepStride", call.src_repeat_stride, 0..=65535)?;
    core.require_range(api, "repeatTime", call.mask.repeats, 0..=i32::MAX.into())?;
    let Some((lanes, rounds)) = plan(core, call)? else { return Ok(()) };
    let from = lanes.masked(&src, VectorStrides { block: 1, repeat: call.src_repeat_stride as u16 });
    let output = if call.with_index { ReduceOutput::ValueIndex } else { ReduceOutput::Value };
    let work_elements = rounds.as_ref().map_or(0, Rounds::work_elements);
    let ends_in_scalar_store = rounds.as_ref().is_none_or(Rounds::ends_in_scalar_store);
    let result = dst.elements(1 + u64::from(call.with_index));
    let alignment = if ends_in_scalar_store { format.size() as u32 } else { result.bytes() as u32 };
    let operands = [
        dst.write("dst", result).aligned_to(alignment),
        src.read("src", Region::masked(from)),
        work.spoiled("sharedTmpBuffer", work.elements(work_elements)),
    ];
    let operands = if work_elements == 0 { &operands[..2] } else { &operands };
    // Automatic synchronisation takes the whole call for vector work, and leaves no order inside it to tell.
    let is_one_stage = core.launch().auto_sync || rounds.as_ref().is_some_and(Rounds::is_direct);
    let first = if rounds.as_ref().is_some_and(Rounds::starts_in_dst) { &operands[..2] } else { &operands[1..] };
    let stages = if is_one_stage { Vec::new() } else { stages(first, operands, ends_in_scalar_store) };
    let later_rounds = if call.accumulates { 0 } else { (2 * lanes.repeats).div_ceil(lanes.per_repeat) };
    let instruction = Instruction::vector(api, operands, (lanes.repeats + later_rounds).into(), VectorRate::Reduction)
        .with_flow(Flow::Mixed)
        .with_math(if call.with_index { Math::Opaque } else { math_of(fold) });
    let found = core.issue_at_once(&Instruction { stages: &stages, ..instruction }, |memory| {
        let mut out = memory.borrow_buffer();
        let (value, place) = match fold {
            Fold::Sum if call.accumulates => (running_sum(memory, &from, format), 0),
            Fold::Sum => (tree_sum(memory, &from, format), 0),
            _ => find_extreme(memory, &from, format, fold).0.unwrap_or_default(),
        };
        let (repeat, lane) = (place / lanes.per_repeat, place % lanes.per_repeat);
        // The index counts elements from the start of the source, gaps between repeats included.
        push_extreme(format, output, value, repeat * (from.repeat_stride / format.size() as u32) + lane, &mut out);
        operands[2..].iter().for_each(|work| memory.spoil(work));
        memory.store(&operands[0], &out);
        memory.return_buffer(out);
        (value, repeat, lane)
    });
    match rounds {
        None => record_sum(core, api, format, found.map(|(sum, ..)| sum), &operands[0]),
        Some(_) if fold == Fold::Sum => core.leave_unspecified(Register::Sum, api),
        Some(rounds) => {
            let last = found.map(|(value, repeat, lane)| (value, rounds.last_index(repeat, lane)));
            Champion(last).record(core, api, format, &operands[0]);
        }
    }
    if ends_in_scalar_store {
        core.handoff(Pipe::V, Pipe::S);
        core.handoff(Pipe::S, Pipe::V);
        core.handoff(Pipe::S, Pipe::Mte3);
    }
    Ok(())
}

/// Leaves the mask as the call does. Gives `None` if there is nothing to do, and no rounds for a call that accumulates.
fn plan(core: &mut Core, call: &WholeReduction) -> Step<Option<(Lanes, Option<Rounds>)>> {
    let (api, mask, dtype) = (call.api.get(), &call.mask, call.src.dtype);
    if mask.form != MaskForm::Register && mask.bits() == 0 {
        return Ok(None);
    }
    if !call.accumulates {
        require_normal_mode(core, api)?;
    }
    let lanes = if mask.form == MaskForm::Count && !call.accumulates {
        let lanes = Lanes::split(core, api, mask.low, dtype)?;
        core.leave_mask(lanes.last_mask);
        lanes
    } else {
        Lanes::resolve(core, api, mask, dtype)?
    };
    if lanes.is_empty() {
        return Ok(None);
    }
    let rounds = (!call.accumulates).then(|| Rounds::of(call, &lanes));
    if let Some(mask) = rounds.as_ref().and_then(Rounds::last_mask) {
        core.leave_mask(mask);
    }
    Ok(Some((lanes, rounds)))
}

/// The first round touches the operands `first`. The result is stored when all earlier vector work is complete.
fn stages(first: &[Operand], operands: &[Operand], ends_in_scalar_store: bool) -> Vec<Stage> {
    let last = if ends_in_scalar_store { Pipe::S } else { Pipe::V };
    let written = operands.iter().filter(|operand| operand.access.writes()).cloned().collect();
    vec![Stage::Work(Pipe::V, first.to_vec()), Stage::Edge { from: Pipe::V, to: last }, Stage::Work(last, written)]
}

/// There is no `sum` if the instruction did not run.
fn record_sum(core: &mut Core, api: &'static str, format: Format, sum: Option<f32>, source: &Operand) {
    core.part::<VectorResults>().sum = sum.map_or(0, |sum| format.bits(sum));
    core.fill_register(Register::Sum, api, sum.and(Some(source)));
}

/// `vcadd` in its accumulating mode, which writes only the register.
#[call(asctwin_accumulate, Vector)]
pub fn accumulate(core: &mut Core, src: &Tensor, mask: &VectorMask, strides: VectorStrides) -> Step {
    let api = "vcadd";
    let format = format_of(core, api, src.dtype)?;
    let lanes = Lanes::resolve(core, api, mask, src.dtype)?;
    let from = lanes.masked(src, strides);
    let operands = [src.write("dst", Region::EMPTY), src.read("src", Region::masked(from))];
    let instruction = Instruction::vector(api, &operands, lanes.repeats.into(), VectorRate::Reduction);
    let sum = core.issue_at_once(&instruction, |memory| running_sum(memory, &from, format));
    record_sum(core, api, format, sum, &operands[1]);
    Ok(())
}

fn for_each_sum(memory: &Memory, from: &MaskedLanes, format: Format, mut visit: impl FnMut(f32)) {
    for_each_repeat(memory, from, format, 0.0, |_, _, values| {
        visit(Fold::Sum.groups(format, values, format.lanes())[0]);
    });
}

fn running_sum(memory: &Memory, from: &MaskedLanes, format: Format) -> f32 {
    let mut total = 0.0;
    for_each_sum(memory, from, format, |sum| total = format.round(total + sum));
    total
}

fn tree_sum(memory: &Memory, from: &MaskedLanes, format: Format) -> f32 {
    let mut sums = Vec::new();
    for_each_sum(memory, from, format, |sum| sums.push(sum));
    Fold::Sum.all(format, sums)
}

/// Its index counts the lanes of all repeats.
fn find_extreme(memory: &Memory, from: &MaskedLanes, format: Format, fold: Fold) -> Champion {
    let mut champion = Champion::default();
    for_each_repeat(memory, from, format, fold.identity(), |repeat, mask, values| {
        if champion.0.is_some_and(|(best, _)| !fold.any_beats(best, values)) {
            return;
        }
        let (value, lane) = extreme_of(fold, values, mask);
        champion.challenge(fold, value, repeat * format.lanes() as u32 + lane);
    });
    champion
}
