//! `Fill`, once called `InitConstValue`.

use asctwin_arch::{DType, Mover, Space};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Dim, Flow, Instruction, Math};

use super::{FRACTAL_BYTES, ROW_BYTES};
use crate::routes::pipe_between;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CubeFill {
    pub dst: Tensor,
    pub repeats: u16,
    /// In blocks of 32 bytes in L1, and in fractals in L0.
    pub blocks: u16,
    pub gap: u16,
    /// The bits of one element.
    pub value: u32,
}

#[call(asctwin_cube_fill, Cube)]
pub fn fill(core: &mut Core, api: &'static str, args: &CubeFill) -> Step {
    let dst = &args.dst;
    core.require_space(api, "dst", dst, &[Space::L1, Space::L0A, Space::L0B])?;
    core.require_dtype(api, dst.dtype, core.chip.arch.types.fill_matrix)?;
    for (name, value) in [("repeatTimes", args.repeats), ("blockNum", args.blocks), ("dstGap", args.gap)] {
        core.require_range(api, name, value, 0..=32767)?;
    }
    if args.repeats == 0 || args.blocks == 0 {
        return Ok(());
    }
    let pipe = pipe_between(core, api, dst, dst, &[Mover::Constant])?;
    let unit = if dst.space == Space::L1 { ROW_BYTES } else { FRACTAL_BYTES };
    let run = u64::from(args.blocks) * unit;
    let operands = [dst.write("dst", dst.strided(run, &[Dim::new(args.repeats, run + u64::from(args.gap) * unit)]))];
    let word = repeated(args.value, dst.dtype);
    let instruction = Instruction::copy(api, pipe, &operands).with_flow(Flow::Mixed).with_math(Math::Opaque);
    core.issue(&instruction, move |memory, operands| {
        operands[0].region.for_each_run(|run| memory.slice_mut(operands[0].space, run).as_chunks_mut().0.fill(word));
    });
    Ok(())
}

/// Four bytes of copies of one element.
pub(super) fn repeated(element: u32, dtype: DType) -> [u8; 4] {
    let bits = dtype.bits().min(32);
    let element = element & u32::MAX >> (32 - bits);
    (0..32 / bits).fold(0, |word, i| word | element << (i * bits)).to_le_bytes()
}
