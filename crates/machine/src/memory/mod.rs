//! The bytes that one core, or the host, can reach. All of the machine's access to raw memory is in this module.

mod arena;
mod deferred;
mod global;
mod journal;
mod mapping;
mod poison;
mod transfer;

use std::cell::Cell;
use std::sync::Arc;
use std::{io, slice};

use asctwin_arch::{Chip, Space};
use asctwin_model::{Allocation, CoreId, Extent, MemoryView, Span};

pub use self::arena::Arena;
pub use self::deferred::{DeferredStore, DeferredStores};
use self::global::Plot;
pub use self::global::{GlobalMemory, Padding};
pub(crate) use self::journal::{Bookmarks, Change, Journal, SparePages};
use self::mapping::Mapping;
pub use self::mapping::POISON;

/// How far an access may go ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// It would leave our memory.
    Nowhere,
    /// It leaves its allocation, but only for the empty ground around it. It runs, as it usually does on the device.
    Margin,
    Inside,
}

pub struct Memory {
    /// The host addresses of each on-chip memory; empty where this core has none.
    local: [Span; Space::COUNT],
    /// For each on-chip memory, the address from which it still holds its first contents.
    untouched_from: [u64; Space::COUNT],
    /// The open addresses that start with UB.
    window: Span,
    /// Device addresses for the runtime's own use, so that raw accesses to them reach its hooks.
    pub spare: Span,
    /// Global memory whose raw loads the runtime judges itself.
    pub watched: Span,
    _cube_memories: Option<Mapping>,
    arena: Arc<Arena>,
    /// Present while this view may touch global memory.
    global: Option<Arc<GlobalMemory>>,
    /// The live allocations that were looked up last, with their padding.
    recent: [Cell<Span>; 4],
    next_recent: Cell<usize>,
    pub(crate) deferred: DeferredStores,
    spare_buffers: Vec<Vec<u8>>,
}

impl Memory {
    pub(crate) fn of_host(global: Arc<GlobalMemory>) -> Self {
        Self { global: Some(global.clone()), ..Self::empty(global.arena.clone()) }
    }

    pub(crate) fn of_core(arena: Arc<Arena>, chip: &Chip, core: CoreId) -> io::Result<Self> {
        let mut memory = Self { spare: arena.spare(core), ..Self::empty(arena) };
        memory.arena.mapping.open(memory.spare)?;
        let own = chip.arch.core(core.kind).memories;
        if own.contains(&Space::Ub) {
            memory.window = memory.arena.window(core.index);
            memory.arena.mapping.open(memory.window)?;
            memory.local[Space::Ub as usize] = Span::at(memory.window.start, chip.size_of(Space::Ub));
        }
        let spaces = || own.iter().copied().filter(|&space| space != Space::Ub);
        if spaces().next().is_some() {
            let mapping = Mapping::reserve(spaces().map(|space| chip.size_of(space)).sum())?;
            mapping.open(mapping.span())?;
            let mut next = mapping.span().start;
            for space in spaces() {
                memory.local[space as usize] = Span::at(next, chip.size_of(space));
                next += chip.size_of(space);
            }
            memory._cube_memories = Some(mapping);
        }
        Ok(memory)
    }

    /// Gives the on-chip memories their first contents. It is the dearest part of starting a core.
    pub(crate) fn poison_on_chip(&mut self) {
        for space in Space::ON_CHIP {
            let bytes = self.slice_mut(space, Span::at(0, self.size_of(space)));
            mapping::fault_in(bytes);
            bytes.fill(POISON);
        }
        self.untouched_from = Default::default();
    }

    /// For a store that the kernel's own code makes. Ours are noted as they are made.
    #[inline(always)]
    pub(crate) fn note_written(&mut self, space: Space, span: Span) {
        let untouched_from = &mut self.untouched_from[space as usize];
        *untouched_from = span.end.max(*untouched_from);
    }

    fn touched_part(&self, space: Space) -> Span {
        Span::at(0, self.untouched_from[space as usize].min(self.size_of(space)))
    }

    pub(crate) fn save_on_chip(&self, saved: &mut [Vec<u8>; Space::COUNT]) {
        for space in Space::ON_CHIP {
            self.slice(space, self.touched_part(space)).clone_into(&mut saved[space as usize]);
        }
    }

    pub(crate) fn restore_on_chip(&mut self, saved: &[Vec<u8>; Space::COUNT]) {
        for space in Space::ON_CHIP {
            let saved = &saved[space as usize];
            let (known, rest) = self.slice_mut(space, self.touched_part(space)).split_at_mut(saved.len());
            known.copy_from_slice(saved);
            rest.fill(POISON);
        }
    }

    fn empty(arena: Arc<Arena>) -> Self {
        Self {
            local: Default::default(),
            untouched_from: Default::default(),
            window: Span::default(),
            spare: Span::default(),
            watched: Span::default(),
            _cube_memories: None,
            arena,
            global: None,
            recent: Default::default(),
            next_recent: Cell::new(0),
            deferred: DeferredStores::default(),
            spare_buffers: Vec::new(),
        }
    }

    /// Allocations do not change while any view is attached.
    pub(crate) fn attach(&mut self, global: Option<Arc<GlobalMemory>>) {
        self.global = global;
        self.recent = Default::default();
    }

