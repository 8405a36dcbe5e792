//! Call stacks from unwind tables: slower than the walk that kernels use, but host code may lack frame pointers.

use std::ptr;

use asctwin_model::Site;

pub const MOST_FRAMES: usize = 32;

/// Return addresses, innermost first. Those inside the runtime have no source, so no report shows them.
pub fn unwind() -> impl Iterator<Item = usize> {
    let mut frames = [ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the buffer has room for as many frames as are asked for.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), MOST_FRAMES as i32) };
    frames.into_iter().take(count as usize).map(|frame| frame.addr())
}

/// The first walk loads the unwinder, which a signal handler must not have to do.
pub fn load_unwinder() {
    drop(unwind());
}

pub fn host_site() -> Site {
    Site::intern(&unwind().collect::<Vec<_>>())
}

/// In a signal handler: the stack that was interrupted at `program_counter`, which is given as a return address would be.
pub fn unwind_from(program_counter: u64) -> impl Iterator<Item = usize> {
    let interrupted = program_counter as usize;
    let callers = unwind().skip_while(move |&frame| frame != interrupted).skip(1);
    [interrupted + 1].into_iter().chain(callers)
}

/// Where a thread was when a signal came.
pub struct Registers {
    pub program_counter: u64,
    pub stack_pointer: u64,
}

impl Registers {
    /// # Safety
    /// `context` is the third argument of a signal handler.
    pub unsafe fn of(context: *mut std::ffi::c_void) -> Self {
        // SAFETY: the caller's promise.
        let machine = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
        #[cfg(target_arch = "x86_64")]
        let [program_counter, stack_pointer] =
            [libc::REG_RIP, libc::REG_RSP].map(|name| machine.gregs[name as usize] as u64);
        #[cfg(target_arch = "aarch64")]
        let [program_counter, stack_pointer] = [machine.pc, machine.sp];
        Self { program_counter, stack_pointer }
    }
}
