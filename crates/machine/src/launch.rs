//! Launches. Observers always see one in program order, so that their verdict does not depend on the schedule.
//!
//! Its numbers may have to come from another run: under a hostile schedule, or where cores that ran side by side have
//! collided. Then it is undone, and run again one core at a time with nobody watching.

use std::io;
use std::sync::Arc;

use asctwin_arch::{CoreKind, Space};
use asctwin_dump::Record;
use asctwin_model::{Code, Context, CoreId, Finding, Findings, KernelType, LaunchInfo, Outcome, Site, Span};

use crate::memory::{Change, Journal, POISON};
use crate::scheduler::{Assignment, Body, Harvest, Pass, Policy, Rounds};
use crate::{CoreFacts, Device};

const MOST_ALLOCATIONS_NAMED: usize = 3;

#[derive(Clone)]
pub struct Launch {
    pub kernel: String,
    pub kernel_type: KernelType,
    pub blocks: u32,
    pub auto_sync: bool,
    pub deterministic: bool,
    pub site: Site,
    /// Runs one block, on its core's thread, where `with_core` reaches that core.
    pub body: Arc<dyn Fn(CoreKind) + Send + Sync>,
}

/// What one block printed on one core.
#[derive(Debug)]
pub struct Printed {
    pub core: CoreId,
    pub facts: CoreFacts,
    pub records: Vec<Record>,
}

pub struct LaunchResult {
    pub outcome: Outcome,
    /// In core order, and for each core in block order.
    pub printed: Vec<Printed>,
}

/// What every run of one launch shares.
pub(crate) struct Plan {
    info: Arc<LaunchInfo>,
    body: Body,
    relay: Option<u64>,
}

impl Device {
    /// Runs a kernel to its end. It fails only if the host has no threads or memory for the cores.
    pub fn launch(&mut self, launch: Launch) -> io::Result<LaunchResult> {
        self.with_plan(launch, |device, plan| {
            let may_collide = device.options.jobs > 1 && plan.info.cores.len() > 1;
            let journal = (may_collide || device.policy.is_some()).then(|| Arc::new(Journal::new(&device.memory())));
            let mut first = device.run_watched(plan, journal.clone())?;
            device.take_findings(plan, &mut first);
            let is_unwanted = first.outcome == Outcome::Finished && (first.has_collision || device.policy.is_some());
            let Some(journal) = journal.filter(|_| is_unwanted) else {
                return Ok(LaunchResult { outcome: first.outcome, printed: first.printed });
            };
            journal.undo(&mut device.memory());
            let hostile = device.policy.is_some().then_some(journal);
            let mut again = device.run_unwatched(plan, hostile.clone(), !first.has_shown_prints)?;
            // Its findings repeat the first run's, or follow from a race that is reported. But a stop needs its reason.
            if again.outcome == Outcome::Finished {
                again.findings = Findings::default();
                let compared = hostile.filter(|_| !again.has_added_floats);
                let changes = compared.map_or_else(Vec::new, |journal| journal.changes(&device.memory()));
                report_changes(changes, plan, &mut again.findings);
            }
            device.take_findings(plan, &mut again);
            let printed = if first.has_shown_prints { first.printed } else { again.printed };
            Ok(LaunchResult { outcome: again.outcome, printed })
        })
    }

    pub(crate) fn with_plan<R>(&mut self, launch: Launch, work: impl FnOnce(&mut Self, &Plan) -> R) -> R {
        let Launch { kernel, kernel_type, blocks, auto_sync, deterministic, site, body } = launch;
        let cores = self.cores_for(kernel_type, blocks);
        let info = Arc::new(LaunchInfo {
            kernel,
            kernel_type,
            blocks,
            auto_sync,
            deterministic,
            chip: self.chip,
            cores,
            site,
        });
        let plan = Plan { relay: self.allocate_relay(&info), info, body };
        let result = work(self, &plan);
        if let Some(relay) = plan.relay {
            self.free(relay, site).ok();
        }
        result
    }

