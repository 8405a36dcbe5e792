//! What instructions of every family ask about their operands before they are issued.

use asctwin_arch::{Pipe, Space};
use asctwin_machine::{Core, Rejected, Step, Tensor};
use asctwin_model::{Code, MemoryView, Operand, Region, Stage};

pub const VECTOR_BARRIER: Stage = Stage::Edge { from: Pipe::V, to: Pipe::V };

/// As `Core::require`, for what must be there, such as a register that an earlier call sets.
#[inline]
pub fn require_some<T>(core: &mut Core, value: Option<T>, message: impl FnOnce() -> String) -> Step<T> {
    core.require(value.is_some(), message)?;
    value.ok_or(Rejected)
}

pub fn require_ub(core: &mut Core, api: &str, tensors: &[(&str, &Tensor)]) -> Step {
    tensors.iter().try_for_each(|(name, tensor)| core.require_space(api, name, tensor, &[Space::Ub]))
}

/// Reports two operands that share a byte.
pub fn check_apart(core: &mut Core, api: &str, first: &Operand, second: &Operand) {
    if first.region.overlaps(&second.region) {
        let (first, second) = (first.name, second.name);
        core.error(Code::BadArgument, || format!("`{first}` and `{second}` of `{api}` overlap, but must be apart"));
    }
}

/// What an operand holds before its instruction is announced, where that decides the other operands.
///
/// It is empty if the operand leaves UB: the instruction is then reported, and does not run.
pub fn read_ahead(core: &mut Core, region: &Region) -> Vec<u8> {
    core.settle(Space::Ub, region.bounds());
    let mut bytes = Vec::new();
    if core.memory.bytes(Space::Ub, region.bounds()).is_some() {
        core.memory.gather(Space::Ub, region, &mut bytes);
    }
    bytes
}

/// The stages of a call whose first step touches the operands `first`, and is followed by a barrier.
pub fn staged(operands: &[Operand], first: &[usize]) -> [Stage; 3] {
    let first = first.iter().map(|&index| operands[index].clone()).collect();
    [Stage::Work(Pipe::V, first), VECTOR_BARRIER, Stage::Work(Pipe::V, operands.to_vec())]
}
