//! The groups in which checks are switched on and off.

use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// Bounds, alignment and use after free.
    Memory,
    /// Undefined bytes, bytes that a copy leaves out, and results that nothing reads.
    Init,
    /// Races inside a core, between cores and between streams, and the scalar data cache.
    Race,
    /// Flags, and modes left set.
    Sync,
    /// Queues, buffers, pools and the arguments of calls.
    Api,
    /// Integer wrap and narrowing.
    Overflow,
    /// Device memory that the host leaks or never uses.
    Leak,
}

impl Check {
    pub const ALL: [Self; 7] =
        [Self::Memory, Self::Init, Self::Race, Self::Sync, Self::Api, Self::Overflow, Self::Leak];

    pub fn name(self) -> &'static str {
        ["memory", "init", "race", "sync", "api", "overflow", "leak"][self as usize]
    }
}

impl Code {
    /// `None` for what ends a kernel, or is asked for by a flag of its own. That is reported whatever checks are on.
    pub fn check(self) -> Option<Check> {
        use Code::*;
        Some(match self {
            ReadUnallocated | ReadOutOfBounds | ReadMisaligned | WriteUnallocated | WriteOutOfBounds
            | WriteMisaligned | TensorInvalid | GmBadFree => Check::Memory,
            ReadUninitialized | WriteUnread | CopyTruncated => Check::Init,
            RaceRaw | RaceWar | RaceWaw | RaceCrossCore | RaceStream | CoreOverlap | AtomicUnordered | StaleCache => {
                Check::Race
            }
            FlagUnpaired | FlagSetTwice | FlagOverflow | StateNotReset => Check::Sync,
            TensorLeak | TensorDoubleFree | BufferNotInitialized | QueueMismatch | QueueState | PoolNotInitialized
            | MemoryExhausted | BadArgument => Check::Api,
            IntegerOverflow => Check::Overflow,
            GmLeak | GmUnused => Check::Leak,
            Deadlock | AssertFailed | Unsupported | KernelCrash | Timeout | GmHostAccess | TilingMismatch
            | ScheduleDependent => {
                return None;
            }
        })
    }
}
