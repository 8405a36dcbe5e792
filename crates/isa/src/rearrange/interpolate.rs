//! `BilinearInterpolation`: gathered blocks, weighted and added up.

use asctwin_arch::{BLOCK_BYTES, BLOCKS_PER_REPEAT, DType, Pipe, REPEAT_BYTES, Space, VectorRate};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Flow, Instruction, MaskedLanes, Region, Span, Stage, Work};
use asctwin_numeric::reduce::Format;
use half::f16;

use super::gather::{addresses, footprint};
use crate::operands::{VECTOR_BARRIER, require_ub};
use crate::vector::lanes::{Lanes, VectorMask, VectorStrides};

const API: &str = "BilinearInterpolation";
const LANES_PER_BLOCK: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Interpolation {
    pub dst: Tensor,
    pub src: Tensor,
    pub offsets: Tensor,
    pub weights: Tensor,
    pub work: Tensor,
    /// Its repeats are the results.
    pub mask: VectorMask,
    /// How many repeats add up to one result.
    pub terms: u8,
    pub weight_per_block: bool,
    pub dst_block_stride: u16,
    /// In elements.
    pub dst_result_stride: u16,
}

#[call(asctwin_interpolate, Vector)]
pub fn interpolate(core: &mut Core, call: &Interpolation) -> Step {
    let Interpolation { dst, src, offsets, weights, work, .. } = call;
    require_ub(core, API, &[("dst", dst), ("src0", src), ("src0Offset", offsets), ("src1", weights)])?;
    core.require_dtype(API, src.dtype, core.chip.arch.types.interpolate)?;
    core.require_dtype(API, offsets.dtype, &[DType::U32])?;
    core.require_range(API, "hRepeat", call.terms, 1..=255)?;
    core.require_range(API, "vRepeat", call.mask.repeats, 1..=255)?;
    core.require_range(API, "vROffset", call.dst_result_stride, 128..=65534)?;
    core.require_multiple(API, "vROffset", call.dst_result_stride, LANES_PER_BLOCK as u32)?;
    require_narrow_fields(core, call)?;
    core.set_mask_counter(false);
    let lanes = Lanes::resolve(core, API, &call.mask, src.dtype)?;
    let strides = VectorStrides { block: call.dst_block_stride, repeat: call.dst_result_stride / 16 };
    let to: MaskedLanes = lanes.masked(dst, strides);
    let repeats = u64::from(lanes.repeats) * u64::from(call.terms);
    let table = offsets.read("src0Offset", offsets.elements(repeats * BLOCKS_PER_REPEAT));
    let starts = addresses(core, API, src, 0, &table, BLOCK_BYTES)?;
    let blocks_per_weight = if call.weight_per_block { 1 } else { BLOCKS_PER_REPEAT as usize };
    let operands = [
        dst.write("dst", Region::masked(to)),
        src.read("src0", footprint(&starts, BLOCK_BYTES)),
        table,
        weights.read("src1", weights.elements(repeats * BLOCKS_PER_REPEAT / blocks_per_weight as u64)),
        work.spoiled("sharedTmpBuffer", Region::at(work.address, (repeats + spread_repeats(weights)) * REPEAT_BYTES)),
    ];
    let instruction = Instruction::vector(API, &operands, repeats, VectorRate::Full).with_flow(Flow::Mixed);
    let first_step = operands[1..].to_vec();
    let stages = [
        Stage::Work(Pipe::V, first_step),
        VECTOR_BARRIER,
        Stage::Work(Pipe::V, vec![operands[0].clone(), operands[4].clone()]),
    ];
    let work = Work::VectorSequence { repeats, instructions: 4 };
    core.issue_at_once(&Instruction { work, stages: &stages, ..instruction }, |memory| {
        let half_at = |address: u64| bytemuck::pod_read_unaligned::<f16>(memory.slice(Space::Ub, Span::at(address, 2)));
        let mut out = Vec::new();
        for result in 0..lanes.repeats {
            for lane in (0..128).filter(|lane| lanes.mask_of(result) >> lane & 1 == 1) {
                let term = |term: usize| {
                    let block = (result as usize * usize::from(call.terms) + term) * 8 + lane / LANES_PER_BLOCK;
                    half_at(u64::from(starts[block]) + (lane % LANES_PER_BLOCK * 2) as u64)
                        * half_at(weights.address + (block / blocks_per_weight * 2) as u64)
                };
                // The last step adds 0, which turns -0 into +0.
                let sum = (1..call.terms.into()).fold(term(0), |sum, index| sum + term(index)) + f16::ZERO;
                Format::Half.push(sum.to_f32(), &mut out);
            }
        }
        memory.spoil(&operands[4]);
        memory.store(&operands[0], &out);
    });
    Ok(())
}

/// All of `src1` is spread over the work space, a block for each weight, however few are used.
fn spread_repeats(weights: &Tensor) -> u64 {
    weights.size / 2 / BLOCKS_PER_REPEAT % 256
}

/// The device passes these on in fields of 8 bits.
fn require_narrow_fields(core: &mut Core, call: &Interpolation) -> Step {
    let repeats = u64::from(call.terms) * call.mask.repeats as u64;
    core.require_range(API, "hRepeat * vRepeat", repeats, 1..=255)?;
    if call.mask.repeats > 1 {
        core.require_range(API, "hRepeat", call.terms, 1..=31)?;
        core.require_range(API, "vROffset", call.dst_result_stride, 128..=255 * 16)?;
    }
    let needed = if call.weight_per_block { repeats * BLOCKS_PER_REPEAT } else { repeats };
    let (size, spread) = (call.weights.size / 2, spread_repeats(&call.weights) * BLOCKS_PER_REPEAT);
    core.require(spread >= needed, || {
        format!("`{API}` needs {needed} weights, but of the {size} in `src1` the device takes only {spread}: whole groups of 8, modulo 256 groups")
    })
}
