//! The high-level element functions and quantisations.

use asctwin_machine::Tensor;
use asctwin_machine::isa::library::math::{self, FunctionCall};
use asctwin_machine::isa::library::quantise::{self, QuantConstants, Quantisation};
use asctwin_machine::isa::library::rank::{TopKPlan, TopKShape};
use asctwin_machine::isa::library::sizes::{self, FunctionShape, ScratchSizes};
use asctwin_model::{Author, Pipe};
use asctwin_session::current;

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_function(call: &FunctionCall, dst: &Tensor, a: Option<&Tensor>, b: Option<&Tensor>) {
    let call = FunctionCall { is_fast: call.is_fast && !current().settings().exact_reciprocals, ..*call };
    on_core(|core| math::apply(core, &call, dst, [a, b])).ok();
}

/// The barrier between two instructions that one call stands for.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_inner_vector_barrier() {
    on_core(|core| core.barrier(Pipe::V, Author::Library));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_quantise(call: &Quantisation, constants: &QuantConstants, count: u32) {
    on_core(|core| quantise::quantise(core, call, constants, count)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequantise_first(call: &Quantisation, count: u32, may_fold: bool) {
    on_core(|core| quantise::dequantise_first(core, call, count, may_fold)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequantise(call: &Quantisation, rows: u32, columns: u32, may_fold: bool) {
    on_core(|core| quantise::dequantise(core, call, (rows, columns), may_fold)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_anti_quantise(call: &Quantisation, k: u32, is_transposed: bool) {
    on_core(|core| quantise::anti_quantise(core, call, k, is_transposed)).ok();
}

// The rest are for the host.

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_function_sizes(shape: &FunctionShape) -> ScratchSizes {
    sizes::of_function(shape)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_quantisation_sizes(count: u32) -> ScratchSizes {
    sizes::of_quantisation(count)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_dequantisation_sizes(axes: u32, rows: u32, columns: u32) -> ScratchSizes {
    sizes::of_dequantisation(axes, rows, columns)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_anti_quantisation_sizes(
    count: u32,
    k: u32,
    scales: u32,
    is_transposed: bool,
    gives_half: bool,
) -> ScratchSizes {
    sizes::of_anti_quantisation(count, k, scales, is_transposed, gives_half)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_drop_out_sizes(count: u32) -> ScratchSizes {
    sizes::of_drop_out(count)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_selection_sizes(count: u32, mask_size: u32) -> ScratchSizes {
    sizes::of_selection(count, mask_size)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_top_k_size(shape: &TopKShape) -> u32 {
    shape.scratch_bytes()
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_top_k_plan(shape: &TopKShape, element_size: u32) -> TopKPlan {
    shape.plan(element_size)
}
