//! Calls that make values out of none: `Arange`, and `Fill` of global memory.

use asctwin_arch::{BLOCK_BYTES, DType, Pipe, REPEAT_BYTES, Space, VectorRate};
use asctwin_isa::operands::read_ahead;
use asctwin_isa::sequence::Inner::{Barrier, Body, Flag, Scalar, ScalarPiece};
use asctwin_isa::sequence::{MaskAfter, Sequence};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Author, Flow, Instruction, Link, MemoryView, Region};
use asctwin_numeric::reduce::Format;

use super::composite::{Composite, Grid, per_block};
use super::{Need, Scratch};

/// The device counts out one block, adds to it to fill a repeat, and adds to that to fill the next, rounding each time.
#[call(asctwin_progression, Vector)]
pub fn progression(core: &mut Core, api: ApiName, dst: &Tensor, first: f64, step: f64, count: i32) -> Step {
    let (api, dtype) = (api.get(), dst.dtype);
    core.require_dtype(api, dtype, &[DType::I16, DType::F16, DType::I32, DType::F32])?;
    core.require_range(api, "count", count, 0..=i32::MAX.into())?;
    let (count, block) = (count as u32, per_block(dtype));
    let mut call = Composite::new(api);
    let whole_blocks = count.next_multiple_of(block);
    let written = if count <= block {
        let steps = &[Flag(Pipe::V, Pipe::S), Scalar(&["dst"]), Flag(Pipe::S, Pipe::V)];
        call.sequence = Sequence::of(steps).leaving(MaskAfter::Kept);
        count
    } else {
        core.use_register(Register::MaskMode, api);
        core.require(!core.registers.mask_counter(), || {
            format!("`{api}` needs the mask in normal mode, but it counts")
        })?;
        let mask = match (count <= 8 * block, count % (8 * block)) {
            (true, _) => (1 << block) - 1,
            (false, 0) => u128::MAX,
            (false, tail) => u128::MAX >> (128 - tail.next_multiple_of(block)),
        };
        let steps = &[ScalarPiece("dst", 0, BLOCK_BYTES), Flag(Pipe::S, Pipe::V), Barrier, Body, Barrier];
        call.sequence = Sequence::of(steps).leaving(MaskAfter::Lanes(mask));
        // The rest of the last block is no overrun, since the next tensor starts at a block.
        u64::from(whole_blocks).min(dst.size / u64::from(dtype.size())).max(count.into()) as u32
    };
    let y = if count <= block {
        call.scalars("dst", *dst, written)
    } else {
        call.output("dst", Grid::dense(*dst, 1, written))
    };
    call.run(core, (&Scratch::SPARE, Need::NONE), 1, |_, outputs| {
        let (values, block) = (&mut outputs[y], block as usize);
        let format = if dtype == DType::F16 { Format::Half } else { Format::Float };
        for at in 0..values.len() {
            let whole = (first as i32).wrapping_add((step as i32).wrapping_mul(at as i32));
            let back = if at < 8 * block { block } else { 8 * block };
            values[at] = match dtype {
                DType::I32 => f32::from_bits(whole as u32),
                DType::I16 => f32::from(whole as i16),
                _ if at < block => format.round(first as f32 + step as f32 * at as f32),
                _ => format.round(values[at - back] + format.round(step as f32 * back as f32)),
            };
        }
    })
}

/// The value is laid out in the spare UB and copied from there, so later work on those bytes must wait for MTE3.
///
/// `InitOutput`, of the basic API, lays out less than the others, and has no barrier after its copies.
#[call(asctwin_fill_global, Vector)]
pub fn fill_global(core: &mut Core, api: ApiName, dst: &Tensor, count: u64, bits: u64, is_basic: bool) -> Step {
    let (api, size) = (api.get(), dst.dtype.size() as usize);
    if count == 0 {
        return Ok(());
    }
    core.require(size > 1, || format!("`{api}` does not take {}: the vector unit cannot lay it out", dst.dtype))?;
    let (region, spare) = (dst.elements(count), core.spare_memory(Space::Ub).viewed_as(dst.dtype));
    let staged = Region::at(spare.address, spare.size.min(255 * if is_basic { BLOCK_BYTES } else { REPEAT_BYTES }));
    core.require(!staged.is_empty(), || format!("`{api}` needs spare UB, but the buffers of `TPipe` leave none"))?;
    let pattern = move |bytes: u64| bits.to_le_bytes()[..size].repeat(bytes as usize / size);
    // Laying out what is already there disturbs no copy that is still reading it.
    let (present, wanted) = (read_ahead(core, &staged), pattern(staged.bytes()));
    let same = present.iter().zip(&wanted).take_while(|(present, wanted)| present == wanted).count() / size * size;
    if same < wanted.len() {
        let rest = [spare.write("the spare UB", Region::at(spare.address + same as u64, (wanted.len() - same) as u64))];
        let instruction = Instruction::vector(api, &rest, staged.bytes().div_ceil(REPEAT_BYTES), VectorRate::Full);
        core.issue_at_once(&instruction, |memory| memory.store(&rest[0], &wanted[same..]));
    }
    core.reset_mask();
    core.handoff(Pipe::V, Pipe::Mte3);
    let copied = Region::at(spare.address, staged.bytes().min(region.bytes()));
    let operands = [core.store_operand("gmWorkspaceAddr", dst, region), spare.read("the spare UB", copied)];
    let no_links = |_: &dyn MemoryView, _: &mut dyn FnMut(Link)| {};
    core.issue(
        &Instruction::copy(api, Pipe::Mte3, &operands).with_flow(Flow::Links(&no_links)),
        move |memory, operands| {
            memory.store(&operands[0], &pattern(operands[0].region.bytes()));
        },
    );
    if !is_basic {
        core.barrier(Pipe::Mte3, Author::Library);
    }
    Ok(())
}
