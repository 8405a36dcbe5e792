//! The cube core's instructions and registers.

use asctwin_machine::isa::cube::{
    self, CubeFill, FeatureMap, Fixpipe, FixpipeBatch, Load2d, Load3d, Load3dRepeat, Mmad, NdToNz,
};
use asctwin_machine::{ApiName, Tensor};

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_copy_nd_to_nz(args: &NdToNz) {
    on_core(|core| cube::nd_to_nz(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cube_fill(api: ApiName, args: &CubeFill) {
    on_core(|core| cube::fill(core, api.get(), args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_data_2d(args: &Load2d) {
    on_core(|core| cube::load_2d(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_data_of_another_chip() {
    on_core(|core| cube::load_2d_v2(core).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_data_with_transpose(args: &Load2d) {
    on_core(|core| cube::load_with_transpose(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_data_sparse(args: &Load2d, index: &Tensor) {
    on_core(|core| cube::load_sparse(core, args, index).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_load_data_3d(args: &Load3d) {
    on_core(|core| cube::load_3d(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_mmad(args: &Mmad) {
    on_core(|core| cube::mmad(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fixpipe(args: &Fixpipe, batch: FixpipeBatch, scalar: u64, table: Option<&Tensor>) {
    on_core(|core| cube::fixpipe_call(core, args, batch, scalar, table).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fixpipe_copy(args: &Fixpipe) {
    on_core(|core| cube::copy_from_l0c(core, args).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_hf32(enabled: bool) {
    on_core(|core| cube::set_hf32(core, enabled));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_hf32_rounding(ties_to_zero: bool) {
    on_core(|core| cube::set_hf32_rounding(core, ties_to_zero));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_feature_map(map: FeatureMap, right: bool) {
    on_core(|core| cube::set_feature_map(core, map, right).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_load_padding(bits: u32) {
    on_core(|core| cube::set_load_padding(core, bits));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_load_repeat(repeat: Load3dRepeat) {
    on_core(|core| cube::set_load_repeat(core, repeat).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_load_boundary(boundary: u32) {
    on_core(|core| cube::set_load_boundary(core, boundary).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_nz_to_nd(batch: FixpipeBatch) {
    on_core(|core| cube::set_fixpipe_batch(core, batch));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_quant_scalar(word: u64) {
    on_core(|core| cube::set_quant_scalar(core, word));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_quant_table(table: Option<&Tensor>, clear_unit_flags: bool) {
    on_core(|core| cube::set_quant_table(core, table.copied(), clear_unit_flags));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_row_major(is_row_major: bool) {
    on_core(|core| cube::set_row_major(core, is_row_major));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_fpc(bits: u64) {
    on_core(|core| cube::set_fixpipe_config(core, bits));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fixpipe_config() -> u64 {
    on_core(|core| cube::fixpipe_config(core))
}
