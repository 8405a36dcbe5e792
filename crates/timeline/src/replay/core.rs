//! One core's pipes. The scalar unit issues ops in program order into a queue for each; a pipe starts them in order.

use std::collections::VecDeque;

use asctwin_arch::{Costs, Cycles, PIPE_QUEUE_DEPTH, Pipe};

use super::memory::{SharedMemory, Traffic};
use super::signals::Signals;
use super::trace::{Stamp, Stretch, StretchId, StretchKind};
use crate::op::{Op, OpKind, Token};

const S: usize = Pipe::S as usize;

/// The cycles of one source, or of one pipe. Where instructions overlap, the time counts for the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub busy: Cycles,
    pub stalled: Cycles,
}

struct Issued {
    op: Op,
    id: StretchId,
    at: Stamp,
}

struct Lane {
    queue: VecDeque<Issued>,
    /// When the next op can start, and when all earlier ones are complete.
    free: Stamp,
    done: Stamp,
    /// When the last ops left the queue, by their number modulo its depth.
    left: [Stamp; PIPE_QUEUE_DEPTH],
    issued: usize,
    /// Its first op is a transfer that waits for its turn at the shared memory.
    posted: bool,
}

/// What a core's replay can reach outside itself.
pub struct Surroundings<'a> {
    pub costs: &'a Costs,
    pub signals: &'a mut Signals,
    /// Told of each transfer that is ready to start.
    pub post: &'a mut dyn FnMut(Cycles, Pipe),
}

pub struct CoreReplay {
    number: usize,
    pub pending: VecDeque<Op>,
    lanes: [Lane; Pipe::COUNT],
    tokens: Vec<VecDeque<Stamp>>,
    pub start: Cycles,
    pub ops: u64,
    /// When the kernel last read the time.
    pub clock: Option<Cycles>,
    /// Whether its scalar unit waits for another core.
    pub awaits_signal: bool,
    pub by_source: Vec<Spent>,
    pub by_pipe: [Spent; Pipe::COUNT],
    /// How long the scalar unit stood before each pipe's full queue.
    pub queue_full: [Cycles; Pipe::COUNT],
    pub traffic: Traffic,
    pub trace: Vec<Option<Stretch>>,
    traced: usize,
}

impl CoreReplay {
    pub fn new(number: usize, start: Cycles, traced: usize) -> Self {
        let at_start = Stamp::at(start);
        let lane = |_| Lane {
            queue: VecDeque::new(),
            free: at_start,
            done: at_start,
            left: [at_start; PIPE_QUEUE_DEPTH],
            issued: 0,
            posted: false,
        };
        Self {
            number,
            pending: VecDeque::new(),
            lanes: Pipe::ALL.map(lane),
            tokens: vec![VecDeque::new(); Token::COUNT],
            start,
            ops: 0,
            clock: None,
            awaits_signal: false,
            by_source: Vec::new(),
            by_pipe: Default::default(),
            queue_full: Default::default(),
            traffic: Traffic::default(),
            trace: Vec::new(),
            traced,
        }
    }

    /// No op that has not been issued yet can start before this.
    pub fn scalar_time(&self) -> Cycles {
        self.lanes[S].free.time
    }

    pub fn end(&self) -> Cycles {
        self.all_done().time
    }

    fn all_done(&self) -> Stamp {
        self.lanes.iter().fold(self.lanes[S].free, |latest, lane| latest.later(lane.done))
    }

    /// Goes on until all that is left waits for a transfer, for another core or for more ops.
    pub fn advance(&mut self, world: &mut Surroundings) {
        loop {
            while self.issue(world) {}
            let mut moved = false;
            for pipe in 1..Pipe::COUNT {
                moved |= self.drain(pipe, world);
            }
            if !moved {
                return;
            }
        }
    }

    #[inline]
    fn issue(&mut self, world: &mut Surroundings) -> bool {
        let Some(&op) = self.pending.front() else { return false };
        let is_traced = self.ops < self.traced as u64;
        let id = if is_traced { StretchId::new(self.number, self.ops as usize) } else { StretchId::NONE };
        let (pipe, mut now) = (op.pipe as usize, self.lanes[S].free);
        let cost = if is_free_to_issue(&op) { 0.0 } else { world.costs.issue };
        if pipe == S {
            if !self.run(&Issued { op, id, at: now.plus(cost) }, world) {
                return false;
            }
        } else {
            let lane = &mut self.lanes[pipe];
            if lane.queue.len() == PIPE_QUEUE_DEPTH {
                return false;
            }
            let room = lane.left[lane.issued % PIPE_QUEUE_DEPTH];
            self.queue_full[pipe] += (room.time - now.time).max(0.0);
            now = now.later(room).plus(cost);
            lane.queue.push_back(Issued { op, id, at: now });
            lane.issued += 1;
            self.lanes[S].free = now;
        }
        self.by_pipe[S].busy += cost;
        self.pending.pop_front();
        self.ops += 1;
        true
    }

    #[inline]
    fn drain(&mut self, pipe: usize, world: &mut Surroundings) -> bool {
        let mut moved = false;
        while !self.lanes[pipe].posted
            && let Some(&Issued { op, id, at }) = self.lanes[pipe].queue.front()
        {
            let start = self.lanes[pipe].free.later(at);
            if !self.run(&Issued { op, id, at }, world) {
                break;
            }
            self.leave_queue(pipe, start);
            moved = true;
        }
        moved
    }

    #[inline]
    fn leave_queue(&mut self, pipe: usize, at: Stamp) {
        let lane = &mut self.lanes[pipe];
        lane.left[(lane.issued - lane.queue.len()) % PIPE_QUEUE_DEPTH] = at;
        lane.queue.pop_front();
    }

