//! The history of a run, and the way back through it from an element of an output.
//!
//! Every write is recorded in one list: round by round, and within a round core by core. The writer of a byte is then the
//! nearest earlier entry that touches it, so recording needs no shadow memory, and a query is one scan backwards.

mod chain;
mod record;
mod writers;

use asctwin_arch::Space;
use asctwin_model::{Context, CoreId, CoreObserver, HostEvent, LaunchInfo, Observer, Region, Span};
use asctwin_report::Locator;
use asctwin_settings::TracedElement;

use crate::elements::Window;
use crate::rounds::Mailbox;
use crate::{Explanation, TracedValue};
use chain::Followed;
use record::{Entry, Recorder};

/// The most bytes of history that are kept. Past its share, a core records only where it stores to global memory.
const BUDGET: usize = 2 << 30;

/// One copy to the host.
struct Read {
    span: Span,
    /// How many entries came before it.
    after: usize,
    /// Kept only if an element of it is traced.
    bytes: Window<'static>,
}

pub struct History {
    traced: Vec<TracedElement>,
    mailbox: Mailbox<Entry>,
    entries: Vec<Entry>,
    reads: Vec<Read>,
    size: usize,
}

impl History {
    pub fn new(traced: Vec<TracedElement>) -> Self {
        Self { traced, mailbox: Mailbox::default(), entries: Vec::new(), reads: Vec::new(), size: 0 }
    }

    pub fn explain(&self, explanation: &mut Explanation, locator: &mut Locator) {
        explanation.outputs =
            self.reads.iter().map(|read| writers::of(&self.entries[..read.after], read.span)).collect();
        for &TracedElement { output, index, dtype } in &self.traced {
            let name = explanation.name_of(output);
            let walk = |read: &Read| chain::follow(&self.entries[..read.after], read, name, index, dtype, locator);
            let Followed { chain, birth, estimate } = self.reads.get(output).and_then(walk).unwrap_or_default();
            explanation.elements.push(TracedValue { output, index, chain, birth, exact: None, estimate });
        }
    }
}

impl Observer for History {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        match *event {
            HostEvent::Wrote(span) => self.entries.push(Entry::HostWrote { span, site: cx.site }),
            HostEvent::Copied { from, to } => self.entries.push(Entry::HostCopied { from, to }),
            HostEvent::Read(span) => {
                let is_traced = self.traced.iter().any(|traced| traced.output == self.reads.len());
                let bytes =
                    if is_traced { Window::of(Space::Gm, &Region::Span(span), cx.memory) } else { Window::default() };
                self.reads.push(Read { span, after: self.entries.len(), bytes: bytes.keep() });
            }
            HostEvent::Allocated { .. } | HostEvent::Freed { .. } => {}
        }
    }

    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let room = BUDGET.saturating_sub(self.size) / launch.cores.len();
        Some(Box::new(Recorder::new(launch, core, self.mailbox.outbox(core), room)))
    }

    fn round_ends(&mut self, _: &mut Context) {
        for entry in self.mailbox.collect() {
            self.size += entry.size();
            self.entries.push(entry);
        }
    }
}
