//! `Duplicate` and `Brcb`.

use asctwin_arch::{BLOCK_BYTES, BLOCKS_PER_REPEAT, Space, VectorRate};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Cells, Code, Dim, Evidence, Flow, Instruction, Link, Math, MemoryView};
use asctwin_numeric::lanes;

use super::layout::{Destination, Layout, VectorCall, compute};

#[call(asctwin_duplicate, Vector)]
#[inline]
pub fn duplicate(core: &mut Core, call: &VectorCall, dst: &Tensor, scalar: u64) -> Step {
    core.require_dtype(call.api.get(), dst.dtype, core.chip.arch.types.duplicate)?;
    let Some(layout) = Layout::of(core, call, (dst, Destination::Written), &[])? else { return Ok(()) };
    let instruction = Instruction::vector(layout.api, layout.operands(), layout.repeats(), VectorRate::Full);
    let (walk, size) = (layout.walk(), dst.dtype.size() as usize);
    core.issue(&instruction, move |memory, operands| {
        walk.compute(memory, operands, |out, _| lanes::fill(out, size, scalar));
    });
    Ok(())
}

/// Each element of the source fills a block. Of the mask only `repeats` counts.
#[call(asctwin_broadcast_to_blocks, Vector)]
pub fn broadcast_to_blocks(core: &mut Core, call: &VectorCall, dst: &Tensor, src: &Tensor) -> Step {
    let (api, strides, repeats) = (call.api.get(), call.strides[0], call.mask.repeats.max(0) as u64);
    core.require_dtype(api, src.dtype, core.chip.arch.types.broadcast_to_blocks)?;
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    core.require_space(api, "src", src, &[Space::Ub])?;
    core.require_range(api, "repeatTime", repeats, 0..=255)?;
    if repeats == 0 {
        return Ok(());
    }
    if strides.block == 0 {
        core.report(Code::BadArgument.given(Evidence::ManualUnclear), || {
            format!("`dstBlkStride` of `{api}` is 0, which is undefined; 1 is used")
        });
    }
    let step = |blocks: u16| u64::from(blocks) * BLOCK_BYTES;
    let dims = [Dim::new(BLOCKS_PER_REPEAT, step(strides.block.max(1))), Dim::new(repeats, step(strides.repeat))];
    let operands =
        [dst.write("dst", dst.strided(BLOCK_BYTES, &dims)), src.read("src", src.elements(BLOCKS_PER_REPEAT * repeats))];
    let [to, from] = &operands;
    if to.region.touches(from.region.bounds()) {
        core.error(Code::BadArgument, || {
            format!("`dst` and `src` of `{api}` overlap, which the device does not support")
        });
    }
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let elements = Cells::new(1, from.region.clone(), src.dtype.bits().into());
        visit(Link::new(elements, Cells::new(0, to.region.clone(), BLOCK_BYTES * 8)));
    };
    let instruction = Instruction::vector(api, &operands, repeats, VectorRate::Full);
    core.issue(&instruction.with_flow(Flow::Links(&links)).with_math(Math::Move), move |memory, operands| {
        let (to, from) = (&operands[0], &operands[1]);
        compute(memory, (&to.region, to.access), [&from.region], &mut |out, [elements]| match from.dtype.size() {
            2 => spread::<2, 16>(out, elements),
            _ => spread::<4, 8>(out, elements),
        });
    });
    Ok(())
}

fn spread<const SIZE: usize, const PER_BLOCK: usize>(out: &mut [u8], elements: &[u8]) {
    let blocks = out.as_chunks_mut::<SIZE>().0.as_chunks_mut::<PER_BLOCK>().0;
    for (block, element) in blocks.iter_mut().zip(elements.as_chunks().0) {
        *block = [*element; PER_BLOCK];
    }
}
