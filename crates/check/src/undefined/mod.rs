//! Undefined bytes, followed through copies and arithmetic until they reach a result.
//!
//! Every bit of every memory has a taint: defined, or the story of why it is not. An instruction whose sources are all
//! defined just defines its results. Only otherwise is it asked for its links, and the taints are carried along them.
//! Nothing is reported on the way, because correct kernels compute on padding and park it in workspaces. A result is
//! what leaves our sight: a value that the scalar unit reads, and global memory that the host copies out.

mod global;
mod links;
mod memories;
mod origin;
mod registers;
mod results;
mod rewrites;
mod scalars;
mod shadow;
mod skipped;
#[cfg(test)]
mod tests;
mod tiles;
mod tracker;
mod truncated;
mod wording;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use asctwin_model::{Context, CoreId, HostEvent, Span, lasting};

use global::{AllocationShadow, GlobalShadow, GlobalView};
use origin::{Actor, Cause, Origins, Taint};
use shadow::bits_of;
pub use tracker::Tracker;
use truncated::DroppedBytes;

/// The host's side: it owns the shadow of global memory.
#[derive(Default)]
pub struct Definedness {
    global: Arc<GlobalShadow>,
    origins: Origins,
    dropped: DroppedBytes,
    exact_outputs: bool,
    /// The starts of the allocations that were live when a kernel stopped half way. Gaps in those are no news.
    cut_short: BTreeSet<u64>,
}

impl Definedness {
    pub fn new(exact_outputs: bool) -> Self {
        Self { exact_outputs, ..Self::default() }
    }

    pub fn tracker(&mut self, kernel: &str, core: CoreId) -> Tracker {
        Tracker::new(
            Actor { kernel: lasting(kernel), core },
            GlobalView::new(self.global.clone()),
            self.origins.share(),
            self.dropped.share(),
        )
    }

    pub fn launch_ends(&mut self, cx: &Context) {
        let mut is_outdated = |taint: Taint| {
            taint.was_dropped() && !taint.was_read() && self.origins.origin(taint).cause == Cause::Outdated
        };
        self.dropped.launch_ends(&self.global, &mut is_outdated, cx);
    }

    pub fn kernel_stopped(&mut self) {
        self.cut_short.extend(self.global.0.keys());
    }

    pub fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        match *event {
            HostEvent::Allocated { span, padded } => {
                let shadow =
                    AllocationShadow::new(span, padded, cx.site, self.origins.taint(Cause::Unwritten(cx.site)));
                Arc::make_mut(&mut self.global).0.insert(span.start, Arc::new(shadow));
            }
            HostEvent::Freed { span } => {
                if let Some(shadow) = Arc::make_mut(&mut self.global).0.remove(&span.start) {
                    self.retire(&shadow, cx);
                }
                self.cut_short.remove(&span.start);
            }
            HostEvent::Wrote(span) => {
                if let Some(shadow) = self.global.holding(span.start) {
                    shadow.define_from_host(span);
                }
            }
            HostEvent::Read(span) => {
                let Some(shadow) = self.global.holding(span.start) else { return };
                shadow.read_by_host.store(true, Relaxed);
                if !self.cut_short.contains(&shadow.span.start) && !shadow.is_defined(span) {
                    results::report_host_read(&self.global, span, self.exact_outputs, &mut self.origins, cx);
                }
            }
            HostEvent::Copied { from, to } => self.copy(from, to),
        }
    }

    pub fn run_ends(&mut self, cx: &mut Context) {
        for shadow in std::mem::take(&mut self.global).0.values() {
            self.retire(shadow, cx);
        }
    }

    fn retire(&mut self, shadow: &AllocationShadow, cx: &mut Context) {
        if !shadow.read_by_kernel.load(Relaxed)
            && !self.cut_short.contains(&shadow.span.start)
            && !shadow.is_defined(shadow.span)
        {
            results::report_unread(shadow, shadow.read_by_host.load(Relaxed), &mut self.origins, cx);
        }
    }

    fn copy(&mut self, from: Span, to: u64) {
        let (Some(source), Some(destination)) = (self.global.holding(from.start), self.global.holding(to)) else {
            return;
        };
        source.read_by_kernel.store(true, Relaxed);
        if source.is_defined(from) {
            return destination.define_from_host(Span::at(to, from.len()));
        }
        let mut runs = Vec::new();
        source.for_each(bits_of(from), |bits, taint| runs.push((bits, taint)));
        let moved = |bit: u64| bit - from.start * 8 + to * 8;
        for (bits, taint) in runs {
            destination.set(moved(bits.start)..moved(bits.end), taint);
        }
    }
}
