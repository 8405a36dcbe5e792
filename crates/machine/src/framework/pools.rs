//! `TPipe` and `TBufPool`: bump allocators over on-chip memory.

use asctwin_arch::{CoreKind, DType, Pipe, Position, Space};
use asctwin_model::{Author, BufferEvent, BufferId, BufferKind, Code, Flag, Site, Span};

use super::events::EventIds;
use super::{QueueShape, State, index};
use crate::{Core, Rejected, Step, Tensor, call};

const GRAIN: u64 = asctwin_arch::BLOCK_BYTES;
const BUFFERS_PER_PIPE: u32 = 64;
/// On a cube core `TPipe` takes and sets this many `M_MTE1` flags, which the vendor's library counts on.
const STANDING_FLAGS: u8 = 3;

pub(super) struct Pool {
    is_pipe: bool,
    /// A pipe that has been destroyed, so that its destructor has nothing left to do.
    closed: bool,
    /// A `TBufPool` after `Reset`. Its buffers live on until it hands out new ones.
    is_reset: bool,
    ranges: [Span; Space::COUNT],
    /// What is left of each range. `TSCM` buffers come off its end.
    free: [Span; Space::COUNT],
    most_buffers: u32,
    buffers: Vec<BufferId>,
    children: Vec<u32>,
    created_at: Site,
}

/// A `TBufPool`'s template arguments.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PoolShape {
    pub position: Position,
    pub most_buffers: u32,
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipeEnd {
    Reset,
    Destroy,
    DestroyWithoutBarrier,
}

impl Core {
    fn add_pool(&mut self, is_pipe: bool, ranges: [Span; Space::COUNT], most_buffers: u32) -> u32 {
        let (buffers, children, created_at) = (Vec::new(), Vec::new(), self.site());
        self.framework.pools.push(Pool {
            is_pipe,
            closed: false,
            is_reset: false,
            ranges,
            free: ranges,
            most_buffers,
            buffers,
            children,
            created_at,
        });
        self.framework.pools.len() as u32
    }

    /// The buffers of each pipe and pool, in the order of the handles.
    pub fn pools(&self) -> impl Iterator<Item = &[BufferId]> {
        self.framework.pools.iter().map(|pool| &pool.buffers[..])
    }

    /// The constructor of `TPipe`, and `Init` on the pipe `old`. `address` is that of the kernel's `TPipe`.
    #[call(asctwin_init_pipe, Any)]
    pub fn init_pipe(&mut self, old: u32, address: usize) -> u32 {
        self.framework.pipe_address = address;
        self.end_pipe(old, PipeEnd::DestroyWithoutBarrier);
        let mut ranges = [Span::default(); Space::COUNT];
        for space in Space::ON_CHIP {
            ranges[space as usize] = Span::at(0, self.chip.size_of(space));
        }
        let pipe = self.add_pool(true, ranges, BUFFERS_PER_PIPE);
        self.framework.current_pipe = pipe;
        self.restart_pipe();
        for flag in self.standing_flags() {
            self.set_flag(flag, Author::Library);
        }
        pipe
    }

    /// `GetTPipePtr`: null until this block has made a `TPipe`.
    #[call(asctwin_pipe_address, Any, no_site)]
    pub fn pipe_address(&self) -> usize {
        self.framework.pipe_address
    }

    fn restart_pipe(&mut self) {
        self.init_soc_state();
        self.framework.event_ids = EventIds::default();
        for flag in self.standing_flags() {
            self.allocate_event_id(flag.from, flag.to);
        }
    }

    fn standing_flags(&self) -> impl Iterator<Item = Flag> + use<> {
        let count = if self.id.kind == CoreKind::Cube { STANDING_FLAGS } else { 0 };
        (0..count).map(|id| Flag { from: Pipe::M, to: Pipe::Mte1, id })
    }

    #[call(asctwin_end_pipe, Any)]
    pub fn end_pipe(&mut self, pipe: u32, end: PipeEnd) {
        let Some(at) = index(pipe, self.framework.pools.len()).filter(|&at| !self.framework.pools[at].closed) else {
            return;
        };
        self.run_closers();
        self.free_pool(pipe);
        if end == PipeEnd::Reset {
            return self.restart_pipe();
        }
        self.framework.pools[at].closed = true;
        for flag in self.standing_flags() {
            self.wait_flag(flag, Author::Library);
        }
        if end == PipeEnd::Destroy {
            self.barrier_all(Author::Library);
        }
    }