    /// Whether the op could be timed.
    #[inline]
    fn run(&mut self, issued: &Issued, world: &mut Surroundings) -> bool {
        let Issued { op, id, at } = *issued;
        let (pipe, costs) = (op.pipe as usize, world.costs);
        let ready = self.lanes[pipe].free.later(at);
        let complete = Stamp { carrier: id, ..ready.later(self.lanes[pipe].done) };
        match op.kind {
            OpKind::Work { cycles, fenced, .. } => {
                let start = if fenced { complete } else { ready };
                let pushed = start.time + f64::from(cycles);
                self.occupy(issued, start, pushed, pushed + costs.latency(op.pipe));
            }
            OpKind::Transfer(_) => {
                self.lanes[pipe].posted = true;
                (world.post)(ready.time, op.pipe);
                return false;
            }
            OpKind::Set(token) => {
                self.tokens[token.index()].push_back(complete);
                self.pass(issued, ready, complete);
            }
            OpKind::Release(serial) => {
                world.signals.send(self.number, serial, complete);
                self.pass(issued, ready, complete);
            }
            OpKind::Wait { token, lead } => {
                let Some(set) = self.tokens[token.index()].pop_front() else { return false };
                self.stall(
                    issued,
                    ready,
                    set.plus(costs.flag - f64::from(lead)),
                    StretchKind::Wait { on: set.carrier },
                );
            }
            OpKind::Acquire(signal) => {
                let released = world.signals.time_of(signal);
                self.awaits_signal = released.is_none();
                let Some(released) = released else { return false };
                self.stall(
                    issued,
                    ready,
                    released.plus(costs.cross_core_signal),
                    StretchKind::Wait { on: released.carrier },
                );
            }
            OpKind::Barrier => self.stall(issued, ready, complete, StretchKind::Barrier),
            OpKind::BarrierAll if self.lanes.iter().any(|lane| !lane.queue.is_empty()) => return false,
            OpKind::BarrierAll => self.stall(issued, ready, self.all_done(), StretchKind::Barrier),
            OpKind::Clock => (self.clock, self.lanes[S].free) = (Some(ready.time), ready),
        }
        true
    }

    /// Times the transfer that `pipe` has posted.
    pub fn transfer(&mut self, pipe: Pipe, memory: &mut SharedMemory, costs: &Costs) {
        let lane = &mut self.lanes[pipe as usize];
        let Some(&Issued { op: op @ Op { kind: OpKind::Transfer(transfer), .. }, id, at }) = lane.queue.front() else {
            unreachable!("a posted transfer stays first in its queue");
        };
        lane.posted = false;
        let start = lane.free.later(at);
        let (pushed, end) = memory.serve(start.time, &transfer, &mut self.traffic, costs);
        self.occupy(&Issued { op, id, at }, start, pushed, end);
        self.leave_queue(pipe as usize, start);
    }

    #[inline]
    fn occupy(&mut self, issued: &Issued, start: Stamp, pushed: Cycles, end: Cycles) {
        let lane = &mut self.lanes[issued.op.pipe as usize];
        let busy = (end - start.time.max(lane.done.time)).max(0.0);
        lane.free = Stamp { time: pushed, by: issued.id, carrier: StretchId::NONE };
        lane.done = lane.done.later(Stamp { time: end, ..lane.free });
        self.by_pipe[issued.op.pipe as usize].busy += busy;
        // One op can stand for the scalar accesses of several lines, which their recorder has counted apart.
        if issued.op.pipe != Pipe::S {
            self.spent(issued.op.source).busy += busy;
        }
        self.keep(issued, StretchKind::Work, start, end);
    }

    /// A set does not hold back its pipe.
    #[inline]
    fn pass(&mut self, issued: &Issued, ready: Stamp, complete: Stamp) {
        self.lanes[issued.op.pipe as usize].free = ready;
        self.keep(issued, StretchKind::Set, complete, complete.time);
    }

    #[inline]
    fn stall(&mut self, issued: &Issued, ready: Stamp, until: Stamp, kind: StretchKind) {
        let lane = &mut self.lanes[issued.op.pipe as usize];
        let is_barrier = matches!(issued.op.kind, OpKind::Barrier);
        // A pipe that still has work under way is not stalled, unless it waits for that very work.
        let idle = if is_barrier { ready } else { ready.later(lane.done) };
        lane.free = ready.later(until);
        let (end, stalled) = (lane.free.time, (until.time - idle.time).max(0.0));
        self.by_pipe[issued.op.pipe as usize].stalled += stalled;
        self.spent(issued.op.source).stalled += stalled;
        self.keep(issued, kind, Stamp { time: end - stalled, ..idle }, end);
    }

    #[inline]
    fn spent(&mut self, source: u32) -> &mut Spent {
        if self.by_source.len() <= source as usize {
            self.by_source.resize(source as usize + 1, Spent::default());
        }
        &mut self.by_source[source as usize]
    }

    #[inline]
    fn keep(&mut self, issued: &Issued, kind: StretchKind, start: Stamp, end: Cycles) {
        if let Some((_, op)) = issued.id.core_and_op() {
            self.trace.resize(self.trace.len().max(op + 1), None);
            let Op { source, pipe, .. } = issued.op;
            self.trace[op] = Some(Stretch { kind, source, pipe, start: start.time, end, cause: start.by });
        }
    }
}

/// The halves of an edge inside a call, and the signals of one wait, are not instructions of their own.
fn is_free_to_issue(op: &Op) -> bool {
    match op.kind {
        OpKind::Work { .. } => op.pipe == Pipe::S,
        OpKind::Set(token) | OpKind::Wait { token, .. } => !token.is_flag(),
        OpKind::Transfer(transfer) => transfer.as_if_merged,
        OpKind::Acquire(_) => true,
        _ => false,
    }
}
