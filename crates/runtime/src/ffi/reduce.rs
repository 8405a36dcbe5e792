//! Reductions, and the registers in which vector instructions leave results.

use asctwin_machine::isa::reduce::groups::{self, GroupReduction};
use asctwin_machine::isa::reduce::whole::{self, WholeReduction};
use asctwin_machine::isa::reduce::{self, VectorResults};
use asctwin_machine::isa::vector::lanes::{VectorMask, VectorStrides};
use asctwin_machine::{ApiName, Register, Tensor};

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reduce_groups(call: &GroupReduction) {
    on_core(|core| groups::reduce_groups(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reduce_whole(call: &WholeReduction) {
    on_core(|core| whole::reduce_whole(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_accumulate(src: &Tensor, mask: &VectorMask, strides: VectorStrides) {
    on_core(|core| whole::accumulate(core, src, mask, strides)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_vector_results(api: ApiName, which: Register, raw: bool) -> VectorResults {
    on_core(|core| reduce::read_results(core, api.get(), which, raw))
}
