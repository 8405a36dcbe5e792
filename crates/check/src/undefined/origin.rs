//! Where an undefined value came from, and the steps of its way that a report shows.

use std::sync::{Arc, Mutex};

use asctwin_arch::{DType, Pipe, Space};
use asctwin_model::{CoreId, Site, Span, Subject, lock};
use rustc_hash::FxHashMap;

/// An interned `Origin`. Its number depends on thread timing, so nothing may be ordered by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Taint(u32);

impl Taint {
    pub const DEFINED: Self = Self(0);
    /// On-chip memory as a block finds it.
    pub const FRESH: Self = Self(1 << Self::FLAG_BITS);

    // What the hot paths ask of an origin is repeated in the low bits.
    const LEFTOVER: u32 = 1;
    const READ: u32 = 2;
    const MIXED: u32 = 4;
    const KEPT: u32 = 8;
    const DROPPED: u32 = 16;
    const IN_RUNNING_EXTREME: u32 = 32;
    const FLAG_BITS: u32 = 6;

    /// The bits do hold a value, but one from their buffer's previous use.
    pub fn is_leftover(self) -> bool {
        self.0 & Self::LEFTOVER != 0
    }

    /// Where taints meet, the least mild stands.
    pub fn mildness(self) -> u8 {
        u8::from(self.is_leftover()) + u8::from(self.is_kept()) + u8::from(self.0 & Self::IN_RUNNING_EXTREME != 0)
    }

    /// A leftover that is not known to be the end of an earlier tile.
    pub fn is_kept(self) -> bool {
        self.0 & Self::KEPT != 0
    }

    pub fn was_dropped(self) -> bool {
        self.0 & Self::DROPPED != 0
    }

    pub fn was_read(self) -> bool {
        self.0 & Self::READ != 0
    }

    pub fn was_mixed(self) -> bool {
        self.0 & Self::MIXED != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// On-chip memory that the block has not written.
    Fresh,
    /// Global memory that nothing has written since it was allocated here.
    Unwritten(Site),
    /// Padding or work space of a call.
    Spoiled { api: &'static str, site: Site },
    /// What a queue's slot held when `AllocTensor` handed it out here.
    Leftover(Site),
    /// The end of an earlier tile, under a shorter one. The site is that of the `AllocTensor` or of the shorter write.
    EarlierTile(Site),
    /// A value that should have been replaced: see `Origin::dropped`.
    Outdated,
}

/// A core, in one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Actor {
    pub kernel: &'static str,
    pub core: CoreId,
}

/// One operand of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub actor: Actor,
    pub site: Site,
    pub api: &'static str,
    pub parameter: &'static str,
    /// As in `Subject`.
    pub is_element: bool,
    pub pipe: Pipe,
    pub space: Space,
    pub dtype: DType,
}

impl Use {
    pub fn subject(&self, write: bool, span: Span) -> Subject {
        let Self { api, parameter, is_element, pipe, space, .. } = *self;
        Subject { api, parameter, is_element, pipe, write, space, span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FirstRead {
    pub by: Use,
    /// The operand's address and its first undefined run. Not kept for global memory, where there is no end to them.
    pub place: Option<(u64, Span)>,
}

/// A copy of `count` elements that moved only whole blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dropped {
    pub by: Use,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub cause: Cause,
    pub first_read: Option<FirstRead>,
    /// The first call that combined it with other elements, such as a reduction.
    pub mixed: Option<Use>,
    /// It is a leftover, and that call keeps a running maximum or minimum.
    pub in_running_extreme: bool,
    /// The last call that stored it to global memory.
    pub stored: Option<Use>,
    /// The core of that store, if it was atomic.
    pub atomic: Option<CoreId>,
    /// The truncated copy that was meant to write it.
    pub dropped: Option<Dropped>,
}

impl From<Cause> for Origin {
    fn from(cause: Cause) -> Self {
        Self {
            cause,
            first_read: None,
            mixed: None,
            in_running_extreme: false,
            stored: None,
            atomic: None,
            dropped: None,
        }
    }
}

struct Table {
    origins: Vec<Origin>,
    taints: FxHashMap<Origin, Taint>,
}

/// A handle on the run's origins, with a private cache so that cores seldom meet at the lock.
pub struct Origins {
    table: Arc<Mutex<Table>>,
    taints: FxHashMap<Origin, Taint>,
    origins: FxHashMap<Taint, Origin>,
}

impl Default for Origins {
    fn default() -> Self {
        let fresh = Origin::from(Cause::Fresh);
        let table = Table { origins: vec![fresh], taints: [(fresh, Taint::FRESH)].into_iter().collect() };
        Self { table: Arc::new(Mutex::new(table)), taints: FxHashMap::default(), origins: FxHashMap::default() }
    }
}

impl Origins {
    pub fn share(&self) -> Self {
        Self { table: self.table.clone(), taints: FxHashMap::default(), origins: FxHashMap::default() }
    }

    pub fn taint(&mut self, origin: impl Into<Origin>) -> Taint {
        let origin = origin.into();
        *self.taints.entry(origin).or_insert_with(|| {
            let Table { origins, taints } = &mut *lock(&self.table);
            *taints.entry(origin).or_insert_with(|| {
                origins.push(origin);
                let flag = |holds: bool, bit: u32| if holds { bit } else { 0 };
                let flags = flag(matches!(origin.cause, Cause::Leftover(_) | Cause::EarlierTile(_)), Taint::LEFTOVER)
                    | flag(matches!(origin.cause, Cause::Leftover(_)), Taint::KEPT)
                    | flag(origin.dropped.is_some(), Taint::DROPPED)
                    | flag(origin.first_read.is_some(), Taint::READ)
                    | flag(origin.in_running_extreme, Taint::IN_RUNNING_EXTREME)
                    | flag(origin.mixed.is_some(), Taint::MIXED);
                Taint((origins.len() as u32) << Taint::FLAG_BITS | flags)
            })
        })
    }

    /// `taint` must not be `DEFINED`.
    pub fn origin(&mut self, taint: Taint) -> Origin {
        let index = (taint.0 >> Taint::FLAG_BITS) as usize - 1;
        *self.origins.entry(taint).or_insert_with(|| lock(&self.table).origins[index])
    }

    /// The taint of a value that has gone one step further.
    pub fn derive(&mut self, taint: Taint, step: impl FnOnce(&mut Origin)) -> Taint {
        let mut origin = self.origin(taint);
        step(&mut origin);
        self.taint(origin)
    }
}
