//! The lane-wise instructions of the vector unit.

mod absorbing;
pub mod arithmetic;
pub mod cast;
pub mod compare;
pub mod fill;
pub mod index;
pub mod lanes;
pub mod layout;
pub mod overlap;
mod runs;
pub mod select;

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Tensor, TensorKind};
use asctwin_model::{Access, Operand};

/// The top of UB, which some calls use without asking.
pub fn reserved_scratch(core: &Core) -> Tensor {
    let size = core.chip.arch.library.reserved_scratch_bytes.into();
    let address = core.memory.size_of(Space::Ub).saturating_sub(size);
    Tensor { address, size, kind: TensorKind::Global, ..Tensor::INVALID }
}

/// The part of the reserved scratch space that `Select` spoils.
pub fn scratch_of_select(core: &Core, dtype: DType) -> Operand {
    let scratch = reserved_scratch(core).viewed_as(dtype);
    scratch.operand("the reserved scratch space", Access::Spoil, scratch.elements(32))
}
