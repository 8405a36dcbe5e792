//! One result for each pair, block or repeat.

use asctwin_arch::{BLOCK_BYTES, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Memory, Step, Tensor, call};
use asctwin_model::{Flow, Instruction, Link, MaskedLanes, MemoryView, Operand, Region, Span};
use asctwin_numeric::reduce::{Fold, Format, MOST_LANES, position};

use super::{Champion, for_each_repeat, format_of, math_of};
use crate::vector::lanes::{Lanes, MaskForm, VectorMask, VectorStrides, prefix_mask, repeat_region};
use crate::vector::overlap::check_carried;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReduceGroup {
    Pair,
    Block,
    Repeat,
}

/// What the extreme of a repeat gives, in the order of `ReduceOrder`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReduceOutput {
    ValueIndex,
    IndexValue,
    Value,
    Index,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GroupReduction {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub mask: VectorMask,
    /// In the results of one repeat.
    pub dst_repeat_stride: i32,
    pub src_block_stride: i32,
    pub src_repeat_stride: i32,
    pub fold: Fold,
    pub group: ReduceGroup,
    pub output: ReduceOutput,
}

#[call(asctwin_reduce_groups, Vector)]
pub fn reduce_groups(core: &mut Core, call: &GroupReduction) -> Step {
    let (api, GroupReduction { dst, src, fold, .. }) = (call.api.get(), *call);
    let format = check(core, call)?;
    let lanes = Lanes::resolve(core, api, &call.mask, src.dtype)?;
    if lanes.is_empty() {
        return Ok(());
    }
    let size = format.size();
    let (width, rate) = match call.group {
        ReduceGroup::Pair => (2, VectorRate::Full),
        ReduceGroup::Block if format == Format::Float => (8, VectorRate::Full),
        ReduceGroup::Block => (16, VectorRate::Reduction),
        ReduceGroup::Repeat => (format.lanes(), VectorRate::Reduction),
    };
    let finds_index = call.group == ReduceGroup::Repeat && fold != Fold::Sum;
    let output = if finds_index { call.output } else { ReduceOutput::Value };
    let result_bytes = match output {
        ReduceOutput::ValueIndex | ReduceOutput::IndexValue => 2 * size,
        ReduceOutput::Value => size,
        ReduceOutput::Index => 4,
    };
    let repeat_bytes = (format.lanes() / width * result_bytes) as u32;
    let strides = VectorStrides { block: call.src_block_stride as u16, repeat: call.src_repeat_stride as u16 };
    let from = lanes.masked(&src, strides);
    let to = MaskedLanes {
        start: dst.address,
        lane_bytes: result_bytes as u8,
        block_stride: BLOCK_BYTES as u32,
        repeat_stride: call.dst_repeat_stride as u32 * repeat_bytes,
        repeats: lanes.repeats,
        mask: live_groups(lanes.mask, width),
        last_mask: live_groups(lanes.last_mask, width),
    };
    check_carried(core, api, &to, &from);
    let operands = [
        dst.write("dst", Region::masked(to)).aligned_to(repeat_bytes.min(BLOCK_BYTES as u32)),
        src.read("src", Region::masked(from)),
    ];
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| link_groups(&to, &from, width, visit);
    let instruction = Instruction::vector(api, &operands, lanes.repeats.into(), rate).with_flow(Flow::Links(&links));
    let instruction = if output == ReduceOutput::Value { instruction.with_math(math_of(fold)) } else { instruction };
    let op = move |memory: &mut Memory, operands: &[Operand]| {
        let mut champion = Champion::default();
        let mut out = memory.borrow_buffer();
        for_each_repeat(memory, &from, format, fold.identity(), |repeat, mask, values| {
            if finds_index {
                let (value, index) = extreme_of(fold, values, mask);
                champion.challenge(fold, value, repeat * lanes.per_repeat + index);
                return push_extreme(format, output, value, index, &mut out);
            }
            let live = to.mask_of(repeat);
            for (group, &result) in fold.groups(format, values, width).iter().enumerate() {
                if live >> group & 1 == 1 {
                    format.push(result, &mut out);
                }
            }
        });
        memory.store(&operands[0], &out);
        memory.return_buffer(out);
        champion
    };
    if finds_index {
        let champion = core.issue_at_once(&instruction, |memory| op(memory, &operands));
        champion.unwrap_or_default().record(core, api, format, &operands[0]);
    } else {
        core.issue(&instruction, move |memory, operands| _ = op(memory, operands));
    }
    Ok(())
}

