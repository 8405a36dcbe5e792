//! `WriteSpmBuffer` and `ReadSpmBuffer`: copies to and from the spill area, which carry their own flags.

use asctwin_arch::{BLOCK_BYTES, Pipe, Space};
use asctwin_machine::{Core, Step, call};

use super::MOST_BLOCKS;
use super::blocks::{BlockCopy, data_copy, data_copy_count};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub copy: BlockCopy,
    /// The form with a count of elements, which stands in for the blocks of `copy`.
    pub is_counted: bool,
    pub count: i32,
    /// In elements, although the manual says bytes.
    pub offset: i32,
    /// What `InitSpmBuffer` was given.
    pub area_bytes: i32,
}

#[call(asctwin_copy_spill, Store)]
pub fn spill(core: &mut Core, call: &Spill) -> Step {
    let (api, mut copy) = (call.copy.api.get(), call.copy);
    let writes = copy.dst.space == Space::Gm;
    let (area, gap, dtype) = match writes {
        true => (&mut copy.dst, copy.dst_gap, copy.src.dtype),
        false => (&mut copy.src, copy.src_gap, copy.dst.dtype),
    };
    core.require_range(api, "offset", call.offset, 0..=i32::MAX.into())?;
    let bytes = if call.is_counted {
        core.require_range(api, "size", call.count, 1..=i32::MAX.into())?;
        call.count as u64 * u64::from(dtype.size()) / BLOCK_BYTES * BLOCK_BYTES
    } else {
        core.require_range(api, "blockCount", copy.bursts, 1..=MOST_BLOCKS)?;
        core.require_range(api, "blockLen", copy.burst_len, 1..=u16::MAX.into())?;
        (u64::from(copy.bursts) * (u64::from(copy.burst_len) + u64::from(gap)) - u64::from(gap)) * BLOCK_BYTES
    };
    let start = call.offset as u64 * u64::from(dtype.size());
    core.require(start + bytes <= call.area_bytes.max(0) as u64, || {
        let (end, size) = (start + bytes, call.area_bytes);
        format!("`{api}` spans bytes {start} to {end} of a spill area of {size}; its offset counts elements")
    })?;
    *area = area.viewed_as(dtype).advanced(start);

    let (pipe, other) = if writes { (Pipe::Mte3, Pipe::Mte2) } else { (Pipe::Mte2, Pipe::Mte3) };
    core.handoff(Pipe::V, pipe);
    if writes {
        core.handoff(other, pipe);
    }
    if call.is_counted {
        data_copy_count(core, copy.api, &copy.dst, &copy.src, call.count as u32)?;
    } else {
        data_copy(core, &copy)?;
    }
    core.handoff(pipe, Pipe::V);
    core.handoff(pipe, other);
    Ok(())
}