    /// Waits for the last readers of its free buffers, as the destructor of a `TBufPool` does.
    #[call(asctwin_release_pool, Any)]
    pub fn wait_for_pool(&mut self, pool: u32) {
        let Some(at) = index(pool, self.framework.pools.len()) else { return };
        for buffer in self.framework.pools[at].buffers.clone() {
            if self.framework.buffer(buffer).state == State::Free {
                self.wait_pending(buffer);
            }
        }
    }

    /// `TBufPool::Reset`. The pool also forgets where it starts, so that later buffers lie from address 0.
    #[call(asctwin_reset_pool, Any)]
    pub fn reset_pool(&mut self, pool: u32) {
        self.wait_for_pool(pool);
        let Some(at) = index(pool, self.framework.pools.len()) else { return };
        let pool = &mut self.framework.pools[at];
        pool.ranges = pool.ranges.map(|range| Span::at(0, range.len()));
        pool.is_reset = true;
    }

    /// Waits for the last readers of its buffers, and takes them all back.
    #[call(asctwin_free_pool, Any)]
    pub fn free_pool(&mut self, pool: u32) {
        let Some(at) = index(pool, self.framework.pools.len()) else { return };
        let pool = &mut self.framework.pools[at];
        pool.free = pool.ranges;
        let (buffers, children) = (std::mem::take(&mut pool.buffers), std::mem::take(&mut pool.children));
        buffers.into_iter().for_each(|buffer| self.retire_buffer(buffer));
        children.into_iter().for_each(|child| self.free_pool(child));
    }

    fn open_pool(&mut self, pool: u32, api: &str) -> Option<usize> {
        let at = index(pool, self.framework.pools.len());
        if at.is_none() {
            let message = || format!("`{api}` is called on a `TBufPool` that has no memory");
            if let Some(finding) = self.error(Code::PoolNotInitialized, message) {
                finding.help("call `InitBufPool` on it before this line");
            }
        }
        at
    }

    /// As `open_pool`, for a call that takes memory from it.
    fn pool_to_carve(&mut self, pool: u32, api: &str) -> Option<usize> {
        let at = self.open_pool(pool, api)?;
        if std::mem::take(&mut self.framework.pools[at].is_reset) {
            self.free_pool(pool);
        }
        Some(at)
    }

    /// Takes `count` pieces of `bytes` each. Past the end it reports, and goes on as the device does.
    fn carve(&mut self, at: usize, position: Position, count: u64, bytes: u64, is_shared: bool) -> u64 {
        let space = self.chip.arch.space_of(position);
        // The vector cores of an AI Core each get a part of the one L1.
        let is_split = position == Position::Tscm && !is_shared;
        let (part, parts) = if is_split { (self.facts.sub_block, self.facts.sub_blocks) } else { (0, 1) };
        let wanted = count * bytes * u64::from(parts);
        let pool = &mut self.framework.pools[at];
        let (range, free) = (pool.ranges[space as usize], pool.free[space as usize]);
        let left = free.end.saturating_sub(free.start);
        let start = if position == Position::Tscm {
            pool.free[space as usize].end = free.end.saturating_sub(wanted);
            pool.free[space as usize].end + u64::from(part) * count * bytes
        } else {
            pool.free[space as usize].start += wanted;
            free.start
        };
        // Libraries reserve 7 KB of the Fixpipe buffer, of which quantisation words can use the first 2. Accesses are checked.
        if wanted > left && !matches!(space, Space::Gm | Space::Fb) {
            self.report_exhausted(
                at,
                space,
                format!("{wanted} bytes of {space} are asked for, but {left} of {}", range.len()),
            );
        }
        start
    }

