//! Lists and texts that cross between the host headers and here. The lender keeps each alive for its lifetime.

use std::ffi::{CStr, OsStr, c_char};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::slice;

#[repr(C)]
pub struct HostList<'a, T> {
    /// Null is the empty list.
    items: *const T,
    count: usize,
    lifetime: PhantomData<&'a T>,
}

impl<'a, T> HostList<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { items: items.as_ptr(), count: items.len(), lifetime: PhantomData }
    }

    pub fn items(&self) -> &'a [T] {
        // SAFETY: only `of` and the headers make one, and both from live items.
        if self.items.is_null() { &[] } else { unsafe { slice::from_raw_parts(self.items, self.count) } }
    }
}

/// A C string, or null. Only the headers make one.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct HostText<'a> {
    letters: *const c_char,
    lifetime: PhantomData<&'a CStr>,
}

impl<'a> HostText<'a> {
    pub fn c_str(self) -> Option<&'a CStr> {
        // SAFETY: the headers lend a C string.
        (!self.letters.is_null()).then(|| unsafe { CStr::from_ptr(self.letters) })
    }

    /// Null is the empty text.
    pub fn get(self) -> String {
        self.c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn unless_empty(self) -> Option<String> {
        Some(self.get()).filter(|text| !text.is_empty())
    }

    pub fn path(self) -> Option<&'a Path> {
        Some(Path::new(OsStr::from_bytes(self.c_str()?.to_bytes())))
    }

    pub fn address(self) -> usize {
        self.letters.addr()
    }
}
