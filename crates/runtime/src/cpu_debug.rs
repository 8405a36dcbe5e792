//! `GmAlloc` and `GmFree`: device memory that the host reads and writes through plain pointers.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::{Span, lock};
use asctwin_session::{Session, current};

#[derive(Default)]
struct Shared {
    /// The program is written for the vendor's CPU debugging, where the host has pointers into device memory.
    is_in_use: bool,
    /// For each allocation's address, its end, and the span around all that the host has been seen to read of it.
    read: BTreeMap<u64, (u64, Option<Span>)>,
}

fn with_shared<R>(session: &Session, work: impl FnOnce(&mut Shared) -> R) -> R {
    work(&mut lock(&session.state::<Mutex<Shared>>()))
}

/// Whether the host may touch device memory. If so, this takes note of a read.
pub fn admits(session: &Session, span: Span, write: bool) -> bool {
    with_shared(session, |shared| {
        if !write
            && let Some((&start, (end, read))) = shared.read.range_mut(..=span.start).next_back()
            && let Some(span) = span.intersection(Span { start, end: *end })
        {
            *read = Some(read.map_or(span, |read| read.hull(span)));
        }
        shared.is_in_use
    })
}

/// The memory starts as zeros, and all of it counts as written, since the host's stores are not seen.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_shared_allocate(bytes: u64) -> u64 {
    let (session, bytes) = (current(), bytes.max(1));
    let address = session.with_device(|device, site| {
        let address = device.allocate(bytes, 0, site)?;
        device.write(Span::at(address, bytes), site, |_| ()).ok()?;
        with_shared(&session, |shared| {
            shared.is_in_use = true;
            shared.read.insert(address, (address + bytes, None));
        });
        Some(address)
    });
    address.unwrap_or(0)
}

/// What the host has read of it is announced first: what a kernel left undefined there is then found.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_shared_free(address: u64) {
    let session = current();
    session.with_device(|device, site| {
        if let Some((_, Some(read))) = with_shared(&session, |shared| shared.read.remove(&address)) {
            device.read(read, site, |_| {}).ok();
        }
        // A bad address has become a finding.
        device.free(address, site).ok();
    });
}