    fn run_watched(&mut self, plan: &Plan, journal: Option<Arc<Journal>>) -> io::Result<Harvest> {
        let (info, site) = (&plan.info, plan.info.site);
        self.scheduler.prepare(info)?;
        self.observers.iter_mut().for_each(|observer| observer.launch_begins(info));
        let clock = self.clock.clone().filter(|clock| clock.is_running());
        let assign = |&core: &CoreId| Assignment {
            observers: self.observers.iter_mut().filter_map(|observer| observer.watch_core(info, core)).collect(),
            ..self.assignment(plan, core, journal.clone(), Pass::First { clock: clock.clone() })
        };
        let assignments = info.cores.iter().map(assign).collect();

        let rounds = Rounds { jobs: self.options.jobs, policy: None, shows_prints: self.policy.is_none() };
        let (mut memory, mut between_cores) = (self.memory(), Findings::default());
        let mut harvest = self.scheduler.run(info, &plan.body, assignments, rounds, &mut memory, |memory, ready| {
            let mut cx = Context { site, memory, findings: &mut between_cores };
            self.observers.iter_mut().for_each(|observer| observer.round_ends(&mut cx));
            clock.iter().for_each(|clock| clock.advance(ready));
        });
        let mut cx = Context { site, memory: &memory, findings: &mut between_cores };
        self.observers.iter_mut().for_each(|observer| observer.launch_ends(harvest.outcome, &mut cx));
        harvest.findings.absorb(between_cores.take());
        Ok(harvest)
    }

    /// One core at a time. Given a journal, it is under the hostile schedule.
    pub(crate) fn run_unwatched(
        &mut self,
        plan: &Plan,
        hostile: Option<Arc<Journal>>,
        shows_prints: bool,
    ) -> io::Result<Harvest> {
        self.scheduler.prepare(&plan.info)?;
        let mut policy = hostile.as_ref().and(self.policy.as_mut()).map(Policy::fork);
        let assign = |&core: &CoreId| {
            self.assignment(plan, core, hostile.clone(), Pass::Again { policy: policy.as_mut().map(Policy::fork) })
        };
        let assignments = plan.info.cores.iter().map(assign).collect();
        let (rounds, mut memory) = (Rounds { jobs: 1, policy, shows_prints }, self.memory());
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

    fn take_findings(&mut self, plan: &Plan, harvest: &mut Harvest) {
        let found = harvest.findings.take().into_iter();
        self.findings.absorb(found.map(|finding| Finding { kernel: Some(plan.info.kernel.clone()), ..finding }));
    }

    /// In a mixed kernel, software passes what is in UB through global memory. On the device that is system workspace.
    fn allocate_relay(&mut self, launch: &LaunchInfo) -> Option<u64> {
        let vectors = launch.cores.iter().filter(|core| core.kind == CoreKind::Vector).count();
        let is_mixed = (1..launch.cores.len()).contains(&vectors);
        is_mixed.then(|| self.allocate(vectors as u64 * self.relay_bytes(), POISON, Site::UNKNOWN))?
    }

    fn relay_bytes(&self) -> u64 {
        2 * self.chip.size_of(Space::Ub)
    }

    fn cores_for(&self, kernel_type: KernelType, blocks: u32) -> Vec<CoreId> {
        const KINDS: [CoreKind; 2] = [CoreKind::Cube, CoreKind::Vector];
        let room =
            KINDS.into_iter().filter_map(|kind| self.chip.cores(kind).checked_div(kernel_type.cores_per_block(kind)));
        let at_once = room.fold(blocks, u32::min);
        let of_kind = |kind| {
            (0..at_once * kernel_type.cores_per_block(kind)).map(move |index| CoreId { kind, index: index as u16 })
        };
        KINDS.into_iter().flat_map(of_kind).collect()
    }
}

/// What the relay holds is no result.
fn report_changes(mut changes: Vec<Change>, plan: &Plan, findings: &mut Findings) {
    changes.retain(|change| Some(change.allocation.span.start) != plan.relay);
    let (kernel, bytes) = (&plan.info.kernel, changes.iter().map(|change| change.bytes).sum::<usize>());
    let unit = if bytes == 1 { "byte" } else { "bytes" };
    let message = || format!("the hostile schedule changes {bytes} {unit} of what `{kernel}` leaves in global memory");
    if let Some(finding) =
        (bytes > 0).then(|| findings.report(Code::ScheduleDependent, plan.info.site, message)).flatten()
    {
        for Change { allocation, first, bytes } in changes.into_iter().take(MOST_ALLOCATIONS_NAMED) {
            let label = format!("{bytes} in this allocation, from byte {}", first - allocation.span.start);
            finding.related(allocation.allocated_at, label);
        }
        finding.help("a device can give either result; the report's races say which order is missing");
    }
}
