//! Comparisons, which give a bit for each lane, and the register that can hold one repeat of such bits.

use asctwin_arch::DType::{I32, U8};
use asctwin_arch::{BLOCKS_PER_REPEAT, DType, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Register, Step, Tensor, call};
use asctwin_model::{Access, Cells, Code, Extent, Flow, Instruction, Link, MemoryView, Operand, Region};
use asctwin_numeric::lanes::{self, Comparison, Second};

use super::lanes::{Lanes, MaskForm, prefix_mask};
use super::layout::{VectorCall, compute, require_alike};
use crate::operands::read_ahead;

const REGISTER_BYTES: u64 = 16;

/// The second source is `src1`, or without one the bits in `scalar`. Only whole repeats are compared, whatever the mask.
#[call(asctwin_compare, Vector)]
pub fn compare(
    core: &mut Core,
    call: &VectorCall,
    comparison: Comparison,
    dst: &Tensor,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: u64,
) -> Step {
    let (api, dtype) = (call.api.get(), src0.dtype);
    require_comparable(core, api, dtype, comparison)?;
    require_alike(core, api, src0, src1)?;
    core.require(!dst.dtype.is_float(), || {
        format!("`dst` of `{api}` holds {}, but the result is a bit for each lane, in uint8_t", dst.dtype)
    })?;
    let whole = whole_repeats(core, call, dtype)?;
    if whole.is_empty() {
        return Ok(());
    }
    let sources = |lanes: &Lanes| {
        [("src0", Some(src0), 1), ("src1", src1, 2)].map(|(name, tensor, index)| {
            let strides = if call.mask.form == MaskForm::Count { lanes.dense(dtype) } else { call.strides[index] };
            tensor.unwrap_or(src0).read(name, tensor.map_or(Region::EMPTY, |tensor| lanes.region(tensor, strides)))
        })
    };
    let (mut lanes, mut read) = (whole, sources(&whole));
    if let Some(wanted) = wanted_lanes(core, call, &whole, &read) {
        (lanes, read) = (wanted, sources(&wanted));
    }
    let ([a, b], bits, bytes) = (read, dst.viewed_as(U8), lanes.count() / 8);
    let unwanted = Region::at(dst.address + bytes, whole.count() / 8 - bytes);
    let operands = [bits.write("dst", Region::at(dst.address, bytes)), a, b, bits.spoiled("dst", unwanted)];
    for (operand, tensor) in operands.iter().zip([dst, src0].into_iter().chain(src1)) {
        core.require_space(api, operand.name, tensor, &[Space::Ub])?;
    }
    let compared = &operands[..if src1.is_some() { 3 } else { 2 }];
    let used = if operands[3].region.is_empty() { compared } else { &operands };
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for (index, source) in compared.iter().enumerate().skip(1) {
            let lanes = Cells::new(index, source.region.clone(), dtype.bits().into());
            visit(Link::new(lanes, Cells::new(0, used[0].region.clone(), 1)));
        }
    };
    let has_src1 = src1.is_some();
    let instruction = Instruction::vector(api, used, lanes.repeats.into(), VectorRate::Full);
    core.issue(&instruction.with_flow(Flow::Links(&links)), move |memory, operands| {
        let (to, a) = (&operands[0], &operands[1].region);
        let b = if has_src1 { &operands[2].region } else { &Region::EMPTY };
        compute(memory, (&to.region, to.access), [a, b], &mut |dst, [a, b]| {
            let b = if has_src1 { Second::Elements(b) } else { Second::Scalar(scalar) };
            lanes::compare(comparison, dtype, dst, a, b);
        });
    });
    Ok(())
}

