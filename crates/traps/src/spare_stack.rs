//! A second stack for a thread, on which an overflow of its own can be reported.

use std::{mem, ptr};

/// Enough to read debug information and write a report.
const BYTES: usize = 1 << 20;

thread_local! {
    static SPARE: Option<SpareStack> = SpareStack::install();
}

/// It goes when its thread ends.
struct SpareStack(Box<[mem::MaybeUninit<u8>]>);

/// Gives the calling thread one, unless it has one already.
pub fn prepare_thread() {
    SPARE.with(|_| ());
}

fn exchange(new: Option<&libc::stack_t>) -> libc::stack_t {
    let mut old = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: a `SpareStack` takes its memory away from the thread before it frees it.
    unsafe { libc::sigaltstack(new.map_or(ptr::null(), ptr::from_ref), &raw mut old) };
    old
}

impl SpareStack {
    fn install() -> Option<Self> {
        (exchange(None).ss_flags & libc::SS_DISABLE != 0).then(|| {
            let mut spare = Self(Box::new_uninit_slice(BYTES));
            exchange(Some(&libc::stack_t { ss_sp: spare.0.as_mut_ptr().cast(), ss_flags: 0, ss_size: BYTES }));
            spare
        })
    }
}

impl Drop for SpareStack {
    fn drop(&mut self) {
        if exchange(None).ss_sp == self.0.as_mut_ptr().cast() {
            exchange(Some(&libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 }));
        }
    }
}
