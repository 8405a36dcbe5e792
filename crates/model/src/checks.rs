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
    /// Races inside a core and between cores, and the scalar data cache.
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
    /// The name that npu_check gives to this fault, where it has one.
    pub fn npu_check_name(self) -> Option<&'static str> {
        use Code::*;
        Some(match self {
            ReadUnallocated => "ErrorRead1",
            ReadUninitialized => "ErrorRead2",
            ReadOutOfBounds => "ErrorRead3",
            ReadMisaligned => "ErrorRead4",
            WriteUnallocated => "ErrorWrite1",
            WriteOutOfBounds => "ErrorWrite2",
            WriteUnread => "ErrorWrite3",
            WriteMisaligned => "ErrorWrite4",
            RaceWar | RaceWaw => "ErrorSync1",
            RaceRaw => "ErrorSync2",
            FlagUnpaired | Deadlock => "ErrorSync3",
            FlagSetTwice => "ErrorSync4",
            TensorLeak => "ErrorLeak",
            TensorDoubleFree => "ErrorFree",
            BufferNotInitialized => "ErrorBuffer0",
            QueueMismatch => "ErrorBuffer1",
            QueueState => "ErrorBuffer2",
            TensorInvalid => "ErrorBuffer3",
            PoolNotInitialized => "ErrorBuffer4",
            _ => return None,
        })
    }

    /// The codes that a user means by a word: one of ours or one of npu_check's, in any case, with `-` or `_`.
    pub fn meant_by(word: &str) -> Vec<Self> {
        let word = word.trim().trim_matches(['[', ']']).replace('_', "-");
        let is_meant = |code: &Self| {
            [Some(code.name()), code.npu_check_name()]
                .into_iter()
                .flatten()
                .any(|name| name.eq_ignore_ascii_case(&word))
        };
        Self::ALL.iter().copied().filter(is_meant).collect()
    }

    /// `None` for what ends a kernel, which is reported whatever checks are on.
    pub fn check(self) -> Option<Check> {
        use Code::*;
        Some(match self {
            ReadUnallocated | ReadOutOfBounds | ReadMisaligned | WriteUnallocated | WriteOutOfBounds
            | WriteMisaligned | TensorInvalid | GmBadFree => Check::Memory,
            ReadUninitialized | WriteUnread | CopyTruncated => Check::Init,
            RaceRaw | RaceWar | RaceWaw | RaceCrossCore | CoreOverlap | AtomicUnordered | StaleCache => Check::Race,
            FlagUnpaired | FlagSetTwice | FlagOverflow | StateNotReset => Check::Sync,
            TensorLeak | TensorDoubleFree | BufferNotInitialized | QueueMismatch | QueueState | PoolNotInitialized
            | MemoryExhausted | BadArgument => Check::Api,
            IntegerOverflow => Check::Overflow,
            GmLeak | GmUnused => Check::Leak,
            Deadlock | AssertFailed | Unsupported | KernelCrash | Timeout | GmHostAccess | TilingMismatch => {
                return None;
            }
        })
    }
}
