//! The runs of one launch. Observers see only the first, which is in program order, so that their verdict does not depend
//! on the schedule.
//!
//! The numbers may have to come from another: under a hostile schedule, or where cores that ran side by side have
//! collided. Then the first is undone, and the launch runs again one core at a time.

use std::io;
use std::sync::Arc;

use asctwin_arch::CoreKind;
use asctwin_model::{Context, CoreId, Finding, Findings, Outcome, Span};

use super::{Plan, hostile};
use crate::memory::Journal;
use crate::scheduler::{Assignment, EarlyPrints, Harvest, Pass, Policy, Rounds};
use crate::{Device, LaunchResult};

/// A run that no observer sees.
pub(super) enum Run {
    /// From the state that the first run started with.
    InOrder,
    /// Likewise. The journal holds what the first run left.
    Hostile(Arc<Journal>, Policy),
    /// From the present state.
    Rehearsal(Arc<Journal>),
}

impl Device {
    pub(super) fn run(&mut self, plan: &Plan) -> io::Result<LaunchResult> {
        let (mut first, journal) = self.run_watched(plan)?;
        let known = first.findings.take();
        self.take_findings(plan, known.iter().cloned());
        let is_unwanted = first.has_collision || self.policy.is_some() && first.outcome == Outcome::Finished;
        let Some(journal) = journal.filter(|_| is_unwanted && !self.scheduler.monitor.is_interrupted()) else {
            return Ok(LaunchResult { outcome: first.outcome, printed: first.printed });
        };
        journal.undo(&mut self.memory());
        let run = self.policy.as_mut().map_or(Run::InOrder, |policy| Run::Hostile(journal.clone(), policy.fork()));
        let early_prints = if first.has_shown_prints { EarlyPrints::Dropped } else { EarlyPrints::Shown };
        let mut again = self.run_unwatched(plan, run, early_prints)?;

        // What it finds repeats the first run, or follows from a race that is reported. But a stop needs its reason.
        let mut found = Vec::new();
        if again.outcome == Outcome::Stopped {
            let is_new =
                |finding: &Finding| known.iter().all(|old| (old.code, old.site) != (finding.code, finding.site));
            found.extend(again.findings.take().into_iter().filter(is_new));
        }
        if self.policy.is_some() {
            hostile::blame_schedule(&mut found, self.options.schedule);
            if again.outcome == Outcome::Finished && !again.has_added_floats {
                found.extend(hostile::report_changes(journal.changes(&self.memory()), plan));
            }
        }
        self.take_findings(plan, found);
        let printed = if first.has_shown_prints { first.printed } else { again.printed };
        Ok(LaunchResult { outcome: again.outcome, printed })
    }

    /// Gives a journal too, if the run can be undone.
    fn run_watched(&mut self, plan: &Plan) -> io::Result<(Harvest, Option<Arc<Journal>>)> {
        let (info, site, is_hostile) = (&plan.info, plan.info.site, self.policy.is_some());
        self.scheduler.prepare(info)?;
        self.observers.iter_mut().for_each(|observer| observer.launch_begins(info));
        let clock = self.clock.clone().filter(|clock| clock.is_running());
        // A hostile run is compared with this one, which therefore must not depend on the host's threads.
        let jobs = if is_hostile || self.serial_kernels.contains(&info.kernel) { 1 } else { self.options.jobs };
        // The clock's turns are not those of a second run, so with it even one job has to give way to that. A debugger
        // would stop in both.
        let has_own_order = jobs > 1 || clock.is_some() && !self.scheduler.monitor.has_listener();
        let finds_collisions = !is_hostile && has_own_order && info.cores.len() > 1;
        let journal = (finds_collisions || is_hostile).then(|| Journal::new(&self.memory(), &self.spare_pages));
        let journal = journal.map(|journal| Arc::new(if is_hostile { journal } else { journal.bounded() }));
        let assign = |&core: &CoreId| Assignment {
            observers: self.observers.iter_mut().filter_map(|observer| observer.watch_core(info, core)).collect(),
            ..self.assignment(plan, core, journal.clone(), Pass::First { clock: clock.clone(), finds_collisions })
        };
        let assignments = info.cores.iter().map(assign).collect();

        let early_prints = if is_hostile { EarlyPrints::Held } else { EarlyPrints::Shown };
        let rounds = Rounds { jobs, policy: None, early_prints };
        let (mut memory, mut between_cores) = (self.memory(), Findings::default());
        let mut harvest = self.scheduler.run(info, &plan.body, assignments, rounds, &mut memory, |memory, ready| {
            let mut cx = Context { site, memory, findings: &mut between_cores };
            self.observers.iter_mut().for_each(|observer| observer.round_ends(&mut cx));
            clock.iter().for_each(|clock| clock.advance(ready));
        });
        let mut cx = Context { site, memory: &memory, findings: &mut between_cores };
        self.observers.iter_mut().for_each(|observer| observer.launch_ends(harvest.outcome, &mut cx));
        harvest.findings.absorb(between_cores.take());
        let journal = journal.filter(|journal| journal.is_whole());
        if journal.is_none() && harvest.has_collision {
            self.serial_kernels.insert(info.kernel.clone());
        }
        Ok((harvest, journal))
    }

    pub(super) fn run_unwatched(&mut self, plan: &Plan, run: Run, early_prints: EarlyPrints) -> io::Result<Harvest> {
        let (journal, mut policy, goes_back) = match run {
            Run::InOrder => (None, None, true),
            Run::Hostile(journal, policy) => (Some(journal), Some(policy), true),
            Run::Rehearsal(journal) => (Some(journal), None, false),
        };
        self.scheduler.renew_threads(&plan.info.cores)?;
        self.scheduler.prepare(&plan.info)?;
        let assign = |&core: &CoreId| {
            let pass = match goes_back {
                true => Pass::Again { policy: policy.as_mut().map(Policy::fork) },
                false => Pass::First { clock: None, finds_collisions: false },
            };
            self.assignment(plan, core, journal.clone(), pass)
        };
        let assignments = plan.info.cores.iter().map(assign).collect();
        let (rounds, mut memory) = (Rounds { jobs: 1, policy, early_prints }, self.memory());
        Ok(self.scheduler.run(&plan.info, &plan.body, assignments, rounds, &mut memory, |_, _| ()))
    }

    /// With no observers.
    fn assignment(&self, plan: &Plan, core: CoreId, journal: Option<Arc<Journal>>, pass: Pass) -> Assignment {
        let (relay, bytes) = (plan.relay.filter(|_| core.kind == CoreKind::Vector), self.relay_bytes());
        Assignment {
            launch: plan.info.clone(),
            global: self.global.clone(),
            observers: Vec::new(),
            relay: relay.map_or(Span::default(), |start| Span::at(start + u64::from(core.index) * bytes, bytes)),
            options: self.options,
            journal,
            pass,
        }
    }

    fn take_findings(&mut self, plan: &Plan, found: impl IntoIterator<Item = Finding>) {
        let kernel = || Some(plan.info.kernel.clone());
        self.findings.absorb(found.into_iter().map(|finding| Finding { kernel: kernel(), ..finding }));
    }
}
