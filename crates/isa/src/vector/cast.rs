//! `Cast`, and the conversions that scale by the register that `SetDeqScale` sets.

use asctwin_arch::DType::{F16, F32, I4, I8, I16, I32, U8};
use asctwin_arch::{BLOCK_BYTES, DType, Pipe, REPEAT_BYTES, Rounding, Space, VectorRate};
use asctwin_machine::{Core, Rejected, Step, Tensor, TensorKind, call};
use asctwin_model::{Author, Cells, Code, Flow, Instruction, Link, MaskedLanes, Math, MemoryView, Region, Work};
use asctwin_numeric::element::Element;
use asctwin_numeric::lanes::{self, ByteScale};

use super::lanes::{Lanes, MaskForm, VectorStrides, repeat_region};
use super::layout::{Destination, Layout, VectorCall, compute};
use crate::operands::staged;
use crate::vector::reserved_scratch;

/// The entries of the table that `CastDequant` reads with `isVecDeq`, one for each lane of a block.
pub const TABLE_ENTRIES: usize = 16;

#[call(asctwin_cast, Vector)]
#[inline]
pub fn cast(core: &mut Core, call: &VectorCall, dst: &Tensor, src: &Tensor, rounding: Rounding) -> Step {
    if !core.chip.arch.casts.modes(src.dtype, dst.dtype).contains(rounding) {
        return Err(report_missing(core, call.api.get(), src.dtype, dst.dtype, rounding));
    }
    if let Some(lacks) = core.chip.arch.lacks {
        core.check_chip_casts(lacks, call.api.get(), (src.dtype, dst.dtype), rounding);
    }
    if (src.dtype, dst.dtype) == (I32, F16) {
        return dequantise_to_halves(core, call, dst, &[src]);
    }
    let Some(layout) = Layout::of(core, call, (dst, Destination::Written), &[src])? else { return Ok(()) };
    if src.dtype == I4 || dst.dtype == I4 {
        require_pairs(core, &layout)?;
    }
    let integral = |values: &[f64]| match rounding {
        Rounding::Floor => values[0].floor(),
        Rounding::Ceil => values[0].ceil(),
        Rounding::Round => values[0].round(),
        Rounding::Trunc => values[0].trunc(),
        _ => values[0].round_ties_even(),
    };
    let math = if src.dtype == dst.dtype { Math::Lane(&integral) } else { Math::Move };
    let instruction = Instruction::vector(layout.api, layout.operands(), layout.repeats(), VectorRate::Full);
    let (to, from, overflow) = (dst.dtype, src.dtype, core.overflow());
    let walk = layout.walk();
    core.issue(&instruction.with_math(math), move |memory, operands| {
        walk.compute(memory, operands, |dst, [src, _]| lanes::cast(to, dst, from, src, rounding, overflow));
    });
    Ok(())
}

#[cold]
fn report_missing(core: &mut Core, api: &str, from: DType, to: DType, rounding: Rounding) -> Rejected {
    let (chip, casts) = (core.chip.name, &core.chip.arch.casts);
    let known = casts.modes(from, to);
    let message = || match known.is_empty() {
        true => format!("`{api}` has no conversion from {from} to {to} on {chip}"),
        false => format!("`{api}` from {from} to {to} does not take {} on {chip}", rounding.name()),
    };
    if let Some(finding) = core.error(Code::BadArgument, message) {
        let leads = |through: &DType| !casts.modes(from, *through).is_empty() && !casts.modes(*through, to).is_empty();
        match [F32, F16, I32].into_iter().find(leads) {
            _ if from == to => finding.help("to move the values unchanged, use `DataCopy` or `Adds` with 0"),
            _ if !known.is_empty() => finding.help(format!("it takes {known}")),
            Some(through) => finding.help(format!("cast to {through} first")),
            None => finding,
        };
    }
    Rejected
}

fn require_pairs(core: &mut Core, layout: &Layout) -> Step {
    const EVEN: u128 = u128::MAX / 3;
    let splits_a_byte = |mask: u128| mask & EVEN != mask >> 1 & EVEN;
    core.require(!splits_a_byte(layout.lanes.mask) && !splits_a_byte(layout.lanes.last_mask), || {
        format!("two int4b_t share a byte, so the count or mask of `{}` must take both or neither", layout.api)
    })
}