/// The lanes up to the mask's last block, where a whole repeat leaves a source's buffer but not UB.
///
/// The device reads on and harms nothing. The kernel has not asked for those lanes, so their bits count as rubbish.
fn wanted_lanes(core: &Core, call: &VectorCall, whole: &Lanes, sources: &[Operand; 2]) -> Option<Lanes> {
    let asked = match call.mask.form {
        MaskForm::Number => call.mask.low,
        MaskForm::Bits => (u128::BITS - call.mask.bits().leading_zeros()).into(),
        MaskForm::Count | MaskForm::Register => return None,
    };
    let overruns = |source: &Operand| match source.extent {
        Extent::Buffer(_, home) | Extent::Placed(home) => source.region.bounds().end > home.end,
        _ => false,
    };
    let lies_in_ub = |source: &Operand| source.region.bounds().end <= core.chip.size_of(Space::Ub);
    let per_repeat = u64::from(whole.per_repeat);
    ((1..per_repeat).contains(&asked) && sources.iter().any(overruns) && sources.iter().all(lies_in_ub))
        .then(|| Lanes { last_mask: prefix_mask(asked.next_multiple_of(per_repeat / BLOCKS_PER_REPEAT)), ..*whole })
}

fn require_comparable(core: &mut Core, api: &str, dtype: DType, comparison: Comparison) -> Step {
    core.require_dtype(api, dtype, core.chip.arch.types.compare)?;
    core.require(dtype != I32 || comparison == Comparison::Equal, || {
        format!("`{api}` compares int32_t only with `CMPMODE::EQ`; cast to float for the other modes")
    })
}

/// A mask has no effect here, and the mask register stays as it was.
fn whole_repeats(core: &mut Core, call: &VectorCall, dtype: DType) -> Step<Lanes> {
    let (api, per_repeat) = (call.api.get(), Lanes::per_repeat(dtype));
    if call.mask.form != MaskForm::Count {
        return Ok(Lanes::repeated(u128::MAX, call.mask.repeats.max(0) as u32, dtype));
    }
    core.require_range(api, "count", call.mask.low as i64, 0..=i32::MAX.into())?;
    let count = call.mask.low as u32;
    if !count.is_multiple_of(per_repeat) {
        let lost = count % per_repeat;
        let message = || {
            format!("`{api}` works on whole repeats of 256 bytes: of {count} {dtype} the last {lost} are not compared")
        };
        if let Some(finding) = core.error(Code::BadArgument, message) {
            finding.help(format!("round the count, and the buffers, up to a multiple of {per_repeat}"));
        }
    }
    Ok(Lanes::repeated(u128::MAX, count / per_repeat, dtype))
}

/// Compares one repeat under the mask. The bits of other lanes stay as they were.
#[call(asctwin_compare_to_register, Vector)]
pub fn compare_to_register(
    core: &mut Core,
    call: &VectorCall,
    comparison: Comparison,
    src0: &Tensor,
    src1: &Tensor,
) -> Step {
    let (api, dtype) = (call.api.get(), src0.dtype);
    core.require_dtype(api, dtype, core.chip.arch.types.compare_to_register)?;
    require_alike(core, api, src0, Some(src1))?;
    core.require_space(api, "src0", src0, &[Space::Ub])?;
    core.require_space(api, "src1", src1, &[Space::Ub])?;
    let asked = Lanes::resolve(core, api, &call.mask, dtype)?;
    if asked.is_empty() {
        return Ok(());
    }
    let lanes = Lanes::repeated(asked.mask_of(0), 1, dtype);
    let operands = [
        src0.read("src0", lanes.region(src0, call.strides[1])),
        src1.read("src1", lanes.region(src1, call.strides[2])),
    ];
    let instruction = Instruction::vector(api, &operands, 1, VectorRate::Full).with_flow(Flow::Mixed);
    let packed = core.issue_at_once(&instruction, |memory| {
        let [a, b] = operands.each_ref().map(|source| {
            let mut bytes = memory.load(source);
            bytes.resize(dtype.bytes_of(lanes.per_repeat.into()) as usize, 0);
            bytes
        });
        let mut packed = [0; REGISTER_BYTES as usize];
        lanes::compare(comparison, dtype, &mut packed, &a, Second::Elements(&b));
        u128::from_le_bytes(packed)
    });
    let spread = |packed: u128| lanes.indices().zip(0..).map(|(lane, bit)| (packed >> bit & 1) << lane).sum::<u128>();
    core.registers.compare_mask = core.registers.compare_mask & !lanes.mask | packed.map_or(0, spread);
    match packed {
        Some(_) => announce_compared(core, api, &lanes, operands),
        None => core.fill_register(Register::Compare, api, None),
    }
    Ok(())
}

