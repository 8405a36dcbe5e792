//! The host's own loads and stores of device memory. They work on the twin, and crash beside a real device.

use asctwin_arch::Space;
use asctwin_model::{Code, HostEvent, MemoryView, Span};
use asctwin_session::current;

use crate::cpu_debug;

#[cold]
pub fn report(span: Span, write: bool) {
    let session = current();
    if cpu_debug::admits(&session, span, write) || !session.is_device_free() {
        return;
    }
    session.with_device(|device, site| {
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
