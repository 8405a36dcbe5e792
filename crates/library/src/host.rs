//! The host's `Get...TmpSize` and tiling functions for the calls on matrices.
//!
//! Those that can fail say whether they have an answer. Without one, a plan is empty.

use asctwin_arch::Architecture;

use crate::rank::{TopKPlan, TopKShape};
use crate::tiling::gradient::{self, FactorGradientPlan, InputGradientPlan};
use crate::tiling::norm::NormRequest;
use crate::tiling::norm_plans::{BatchPlan, GroupPlan, LayerPlan, RmsPlan, SeparatePlan};
use crate::tiling::reduce::{self, PatternForm};
use crate::tiling::reshape::{self, Conversion, PadPlan, TensorFormat, TransposePlan, UnpadPlan};
use crate::tiling::softmax::{SoftmaxForm, SoftmaxPlan};
use crate::tiling::{Bounds, HostShape};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct HostSizes {
    pub most: u32,
    pub least: u32,
}

impl HostSizes {
    fn take(&mut self, bounds: Option<Bounds>) -> bool {
        bounds.map(|bounds| *self = Self { most: bounds.most as u32, least: bounds.least as u32 }).is_some()
    }
}

fn numbered(npu_arch: u32) -> Option<&'static Architecture> {
    Architecture::all().find(|known| known.number == npu_arch)
}

fn give_plan<Plan: Default>(made: Option<Plan>, plan: &mut Plan) -> bool {
    let is_made = made.is_some();
    *plan = made.unwrap_or_default();
    is_made
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_softmax_sizes(form: &SoftmaxForm, shape: &HostShape, sizes: &mut HostSizes) -> bool {
    sizes.take(form.bounds(shape))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_softmax_plan(
    form: &SoftmaxForm,
    shape: &HostShape,
    bytes: u32,
    plan: &mut SoftmaxPlan,
) -> bool {
    give_plan(form.plan_on_host(shape, bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_suits_basic_block(plan: &SoftmaxPlan, element_size: u32) -> bool {
    plan.suits_basic_block(element_size)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_norm_sizes(request: &NormRequest, sizes: &mut HostSizes) -> bool {
    sizes.take(request.bounds())
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_layer_plan(request: &NormRequest, bytes: u32, plan: &mut LayerPlan) -> bool {
    give_plan(request.layer_plan(bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_separate_plan(request: &NormRequest, bytes: u32, plan: &mut SeparatePlan) -> bool {
    give_plan(request.separate_plan(bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_group_plan(request: &NormRequest, bytes: u32, plan: &mut GroupPlan) -> bool {
    give_plan(request.group_plan(bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_rms_plan(request: &NormRequest, bytes: u32, plan: &mut RmsPlan) -> bool {
    give_plan(request.rms_plan(bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_batch_plan(request: &NormRequest, bytes: u32, plan: &mut BatchPlan) -> bool {
    give_plan(request.batch_plan(bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_input_gradient_plan(request: &NormRequest, bytes: u32, plan: &mut InputGradientPlan) -> bool {
    give_plan(gradient::input_plan(request, bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_factor_gradient_plan(
    request: &NormRequest,
    bytes: u32,
    plan: &mut FactorGradientPlan,
) -> bool {
    give_plan(gradient::factor_plan(request, bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_pattern_sizes(form: &PatternForm, shape: &HostShape, sizes: &mut HostSizes) -> bool {
    sizes.take(form.bounds(shape))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sum_sizes(count: u32, size: u32, sizes: &mut HostSizes) -> bool {
    sizes.take(reduce::sum_bounds(count, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_mean_sizes(count: u32, size: u32, accumulator_size: u32, sizes: &mut HostSizes) -> bool {
    sizes.take(reduce::mean_bounds(count, size, accumulator_size))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_xor_sum_sizes(
    shape: &HostShape,
    size: u32,
    reuses_source: bool,
    sizes: &mut HostSizes,
) -> bool {
    sizes.take(reduce::xor_bounds(shape, size, reuses_source))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_running_sum_sizes(
    shape: &HostShape,
    size: u32,
    along_rows: bool,
    sizes: &mut HostSizes,
) -> bool {
    sizes.take(reduce::running_sum_bounds(shape, size, along_rows))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_broadcast_sizes(
    from: &HostShape,
    to: &HostShape,
    size: u32,
    arch: u32,
    sizes: &mut HostSizes,
) -> bool {
    sizes.take(numbered(arch).and_then(|arch| reshape::broadcast_bounds(from, to, size, arch)))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_pad_sizes(shape: &HostShape, size: u32, sizes: &mut HostSizes) -> bool {
    sizes.take(reshape::pad_bounds(shape, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_pad_plan(shape: &HostShape, live: u32, size: u32, bytes: u32, plan: &mut PadPlan) -> bool {
    give_plan(PadPlan::new([shape.dims[0] as u32, shape.dims[1] as u32, live], size, bytes.into()), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_unpad_sizes(shape: &HostShape, size: u32, arch: u32, sizes: &mut HostSizes) -> bool {
    let needs_scratch = numbered(arch).is_some_and(|arch| arch.library.unpads_through_scratch);
    sizes.take(reshape::pad_bounds(shape, size).filter(|_| needs_scratch).or(Some(Bounds { least: 0, most: 0 })))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_unpad_plan(shape: &HostShape, size: u32, bytes: u32, plan: &mut UnpadPlan) -> bool {
    give_plan(UnpadPlan::new([shape.dims[0] as u32, shape.dims[1] as u32], size, bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_sizes(kind: u32, shape: &HostShape, size: u32, sizes: &mut HostSizes) -> bool {
    sizes.take(reshape::transpose_bounds(kind, shape, size))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_plan(
    kind: u32,
    shape: &HostShape,
    size: u32,
    bytes: u32,
    plan: &mut TransposePlan,
) -> bool {
    give_plan(TransposePlan::on_host(kind, shape, size, bytes), plan)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_conversion_sizes(
    from: &HostShape,
    from_format: TensorFormat,
    to: &HostShape,
    to_format: TensorFormat,
    size: i32,
    arch: u32,
    sizes: &mut HostSizes,
) -> bool {
    let is_possible = size == 2 && numbered(arch).is_some_and(|arch| arch.library.converts_formats);
    sizes.take(Conversion::between(from_format, to_format).filter(|_| is_possible).and_then(|it| it.bounds(from, to)))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_top_k_size(shape: &TopKShape) -> u32 {
    shape.scratch_bytes()
}

/// A request that is refused leaves the plan as it was.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_top_k_plan(shape: &TopKShape, element_size: u32, plan: &mut TopKPlan) -> bool {
    (element_size > 0).then(|| *plan = shape.plan(element_size)).is_some()
}