#[repr(C)]
pub struct DeqTable {
    scales: [f32; 16],
    offsets: [i16; 16],
    are_signed: [bool; 16],
}

/// Fills a table in UB with scalar stores, and points the register at it.
#[call(asctwin_set_deq_table, Any)]
pub fn set_deq_table(core: &mut Core, table: &Tensor, given: &DeqTable) -> Step {
    let entries: [_; TABLE_ENTRIES] =
        std::array::from_fn(|lane| ByteScale::new(given.scales[lane], given.offsets[lane], given.are_signed[lane]));
    core.require_space("SetDeqScale", "vdeq", table, &[Space::Ub])?;
    let bytes: Vec<u8> = entries.iter().flat_map(|entry| entry.0.to_le_bytes()).collect();
    let operands = [table.write("vdeq", Region::at(table.address, bytes.len() as u64))];
    core.issue(&Instruction::copy("SetDeqScale", Pipe::S, &operands), move |memory, operands| {
        memory.store(&operands[0], &bytes)
    });
    // The call has no flag of its own.
    if core.launch().auto_sync {
        core.handoff(Pipe::S, Pipe::V);
    }
    core.set_deq_scale(table.address / BLOCK_BYTES);
    Ok(())
}

/// From `int32_t`. With two sources it is `AddDeqRelu`, which works in the reserved scratch space and in both sources.
fn dequantise_to_halves(core: &mut Core, call: &VectorCall, dst: &Tensor, sources: &[&Tensor]) -> Step {
    let Some(layout) = Layout::of(core, call, (dst, Destination::Written), sources)? else { return Ok(()) };
    core.require(dst.dtype == F16 && sources.iter().all(|source| source.dtype == I32), || {
        format!("`{}` cannot make {} from {}", layout.api, dst.dtype, sources[0].dtype)
    })?;
    let scale = F16.scalar(core.use_deq_scale(layout.api));
    let adds = sources.len() == 2;
    let exact = |values: &[f64]| if adds { ((values[0] + values[1]) * scale).max(0.0) } else { values[0] * scale };
    let mut operands = layout.operands().to_vec();
    let (mut work, mut stages) = (Work::Vector { repeats: layout.repeats(), rate: VectorRate::Full }, Vec::new());
    if let [src0, src1] = sources {
        let (lanes, scratch) = (layout.lanes, reserved_scratch(core));
        let dense = |tensor: &Tensor| lanes.region(tensor, lanes.dense(tensor.dtype));
        let zeros = if call.mask.form == MaskForm::Count { 0 } else { layout.repeats() * REPEAT_BYTES / 2 };
        let used = (dense(&scratch.viewed_as(I32)).bounds().end - scratch.address).max(zeros).min(scratch.size);
        operands.push(scratch.spoiled("the reserved scratch space", Region::at(scratch.address, used)));
        operands
            .extend([src0.spoiled("src0", dense(src0)), src1.spoiled("src1", halves_in(src1, &lanes, scratch.size))]);
        work = Work::VectorSequence { repeats: layout.repeats(), instructions: 7 };
        stages.extend(staged(&operands, &[1, 2, 3]));
    }
    let instruction =
        Instruction { work, stages: &stages, ..Instruction::vector(layout.api, &operands, 0, VectorRate::Full) };
    let overflow = core.overflow();
    let walk = layout.walk();
    core.issue(&instruction.with_math(Math::Lane(&exact)), move |memory, operands| {
        walk.compute(memory, operands, |dst, [a, b]| {
            lanes::dequantise_to_halves(dst, a, adds.then_some(b), scale as f32, overflow);
        });
        if adds {
            // The result may lie in a source.
            let result = memory.load(&operands[0]);
            operands[3..].iter().for_each(|work| memory.spoil(work));
            memory.store(&operands[0], &result);
        }
    });
    if adds {
        core.barrier(Pipe::V, Author::Library);
        if call.mask.form == MaskForm::Register {
            core.reset_mask();
        }
    }
    Ok(())
}

