//! `DataCopy` of whole 32-byte blocks.

use asctwin_model::{BLOCK_BYTES, Dim, Pipe, Region, Space};

use super::{MOST_BLOCKS, concerns, operands, report_empty, route, transfer};
use crate::isa::cube;
use crate::matmul::{self, L1Copy};
use crate::{ApiName, Core, Step, Tensor};

/// Lengths and gaps are in blocks of 32 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BlockCopy {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub bursts: u32,
    pub burst_len: u32,
    pub src_gap: u32,
    pub dst_gap: u32,
}

#[inline]
pub fn data_copy_count(core: &mut Core, api: ApiName, dst: Tensor, src: Tensor, count: u32) -> Step {
    let bytes = src.dtype.bytes_of(count.into());
    if !bytes.is_multiple_of(BLOCK_BYTES) && concerns(core, &dst, &src) {
        core.announce_truncated(api.get(), &dst, &src, count.into());
        if bytes < BLOCK_BYTES {
            return Ok(());
        }
    }
    let burst_len = match dst.space {
        Space::Bt | Space::Fb => (bytes - bytes % BLOCK_BYTES).div_ceil(cube::table_unit(dst.space)) as u32,
        _ => (bytes / BLOCK_BYTES) as u32,
    };
    if burst_len == 0 && concerns(core, &dst, &src) {
        report_empty(core, api.get(), "count");
        return Ok(());
    }
    data_copy(core, &BlockCopy { api, dst, src, bursts: 1, burst_len, src_gap: 0, dst_gap: 0 })
}

#[inline]
pub fn data_copy(core: &mut Core, call: &BlockCopy) -> Step {
    let BlockCopy { dst, src, .. } = call;
    match (src.space, dst.space) {
        (Space::Ub | Space::Gm, Space::L1) if !core.has_memory(Space::L1) => {
            matmul::copy_to_l1(core, L1Copy::Blocks(*call))
        }
        (Space::L1, Space::Bt | Space::Fb) => cube::copy_to_table(core, call),
        _ if concerns(core, dst, src) => copy_bursts(core, call),
        _ => Ok(()),
    }
}

#[inline]
fn copy_bursts(core: &mut Core, call: &BlockCopy) -> Step {
    let (api, BlockCopy { dst, src, .. }) = (call.api.get(), call);
    let pipe = route(core, api, dst, src)?;
    core.require_range(api, "blockCount", call.bursts, 0..=MOST_BLOCKS)?;
    core.require_range(api, "blockLen", call.burst_len, 0..=u16::MAX.into())?;
    if call.bursts == 0 || call.burst_len == 0 {
        report_empty(core, api, if call.bursts == 0 { "blockCount" } else { "blockLen" });
        return Ok(());
    }
    let run = u64::from(call.burst_len) * BLOCK_BYTES;
    let bursts = |tensor: &Tensor, gap: u32| match call.bursts {
        1 => Region::at(tensor.address, run),
        bursts => tensor.strided(run, &[Dim::new(bursts, run + u64::from(gap) * BLOCK_BYTES)]),
    };
    let operands = operands(core, (dst, bursts(dst, call.dst_gap)), (src, bursts(src, call.src_gap)), src.dtype.size());
    transfer(core, api, pipe, &operands);
    Ok(())
}

/// `WriteSpmBuffer` and `ReadSpmBuffer`: a copy to or from the spill area that orders itself against all vector pipes.
pub fn spill(core: &mut Core, call: &BlockCopy, offset: i32) -> Step {
    core.require_range(call.api.get(), "offset", offset, 0..=i32::MAX.into())?;
    let mut call = *call;
    let (area, pipe, other) = if call.dst.space == Space::Gm {
        (&mut call.dst, Pipe::Mte3, Pipe::Mte2)
    } else {
        (&mut call.src, Pipe::Mte2, Pipe::Mte3)
    };
    *area = area.advanced(offset as u64);
    core.handoff(Pipe::V, pipe);
    core.handoff(other, pipe);
    data_copy(core, &call)?;
    core.handoff(pipe, Pipe::V);
    core.handoff(pipe, other);
    Ok(())
}
