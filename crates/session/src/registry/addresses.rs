//! Which addresses are a device's. Each raw load and store of the program asks, so the host's own must leave at once.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};

use asctwin_model::{Span, lock};

/// The span around all devices. It only grows while any session lives, so a running kernel never falls outside it.
static START: AtomicU64 = AtomicU64::new(u64::MAX);
static END: AtomicU64 = AtomicU64::new(0);
/// Whether memory of the host's may lie inside that span.
static HAS_GAPS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// On a core's thread, the addresses of its device, so that cores do not queue for the list of all.
    pub static OWN_DEVICE: Cell<Span> = const { Cell::new(Span { start: 0, end: 0 }) };
}

#[inline(always)]
pub fn is_device_address(address: u64) -> bool {
    address >= START.load(Relaxed) && address < END.load(Relaxed) && (!HAS_GAPS.load(Relaxed) || is_in_any(address))
}

#[cold]
fn is_in_any(address: u64) -> bool {
    let holds = |device: &Span| device.contains(Span::at(address, 1));
    holds(&OWN_DEVICE.get()) || lock(&super::DEVICES).iter().flatten().any(holds)
}

pub(super) fn add(device: Span, is_alone: bool) {
    HAS_GAPS.store(!is_alone, SeqCst);
    START.fetch_min(device.start, SeqCst);
    END.fetch_max(device.end, SeqCst);
}

pub(super) fn clear() {
    START.store(u64::MAX, SeqCst);
    END.store(0, SeqCst);
}
