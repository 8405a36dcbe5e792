//! For each byte of each memory, who wrote it last and whether its value is defined.

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, Mutex};

use asctwin_arch::Pipe;
use asctwin_model::{CoreId, HostEvent, Site, Span, lock};
use serde_json::{Value, json};

use super::board::{BOARD, line_of, number};

const DEFINED: u32 = 1 << 31;
const CORE_SHIFT: u32 = 22;

/// The shadows of global memory by their starts, with the line of each allocation.
static GLOBAL: Mutex<BTreeMap<u64, (Shadow, Value)>> = Mutex::new(BTreeMap::new());

/// A word for each byte: `DEFINED`, the core's number, and the writer's place in the board's list, from 1.
#[derive(Default)]
pub struct Shadow {
    start: u64,
    words: Vec<u32>,
}

impl Shadow {
    pub fn new(span: Span) -> Self {
        Self { start: span.start, words: vec![0; span.len() as usize] }
    }

    pub fn address(&self) -> usize {
        self.words.as_ptr().expose_provenance()
    }

    fn part(&mut self, span: Span) -> &mut [u32] {
        let [start, end] =
            [span.start, span.end].map(|at| (at.saturating_sub(self.start) as usize).min(self.words.len()));
        &mut self.words[start..end]
    }

    pub fn write(&mut self, span: Span, writer: Writer) {
        self.part(span).fill(writer.0 | DEFINED);
    }

    pub fn undefine(&mut self, span: Span) {
        self.part(span).iter_mut().for_each(|word| *word &= !DEFINED);
    }
}

#[derive(Clone, Copy)]
pub struct Writer(u32);

impl Writer {
    /// `by` is `None` for the host.
    pub fn new(site: Site, api: &'static str, by: Option<(CoreId, Pipe)>) -> Self {
        type Places = HashMap<(Site, &'static str, Option<Pipe>), u32>;
        static KNOWN: LazyLock<Mutex<(Places, Vec<Value>)>> = LazyLock::new(Mutex::default);
        let (core, pipe) = by.unzip();
        let (places, list) = &mut *lock(&KNOWN);
        let place = *places.entry((site, api, pipe)).or_insert_with(|| {
            list.push(json!({ "line": line_of(site), "api": api, "pipe": pipe.map(Pipe::name) }));
            BOARD.writers.publish(&list.as_slice().into());
            list.len() as u32
        });
        Self((core.map_or(0, number) as u32) << CORE_SHIFT | place)
    }
}

/// Changes the shadow of the allocation that holds or precedes `address`.
pub fn with_global(address: u64, change: impl FnOnce(&mut Shadow)) {
    if let Some((_, (shadow, _))) = lock(&GLOBAL).range_mut(..=address).next_back() {
        change(shadow);
    }
}

pub fn follow_host(event: HostEvent, site: Site) {
    match event {
        HostEvent::Allocated { span, .. } => drop(lock(&GLOBAL).insert(span.start, (Shadow::new(span), line_of(site)))),
        HostEvent::Freed { span } => drop(lock(&GLOBAL).remove(&span.start)),
        HostEvent::Read(_) => return,
        HostEvent::Wrote(span) => {
            return with_global(span.start, |shadow| shadow.write(span, Writer::new(site, "a copy or a fill", None)));
        }
        HostEvent::Copied { from, to } => {
            let (mut source, writer) = (Vec::new(), Writer::new(site, "a copy", None));
            with_global(from.start, |shadow| source = shadow.part(from).to_vec());
            return with_global(to, |shadow| {
                let words = shadow.part(Span::at(to, from.len())).iter_mut();
                words.zip(source).for_each(|(word, source)| *word = writer.0 | source & DEFINED);
            });
        }
    }
    let describe = |(shadow, line): &(Shadow, Value)| json!({ "address": shadow.start, "size": shadow.words.len(), "shadow": shadow.address(), "made": line });
    BOARD.allocations.publish(&lock(&GLOBAL).values().map(describe).collect());
}
