//! `SetDataPtr`, which makes the setters of a tiling object write into a buffer.
//!
//! An object is only its bytes, so the buffer is noted here. Objects may be static, and so outlive a session.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Mutex;

use asctwin_model::lock;

/// The bytes of an object and the address of its buffer, in the order of the calls.
static REDIRECTED: Mutex<Vec<(Range<usize>, usize)>> = Mutex::new(Vec::new());

/// A null buffer ends it, as the object's destructor does.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_redirect_tiling(object: *const c_void, bytes: usize, buffer: *mut c_void) {
    let object = object.addr()..object.addr() + bytes;
    let mut redirected = lock(&REDIRECTED);
    redirected.retain(|(earlier, _)| *earlier != object);
    if buffer.is_null() {
        redirected.shrink_to_fit();
    } else {
        redirected.push((object, buffer.expose_provenance()));
    }
}

/// Where a part of an object is to be written, which may be the part itself.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_tiling_place(part: *const c_void, bytes: usize) -> *mut c_void {
    let redirected = lock(&REDIRECTED);
    let around =
        redirected.iter().rfind(|(object, _)| object.start <= part.addr() && part.addr() + bytes <= object.end);
    around.map_or(part.cast_mut(), |(object, buffer)| {
        std::ptr::with_exposed_provenance_mut(buffer + (part.addr() - object.start))
    })
}