/// `AddDeqRelu` goes through its sources in parts of `part_bytes`, and puts the halves of each at that part's start.
fn halves_in(src1: &Tensor, lanes: &Lanes, part_bytes: u64) -> Region {
    let halves = lanes.masked(&src1.viewed_as(F16), lanes.dense(F16));
    let per_part = (part_bytes / REPEAT_BYTES) as u32;
    // A count that no memory holds is reported for `src1` itself.
    let runs = (0..lanes.repeats.min(u16::MAX.into())).flat_map(|repeat| {
        let start = halves.start + u64::from(repeat / per_part) * part_bytes / 2;
        repeat_region(&MaskedLanes { start, ..halves }, repeat).runs()
    });
    Region::List(runs.collect())
}

/// `CastDequant` from `int16_t`: each block of the source fills one half of a block.
#[call(asctwin_dequantise_to_bytes, Vector)]
pub fn dequantise_to_bytes(
    core: &mut Core,
    call: &VectorCall,
    dst: &Tensor,
    src: &Tensor,
    by_table: bool,
    upper_half: bool,
) -> Step {
    let api = call.api.get();
    core.require(src.dtype == I16 && matches!(dst.dtype, I8 | U8), || {
        format!("`{api}` cannot make {} from {}", dst.dtype, src.dtype)
    })?;
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    core.require_space(api, "src", src, &[Space::Ub])?;
    let (lanes, register) = (Lanes::resolve(core, api, &call.mask, I16)?, core.use_deq_scale(api));
    core.require_range(api, "the number of repeats", lanes.repeats, 0..=u16::MAX.into())?;
    if lanes.is_empty() {
        return Ok(());
    }
    let strides = |index| if call.mask.form == MaskForm::Count { lanes.dense(I16) } else { call.strides[index] };
    let table = Tensor { address: (register & 0x3fff) * BLOCK_BYTES, kind: TensorKind::Global, ..Tensor::INVALID };
    let operands = [
        dst.write("dst", half_blocks(&lanes, dst, strides(0), upper_half)),
        src.read("src", lanes.region(src, strides(1))),
        table.read("vdeq", if by_table { table.elements(8 * TABLE_ENTRIES as u64) } else { Region::EMPTY }),
    ];
    let [to, from, table] = &operands;
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        visit(Link::new(Cells::new(1, from.region.clone(), 16), Cells::new(0, to.region.clone(), 8)));
        if by_table {
            visit(Link::mix((2, table.region.clone()), (0, to.region.clone())));
        }
    };
    let instruction =
        Instruction::vector(api, &operands[..2 + usize::from(by_table)], lanes.repeats.into(), VectorRate::Full);
    core.issue(&instruction.with_flow(Flow::Links(&links)), move |memory, operands| {
        let (to, table) = (&operands[0], operands.get(2).map_or(&Region::EMPTY, |table| &table.region));
        compute(memory, (&to.region, to.access), [&operands[1].region, table], &mut |dst, [src, table]| {
            let entry = |lane: u64| table.as_chunks().0.get(lane as usize % TABLE_ENTRIES).copied();
            let scales = lanes.indices().map(|lane| ByteScale(entry(lane).map_or(register, u64::from_le_bytes)));
            lanes::dequantise_to_bytes(dst, src, scales);
        });
    });
    Ok(())
}

fn half_blocks(lanes: &Lanes, dst: &Tensor, strides: VectorStrides, upper: bool) -> Region {
    const HALF: u64 = BLOCK_BYTES / 2;
    let byte_of = |index: u64| {
        let (repeat, lane) = (index / u64::from(lanes.per_repeat), index % u64::from(lanes.per_repeat));
        let block = repeat * u64::from(strides.repeat) + lane / HALF * u64::from(strides.block);
        dst.address.wrapping_add(block * BLOCK_BYTES + if upper { HALF } else { 0 } + lane % HALF)
    };
    Region::listed(lanes.indices().map(byte_of), 1)
}

#[call(asctwin_add_deq_relu, Vector)]
pub fn add_deq_relu(core: &mut Core, call: &VectorCall, dst: &Tensor, src0: &Tensor, src1: &Tensor) -> Step {
    dequantise_to_halves(core, call, dst, &[src0, src1])
}

#[call(asctwin_set_deq_byte_scale, Any)]
pub fn set_deq_byte_scale(core: &mut Core, scale: f32, offset: i16, is_signed: bool) {
    core.set_deq_scale(ByteScale::new(scale, offset, is_signed).0);
}
