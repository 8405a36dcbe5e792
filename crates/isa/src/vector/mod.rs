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

use asctwin_machine::{Core, Tensor, TensorKind};
use asctwin_model::{Access, DType, Operand, Space};
use asctwin_numeric::element::Element;

/// The top of UB, which some calls use without asking.
const SCRATCH_BYTES: u64 = 8 * 1024;

/// Types with no arithmetic of their own count as unsigned integers.
#[inline]
pub fn element_of(dtype: DType) -> Element {
    match dtype {
        DType::I4 => Element::I4,
        DType::I8 => Element::I8,
        DType::U8 | DType::Bool | DType::Opaque => Element::U8,
        DType::I16 => Element::I16,
        DType::U16 => Element::U16,
        DType::I32 => Element::I32,
        DType::U32 => Element::U32,
        DType::I64 | DType::U64 | DType::F64 => Element::I64,
        DType::F16 => Element::F16,
        DType::Bf16 => Element::Bf16,
        DType::F32 => Element::F32,
    }
}

/// The last 8 KB of UB.
pub fn reserved_scratch(core: &Core) -> Tensor {
    let address = core.memory.size_of(Space::Ub).saturating_sub(SCRATCH_BYTES);
    Tensor { address, size: SCRATCH_BYTES, kind: TensorKind::Global, ..Tensor::INVALID }
}

/// The part of the reserved scratch space that `Select` spoils.
pub fn scratch_of_select(core: &Core, dtype: DType) -> Operand {
    let scratch = reserved_scratch(core).viewed_as(dtype);
    scratch.operand("the reserved scratch space", Access::Spoil, scratch.elements(32))
}
