//! `DataCopy` of whole 32-byte blocks.

use asctwin_arch::{BLOCK_BYTES, DType, Mover, Space};
use asctwin_machine::{ApiName, Core, Step, Tensor, call};
use asctwin_model::{Dim, Region};

use super::{MOST_BLOCKS, concerns, operands, report_empty, skip_empty, transfer};
use crate::copy::to_l1::{self, L1Copy};
use crate::cube;
use crate::routes::{mover_between, pipe_between};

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

#[call(asctwin_copy_count, Store)]
#[inline]
pub fn data_copy_count(core: &mut Core, api: ApiName, dst: &Tensor, src: &Tensor, count: u32) -> Step {
    let (dst, src) = (*dst, *src);
    // The library counts two `int4b_t` as one element.
    let dtype = if src.dtype == DType::I4 { DType::U8 } else { src.dtype };
    let bytes = dtype.bytes_of(count.into());
    let unit = if matches!(dst.space, Space::Bt | Space::Fb) { cube::table_unit(dst.space) } else { BLOCK_BYTES };
    if !bytes.is_multiple_of(unit) && concerns(core, &dst, &src) {
        core.announce_truncated(api.get(), &dst.viewed_as(dtype), &src.viewed_as(dtype), count.into(), unit);
        if bytes < unit {
            return Ok(());
        }
    }
    let burst_len = (bytes / unit) as u32;
    if burst_len == 0 && concerns(core, &dst, &src) {
        report_empty(core, api.get(), "count");
        return Ok(());
    }
    data_copy(core, &BlockCopy { api, dst, src, bursts: 1, burst_len, src_gap: 0, dst_gap: 0 })
}

#[call(asctwin_copy_blocks, Store)]
#[inline]
pub fn data_copy(core: &mut Core, call: &BlockCopy) -> Step {
    let BlockCopy { dst, src, .. } = call;
    match mover_between(core, dst, src) {
        Some(Mover::Blocks) if dst.space == Space::L1 && !core.has_memory(Space::L1) => {
            to_l1::send(core, L1Copy::Blocks(*call))
        }
        Some(Mover::Table) => cube::copy_to_table(core, call),
        Some(Mover::Unmodelled) if concerns(core, dst, src) => {
            Err(core.unsupported(|| format!("`{}` from {} to {}", call.api.get(), src.space, dst.space)))
        }
        _ if concerns(core, dst, src) => copy_bursts(core, call),
        _ => Ok(()),
    }
}

#[inline]
fn copy_bursts(core: &mut Core, call: &BlockCopy) -> Step {
    let (api, BlockCopy { dst, src, .. }) = (call.api.get(), call);
    let pipe = pipe_between(core, api, dst, src, &[Mover::Blocks])?;
    core.require_range(api, "blockCount", call.bursts, 0..=MOST_BLOCKS)?;
    core.require_range(api, "blockLen", call.burst_len, 0..=u16::MAX.into())?;
    if call.bursts == 0 || call.burst_len == 0 {
        skip_empty(core, api, call.bursts);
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
