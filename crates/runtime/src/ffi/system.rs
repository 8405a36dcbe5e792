//! A core's place in its launch, and its control registers.

use asctwin_machine::isa::system::{self, Saturating};
use asctwin_machine::{ApiName, CoreFacts};
use asctwin_model::{Span, TimingHint};
use asctwin_session::current;

use crate::kernel::{ask_core, on_core, try_on_core};

/// `frame` is that of the kernel's caller. Every call walks the stack, and need go no further than the kernel.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_enter_kernel(frame: usize) -> CoreFacts {
    ask_core(|core| {
        core.stack_top = frame + size_of::<[usize; 2]>();
        core.facts
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_core_facts() -> CoreFacts {
    ask_core(|core| core.facts)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_arch_version() -> u32 {
    ask_core(|core| core.chip.aicore)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_system_cycle() -> u64 {
    on_core(system::system_cycle)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_l2_hint(origin: u64, reads: bool, writes: bool, bypass: bool) {
    try_on_core(|core| core.hint(TimingHint::L2 { origin, reads, writes, bypass }));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_init_soc_state() {
    on_core(|core| core.init_soc_state());
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_system_workspace() -> u64 {
    ask_core(|core| core.registers.system_workspace)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_system_workspace(address: u64) {
    ask_core(|core| core.registers.system_workspace = address);
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_saturation(results: Saturating, saturate: bool) {
    on_core(|core| system::set_saturation(core, results, saturate));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_saturation(results: Saturating) -> bool {
    ask_core(|core| system::saturation(core, results))
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_size_of_unsized_tensor() {
    on_core(system::size_of_unsized_tensor);
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_trap() {
    on_core(|core| system::trap(core));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_control() -> u64 {
    ask_core(system::control)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_control(bits: u64) {
    on_core(|core| system::set_control(core, bits));
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_fail_option(option: ApiName, is_of_other_chips: bool) {
    on_core(|core| system::refuse_option(core, option.get(), is_of_other_chips));
}

/// Called before `main` for each variable that is declared `__gm__`.
///
/// # Safety
/// The bytes are those of a variable that lasts as long as the program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_declare_global(address: u64, bytes: u64, is_constant: bool) {
    // SAFETY: the caller's promise.
    current().with_device(|device, _| unsafe { device.adopt_variable(Span::at(address, bytes), is_constant) });
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_count_in_mask(count: u32) {
    ask_core(|core| core.leave_count_in_mask(count));
}
