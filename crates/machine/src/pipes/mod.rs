//! The queues of a core's pipes, under a hostile schedule. An instruction waits in one until something needs its result.
//!
//! Each instruction knows how much of each pipe's work must be complete before it starts, as flags and barriers have
//! it. Nothing else orders two instructions, not even of one pipe. Where the device's rule is unclear this orders more,
//! never less, so that a correct kernel keeps its numbers. It shares no code with the race check, which it tests.

mod auto_sync;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Flag, Instruction, Operand, Span, Stage, SyncEvent, UnitFlag};
use rustc_hash::FxHashMap;

use crate::Memory;
use crate::scheduler::Policy;

/// Once this many instructions are in flight, all complete. The device's queues are shorter.
const MOST_IN_FLIGHT: usize = 256;

/// What an instruction does to memory, given its operands. It owns all else that it needs, so that it can wait.
pub trait Op: FnOnce(&mut Memory, &[Operand]) + Send + 'static {}
impl<F: FnOnce(&mut Memory, &[Operand]) + Send + 'static> Op for F {}

/// For each pipe, the number of an instruction: it stands for that pipe's work up to there.
type Progress = [u64; Pipe::COUNT];

fn join(progress: &mut Progress, other: &Progress) {
    progress.iter_mut().zip(other).for_each(|(own, &other)| *own = other.max(*own));
}

struct InFlight {
    number: u64,
    pipe: Pipe,
    follows: Progress,
    operands: Vec<Operand>,
    /// `None` once it has run.
    op: Option<Box<dyn Op>>,
}

impl InFlight {
    fn is_within(&self, progress: &Progress) -> bool {
        self.number <= progress[self.pipe as usize]
    }
}

pub(crate) struct Pipes {
    pub policy: Policy,
    has_auto_sync: bool,
    /// The pipes that run each instruction as soon as they may. The others run it as late as they may.
    is_eager: [bool; Pipe::COUNT],
    issued: u64,
    /// What the next instruction of each pipe follows.
    follows: [Progress; Pipe::COUNT],
    flags: FxHashMap<Flag, Progress>,
    /// In program order: every instruction that the scalar unit has not waited for.
    in_flight: Vec<InFlight>,
}

impl Pipes {
    pub fn new(mut policy: Policy, has_auto_sync: bool) -> Self {
        let is_eager = Pipe::ALL.map(|pipe| pipe == Pipe::S || policy.is_eager());
        let (follows, flags) = Default::default();
        Self { policy, has_auto_sync, is_eager, issued: 0, follows, flags, in_flight: Vec::new() }
    }

    pub fn has_work(&self) -> bool {
        self.in_flight.iter().any(|instruction| instruction.op.is_some())
    }

    pub fn synchronise(&mut self, event: &SyncEvent, memory: &mut Memory) {
        match *event {
            SyncEvent::Set(flag, _) => drop(self.flags.insert(flag, self.drained(flag.from))),
            SyncEvent::Wait(flag, _) => {
                let set = self.flags.remove(&flag).unwrap_or_else(|| self.drained(flag.from));
                self.wait(flag.to, &set, memory);
            }
            SyncEvent::Handoff { from, to } => self.order(from, to, memory),
            SyncEvent::Barrier(pipe, _) => self.order(pipe, pipe, memory),
            SyncEvent::BarrierAll(_) => self.order_all(memory),
            SyncEvent::Release { pipe, .. } => self.complete(&self.drained(pipe), memory),
            _ => {}
        }
    }

    /// If the scalar unit is about to wait for several stores to global memory, runs one of them and says so.
    pub fn complete_one_store(&mut self, event: &SyncEvent, memory: &mut Memory) -> bool {
        let awaited = match *event {
            SyncEvent::BarrierAll(_) => [self.issued; Pipe::COUNT],
            SyncEvent::Wait(flag @ Flag { to: Pipe::S, .. }, _) => self.flags.get(&flag).copied().unwrap_or_default(),
            _ => return false,
        };
        let is_store = |operand: &Operand| operand.space == Space::Gm && operand.access.writes();
        let mut due = self.due(&awaited);
        due.retain(|&index| self.in_flight[index].operands.iter().any(is_store));
        let [first, _, ..] = due[..] else { return false };
        self.run(first, memory);
        true
    }

