//! The one place that says how grave a finding is.
//!
//! An error can change a result, hang or fault on the device. A warning cannot, as far as this run shows. A check gives
//! the code and the evidence that it has, and never a severity.

use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

/// What a check has seen, beyond the rule that is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// A wrong value has come of it, and has reached the scalar unit or global memory.
    ReachesResult,
    /// The access lands on bytes that are no other tensor's: `aclrtMalloc`'s padding, or free room on chip.
    HarmsNoTensor,
    /// It bears only on what is printed.
    OnlyPrinted,
    /// The host's call has returned a failure, which the program can act on.
    Refused,
    /// The manual is silent, contradicts itself or promises nothing, and shipped kernels do the same.
    ManualUnclear,
    /// The call has one harmless meaning, such as doing nothing.
    HasNoEffect,
    /// The call gives a value of no use, which the kernel may go on to ignore.
    MayBeUnused,
    /// The kernel inherits a mode that kernels are meant to restore, and the one before it has.
    LeftAsUsual,
    /// Either order leaves the same bytes.
    EqualBytes,
    /// The two accesses have the shape of a flag and a poll.
    ShapedAsPoll,
    /// A scalar load was followed by a call that cannot start without it, if its address or its scalar comes from it.
    MayFeedArgument,
    /// A freed buffer is read by the pipe that is to fill it next, so the next tile cannot come first.
    ReadByFiller,
    /// A scalar store has left the cache, and only the barrier that waits for it is missing.
    StoreWasSent,
    Undefined(Undefined),
}

/// An undefined value: where it came from, and where it went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Undefined {
    pub source: Source,
    pub sink: Sink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Nothing wrote it, or a call left it without meaning.
    Unwritten,
    /// The kernel read a list of integers that accounts for every gap in this output.
    SkippedByIndex,
    /// A buffer was handed out again and not written at all, as one that keeps a table is.
    KeptBuffer,
    /// A tile is shorter than the one before it, whose end is still there. A sum, or the like, may have taken that in.
    EarlierTile { is_mixed: bool },
    /// The end of an earlier tile went into a running maximum or minimum, which is likely to have had it already.
    RepeatedInExtreme,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sink {
    /// The scalar unit reads it, or it is an instruction's offset.
    Scalar,
    /// The scalar unit reads it along with defined bits that can be taken apart from it, or while looking ahead.
    PartOfScalar,
    /// An output of which every byte matters, as an operator's.
    ExactOutput,
    /// The host reads it, and may skip padding.
    Output,
    /// As `Output`, where it only fills up 32-byte blocks.
    BlockPadding,
    /// Global memory that nothing is seen to read.
    Unread,
}

/// A code with its evidence. A code alone stands for one with none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub code: Code,
    pub evidence: Option<Evidence>,
}

impl From<Code> for Case {
    fn from(code: Code) -> Self {
        Self { code, evidence: None }
    }
}

impl Code {
    pub fn given(self, evidence: impl Into<Option<Evidence>>) -> Case {
        Case { code: self, evidence: evidence.into() }
    }
}

impl Case {
    pub fn is_error(self) -> bool {
        self.severity() == Severity::Error
    }

    pub fn severity(self) -> Severity {
        use Evidence::*;
        let is_error = match self.evidence {
            None => self.code.is_harmful(),
            Some(ReachesResult) => true,
            Some(Undefined(undefined)) => undefined.is_harmful(),
            Some(
                HarmsNoTensor | OnlyPrinted | Refused | ManualUnclear | HasNoEffect | MayBeUnused | LeftAsUsual
                | EqualBytes | ShapedAsPoll | MayFeedArgument | ReadByFiller | StoreWasSent,
            ) => false,
        };
        if is_error { Severity::Error } else { Severity::Warning }
    }
}

impl Code {
    /// With no evidence either way.
    fn is_harmful(self) -> bool {
        use Code::*;
        match self {
            ReadUnallocated | ReadUninitialized | ReadOutOfBounds | ReadMisaligned | WriteUnallocated
            | WriteOutOfBounds | WriteMisaligned | RaceRaw | RaceWar | RaceWaw | RaceCrossCore | RaceStream
            | CoreOverlap | AtomicUnordered | StaleCache | FlagSetTwice | FlagOverflow | Deadlock
            | TensorDoubleFree | BufferNotInitialized | QueueMismatch | QueueState | TensorInvalid
            | PoolNotInitialized | MemoryExhausted | BadArgument | GmBadFree | GmHostAccess | AssertFailed
            | Unsupported | KernelCrash | Timeout | TilingMismatch => true,
            // These do harm only through what comes after them.
            CopyTruncated | IntegerOverflow | FlagUnpaired | StateNotReset | TensorLeak => false,
            // The race behind it has a finding of its own.
            ScheduleDependent => false,
            WriteUnread | GmLeak | GmUnused => false,
        }
    }
}

impl Undefined {
    fn is_harmful(self) -> bool {
        match (self.source, self.sink) {
            (_, Sink::PartOfScalar | Sink::BlockPadding | Sink::Unread)
            | (Source::KeptBuffer | Source::RepeatedInExtreme, _) => false,
            (_, Sink::Scalar | Sink::ExactOutput) | (Source::Unwritten, Sink::Output) => true,
            (Source::SkippedByIndex, Sink::Output) => false,
            // A whole tile is often stored to an output that has room for it.
            (Source::EarlierTile { is_mixed }, Sink::Output) => is_mixed,
        }
    }
}
