//! What global memory held before a launch, kept page by page as cores first write to it, so that it can be put back.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicIsize, AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use asctwin_arch::Space;
use asctwin_model::{Allocation, MemoryView, Region, Span, lock};
use rustc_hash::FxHashMap;

use super::{Memory, POISON};

const PAGE_BYTES: u64 = 4096;
/// A page for each bit of a word.
const CHAPTER_BYTES: u64 = 64 * PAGE_BYTES;
/// A region that fills at least this share of its bounds is saved with the gaps between its runs.
const DENSE_SHARE: u64 = 64;

/// What a bounded journal may copy: 16 MiB. Beyond that, work in place would take twice the memory and thrice the time.
const MOST_COPIED_PAGES: usize = 4096;

/// Most pages that a kernel writes are fresh, and take no room here.
static FRESH: [[u8; PAGE_BYTES as usize]; 2] = [[0; PAGE_BYTES as usize], [POISON; PAGE_BYTES as usize]];

enum Contents {
    Fresh(&'static [u8]),
    Copied(Vec<u8>),
}

#[derive(Default)]
struct Chapter {
    /// No core writes to a page before its bit is set.
    saved: AtomicU64,
    pages: Mutex<Vec<(Span, Contents)>>,
}

/// Room for pages that earlier journals have paid for.
#[derive(Clone, Default)]
pub(crate) struct SparePages(Arc<Mutex<Vec<Vec<u8>>>>);

pub(crate) struct Journal {
    /// How many more pages it may copy. Once that is negative it has stopped, and cannot undo.
    room: AtomicIsize,
    spare: SparePages,
    chapters: Mutex<FxHashMap<u64, Arc<Chapter>>>,
    /// The program's variables, to which it stores unseen.
    variables: Mutex<Vec<(Span, Contents)>>,
}

impl Journal {
    pub fn new(memory: &Memory, spare: &SparePages) -> Self {
        let variables = memory.global.iter().flat_map(|global| global.writable_variables());
        let variables = variables.map(|span| (span, Contents::Copied(memory.slice(Space::Gm, span).into()))).collect();
        Self {
            room: isize::MAX.into(),
            spare: spare.clone(),
            chapters: Mutex::default(),
            variables: Mutex::new(variables),
        }
    }

    /// For a run that is seldom undone, and must not be slow.
    #[must_use]
    pub fn bounded(self) -> Self {
        self.room.store(MOST_COPIED_PAGES as isize, Ordering::Relaxed);
        self
    }

    pub fn is_whole(&self) -> bool {
        self.room.load(Ordering::Relaxed) >= 0
    }

    /// Puts the old contents back, and keeps the present ones in their place. No core may be running.
    pub fn undo(&self, memory: &mut Memory) {
        self.for_each_page(|span, contents| {
            let bytes = memory.slice_mut(Space::Gm, span);
            let old = std::mem::replace(contents, self.contents_of(bytes));
            bytes.copy_from_slice(old.bytes(span));
        });
    }

    /// The bytes that differ from what the journal holds, by allocation: how many, and the first.
    pub fn changes(&self, memory: &Memory) -> Vec<Change> {
        let mut changes = BTreeMap::new();
        self.for_each_page(|span, contents| {
            let (now, kept) = (memory.slice(Space::Gm, span), contents.bytes(span));
            let mut differing = (span.start..).zip(now.iter().zip(kept)).filter(|(_, (now, kept))| now != kept);
            if let Some(allocation) = memory.allocation(span.start).filter(|_| now != kept)
                && let Some((first, _)) = differing.next()
            {
                let change = changes.entry(allocation.span.start).or_insert(Change { allocation, first, bytes: 0 });
                (change.first, change.bytes) = (change.first.min(first), change.bytes + 1 + differing.count());
            }
        });
        changes.into_values().collect()
    }

    /// What it holds of the live pages that differ from it, by address.
    pub fn changed_pages(&self, memory: &Memory) -> BTreeMap<u64, Vec<u8>> {
        let mut pages = BTreeMap::new();
        self.for_each_page(|span, contents| {
            if memory.bytes(Space::Gm, span).is_some_and(|now| now != contents.bytes(span)) {
                pages.insert(span.start, contents.bytes(span).to_vec());
            }
        });
        pages
    }

