//! The calls that a core's ops come from, each with what can be counted without a replay.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_model::{Site, Span};
use rustc_hash::FxHashMap;

use super::BankConflict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Compute,
    Copy {
        from: Space,
        to: Space,
    },
    ScalarAccess,
    /// Scalar work inside a library call.
    Bookkeeping,
    Sync,
}

/// One kind of op from one call stack.
#[derive(Clone, Debug)]
pub struct Source {
    pub site: Site,
    pub name: &'static str,
    pub pipe: Pipe,
    pub role: Role,
    pub facts: Facts,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub calls: u64,
    pub dtype: Option<DType>,
    /// What it read and wrote on chip.
    pub read_bytes: u64,
    pub written_bytes: u64,
    /// What it moved to or from global memory, and in how many rows.
    pub global_bytes: u64,
    pub rows: u64,
    pub misaligned_calls: u64,
    pub operations: u64,
    /// The cycles of its arithmetic at the unit's peak.
    pub ideal_cycles: f64,
    pub scalar_cycles: f64,
    pub group_conflict_cycles: f64,
    pub bank_conflict_cycles: f64,
    pub conflict: Option<BankConflict>,
    pub conflict_studied: bool,
    /// Calls that copied to or from the same on-chip address as the call before.
    pub same_buffer_calls: u64,
    pub last_address: Option<u64>,
    /// The `InitBuffer` of the buffer that it copies to or from.
    pub buffer_site: Option<Site>,
}

impl Facts {
    pub fn conflict_cycles(&self) -> f64 {
        self.group_conflict_cycles + self.bank_conflict_cycles
    }
}

/// The on-chip bytes of one operand of a traced instruction.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Which of its core's ops.
    pub op: u32,
    pub space: Space,
    pub span: Span,
    pub writes: bool,
}

#[derive(Default)]
pub struct Sources {
    pub all: Vec<Source>,
    by_call: FxHashMap<(Site, usize, Pipe), u32>,
}

impl Sources {
    /// Counts a call, and gives its source's index.
    #[inline]
    pub fn call(&mut self, site: Site, name: &'static str, pipe: Pipe, role: impl FnOnce() -> Role) -> u32 {
        let index = *self.by_call.entry((site, name.as_ptr().addr(), pipe)).or_insert_with(|| {
            self.all.push(Source { site, name, pipe, role: role(), facts: Facts::default() });
            self.all.len() as u32 - 1
        });
        self.facts(index).calls += 1;
        index
    }

    #[inline]
    pub fn facts(&mut self, index: u32) -> &mut Facts {
        &mut self.all[index as usize].facts
    }
}
