//! The mask registers, and the lane-wise instructions.

use asctwin_machine::isa::vector::cast::TABLE_ENTRIES;
use asctwin_machine::isa::vector::lanes::prefix_mask;
use asctwin_machine::isa::vector::layout::VectorCall;
use asctwin_machine::isa::vector::select::{SelectMode, SelectOperands};
use asctwin_machine::isa::vector::{arithmetic, cast, compare, fill, index, select};
use asctwin_machine::{ApiName, Tensor};
use asctwin_numeric::lanes::{ByteScale, Comparison, LaneOp};
use asctwin_numeric::rounding::Rounding;
use asctwin_session::current;

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_mask(high: u64, low: u64) {
    on_core(|core| core.set_mask(u128::from(high) << 64 | u128::from(low)));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_mask_lanes(lanes: i32) {
    on_core(|core| {
        core.require_range("SetVectorMask", "len", lanes, 0..=i32::MAX.into())
            .map(|()| core.set_mask(prefix_mask(lanes as u64)))
    })
    .ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_mask_counter(counter: bool) {
    on_core(|core| core.set_mask_counter(counter));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_arithmetic(
    call: &VectorCall,
    op: LaneOp,
    dst: &Tensor,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: u64,
) {
    let op = match op {
        LaneOp::Reciprocal if current().settings().exact_reciprocals => LaneOp::ExactReciprocal,
        LaneOp::Rsqrt if current().settings().exact_reciprocals => LaneOp::ExactRsqrt,
        op => op,
    };
    on_core(|core| arithmetic::arithmetic(core, call, op, (dst, src0, src1), scalar)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cast(call: &VectorCall, dst: &Tensor, src: &Tensor, rounding: Rounding) {
    on_core(|core| cast::cast(core, call, dst, src, rounding)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_add_deq_relu(call: &VectorCall, dst: &Tensor, src0: &Tensor, src1: &Tensor) {
    on_core(|core| cast::dequantise_to_halves(core, call, dst, &[src0, src1])).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequantise_to_bytes(
    call: &VectorCall,
    dst: &Tensor,
    src: &Tensor,
    by_table: bool,
    upper_half: bool,
) {
    on_core(|core| cast::dequantise_to_bytes(core, call, (dst, src), by_table, upper_half)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_deq_scale(bits: u64) {
    on_core(|core| core.set_deq_scale(bits));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_deq_byte_scale(scale: f32, offset: i16, is_signed: bool) {
    on_core(|core| core.set_deq_scale(ByteScale::new(scale, offset, is_signed).0));
}

#[repr(C)]
pub struct DeqTable {
    scales: [f32; 16],
    offsets: [i16; 16],
    are_signed: [bool; 16],
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_deq_table(table: &Tensor, given: &DeqTable) {
    let entries: [_; TABLE_ENTRIES] =
        std::array::from_fn(|lane| ByteScale::new(given.scales[lane], given.offsets[lane], given.are_signed[lane]));
    on_core(|core| cast::set_deq_table(core, table, &entries)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_compare(
    call: &VectorCall,
    comparison: Comparison,
    dst: &Tensor,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: u64,
) {
    on_core(|core| compare::compare(core, call, comparison, (dst, src0, src1), scalar)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_compare_to_register(call: &VectorCall, comparison: Comparison, src0: &Tensor, src1: &Tensor) {
    on_core(|core| compare::compare_to_register(core, call, comparison, (src0, src1))).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_store_compare_mask(api: ApiName, dst: &Tensor) {
    on_core(|core| compare::store_register(core, api, dst)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_compare_mask(api: ApiName, src: &Tensor) {
    on_core(|core| compare::load_register(core, api, src)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_select(
    call: &VectorCall,
    mode: SelectMode,
    dst: &Tensor,
    bits: Option<&Tensor>,
    src0: &Tensor,
    src1: Option<&Tensor>,
    scalar: Option<&u64>,
) {
    let operands = SelectOperands { dst, bits, src0, src1, scalar: scalar.copied() };
    on_core(|core| select::select(core, call, mode, &operands)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_duplicate(call: &VectorCall, dst: &Tensor, scalar: u64) {
    on_core(|core| fill::duplicate(core, call, dst, scalar)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_broadcast_to_blocks(call: &VectorCall, dst: &Tensor, src: &Tensor) {
    on_core(|core| fill::broadcast_to_blocks(core, call, dst, src)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_create_index(call: &VectorCall, dst: &Tensor, first: u64) {
    on_core(|core| index::create_index(core, call, dst, first)).ok();
}
