//! Device memory that the host never frees, or that nothing ever touches.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use asctwin_arch::{Architecture, Pipe, Space};
use asctwin_model::{Code, Context, Finding, HostEvent, Site, Span, Subject, lock};
use rustc_hash::FxHashSet;

use crate::words::counted;

/// The first addresses of the allocations that something has read or written.
#[derive(Clone, Default)]
pub struct Touched(Arc<Mutex<FxHashSet<u64>>>);

impl Touched {
    pub fn insert(&self, start: u64) {
        lock(&self.0).insert(start);
    }

    fn remove(&self, start: u64) -> bool {
        lock(&self.0).remove(&start)
    }
}

#[derive(Default)]
pub struct Leaks {
    system_workspace_bytes: u64,
    live: BTreeMap<u64, (Span, Site)>,
    pub touched: Touched,
    /// A kernel stopped half way, and the program probably did too.
    cut_short: bool,
}

impl Leaks {
    pub fn new(arch: &Architecture) -> Self {
        Self { system_workspace_bytes: arch.host.library_workspace_bytes.into(), ..Self::default() }
    }

    pub fn kernel_stopped(&mut self) {
        self.cut_short = true;
    }

    pub fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        match *event {
            HostEvent::Allocated { span, .. } => {
                self.touched.remove(span.start);
                self.live.insert(span.start, (span, cx.site));
            }
            HostEvent::Freed { span } => {
                if let Some((span, site)) = self.live.remove(&span.start) {
                    self.check_used(span, site, cx);
                }
            }
            HostEvent::Wrote(span) | HostEvent::Read(span) => self.touch(span.start),
            HostEvent::Copied { from, to } => {
                self.touch(from.start);
                self.touch(to);
            }
        }
    }

    pub fn run_ends(&mut self, cx: &mut Context) {
        if self.cut_short {
            return;
        }
        for (span, site) in std::mem::take(&mut self.live).into_values() {
            self.check_used(span, site, cx);
            let message = || format!("{} of device memory are never freed", counted(span.len(), "byte"));
            if let Some(finding) = cx.findings.report(Code::GmLeak, site, message) {
                about(finding, span).help("pass the pointer to aclrtFree once the stream has been synchronised");
            }
        }
    }

    fn touch(&self, address: u64) {
        if let Some((&start, _)) = self.live.range(..=address).next_back() {
            self.touched.insert(start);
        }
    }

    fn check_used(&self, span: Span, site: Site, cx: &mut Context) {
        // Programs bring a system workspace even if their kernels need none. What has no site is the twin's own.
        let is_exempt = span.len() == self.system_workspace_bytes || site == Site::UNKNOWN;
        if self.touched.remove(span.start) || self.cut_short || is_exempt {
            return;
        }
        let message = || format!("{} of device memory are never read or written", counted(span.len(), "byte"));
        if let Some(finding) = cx.findings.report(Code::GmUnused, site, message) {
            about(finding, span).help("drop the allocation, or check that the kernel is given this pointer");
        }
    }
}

pub(super) fn about(finding: &mut Finding, span: Span) -> &mut Finding {
    finding.subject = Some(Subject {
        api: "aclrtMalloc",
        parameter: "",
        is_element: false,
        pipe: Pipe::S,
        write: false,
        space: Space::Gm,
        span,
    });
    finding
}
