//! Allocations of which only a part is ever touched. Sizes are often rounded up, so this is found only on request.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use asctwin_arch::Space;
use asctwin_model::{
    Code, Context, CoreId, CoreObserver, HostEvent, Instruction, LaunchInfo, Observer, ScalarAccess, Site, Span, lock,
};
use rangemap::RangeSet;

use super::leaks::about;
use crate::words::counted;

#[derive(Clone, Default)]
struct TouchedBytes(Arc<Mutex<RangeSet<u64>>>);

impl TouchedBytes {
    fn insert(&self, span: Span) {
        if !span.is_empty() {
            lock(&self.0).insert(span.start..span.end);
        }
    }
}

impl CoreObserver for TouchedBytes {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, _: &mut Context) {
        for operand in instruction.operands.iter().filter(|operand| fits && operand.space == Space::Gm) {
            operand.region.for_each_run(|run| self.insert(run));
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, _: &mut Context) {
        if fits && access.space == Space::Gm {
            self.insert(access.span);
        }
    }
}

#[derive(Default)]
pub struct PartlyUnused {
    live: BTreeMap<Span, Site>,
    touched: TouchedBytes,
}

impl PartlyUnused {
    fn judge(&self, span: Span, site: Site, cx: &mut Context) {
        let gaps: Vec<_> = lock(&self.touched.0).gaps(&(span.start..span.end)).collect();
        let unused: u64 = gaps.iter().map(|gap| gap.end - gap.start).sum();
        let message =
            || format!("{unused} of {} of device memory are never read or written", counted(span.len(), "byte"));
        if (1..span.len()).contains(&unused)
            && let Some(finding) = cx.findings.report(Code::GmUnused, site, message)
        {
            about(finding, Span::at(gaps[0].start, unused)).help("allocate only what the kernels use");
        }
    }
}

impl Observer for PartlyUnused {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        match *event {
            HostEvent::Allocated { span, .. } => drop(self.live.insert(span, cx.site)),
            HostEvent::Freed { span } => {
                self.live.remove(&span).into_iter().for_each(|site| self.judge(span, site, cx))
            }
            HostEvent::Wrote(span) | HostEvent::Read(span) => self.touched.insert(span),
            HostEvent::Copied { from, to } => {
                [from, Span::at(to, from.len())].into_iter().for_each(|span| self.touched.insert(span))
            }
        }
    }

    fn watch_core(&mut self, _: &LaunchInfo, _: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(self.touched.clone()))
    }

    fn run_ends(&mut self, cx: &mut Context) {
        self.live.iter().for_each(|(&span, &site)| self.judge(span, site, cx));
    }
}
