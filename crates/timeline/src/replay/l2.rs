//! Which lines of global memory are in L2. The oldest line makes room for a new one.

use std::collections::VecDeque;

use asctwin_arch::L2_LINE_BYTES;
use asctwin_model::Span;
use rustc_hash::FxHashMap;

const PAGE_LINES: usize = 512;
/// Dirty lines are counted in batches of this many fills.
const BATCH: u64 = 64;
const DIRTY: u64 = 1;

/// For each line, twice the number of the fill that brought it in, plus `DIRTY`.
type Page = [u64; PAGE_LINES];

pub struct L2 {
    capacity: u64,
    fills: u64,
    pages: Vec<Box<Page>>,
    page_of: FxHashMap<u64, usize>,
    recent: (u64, usize),
    /// The fill at which each batch began, and its dirty lines.
    dirty: VecDeque<(u64, u64)>,
}

impl L2 {
    pub fn new(bytes: u64) -> Self {
        let capacity = bytes / L2_LINE_BYTES;
        // The count starts where a line that was never filled has just been evicted.
        let (pages, page_of, dirty) = Default::default();
        Self { capacity, fills: capacity, pages, page_of, recent: (u64::MAX, 0), dirty }
    }

    #[inline]
    fn entry(&mut self, line: u64) -> &mut u64 {
        let number = line / PAGE_LINES as u64;
        if self.recent.0 != number {
            let index = *self.page_of.entry(number).or_insert_with(|| {
                self.pages.push(Box::new([0; PAGE_LINES]));
                self.pages.len() - 1
            });
            self.recent = (number, index);
        }
        &mut self.pages[self.recent.1][line as usize % PAGE_LINES]
    }

    /// Whether the line was there. If `allocates`, it is there afterwards.
    #[inline]
    pub fn touch(&mut self, line: u64, writes: bool, allocates: bool) -> bool {
        let (fills, capacity) = (self.fills, self.capacity);
        let entry = self.entry(line);
        let hit = *entry / 2 + capacity > fills;
        let was_dirty = hit && *entry & DIRTY != 0;
        if allocates {
            *entry = if hit { *entry } else { (fills + 1) * 2 } | u64::from(writes);
            self.fills += u64::from(!hit);
            if writes && !was_dirty {
                match self.dirty.back_mut() {
                    Some((begun, lines)) if fills - *begun < BATCH => *lines += 1,
                    _ => self.dirty.push_back((fills, 1)),
                }
            }
        }
        hit
    }

    /// The dirty lines that have been evicted since the last call.
    #[inline]
    pub fn take_write_backs(&mut self) -> u64 {
        let mut lines = 0;
        while self.dirty.front().is_some_and(|(begun, _)| begun + self.capacity <= self.fills) {
            lines += self.dirty.pop_front().map_or(0, |(_, lines)| lines);
        }
        lines
    }

    /// The host has replaced these bytes.
    pub fn forget(&mut self, span: Span) {
        for line in span.start / L2_LINE_BYTES..span.end.div_ceil(L2_LINE_BYTES) {
            if let Some(&page) = self.page_of.get(&(line / PAGE_LINES as u64)) {
                self.pages[page][line as usize % PAGE_LINES] = 0;
            }
        }
    }
}
