//! A stopped core abandons its frames, and what they own. Under `--asan` that must not pass for a leak of the program's.

use std::ffi::{CStr, c_void};
use std::mem::transmute;
use std::sync::LazyLock;

type Switch = extern "C" fn();

/// They turn the check off and on for what the calling thread allocates.
static SWITCHES: LazyLock<Option<(Switch, Switch)>> =
    LazyLock::new(|| switch(c"__lsan_disable").zip(switch(c"__lsan_enable")));

fn switch(name: &CStr) -> Option<Switch> {
    // SAFETY: it is null, or has the signature that the sanitizer's public header gives it.
    unsafe { transmute::<*mut c_void, Option<Switch>>(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())) }
}

/// What `work` allocates is never reported.
pub fn unwatched<R>(work: impl FnOnce() -> R) -> R {
    let Some((disable, enable)) = *SWITCHES else { return work() };
    disable();
    let result = work();
    enable();
    result
}
