//! `GatherMask`: the elements that a pattern of bits selects, packed together.

use asctwin_arch::{BLOCK_BYTES, REPEAT_BYTES, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Cells, Dim, Flow, Link, MemoryView, Region, Span};

use super::{long_repeats, moving};
use crate::operands::{read_ahead, require_ub};
use crate::reduce::VectorResults;
use crate::vector::lanes::MaskForm;

/// Eight lanes of each built-in pattern, from 1 on.
const PATTERNS: [u8; 7] = [0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff];

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Compression {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    /// Read if `has_bits`; otherwise `pattern` names a built-in one.
    pub bits: Tensor,
    pub has_bits: bool,
    pub pattern: u8,
    /// `Count`: a repeat has `count` elements. `Number`: it has 256 bytes. `Register`: as the mask's mode says.
    pub form: MaskForm,
    pub count: u32,
    pub repeats: u16,
    pub src_block_stride: u16,
    pub src_repeat_stride: u16,
    pub bits_repeat_stride: u16,
}

/// Gives the number of elements kept.
#[call(asctwin_compress, Vector)]
pub fn compress(core: &mut Core, call: &Compression) -> Step<u64> {
    let (api, Compression { dst, src, bits, .. }) = (call.api.get(), call);
    let count = check(core, call)?;
    let (size, repeats) = (u64::from(src.dtype.size()), u64::from(call.repeats));
    let bits_stride = u64::from(call.bits_repeat_stride) * BLOCK_BYTES;
    let bits_region = bits.strided(count.div_ceil(8), &[Dim::new(repeats, bits_stride)]);
    let picks = select(core, call, count, &bits_region);
    let address_of = |&(repeat, lane): &(u32, u32)| {
        let byte = u64::from(lane) * size;
        let block = u64::from(repeat) * u64::from(call.src_repeat_stride)
            + byte / BLOCK_BYTES * u64::from(call.src_block_stride);
        src.address + block * BLOCK_BYTES + byte % BLOCK_BYTES
    };
    // What follows the last element kept has no bearing on the result.
    let used = picks.iter().map(|pick| u64::from(pick.1) + 1).max().unwrap_or(0);
    let used_repeats = Dim::new(picks.last().map_or(0, |pick| pick.0 + 1), call.src_repeat_stride);
    let mut from = long_repeats(src.address, used * size, call.src_block_stride.into(), used_repeats);
    if let (Region::Span(span), Some(last)) = (&mut from, picks.last()) {
        span.end = address_of(last) + size;
    }
    let kept = picks.len() as u64;
    let operands =
        [dst.write("dst", dst.elements(kept)), src.read("src0", from), bits.read("src1Pattern", bits_region)];
    let operands = if call.has_bits { &operands } else { &operands[..2] };
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        visit(Link::copy((1, Region::listed(picks.iter().map(address_of), size)), (0, dst.elements(kept))));
        for (index, &(repeat, lane)) in picks.iter().enumerate().filter(|_| call.has_bits) {
            let byte = Region::at(bits.address + u64::from(repeat) * bits_stride + u64::from(lane / 8), 1);
            let bit = Cells { skip_bits: (lane % 8).into(), ..Cells::new(2, byte, 1) };
            visit(Link::new(bit, Cells::whole(0, Region::at(dst.address + index as u64 * size, size))));
        }
    };
    let work = repeats * (count * size).div_ceil(REPEAT_BYTES);
    if work > 0 {
        core.issue_at_once(&moving(api, operands, work, VectorRate::Half).with_flow(Flow::Links(&links)), |memory| {
            let mut out = memory.borrow_buffer();
            picks
                .iter()
                .for_each(|pick| out.extend_from_slice(memory.slice(Space::Ub, Span::at(address_of(pick), size))));
            memory.store(&operands[0], &out);
            memory.return_buffer(out);
        });
    }
    core.part::<VectorResults>().kept = kept;
    core.define(Register::Kept);
    Ok(kept)
}

/// Gives the elements of one repeat.
fn check(core: &mut Core, call: &Compression) -> Step<u64> {
    let (api, Compression { dst, src, bits, .. }) = (call.api.get(), call);
    require_ub(core, api, &[("dst", dst), ("src0", src)])?;
    core.require_dtype(api, src.dtype, core.chip.arch.types.pick)?;
    if call.has_bits {
        require_ub(core, api, &[("src1Pattern", bits)])?;
        core.require(bits.dtype.size() == src.dtype.size(), || {
            format!("`src1Pattern` of `{api}` must be uint{}_t for {}", src.dtype.bits(), src.dtype)
        })?;
    } else {
        core.require_range(api, "src1Pattern", call.pattern, 1..=7)?;
    }
    let size = u64::from(src.dtype.size());
    if call.form == MaskForm::Register {
        core.use_register(Register::MaskMode, api);
    }
    let count = match call.form {
        MaskForm::Count => call.count.into(),
        MaskForm::Register if core.registers.mask_counter() => {
            core.use_register(Register::Mask, api);
            core.registers.mask() as u64
        }
        _ => REPEAT_BYTES / size,
    };
    if call.form != MaskForm::Register {
        // The number stays in the register, where later calls take it for bits.
        core.set_mask_counter(false);
        core.leave_mask(call.count.into());
    }
    core.require_range(api, "mask", count, 0..=(core.chip.size_of(Space::Ub) / size).into())?;
    Ok(count)
}

/// The repeat and the lane of each element kept. It stops once they overflow UB.
fn select(core: &mut Core, call: &Compression, count: u64, bits_region: &Region) -> Vec<(u32, u32)> {
    let per_repeat = count.div_ceil(8) as usize;
    let bits = match call.has_bits {
        true => read_ahead(core, bits_region),
        false => vec![PATTERNS[usize::from(call.pattern) - 1]; per_repeat],
    };
    let mut picks = Vec::new();
    for (repeat, bytes) in (0..call.repeats.into()).zip(bits.chunks(per_repeat.max(1)).cycle()) {
        let is_kept = |&lane: &u32| bytes[lane as usize / 8] >> (lane % 8) & 1 == 1;
        picks.extend((0..count as u32).filter(is_kept).map(|lane| (repeat, lane)));
        if picks.len() as u64 > core.chip.size_of(Space::Ub) {
            break;
        }
    }
    picks
}
