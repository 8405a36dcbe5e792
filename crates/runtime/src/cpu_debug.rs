//! `GmAlloc` and `GmFree`: device memory that the host reads and writes through plain pointers.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::{Span, lock};
use asctwin_session::current;

/// For each allocation's address, its end, and the span around all that the host has been seen to read of it.
static READ: Mutex<BTreeMap<u64, (u64, Option<Span>)>> = Mutex::new(BTreeMap::new());

pub fn note_host_read(span: Span) {
    if let Some((&start, (end, read))) = lock(&READ).range_mut(..=span.start).next_back()
        && let Some(span) = span.intersection(Span { start, end: *end })
    {
        *read = Some(read.map_or(span, |read| read.hull(span)));
    }
}

/// The memory starts as zeros, and all of it counts as written, since the host's stores are not seen.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_shared_allocate(bytes: u64) -> u64 {
    crate::host_access::allow();
    let bytes = bytes.max(1);
    let address = current().with_device(|device, site| {
        let address = device.allocate(bytes, 0, site)?;
        device.write(Span::at(address, bytes), site, |_| ()).ok()?;
        lock(&READ).insert(address, (address + bytes, None));
        Some(address)
    });
    address.unwrap_or(0)
}

/// What the host has read of it is announced first: what a kernel left undefined there is then found.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_shared_free(address: u64) {
    current().with_device(|device, site| {
        let read = lock(&READ).remove(&address).and_then(|(_, read)| read);
        if let Some(read) = read {
            device.read(read, site, |_| {}).ok();
        }
        // A bad address has become a finding.
        device.free(address, site).ok();
    });
}
