//! The timeline as the machine sees it: an observer that gives each core a recorder, and a clock that replays between rounds.

use std::sync::{Arc, Mutex};

use asctwin_arch::Cycles;
use asctwin_model::{Clock, Context, CoreId, CoreObserver, HostEvent, LaunchInfo, Observer, Outcome, Span, lock};

use crate::op::{Op, OpKind};
use crate::record::{Mailbox, Recorder};
use crate::replay::{L2, Replay};
use crate::{KernelTotal, Measured, MeasuredCore, Spent, StretchId};

/// A core with this many ops still to replay sits out a round.
const BACKLOG: usize = 2048;
/// How many ops of a launch are kept for trying changes.
const SAMPLE: usize = 1 << 17;
/// However many kernels a program has, this many launches are kept in detail.
const MOST_MEASURED: usize = 64;

/// Which launches are kept in detail. All count towards their kernel's total.
#[derive(Clone, Debug)]
pub struct Selection {
    /// Part of the kernel's name.
    pub kernel: Option<String>,
    /// Of each kernel: how many launches to pass over, and how many to keep after those.
    pub skip: u64,
    pub count: u64,
    /// How many ops of a launch the trace holds.
    pub trace_limit: usize,
}

/// A clone shares the original's state.
#[derive(Clone, Default)]
pub struct Timeline(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_on: bool,
    selection: Option<Selection>,
    /// The time of all finished launches.
    elapsed: Cycles,
    elapsed_us: f64,
    l2: Option<L2>,
    running: Option<Running>,
    totals: Vec<KernelTotal>,
    measured: Vec<Measured>,
}

struct Running {
    launch: LaunchInfo,
    /// Given if the launch is kept in detail.
    ordinal: Option<u64>,
    traced: usize,
    replay: Replay,
    mailboxes: Vec<Arc<Mutex<Mailbox>>>,
    samples: Vec<Vec<Op>>,
}

impl Timeline {
    /// Times every launch from now on. Until then the timeline costs nothing.
    pub fn turn_on(&self) {
        lock(&self.0).is_on = true;
    }

    pub fn keep(&self, selection: Selection) {
        self.turn_on();
        lock(&self.0).selection = Some(selection);
    }

    /// The time of all launches so far, one after another.
    pub fn elapsed_us(&self) -> f64 {
        lock(&self.0).elapsed_us
    }

    pub fn take_results(&self) -> (Vec<KernelTotal>, Vec<Measured>) {
        let mut state = lock(&self.0);
        (std::mem::take(&mut state.totals), std::mem::take(&mut state.measured))
    }
}

impl State {
    fn total_of(&mut self, kernel: &str) -> &mut KernelTotal {
        let index = self.totals.iter().position(|total| total.kernel == kernel).unwrap_or_else(|| {
            self.totals.push(KernelTotal { kernel: kernel.to_owned(), launches: 0, cycles: 0.0 });
            self.totals.len() - 1
        });
        &mut self.totals[index]
    }
}

impl Running {
    fn collect_ops(&mut self) {
        let sampled = if self.ordinal.is_some() { SAMPLE / self.mailboxes.len() } else { 0 };
        for ((mailbox, core), sample) in self.mailboxes.iter().zip(&mut self.replay.cores).zip(&mut self.samples) {
            let ops = &mut lock(mailbox).ops;
            sample.extend(ops.iter().take(sampled - sample.len()));
            core.pending.extend(ops.drain(..));
        }
    }

    fn into_measured(self, ordinal: u64, outcome: Outcome, task: Cycles) -> (Measured, L2) {
        let Replay { costs, cores, memory, .. } = self.replay;
        let parts = self.launch.cores.iter().zip(cores).zip(self.mailboxes.iter().zip(self.samples));
        let cores = parts.map(|((&id, core), (mailbox, sample))| {
            let Mailbox { sources, footprints, .. } = std::mem::take(&mut *lock(mailbox));
            let spent = core.by_source.iter().copied().chain(std::iter::repeat(Spent::default()));
            let sources = sources.into_iter().zip(spent).map(|(source, spent)| {
                let busy = spent.busy + source.facts.scalar_cycles;
                (source, Spent { busy, ..spent })
            });
            MeasuredCore {
                id,
                start: core.start,
                end: core.end(),
                ops: core.ops,
                pipes: core.by_pipe,
                queue_full: core.queue_full,
                traffic: core.traffic,
                sources: sources.collect(),
                is_trimmed: core.ops > self.traced as u64,
                trace: core.trace,
                footprints,
                sample,
            }
        });
        let (cores, memory_busy, l2_busy) = (cores.collect(), memory.memory_busy, memory.l2_busy);
        (Measured { launch: self.launch, ordinal, outcome, costs, task, memory_busy, l2_busy, cores }, memory.l2)
    }
}

