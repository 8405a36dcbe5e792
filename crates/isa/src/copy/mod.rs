//! Copies between global memory, UB and L1.

pub mod atomic;
pub mod blocks;
pub mod layouts;
pub mod padded;
pub mod spill;
pub mod to_l1;

use std::num::NonZeroU32;

use asctwin_arch::{Pipe, Space};
use asctwin_machine::{Core, Memory, Tensor, call};
use asctwin_model::{Code, Instruction, Operand, Region};

/// The most blocks that one copy moves.
const MOST_BLOCKS: i128 = 4095;

/// Whether this core has both memories. The device drops a copy that is meant for the other kind of core.
#[inline]
fn concerns(core: &Core, dst: &Tensor, src: &Tensor) -> bool {
    core.has_memory(dst.space) && core.has_memory(src.space)
}

/// A length of 0 that the call's page does not allow.
#[cold]
pub fn report_empty(core: &mut Core, api: &str, parameter: &str) {
    let message = || format!("`{parameter}` of `{api}` is 0, which the manual does not allow for this call");
    if let Some(finding) = core.error(Code::BadArgument, message) {
        finding.help("check that the length was not cut to fit its field; if it may be 0, skip the call");
    }
}

/// A `blockCount` or `blockLen` of 0, which the manual calls no instruction at all on the A2 and A3 alone.
#[cold]
fn skip_empty(core: &mut Core, api: &str, blocks: u32) {
    if !core.chip.arch.skips_empty_copies {
        report_empty(core, api, if blocks == 0 { "blockCount" } else { "blockLen" });
    }
}

/// The two operands of a plain copy, whose address in global memory must be a multiple of `global_alignment`.
#[inline]
fn operands(core: &Core, dst: (&Tensor, Region), src: (&Tensor, Region), global_alignment: u32) -> [Operand; 2] {
    let mut operands = [core.store_operand("dst", dst.0, dst.1), src.0.read("src", src.1)];
    for operand in &mut operands {
        if operand.space == Space::Gm {
            operand.alignment = NonZeroU32::new(global_alignment);
        }
    }
    operands
}

#[inline]
fn transfer(core: &mut Core, api: &'static str, pipe: Pipe, operands: &[Operand; 2]) {
    core.use_atomic_mode(api, &operands[0], operands[1].dtype);
    core.issue(&Instruction::copy(api, pipe, operands), Memory::copy_operand);
}

/// A copy that the headers know to be empty, to or from a tensor in `local`.
#[call(asctwin_fail_empty_copy, Any)]
pub fn fail_empty(core: &mut Core, api: &'static str, parameter: &'static str, local: Space) {
    if core.has_memory(local) {
        report_empty(core, api, parameter);
    }
}
