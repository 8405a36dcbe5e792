//! The mode that makes stores to global memory combine with what is there.

use asctwin_arch::DType;
use asctwin_machine::{ApiName, Core, Step, call};
use asctwin_model::AtomicOp;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicChange {
    Off,
    Add,
    Max,
    Min,
    /// Gives the element type, and starts adding if the mode was off.
    Arm,
}

/// `DType::Opaque` keeps the element type.
#[call(asctwin_set_atomic, Any)]
pub fn set_mode(core: &mut Core, api: ApiName, change: AtomicChange, dtype: DType) -> Step {
    if dtype != DType::Opaque {
        core.require_dtype(api.get(), dtype, core.chip.arch.types.atomic)?;
        core.set_atomic_dtype(dtype);
    }
    match change {
        AtomicChange::Off => core.set_atomic(None),
        AtomicChange::Add => core.set_atomic(Some(AtomicOp::Add)),
        AtomicChange::Max => core.set_atomic(Some(AtomicOp::Max)),
        AtomicChange::Min => core.set_atomic(Some(AtomicOp::Min)),
        AtomicChange::Arm => core.set_atomic(core.registers.atomic().or(Some(AtomicOp::Add))),
    }
    Ok(())
}

#[call(asctwin_set_store_atomic, Any, no_site)]
pub fn set_store_mode(core: &mut Core, config: u16) {
    core.registers.store_atomic = config;
}

#[call(asctwin_store_atomic, Any, no_site)]
pub fn store_mode(core: &Core) -> u16 {
    core.registers.store_atomic
}
