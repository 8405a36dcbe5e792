//! Stores whose effect must not depend on which host thread ran first. They wait for the end of the round.

use asctwin_arch::DType;
use asctwin_model::{AtomicOp, Region, Span};

#[derive(Debug)]
pub struct DeferredStore {
    pub region: Region,
    pub data: Vec<u8>,
    /// `None` overwrites.
    pub combine: Option<(AtomicOp, DType)>,
}

#[derive(Debug, Default)]
pub struct DeferredStores {
    stores: Vec<DeferredStore>,
    hull: Span,
    bytes: usize,
    /// Under a hostile schedule, which orders atomic stores as it does the others.
    pub applies_atomics_at_once: bool,
    /// Whether any store has added floats, whose sum depends on the order.
    pub has_added_floats: bool,
}

impl DeferredStores {
    /// A core ends its round once this much waits, which bounds the memory and the search in `touches`.
    const MOST_BYTES: usize = 512 << 10;
    const MOST_STORES: usize = 256;

    pub fn push(&mut self, store: DeferredStore) {
        let bounds = store.region.bounds();
        self.hull = if self.stores.is_empty() { bounds } else { self.hull.hull(bounds) };
        self.bytes += store.data.len();
        self.stores.push(store);
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= Self::MOST_BYTES || self.stores.len() >= Self::MOST_STORES
    }

    /// May say yes for a span that only lies between the runs of a store.
    #[inline]
    pub fn touches(&self, span: Span) -> bool {
        self.may_touch(span) && self.any_touches(span)
    }

    /// Quicker than `touches`, and rougher.
    #[inline]
    pub fn may_touch(&self, span: Span) -> bool {
        !self.stores.is_empty() && self.hull.overlaps(span)
    }

    #[inline(never)]
    fn any_touches(&self, span: Span) -> bool {
        self.stores.iter().any(|store| store.region.bounds().overlaps(span))
    }

    pub fn take(&mut self) -> Vec<DeferredStore> {
        self.bytes = 0;
        std::mem::take(&mut self.stores)
    }
}
