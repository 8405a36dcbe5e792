//! Loads and stores through raw pointers. The program is compiled as if for ThreadSanitizer, and we serve its hooks.

use std::ffi::c_void;

use asctwin_host::host_touches;
use asctwin_machine::entry::try_on_core;
use asctwin_machine::with_core;
use asctwin_model::Span;
use asctwin_session::is_device_address;

use crate::host_access;

#[inline(always)]
fn touch(pointer: *const c_void, bytes: usize, write: bool) {
    if is_device_address(pointer as u64) {
        touch_device(pointer as u64, bytes as u64, write);
    } else {
        host_touches(pointer as u64, bytes as u64, write);
    }
}

/// Out of line, so that the host's own accesses cost two comparisons and no more.
#[inline(never)]
fn touch_device(address: u64, bytes: u64, write: bool) {
    let on_core = try_on_core(|core| {
        if !asctwin_aclnn::intercepts_access(core, Span::at(address, bytes), write) {
            core.touch(address, bytes, write);
        }
        if write {
            asctwin_debugger::store_follows();
        }
    });
    if on_core.is_none() {
        host_access::report(Span::at(address, bytes), write);
    }
}

macro_rules! access_hooks {
    ($($bytes:literal: $($read:ident),* / $($write:ident),*;)*) => {$(
        $(#[unsafe(no_mangle)]
        pub extern "C" fn $read(pointer: *const c_void) {
            touch(pointer, $bytes, false);
        })*
        $(#[unsafe(no_mangle)]
        pub extern "C" fn $write(pointer: *const c_void) {
            touch(pointer, $bytes, true);
        })*
    )*};
}

access_hooks! {
    1: __tsan_read1 / __tsan_write1;
    2: __tsan_read2, __tsan_unaligned_read2 / __tsan_write2, __tsan_unaligned_write2;
    4: __tsan_read4, __tsan_unaligned_read4 / __tsan_write4, __tsan_unaligned_write4;
    8: __tsan_read8, __tsan_unaligned_read8 / __tsan_write8, __tsan_unaligned_write8;
    16: __tsan_read16, __tsan_unaligned_read16 / __tsan_write16, __tsan_unaligned_write16;
}

#[unsafe(no_mangle)]
pub extern "C" fn __tsan_init() {}

#[unsafe(no_mangle)]
pub extern "C" fn __tsan_vptr_read(_slot: *const c_void) {}

#[unsafe(no_mangle)]
pub extern "C" fn __tsan_vptr_update(_slot: *const c_void, _table: *const c_void) {}

/// # Safety
/// As for `memmove`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tsan_memmove(to: *mut c_void, from: *const c_void, bytes: usize) -> *mut c_void {
    touch(from, bytes, false);
    touch(to, bytes, true);
    // SAFETY: the caller's promise.
    unsafe { libc::memmove(to, from, bytes) }
}

/// # Safety
/// As for `memcpy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tsan_memcpy(to: *mut c_void, from: *const c_void, bytes: usize) -> *mut c_void {
    touch(from, bytes, false);
    touch(to, bytes, true);
    // SAFETY: the caller's promise.
    unsafe { libc::memcpy(to, from, bytes) }
}

/// # Safety
/// As for `memset`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __tsan_memset(to: *mut c_void, value: i32, bytes: usize) -> *mut c_void {
    touch(to, bytes, true);
    // SAFETY: the caller's promise.
    unsafe { libc::memset(to, value, bytes) }
}

/// A read that libc makes for the program. What a kernel saves, as `ToFile` does, is a dump, and not the device's.
fn read_in_libc(pointer: *const c_void, bytes: usize) {
    if !is_device_address(pointer as u64) {
        host_touches(pointer as u64, bytes as u64, false);
    } else if with_core(|_| ()).is_none() {
        host_access::report(Span::at(pointer as u64, bytes as u64), false);
    }
}

/// The linker leads the program's own calls of `write`, `fwrite` and `memcmp` here, since that is how a host saves or
/// checks an output.
///
/// # Safety
/// As for `write`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_write(file: i32, from: *const c_void, bytes: usize) -> isize {
    read_in_libc(from, bytes);
    // SAFETY: the caller's promise.
    unsafe { libc::write(file, from, bytes) }
}

/// # Safety
/// As for `fwrite`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_fwrite(from: *const c_void, size: usize, count: usize, file: *mut c_void) -> usize {
    read_in_libc(from, size.saturating_mul(count));
    // SAFETY: the caller's promise.
    unsafe { libc::fwrite(from, size, count, file.cast()) }
}

/// # Safety
/// As for `memcmp`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_memcmp(one: *const c_void, other: *const c_void, bytes: usize) -> i32 {
    read_in_libc(one, bytes);
    read_in_libc(other, bytes);
    // SAFETY: the caller's promise.
    unsafe { libc::memcmp(one, other, bytes) }
}

/// What the compiler makes of a `memcmp` that is only tested for 0.
///
/// # Safety
/// As for `memcmp`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_bcmp(one: *const c_void, other: *const c_void, bytes: usize) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { __wrap_memcmp(one, other, bytes) }
}
