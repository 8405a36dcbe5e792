//! The host's own loads and stores of device memory. They work on the twin, and crash beside a real device.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use asctwin_model::{Code, HostEvent, MemoryView, Space, Span};
use asctwin_session::current;

use crate::cpu_debug;

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

/// The program is written for the vendor's CPU debugging, where the host has pointers into device memory.
pub fn allow() {
    IS_ALLOWED.store(true, Relaxed);
}

#[cold]
pub fn report(span: Span, write: bool) {
    if IS_ALLOWED.load(Relaxed) {
        if !write {
            cpu_debug::note_host_read(span);
        }
        return;
    }
    if !current().is_device_free() {
        return;
    }
    current().with_device(|device, site| {
        let (allocation, is_live) = {
            let memory = device.memory();
            (memory.allocation(span.start), memory.bytes(Space::Gm, span).is_some())
        };
        let message =
            || format!("host code {} device memory through a pointer", if write { "writes" } else { "reads" });
        if let Some(finding) = device.findings.error(Code::GmHostAccess, site, message) {
            finding.help("only kernels can reach it: copy with aclrtMemcpy, or fill with aclrtMemset");
            if let Some(allocation) = allocation {
                finding.related(allocation.allocated_at, "allocated here");
            }
        }
        // Otherwise these bytes would be reported again, as never written.
        if write && is_live {
            device.announce(HostEvent::Wrote(span), site);
        }
    });
}
