//! Copies and the atomic mode.

use asctwin_machine::isa::copy::atomic::{self, AtomicChange};
use asctwin_machine::isa::copy::blocks::{self, BlockCopy};
use asctwin_machine::isa::copy::layouts::{self, FractalsOut, SliceCopy};
use asctwin_machine::isa::copy::padded::{self, PaddedCopy};
use asctwin_machine::isa::copy::report_empty;
use asctwin_machine::isa::copy::spill::{self, Spill};
use asctwin_machine::{ApiName, Tensor};
use asctwin_model::{DType, Space};

use crate::kernel::{ask_core, on_core};

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_count(api: ApiName, dst: &Tensor, src: &Tensor, count: u32) {
    on_core(|core| blocks::data_copy_count(core, api, *dst, *src, count)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_blocks(call: &BlockCopy) {
    on_core(|core| blocks::data_copy(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_spill(call: &Spill) {
    on_core(|core| spill::spill(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fail_empty_copy(api: ApiName, parameter: ApiName, local: Space) {
    on_core(|core| core.has_memory(local).then(|| report_empty(core, api.get(), parameter.get())));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_padded(call: &PaddedCopy) {
    on_core(|core| padded::data_copy_pad(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_slices(call: &SliceCopy) {
    on_core(|core| layouts::copy_slices(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_fractals_out(call: &FractalsOut) {
    on_core(|core| layouts::copy_fractals_out(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_pad_value(bits: u64) {
    ask_core(|core| padded::set_pad_value(core, bits));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_atomic(api: ApiName, change: AtomicChange, dtype: DType) {
    on_core(|core| atomic::set_mode(core, api, change, dtype)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_store_atomic(config: u16) {
    ask_core(|core| core.registers.store_atomic = config);
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_store_atomic() -> u16 {
    ask_core(|core| core.registers.store_atomic)
}
