//! `Sort32` and `MrgSort`, on records of a score and an index.

use asctwin_arch::{DType, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Dim, Flow, Instruction, Link, MemoryView, Region};
use asctwin_numeric::sort::{self, RECORD_BYTES, Record};

use crate::operands::{check_apart, read_ahead, require_ub};
use crate::reduce::VectorResults;
use crate::sequence::Inner::{Barrier, Body, Vector};
use crate::sequence::{MaskAfter, Sequence};

const GROUP: u64 = 32;
const RECORD: u64 = RECORD_BYTES as u64;
const LIST_NAMES: [&str; 4] = ["src.src1", "src.src2", "src.src3", "src.src4"];

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GroupSort {
    pub api: ApiName,
    pub dst: Tensor,
    pub scores: Tensor,
    pub indexes: Tensor,
    pub repeats: i32,
}

#[call(asctwin_sort_groups, Vector)]
pub fn sort_groups(core: &mut Core, call: &GroupSort) -> Step {
    core.require_range(call.api.get(), "repeatTime", call.repeats, 0..=255)?;
    sort_runs(core, call, GROUP, None)
}

/// Sorts every `run` records by themselves. Merging longer runs than 32 goes through `work`.
pub fn sort_runs(core: &mut Core, call: &GroupSort, run: u64, work: Option<&Tensor>) -> Step {
    let (api, GroupSort { dst, scores, indexes, .. }) = (call.api.get(), call);
    require_ub(core, api, &[("dst", dst), ("src0", scores), ("src1", indexes)])?;
    core.require_dtype(api, scores.dtype, core.chip.arch.types.sort)?;
    let (count, size, half) = (call.repeats as u64 * GROUP, u64::from(scores.dtype.size()), scores.dtype == DType::F16);
    if count == 0 {
        return Ok(());
    }
    let mut operands = vec![
        dst.write("dst", Region::at(dst.address, count * RECORD)),
        scores.read("src0", scores.elements(count)),
        indexes.read("src1", Region::at(indexes.address, count * 4)),
    ];
    operands.extend(work.map(|work| work.spoiled("tmp", Region::at(work.address, count * RECORD))));
    let sorted = |scores: &[u8], indexes: &[u8]| {
        let mut records = Vec::new();
        sort::pack(half, scores, indexes, &mut records);
        records.as_chunks_mut().0.chunks_mut(run as usize).for_each(|run| sort::sort(half, run));
        records
    };
    // One undefined score upsets the order of its whole run; an undefined index only goes where its score goes.
    let links = |memory: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for first in (0..count).step_by(run as usize) {
            let from = Region::at(scores.address + first * size, run * size);
            visit(Link::mix((1, from), (0, Region::at(dst.address + first * RECORD, run * RECORD))));
        }
        let places: Vec<_> = (0..count as u32).flat_map(u32::to_le_bytes).collect();
        let records = sorted(memory.bytes(Space::Ub, operands[1].region.bounds()).unwrap_or_default(), &places);
        let origin = |record: &Record| indexes.address + (u64::from_le_bytes(*record) >> 32) * 4;
        let to = Region::strided(dst.address + 4, 4, &[Dim::new(count, RECORD)]);
        visit(Link::copy((2, Region::listed(records.as_chunks().0.iter().map(origin), 4)), (0, to)));
    };
    let passes = 1 + u64::from((run / GROUP).next_power_of_two().ilog2().div_ceil(2));
    let instruction = Instruction::vector(api, &operands, count / GROUP * passes, VectorRate::Sort);
    let steps: &[_] =
        if work.is_some() { &[Vector(&["dst", "src0", "src1"]), Barrier, Body, Barrier] } else { &[Body] };
    Sequence::of(steps).leaving(MaskAfter::Kept).issue(core, &instruction.with_flow(Flow::Links(&links)), |memory| {
        let [scores, indexes] = [1, 2].map(|source| memory.slice(Space::Ub, operands[source].region.bounds()));
        let records = sorted(scores, indexes);
        memory.store(&operands[0], &records);
    });
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    pub api: ApiName,
    pub dst: Tensor,
    pub lists: [Tensor; 4],
    /// In records.
    pub lengths: [u16; 4],
    /// A bit for each list that takes part.
    pub valid: u16,
    pub repeats: i32,
    pub until_exhausted: bool,
}

