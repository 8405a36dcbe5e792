//! `Matmul`, and its tiling on the host.

use asctwin_machine::isa::copy::padded::PaddedCopy;
use asctwin_machine::isa::cube::NdToNz;
use asctwin_machine::matmul::planner::{self, TilingRequest};
use asctwin_machine::matmul::{
    self, CubeTiling, MatmulBatch, MatmulKind, MatmulOutput, MatmulShape, MatmulSide, MatmulWait,
};
use asctwin_machine::{ApiName, Tensor};
use asctwin_model::{Position, Space};

use crate::kernel::{ask_core, on_core};
use asctwin_session::output::say;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_create(kind: &MatmulKind) -> u32 {
    ask_core(|core| matmul::create(core, kind))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_serve(workspace: Option<&u64>) {
    on_core(|core| matmul::serve(core, workspace.copied()));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_connect(workspace: Option<&u64>) {
    on_core(|core| matmul::connect(core, workspace.copied()));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_disconnect() {
    on_core(matmul::disconnect);
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_init(object: u32, tiling: Option<&CubeTiling>) {
    on_core(|core| matmul::init(core, object, tiling).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_whole_shape(object: u32, shape: MatmulShape, kb: i32, c_columns: i32) {
    on_core(|core| matmul::set_whole_shape(core, object, shape, kb, c_columns).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_single_shape(object: u32, api: ApiName, shape: MatmulShape) {
    on_core(|core| matmul::set_single_shape(core, object, api.get(), shape).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_input(object: u32, side: MatmulSide, tensor: &Tensor, transposed: bool) {
    on_core(|core| matmul::set_input(core, object, side, tensor, transposed).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_scalar_input(object: u32, side: MatmulSide, bits: u32) {
    on_core(|core| matmul::set_scalar_input(core, object, side, bits).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_bias(object: u32, bias: Option<&Tensor>) {
    on_core(|core| matmul::set_bias(core, object, bias).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_quant_scalar(object: u32, word: u64) {
    on_core(|core| matmul::set_quant_scalar(core, object, word).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_quant_vector(object: u32, words: &Tensor) {
    on_core(|core| matmul::set_quant_vector(core, object, words).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_sparse_index(object: u32, index: &Tensor) {
    on_core(|core| matmul::set_sparse_index(core, object, index).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_hf32(object: u32, enabled: bool, mode: i32) {
    on_core(|core| matmul::set_hf32(core, object, enabled, mode).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_user_word(object: u32, is_info: bool, word: u64) {
    on_core(|core| matmul::set_user_word(core, object, is_info, word).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_batch_counts(object: u32, a: i32, b: i32) {
    on_core(|core| matmul::set_batch_counts(core, object, a, b).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_set_workspace(object: u32, workspace: &Tensor) {
    on_core(|core| matmul::set_workspace(core, object, workspace).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_iterate(object: u32, sync: bool, adds: bool, into: Option<&Tensor>) -> bool {
    on_core(|core| matmul::iterate(core, object, sync, adds, into)).unwrap_or(false)
}

/// `copy` is a second place for the same result.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_get_result(
    object: u32,
    sync: bool,
    waits: bool,
    output: &MatmulOutput,
    copy: Option<&Tensor>,
) {
    let copy = copy.map(|&tensor| MatmulOutput { tensor, atomic: 0, ..*output });
    let outputs: Vec<_> = [*output].into_iter().chain(copy).collect();
    on_core(|core| matmul::get_result(core, object, sync, waits, &outputs).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_parked_result(object: u32, api: ApiName, batch: Option<&MatmulBatch>) -> Tensor {
    let none = Tensor { space: Space::Gm, ..Tensor::INVALID };
    on_core(|core| matmul::parked_result(core, object, api.get(), batch.map(|batch| &batch.counts))).unwrap_or(none)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_get_batch_result(object: u32, api: ApiName, batch: &MatmulBatch, output: &Tensor) {
    on_core(|core| matmul::get_batch_result(core, object, api.get(), &batch.counts, output).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_wait_for_fetch() {
    on_core(matmul::wait_for_fetch);
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_iterate_all(object: u32, output: &MatmulOutput, wait: MatmulWait, fake: bool) {
    on_core(|core| matmul::iterate_all(core, object, output, wait, fake).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_iterate_batch(
    object: u32,
    batch: &MatmulBatch,
    output: &MatmulOutput,
    wait: MatmulWait,
) {
    on_core(|core| matmul::iterate_batch(core, object, batch, output, wait).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_iterate_batches(
    object: u32,
    rounds: u32,
    batch: &MatmulBatch,
    sequential: bool,
    wait: MatmulWait,
) {
    on_core(|core| matmul::iterate_batches(core, object, rounds, batch, sequential, wait).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_wait(object: u32, api: ApiName) {
    on_core(|core| matmul::wait(core, object, api.get()).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_end(object: u32) {
    on_core(|core| matmul::end(core, object).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_matmul_padded_copy(rows: &PaddedCopy, fractals: &NdToNz) {
    on_core(|core| matmul::padded_copy_to_l1(core, rows, fractals).ok());
}

/// `GetTiling`. It says on the error stream why there is no tiling, as the vendor's does in its log.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_plan_tiling(request: &TilingRequest, tiling: &mut CubeTiling) -> bool {
    let planned = planner::plan(request).map(|planned| *tiling = planned);
    planned.inspect_err(|reason| say(format_args!("[WARNING] MatmulApi Tiling: {reason}\n"))).is_ok()
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_space_of(position: Position) -> Space {
    position.space()
}
