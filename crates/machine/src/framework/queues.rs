//! `TQue` and `TQueBind`. A step out of order is reported, and then done in the way that adds the fewest findings.

use std::collections::VecDeque;

use asctwin_arch::{Architecture, Pipe, Position, Space};
use asctwin_model::{BufferEvent, BufferId, Code, Site};

use super::events::Direction;
use super::{State, index};
use crate::{Core, Tensor, call};

/// A queue's template arguments.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct QueueShape {
    pub source: Position,
    pub destination: Position,
    /// How many tensors may wait in it; 0 for the in-place form.
    pub depth: u32,
    /// What its `TQueConfig` promises of `InitBuffer`; 0 for nothing.
    pub slots: u32,
    pub slot_bytes: u32,
    /// The vector cores of an AI Core share its buffers in L1.
    pub is_shared: bool,
}

impl QueueShape {
    /// Where its buffers lie.
    pub(super) fn position(self, arch: &Architecture) -> Position {
        let lies_at_source = arch.space_of(self.destination) == Space::Gm || self.source == Position::Co1;
        if lies_at_source { self.source } else { self.destination }
    }

    /// The pipe that fills a buffer and the one that drains it. They follow from the declared positions alone.
    #[inline(always)]
    pub(super) fn pipes(self, arch: &Architecture) -> Option<(Pipe, Pipe)> {
        arch.queue_pipes.get(arch.space_of(self.source), arch.space_of(self.destination))
    }
}

pub(super) struct Queue {
    pub shape: QueueShape,
    pub slots: Vec<BufferId>,
    /// Where `AllocTensor` starts to look.
    cursor: usize,
    /// Where a custom pool keeps the record of its first slot, or 0.
    first_handle: u64,
    waiting: VecDeque<BufferId>,
    created_at: Site,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueStatus {
    pub waiting: u32,
    pub idle: u32,
}

impl Core {
    /// A queue with no slots yet. Gives its handle.
    #[call(asctwin_add_queue, Any)]
    pub fn add_queue(&mut self, shape: QueueShape, first_handle: u64) -> u32 {
        let is_live = |slot: &BufferId| !self.framework.buffers[slot.0 as usize - 1].retired;
        let shares = |queue: &Queue| queue.first_handle == first_handle && queue.slots.iter().any(is_live);
        if first_handle != 0 && self.framework.queues.iter().any(shares) {
            self.unsupported(|| "two queues on the same handles of a custom pool".to_owned());
        }
        let queue = Queue {
            shape,
            slots: Vec::new(),
            cursor: 0,
            first_handle,
            waiting: VecDeque::new(),
            created_at: self.site(),
        };
        self.framework.queues.push(queue);
        self.framework.queues.len() as u32
    }

    #[inline(always)]
    fn open_queue(&mut self, queue: u32, api: &str) -> Option<usize> {
        let at = index(queue, self.framework.queues.len());
        let first_slot = at.and_then(|at| self.framework.queues[at].slots.first().copied());
        if first_slot.is_some_and(|slot| !self.framework.buffer(slot).retired) {
            return at;
        }
        self.report_closed_queue(api, first_slot.is_some());
        None
    }

    #[cold]
    fn report_closed_queue(&mut self, api: &str, has_slots: bool) {
        let why = if has_slots { "whose pipe or pool was reset" } else { "that has no buffers" };
        if let Some(finding) = self.error(Code::BufferNotInitialized, || format!("`{api}` is called on a queue {why}"))
        {
            finding.help("call `InitBuffer` on it before this line");
        }
    }

    #[inline]
    fn change_state(&mut self, slot: BufferId, state: State, event: impl FnOnce(BufferId) -> BufferEvent) {
        let site = self.site();
        let buffer = self.framework.buffer(slot);
        (buffer.state, buffer.changed_at) = (state, site);
        self.announce_buffer(event(slot));
    }

