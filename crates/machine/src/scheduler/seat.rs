//! How turns pass between threads. A core that ends its turn wakes the next itself, and only the last wakes the host.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use asctwin_arch::CoreKind;
use asctwin_model::{Clock, CoreId, CoreObserver, Finding, LaunchInfo, Outcome, SignalId, Site, Span};

use super::monitor::Phase;
use super::signals::Words;
use super::slot::Slot;
use super::{CoreStatus, Grant, Policy, Signal, Touched, Wait};
use crate::core::Letter;
use crate::memory::{DeferredStore, GlobalMemory, Journal};
use crate::{Core, CoreFacts, Options, Printed};

/// Runs one block of the kernel.
pub type Body = Arc<dyn Fn(CoreKind) + Send + Sync>;

/// One core's share of a launch.
pub(crate) struct Assignment {
    pub launch: Arc<LaunchInfo>,
    pub global: Arc<GlobalMemory>,
    pub observers: Vec<Box<dyn CoreObserver>>,
    /// For a vector core that has a cube core: global memory to pass data through.
    pub relay: Span,
    pub options: Options,
    /// Given if the run may be undone, or compared with one that was.
    pub journal: Option<Arc<Journal>>,
    pub pass: Pass,
}

/// A launch runs once in program order, for the observers. It is undone and run again where that run's numbers are
/// not the ones wanted.
pub(crate) enum Pass {
    First {
        clock: Option<Arc<dyn Clock>>,
        finds_collisions: bool,
    },
    Again {
        /// Given under a hostile schedule.
        policy: Option<Policy>,
    },
}

impl Assignment {
    /// Block `b` runs on AI Core `b` modulo their number.
    pub fn blocks(&self, core: CoreId) -> impl Iterator<Item = CoreFacts> + use<> {
        let blocks = self.launch.blocks;
        let sub_blocks = self.launch.kernel_type.cores_per_block(core.kind);
        let physical = u32::from(core.index);
        let groups = self.launch.cores.iter().filter(|other| other.kind == core.kind).count() / sub_blocks as usize;
        let sub_block = physical % sub_blocks;
        (physical / sub_blocks..blocks).step_by(groups).map(move |block| CoreFacts {
            block,
            blocks,
            sub_block,
            sub_blocks,
            index: block * sub_blocks + sub_block,
            physical,
        })
    }
}

pub(crate) enum Order {
    Start(Body, Assignment),
    /// With the flag counts and the messages that have arrived since the last turn.
    Resume(Vec<(u8, Grant)>, Vec<Letter>),
    /// The core is to go on in another thread.
    HandOver(Sender<Box<Core>>),
    Stop,
}

/// What a core hands over at the end of a turn.
pub(crate) struct Mail {
    pub wait: Wait,
    pub site: Site,
    pub progressed: bool,
    pub stores: Vec<DeferredStore>,
    pub signals: Vec<Signal>,
    pub letters: Vec<Letter>,
    /// What is too much to keep until the launch ends.
    pub printed: Vec<Printed>,
    /// Given in a run that finds collisions.
    pub touched: Option<Touched>,
    pub ending: Option<Ending>,
}

pub struct Ending {
    pub has_added_floats: bool,
    pub outcome: Outcome,
    pub findings: Vec<Finding>,
    pub printed: Vec<Printed>,
}

type Turn = (CoreId, (Arc<Slot>, Order));

#[derive(Default)]
struct Round {
    queued: VecDeque<Turn>,
    running: usize,
    mails: Vec<(CoreId, Mail)>,
}

#[derive(Default)]
pub struct Baton {
    round: Mutex<Round>,
    round_over: Condvar,
    pub(super) words: Words,
}

impl Baton {
    /// A copy that no thread can be holding.
    pub(super) fn renewed(&self) -> Self {
        Self { words: self.words.clone(), ..Self::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives each core its turn, `jobs` at a time, and returns their mail in core order.
    pub(super) fn run_round(&self, turns: impl Iterator<Item = Turn>, jobs: usize) -> Vec<(CoreId, Mail)> {
        let mut round = self.lock();
        round.queued.extend(turns);
        round.mails = Vec::with_capacity(round.queued.len());
        round.running = jobs.max(1).min(round.queued.len());
        let running = round.running;
        let first: Vec<_> = round.queued.drain(..running).collect();
        drop(round);
        first.into_iter().for_each(wake);
        let round = self.round_over.wait_while(self.lock(), |round| round.running > 0);
        let mut mails = std::mem::take(&mut round.unwrap_or_else(PoisonError::into_inner).mails);
        mails.sort_unstable_by_key(|(core, _)| *core);
        mails
    }

    /// For a debugger, on the thread of `core` during its turn: lets another core of this round go first, if that is
    /// still in line. It returns when the turn has come back.
    pub fn give_way(&self, core: CoreId, is_wanted: impl Fn(CoreId) -> bool) {
        let back = Arc::<Slot>::default();
        let mut round = self.lock();
        let place = round.queued.iter().position(|&(other, _)| is_wanted(other));
        let Some(turn) = place.and_then(|place| round.queued.remove(place)) else { return };
        // Only its arrival counts.
        round.queued.push_front((core, (back.clone(), Order::Stop)));
        drop(round);
        wake(turn);
        drop(back.take());
    }
}

fn wake((_, (core, order)): Turn) {
    core.put(order);
}

/// A core's end of the scheduler.
pub(crate) struct Seat {
    pub core: CoreId,
    pub orders: Arc<Slot>,
    pub baton: Arc<Baton>,
    pub status: Arc<CoreStatus>,
}

impl Seat {
    pub fn next_order(&self) -> Order {
        let order = self.orders.take();
        if matches!(order, Order::Start(..) | Order::Resume(..)) {
            self.status.set_phase(Phase::Running);
        }
        order
    }

    pub fn pass_baton(&self, mail: Mail) {
        self.status.set_phase(if mail.ending.is_some() { Phase::Ended } else { Phase::Paused(mail.wait) });
        let mut round = self.baton.lock();
        round.mails.push((self.core, mail));
        let next = round.queued.pop_front();
        round.running -= usize::from(next.is_none());
        let round_is_over = round.running == 0;
        drop(round);
        match next {
            Some(turn) => wake(turn),
            None if round_is_over => self.baton.round_over.notify_one(),
            None => {}
        }
    }

    /// The signal that the value of a word of global memory comes from.
    pub fn signal_behind(&self, address: u64) -> Option<SignalId> {
        self.baton.words.read().unwrap_or_else(PoisonError::into_inner).get(&address).copied()
    }
}
