//! `--precision`: every float has a float64 value beside it, and its error is split among the calls that rounded.
//!
//! The split is to first order: a call's own rounding is its share, and the shares of its sources are scaled by their
//! effect on its result. Errors are summed where values leave our sight: in outputs, in scalar reads, and in
//! instructions whose arithmetic is not described. So padding that reaches no result counts for nothing.

mod follower;
mod shadow;
mod tally;
mod whole;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use asctwin_arch::{DType, Space};
use asctwin_model::{
    AtomicOp, Context, CoreId, CoreObserver, HostEvent, LaunchInfo, Math, Observer, Region, Site, Span, lock,
};
use asctwin_report::Locator;
use asctwin_settings::TracedElement;

use crate::elements::Window;
use crate::rounds::Mailbox;
use crate::{Explanation, Sink};
use follower::Follower;
use shadow::{Shadowed, Shadows};
use tally::{Tally, worst_first};

/// One element of an atomic store, which lands when the round ends.
struct AtomicStore {
    address: u64,
    dtype: DType,
    op: AtomicOp,
    site: Site,
    old: Shadowed,
    operand: Shadowed,
}

#[derive(Default)]
struct Global {
    shadows: Shadows,
    /// The float type that kernels last stored to each allocation, by its first address.
    dtypes: BTreeMap<u64, DType>,
}

#[derive(Default)]
pub struct Precision {
    traced: Vec<(TracedElement, Option<f64>)>,
    global: Arc<Mutex<Global>>,
    atomics: Mailbox<AtomicStore>,
    ends: Mailbox<(Site, &'static str, Tally)>,
    /// What the calls that end a value's shadow have read.
    by_call: Vec<(Site, &'static str, Tally)>,
    /// `None` for an output that holds no floats.
    outputs: Vec<Option<Tally>>,
}

impl Precision {
    pub fn new(traced: Vec<TracedElement>) -> Self {
        Self { traced: traced.into_iter().map(|element| (element, None)).collect(), ..Self::default() }
    }

    pub fn explain(&self, explanation: &mut Explanation, locator: &mut Locator) {
        explanation.elements.iter_mut().zip(&self.traced).for_each(|(element, (_, exact))| element.exact = *exact);
        let mut by_line = Vec::<(Sink, Tally)>::new();
        for (site, api, tally) in &self.by_call {
            let frame = locator.place(*site, None).frame.unwrap_or_default();
            let sink = Sink::Call { api: (*api).into(), file: frame.file, line: frame.line };
            match by_line.iter_mut().find(|(known, _)| *known == sink) {
                Some((_, known)) => known.absorb(tally),
                None => by_line.push((sink, tally.clone())),
            }
        }
        let mut inner: Vec<_> = by_line.into_iter().map(|(sink, tally)| tally.budget(sink, locator)).collect();
        inner.retain(|budget| !budget.lines.is_empty());
        inner.sort_by(|one, other| worst_first(&one.total, &other.total));
        let outputs = self.outputs.iter().enumerate();
        let outputs =
            outputs.filter_map(|(output, tally)| Some(tally.as_ref()?.budget(Sink::Output { output }, locator)));
        explanation.precision = Some(outputs.chain(inner).collect());
    }

    fn read_output(&mut self, span: Span, cx: &Context) -> Option<Tally> {
        let global = lock(&self.global);
        let dtype = *global.dtypes.get(&cx.memory.allocation(span.start)?.span.start)?;
        let (window, size) = (Window::of(Space::Gm, &Region::Span(span), cx.memory), u64::from(dtype.size()));
        let element = |index: u64| {
            let address = span.start.saturating_add(index.saturating_mul(size));
            global.shadows.get(Space::Gm, dtype, address, window.float(dtype, address))
        };
        for (traced, exact) in self.traced.iter_mut().filter(|(traced, _)| traced.output == self.outputs.len()) {
            *exact = Some(element(traced.index).exact).filter(|exact| exact.is_finite());
        }
        let mut tally = Tally::new(dtype);
        (0..span.len() / size).for_each(|index| tally.add(&element(index)));
        Some(tally)
    }

    fn copy(&mut self, from: Span, to: u64, cx: &Context) {
        let mut global = lock(&self.global);
        let home = |address| cx.memory.allocation(address).map_or(0, |allocation| allocation.span.start);
        let copy = Span::at(to, from.len());
        let Some(&dtype) = global.dtypes.get(&home(from.start)) else { return global.shadows.clear(Space::Gm, copy) };
        let window = Window::of(Space::Gm, &Region::Span(copy), cx.memory);
        let offsets = (0..from.len()).step_by(dtype.size() as usize);
        let read = |offset| global.shadows.get(Space::Gm, dtype, from.start + offset, window.float(dtype, to + offset));
        let values: Vec<_> = offsets.clone().map(read).collect();
        global.shadows.clear(Space::Gm, copy);
        offsets.zip(values).for_each(|(offset, value)| global.shadows.set(Space::Gm, dtype, to + offset, value));
        global.dtypes.insert(home(to), dtype);
    }

    fn land_atomics(&mut self, cx: &Context) {
        let mut stores: Vec<_> = self.atomics.collect().collect();
        stores.sort_by_key(|store| store.address);
        let shadows = &mut lock(&self.global).shadows;
        for stores in stores.chunk_by(|one, next| one.address == next.address) {
            let AtomicStore { address, dtype, op, site, old, .. } = stores[0];
            let span = Span::at(address, dtype.size().into());
            let actual = Window::of(Space::Gm, &Region::Span(span), cx.memory).float(dtype, address);
            let sources: Vec<_> = [old].into_iter().chain(stores.iter().map(|store| store.operand)).collect();
            let math = if op == AtomicOp::Add { Math::Sum } else { Math::Max };
            shadows.clear(Space::Gm, span);
            if let Some(result) = Shadowed::computed(actual, &math, &sources, site) {
                shadows.set(Space::Gm, dtype, address, result);
            }
        }
    }
}

impl Observer for Precision {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        match *event {
            HostEvent::Wrote(span) | HostEvent::Freed { span } => lock(&self.global).shadows.clear(Space::Gm, span),
            HostEvent::Copied { from, to } => self.copy(from, to, cx),
            HostEvent::Read(span) => {
                let tally = self.read_output(span, cx);
                self.outputs.push(tally);
            }
            HostEvent::Allocated { .. } => {}
        }
    }

    fn watch_core(&mut self, _: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(Follower::new(self.global.clone(), self.atomics.outbox(core), self.ends.outbox(core))))
    }

    fn round_ends(&mut self, cx: &mut Context) {
        self.land_atomics(cx);
        for (site, api, tally) in self.ends.collect() {
            match self.by_call.iter_mut().find(|known| known.0 == site) {
                Some(known) => known.2.absorb(&tally),
                None => self.by_call.push((site, api, tally)),
            }
        }
    }
}
