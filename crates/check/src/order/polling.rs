//! Order carried by a word of global memory that one core writes and another polls.
//!
//! A poll that succeeds at once is a single read, so polling has to be known by its shape. A flag is a small integer
//! write. A poll is a read of integers that is sure to be fresh and whose value reaches the scalar unit: a load past
//! the cache, a load just after its line was cleaned, or a small copy whose destination is read straight away.
//! The poller learns what was complete before the flag's write could start, and no more.

use std::collections::BTreeMap;
use std::sync::Arc;

use asctwin_arch::{CoreKind, DType, Space};
use asctwin_model::{CoreId, Instruction, Operand, ScalarAccess, Site, Span};
use rustc_hash::FxHashMap;

use super::access::Record;
use super::cache::lines_of;
use super::clock::Tick;
use super::memories::MemoryId;
use super::signals::{Knowledge, Message};

const MAX_FLAG_BYTES: u64 = 64;
/// Room for a 32-byte flag of each core.
const MAX_POLL_BYTES: u64 = 4096;
/// A call that writes to more places than this is writing data.
const MAX_FLAGS_PER_SITE: usize = 4096;

fn is_integer(dtype: DType) -> bool {
    !dtype.is_float()
}

/// `streak_bytes` are those that the same call has just written before it.
pub fn is_flag_store(access: &ScalarAccess, streak_bytes: u64) -> bool {
    access.write && is_integer(access.dtype) && streak_bytes < MAX_FLAG_BYTES
}

#[inline]
pub fn is_flag_copy(destination: &Operand) -> bool {
    is_integer(destination.dtype) && destination.region.as_span().is_some_and(|span| span.len() <= MAX_FLAG_BYTES)
}

/// Where in UB a copy puts `source`, if it is small enough to be a poll.
#[inline]
pub fn poll_destination(instruction: &Instruction, source: &Operand) -> Option<Span> {
    let destination = instruction.operands.first()?;
    (is_integer(source.dtype) && destination.space == Space::Ub && source.region.bytes() <= MAX_POLL_BYTES)
        .then(|| destination.region.bounds())
}

pub struct FlagWrite {
    pub span: Span,
    pub bypass: bool,
    pub message: Message,
}

/// The last write of each core to each flag.
#[derive(Default)]
pub struct FlagWords(BTreeMap<(u64, CoreId), FlagWrite>);

impl FlagWords {
    pub fn write(&mut self, flag: FlagWrite) {
        self.0.insert((flag.span.start, flag.message.core), flag);
    }

    /// What `reader` learns from the flags that others wrote in `span`. Where both sides go past the cache, the machine
    /// knows which store a load saw, and says so itself.
    pub fn read(&self, span: Span, reader: CoreId, bypass: bool) -> Option<Arc<Knowledge>> {
        let first_core = CoreId { kind: CoreKind::Cube, index: 0 };
        let near = self.0.range((span.start.saturating_sub(MAX_FLAG_BYTES), first_core)..(span.end, first_core));
        let is_seen =
            |flag: &&FlagWrite| flag.span.overlaps(span) && flag.message.core != reader && !(bypass && flag.bypass);
        let mut messages = near.map(|(_, flag)| flag).filter(is_seen).map(|flag| &flag.message).peekable();
        messages.peek().is_some().then(|| Arc::new(Knowledge::gather(messages)))
    }
}

/// A small copy from global memory, which is a poll if the scalar unit reads its destination next.
pub struct PossiblePoll {
    pub record: Record,
    pub memory: MemoryId,
    pub destination: Span,
    pub knowledge: Arc<Knowledge>,
    pub polled: bool,
}

/// The lines that the next scalar load is sure to fetch afresh.
#[derive(Clone, Copy, Default)]
enum Fresh {
    #[default]
    Nothing,
    Line(Span),
    Everything,
}

/// One core's side of polling.
#[derive(Default)]
pub struct Poller {
    fresh: Fresh,
    pub copies: Vec<PossiblePoll>,
    /// A load is announced before it is made, so the flags that it saw are looked up at the next event. With its
    /// bytes goes whether it went past the cache.
    pub loaded: Option<(Span, bool)>,
    written: FxHashMap<Site, FxHashMap<u64, Tick>>,
}

impl Poller {
    pub fn cleaned(&mut self, address: Option<u64>) {
        self.fresh = address.map_or(Fresh::Everything, |address| Fresh::Line(lines_of(Span::at(address, 1))));
    }

    #[inline]
    pub fn forget_clean(&mut self) {
        self.fresh = Fresh::Nothing;
    }

    /// Whether a load through the cache has the shape of a poll.
    pub fn is_poll(&mut self, access: &ScalarAccess) -> bool {
        if matches!(self.fresh, Fresh::Everything) {
            self.fresh = Fresh::Line(lines_of(access.span));
        }
        is_integer(access.dtype) && matches!(self.fresh, Fresh::Line(line) if line.contains(access.span))
    }

    /// Whether a write that has the shape of a flag has anything new to tell.
    pub fn should_publish(&mut self, site: Site, address: u64, tick: Tick) -> bool {
        let written = self.written.entry(site).or_default();
        (written.len() < MAX_FLAGS_PER_SITE || written.contains_key(&address))
            && written.insert(address, tick) != Some(tick)
    }
}
