//! `Gather` and `Gatherb`: elements or blocks, from the byte offsets that a tensor holds.

use asctwin_arch::{BLOCK_BYTES, BLOCKS_PER_REPEAT, REPEAT_BYTES, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Rejected, Step, Tensor, call};
use asctwin_model::{Cells, Code, Dim, Flow, Link, MaskedLanes, MemoryView, Operand, Region, Span};

use super::moving;
use crate::operands::{read_ahead, require_ub};
use crate::vector::lanes::{Lanes, VectorMask, VectorStrides, require_normal_mode};
use crate::vector::overlap::report_overwritten;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GatherCall {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub offsets: Tensor,
    /// Added to every offset.
    pub base: u32,
    /// `Gatherb` has repeats, but no mask.
    pub mask: VectorMask,
    pub dst_strides: VectorStrides,
}

#[call(asctwin_gather_elements, Vector)]
pub fn gather_elements(core: &mut Core, call: &GatherCall) -> Step {
    let lanes = Lanes::resolve(core, call.api.get(), &call.mask, call.src.dtype)?;
    gather_lanes(core, call, &lanes)
}

/// `Gather` with a count: one instruction for the whole repeats, and one for the rest.
#[call(asctwin_gather_counted, Vector)]
pub fn gather_counted(core: &mut Core, call: &GatherCall) -> Step {
    let (api, count, dtype) = (call.api.get(), call.mask.low, call.src.dtype);
    if count == 0 {
        return Ok(());
    }
    require_normal_mode(core, api)?;
    let lanes = Lanes::split(core, api, count, dtype)?;
    let too_many = 256 * u64::from(lanes.per_repeat);
    if count >= too_many {
        let message = || {
            let done = count % too_many;
            format!(
                "`count` of `{api}` is {count}, but the device keeps its repeats in 8 bits, and gathers {done} elements"
            )
        };
        if let Some(finding) = core.error(Code::BadArgument, message) {
            finding.help(format!("gather fewer than {too_many} {dtype} in one call"));
        }
    }
    core.leave_mask(lanes.last_mask);
    gather_lanes(core, call, &lanes)
}

fn gather_lanes(core: &mut Core, call: &GatherCall, lanes: &Lanes) -> Step {
    let (api, GatherCall { dst, src, offsets, .. }) = (call.api.get(), call);
    core.require_dtype(api, src.dtype, core.chip.arch.types.pick)?;
    core.require_multiple(api, "srcBaseAddr", call.base, src.dtype.size())?;
    let to = lanes.masked(dst, call.dst_strides);
    let table = MaskedLanes { start: offsets.address, lane_bytes: 4, repeat_stride: lanes.per_repeat * 4, ..to };
    let shape = Shape { piece: src.dtype.size().into(), repeats: lanes.repeats.into(), rate: VectorRate::Gather };
    gather(core, call, Region::masked(to), Region::masked(table), shape)
}

#[call(asctwin_gather_blocks, Vector)]
pub fn gather_blocks(core: &mut Core, call: &GatherCall) -> Step {
    core.require_dtype(call.api.get(), call.src.dtype, core.chip.arch.types.pick)?;
    let repeats = call.mask.repeats.max(0) as u64;
    let blocks = Dim::new(BLOCKS_PER_REPEAT, u64::from(call.dst_strides.block.max(1)) * BLOCK_BYTES);
    let to =
        call.dst.strided(BLOCK_BYTES, &[blocks, Dim::new(repeats, u64::from(call.dst_strides.repeat) * BLOCK_BYTES)]);
    let table = Region::at(call.offsets.address, repeats * BLOCKS_PER_REPEAT * 4);
    gather(core, call, to, table, Shape { piece: BLOCK_BYTES, repeats, rate: VectorRate::Full })
}

#[derive(Clone, Copy)]
struct Shape {
    /// The bytes that one offset fetches.
    piece: u64,
    repeats: u64,
    rate: VectorRate,
}