fn check(core: &mut Core, call: &GroupReduction) -> Step<Format> {
    let api = call.api.get();
    core.require_space(api, "dst", &call.dst, &[Space::Ub])?;
    core.require_space(api, "src", &call.src, &[Space::Ub])?;
    let format = format_of(core, api, call.src.dtype)?;
    core.require(call.dst.dtype == call.src.dtype, || format!("`dst` and `src` of `{api}` must have the same type"))?;
    if call.mask.form != MaskForm::Count && !core.registers.mask_counter() {
        core.require_range(api, "repeatTime", call.mask.repeats, 0..=255)?;
    }
    core.require_range(api, "dstRepStride", call.dst_repeat_stride, 0..=65535)?;
    core.require_range(api, "srcBlkStride", call.src_block_stride, 0..=65535)?;
    core.require_range(api, "srcRepStride", call.src_repeat_stride, 0..=65535)?;
    Ok(format)
}

/// A bit for each group with an enabled lane. The others write no result.
fn live_groups(mask: u128, width: usize) -> u128 {
    if mask & mask.wrapping_add(1) == 0 {
        return prefix_mask(mask.count_ones().div_ceil(width as u32).into());
    }
    let is_live = |group: &usize| mask >> (group * width) & prefix_mask(width as u64) != 0;
    (0..MOST_LANES / width).filter(is_live).fold(0, |live, group| live | 1 << group)
}

/// The extreme of one repeat, and the first lane that holds it.
pub(super) fn extreme_of(fold: Fold, values: &[f32], mask: u128) -> (f32, u32) {
    let mut copy = [0.0; MOST_LANES];
    let copy = &mut copy[..values.len()];
    copy.copy_from_slice(values);
    let extreme = fold.groups(Format::Float, copy, values.len())[0];
    (extreme, position(values, mask, extreme))
}

/// Beside a value, an index has that value's width.
pub(super) fn push_extreme(format: Format, output: ReduceOutput, value: f32, index: u32, out: &mut Vec<u8>) {
    let (value, index) = (format.bits(value).to_le_bytes(), index.to_le_bytes());
    let (value, narrow_index) = (&value[..format.size()], &index[..format.size()]);
    let parts = match output {
        ReduceOutput::ValueIndex => [value, narrow_index],
        ReduceOutput::IndexValue => [narrow_index, value],
        ReduceOutput::Value => [value, &[]],
        ReduceOutput::Index => [&index[..], &[]],
    };
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

fn link_groups(to: &MaskedLanes, from: &MaskedLanes, width: usize, visit: &mut dyn FnMut(Link)) {
    // Under a stride of 0 the last repeat overwrites the others.
    let overwritten = if to.repeat_stride == 0 && to.mask == to.last_mask { to.repeats - 1 } else { 0 };
    for repeat in overwritten..to.repeats {
        let results = to.start + u64::from(repeat) * u64::from(to.repeat_stride);
        for group in 0..MOST_LANES / width {
            let lanes = prefix_mask(width as u64) << (group * width);
            let part = MaskedLanes { mask: from.mask & lanes, last_mask: from.last_mask & lanes, ..*from };
            let sources = repeat_region(&part, repeat);
            if !sources.is_empty() {
                let result = Span::at(results + group as u64 * u64::from(to.lane_bytes), to.lane_bytes.into());
                visit(Link::mix((1, sources), (0, Region::Span(result))));
            }
        }
    }
}
