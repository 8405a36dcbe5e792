//! `Copy`: UB to UB, under a mask and strides.

use asctwin_arch::{REPEAT_BYTES, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Memory, Step, Tensor, call};
use asctwin_model::{Dim, Flow};

use super::{long_repeats, moving};
use crate::operands::require_ub;
use crate::vector::lanes::{Lanes, MaskForm, VectorMask, VectorStrides};
use crate::vector::overlap::check_carried;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MaskedCopy {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub mask: VectorMask,
    pub dst_strides: VectorStrides,
    pub src_strides: VectorStrides,
}

#[call(asctwin_copy_masked, Vector)]
pub fn copy_masked(core: &mut Core, call: &MaskedCopy) -> Step {
    let (api, MaskedCopy { dst, src, .. }) = (call.api.get(), call);
    require_ub(core, api, &[("dst", dst), ("src", src)])?;
    core.require_dtype(api, src.dtype, core.chip.arch.types.pick)?;
    core.require_range(api, "dstRepeatSize", call.dst_strides.repeat, 0..=4095)?;
    core.require_range(api, "srcRepeatSize", call.src_strides.repeat, 0..=4095)?;
    let lanes = Lanes::resolve(core, api, &call.mask, src.dtype)?;
    // In counter mode this instruction alone takes the count for that of each repeat.
    let counts_each_repeat = core.registers.mask_counter() && call.mask.form != MaskForm::Count;
    let (bytes, repeats) = (src.dtype.bytes_of(lanes.count()), call.mask.repeats.max(0) as u64);
    if counts_each_repeat {
        let most = core.chip.size_of(Space::Ub) / u64::from(src.dtype.size());
        core.require_range(api, "mask", lanes.count(), 0..=most.into())?;
    }
    let region = |tensor: &Tensor, strides: VectorStrides| match counts_each_repeat {
        true => long_repeats(tensor.address, bytes, strides.block.into(), Dim::new(repeats, strides.repeat)),
        false => lanes.region(tensor, strides),
    };
    let operands = [dst.write("dst", region(dst, call.dst_strides)), src.read("src", region(src, call.src_strides))];
    if operands[0].region.is_empty() {
        return Ok(());
    }
    // Spreading a tensor's start over the rest of it writes back what it reads.
    if !counts_each_repeat && (dst.address != src.address || call.src_strides.repeat != 0) {
        check_carried(core, api, &lanes.masked(dst, call.dst_strides), &lanes.masked(src, call.src_strides));
    }
    let repeats = if counts_each_repeat { repeats * bytes.div_ceil(REPEAT_BYTES) } else { lanes.repeats.into() };
    let instruction = moving(api, &operands, repeats, VectorRate::Full).with_flow(Flow::Bitwise);
    core.issue(&instruction, Memory::copy_operand);
    Ok(())
}
