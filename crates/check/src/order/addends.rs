//! The elements whose sum depends on when an atomic store lands.

use asctwin_arch::Space;
use asctwin_model::{Access, AtomicOp, Instruction, MemoryView, Operand, Region};

/// The floats to which `instruction` atomically adds something other than 0, as it does to pad a row to whole blocks.
pub fn changed_floats<'a>(instruction: &Instruction<'a>, memory: &dyn MemoryView) -> Option<(&'a Operand, Region)> {
    let adds = |operand: &&Operand| operand.access == Access::Atomic(AtomicOp::Add) && operand.dtype.is_float();
    let sum = instruction.operands.iter().find(adds)?;
    let copied = |source: &&Operand| {
        source.access == Access::Read && source.space == Space::Ub && source.region.bytes() == sum.region.bytes()
    };
    let Some(source) = instruction.operands.iter().find(copied) else { return Some((sum, sum.region.clone())) };
    let values: Vec<u8> =
        source.region.runs().into_iter().filter_map(|run| memory.bytes(Space::Ub, run)).flatten().copied().collect();
    let size = sum.dtype.size() as usize;
    let starts = sum.region.runs().into_iter().flat_map(|run| (run.start..run.end).step_by(size));
    let is_zero = |value: &[u8]| {
        value.split_last().is_some_and(|(top, rest)| top << 1 == 0 && rest.iter().all(|&byte| byte == 0))
    };
    let changed = starts.zip(values.chunks(size)).filter(|(_, value)| !is_zero(value)).map(|(start, _)| start);
    Some((sum, Region::listed(changed, size as u64))).filter(|(_, region)| !region.is_empty())
}
