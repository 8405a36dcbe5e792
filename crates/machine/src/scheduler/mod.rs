//! Runs the cores of a launch, in rounds that do not depend on the number of host threads.
//!
//! Each core has a thread of its own, which lets a debugger show them all. A launch goes in rounds. In a round every
//! core that can run gets one turn, at most `jobs` of them at once; a turn lasts until the core blocks, polls or ends.
//! Whatever a core does that another could see in an order that matters (signals, atomic stores) waits in its mail, and
//! takes effect between rounds, in core order. A deadlock is a round in which no core can run, so it needs no timer.
//! Plain stores take effect at once, so a round in which cores collide on them is noted, and the launch is run again.

mod collisions;
mod hang;
mod monitor;
mod policy;
mod seat;
mod signals;
mod slot;
mod worker;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use asctwin_arch::Space;
use asctwin_model::{CoreId, Findings, KernelType, LaunchInfo, MemoryView, Outcome, Site, Span};

pub(crate) use self::collisions::Touched;
use self::monitor::Phase;
pub use self::monitor::{CoreState, CoreStatus, Listener, Monitor};
pub(crate) use self::policy::Policy;
pub use self::seat::Baton;
pub(crate) use self::seat::{Assignment, Body, Ending, Mail, Order, Pass, Seat};
pub use self::signals::CROSS_FLAG_IDS;
use self::signals::Switchboard;
pub(crate) use self::signals::{Grant, Signal};
use self::worker::Worker;
pub use self::worker::{is_on_core, seize_core, with_core};
pub(crate) use self::worker::{leave_thread, lend};
use crate::memory::Arena;
use crate::{Memory, Printed, Protocol, WordCondition};

/// Polls by one core, while no core does anything new, that count as a hang.
const HOPELESS_POLLS: u64 = 1 << 17;

/// Each batch of early prints has a megabyte or two.
const MOST_HELD_BATCHES: usize = 64;

/// Why a core ended its turn.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wait {
    Nothing,
    Flag {
        api: &'static str,
        id: u8,
    },
    Word {
        api: &'static str,
        span: Span,
        condition: WordCondition,
    },
    Message {
        api: &'static str,
        protocol: &'static Protocol,
    },
    /// It has read the same global memory `repeats` times more.
    Change {
        repeats: u32,
    },
}

/// A core that has not ended yet, between rounds.
struct Waiter {
    wait: Wait,
    site: Site,
    futile_polls: u64,
}

pub(crate) struct Scheduler {
    arena: Arc<Arena>,
    pub baton: Arc<Baton>,
    workers: BTreeMap<CoreId, Worker>,
    pub monitor: Arc<Monitor>,
    pub show_early_prints: fn(&str, KernelType, &[Printed]),
}

/// What the cores leave behind, in core order.
pub(crate) struct Harvest {
    pub outcome: Outcome,
    pub findings: Findings,
    pub printed: Vec<Printed>,
    /// Whether cores that ran side by side touched the same bytes.
    pub has_collision: bool,
    /// Whether some of what the cores printed has been shown already.
    pub has_shown_prints: bool,
    /// Whether floats were added atomically.
    pub has_added_floats: bool,
}

/// How the rounds of one run go.
pub(crate) struct Rounds {
    pub jobs: usize,
    /// Chooses the order of the cores in each round. By default it is their own.
    pub policy: Option<Policy>,
    pub early_prints: EarlyPrints,
}

/// What becomes of prints that a core hands over before the launch ends, because they are many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EarlyPrints {
    Shown,
    /// They go into the harvest, or are shown after all if there are too many.
    Held,
    Dropped,
}

impl Scheduler {
    pub fn new(arena: Arc<Arena>) -> Self {
        Self {
            arena,
            baton: Arc::new(Baton::default()),
            workers: BTreeMap::new(),
            monitor: Arc::default(),
            show_early_prints: |_, _, _| (),
        }
    }

    pub fn end_threads(&mut self) {
        self.workers.clear();
    }

    pub fn forget_threads(&mut self) {
        std::mem::forget(std::mem::take(&mut self.workers));
        self.baton = Arc::new(self.baton.renewed());
    }

    /// Moves each of these cores that has a thread to a new one.
    pub fn renew_threads(&mut self, cores: &[CoreId]) -> io::Result<()> {
        for &core in cores {
            if let Some(worker) = self.workers.remove(&core) {
                self.workers.insert(core, worker.renewed(core)?);
            }
        }
        Ok(())
    }

    /// Gives each core of the launch a thread, if it has none.
    pub fn prepare(&mut self, launch: &Arc<LaunchInfo>) -> io::Result<()> {
        for &core in &launch.cores {
            if !self.workers.contains_key(&core) {
                let worker = Worker::spawn(core, &self.arena, &self.baton, launch, self.monitor.status(core))?;
                self.workers.insert(core, worker);
            }
        }
        self.monitor.begin_launch(launch);
        Ok(())
    }