    fn for_each_page(&self, mut visit: impl FnMut(Span, &mut Contents)) {
        let chapters = lock(&self.chapters);
        for pages in chapters.values().map(|chapter| &chapter.pages).chain([&self.variables]) {
            lock(pages).iter_mut().for_each(|(span, contents)| visit(*span, contents));
        }
    }
}

pub(crate) struct Change {
    pub allocation: Allocation,
    pub first: u64,
    pub bytes: usize,
}

impl Contents {
    fn bytes(&self, span: Span) -> &[u8] {
        match self {
            Self::Fresh(page) => &page[..span.len() as usize],
            Self::Copied(bytes) => bytes,
        }
    }
}

/// One core's way into the journal.
pub(crate) struct Bookmarks {
    journal: Arc<Journal>,
    /// The chapters that it used last, each with its number.
    recent: [Option<(u64, Arc<Chapter>)>; 7],
}

impl Bookmarks {
    pub fn new(journal: Arc<Journal>) -> Self {
        Self { journal, recent: Default::default() }
    }

    /// Called before the region is written. It must not leave our memory.
    #[inline]
    pub fn save(&mut self, region: &Region, memory: &mut Memory) {
        let bounds = region.bounds();
        if !memory.is_global(bounds.start) || !self.journal.is_whole() {
            return;
        }
        if bounds.len() / DENSE_SHARE <= region.bytes() {
            self.save_span(bounds, memory);
        } else {
            region.for_each_run(|run| self.save_span(run, memory));
        }
    }

    #[inline]
    fn save_span(&mut self, mut span: Span, memory: &mut Memory) {
        while !span.is_empty() {
            let number = span.start / CHAPTER_BYTES;
            let end = span.end.min((number + 1) * CHAPTER_BYTES);
            let page = |address: u64| address % CHAPTER_BYTES / PAGE_BYTES;
            let wanted = (u64::MAX << page(span.start)) & (u64::MAX >> (63 - page(end - 1)));
            let (chapter, journal) = self.chapter(number);
            if chapter.saved.load(Ordering::Acquire) & wanted != wanted {
                chapter.save(number * CHAPTER_BYTES, wanted, journal, memory);
            }
            span.start = end;
        }
    }

    #[inline]
    fn chapter(&mut self, number: u64) -> (&Chapter, &Journal) {
        // Allocations start at multiples of a large power of two, so the number of slots is odd.
        let slot = &mut self.recent[number as usize % self.recent.len()];
        slot.take_if(|(known, _)| *known != number);
        let (_, chapter) =
            slot.get_or_insert_with(|| (number, lock(&self.journal.chapters).entry(number).or_default().clone()));
        (chapter, &self.journal)
    }
}

impl Chapter {
    #[inline(never)]
    fn save(&self, start: u64, wanted: u64, journal: &Journal, memory: &mut Memory) {
        let mut pages = lock(&self.pages);
        let mut missing = wanted & !self.saved.load(Ordering::Acquire);
        while missing != 0 && journal.is_whole() {
            let page = Span::at(start + u64::from(missing.trailing_zeros()) * PAGE_BYTES, PAGE_BYTES);
            missing &= missing - 1;
            // What a stray store leaves outside every allocation is undefined anyway.
            let home = memory.allocation(page.start).filter(|home| home.freed_at.is_none());
            if let Some(span) = home.and_then(|home| home.padded.intersection(page)) {
                pages.push((span, journal.contents_of(memory.slice_mut(Space::Gm, span))));
            }
        }
        self.saved.fetch_or(wanted, Ordering::Release);
    }
}

impl Journal {
    fn contents_of(&self, bytes: &mut [u8]) -> Contents {
        // SAFETY: the byte is ours to write, and keeps its value. A page that has never been touched is thus mapped once,
        // for writing. A read would map the shared page of zeros first, and cost a second fault and the huge page.
        let first = unsafe { AtomicU8::from_ptr(bytes.as_mut_ptr()) };
        _ = first.compare_exchange(0, 0, Ordering::Relaxed, Ordering::Relaxed);
        if let Some(fresh) = FRESH.iter().find(|fresh| fresh.starts_with(bytes)) {
            return Contents::Fresh(fresh);
        }
        self.room.fetch_sub(1, Ordering::Relaxed);
        let mut copy = lock(&self.spare.0).pop().unwrap_or_default();
        (*bytes).clone_into(&mut copy);
        Contents::Copied(copy)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        let mut spare = lock(&self.spare.0);
        self.for_each_page(|_, contents| {
            if let Contents::Copied(copy) = contents
                && spare.len() < MOST_COPIED_PAGES
                && copy.len() <= PAGE_BYTES as usize
            {
                spare.push(std::mem::take(copy));
            }
        });
    }
}
