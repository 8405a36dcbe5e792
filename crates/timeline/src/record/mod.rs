//! Turns one core's events into ops, on that core's thread.

mod banks;
mod data_cache;
mod hazards;
mod instructions;
mod sources;

use std::sync::{Arc, Mutex};

use asctwin_arch::{Architecture, CoreKind, Costs, Cycles, Pipe, Space};
use asctwin_model::{
    BufferEvent, BufferId, Context, CoreId, CoreObserver, Instruction, LaunchInfo, Outcome, ScalarAccess, ScalarPath,
    Site, Span, SyncEvent, TimingHint, lock,
};
use rustc_hash::FxHashMap;

use self::banks::Conflicts;
pub use self::banks::{BankConflict, Conflict};
use self::data_cache::DataCache;
use self::hazards::Hazards;
use self::sources::Sources;
pub use self::sources::{Facts, Footprint, Role, Source};
use crate::op::{Op, OpKind, Token};

/// What passes between a core's recorder and the replay, at the ends of turns.
#[derive(Default)]
pub struct Mailbox {
    pub ops: Vec<Op>,
    /// The answer to the core's last `Clock` op.
    pub ticks: u64,
    pub sources: Vec<Source>,
    pub footprints: Vec<Footprint>,
}

pub struct Recorder {
    arch: &'static Architecture,
    costs: Costs,
    mailbox: Arc<Mutex<Mailbox>>,
    /// Whether the compiler orders this core's vector and scalar work.
    auto_sync: bool,
    ops: Vec<Op>,
    recorded: u64,
    /// How many ops get footprints.
    traced: u64,
    sources: Sources,
    footprints: Vec<Footprint>,
    /// Scalar work since the last op, and the source that began it.
    scalar_work: Option<(u32, Cycles)>,
    data_cache: DataCache,
    hazards: Hazards,
    banks: Conflicts,
    /// Whether reads and writes bypass L2, by the pointer that a tensor was made from.
    l2_hints: FxHashMap<u64, [bool; 2]>,
    carved_at: FxHashMap<BufferId, Site>,
    last_matrix_cycles: f32,
    /// L0C that a `Fixpipe` with a unit flag may still be reading.
    draining: Option<Span>,
}

impl Recorder {
    pub fn new(launch: &LaunchInfo, core: CoreId, traced: usize, mailbox: Arc<Mutex<Mailbox>>) -> Self {
        Self {
            arch: launch.chip.arch,
            costs: launch.chip.costs(),
            mailbox,
            auto_sync: launch.auto_sync && core.kind == CoreKind::Vector,
            ops: Vec::new(),
            recorded: 0,
            traced: traced as u64,
            sources: Sources::default(),
            footprints: Vec::new(),
            scalar_work: None,
            data_cache: DataCache::default(),
            hazards: Hazards::default(),
            banks: Conflicts::new(launch.chip),
            l2_hints: FxHashMap::default(),
            carved_at: FxHashMap::default(),
            last_matrix_cycles: 0.0,
            draining: None,
        }
    }

    #[inline]
    fn push(&mut self, source: u32, pipe: Pipe, kind: OpKind) {
        self.flush_scalar_work();
        self.ops.push(Op { source, pipe, kind });
        self.recorded += 1;
    }

    #[inline]
    fn flush_scalar_work(&mut self) {
        if let Some((source, cycles)) = self.scalar_work.take() {
            let kind = OpKind::Work { cycles: cycles as f32, conflict: 0.0, fenced: false };
            self.ops.push(Op { source, pipe: Pipe::S, kind });
            self.recorded += 1;
        }
    }

    #[inline]
    fn spend_scalar(&mut self, site: Site, name: &'static str, role: Role, cycles: Cycles) -> &mut Facts {
        let source = self.sources.call(site, name, Pipe::S, || role);
        self.scalar_work.get_or_insert((source, 0.0)).1 += cycles;
        let facts = self.sources.facts(source);
        facts.scalar_cycles += cycles;
        facts
    }

    #[inline]
    fn push_sync(&mut self, site: Site, name: &'static str, pipe: Pipe, kind: OpKind) {
        let source = self.sources.call(site, name, pipe, || Role::Sync);
        self.push(source, pipe, kind);
    }

    fn edge(&mut self, site: Site, from: Pipe, to: Pipe, lead: f32) {
        let token = Token::edge(from, to);
        self.push_sync(site, "SetFlag", from, OpKind::Set(token));
        self.push_sync(site, "WaitFlag", to, OpKind::Wait { token, lead });
    }

    fn compiler_orders(&self, access: &ScalarAccess) -> bool {
        self.auto_sync && access.path == ScalarPath::Tensor
    }
}