    /// Runs a prepared launch. `assignments` follows `launch.cores`; `between_rounds` is called after each round,
    /// with the cores that can run in the next.
    pub fn run(
        &mut self,
        launch: &LaunchInfo,
        body: &Body,
        assignments: Vec<Assignment>,
        mut rounds: Rounds,
        memory: &mut Memory,
        mut between_rounds: impl FnMut(&Memory, &mut Vec<CoreId>),
    ) -> Harvest {
        let mut switchboard = Switchboard::new(launch, self.baton.words.clone());
        let mut waiters = BTreeMap::new();
        let mut endings = BTreeMap::new();
        let mut hang = Findings::default();
        let starts = assignments.into_iter().map(|assignment| Order::Start(body.clone(), assignment));
        let mut orders: Vec<_> = launch.cores.iter().copied().zip(starts).collect();
        let (mut has_collision, mut has_shown_prints, mut held) = (false, false, Vec::new());
        while !orders.is_empty() {
            rounds.policy.iter_mut().for_each(|policy| policy.arrange(&mut orders));
            let turns = orders.into_iter().map(|(core, order)| (core, self.workers[&core].address(order)));
            let mut mails = self.baton.run_round(turns, rounds.jobs);
            let touched = Vec::from_iter(mails.iter_mut().filter_map(|(_, mail)| mail.touched.take()));
            has_collision = has_collision || collisions::any(&touched);
            if mails.iter().any(|(_, mail)| mail.progressed || !matches!(mail.wait, Wait::Change { .. })) {
                waiters.values_mut().for_each(|waiter: &mut Waiter| waiter.futile_polls = 0);
            }
            rounds.policy.iter_mut().for_each(|policy| policy.arrange(&mut mails));
            for (core, mail) in mails {
                if rounds.early_prints != EarlyPrints::Dropped && !mail.printed.is_empty() {
                    held.push(mail.printed);
                    has_shown_prints |= rounds.early_prints == EarlyPrints::Shown || held.len() > MOST_HELD_BATCHES;
                    for printed in held.extract_if(.., |_| has_shown_prints) {
                        (self.show_early_prints)(&launch.kernel, launch.kernel_type, &printed);
                    }
                }
                mail.stores.iter().for_each(|store| memory.apply(store));
                mail.signals.iter().for_each(|signal| switchboard.deliver(signal));
                mail.letters.into_iter().for_each(|letter| switchboard.post(letter));
                let earlier_polls = waiters.remove(&core).map_or(0, |waiter| waiter.futile_polls);
                if let Some(ending) = mail.ending {
                    endings.insert(core, ending);
                } else {
                    let polls = if let Wait::Change { repeats } = mail.wait { u64::from(repeats) } else { 0 };
                    waiters
                        .insert(core, Waiter { wait: mail.wait, site: mail.site, futile_polls: earlier_polls + polls });
                }
            }

            let ready = waiters.iter().filter(|(core, waiter)| waiter.can_run(**core, &switchboard, memory));
            let mut ready: Vec<CoreId> = ready.map(|(&core, _)| core).collect();
            between_rounds(memory, &mut ready);
            for core in ready.iter().filter(|core| !matches!(waiters[core].wait, Wait::Nothing | Wait::Change { .. })) {
                self.monitor.status(*core).set_phase(Phase::Paused(Wait::Nothing));
            }
            orders = ready
                .into_iter()
                .map(|core| (core, Order::Resume(switchboard.take_grants(core), switchboard.take_letters(core))))
                .collect();
            if orders.is_empty() && !waiters.is_empty() {
                // A core that was stopped has its own finding, and those that wait for it are not at fault.
                if endings.values().all(|ending| ending.outcome == Outcome::Finished) {
                    hang::explain(launch, &waiters, &switchboard, memory, &mut hang);
                    self.monitor.launch_hangs(hang.list());
                }
                orders = waiters.keys().map(|&core| (core, Order::Stop)).collect();
            }
        }
        self.monitor.end_launch();
        let harvest = self.harvest(endings, hang);
        let printed = held.into_iter().flatten().chain(harvest.printed).collect();
        Harvest { has_collision, has_shown_prints, printed, ..harvest }
    }

    fn harvest(&mut self, endings: BTreeMap<CoreId, Ending>, mut hang: Findings) -> Harvest {
        let mut harvest = Harvest {
            outcome: Outcome::Finished,
            findings: Findings::default(),
            printed: Vec::new(),
            has_collision: false,
            has_shown_prints: false,
            has_added_floats: false,
        };
        for (core, mut ending) in endings {
            for finding in &mut ending.findings {
                finding.cores.insert(core);
            }
            harvest.findings.absorb(ending.findings);
            harvest.has_added_floats |= ending.has_added_floats;
            harvest.printed.extend(ending.printed);
            if ending.outcome == Outcome::Stopped {
                harvest.outcome = Outcome::Stopped;
                self.workers.remove(&core);
            }
        }
        harvest.findings.absorb(hang.take());
        harvest
    }
}

impl Waiter {
    fn can_run(&self, core: CoreId, switchboard: &Switchboard, memory: &Memory) -> bool {
        match self.wait {
            Wait::Nothing => true,
            Wait::Flag { id, .. } => switchboard.has_grant(core, id),
            Wait::Word { span, condition, .. } => {
                memory.bytes(Space::Gm, span).is_none_or(|word| condition.holds(word))
            }
            Wait::Message { .. } => switchboard.has_letters(core),
            Wait::Change { .. } => self.futile_polls < HOPELESS_POLLS,
        }
    }
}