impl Observer for Timeline {
    fn host(&mut self, event: &HostEvent, _: &mut Context) {
        let span = match *event {
            HostEvent::Wrote(span) => span,
            HostEvent::Copied { from, to } => Span::at(to, from.len()),
            _ => return,
        };
        if let Some(l2) = &mut lock(&self.0).l2 {
            l2.forget(span);
        }
    }

    fn launch_begins(&mut self, launch: &LaunchInfo) {
        let state = &mut *lock(&self.0);
        if !state.is_on {
            return;
        }
        let total = state.total_of(&launch.kernel);
        total.launches += 1;
        let ordinal = total.launches;
        let selection = state.selection.as_ref().filter(|selection| {
            selection.kernel.as_ref().is_none_or(|part| launch.kernel.contains(part))
                && (1..=selection.count).contains(&ordinal.saturating_sub(selection.skip))
                && state.measured.len() < MOST_MEASURED
        });
        let cores = launch.cores.len();
        let traced =
            selection.map_or(0, |selection| (selection.trace_limit / cores).clamp(1, StretchId::MOST_PER_CORE));
        let costs = launch.chip.costs();
        let l2 = state.l2.take().unwrap_or_else(|| L2::new(launch.chip.l2_bytes));
        state.running = Some(Running {
            launch: launch.clone(),
            ordinal: selection.map(|_| ordinal),
            traced,
            replay: Replay::new(costs, &launch.cores, l2, traced),
            mailboxes: (0..cores).map(|_| Arc::default()).collect(),
            samples: vec![Vec::new(); cores],
        });
    }

    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let state = lock(&self.0);
        let running = state.running.as_ref()?;
        let mailbox = running.mailboxes[launch.cores.binary_search(&core).ok()?].clone();
        Some(Box::new(Recorder::new(launch, core, running.traced, mailbox)))
    }

    fn launch_ends(&mut self, outcome: Outcome, _: &mut Context) {
        let state = &mut *lock(&self.0);
        let Some(mut running) = state.running.take() else { return };
        running.collect_ops();
        let task = running.replay.finish();
        state.elapsed += task;
        state.elapsed_us += running.replay.costs.microseconds(task);
        state.total_of(&running.launch.kernel).cycles += task;
        state.l2 = Some(match running.ordinal {
            Some(ordinal) => {
                let (measured, l2) = running.into_measured(ordinal, outcome, task);
                state.measured.push(measured);
                l2
            }
            None => running.replay.memory.l2,
        });
    }
}

impl Clock for Timeline {
    fn is_running(&self) -> bool {
        lock(&self.0).running.is_some()
    }

    fn advance(&self, ready: &mut Vec<CoreId>) {
        let state = &mut *lock(&self.0);
        let Some(running) = &mut state.running else { return };
        running.collect_ops();
        let Running { launch, replay, mailboxes, .. } = running;
        replay.run(&launch.cores.iter().map(|core| ready.contains(core)).collect::<Vec<_>>());
        for (core, mailbox) in replay.cores.iter_mut().zip(mailboxes) {
            if let Some(time) = core.clock.take() {
                lock(mailbox).ticks = replay.costs.system_ticks(state.elapsed + time);
            }
        }
        let can_go_on = |core: &CoreId| {
            let pending = launch.cores.binary_search(core).map(|number| &replay.cores[number].pending);
            pending.is_ok_and(|ops| ops.len() < BACKLOG && !matches!(ops.back(), Some(Op { kind: OpKind::Clock, .. })))
        };
        // The replay stops at a core that has run out of ops, so one can always go on; this only guards against a hang.
        if ready.iter().any(can_go_on) {
            ready.retain(can_go_on);
        }
    }

    fn ticks(&self, core: CoreId) -> u64 {
        let state = lock(&self.0);
        let ticks =
            |running: &Running| Some(lock(&running.mailboxes[running.launch.cores.binary_search(&core).ok()?]).ticks);
        state.running.as_ref().and_then(ticks).unwrap_or(0)
    }
}