    #[call(asctwin_allocate_tensor, Any)]
    pub fn allocate_tensor(&mut self, queue: u32) -> Tensor {
        let Some(at) = self.open_queue(queue, "AllocTensor") else { return Tensor::INVALID };
        let queue = &self.framework.queues[at];
        let is_free =
            |&candidate: &usize| self.framework.buffers[queue.slots[candidate].0 as usize - 1].state == State::Free;
        let found = (queue.cursor..queue.slots.len()).chain(0..queue.cursor).find(is_free);
        let chosen = found.unwrap_or(queue.cursor);
        let slot = queue.slots[chosen];
        self.framework.queues[at].cursor = if chosen + 1 == queue.slots.len() { 0 } else { chosen + 1 };
        if found.is_none() {
            self.report_dry_queue(at, slot);
            self.framework.queues[at].waiting.retain(|&waiting| waiting != slot);
        }
        self.wait_pending(slot);
        self.framework.buffer(slot).allocated_at = self.site();
        self.change_state(slot, State::Held, BufferEvent::Allocated);
        self.framework.tensor(slot)
    }

    #[cold]
    fn report_dry_queue(&mut self, at: usize, oldest: BufferId) {
        let queue = &self.framework.queues[at];
        let (slots, created_at) = (queue.slots.len(), queue.created_at);
        let taken_at = self.framework.buffer(oldest).changed_at;
        let message = || format!("`AllocTensor` waits for ever: none of the queue's {slots} buffers is free");
        if let Some(finding) = self.error(Code::QueueState, message) {
            finding
                .related(taken_at, "the oldest was last handled here")
                .related(created_at, "its buffers are made here");
            finding.help("call `FreeTensor` on each tensor before the queue runs out, or give it more buffers");
        }
    }

    /// The slot behind a tensor. A tensor of another queue is reported, and still handled by its own.
    #[inline]
    fn own_slot(&mut self, queue: u32, buffer: u32, api: &str) -> Option<(usize, BufferId)> {
        let at = self.open_queue(queue, api)?;
        let owner = index(buffer, self.framework.buffers.len()).map(|buffer| self.framework.buffers[buffer]);
        if owner.is_some_and(|owner| owner.queue == queue) {
            return Some((at, BufferId(buffer)));
        }
        let message = || format!("`{api}` is given a tensor that did not come from this queue");
        if let Some(finding) = self.error(Code::QueueMismatch, message) {
            if let Some(owner) = owner {
                finding.related(owner.allocated_at, "the tensor comes from here");
            }
            finding.help("a tensor goes back to the queue whose `AllocTensor` gave it");
        }
        index(owner?.queue, self.framework.queues.len()).map(|at| (at, BufferId(buffer)))
    }

    /// The positions are those of `EnQue<source, destination>`, or else the queue's own.
    #[call(asctwin_enqueue, Any)]
    pub fn enqueue(&mut self, queue: u32, buffer: u32, source: Position, destination: Position) -> bool {
        let Some((at, slot)) = self.own_slot(queue, buffer, "EnQue") else { return false };
        let before = *self.framework.buffer(slot);
        if before.state != State::Held {
            let step = if before.state == State::Free { "freed" } else { "enqueued" };
            if let Some(finding) =
                self.error(Code::QueueState, || format!("`EnQue` is given a tensor that was already {step}"))
            {
                finding.related(before.changed_at, format!("{step} here"));
            }
            if before.state == State::Queued {
                return false;
            }
            self.wait_pending(slot);
        }
        let Queue { shape, ref waiting, .. } = self.framework.queues[at];
        if shape.depth > 0 && waiting.len() >= shape.depth as usize {
            let message = || format!("`EnQue` finds the queue full: its depth is {}", shape.depth);
            if let Some(finding) = self.error(Code::QueueState, message) {
                finding.help("dequeue first, or raise the depth in the queue's type");
            }
        }
        let route = QueueShape { source, destination, ..shape };
        self.set_pending(slot, route.pipes(self.chip.arch), Direction::Filled);
        self.framework.queues[at].waiting.push_back(slot);
        self.change_state(slot, State::Queued, BufferEvent::Enqueued);
        true
    }

