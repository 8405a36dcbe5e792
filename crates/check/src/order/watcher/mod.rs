//! Follows one core.

mod conflicts;
mod peers;
mod rewrites;
mod scalar;
mod stages;

use std::borrow::Cow;
use std::sync::Arc;

use asctwin_arch::{Pipe, Position, Space};
use asctwin_model::{
    Access, Author, BufferEvent, BufferId, BufferKind, Context, CoreId, CoreObserver, Extent, Findings, Instruction,
    LaunchInfo, Mode, Operand, Outcome, Region, ScalarAccess, Site, Span, SyncEvent, UnitFlag, lock,
};
use rustc_hash::FxHashMap;

use crate::order::Launch;
use crate::order::access::{Effect, Footprint, Origin, Record};
use crate::order::addends::changed_floats;
use crate::order::barrier::FirstBarrier;
use crate::order::cache::{DataCache, Flushes};
use crate::order::clock::{Pipeline, Tick};
use crate::order::cross_core::{CoreRecord, Role};
use crate::order::loads::IndexLoads;
use crate::order::memories::{Memories, MemoryId};
use crate::order::polling::Poller;
use crate::order::signals::{FlagWaits, Knowledge};
use crate::order::stored::StoredValues;
use crate::order::trace::Trace;
use crate::order::unit_flag::UnitFlags;
use crate::order::wording::Race;

use self::conflicts::{Attempt, Conflict};
use self::rewrites::Suspects;
use self::scalar::Streak;

pub struct CoreWatcher {
    core: CoreId,
    auto_sync: bool,
    deterministic: bool,
    /// Whether any other core takes part in the launch.
    has_peers: bool,
    launch: Arc<Launch>,
    pipeline: Pipeline,
    memories: Memories,
    knowledge: Arc<Knowledge>,
    streaks: Vec<Streak>,
    cache: DataCache,
    poller: Poller,
    flushes: Flushes,
    stored: StoredValues,
    last_bypass_store: Tick,
    flag_waits: FlagWaits,
    unit_flags: Option<Box<UnitFlags>>,
    conflicts: Vec<Conflict>,
    races: Vec<Race>,
    suspects: Option<Box<Suspects>>,
    index_loads: IndexLoads,
    first_barriers: Vec<FirstBarrier>,
    /// The composite call whose stages are being followed, and the tick before its first.
    composite: Option<(Site, Tick)>,
    /// For the help in reports: the position of each queue's buffers, and the kernel's last wait for each pair of pipes.
    queue_positions: FxHashMap<BufferId, Position>,
    last_waits: [[(Tick, Site); Pipe::COUNT]; Pipe::COUNT],
    /// Kept only for advice on synchronisation.
    pub trace: Option<Box<Trace>>,
}

impl CoreWatcher {
    pub(in crate::order) fn new(info: &LaunchInfo, core: CoreId, launch: Arc<Launch>) -> Self {
        Self {
            core,
            auto_sync: info.auto_sync,
            deterministic: info.deterministic,
            has_peers: info.cores.len() > 1,
            launch,
            pipeline: Pipeline::default(),
            memories: Memories::new(),
            knowledge: Arc::default(),
            streaks: Vec::new(),
            cache: DataCache::default(),
            poller: Poller::default(),
            flushes: Flushes::default(),
            stored: StoredValues::default(),
            last_bypass_store: 0,
            flag_waits: FlagWaits::default(),
            unit_flags: None,
            conflicts: Vec::new(),
            races: Vec::new(),
            suspects: None,
            index_loads: IndexLoads::default(),
            first_barriers: Vec::new(),
            composite: None,
            queue_positions: FxHashMap::default(),
            last_waits: Default::default(),
            trace: None,
        }
    }

    /// Ends the scalar accesses since the last event, and takes a tick.
    #[inline]
    fn begin_event(&mut self, findings: &mut Findings) {
        if !self.streaks.is_empty() {
            self.close_streaks(findings);
        }
        self.finish_poll();
        self.pipeline.advance();
    }

    #[inline(always)]
    fn remember(&mut self, memory: MemoryId, record: Record) {
        // Advice weighs other clocks than this run's, so it needs every tick as it was.
        let merging = self.trace.is_none().then_some(&self.pipeline);
        self.memories.all[memory].remember(record, merging);
    }

