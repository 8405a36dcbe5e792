//! What one core has done to each on-chip memory, and to each allocation of global memory.

use std::sync::Arc;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{MemoryView, Region, Span};
use rangemap::RangeMap;

use super::access::{Effect, Hit, Record, Visibility};
use super::clock::{Clock, Pipeline};
use super::cross_core::{Batch, Role};
use super::history::{History, Log};
use super::signals::Knowledge;

/// A memory as a report names it: global addresses are given from the start of their allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub space: Space,
    pub base: u64,
}

/// Accesses that are alike to every later access.
pub struct Lane {
    pub pipe: Pipe,
    pub effect: Effect,
    pub visibility: Visibility,
    pub history: History,
}

pub struct Memory {
    pub place: Place,
    pub end: u64,
    pub lanes: Vec<Lane>,
    /// The accesses again, for comparing with those of other cores.
    pub batches: Vec<Batch>,
}

impl Memory {
    fn new(space: Space, span: Span) -> Self {
        Self { place: Place { space, base: span.start }, end: span.end, lanes: Vec::new(), batches: Vec::new() }
    }

    #[inline(always)]
    pub fn remember(&mut self, record: Record, pipeline: Option<&Pipeline>) {
        let (pipe, effect, visibility) = (record.origin.pipe, record.origin.effect, record.origin.visibility);
        let alike = |lane: &Lane| lane.pipe == pipe && lane.effect == effect && lane.visibility == visibility;
        let index = self.lanes.iter().position(alike).unwrap_or_else(|| {
            self.lanes.push(Lane { pipe, effect, visibility, history: History::default() });
            self.lanes.len() - 1
        });
        self.lanes[index].history.push(record, pipeline);
    }

    /// Keeps an access that began when its core had `knowledge` of the others.
    #[inline]
    pub fn share(&mut self, record: Record, role: Role, knowledge: &Arc<Knowledge>, pipeline: &Pipeline) {
        const OPEN_BATCHES: usize = 8;
        let mut open = self.batches.iter_mut().rev().take(OPEN_BATCHES);
        match open.find(|batch| batch.role == role && Arc::ptr_eq(&batch.knowledge, knowledge)) {
            Some(batch) => batch.log.push(record, Some(pipeline)),
            None => {
                let mut log = Log::default();
                log.records = vec![record];
                self.batches.push(Batch { role, knowledge: knowledge.clone(), log });
            }
        }
    }

    /// The latest instruction after `after` whose access to `span` conflicts with `effect`.
    pub fn latest_conflict(&mut self, span: Span, effect: Effect, after: &Clock) -> Option<Hit> {
        let region = Region::Span(span);
        let lanes = self.lanes.iter_mut().filter(|lane| lane.pipe != Pipe::S && lane.effect.conflicts_with(effect));
        lanes.filter_map(|lane| lane.history.latest(&region, span, after[lane.pipe])).max_by_key(|hit| hit.tick)
    }
}

/// An index into `Memories`.
pub type MemoryId = usize;

pub struct Memories {
    /// One for each `Space`, then the allocations in the order of their first use. That of `Space::Gm` takes the
    /// addresses that belong to no allocation.
    pub all: Vec<Memory>,
    allocations: RangeMap<u64, MemoryId>,
    first_allocations: [Span; 8],
}

impl Memories {
    pub fn new() -> Self {
        let everything = Span { start: 0, end: u64::MAX };
        let spaces = std::iter::once(Space::Gm).chain(Space::ON_CHIP);
        Self {
            all: spaces.map(|space| Memory::new(space, everything)).collect(),
            allocations: RangeMap::new(),
            first_allocations: [Span::at(0, 0); 8],
        }
    }

    #[inline]
    pub fn find(&mut self, space: Space, address: u64, view: &dyn MemoryView) -> MemoryId {
        if space != Space::Gm {
            return space as usize;
        }
        // Most kernels use a few allocations, and for those a scan is quicker than the map.
        match self.first_allocations.iter().position(|span| (span.start..span.end).contains(&address)) {
            Some(index) => Space::COUNT + index,
            None => self.allocations.get(&address).copied().unwrap_or_else(|| self.add_allocation(address, view)),
        }
    }

    #[cold]
    fn add_allocation(&mut self, address: u64, view: &dyn MemoryView) -> MemoryId {
        let span = view.allocation(address).map(|allocation| allocation.padded);
        let Some(span) = span.filter(|span| (span.start..span.end).contains(&address)) else {
            return Space::Gm as usize;
        };
        self.allocations.insert(span.start..span.end, self.all.len());
        if let Some(first) = self.first_allocations.get_mut(self.all.len() - Space::COUNT) {
            *first = span;
        }
        self.all.push(Memory::new(Space::Gm, span));
        self.all.len() - 1
    }
}