fn announce_compared(core: &mut Core, api: &'static str, lanes: &Lanes, [src0, src1]: [Operand; 2]) {
    core.define(Register::Compare);
    let [new, old] = [Access::Write, Access::Read].map(|access| core.register_operand(Register::Compare, access, U8));
    let operands = [new, old, src0, src1];
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let cell = |operand: usize, bits: u64, index: u64| Cells {
            skip_bits: index * bits,
            ..Cells::new(operand, operands[operand].region.clone(), bits)
        };
        for lane in 0..u64::from(lanes.per_repeat) {
            let mut link = |from| visit(Link { from, to: cell(0, 1, lane), count: 1 });
            if lanes.mask >> lane & 1 == 0 {
                link(cell(1, 1, lane));
                continue;
            }
            let enabled_before = (lanes.mask & ((1 << lane) - 1)).count_ones().into();
            (2..4).for_each(|source| link(cell(source, operands[source].dtype.bits().into(), enabled_before)));
        }
    };
    core.announce_register_flow(api, &operands, Flow::Links(&links));
}

/// `GetCmpMask`.
#[call(asctwin_store_compare_mask, Vector)]
pub fn store_register(core: &mut Core, api: ApiName, dst: &Tensor) -> Step {
    let api = api.get();
    core.require_space(api, "dst", dst, &[Space::Ub])?;
    core.use_data_register(Register::Compare, api);
    let operands = [
        dst.write("dst", Region::at(dst.address, REGISTER_BYTES)).aligned_to(REGISTER_BYTES as u32),
        core.register_operand(Register::Compare, Access::Read, U8),
    ];
    let bytes = core.registers.compare_mask.to_le_bytes();
    let instruction = Instruction::vector(api, &operands[..1], 1, VectorRate::Full);
    if core.issue(&instruction, move |memory, operands| memory.store(&operands[0], &bytes)) {
        core.announce_register_flow(api, &operands, Flow::Bitwise);
    }
    Ok(())
}

/// `SetCmpMask`.
#[call(asctwin_load_compare_mask, Vector)]
pub fn load_register(core: &mut Core, api: ApiName, src: &Tensor) -> Step {
    core.require_space(api.get(), "src", src, &[Space::Ub])?;
    let operands = [src.read("src", Region::at(src.address, REGISTER_BYTES)).aligned_to(REGISTER_BYTES as u32)];
    core.issue(&Instruction::vector(api.get(), &operands, 1, VectorRate::Full).with_flow(Flow::Mixed), |_, _| ());
    fetch_register(core, api.get(), "src", src);
    Ok(())
}

/// Fills the register from UB, for a call that announces its own read.
pub(super) fn fetch_register(core: &mut Core, api: &'static str, name: &'static str, src: &Tensor) {
    let from = src.read(name, Region::at(src.address, REGISTER_BYTES));
    let Ok(bytes) = read_ahead(core, &from.region).try_into() else { return set_register(core, api, 0) };
    core.registers.compare_mask = u128::from_le_bytes(bytes);
    core.define(Register::Compare);
    let operands = [core.register_operand(Register::Compare, Access::Write, U8), from];
    core.announce_register_flow(api, &operands, Flow::Bitwise);
}

pub(super) fn set_register(core: &mut Core, api: &'static str, bits: u128) {
    core.registers.compare_mask = bits;
    core.fill_register(Register::Compare, api, None);
}
