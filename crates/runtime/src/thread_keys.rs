//! Thread-local destructors that do not keep the runtime loaded, and do not run after it has gone.
//!
//! The C library will not unload a library while any thread has a destructor of its registered, and the main thread's
//! are so for good. So `build.rs` hides that service from the standard library, which then keeps its destructors under
//! a thread key. It never deletes its keys, so they are noted here.

use std::ffi::{c_int, c_void};
use std::sync::Mutex;

use asctwin_model::lock;

static KEYS: Mutex<Vec<libc::pthread_key_t>> = Mutex::new(Vec::new());

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

unsafe extern "C" {
    fn __real_pthread_key_create(key: &mut libc::pthread_key_t, destructor: Destructor) -> c_int;
}

/// # Safety
/// As for `pthread_key_create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __wrap_pthread_key_create(key: &mut libc::pthread_key_t, destructor: Destructor) -> c_int {
    // SAFETY: the caller's promise.
    let status = unsafe { __real_pthread_key_create(key, destructor) };
    // The standard library has no use for key 0, and deletes it itself.
    if status == 0 && *key != 0 {
        lock(&KEYS).push(*key);
    }
    status
}

/// The runtime is being unloaded, and has no thread of its own left.
pub fn delete_all() {
    for key in std::mem::take(&mut *lock(&KEYS)) {
        // SAFETY: the key is ours, and no code of ours runs after this.
        unsafe { libc::pthread_key_delete(key) };
    }
}