    /// Takes the oldest tensor, or in the in-place form the one in `buffer`.
    #[call(asctwin_dequeue, Any)]
    pub fn dequeue(&mut self, queue: u32, buffer: u32, source: Position, destination: Position) -> Tensor {
        let Some(at) = self.open_queue(queue, "DeQue") else { return Tensor::INVALID };
        let queue = &mut self.framework.queues[at];
        let place = queue.waiting.iter().position(|slot| slot.0 == buffer).unwrap_or(0);
        let Some(slot) = queue.waiting.remove(place) else {
            let latest = queue.slots[queue.cursor.checked_sub(1).unwrap_or(queue.slots.len() - 1)];
            if let Some(finding) = self.error(Code::QueueState, || "`DeQue` finds the queue empty".to_owned()) {
                finding.help("every `DeQue` needs an `EnQue` on the same queue before it");
            }
            return self.framework.tensor(latest);
        };
        let shape = queue.shape;
        let route = QueueShape { source, destination, ..shape };
        let queued = *self.framework.buffer(slot);
        if let (Some(set), Some((from, to))) = (queued.pending, route.pipes(self.chip.arch))
            && (set.from, set.to) != (from, to)
        {
            let message = || format!("`DeQue` waits for `{from}_{to}`, but its `EnQue` set `{}_{}`", set.from, set.to);
            if let Some(finding) = self.error(Code::Deadlock, message) {
                finding.related(queued.changed_at, "enqueued here").help("give both calls the same positions");
            }
        }
        self.wait_pending(slot);
        self.change_state(slot, State::Held, BufferEvent::Dequeued);
        self.framework.tensor(slot)
    }

    #[call(asctwin_free_tensor, Any)]
    pub fn free_tensor(&mut self, queue: u32, buffer: u32) {
        let Some((at, slot)) = self.own_slot(queue, buffer, "FreeTensor") else { return };
        let before = *self.framework.buffer(slot);
        match before.state {
            State::Held => {}
            State::Free => {
                if let Some(finding) = self.error(Code::TensorDoubleFree, || "a tensor is freed twice".to_owned()) {
                    finding
                        .related(before.changed_at, "first freed here")
                        .related(before.allocated_at, "allocated here");
                }
                return;
            }
            State::Queued => {
                if let Some(finding) =
                    self.error(Code::QueueState, || "a tensor is freed while it is in its queue".to_owned())
                {
                    finding.related(before.changed_at, "enqueued here").help("call `DeQue` before `FreeTensor`");
                }
                self.framework.queues[at].waiting.retain(|&waiting| waiting != slot);
                self.wait_pending(slot);
            }
        }
        let pipes = self.framework.queues[at].shape.pipes(self.chip.arch);
        self.set_pending(slot, pipes, Direction::Drained);
        self.change_state(slot, State::Free, |slot| BufferEvent::Freed(slot, pipes.map(|(filler, _)| filler)));
    }

    /// `FreeAllEvent`.
    #[call(asctwin_free_all_events, Any)]
    pub fn free_all_events(&mut self, queue: u32) {
        let Some(at) = index(queue, self.framework.queues.len()) else { return };
        for slot in self.framework.queues[at].slots.clone() {
            if self.framework.buffer(slot).state == State::Free {
                self.wait_pending(slot);
            }
        }
    }

    /// For each queue, in the order of the handles: its depth, its slots, and those that wait in it.
    pub fn queues(&self) -> impl Iterator<Item = (u32, &[BufferId], Vec<BufferId>)> {
        self.framework.queues.iter().map(|queue| (queue.shape.depth, &queue.slots[..], queue.waiting.clone().into()))
    }

    #[call(asctwin_queue_status, Any, no_site)]
    pub fn queue_status(&self, queue: u32) -> QueueStatus {
        let Some(queue) = index(queue, self.framework.queues.len()).map(|at| &self.framework.queues[at]) else {
            return QueueStatus::default();
        };
        let idle = queue.slots.iter().filter(|slot| self.framework.buffers[slot.0 as usize - 1].state == State::Free);
        QueueStatus { waiting: queue.waiting.len() as u32, idle: idle.count() as u32 }
    }
}
