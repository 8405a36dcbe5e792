//! Everything but instructions that observers are told.

use asctwin_arch::{DType, Pipe, Position, Space};

use crate::{AtomicOp, CoreId, Extent, Operand, Site, Span};

/// How the scalar unit reached memory. It decides what automatic synchronisation and the data cache do.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarPath {
    /// `GetValue`, `SetValue`, `operator()`.
    Tensor,
    /// A load or store through a pointer.
    Raw,
    /// Past the data cache, to or from a word that may carry order: a `Release` or an `Acquire` goes with it.
    Bypass,
}

#[derive(Clone, Copy, Debug)]
pub struct ScalarAccess {
    pub write: bool,
    pub path: ScalarPath,
    pub space: Space,
    pub dtype: DType,
    pub span: Span,
    /// The bytes of one load or store. Where several were gathered, `span` holds them all.
    pub width: u64,
    pub extent: Extent,
}

/// A copy of `count` elements that moves only whole blocks. The operands hold the bytes that are left out.
#[derive(Clone, Debug)]
pub struct TruncatedCopy {
    pub api: &'static str,
    pub pipe: Pipe,
    pub count: u64,
    pub dst: Operand,
    pub src: Operand,
}

/// One of the flags between two pipes of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Flag {
    pub from: Pipe,
    pub to: Pipe,
    pub id: u8,
}

impl Flag {
    /// The ids that a kernel can name. The others are the library's.
    pub const USER_IDS: usize = 8;
    /// The ids that advice may name: the manual reserves 6 and 7.
    pub const UNRESERVED_IDS: u8 = 6;
    pub const IDS: usize = 16;
    pub const COUNT: usize = Pipe::COUNT * Pipe::COUNT * Self::IDS;

    /// A number below `COUNT` that no other flag has.
    #[inline]
    pub fn index(self) -> usize {
        (self.from as usize * Pipe::COUNT + self.to as usize) * Self::IDS + usize::from(self.id)
    }
}

/// Who asked for a synchronisation or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The kernel, in so many words: such a synchronisation could be deleted or narrowed.
    User,
    /// A queue or a composite call.
    Library,
}

/// One `Release`: the core that made it, and how many that core had made before in this launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SignalId {
    pub core: CoreId,
    pub serial: u32,
}

/// What carries a signal between cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// A hardware cross-core flag. A wait does not know its mode, and gives 0.
    Flag { mode: u8, id: u8 },
    /// A word of global memory.
    Word { address: u64 },
    /// A message of software, between a vector core and its cube core.
    Message,
}

/// The machine has already dropped what a kind of core ignores, and paired every wait with a set.
#[derive(Clone, Copy, Debug)]
pub enum SyncEvent<'a> {
    Set(Flag, Author),
    Wait(Flag, Author),
    /// A set and its wait at once, with no event id: an edge inside a composite call.
    Handoff {
        from: Pipe,
        to: Pipe,
    },
    Barrier(Pipe, Author),
    BarrierAll(Author),
    /// `DataSyncBarrier`: earlier scalar accesses complete.
    ScalarBarrier {
        gm: bool,
        ub: bool,
    },
    /// `DataCacheCleanAndInvalid` of the line at this address, or of the whole cache.
    CleanCache(Option<u64>),
    /// Tells other cores that the earlier work of `pipe` is complete.
    Release {
        signal: SignalId,
        pipe: Pipe,
        channel: Channel,
    },
    /// All later work follows these releases, each of which was made in an earlier round.
    Acquire {
        signals: &'a [SignalId],
        channel: Channel,
    },
}

/// A slot of a queue, a `TBuf` or a pool, numbered from 1 within one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// Usable between `Allocated` and `Freed`.
    Slot,
    /// Usable from the start.
    TBuf,
    Pool,
}

#[derive(Clone, Copy, Debug)]
pub enum BufferEvent {
    /// `InitBuffer` or `InitBufPool`.
    Carved {
        buffer: BufferId,
        kind: BufferKind,
        position: Position,
        space: Space,
        span: Span,
    },
    Allocated(BufferId),
    Enqueued(BufferId),
    Dequeued(BufferId),
    /// With the pipe that fills its queue's buffers, where the queue's positions name one.
    Freed(BufferId, Option<Pipe>),
    /// Its pipe or pool was reset or destroyed.
    Retired(BufferId),
    /// `LocalMemAllocator::Alloc`.
    Placed {
        space: Space,
        span: Span,
    },
}

/// The state that setters leave behind for later instructions, and later kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    MaskCounter(bool),
    Mask(u128),
    /// A call has left the mask of its own work in the register.
    MaskOfCall,
    Atomic(Option<AtomicOp>),
    /// Every unit flag of L0C goes back to 0.
    UnitFlagsCleared,
    /// Any other register, by the name of its setter.
    Other {
        setter: &'static str,
        is_default: bool,
    },
}

/// What changes no result, but the time.
#[derive(Clone, Copy, Debug)]
pub enum TimingHint {
    /// `SetL2CacheHint` on a tensor that was made from the pointer `origin`.
    L2 { origin: u64, reads: bool, writes: bool, bypass: bool },
    /// The scalar work that the vendor's library does for one base block, and what a profile calls it.
    LibraryStep { name: &'static str, constant_tiling: bool },
    /// The kernel asks for the time, which `Clock::ticks` gives in its next turn.
    ReadsClock { api: &'static str },
}

#[derive(Clone, Copy, Debug)]
pub enum HostEvent {
    /// `span` is what was asked for; `padded` takes in the slack that cannot fault.
    Allocated {
        span: Span,
        padded: Span,
    },
    Freed {
        span: Span,
    },
    /// The host wrote or read global memory.
    Wrote(Span),
    Read(Span),
    /// A copy from device memory to device memory.
    Copied {
        from: Span,
        to: u64,
    },
}

/// An allocation of global memory, as the machine remembers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub span: Span,
    pub padded: Span,
    pub allocated_at: Site,
    pub freed_at: Option<Site>,
}
