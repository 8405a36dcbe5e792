//! The list of allocations and frees, on chip and in global memory, with the peak of each memory.
//!
//! A call that does the same thing again is counted, and cores and launches with the same list share it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::sync::{Arc, Mutex, MutexGuard};

use asctwin_arch::{Chip, Space};
use asctwin_model::{
    BufferEvent, BufferKind, Context, CoreId, CoreObserver, Extent, HostEvent, Instruction, LaunchInfo, Observer,
    Outcome, ScalarAccess, Site, Span, lock,
};
use rangemap::RangeSet;
use rustc_hash::FxHashMap;

use super::buffers::Buffers;

/// Something that a call did to on-chip bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    action: &'static str,
    space: Space,
    span: Span,
    site: Site,
}

/// Steps in the order of their first time, each with its count.
type Steps = Vec<(Step, u64)>;

#[derive(PartialEq)]
enum Entry {
    Global { action: &'static str, number: usize, bytes: u64, in_use: u64, site: Site },
    Launch { kernel: String, cores: Vec<(BTreeSet<CoreId>, Steps)> },
}

#[derive(Default)]
struct Journal {
    /// Each with the number of times that it came in a row.
    entries: Vec<(Entry, u64)>,
    numbers: FxHashMap<u64, usize>,
    in_use: u64,
    peaks: [u64; Space::COUNT],
    kernel: String,
    chip: Option<&'static Chip>,
    finished_cores: BTreeMap<CoreId, Steps>,
}

#[derive(Clone, Default)]
pub struct MemoryLog(Arc<Mutex<Journal>>);

impl MemoryLog {
    fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.0)
    }

    /// `line` and `cores` put a site and a set of cores into words.
    pub fn to_text(&self, mut line: impl FnMut(Site) -> String, cores: impl Fn(&BTreeSet<CoreId>) -> String) -> String {
        let journal = self.journal();
        let times = |count: u64| if count > 1 { format!(", {count} times") } else { String::new() };
        let mut text = String::from("memory log\n");
        for (entry, count) in &journal.entries {
            match entry {
                Entry::Global { action, number, bytes, in_use, site } => {
                    let (place, line) = (format!("#{number}"), line(*site));
                    let _ = writeln!(text, "{action:<14}GM  {place:<16}{bytes:>10} bytes  {line}; {in_use} in use");
                }
                Entry::Launch { kernel, cores: groups } => {
                    for (group, steps) in groups {
                        let _ = writeln!(text, "kernel `{kernel}` on {}{}", cores(group), times(*count));
                        for &(Step { action, space, span, site }, count) in steps {
                            let (space, place) = (space.name(), format!("{}..{}", span.start, span.end));
                            let (bytes, line, times) = (span.len(), line(site), times(count));
                            let _ =
                                writeln!(text, "  {action:<12}{space:<4}{place:<16}{bytes:>10} bytes  {line}{times}");
                        }
                    }
                }
            }
        }
        let _ = writeln!(text, "peak of GM: {} bytes", journal.peaks[Space::Gm as usize]);
        for space in Space::ON_CHIP {
            if let (peak @ 1.., Some(chip)) = (journal.peaks[space as usize], journal.chip) {
                let size = chip.size_of(space);
                let _ = writeln!(text, "peak of {space}: {peak} of {size} bytes ({}%)", peak * 100 / size.max(1));
            }
        }
        text
    }
}

impl Journal {
    fn push(&mut self, entry: Entry) {
        match self.entries.last_mut() {
            Some((last, count)) if *last == entry => *count += 1,
            _ => self.entries.push((entry, 1)),
        }
    }

    fn note_use(&mut self, space: Space, bytes: u64) {
        self.peaks[space as usize] = self.peaks[space as usize].max(bytes);
    }
}

