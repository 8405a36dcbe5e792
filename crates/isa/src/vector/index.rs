//! `CreateVecIndex`. The scalar unit stores the first lanes, and the vector unit makes the others by adding to them.

use asctwin_arch::DType::F16;
use asctwin_arch::{BLOCK_BYTES, DType, Pipe, Rounding, Space, VectorRate};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Instruction, Operand, Stage};
use asctwin_numeric::element::Element;
use asctwin_numeric::rounding::round_to_half;

use super::lanes::{Lanes, MaskForm, prefix_mask, require_normal_mode};
use super::layout::{VectorCall, compute};
use super::runs::Runs;
use crate::operands::VECTOR_BARRIER;

/// How the lanes are made, in their order.
#[derive(Clone, Copy)]
struct Steps {
    /// The lanes that the scalar unit stores. The first addition makes as many again.
    stored: u64,
    /// The lanes of a last addition that no barrier follows.
    unfenced: u64,
    /// The mask of the last addition, if there is any.
    mask: Option<u128>,
}

/// Each lane gets `first` plus its place.
#[call(asctwin_create_index, Vector)]
pub fn create_index(core: &mut Core, call: &VectorCall, dst: &Tensor, first: u64) -> Step {
    let api = call.api.get();
    core.require_dtype(api, dst.dtype, core.chip.arch.types.create_index)?;
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    let per_block = BLOCK_BYTES / u64::from(dst.dtype.size());
    let (lanes, steps) = plan(core, call, dst, per_block)?;
    if lanes.is_empty() {
        return Ok(());
    }
    if let Some(mask) = steps.mask {
        require_normal_mode(core, api)?;
        core.leave_mask(mask);
    }
    let strides = if call.mask.form == MaskForm::Count { lanes.dense(dst.dtype) } else { call.strides[0] };
    core.require(strides.block != 0 || lanes.mask_of(0) <= prefix_mask(per_block), || {
        format!("`dstBlkStride` of `{api}` is 0, which is undefined for more than one block")
    })?;
    let operands = [dst.write("dst", lanes.region(dst, strides))];
    let fits = operands[0].region.bounds().end <= core.memory.size_of(Space::Ub);
    let stages = if fits { steps.stages(&operands[0], lanes.count()) } else { Vec::new() };
    let instruction = Instruction::vector(api, &operands, lanes.repeats.into(), VectorRate::Full);
    let (element, overflow) = (dst.dtype, core.overflow());
    let first = element.scalar(first);
    let direct = if call.mask.form == MaskForm::Bits { lanes.per_repeat.into() } else { per_block };
    core.issue_at_once(&Instruction { stages: &stages, ..instruction }, |memory| {
        compute(memory, (&operands[0].region, operands[0].access), [], &mut |out, []| {
            if element.is_float() {
                let mut values = floats(element, first as f32, &lanes, direct as usize);
                element.write_floats(&mut values, out, Rounding::Rint, overflow);
            } else {
                element.write_integers_of(&Vec::from_iter(lanes.indices()), out, |lane| first as i64 + lane as i64);
            }
        });
    });
    Ok(())
}

fn plan(core: &mut Core, call: &VectorCall, dst: &Tensor, per_block: u64) -> Step<(Lanes, Steps)> {
    let (api, mask, repeats) = (call.api.get(), call.mask, call.mask.repeats.max(0) as u32);
    let per_repeat = u64::from(Lanes::per_repeat(dst.dtype));
    let last_of = |count: u64, step: u64| prefix_mask((count - 1) % step + 1);
    let in_one_repeat = |count: u64| (count > per_block).then(|| last_of(count, per_block));
    let fenced = |stored, mask| Steps { stored, unfenced: 0, mask };
    Ok(match mask.form {
        MaskForm::Count => {
            let lanes = Lanes::split(core, api, mask.low, dst.dtype)?;
            let steps = match mask.low {
                count if count <= per_repeat => fenced(per_block, in_one_repeat(count)),
                count => {
                    Steps { stored: per_block, unfenced: count % per_repeat, mask: Some(last_of(count, per_repeat)) }
                }
            };
            (lanes, steps)
        }
        MaskForm::Number => {
            // Below a block the device adds to what lies before `dst`, and past a repeat it goes on writing.
            if mask.low != 0 {
                core.require_range(api, "mask", mask.low, per_block.into()..=per_repeat.into())?;
            }
            let lanes = Lanes::repeated(prefix_mask(mask.low), repeats, dst.dtype);
            (lanes, fenced(per_block, if repeats > 1 { Some(lanes.mask) } else { in_one_repeat(mask.low) }))
        }
        MaskForm::Bits | MaskForm::Register => {
            let lanes = Lanes::repeated(mask.bits(), repeats, dst.dtype);
            (lanes, fenced(lanes.mask.count_ones().into(), (repeats > 1).then_some(mask.bits())))
        }
    })
}

impl Steps {
    fn stages(self, dst: &Operand, count: u64) -> Vec<Stage> {
        let mut rest = Runs::of(&dst.region);
        let mut part = |pipe, lanes| {
            Stage::Work(pipe, vec![Operand { region: rest.next_part(dst.dtype.bytes_of(lanes)), ..dst.clone() }])
        };
        let mut stages = vec![part(Pipe::S, self.stored), Stage::Edge { from: Pipe::S, to: Pipe::V }];
        if self.mask.is_some() {
            let middle = (count - self.unfenced).saturating_sub(2 * self.stored);
            stages.extend([part(Pipe::V, self.stored), VECTOR_BARRIER, part(Pipe::V, middle), VECTOR_BARRIER]);
            stages.push(part(Pipe::V, self.unfenced));
        }
        stages
    }
}

/// Every addition rounds. The first `direct` lanes are worked out from `first`, and the others from earlier lanes.
fn floats(element: DType, first: f32, lanes: &Lanes, direct: usize) -> Vec<f32> {
    let per_repeat = lanes.per_repeat as usize;
    let mut all: Vec<f32> = Vec::new();
    for lane in 0..per_repeat * lanes.repeats as usize {
        let step = if lane < per_repeat { direct } else { per_repeat };
        let value = if lane < direct { first + lane as f32 } else { all[lane - step] + step as f32 };
        all.push(if element == F16 { round_to_half(value) } else { value });
    }
    lanes.indices().map(|lane| all[lane as usize]).collect()
}
