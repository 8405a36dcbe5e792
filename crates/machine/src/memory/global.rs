//! The allocator of global memory.
//!
//! Addresses are not used again until they run out, so a dangling pointer stays recognisable. Each allocation has open
//! but empty ground on both sides: a stray access lands there, harms nothing, and is blamed on the right allocation.

use std::collections::BTreeMap;
use std::collections::VecDeque;
use std::sync::Arc;

use asctwin_arch::BLOCK_BYTES;
use asctwin_model::{Allocation, Site, Span};

use super::arena::Arena;
use super::poison::Tile;

/// The largest page size of any supported host.
const PAGE: u64 = 64 << 10;
const HUGE_PAGE: u64 = 2 << 20;
const WIDEST_MARGIN: u64 = 1 << 30;
/// At least this many of the latest frees are remembered. A pointer into an older one belongs to no allocation.
const REMEMBERED_FREES: usize = 4096;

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
    /// The device whose memory it is. `None` for the twin's own, which counts against device 0.
    owner: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct GlobalMemory {
    pub(super) arena: Arc<Arena>,
    /// Sorted by address, and disjoint.
    plots: Vec<Plot>,
    /// The starts of the freed allocations among them, oldest first.
    freed: VecDeque<u64>,
    /// Where the addresses begin that have never been used.
    unused: u64,
    tile: Arc<Tile>,
    /// Of each device. Their allocations share the addresses.
    capacity: u64,
    used_bytes: BTreeMap<u8, u64>,
    /// The program's `__gm__` variables, which stay where the linker put them, each with whether it is constant.
    variables: Vec<(Plot, bool)>,
}

impl GlobalMemory {
    pub fn new(arena: Arc<Arena>, capacity: u64) -> Self {
        Self {
            unused: arena.global.start,
            arena,
            plots: Vec::new(),
            freed: VecDeque::new(),
            tile: Arc::default(),
            capacity,
            used_bytes: BTreeMap::new(),
            variables: Vec::new(),
        }
    }

    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    pub fn free_bytes(&self, device: u8) -> u64 {
        self.capacity - self.used_bytes.get(&device).unwrap_or(&0)
    }

    pub fn owner_of(&self, address: u64) -> Option<u8> {
        self.plot(address)?.owner
    }

    /// The bytes are zeros, and cost nothing until they are touched.
    pub fn allocate(&mut self, owner: Option<u8>, bytes: u64, padding: Padding, site: Site) -> Option<Allocation> {
        let padded = bytes.checked_next_multiple_of(BLOCK_BYTES)?.checked_add(padding as u64)?;
        self.free_bytes(owner.unwrap_or(0)).checked_sub(padded)?;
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
        self.plots.insert(index, Plot { allocation, ground, mapped: Span::default(), owner });
        self.unused = self.unused.max(ground.end);
        *self.used_bytes.entry(owner.unwrap_or(0)).or_default() += padded;
        Some(allocation)
    }

    /// Poisons as much of a fresh allocation as it can without touching it, and gives the rest.
    pub fn poison(&mut self, padded: Span) -> Span {
        let rest = self.tile.map_over(&self.arena.mapping, padded);
        if let Some(index) = self.index_of(padded.start) {
            self.plots[index].mapped = Span { start: padded.start, end: rest.start };
        }
        rest
    }

    /// # Safety
    /// Each stays readable for as long as this memory is used with it, and writable unless it is constant.
    pub unsafe fn adopt(&mut self, variables: &[(Span, bool)]) {
        let adopt = |&(span, is_constant)| {
            let allocation = Allocation { span, padded: span, allocated_at: Site::UNKNOWN, freed_at: None };
            (Plot { allocation, ground: span, mapped: Span::default(), owner: None }, is_constant)
        };
        self.variables = variables.iter().map(adopt).collect();
    }

    pub(super) fn writable_variables(&self) -> impl Iterator<Item = Span> {
        self.variables
            .iter()
            .filter(|(plot, is_constant)| !is_constant && !plot.ground.is_empty())
            .map(|(plot, _)| plot.ground)
    }

    #[cold]
    pub(super) fn variable(&self, address: u64) -> Option<&(Plot, bool)> {
        self.variables.iter().find(|(plot, _)| plot.ground.contains(Span::at(address, 1)))
    }

    fn find_ground(&mut self, bytes: u64) -> Option<(usize, Span)> {
        let all = self.arena.global;
        let fresh = Span::at(self.unused, bytes);
        if all.contains(fresh) {
            return Some((self.plots.len(), fresh));
        }
        self.forget_oldest(self.freed.len());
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
        *self.used_bytes.entry(plot.owner.unwrap_or(0)).or_default() -= plot.allocation.padded.len();
        if !plot.mapped.is_empty() {
            // If that fails, the pages keep their poison, and are undefined either way.
            _ = self.arena.mapping.replace(plot.mapped, None);
        }
        self.arena.mapping.discard(plot.ground);
        let allocation = plot.allocation;
        self.freed.push_back(address);
        if self.freed.len() >= 2 * REMEMBERED_FREES {
            self.forget_oldest(REMEMBERED_FREES);
        }
        Some(allocation)
    }

    fn forget_oldest(&mut self, count: usize) {
        let mut oldest = Vec::from_iter(self.freed.drain(..count));
        oldest.sort_unstable();
        let is_forgotten = |plot: &mut Plot| oldest.binary_search(&plot.allocation.span.start).is_ok();
        let grounds = Vec::from_iter(self.plots.extract_if(.., is_forgotten).map(|plot| plot.ground));
        // A dangling pointer may have written there. A new mapping also frees page tables, and joins its neighbours.
        for run in grounds.chunk_by(|one, next| one.end == next.start) {
            let ground = run[0].hull(run[run.len() - 1]);
            self.arena.mapping.replace(ground, None).unwrap_or_else(|_| self.arena.mapping.discard(ground));
        }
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
        let index = self.plots.partition_point(|plot| plot.ground.start <= address).checked_sub(1)?;
        // The last ground is blamed for all that follows it, but none for ground that has been forgotten.
        let end = self.plots[index].ground.end;
        (address < end || end == self.unused).then_some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_frees_are_remembered_and_no_address_comes_twice() {
        let mut memory = GlobalMemory::new(Arc::new(Arena::new(1).unwrap()), 1 << 30);
        let allocate =
            |memory: &mut GlobalMemory| memory.allocate(None, 64, Padding::Block, Site(1)).unwrap().span.start;
        let live = allocate(&mut memory);
        let mut freed = Vec::new();
        for _ in 0..5 * REMEMBERED_FREES {
            freed.push(allocate(&mut memory));
            memory.free(freed[freed.len() - 1], Site(2)).unwrap();
        }
        assert!(memory.plots.len() <= 2 * REMEMBERED_FREES && freed.is_sorted_by(|one, next| one < next));
        let freed_at = |address| memory.plot(address).map(|plot| plot.allocation.freed_at);
        assert!(freed.iter().rev().take(REMEMBERED_FREES).all(|&address| freed_at(address) == Some(Some(Site(2)))));
        assert_eq!([freed_at(live), freed_at(freed[0])], [Some(None), None]);
    }
}
