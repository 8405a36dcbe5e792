//! The high-level calls that work on whole matrices: softmax, normalisation, reductions, ranking and layouts.

use asctwin_machine::isa::library::filter::{self, Filter};
use asctwin_machine::isa::library::generate;
use asctwin_machine::isa::library::norm_gradient::{self, FactorGradient, NormGradient};
use asctwin_machine::isa::library::norm_route::NormRows;
use asctwin_machine::isa::library::normalise::{self, Norm};
use asctwin_machine::isa::library::rank::{self, TopK};
use asctwin_machine::isa::library::reduce::{self, AxisReduction, RunningSum, XorSum};
use asctwin_machine::isa::library::reshape::{self, Extents, Reshape};
use asctwin_machine::isa::library::softmax::{self, Softmax, SoftmaxAdjustment};
use asctwin_machine::isa::library::softmax_route::SoftmaxCall;
use asctwin_machine::isa::library::tiling::gradient::{FactorGradientPlan, InputGradientPlan};
use asctwin_machine::isa::library::tiling::norm_plans::{BatchPlan, GroupPlan, LayerPlan, RmsPlan, SeparatePlan};
use asctwin_machine::isa::library::tiling::reshape::{Conversion, PadPlan, TransposePlan};
use asctwin_machine::isa::library::transpose;
use asctwin_machine::isa::library::welford::{self, MomentMerge, MomentUpdate};
use asctwin_machine::isa::sort::GroupSort;
use asctwin_machine::{ApiName, Tensor};
use asctwin_model::DType;

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_adjust_softmax(call: &SoftmaxAdjustment) -> bool {
    on_core(|core| softmax::adjust(core, call)).unwrap_or(false)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_softmax(call: &Softmax) {
    on_core(|core| softmax::softmax(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_softmax_gradient(call: &SoftmaxCall, dst: &Tensor, grad: &Tensor, src: &Tensor) {
    on_core(|core| softmax::softmax_gradient(core, call, *dst, *grad, *src)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_layer_norm(call: &Norm, plan: &LayerPlan) {
    on_core(|core| normalise::layer(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_deep_norm(call: &Norm, plan: &LayerPlan) {
    on_core(|core| normalise::deep(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_rms_norm(call: &Norm, plan: &RmsPlan) {
    on_core(|core| normalise::root_mean_square(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_normalise_given(call: &Norm, shape: NormRows) {
    on_core(|core| normalise::given(core, call, shape)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_layer_norm_with_rstd(call: &Norm, shape: NormRows, plan: &SeparatePlan) {
    on_core(|core| normalise::layer_with_rstd(core, call, shape, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_batch_norm(call: &Norm, plan: &BatchPlan) {
    on_core(|core| normalise::batch(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_group_norm(call: &Norm, plan: &GroupPlan) {
    on_core(|core| normalise::groups(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_norm_gradient(call: &NormGradient, plan: &InputGradientPlan) {
    on_core(|core| norm_gradient::input_gradient(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_factor_gradient(call: &FactorGradient, plan: &FactorGradientPlan) {
    on_core(|core| norm_gradient::factor_gradient(core, call, plan)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_update_moments(call: &MomentUpdate) {
    on_core(|core| welford::update(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_merge_moments(call: &MomentMerge) {
    on_core(|core| welford::finalise(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reduce_pattern(call: &AxisReduction) {
    on_core(|core| reduce::reduce_pattern(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reduce_rows(call: &AxisReduction, pitch: u32, accumulator: DType) {
    on_core(|core| reduce::reduce_rows(core, call, pitch, accumulator)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_xor_sum(call: &XorSum) {
    on_core(|core| reduce::xor_sum(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_running_sum(call: &RunningSum) {
    on_core(|core| reduce::running_sum(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sort_all(call: &GroupSort, work: &Tensor) {
    on_core(|core| rank::sort_all(core, call, work)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_top_k(call: &TopK) {
    on_core(|core| rank::top_k(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_drop_out(call: &Filter, keep_probability: f32, mode: u32, is_set_up: bool) {
    on_core(|core| filter::drop_out(core, call, keep_probability, mode, is_set_up)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_select_by_elements(call: &Filter, scalar: f32, keeps_marked: bool, reuses_mask: bool) {
    on_core(|core| filter::select(core, call, scalar, keeps_marked, reuses_mask)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_progression(api: ApiName, dst: &Tensor, first: f64, step: f64, count: i32) {
    on_core(|core| generate::progression(core, api, dst, first, step, count)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fill_global(api: ApiName, dst: &Tensor, count: u64, bits: u64, is_basic: bool) {
    on_core(|core| generate::fill_global(core, api, dst, count, bits, is_basic)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_broadcast_matrix(call: &Reshape, to: Extents, from: Extents, along_rows: bool) {
    on_core(|core| reshape::broadcast(core, call, [to, from], along_rows)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_pad_rows(call: &Reshape, plan: &PadPlan, left: u32, right: u32, bits: u64) {
    on_core(|core| reshape::pad(core, call, plan, [left, right], bits)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_unpad_rows(call: &Reshape, shape: Extents, right: u16) {
    on_core(|core| reshape::unpad(core, call, shape, right)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_convert_format(call: &Reshape, sizes: &[u32; 5], conversion: Conversion) {
    on_core(|core| reshape::convert_format(core, call, *sizes, conversion)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_heads(call: &Reshape, plan: &TransposePlan, kind: u32) {
    on_core(|core| transpose::transpose(core, call, plan, kind)).ok();
}
