//! The scalar unit's calls. A value travels at the low end of a word.

use std::ffi::c_void;

use asctwin_arch::Rounding;
use asctwin_machine::entry::{caller, on_core, short_way};
use asctwin_machine::{Caller, Core, Tensor, call};
use asctwin_numeric::rounding::Round;

#[call(asctwin_load_scalar, Any)]
#[inline(always)]
pub fn load(tensor: &Tensor, offset: u64, bytes: usize) -> u64 {
    let caller = caller();
    short_way(|core| core.load_in_run(caller, &tensor.advanced(offset), bytes))
        .unwrap_or_else(|| load_the_long_way(caller, tensor, offset, bytes))
}

#[inline(never)]
fn load_the_long_way(caller: Caller, tensor: &Tensor, offset: u64, bytes: usize) -> u64 {
    on_core(|core| {
        let value = core.load_scalar(&tensor.advanced(offset), bytes);
        core.name_run(caller, tensor);
        value
    })
}

#[call(asctwin_store_scalar, Store)]
#[inline(always)]
pub fn store(tensor: &Tensor, offset: u64, bytes: usize, value: u64) {
    let caller = caller();
    short_way(|core| core.store_in_run(caller, &tensor.advanced(offset), bytes, value))
        .unwrap_or_else(|| store_the_long_way(caller, tensor, offset, bytes, value));
}

#[inline(never)]
fn store_the_long_way(caller: Caller, tensor: &Tensor, offset: u64, bytes: usize, value: u64) {
    on_core(|core| {
        core.store_scalar(&tensor.advanced(offset), bytes, value);
        core.name_run(caller, tensor);
    });
}

/// 0 for an element that lies in no memory.
#[call(asctwin_reference_scalar, Any)]
pub fn reference(core: &mut Core, tensor: &Tensor, offset: u64, bytes: usize) -> *mut c_void {
    core.reference(&tensor.advanced(offset), bytes).unwrap_or(0) as *mut c_void
}

#[call(asctwin_load_word, Any)]
pub fn load_word(core: &mut Core, word: &Tensor, bytes: usize) -> u64 {
    let mut value = [0; 8];
    core.load_word(word, &mut value[..bytes]);
    u64::from_le_bytes(value)
}

#[call(asctwin_store_word, Store)]
pub fn store_word(core: &mut Core, word: &Tensor, bytes: usize, value: u64) {
    core.store_word(word, &value.to_le_bytes()[..bytes]);
}

#[call(asctwin_clean_cache, Any)]
pub fn clean_cache(core: &mut Core, address: u64, whole: bool) {
    core.clean_cache((!whole).then_some(address));
}

/// It saturates, and makes a NaN 0.
#[call(asctwin_round_to_int, Any)]
pub fn round_to_int(value: f32, rounding: Rounding) -> i32 {
    rounding.to_integer(value) as i32
}

#[call(asctwin_round_to_odd_half, Any)]
pub fn round_to_odd_half(value: f32) -> f32 {
    Rounding::Odd.to_half(value)
}
