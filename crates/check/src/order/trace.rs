//! One core's synchronisations, and the order that its accesses need of them, kept so that they can be tried again.

use std::sync::{Arc, Mutex};

use asctwin_arch::{CoreKind, Pipe};
use asctwin_model::{Author, Flag, Outcome, Site, SyncEvent, lock};
use rustc_hash::FxHashSet;

use super::clock::{Clock, Tick};

/// The most steps that are kept of one core, and of all cores that differ.
const MAX_CORE_STEPS: usize = 1 << 18;
const MAX_STEPS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Set(Flag),
    Wait(Flag),
    /// A barrier if the two pipes are one.
    Handoff {
        from: Pipe,
        to: Pipe,
    },
    BarrierAll,
    /// By a unit flag or another core, `to` learns that `from` is complete up to the step's tick.
    Learn {
        from: Pipe,
        to: Pipe,
    },
    /// `to` has to know by now that `from` is complete up to the step's tick.
    Need {
        from: Pipe,
        to: Pipe,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub action: Action,
    pub tick: Tick,
    /// Given if the kernel wrote this step itself.
    pub site: Option<Site>,
}

#[derive(Default)]
pub struct Traces {
    pub whole: FxHashSet<(CoreKind, Vec<Step>)>,
    steps: usize,
    /// Synchronisations that have to stay: they wait for scalar stores, or ran on a core whose trace was given up.
    pub pinned: FxHashSet<Site>,
    pub any_given_up: bool,
}

pub struct Trace {
    core: CoreKind,
    traces: Arc<Mutex<Traces>>,
    steps: Vec<Step>,
    given_up: bool,
    sites: FxHashSet<Site>,
    /// The needs so far. What a pipe knows only grows, so a smaller need is not worth a step.
    needed: [Clock; Pipe::COUNT],
    instructions: [Vec<Tick>; Pipe::COUNT],
}

impl Trace {
    pub fn new(core: CoreKind, traces: Arc<Mutex<Traces>>) -> Self {
        let (steps, sites, needed, instructions) = Default::default();
        Self { core, traces, steps, given_up: false, sites, needed, instructions }
    }

    fn push(&mut self, action: Action, tick: Tick, site: Option<Site>) {
        self.sites.extend(site);
        self.given_up |= self.steps.len() == MAX_CORE_STEPS;
        if !self.given_up {
            self.steps.push(Step { action, tick, site });
        }
    }

    pub fn is_given_up(&self) -> bool {
        self.given_up
    }

    pub fn needed(&self, pipe: Pipe) -> &Clock {
        &self.needed[pipe as usize]
    }

    pub fn need(&mut self, to: Pipe, from: Pipe, tick: Tick) {
        if tick > self.needed[to as usize][from] {
            self.needed[to as usize][from] = tick;
            self.push(Action::Need { from, to }, tick, None);
        }
    }

    /// Others may lean on all that `pipe` knows, so it has to know as much of every instruction.
    pub fn publish(&mut self, pipe: Pipe, known: &Clock) {
        for from in Pipe::ALL {
            let ticks = &self.instructions[from as usize];
            if let Some(&tick) = ticks[..ticks.partition_point(|&tick| tick <= known[from])].last() {
                self.need(pipe, from, tick);
            }
        }
    }

    pub fn instruction(&mut self, tick: Tick, pipe: Pipe) {
        if !self.given_up {
            self.instructions[pipe as usize].push(tick);
        }
    }

    pub fn handoff(&mut self, tick: Tick, from: Pipe, to: Pipe) {
        self.push(Action::Handoff { from, to }, tick, None);
    }

    pub fn learn(&mut self, to: Pipe, from: Pipe, tick: Tick) {
        if tick > 0 {
            self.push(Action::Learn { from, to }, tick, None);
        }
    }

    /// `settles_stores` says that a barrier on all pipes would also wait for scalar stores to reach memory.
    pub fn sync(&mut self, tick: Tick, event: &SyncEvent, site: Site, settles_stores: bool) {
        let (action, author) = match *event {
            SyncEvent::Set(flag, author) => (Action::Set(flag), author),
            SyncEvent::Wait(flag, author) => (Action::Wait(flag), author),
            SyncEvent::Handoff { from, to } => (Action::Handoff { from, to }, Author::Library),
            SyncEvent::Barrier(pipe, author) => (Action::Handoff { from: pipe, to: pipe }, author),
            SyncEvent::BarrierAll(author) => (Action::BarrierAll, author),
            _ => return,
        };
        if action == Action::BarrierAll && settles_stores {
            lock(&self.traces).pinned.insert(site);
        }
        self.push(action, tick, (author == Author::User).then_some(site));
    }

    /// The manual tells kernels to end with their pipes drained, so one that does must go on doing so.
    pub fn block_ends(&mut self, outcome: Outcome, tick: Tick, known: &Clock) {
        let is_drained = |pipe: Pipe| self.instructions[pipe as usize].last().is_none_or(|&last| last <= known[pipe]);
        if Pipe::ALL.into_iter().all(is_drained) {
            self.publish(Pipe::S, known);
        }
        self.push(Action::BarrierAll, tick, None);
        self.given_up |= outcome != Outcome::Finished;
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        let mut traces = lock(&self.traces);
        let (length, whole) = (self.steps.len(), (self.core, std::mem::take(&mut self.steps)));
        if self.sites.is_empty() || !self.given_up && traces.whole.contains(&whole) {
            return;
        }
        if self.given_up || traces.steps + length > MAX_STEPS {
            traces.pinned.extend(&self.sites);
            traces.any_given_up = true;
        } else {
            traces.steps += length;
            traces.whole.insert(whole);
        }
    }
}