    #[cold]
    fn report_exhausted(&mut self, at: usize, space: Space, shortfall: String) {
        let pool = &self.framework.pools[at];
        let message = || format!("{shortfall} are left{}", if pool.is_pipe { "" } else { " in the pool" });
        let Some(finding) = self.findings.error(Code::MemoryExhausted, self.site(), message) else { return };
        if !pool.is_pipe {
            finding.related(pool.created_at, "the pool is sized here");
        }
        let earlier = pool.buffers.iter().map(|id| self.framework.buffers[id.0 as usize - 1]);
        let earlier: Vec<_> = earlier.filter(|buffer| buffer.space == space).collect();
        let mut calls: Vec<(Site, u64)> = (earlier.chunk_by(|a, b| a.carved_at == b.carved_at))
            .map(|buffers| (buffers[0].carved_at, buffers.iter().map(|buffer| buffer.span.len()).sum()))
            .collect();
        calls.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        for (site, bytes) in calls.into_iter().take(3) {
            finding.related(site, format!("{bytes} bytes are taken here"));
        }
        finding.help("use smaller tiles or fewer buffers, or let stages share memory through a `TBufPool`");
    }

    /// Makes an area of L1 that a library's `user` has from the current `TPipe` at least `bytes` long, in place if it can.
    pub fn widen_l1_area(&mut self, user: &str, area: &mut Span, bytes: u64, content: &str) -> Step {
        if bytes <= area.len() {
            return Ok(());
        }
        let Some(at) = index(self.framework.current_pipe, self.framework.pools.len()) else {
            self.error(Code::BufferNotInitialized, || format!("`{user}` needs a `TPipe` to be constructed first"));
            return Err(Rejected);
        };
        let free = &mut self.framework.pools[at].free[Space::L1 as usize];
        let start = if area.end == free.start { area.start } else { free.start };
        let left = free.end.saturating_sub(start);
        if bytes > left {
            self.report_exhausted(
                at,
                Space::L1,
                format!("`{user}` needs {bytes} bytes of L1 for its {content}, but {left}"),
            );
            return Err(Rejected);
        }
        *area = Span::at(start, bytes);
        free.start = area.end.next_multiple_of(GRAIN);
        Ok(())
    }

    fn own_buffer(&mut self, at: usize, buffer: BufferId) {
        let pool = &mut self.framework.pools[at];
        pool.buffers.push(buffer);
        let (owner, most) = (if pool.is_pipe { "TPipe" } else { "TBufPool" }, pool.most_buffers);
        if pool.buffers.len() - pool.children.len() == most as usize + 1 {
            self.error(Code::MemoryExhausted, || format!("this `{owner}` can manage at most {most} buffers"));
        }
    }

    /// `InitBuffer` for a `TBuf`. Gives its handle.
    #[call(asctwin_init_buffer, Any)]
    pub fn init_buffer(&mut self, pool: u32, position: Position, bytes: u32) -> u32 {
        let Some(at) = self.pool_to_carve(pool, "InitBuffer") else { return 0 };
        let bytes = u64::from(bytes).next_multiple_of(GRAIN);
        let start = self.carve(at, position, 1, bytes, false);
        let buffer = self.add_buffer(BufferKind::TBuf, position, Span::at(start, bytes), 0);
        self.own_buffer(at, buffer);
        buffer.0
    }

    /// `InitBuffer` for a queue. Gives its handle.
    #[call(asctwin_init_queue, Any)]
    pub fn init_queue(&mut self, pool: u32, shape: QueueShape, slots: u8, bytes: u32) -> u32 {
        let Some(at) = self.pool_to_carve(pool, "InitBuffer") else { return 0 };
        for (name, given, field, promised) in
            [("num", slots.into(), "bufferNumber", shape.slots), ("len", bytes, "bufferLen", shape.slot_bytes)]
        {
            let message = || format!("`{name}` of `InitBuffer` is {given}, but the queue's `{field}` is {promised}");
            self.require(promised == 0 || promised == given, message).ok();
        }
        let bytes = u64::from(bytes).next_multiple_of(GRAIN);
        let start = self.carve(at, shape.position(self.chip.arch), slots.into(), bytes, shape.is_shared);
        let queue = self.add_queue(shape, 0);
        for slot in 0..u64::from(slots) {
            self.add_slot(pool, queue, Span::at(start + slot * bytes, bytes));
        }
        queue
    }

    /// Gives a queue a slot at an address of the kernel's choice. `pool` is 0 for a custom pool.
    #[call(asctwin_add_slot, Any)]
    pub fn place_slot(&mut self, pool: u32, queue: u32, address: u32, bytes: u32) {
        self.add_slot(pool, queue, Span::at(address.into(), bytes.into()));
    }

