//! A value that is set once and read without a lock, as a signal handler must, but is freed if the runtime is unloaded.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

pub struct Kept<T>(AtomicPtr<T>);

impl<T: Send + Sync> Kept<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    pub fn get(&self) -> Option<&T> {
        // SAFETY: it is null or comes from a box, which only `free` takes back.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    /// The caller sees to it that only one thread sets it.
    pub fn set(&self, value: T) -> &T {
        let value = Box::into_raw(Box::new(value));
        self.0.store(value, Ordering::Release);
        // SAFETY: as in `get`.
        unsafe { &*value }
    }

    /// # Safety
    /// No reference that it has given is used again.
    pub unsafe fn free(&self) {
        let value = self.0.swap(ptr::null_mut(), Ordering::AcqRel);
        if !value.is_null() {
            // SAFETY: it comes from a box, and the caller's promise.
            drop(unsafe { Box::from_raw(value) });
        }
    }
}
