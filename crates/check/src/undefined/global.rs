//! The shadow of global memory, which all cores share.
//!
//! A core sees another's stores only in a later round, unless the two race or it polls. So it may hold its own stores
//! back until the round ends or it stores a flag, and remember what it has found defined: neighbouring accesses then
//! take no lock.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use asctwin_model::{Site, Span, lock};

use super::origin::{Taint, Use};
use super::shadow::{Bits, Shadow, bits_of, pieces};

const CHUNK_BITS: u64 = (256 << 10) * 8;

/// All that one call has stored to an allocation.
#[derive(Clone, Copy)]
pub struct Store {
    pub by: Use,
    pub hull: Span,
}

fn note_store(stores: &mut Vec<Store>, new: Store) {
    match stores.iter_mut().find(|store| store.by.site == new.by.site) {
        Some(store) => store.hull = store.hull.hull(new.hull),
        None => stores.push(new),
    }
}

fn widen(hull: &mut Option<Span>, span: Span) {
    *hull = Some(hull.map_or(span, |hull| hull.hull(span)));
}

pub struct AllocationShadow {
    pub span: Span,
    pub padded: Span,
    pub allocated_at: Site,
    chunks: Box<[Mutex<Shadow>]>,
    /// All of `span` is known to be defined.
    complete: AtomicBool,
    pub read_by_kernel: AtomicBool,
    pub read_by_host: AtomicBool,
    pub stores: Mutex<Vec<Store>>,
    /// The bytes that kernels have read as integers.
    pub integers: Mutex<Option<Span>>,
}

impl AllocationShadow {
    pub fn new(span: Span, padded: Span, allocated_at: Site, taint: Taint) -> Self {
        let chunks = (0..(padded.len() * 8).div_ceil(CHUNK_BITS)).map(|_| Mutex::new(Shadow::filled(taint))).collect();
        let (complete, read_by_kernel, read_by_host, stores, integers) = Default::default();
        Self { span, padded, allocated_at, chunks, complete, read_by_kernel, read_by_host, stores, integers }
    }

    /// The parts of `bits` that lie in this allocation: each one's chunk, that chunk's first bit, and its range there.
    fn chunks(&self, bits: Bits) -> impl Iterator<Item = (&Mutex<Shadow>, u64, Bits)> {
        let Bits { start: base, end } = bits_of(self.padded);
        let inside = bits.start.clamp(base, end) - base..bits.end.clamp(base, end) - base;
        pieces(inside, CHUNK_BITS)
            .map(move |(index, bits)| (&self.chunks[index], base + index as u64 * CHUNK_BITS, bits))
    }

    #[inline]
    fn is_complete_over(&self, span: Span) -> bool {
        self.complete.load(Relaxed) && self.span.contains(span)
    }

    pub fn is_defined(&self, span: Span) -> bool {
        self.is_complete_over(span) || self.chunks(bits_of(span)).all(|(chunk, _, bits)| lock(chunk).is_defined(bits))
    }

    pub fn for_each(&self, bits: Bits, mut visit: impl FnMut(Bits, Taint)) {
        for (chunk, base, bits) in self.chunks(bits) {
            lock(chunk).for_each(bits, |bits, taint| visit(base + bits.start..base + bits.end, taint));
        }
    }

    pub fn set(&self, bits: Bits, taint: Taint) {
        if taint != Taint::DEFINED {
            self.complete.store(false, Relaxed);
        }
        for (chunk, _, bits) in self.chunks(bits) {
            if bits == (0..CHUNK_BITS) {
                *lock(chunk) = Shadow::filled(taint);
            } else {
                lock(chunk).set(bits, taint);
            }
        }
    }

    pub fn update(&self, bits: Bits, mut change: impl FnMut(Taint) -> Taint) {
        self.complete.store(false, Relaxed);
        for (chunk, _, bits) in self.chunks(bits) {
            lock(chunk).update(bits, &mut change);
        }
    }

    /// Defines `span` while no core runs.
    pub fn define_from_host(&self, span: Span) {
        self.set(bits_of(span), Taint::DEFINED);
        if span.contains(self.span) {
            self.complete.store(true, Relaxed);
        }
    }
}

