//! `Fill`, once called `InitConstValue`.

use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{DType, Dim, Flow, Instruction, Math, Pipe, Space};

use super::{FRACTAL_BYTES, ROW_BYTES};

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
    use DType::{Bf16, F16, F32, I16, I32, U16, U32};
    let dst = &args.dst;
    core.require_space(api, "dst", dst, &[Space::L1, Space::L0A, Space::L0B])?;
    core.require_dtype(api, dst.dtype, &[I16, U16, F16, Bf16, I32, U32, F32])?;
    for (name, value) in [("repeatTimes", args.repeats), ("blockNum", args.blocks), ("dstGap", args.gap)] {
        core.require_range(api, name, value, 0..=32767)?;
    }
    if args.repeats == 0 || args.blocks == 0 {
        return Ok(());
    }
    let (pipe, unit) = if dst.space == Space::L1 { (Pipe::Mte2, ROW_BYTES) } else { (Pipe::Mte1, FRACTAL_BYTES) };
    let run = u64::from(args.blocks) * unit;
    let operands = [dst.write("dst", dst.strided(run, &[Dim::new(args.repeats, run + u64::from(args.gap) * unit)]))];
    let word = repeated(args.value, dst.dtype);
    let instruction = Instruction::copy(api, pipe, &operands).with_flow(Flow::Mixed).with_math(Math::Opaque);
    core.issue(&instruction, |memory| {
        operands[0].region.for_each_run(|run| memory.slice_mut(dst.space, run).as_chunks_mut().0.fill(word));
    });
    Ok(())
}

/// Four bytes of copies of one element.
pub(super) fn repeated(element: u32, dtype: DType) -> [u8; 4] {
    let bits = dtype.bits().min(32);
    let element = element & u32::MAX >> (32 - bits);
    (0..32 / bits).fold(0, |word, i| word | element << (i * bits)).to_le_bytes()
}