    /// Checks the atomic additions of floats that an instruction makes, and gives them as an access to remember.
    fn find_unordered_addends(&mut self, instruction: &Instruction, cx: &Context) -> Option<(MemoryId, Record)> {
        let (sum, region) = changed_floats(instruction, cx.memory)?;
        let origin = Origin { effect: Effect::Addend, ..Origin::of_operand(instruction, sum, cx.site) };
        let memory = self.memories.find(Space::Gm, region.bounds().start, cx.memory);
        let tensor = Some((sum.address, sum.dtype));
        self.find_conflicts(&Attempt { origin, reads: false, memory, extent: sum.extent, tensor }, &region);
        Some((memory, Record { origin, footprint: Footprint::of(&region), tick: self.pipeline.now }))
    }

    fn clean_cache(&mut self, address: Option<u64>) {
        let written = self.cache.clean(address);
        if self.has_peers {
            written.into_iter().for_each(|write_back| self.flushes.push(write_back, self.pipeline.now));
        }
    }

    /// A block ends with its pipes drained and its cache written back.
    fn drain(&mut self, findings: &mut Findings) {
        self.begin_event(findings);
        self.retire_possible_polls();
        self.clean_cache(None);
        self.flushes.settle(self.pipeline.now);
        self.pipeline.drain_all();
    }
}

/// An overrun has a finding of its own, which races with the neighbouring buffers would only bury.
#[inline(always)]
fn own_bytes(operand: &Operand) -> Cow<'_, Region> {
    match operand.extent {
        Extent::Buffer(_, home) | Extent::Placed(home) if !home.contains(operand.region.bounds()) => {
            Cow::Owned(clipped(&operand.region, home))
        }
        _ => Cow::Borrowed(&operand.region),
    }
}

#[cold]
fn clipped(region: &Region, home: Span) -> Region {
    Region::List(region.runs().into_iter().filter_map(|run| run.intersection(home)).collect())
}