    /// 0 for a memory that this core lacks.
    #[inline]
    pub fn size_of(&self, space: Space) -> u64 {
        self.local[space as usize].len()
    }

    /// The host addresses that pointers into this core's UB have.
    pub fn window(&self) -> Span {
        self.window
    }

    #[inline]
    pub fn is_global(&self, address: u64) -> bool {
        self.arena.global.contains(Span::at(address, 1))
    }

    /// Whether the address lies in a `__gm__` constant, which the host cannot write.
    #[inline]
    pub(crate) fn is_constant(&self, address: u64) -> bool {
        let variable = || self.global.as_ref()?.variable(address);
        !self.is_global(address) && variable().is_some_and(|&(_, is_constant)| is_constant)
    }

    #[inline]
    fn plot(&self, address: u64) -> Option<&Plot> {
        self.global.as_ref()?.plot(address)
    }

    #[inline(always)]
    fn reach_in_global(&self, bounds: Span) -> Reach {
        if self.recent.iter().any(|home| home.get().contains(bounds)) { Reach::Inside } else { self.look_up(bounds) }
    }

    #[inline(never)]
    fn look_up(&self, bounds: Span) -> Reach {
        match self.plot(bounds.start) {
            Some(Plot { allocation, .. }) if allocation.freed_at.is_none() && allocation.padded.contains(bounds) => {
                let slot = self.next_recent.get();
                self.recent[slot].set(allocation.padded);
                self.next_recent.set((slot + 1) % self.recent.len());
                Reach::Inside
            }
            Some(plot) if plot.ground.contains(bounds) => Reach::Margin,
            _ => Reach::Nowhere,
        }
    }

    #[inline(always)]
    pub(crate) fn reach(&self, space: Space, extent: Extent, bounds: Span) -> Reach {
        match extent {
            Extent::Invalid => Reach::Nowhere,
            // A span that would pass the last address has been cut short.
            _ if bounds.end == u64::MAX => Reach::Nowhere,
            _ if bounds.is_empty() => Reach::Inside,
            _ if space != Space::Gm && bounds.end <= self.size_of(space) => Reach::Inside,
            _ if space != Space::Gm => Reach::Nowhere,
            _ => self.reach_in_global(bounds),
        }
    }

    /// Panics if the span leaves our memory, which `Core::issue` has ruled out for an instruction's operands.
    #[inline(always)]
    fn host_span(&self, space: Space, span: Span) -> (*mut u8, usize) {
        if span.is_empty() {
            return (std::ptr::dangling_mut::<u64>().cast(), 0);
        }
        let start = if space == Space::Gm {
            assert!(self.reach_in_global(span) != Reach::Nowhere, "{span:?} is outside GM");
            span.start
        } else {
            assert!(span.end <= self.size_of(space), "{span:?} is outside {space}");
            self.local[space as usize].start + span.start
        };
        (start as *mut u8, span.len() as usize)
    }

    #[inline]
    pub fn slice(&self, space: Space, span: Span) -> &[u8] {
        let (start, len) = self.host_span(space, span);
        // SAFETY: the bytes are mapped while `self` lives. On-chip bytes are this core's alone. Another core can write
        // the same global bytes only in a run that collides and is undone, and they are plain data that decides no
        // address of ours.
        unsafe { slice::from_raw_parts(start, len) }
    }

    #[inline(always)]
    pub fn slice_mut(&mut self, space: Space, span: Span) -> &mut [u8] {
        self.note_written(space, span);
        let (start, len) = self.host_span(space, span);
        // SAFETY: as in `slice`, and `&mut self` rules out any other slice of this view.
        unsafe { slice::from_raw_parts_mut(start, len) }
    }

    /// A destination and its sources at once, or `None` if it overlaps one of them.
    #[inline]
    pub fn split<const N: usize>(
        &mut self,
        to: (Space, Span),
        from: [(Space, Span); N],
    ) -> Option<(&mut [u8], [&[u8]; N])> {
        if from.iter().any(|source| source.0 == to.0 && source.1.overlaps(to.1)) {
            return None;
        }
        self.note_written(to.0, to.1);
        let (start, len) = self.host_span(to.0, to.1);
        // SAFETY: as in `slice_mut`; the only other slices are the sources, which are disjoint from it.
        let destination = unsafe { slice::from_raw_parts_mut(start, len) };
        Some((destination, from.map(|(space, span)| self.slice(space, span))))
    }

    /// A scratch vector whose capacity earlier instructions paid for. Hand it to `return_buffer` afterwards.
    pub fn borrow_buffer(&mut self) -> Vec<u8> {
        self.spare_buffers.pop().unwrap_or_default()
    }

    pub fn return_buffer(&mut self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.spare_buffers.push(buffer);
    }
}

impl MemoryView for Memory {
    fn bytes(&self, space: Space, span: Span) -> Option<&[u8]> {
        (self.reach(space, Extent::Memory, span) == Reach::Inside).then(|| self.slice(space, span))
    }

    #[inline]
    fn allocation(&self, address: u64) -> Option<Allocation> {
        self.plot(address).map(|plot| plot.allocation)
    }
}