#[call(asctwin_merge, Vector)]
pub fn merge(core: &mut Core, call: &Merge) -> Step {
    let (api, dst) = (call.api.get(), &call.dst);
    let lists = check_merge(core, call)?;
    let total: u64 = call.lengths[..lists.len()].iter().copied().map(u64::from).sum();
    let repeats = Dim::new(call.repeats as u64, total * RECORD);
    let mut operands = vec![dst.write("dst", Region::EMPTY)];
    for (index, list) in lists.iter().enumerate().filter(|&(index, _)| call.lengths[index] > 0) {
        let region = list.strided(u64::from(call.lengths[index]) * RECORD, &[repeats]);
        operands.push(list.read(LIST_NAMES[index], region).aligned_to(RECORD as u32));
    }
    // For each record of the result: its operand, and its address.
    let (mut out, mut origins) = (Vec::new(), Vec::new());
    for repeat in 0..repeats.count {
        let starts: Vec<_> = lists.iter().map(|list| list.address + repeat * repeats.stride).collect();
        let bytes: [_; 4] = std::array::from_fn(|list| match starts.get(list) {
            Some(&start) => read_ahead(core, &Region::at(start, u64::from(call.lengths[list]) * RECORD)),
            None => Vec::new(),
        });
        let mut next = starts;
        let records = bytes.each_ref().map(|bytes| bytes.as_chunks().0);
        let taken = sort::merge(dst.dtype == DType::F16, records, call.until_exhausted, |list, record| {
            out.extend_from_slice(record);
            origins.push((list, next[list]));
            next[list] += RECORD;
        });
        core.part::<VectorResults>().merged = taken.map(|taken| taken as u16);
    }
    core.define(Register::Merged);
    if operands.len() == 1 || repeats.count == 0 {
        return Ok(());
    }
    operands[0].region = Region::at(dst.address, out.len() as u64);
    operands[1..].iter().for_each(|list| check_apart(core, api, &operands[0], list));
    // A record's place rests on its score alone as far as earlier records go, so an undefined tail stays at the tail.
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for (operand, source) in operands.iter().enumerate().skip(1) {
            let own = || origins.iter().zip(0..).filter(|(origin, _)| LIST_NAMES[origin.0] == source.name);
            let to = Region::listed(own().map(|(_, place)| dst.address + place * RECORD), RECORD);
            visit(Link::copy((operand, Region::listed(own().map(|(origin, _)| origin.1), RECORD)), (0, to)));
        }
    };
    let instruction = Instruction::vector(api, &operands, (origins.len() as u64).div_ceil(GROUP), VectorRate::Sort);
    core.issue_at_once(&instruction.with_flow(Flow::Links(&links)), |memory| memory.store(&operands[0], &out));
    Ok(())
}

/// Gives the lists that take part.
fn check_merge<'a>(core: &mut Core, call: &'a Merge) -> Step<&'a [Tensor]> {
    let api = call.api.get();
    require_ub(core, api, &[("dst", &call.dst)])?;
    core.require_dtype(api, call.dst.dtype, core.chip.arch.types.sort)?;
    core.require(matches!(call.valid, 3 | 7 | 15), || {
        format!("`validBit` of `{api}` is {}, but must be 3, 7 or 15", call.valid)
    })?;
    core.require_range(api, "repeatTimes", call.repeats, 0..=255)?;
    let lists = &call.lists[..call.valid.count_ones() as usize];
    for (index, list) in lists.iter().enumerate() {
        require_ub(core, api, &[(LIST_NAMES[index], list)])?;
        core.require_range(api, "elementLengths", call.lengths[index], 0..=4095)?;
    }
    let length = u64::from(call.lengths[0]) * RECORD;
    let adjoin = lists.windows(2).all(|pair| pair[1].address == pair[0].address + length);
    let can_repeat = lists.len() == 4 && call.lengths == [call.lengths[0]; 4] && adjoin && !call.until_exhausted;
    core.require(call.repeats <= 1 || can_repeat, || {
        format!(
            "`{api}` repeats only over four lists of one length that lie end to end, without `ifExhaustedSuspension`"
        )
    })?;
    Ok(lists)
}