/// The live allocations, by their first address.
#[derive(Clone, Default)]
pub struct GlobalShadow(pub BTreeMap<u64, Arc<AllocationShadow>>);

impl GlobalShadow {
    pub fn holding(&self, address: u64) -> Option<&Arc<AllocationShadow>> {
        let (_, shadow) = self.0.range(..=address).next_back()?;
        (address < shadow.padded.end).then_some(shadow)
    }
}

/// One core's view of one allocation, for one round.
pub struct Window {
    padded: Span,
    shadow: Arc<AllocationShadow>,
    /// Bytes that were found defined.
    known: Span,
    /// Bytes that this core has defined, and not yet told the shadow of.
    held: Span,
    stores: Vec<Store>,
    was_read: bool,
    integers: Option<Span>,
}

impl Window {
    /// How far around a small read to look, in the hope of answering the next ones too.
    const LOOK_AROUND: u64 = 4096;

    #[inline]
    pub fn is_defined(&mut self, span: Span) -> bool {
        self.known.contains(span) || self.held.contains(span) || self.look_up(span)
    }

    fn look_up(&mut self, span: Span) -> bool {
        if self.shadow.is_complete_over(span) {
            self.known = self.shadow.span;
            return true;
        }
        if self.held.overlaps(span) {
            self.publish();
        }
        let start = span.start - span.start % Self::LOOK_AROUND;
        let around = Span { start, end: span.end.next_multiple_of(Self::LOOK_AROUND) };
        if self.shadow.is_defined(around) {
            self.known = around;
            return true;
        }
        self.shadow.is_defined(span)
    }

    #[inline]
    pub fn define(&mut self, span: Span) {
        if span.start == self.held.end {
            self.held.end = span.end;
        } else if !self.known.contains(span) && !self.held.contains(span) && !self.shadow.is_complete_over(span) {
            self.publish();
            self.held = span;
        }
    }

    #[inline]
    pub fn note_store(&mut self, store: Store) {
        note_store(&mut self.stores, store);
    }

    #[inline]
    pub fn note_read(&mut self, integers: Option<Span>) {
        self.was_read = true;
        if let Some(span) = integers {
            widen(&mut self.integers, span);
        }
    }

    fn publish(&mut self) {
        self.shadow.set(bits_of(std::mem::take(&mut self.held)), Taint::DEFINED);
    }

    /// The shared shadow, brought up to date and free to change.
    pub fn shadow(&mut self) -> &AllocationShadow {
        self.publish();
        self.known = Span::default();
        &self.shadow
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.publish();
        self.shadow.read_by_kernel.fetch_or(self.was_read, Relaxed);
        if let Some(span) = self.integers {
            widen(&mut lock(&self.shadow.integers), span);
        }
        let mut stores = lock(&self.shadow.stores);
        self.stores.iter().for_each(|&store| note_store(&mut stores, store));
    }
}

/// One core's windows.
pub struct GlobalView {
    shadow: Arc<GlobalShadow>,
    windows: Vec<Window>,
}

impl GlobalView {
    const MAX_WINDOWS: usize = 16;

    pub fn new(shadow: Arc<GlobalShadow>) -> Self {
        Self { shadow, windows: Vec::new() }
    }

    #[inline]
    pub fn window(&mut self, address: u64) -> Option<&mut Window> {
        match self.windows.iter().position(|window| (window.padded.start..window.padded.end).contains(&address)) {
            Some(index) => Some(&mut self.windows[index]),
            None => self.open(address),
        }
    }

    #[cold]
    fn open(&mut self, address: u64) -> Option<&mut Window> {
        let shadow = self.shadow.holding(address)?.clone();
        if self.windows.len() == Self::MAX_WINDOWS {
            self.windows.remove(0);
        }
        let (known, held, stores, was_read, integers) = Default::default();
        self.windows.push(Window { padded: shadow.padded, shadow, known, held, stores, was_read, integers });
        self.windows.last_mut()
    }

    pub fn publish(&mut self) {
        self.windows.iter_mut().filter(|window| !window.held.is_empty()).for_each(Window::publish);
    }

    /// Tells the shadow all that was held back, and forgets what other cores may now change.
    pub fn close(&mut self) {
        self.windows.clear();
    }
}