impl CoreObserver for CoreWatcher {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        self.judge_suspects(cx);
        if !fits {
            return;
        }
        if !instruction.stages.is_empty() {
            return self.follow_stages(instruction, cx);
        }
        self.begin_event(cx.findings);
        self.poller.forget_clean();
        let (pipe, tick) = (instruction.pipe, self.pipeline.now);
        if !self.poller.copies.is_empty() && (pipe != Pipe::Mte2 || self.poller.copies.len() >= 4) {
            self.retire_possible_polls();
        }
        if instruction.unit_flag != UnitFlag::Off {
            let learnt = self.unit_flags.get_or_insert_default().pass(instruction, &mut self.pipeline, cx);
            self.pipeline.learn(pipe, &learnt);
            if let Some(trace) = &mut self.trace {
                trace.learn(pipe, Pipe::M, learnt[Pipe::M]);
            }
        }
        for operand in instruction.operands {
            let region = own_bytes(operand);
            if region.is_empty() {
                continue;
            }
            let memory = self.memories.find(operand.space, region.bounds().start, cx.memory);
            let origin = Origin::of_operand(instruction, operand, cx.site);
            let tensor = Some((operand.address, operand.dtype));
            let reads = matches!(operand.access, Access::Read | Access::Update);
            self.find_conflicts(&Attempt { origin, reads, memory, extent: operand.extent, tensor }, &region);
        }
        let addends = if self.deterministic { self.find_unordered_addends(instruction, cx) } else { None };
        let followed = match self.index_loads.is_empty() {
            true => None,
            false => instruction.operands.iter().find(|operand| operand.space == Space::Gm),
        };
        let followed = followed.map(|operand| self.index_loads.note_copy(operand, cx.memory));
        if instruction.takes_scalar {
            self.index_loads.followed = tick;
        }
        if !self.conflicts.is_empty() {
            // An edge that the compiler adds comes before this instruction, and must not vouch for it.
            self.pipeline.now = tick - 1;
            self.resolve_conflicts(pipe);
            self.pipeline.now = tick;
            if !self.races.is_empty() {
                self.report_races_of(instruction, cx);
            }
        }
        self.index_loads.followed = self.index_loads.followed.max(followed.unwrap_or(0));
        if let Some((memory, record)) = addends {
            self.share(memory, record.clone(), Role::Plain);
            self.remember(memory, record);
        }
        for operand in instruction.operands {
            let region = own_bytes(operand);
            if region.is_empty() {
                continue;
            }
            let origin = Origin::of_operand(instruction, operand, cx.site);
            let record = Record { origin, footprint: Footprint::of(&region), tick };
            let memory = self.memories.find(operand.space, record.footprint.bounds.start, cx.memory);
            if operand.space == Space::Gm {
                self.copy_touches_gm(instruction, operand, record.clone(), memory, cx);
            }
            self.remember(memory, record);
        }
        if instruction.self_ordering {
            self.pipeline.handoff(pipe, pipe);
        }
        if let Some(trace) = &mut self.trace {
            trace.instruction(tick, pipe);
            if instruction.self_ordering {
                trace.handoff(tick, pipe, pipe);
            }
        }
    }

    #[inline]
    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        self.judge_suspects(cx);
        if fits && !self.streaks.iter_mut().any(|streak| streak.absorbs(access, cx.site)) {
            self.check_scalar(access, cx);
        }
    }

    fn gathers_up_to(&mut self, ahead: &ScalarAccess, site: Site) -> u64 {
        if self.suspects.is_some() {
            return ahead.span.start;
        }
        self.streaks.iter().find_map(|streak| streak.cleared_for(ahead, site)).unwrap_or(ahead.span.start)
    }

    fn sync(&mut self, event: &SyncEvent, cx: &mut Context) {
        self.judge_suspects(cx);
        self.begin_event(cx.findings);
        if let Some(trace) = &mut self.trace {
            trace.sync(self.pipeline.now, event, cx.site, self.flushes.any_unsettled());
        }
        match *event {
            SyncEvent::Set(flag, _) => self.pipeline.set(flag),
            SyncEvent::Wait(flag, author) => {
                self.pipeline.wait(flag);
                if author == Author::User {
                    self.last_waits[flag.from as usize][flag.to as usize] = (self.pipeline.now, cx.site);
                }
            }
            SyncEvent::Handoff { from, to } => self.pipeline.handoff(from, to),
            SyncEvent::Barrier(pipe, _) => self.pipeline.handoff(pipe, pipe),
            SyncEvent::BarrierAll(_) => {
                self.pipeline.drain_all();
                self.flushes.settle(self.pipeline.now);
            }
            SyncEvent::ScalarBarrier { gm: true, .. } => self.flushes.settle(self.pipeline.now),
            SyncEvent::ScalarBarrier { gm: false, .. } => {}
            SyncEvent::CleanCache(address) => {
                self.clean_cache(address);
                self.poller.cleaned(address);
            }
            SyncEvent::Release { signal, pipe, channel } => self.release(signal, pipe, channel, cx.site),
            SyncEvent::Acquire { signals, channel } => self.acquire(signals, channel, cx),
        }
    }

    fn first_barrier(&mut self, words: Span) {
        self.first_barriers.push(FirstBarrier { words, tick: self.pipeline.now });
    }

    fn pauses(&mut self, cx: &mut Context) {
        self.judge_suspects(cx);
    }

    #[inline]
    fn buffer(&mut self, event: &BufferEvent, _: &mut Context) {
        if let BufferEvent::Carved { buffer, kind: BufferKind::Slot, position, .. } = *event {
            self.queue_positions.insert(buffer, position);
        }
    }

    fn mode(&mut self, mode: Mode, _: &mut Context) {
        if let (Mode::UnitFlagsCleared, Some(unit_flags)) = (mode, &mut self.unit_flags) {
            unit_flags.reset();
        }
    }

    fn block_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        self.judge_suspects(cx);
        let known = *self.pipeline.known(Pipe::S);
        self.drain(cx.findings);
        if let Some(trace) = &mut self.trace {
            trace.block_ends(outcome, self.pipeline.now, &known);
        }
        if let Some(unit_flags) = self.unit_flags.take().filter(|_| outcome == Outcome::Finished) {
            unit_flags.report_left_set(cx);
        }
        self.queue_positions.clear();
        self.memories.all.iter_mut().for_each(|memory| memory.lanes.clear());
    }
}

impl Drop for CoreWatcher {
    fn drop(&mut self) {
        self.drain(&mut Findings::default());
        let mut memories = std::mem::take(&mut self.memories.all);
        for batch in memories.iter_mut().flat_map(|memory| &mut memory.batches) {
            batch.log.compact(Some(&self.pipeline));
            batch.log.records.shrink_to_fit();
        }
        let (flushes, stored) = (std::mem::take(&mut self.flushes.all), std::mem::take(&mut self.stored));
        let first_barriers = std::mem::take(&mut self.first_barriers);
        let record = CoreRecord { core: self.core, memories, flushes, stored, first_barriers };
        lock(&self.launch.finished_cores).push(record);
    }
}