    fn add_slot(&mut self, pool: u32, queue: u32, span: Span) {
        let Some(queue_at) = index(queue, self.framework.queues.len()) else { return };
        let shape = self.framework.queues[queue_at].shape;
        let slot = self.add_buffer(BufferKind::Slot, shape.position(self.chip.arch), span, queue);
        self.framework.queues[queue_at].slots.push(slot);
        if let Some(at) = index(pool, self.framework.pools.len()) {
            self.own_buffer(at, slot);
            if shape.depth == 0 && self.framework.pools[at].is_pipe && shape.position(self.chip.arch) != Position::Tscm
            {
                self.reserve_events(slot, shape.pipes(self.chip.arch));
            }
        }
    }

    /// A `TBuf` at an address that a custom pool chose.
    #[call(asctwin_place_buffer, Any)]
    pub fn place_buffer(&mut self, position: Position, address: u32, bytes: u32) -> u32 {
        let span = Span::at(address.into(), bytes.into());
        self.add_buffer(BufferKind::TBuf, position, span, 0).0
    }

    /// `InitBufPool`: a pool inside `parent`, or over all of the pool `shared`.
    #[call(asctwin_init_pool, Any)]
    pub fn init_pool(&mut self, parent: u32, shape: PoolShape, bytes: u32, shared: Option<&u32>) -> u32 {
        let shared = shared.copied();
        let PoolShape { position, most_buffers } = shape;
        let Some(at) = self.pool_to_carve(parent, "InitBufPool") else { return 0 };
        let (space, bytes) = (self.chip.arch.space_of(position), u64::from(bytes).next_multiple_of(GRAIN));
        let range = match shared.map(|shared| self.open_pool(shared, "InitBufPool")) {
            None => Span::at(self.carve(at, position, 1, bytes, false), bytes),
            Some(None) => return 0,
            Some(Some(shared)) => {
                let range = self.framework.pools[shared].ranges[space as usize];
                self.require_range("InitBufPool", "len", bytes, 0..=range.len().into()).ok();
                Span::at(range.start, bytes.max(range.len()))
            }
        };
        let mut ranges = [Span::default(); Space::COUNT];
        ranges[space as usize] = range;
        let pool = self.add_pool(false, ranges, most_buffers);
        let buffer = self.add_buffer(BufferKind::Pool, position, ranges[space as usize], 0);
        self.framework.pools[at].children.push(pool);
        self.framework.pools[at].buffers.push(buffer);
        pool
    }

    #[call(asctwin_pool_start, Any, no_site)]
    pub fn pool_start(&self, pool: u32, position: Position) -> u32 {
        let space = self.chip.arch.space_of(position);
        index(pool, self.framework.pools.len()).map_or(0, |at| self.framework.pools[at].ranges[space as usize].start)
            as u32
    }

    /// `PopStackBuffer`: all of a memory that the current `TPipe` has not handed out.
    #[call(asctwin_spare_memory, Any, no_site)]
    pub fn spare_memory(&mut self, space: Space) -> Tensor {
        let size = self.chip.arch.memory(space).bytes_below_message().into();
        let pipe = index(self.framework.current_pipe, self.framework.pools.len());
        let free = pipe.map_or(Span::at(0, size), |at| self.framework.pools[at].free[space as usize]);
        let end = free.end.min(size);
        Tensor::placed(space, Span { start: free.start.min(end), end }, DType::Opaque)
    }

    /// `LocalMemAllocator::Alloc` at its cursor.
    #[call(asctwin_place_tensor, Any)]
    pub fn place_tensor(&mut self, tensor: &Tensor) {
        self.place_span(tensor.space, Span::at(tensor.address, tensor.size));
    }

    pub(super) fn place_span(&mut self, space: Space, span: Span) {
        let size = self.chip.size_of(space);
        if span.end > size {
            let left = size.saturating_sub(span.start);
            self.error(Code::MemoryExhausted, || {
                format!("{} bytes of {space} are asked for, but {left} of {size} are left", span.len())
            });
        }
        self.announce_buffer(BufferEvent::Placed { space, span });
    }
}
