//! Names that cross the C ABI.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, slice, str};

use asctwin_model::lasting;

/// Whether the text of a name may lie in a library that will be unloaded.
static MUST_COPY: AtomicBool = AtomicBool::new(false);

/// The name of a call as the user wrote it, where several spellings share one instruction.
///
/// The headers make it from a string literal, with `asctwin::apiName`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ApiName {
    text: *const u8,
    len: usize,
}

impl ApiName {
    pub const fn new(name: &'static str) -> Self {
        Self { text: name.as_ptr(), len: name.len() }
    }

    /// To be called before the first call from a library that can be unloaded.
    pub fn copy_from_now_on() {
        MUST_COPY.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn get(self) -> &'static str {
        // SAFETY: the fields are private, and both `new` and the headers fill them from ASCII. That is never freed,
        // or else it is copied here.
        let name = unsafe { str::from_utf8_unchecked(slice::from_raw_parts(self.text, self.len)) };
        if MUST_COPY.load(Ordering::Relaxed) { lasting(name) } else { name }
    }
}

impl fmt::Debug for ApiName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get())
    }
}
