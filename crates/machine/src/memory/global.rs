//! The allocator of global memory.
//!
//! Addresses are not used again until they run out, so a dangling pointer stays recognisable. Each allocation has open
//! but empty ground on both sides: a stray access lands there, harms nothing, and is blamed on the right allocation.

use std::sync::Arc;

use asctwin_model::{Allocation, BLOCK_BYTES, Site, Span};

use super::arena::Arena;
use super::poison;

/// The largest page size of any supported host.
const PAGE: u64 = 64 << 10;
const HUGE_PAGE: u64 = 2 << 20;
const WIDEST_MARGIN: u64 = 1 << 30;

/// What follows an allocation once its size has been rounded up to whole blocks.
#[derive(Clone, Copy, Debug)]
pub enum Padding {
    None = 0,
    /// As `aclrtMalloc` adds.
    Block = 32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plot {
    pub allocation: Allocation,
    /// The allocation and its margins.
    pub ground: Span,
    /// Its pages that are copies of poison, and would not go back to zeros.
    mapped: Span,
}

#[derive(Clone, Debug)]
pub struct GlobalMemory {
    pub(super) arena: Arc<Arena>,
    /// Sorted by address, and disjoint.
    plots: Vec<Plot>,
    /// What the live allocations leave of the chip's memory.
    pub(crate) free_bytes: u64,
    /// The program's `__gm__` variables, which stay where the linker put them, each with whether it is constant.
    variables: Vec<(Plot, bool)>,
}

impl GlobalMemory {
    pub fn new(arena: Arc<Arena>, capacity: u64) -> Self {
        Self { arena, plots: Vec::new(), free_bytes: capacity, variables: Vec::new() }
    }

    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The bytes are zeros, and cost nothing until they are touched.
    pub fn allocate(&mut self, bytes: u64, padding: Padding, site: Site) -> Option<Allocation> {
        let padded = bytes.checked_next_multiple_of(BLOCK_BYTES)?.checked_add(padding as u64)?;
        let free_bytes = self.free_bytes.checked_sub(padded)?;
        let grain = if padded >= 2 * HUGE_PAGE { HUGE_PAGE } else { PAGE };
        let pages = padded.checked_next_multiple_of(grain)?;
        let margin = pages.min(WIDEST_MARGIN);
        let (index, ground) = self.find_ground(pages.checked_add(2 * margin + grain)?)?;
        self.arena.mapping.open(ground).ok()?;
        let start = (ground.start + margin).next_multiple_of(grain);
        if grain == HUGE_PAGE {
            self.arena.mapping.prefer_huge_pages(Span::at(start, padded / grain * grain));
        }
        let allocation = Allocation {
            span: Span::at(start, bytes),
            padded: Span::at(start, padded),
            allocated_at: site,
            freed_at: None,
        };
        self.plots.insert(index, Plot { allocation, ground, mapped: Span::default() });
        self.free_bytes = free_bytes;
        Some(allocation)
    }

    /// Poisons as much of a fresh allocation as it can without touching it, and gives the rest.
    pub fn poison(&mut self, padded: Span) -> Span {
        let rest = poison::map_over(&self.arena.mapping, padded);
        if let Some(index) = self.index_of(padded.start) {
            self.plots[index].mapped = Span { start: padded.start, end: rest.start };
        }
        rest
    }

    /// # Safety
    /// The span stays readable for as long as the program runs, and writable unless it is constant.
    pub unsafe fn adopt(&mut self, span: Span, is_constant: bool) {
        let allocation = Allocation { span, padded: span, allocated_at: Site::UNKNOWN, freed_at: None };
        self.variables.push((Plot { allocation, ground: span, mapped: Span::default() }, is_constant));
    }

    #[cold]
    pub(super) fn variable(&self, address: u64) -> Option<&(Plot, bool)> {
        self.variables.iter().find(|(plot, _)| plot.ground.contains(Span::at(address, 1)))
    }

    fn find_ground(&mut self, bytes: u64) -> Option<(usize, Span)> {
        let all = self.arena.global;
        let fresh = Span::at(self.plots.last().map_or(all.start, |plot| plot.ground.end), bytes);
        if all.contains(fresh) {
            return Some((self.plots.len(), fresh));
        }
        // A dangling pointer may have written to freed ground.
        for freed in self.plots.extract_if(.., |plot| plot.allocation.freed_at.is_some()) {
            self.arena.mapping.discard(freed.ground);
        }
        (0..=self.plots.len()).find_map(|index| {
            let start = index.checked_sub(1).map_or(all.start, |before| self.plots[before].ground.end);
            let end = self.plots.get(index).map_or(all.end, |plot| plot.ground.start);
            (end - start >= bytes).then(|| (index, Span::at(start, bytes)))
        })
    }

    /// Frees the live allocation that starts at `address`.
    pub fn free(&mut self, address: u64, site: Site) -> Option<Allocation> {
        let index = self.index_of(address)?;
        let plot = &mut self.plots[index];
        if plot.allocation.span.start != address || plot.allocation.freed_at.is_some() {
            return None;
        }
        plot.allocation.freed_at = Some(site);
        self.free_bytes += plot.allocation.padded.len();
        if !plot.mapped.is_empty() {
            // If that fails, the pages keep their poison, and are undefined either way.
            _ = self.arena.mapping.replace(plot.mapped, None);
        }
        self.arena.mapping.discard(plot.ground);
        Some(plot.allocation)
    }

    pub fn live(&self) -> impl Iterator<Item = Allocation> {
        self.plots.iter().map(|plot| plot.allocation).filter(|allocation| allocation.freed_at.is_none())
    }

    #[inline]
    pub(super) fn plot(&self, address: u64) -> Option<&Plot> {
        self.index_of(address).map(|index| &self.plots[index]).or_else(|| Some(&self.variable(address)?.0))
    }

    #[inline]
    fn index_of(&self, address: u64) -> Option<usize> {
        if !self.arena.global.contains(Span::at(address, 1)) {
            return None;
        }
        self.plots.partition_point(|plot| plot.ground.start <= address).checked_sub(1)
    }
}
