//! Instructions that move elements about inside UB, and sorting.

use asctwin_machine::isa::rearrange::compress::{self, Compression};
use asctwin_machine::isa::rearrange::gather::{self, GatherCall};
use asctwin_machine::isa::rearrange::interpolate::{self, Interpolation};
use asctwin_machine::isa::rearrange::masked_copy::{self, MaskedCopy};
use asctwin_machine::isa::rearrange::transpose::{self, BlockTranspose, ChannelTranspose};
use asctwin_machine::isa::sort::{self, GroupSort, Merge};
use asctwin_machine::{ApiName, Tensor};
use asctwin_model::DType;

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_masked(call: &MaskedCopy) {
    on_core(|core| masked_copy::copy_masked(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_gather_elements(call: &GatherCall) {
    on_core(|core| gather::gather_elements(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_gather_counted(call: &GatherCall) {
    on_core(|core| gather::gather_counted(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_gather_blocks(call: &GatherCall) {
    on_core(|core| gather::gather_blocks(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_interpolate(call: &Interpolation) {
    on_core(|core| interpolate::interpolate(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_compress(call: &Compression) -> u64 {
    on_core(|core| compress::compress(core, call)).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_square(api: ApiName, dst: &Tensor, src: &Tensor) {
    on_core(|core| transpose::transpose_square(core, api, dst, src)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_channels(call: &ChannelTranspose) {
    on_core(|core| transpose::transpose_channels(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_blocks(call: &BlockTranspose) {
    on_core(|core| transpose::transpose_blocks(core, call, &[])).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_transpose_listed_blocks(call: &BlockTranspose, dst_list: &Tensor, src_list: &Tensor) {
    on_core(|core| transpose::transpose_listed_blocks(core, call, dst_list, src_list)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_anywhere_in_ub(dtype: DType, raw: bool) -> Tensor {
    transpose::anywhere_in_ub(dtype, raw)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sort_groups(call: &GroupSort) {
    on_core(|core| sort::sort_groups(core, call)).ok();
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_merge(call: &Merge) {
    on_core(|core| sort::merge(core, call)).ok();
}