fn gather(core: &mut Core, call: &GatherCall, to: Region, table: Region, shape: Shape) -> Step {
    let (api, GatherCall { dst, src, offsets, .. }, piece) = (call.api.get(), call, shape.piece);
    require_ub(core, api, &[("dst", dst), ("src", src), ("srcOffset", offsets)])?;
    if to.is_empty() {
        return Ok(());
    }
    let table = offsets.read("srcOffset", table);
    let starts = addresses(core, api, src, call.base, &table, piece)?;
    check_order(core, api, &to, &starts, piece);
    let operands = [dst.write("dst", to), src.read("src", footprint(&starts, piece)).aligned_to(piece as u32), table];
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let [to, _, table] = operands.each_ref().map(|operand| operand.region.clone());
        visit(Link::copy((1, Region::listed(starts.iter().map(|&start| start.into()), piece)), (0, to.clone())));
        visit(Link::new(Cells::new(2, table, 32), Cells::new(0, to, piece * 8)));
    };
    core.issue_at_once(&moving(api, &operands, shape.repeats, shape.rate).with_flow(Flow::Links(&links)), |memory| {
        let mut out = memory.borrow_buffer();
        let ub = memory.slice(Space::Ub, Span::at(0, memory.size_of(Space::Ub)));
        let fetch = match piece {
            2 => fetch::<2>,
            4 => fetch::<4>,
            _ => fetch::<32>,
        };
        fetch(ub, &starts, &mut out);
        memory.store(&operands[0], &out);
        memory.return_buffer(out);
    });
    Ok(())
}

/// The documentation forbids a gather in place. It goes wrong once a repeat fetches what an earlier one overwrote.
fn check_order(core: &mut Core, api: &str, to: &Region, starts: &[u32], piece: u64) {
    let Some(written) = to.as_span() else { return };
    let is_overwritten = |(&start, index): (&u32, u64)| {
        let earlier = Span::at(written.start, index * piece / REPEAT_BYTES * REPEAT_BYTES);
        earlier.contains(Span::at(start.into(), piece))
    };
    if let Some(index) = starts.iter().zip(0..).position(is_overwritten) {
        report_overwritten(core, api, "src", (index as u64 * piece / REPEAT_BYTES) as u32, false);
    }
}

/// The addresses that the offsets in `table` name. They have 32 bits, so an offset can step back.
pub(super) fn addresses(
    core: &mut Core,
    api: &'static str,
    src: &Tensor,
    base: u32,
    table: &Operand,
    piece: u64,
) -> Step<Vec<u32>> {
    let (base, bytes) = ((src.address as u32).wrapping_add(base), read_ahead(core, &table.region));
    let mut offsets: Vec<_> = bytes.as_chunks().0.iter().map(|&offset| u32::from_le_bytes(offset)).collect();
    let misaligned = offsets.iter().position(|&offset| u64::from(offset) & (piece - 1) != 0);
    let home = if src.extent == 0 {
        Span::at(0, core.memory.size_of(Space::Ub))
    } else {
        Span::at(src.origin, src.extent.into())
    };
    let is_inside = |offset: &u32| home.contains(Span::at(offset.wrapping_add(base).into(), piece));
    let is_wild = misaligned.is_some() || !offsets.iter().all(is_inside);
    if is_wild && core.are_offsets_undefined(api, table) {
        return Err(Rejected);
    }
    if let Some(index) = misaligned {
        let offset = offsets[index];
        let message = || format!("offset {index} of `{api}` is {offset}, but must be a multiple of {piece}");
        if let Some(finding) = core.error(Code::ReadMisaligned, message) {
            finding.help("the offsets count bytes, not elements");
        }
        return Err(Rejected);
    }
    offsets.iter_mut().for_each(|offset| *offset = offset.wrapping_add(base));
    Ok(offsets)
}

/// Pieces that lie thick stand as the span around them, which spares every observer a list.
pub(super) fn footprint(starts: &[u32], piece: u64) -> Region {
    let (Some(&low), Some(&high)) = (starts.iter().min(), starts.iter().max()) else { return Region::EMPTY };
    let hull = Span { start: low.into(), end: u64::from(high) + piece };
    if hull.len() <= starts.len() as u64 * BLOCK_BYTES {
        return Region::Span(hull);
    }
    Region::listed(starts.iter().map(|&start| start.into()), piece)
}

fn fetch<const BYTES: usize>(ub: &[u8], starts: &[u32], out: &mut Vec<u8>) {
    out.resize(starts.len() * BYTES, 0);
    for (piece, &start) in out.as_chunks_mut::<BYTES>().0.iter_mut().zip(starts) {
        piece.copy_from_slice(&ub[start as usize..][..BYTES]);
    }
}
