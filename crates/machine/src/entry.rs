//! The way from a kernel's call into the machine: find the core of this thread, and the user's call stack.

use std::arch::asm;

use asctwin_model::{Site, SiteCache};

use crate::{Caller, Core, with_core};

const DEEPEST_STACK: usize = 32;

/// Runs `work` on the calling thread's core, at the caller's site. It must be inlined into the exported function.
#[inline(always)]
pub fn on_core<R>(work: impl FnOnce(&mut Core) -> R) -> R {
    try_on_core(work).unwrap_or_else(|| called_from_host())
}

/// As `on_core`, for what the host may call too.
#[inline(always)]
pub fn try_on_core<R>(work: impl FnOnce(&mut Core) -> R) -> Option<R> {
    let frame = frame_pointer();
    with_core(|core| {
        let site = site_of(frame, core);
        core.set_site(site);
        if core.is_interrupted() {
            core.stop();
        }
        let result = work(core);
        if let Some(listener) = core.listener {
            listener.call_ends(core);
        }
        result
    })
}

/// The frame of the exported function into which this is inlined, and where that returns to.
#[inline(always)]
pub fn caller() -> Caller {
    let frame = frame_pointer();
    [frame, return_addresses(frame, usize::MAX).next().unwrap_or(0)]
}

/// Tries a short way that knows its own site. A debugger must hear of every call, so there is none under it.
#[inline(always)]
pub fn short_way<R>(work: impl FnOnce(&mut Core) -> Option<R>) -> Option<R> {
    with_core(|core| if core.listener.is_some() { None } else { work(core) })?
}

/// As `on_core`, for a call that can neither cause an event nor a finding, and so needs no site.
#[inline(always)]
pub fn ask_core<R>(work: impl FnOnce(&mut Core) -> R) -> R {
    with_core(work).unwrap_or_else(|| called_from_host())
}

#[cold]
fn called_from_host() -> ! {
    asctwin_console::eprintln!(
        "asctwin: host code called a device function; launch the kernel with `kernel<<<blocks, nullptr, stream>>>(...)`"
    );
    std::process::abort()
}

#[inline(always)]
fn frame_pointer() -> usize {
    let frame: usize;
    // SAFETY: it only reads a register, which holds the frame's address because the runtime is built with frame pointers.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rbp", out(reg) frame, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, x29", out(reg) frame, options(nomem, nostack, preserves_flags));
    }
    frame
}

/// The return addresses of a chain of frames, as far as it stays in the stack below `top`.
#[inline(always)]
pub fn return_addresses(mut frame: usize, top: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if frame >= top.saturating_sub(size_of::<[usize; 2]>()) {
            return None;
        }
        // SAFETY: `frame` starts as a frame of this thread and only ever grows, so it lies in the live part of its stack.
        let [caller, return_address] = unsafe { (frame as *const [usize; 2]).read_unaligned() };
        frame = if caller > frame { caller } else { top };
        Some(return_address)
    })
    .take(DEEPEST_STACK)
}

#[inline]
fn site_of(frame: usize, core: &mut Core) -> Site {
    let top = core.stack_top;
    let hash = return_addresses(frame, top).fold(0, SiteCache::extend_hash);
    core.site_cache.get(hash, || intern(frame, top))
}

#[cold]
fn intern(frame: usize, top: usize) -> Site {
    Site::intern(&return_addresses(frame, top).collect::<Vec<_>>())
}