impl Observer for MemoryLog {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        let journal = &mut *self.journal();
        let (action, span, in_use) = match *event {
            HostEvent::Allocated { span, .. } => ("allocate", span, journal.in_use + span.len()),
            HostEvent::Freed { span } => ("free", span, journal.in_use - span.len()),
            _ => return,
        };
        let next = journal.numbers.len() + 1;
        let number = *journal.numbers.entry(span.start).or_insert(next);
        journal.in_use = in_use;
        journal.note_use(Space::Gm, in_use);
        journal.push(Entry::Global { action, number, bytes: span.len(), in_use, site: cx.site });
    }

    fn launch_begins(&mut self, launch: &LaunchInfo) {
        let mut journal = self.journal();
        (journal.kernel, journal.chip) = (launch.kernel.clone(), Some(launch.chip));
    }

    fn watch_core(&mut self, _: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let (buffers, steps, indices, by_hand) = Default::default();
        Some(Box::new(CoreLog { log: self.clone(), core, buffers, steps, indices, by_hand }))
    }

    fn launch_ends(&mut self, _: Outcome, _: &mut Context) {
        let mut journal = self.journal();
        let mut cores = Vec::<(BTreeSet<CoreId>, Steps)>::new();
        for (core, steps) in std::mem::take(&mut journal.finished_cores) {
            match cores.iter_mut().find(|(_, known)| *known == steps) {
                Some((group, _)) => drop(group.insert(core)),
                None => cores.push(([core].into(), steps)),
            }
        }
        let kernel = journal.kernel.clone();
        journal.push(Entry::Launch { kernel, cores });
    }
}

struct CoreLog {
    log: MemoryLog,
    core: CoreId,
    buffers: Buffers,
    steps: Steps,
    indices: FxHashMap<Step, usize>,
    /// What this block has reached outside the buffers of a pipe.
    by_hand: [RangeSet<u64>; Space::COUNT],
}

impl CoreLog {
    fn note(&mut self, action: &'static str, space: Space, span: Span, site: Site) {
        let step = Step { action, space, span, site };
        let index = *self.indices.entry(step).or_insert(self.steps.len());
        match self.steps.get_mut(index) {
            Some((_, count)) => *count += 1,
            None => self.steps.push((step, 1)),
        }
    }

    /// Whether any of these bytes are new.
    fn claim(&mut self, space: Space, span: Span) -> bool {
        let by_hand = &mut self.by_hand[space as usize];
        let is_new = space != Space::Gm && by_hand.gaps(&(span.start..span.end)).next().is_some();
        if is_new {
            by_hand.insert(span.start..span.end);
        }
        is_new
    }

    /// A tensor that is placed by hand has no call of its own, so it is listed where it is first used.
    fn reach(&mut self, space: Space, extent: Extent, touched: Span, site: Site) {
        match extent {
            Extent::Placed(span) if self.claim(space, span) => self.note("placed", space, span, site),
            Extent::Memory => drop(self.claim(space, touched)),
            _ => {}
        }
    }

    /// Use only grows until a buffer is retired or the block ends.
    fn measure(&mut self) {
        for space in Space::ON_CHIP {
            let mut taken = self.by_hand[space as usize].clone();
            let spans = self.buffers.current(space).map(|buffer| buffer.span).filter(|span| !span.is_empty());
            taken.extend(spans.map(|span| span.start..span.end));
            self.log.journal().note_use(space, taken.iter().map(|range| range.end - range.start).sum());
        }
    }
}

impl CoreObserver for CoreLog {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        for operand in instruction.operands.iter().filter(|_| fits) {
            self.reach(operand.space, operand.extent, operand.region.bounds(), cx.site);
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        if fits {
            self.reach(access.space, access.extent, access.span, cx.site);
        }
    }

    fn buffer(&mut self, event: &BufferEvent, cx: &mut Context) {
        if matches!(event, BufferEvent::Retired(_)) {
            self.measure();
        }
        self.buffers.apply(event, cx.site);
        let (action, id) = match *event {
            BufferEvent::Carved { buffer, kind: BufferKind::Pool, .. } => ("InitBufPool", buffer),
            BufferEvent::Carved { buffer, .. } => ("InitBuffer", buffer),
            BufferEvent::Allocated(id) => ("AllocTensor", id),
            BufferEvent::Freed(id, _) => ("FreeTensor", id),
            BufferEvent::Retired(id) => ("released", id),
            BufferEvent::Placed { space, span } => {
                self.claim(space, span);
                return self.note("Alloc", space, span, cx.site);
            }
            BufferEvent::Enqueued(_) | BufferEvent::Dequeued(_) => return,
        };
        if let Some(&buffer) = self.buffers.get(id) {
            self.note(action, buffer.space, buffer.span, cx.site);
        }
    }

    fn block_ends(&mut self, _: Outcome, _: &mut Context) {
        self.measure();
        (self.buffers, self.by_hand) = Default::default();
    }
}

impl Drop for CoreLog {
    fn drop(&mut self) {
        self.log.journal().finished_cores.insert(self.core, std::mem::take(&mut self.steps));
    }
}
