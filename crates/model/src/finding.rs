//! A fault as data, before its stacks are turned into lines.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use asctwin_arch::{Pipe, Space};

use crate::{Case, CoreId, Severity, Site, Span};

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    ReadUnallocated = "read-unallocated",
    ReadUninitialized = "read-uninitialized",
    ReadOutOfBounds = "read-out-of-bounds",
    ReadMisaligned = "read-misaligned",
    WriteUnallocated = "write-unallocated",
    WriteOutOfBounds = "write-out-of-bounds",
    WriteUnread = "write-unread",
    WriteMisaligned = "write-misaligned",
    RaceRaw = "race-raw",
    RaceWar = "race-war",
    RaceWaw = "race-waw",
    RaceCrossCore = "race-cross-core",
    RaceStream = "race-stream",
    CoreOverlap = "core-overlap",
    AtomicUnordered = "atomic-unordered",
    ScheduleDependent = "schedule-dependent",
    FlagUnpaired = "flag-unpaired",
    FlagSetTwice = "flag-set-twice",
    FlagOverflow = "flag-overflow",
    Deadlock = "deadlock",
    TensorLeak = "tensor-leak",
    TensorDoubleFree = "tensor-double-free",
    BufferNotInitialized = "buffer-not-initialized",
    QueueMismatch = "queue-mismatch",
    QueueState = "queue-state",
    TensorInvalid = "tensor-invalid",
    PoolNotInitialized = "pool-not-initialized",
    MemoryExhausted = "memory-exhausted",
    BadArgument = "bad-argument",
    CopyTruncated = "copy-truncated",
    IntegerOverflow = "integer-overflow",
    StaleCache = "stale-cache",
    StateNotReset = "state-not-reset",
    GmLeak = "gm-leak",
    GmBadFree = "gm-bad-free",
    GmUnused = "gm-unused",
    GmHostAccess = "gm-host-access",
    TilingMismatch = "tiling-mismatch",
    AssertFailed = "assert-failed",
    Unsupported = "unsupported",
    KernelCrash = "kernel-crash",
    Timeout = "timeout",
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

/// The access that a finding or a related place is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    /// The call and its parameter, from which a report can find the user's name for the tensor.
    pub api: &'static str,
    pub parameter: &'static str,
    /// It is one element of a tensor, which the scalar unit reaches by a member call or by `tensor(i)`.
    pub is_element: bool,
    pub pipe: Pipe,
    pub write: bool,
    pub space: Space,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub site: Site,
    pub label: String,
    pub subject: Option<Subject>,
}

/// Its words must be the same on every run: give offsets into an allocation, never host addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub site: Site,
    pub subject: Option<Subject>,
    pub related: Vec<Related>,
    pub help: Option<String>,
    pub kernel: Option<String>,
    pub cores: BTreeSet<CoreId>,
    pub count: u64,
}

impl Finding {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn related(&mut self, site: Site, label: impl Into<String>) -> &mut Self {
        self.related.push(Related { site, label: label.into(), subject: None });
        self
    }
}

/// Collects findings. Repeats of a code at a site are only counted, so a fault in a long loop stays cheap.
#[derive(Debug, Default)]
pub struct Findings {
    list: Vec<Finding>,
    index: FxHashMap<(Code, Severity, Site), usize>,
}

impl Findings {
    /// Records a finding. Only the first of its kind at a site is worded, and returned so that more can be said.
    pub fn report(
        &mut self,
        case: impl Into<Case>,
        site: Site,
        message: impl FnOnce() -> String,
    ) -> Option<&mut Finding> {
        let case = case.into();
        self.add(case.severity(), case.code, site, message)
    }

    /// The finding that a `report` of this case would be a repeat of.
    pub fn known(&mut self, case: impl Into<Case>, site: Site) -> Option<&mut Finding> {
        let case = case.into();
        self.index.get(&(case.code, case.severity(), site)).map(|&index| &mut self.list[index])
    }

    #[cold]
    fn add(
        &mut self,
        severity: Severity,
        code: Code,
        site: Site,
        message: impl FnOnce() -> String,
    ) -> Option<&mut Finding> {
        match self.index.entry((code, severity, site)) {
            Entry::Occupied(known) => {
                self.list[*known.get()].count += 1;
                None
            }
            Entry::Vacant(new) => {
                new.insert(self.list.len());
                self.list.push(Finding {
                    code,
                    severity,
                    message: message(),
                    site,
                    subject: None,
                    related: Vec::new(),
                    help: None,
                    kernel: None,
                    cores: BTreeSet::new(),
                    count: 1,
                });
                self.list.last_mut()
            }
        }
    }

    /// As `report`, for a code that the policy takes for an error with no more evidence.
    pub fn error(&mut self, code: Code, site: Site, message: impl FnOnce() -> String) -> Option<&mut Finding> {
        self.report(code, site, message)
    }

    /// Takes over `other`'s findings. Where both have one, the words of the earlier stand.
    pub fn absorb(&mut self, other: impl IntoIterator<Item = Finding>) {
        for finding in other {
            match self.index.entry((finding.code, finding.severity, finding.site)) {
                Entry::Occupied(known) => {
                    let known = &mut self.list[*known.get()];
                    known.count += finding.count;
                    known.cores.extend(finding.cores);
                }
                Entry::Vacant(new) => {
                    new.insert(self.list.len());
                    self.list.push(finding);
                }
            }
        }
    }

    /// In the order in which they were first raised.
    pub fn list(&self) -> &[Finding] {
        &self.list
    }

    pub fn list_mut(&mut self) -> &mut [Finding] {
        &mut self.list
    }

    pub fn take(&mut self) -> Vec<Finding> {
        self.index.clear();
        std::mem::take(&mut self.list)
    }
}