impl CoreObserver for Recorder {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        if fits {
            self.record_instruction(instruction, cx.site);
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, _fits: bool, cx: &mut Context) {
        if self.compiler_orders(access) {
            while let Some(pipe) = self.hazards.take(access) {
                self.edge(cx.site, pipe, Pipe::S, 0.0);
            }
        }
        let count = if access.span.len() > access.width { access.span.len() / access.width } else { 1 };
        let misses = match (access.space, access.path) {
            (Space::Gm, ScalarPath::Bypass) => 1,
            (Space::Gm, _) => self.data_cache.load(access.span),
            _ => 0,
        };
        let cycles = count as f64 * self.costs.scalar_access + misses as f64 * self.costs.hit_latency;
        let name = match (access.space, access.write) {
            (Space::Gm, false) => "scalar load from GM",
            (Space::Gm, true) => "scalar store to GM",
            (_, false) => "scalar load from UB",
            (_, true) => "scalar store to UB",
        };
        let facts = self.spend_scalar(cx.site, name, Role::ScalarAccess, cycles);
        facts.calls += count - 1;
        *match (access.space, access.write) {
            (Space::Gm, _) => &mut facts.global_bytes,
            (_, false) => &mut facts.read_bytes,
            (_, true) => &mut facts.written_bytes,
        } += access.span.len();
    }

    fn gathers_up_to(&mut self, ahead: &ScalarAccess, _: Site) -> u64 {
        let must_wait = self.compiler_orders(ahead) && self.hazards.find(ahead).is_some();
        if must_wait { ahead.span.start } else { ahead.span.end }
    }

    fn sync(&mut self, event: &SyncEvent, cx: &mut Context) {
        let site = cx.site;
        match *event {
            SyncEvent::Set(flag, _) => self.push_sync(site, "SetFlag", flag.from, OpKind::Set(Token::flag(flag))),
            SyncEvent::Wait(flag, _) => {
                self.push_sync(site, "WaitFlag", flag.to, OpKind::Wait { token: Token::flag(flag), lead: 0.0 });
            }
            SyncEvent::Handoff { from, to } => self.edge(site, from, to, 0.0),
            SyncEvent::Barrier(pipe, _) => self.push_sync(site, "PipeBarrier", pipe, OpKind::Barrier),
            SyncEvent::BarrierAll(_) => self.push_sync(site, "PipeBarrier<PIPE_ALL>", Pipe::S, OpKind::BarrierAll),
            SyncEvent::ScalarBarrier { .. } => {
                self.spend_scalar(site, "DataSyncBarrier", Role::Bookkeeping, self.costs.scalar_access);
            }
            SyncEvent::CleanCache(line) => {
                self.data_cache.clean(line);
                self.spend_scalar(site, "DataCacheCleanAndInvalid", Role::Bookkeeping, self.costs.write_latency);
            }
            SyncEvent::Release { pipe, signal, .. } => {
                self.push_sync(site, "signal to other cores", pipe, OpKind::Release(signal.serial))
            }
            SyncEvent::Acquire { signals, .. } => {
                let source = self.sources.call(site, "wait for other cores", Pipe::S, || Role::Sync);
                signals.iter().for_each(|&signal| self.push(source, Pipe::S, OpKind::Acquire(signal)));
            }
        }
    }

    fn buffer(&mut self, event: &BufferEvent, cx: &mut Context) {
        if let BufferEvent::Carved { buffer, .. } = event {
            self.carved_at.insert(*buffer, cx.site);
        }
    }

    fn timing(&mut self, hint: TimingHint, cx: &mut Context) {
        match hint {
            TimingHint::L2 { origin, reads, writes, bypass } => {
                let [on_reads, on_writes] = self.l2_hints.entry(origin).or_default();
                *on_reads = if reads { bypass } else { *on_reads };
                *on_writes = if writes { bypass } else { *on_writes };
            }
            TimingHint::LibraryStep { name, constant_tiling } => {
                let cycles = if constant_tiling { self.costs.constant_matmul_step } else { self.costs.matmul_step };
                self.spend_scalar(cx.site, name, Role::Bookkeeping, cycles);
            }
            TimingHint::ReadsClock { api } => self.push_sync(cx.site, api, Pipe::S, OpKind::Clock),
        }
    }

    fn block_ends(&mut self, _: Outcome, cx: &mut Context) {
        self.push_sync(cx.site, "end of block", Pipe::S, OpKind::BarrierAll);
        self.l2_hints.clear();
    }

    fn pauses(&mut self, _: &mut Context) {
        self.flush_scalar_work();
        // The replay has emptied the mailbox, so the two buffers take turns.
        std::mem::swap(&mut lock(&self.mailbox).ops, &mut self.ops);
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let mut mailbox = lock(&self.mailbox);
        mailbox.sources = std::mem::take(&mut self.sources.all);
        mailbox.footprints = std::mem::take(&mut self.footprints);
    }
}
