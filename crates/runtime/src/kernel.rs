//! Which addresses are the device's.

use std::sync::atomic::{AtomicU64, Ordering};

use asctwin_model::Span;

use asctwin_session::current;

static DEVICE_START: AtomicU64 = AtomicU64::new(0);
static DEVICE_BYTES: AtomicU64 = AtomicU64::new(0);

/// Says which addresses are the device's, so that raw loads and stores elsewhere leave at once.
pub fn watch_addresses(range: Span) {
    DEVICE_START.store(range.start, Ordering::Relaxed);
    DEVICE_BYTES.store(range.len(), Ordering::Relaxed);
}

#[inline(always)]
pub fn is_device_address(address: u64) -> bool {
    address.wrapping_sub(DEVICE_START.load(Ordering::Relaxed)) < DEVICE_BYTES.load(Ordering::Relaxed)
}

/// Called before `main` for each variable that is declared `__gm__`.
///
/// # Safety
/// The bytes are those of a variable that lasts as long as the program.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_declare_global(address: u64, bytes: u64, is_constant: bool) {
    // SAFETY: the caller's promise.
    current().with_device(|device, _| unsafe { device.adopt_variable(Span::at(address, bytes), is_constant) });
}