    /// Takes on the order that comes with an instruction, before `push`.
    pub fn prepare(&mut self, instruction: &Instruction, memory: &mut Memory) {
        let pipe = instruction.pipe;
        if self.in_flight.len() >= MOST_IN_FLIGHT {
            self.order_all(memory);
        }
        self.follow_stages(instruction.stages, memory);
        self.add_automatic_order(pipe, instruction.operands, memory);
        if instruction.unit_flag != UnitFlag::Off {
            [Pipe::M, Pipe::Fix].into_iter().for_each(|from| self.order(from, pipe, memory));
        }
        // The manual is silent on the order inside these.
        if pipe == Pipe::Mte1 || instruction.operands.iter().any(|operand| operand.space == Space::Fb) {
            self.order(pipe, pipe, memory);
        }
    }

    /// Runs all that the next instruction of the pipe follows.
    pub fn start(&mut self, pipe: Pipe, memory: &mut Memory) {
        self.complete(&self.follows[pipe as usize].clone(), memory);
    }

    pub fn push(&mut self, instruction: &Instruction, op: Box<dyn Op>, memory: &mut Memory) {
        let (pipe, operands) = (instruction.pipe, instruction.operands.to_vec());
        let has_scalar_stage = instruction.stages.iter().any(|stage| matches!(stage, Stage::Work(Pipe::S, _)));
        let op = if self.is_eager[pipe as usize] || has_scalar_stage {
            self.start(pipe, memory);
            op(memory, &operands);
            None
        } else {
            Some(op)
        };
        self.issued += 1;
        self.in_flight.push(InFlight { number: self.issued, pipe, follows: self.follows[pipe as usize], operands, op });
        self.follow_stages(instruction.stages, memory);
        if instruction.self_ordering {
            self.order(pipe, pipe, memory);
        }
    }

    /// A composite call runs as one piece, so the order among its stages is taken both before it and after it.
    fn follow_stages(&mut self, stages: &[Stage], memory: &mut Memory) {
        for stage in stages {
            match *stage {
                Stage::Work(Pipe::S, ref operands) => self.add_automatic_order(Pipe::S, operands, memory),
                Stage::Work(..) => {}
                Stage::Edge { from, to } => self.order(from, to, memory),
                Stage::BarrierAll => self.order_all(memory),
            }
        }
    }

    /// Runs the instructions that write these bytes, and orders nothing by it.
    pub fn complete_writers(&mut self, space: Space, span: Span, memory: &mut Memory) {
        let writes =
            |operand: &Operand| operand.space == space && operand.access.writes() && operand.region.touches(span);
        let mut writers = Progress::default();
        for writer in self.in_flight.iter().filter(|instruction| instruction.operands.iter().any(writes)) {
            writers[writer.pipe as usize] = writer.number;
        }
        self.complete(&writers, memory);
    }

    pub fn complete_all(&mut self, memory: &mut Memory) {
        self.complete(&[self.issued; Pipe::COUNT], memory);
    }

    /// What is complete once the work that the pipe has now is.
    fn drained(&self, pipe: Pipe) -> Progress {
        let mut progress = self.follows[pipe as usize];
        progress[pipe as usize] = self.issued;
        progress
    }

    fn order(&mut self, from: Pipe, to: Pipe, memory: &mut Memory) {
        self.wait(to, &self.drained(from), memory);
    }

    fn order_all(&mut self, memory: &mut Memory) {
        self.wait(Pipe::S, &[self.issued; Pipe::COUNT], memory);
    }

    /// The scalar unit issues everything, so its wait holds back every pipe.
    fn wait(&mut self, pipe: Pipe, progress: &Progress, memory: &mut Memory) {
        if pipe != Pipe::S {
            return join(&mut self.follows[pipe as usize], progress);
        }
        self.complete(progress, memory);
        self.follows.iter_mut().for_each(|follows| join(follows, progress));
        self.in_flight.retain(|instruction| !instruction.is_within(progress));
    }

    /// Runs the instructions within `progress`, each after those that it follows, and otherwise as the policy likes.
    fn complete(&mut self, progress: &Progress, memory: &mut Memory) {
        self.due(progress).into_iter().for_each(|index| self.run(index, memory));
    }

    /// The instructions within `progress` that have not run, in the order that the policy likes.
    fn due(&mut self, progress: &Progress) -> Vec<usize> {
        let is_due = |instruction: &InFlight| instruction.op.is_some() && instruction.is_within(progress);
        let mut due = Vec::from_iter((0..self.in_flight.len()).filter(|&index| is_due(&self.in_flight[index])));
        self.policy.arrange(&mut due);
        due
    }

    fn run(&mut self, index: usize, memory: &mut Memory) {
        let Some(op) = self.in_flight[index].op.take() else { return };
        self.complete(&self.in_flight[index].follows.clone(), memory);
        op(memory, &self.in_flight[index].operands);
    }
}
