//! Flags, barriers and signals between cores.

use asctwin_machine::Tensor;
use asctwin_machine::isa::sync::{self, GroupBarrier, TurnStep};
use asctwin_model::{Author, Pipe};

use crate::kernel::on_core;

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_flag(from: Pipe, to: Pipe, id: i32) {
    on_core(|core| core.set_user_flag(from, to, id));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_wait_flag(from: Pipe, to: Pipe, id: i32) {
    on_core(|core| core.wait_user_flag(from, to, id));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_barrier(pipe: Pipe) {
    on_core(|core| core.barrier(pipe, Author::User));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_barrier_all() {
    on_core(|core| core.barrier_all(Author::User));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_scalar_barrier(gm: bool, ub: bool) {
    on_core(|core| core.scalar_barrier(gm, ub));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cross_core_set(mode: u32, pipe: Pipe, all_pipes: bool, id: u32) {
    on_core(|core| sync::cross_core_set_flag(core, mode, (!all_pipes).then_some(pipe), id).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cross_core_wait(id: u32) {
    on_core(|core| sync::cross_core_wait_flag(core, id));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cross_core_sync_all() {
    on_core(|core| sync::sync_all(core, false));
}

/// It has a name of its own, by which the toolchain sees that it needs no cube core.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sync_all_vector_cores() {
    on_core(|core| sync::sync_all(core, true));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_sync_all_in_software(global: &Tensor, local: &Tensor, used_cores: i32, aiv_only: bool) {
    on_core(|core| sync::sync_all_in_software(core, global, local, used_cores, aiv_only).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_mailbox(set: bool, global: &Tensor, local: &Tensor, block: i32, event: i32, aiv_only: bool) {
    on_core(|core| sync::mailbox(core, set, global, local, (block, event), aiv_only).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_take_turns(step: TurnStep, global: &Tensor, local: &Tensor) {
    on_core(|core| sync::take_turns(core, step, global, local).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_group_arrive(barrier: &mut GroupBarrier, index: u32) {
    on_core(|core| barrier.arrive(core, index).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_group_wait(barrier: &mut GroupBarrier, index: u32) {
    on_core(|core| barrier.wait(core, index).ok());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_group_workspace_bytes(barrier: &GroupBarrier) -> u64 {
    barrier.workspace_bytes()
}
