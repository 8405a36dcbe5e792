//! Which of a kernel's own barriers and flags can go, or be narrowed, for this input.
//!
//! Each is taken out in turn, the costliest kind first, and the traces are replayed with every change accepted so far.
//! A change stands if each access still follows all that it conflicts with. So the changes hold together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use asctwin_arch::{CoreKind, Pipe};
use asctwin_model::{
    Context, CoreId, CoreObserver, Findings, Flag, Instruction, LaunchInfo, Observer, Outcome, ScalarAccess, Site,
    SyncEvent, lock,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Launch;
use super::clock::{Clock, Pipeline};
use super::pipes::has_event;
use super::trace::{Action, Step, Trace, Traces};
use super::watcher::CoreWatcher;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncChange {
    Remove,
    /// `PipeBarrier<PIPE_ALL>` can become a barrier on this pipe.
    Barrier(Pipe),
    /// `PipeBarrier<PIPE_ALL>` can become a set of this flag and its wait.
    Flag(Flag),
}

/// One change, to be made on all of `lines`: a barrier, or the sets and waits that pair with each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyncAdvice<Line> {
    pub change: SyncChange,
    pub is_barrier: bool,
    pub lines: Vec<Line>,
    /// The call stacks under which those lines ran.
    pub sites: Vec<Site>,
}

/// Watches a run, and raises no findings. A clone shares what the original has seen.
#[derive(Clone, Default)]
pub struct SyncAdviser {
    traces: Arc<Mutex<Traces>>,
    launch: Arc<Launch>,
}

impl Observer for SyncAdviser {
    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let mut watcher = CoreWatcher::new(launch, core, self.launch.clone());
        watcher.trace = Some(Box::new(Trace::new(core.kind, self.traces.clone())));
        Some(Box::new(Quiet { watcher, findings: Findings::default() }))
    }

    fn launch_ends(&mut self, _: Outcome, _: &mut Context) {
        self.launch = Arc::default();
    }
}

/// Keeps a watcher's findings out of the report.
struct Quiet {
    watcher: CoreWatcher,
    findings: Findings,
}

impl Quiet {
    fn tell(&mut self, cx: &Context, event: impl FnOnce(&mut CoreWatcher, &mut Context)) {
        event(&mut self.watcher, &mut Context { site: cx.site, memory: cx.memory, findings: &mut self.findings });
    }

    fn is_listening(&self) -> bool {
        self.watcher.trace.as_ref().is_some_and(|trace| !trace.is_given_up())
    }
}

impl CoreObserver for Quiet {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        if self.is_listening() {
            self.tell(cx, |watcher, cx| watcher.instruction(instruction, fits, cx));
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        if self.is_listening() {
            self.tell(cx, |watcher, cx| watcher.scalar(access, fits, cx));
        }
    }

    fn gathers_up_to(&mut self, ahead: &ScalarAccess, site: Site) -> u64 {
        if self.is_listening() { self.watcher.gathers_up_to(ahead, site) } else { ahead.span.end }
    }

    fn sync(&mut self, event: &SyncEvent, cx: &mut Context) {
        self.tell(cx, |watcher, cx| watcher.sync(event, cx));
    }

    fn block_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        self.tell(cx, |watcher, cx| watcher.block_ends(outcome, cx));
    }
}

type Changes = FxHashMap<Site, SyncChange>;

impl SyncAdviser {
    /// Whether some core was stopped or ran too long, so that its synchronisations were left unjudged.
    pub fn is_partial(&self) -> bool {
        lock(&self.traces).any_given_up
    }

    /// The changes that can all be made together. `line_of` names the source line that an edit for a site would change.
    pub fn advice<Line: Ord + Clone>(&self, mut line_of: impl FnMut(Site) -> Line) -> Vec<SyncAdvice<Line>> {
        let traces = lock(&self.traces);
        let mut pinned = traces.pinned.clone();
        let mut changes = Changes::default();
        let (sound, racy): (Vec<_>, Vec<_>) = traces.whole.iter().partition(|(_, steps)| holds(steps, &changes));
        pinned.extend(racy.into_iter().flat_map(|(_, steps)| steps).filter_map(|step| step.site));

        let mut groups = Groups::default();
        sound.iter().for_each(|(core, steps)| groups.add(*core, steps, &mut pinned));
        let mut advice = Vec::new();
        for group in groups.by_line(&pinned, &mut line_of) {
            let stands = |&change: &SyncChange| {
                changes.extend(group.sites.iter().map(|&site| (site, change)));
                sound.iter().all(|(_, steps)| holds(steps, &changes))
            };
            match group.candidates().into_iter().find(stands) {
                Some(change) => {
                    let is_barrier = !group.kinds.contains(&Kind::Flag);
                    advice.push(SyncAdvice {
                        change,
                        is_barrier,
                        lines: group.lines.into_iter().collect(),
                        sites: group.sites,
                    })
                }
                None => changes.retain(|site, _| !group.sites.contains(site)),
            }
        }
        advice
    }
}

/// Whether every need of a trace is met under `changes`.
fn holds(steps: &[Step], changes: &Changes) -> bool {
    let mut pipeline = Pipeline::default();
    for step in steps {
        let action = match step.site.and_then(|site| changes.get(&site)) {
            None => step.action,
            Some(SyncChange::Remove) => continue,
            Some(&SyncChange::Barrier(pipe)) => Action::Handoff { from: pipe, to: pipe },
            Some(&SyncChange::Flag(flag)) if pipeline.is_set(flag) => return false,
            Some(&SyncChange::Flag(Flag { from, to, .. })) => Action::Handoff { from, to },
        };
        pipeline.now = step.tick;
        match action {
            Action::Set(flag) => pipeline.set(flag),
            Action::Wait(flag) => pipeline.wait(flag),
            Action::Handoff { from, to } => pipeline.handoff(from, to),
            Action::BarrierAll => pipeline.drain_all(),
            Action::Learn { from, to } => {
                let mut clock = Clock::default();
                clock[from] = step.tick;
                pipeline.learn(to, &clock);
            }
            Action::Need { from, to } if pipeline.known(to)[from] < step.tick => return false,
            Action::Need { .. } => {}
        }
    }
    true
}

/// From the costliest to the cheapest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    BarrierAll,
    Flag,
    Barrier,
}

/// Synchronisations that can only be changed together.
struct Group<Line> {
    kinds: BTreeSet<Kind>,
    lines: BTreeSet<Line>,
    sites: Vec<Site>,
    cores: BTreeSet<CoreKind>,
}

impl<Line> Group<Line> {
    /// From the lightest to the heaviest: a wait by the scalar unit holds back every pipe.
    fn candidates(&self) -> Vec<SyncChange> {
        let mut candidates = vec![SyncChange::Remove];
        if self.kinds.iter().all(|&kind| kind == Kind::BarrierAll) {
            let exists = |from, to| self.cores.iter().all(|&core| has_event(core, from, to));
            let pipes = || Pipe::ALL.into_iter().rev();
            candidates.extend(pipes().filter(|&pipe| pipe != Pipe::S).map(SyncChange::Barrier));
            for (from, to) in
                pipes().flat_map(|to| pipes().map(move |from| (from, to))).filter(|&(from, to)| exists(from, to))
            {
                candidates.extend((0..Flag::UNRESERVED_IDS).map(|id| SyncChange::Flag(Flag { from, to, id })));
            }
        }
        candidates
    }
}

#[derive(Default)]
struct Groups {
    sites: BTreeMap<Site, (BTreeSet<Kind>, BTreeSet<CoreKind>)>,
    pairs: BTreeSet<(Site, Site)>,
}

impl Groups {
    /// Pins the sets and waits whose other half the kernel did not write.
    fn add(&mut self, core: CoreKind, steps: &[Step], pinned: &mut FxHashSet<Site>) {
        let mut set_at = FxHashMap::default();
        for step in steps {
            let kind = match step.action {
                Action::Set(flag) => {
                    pinned.extend(
                        set_at.insert(flag, step.site).into_iter().flat_map(|first| [first, step.site]).flatten(),
                    );
                    Kind::Flag
                }
                Action::Wait(flag) => {
                    match (set_at.remove(&flag).flatten(), step.site) {
                        (Some(set), Some(wait)) => drop(self.pairs.insert((set, wait))),
                        (set, wait) => pinned.extend(set.or(wait)),
                    }
                    Kind::Flag
                }
                Action::BarrierAll => Kind::BarrierAll,
                _ => Kind::Barrier,
            };
            if let Some(site) = step.site {
                let (kinds, cores) = self.sites.entry(site).or_default();
                kinds.insert(kind);
                cores.insert(core);
            }
        }
        pinned.extend(set_at.into_values().flatten());
    }

    fn by_line<Line: Ord + Clone>(
        self,
        pinned: &FxHashSet<Site>,
        mut line_of: impl FnMut(Site) -> Line,
    ) -> Vec<Group<Line>> {
        let pinned: BTreeSet<Line> = pinned.iter().map(|&site| line_of(site)).collect();
        let mut groups: Vec<Group<Line>> = Vec::new();
        for (site, (kinds, cores)) in self.sites {
            let mut group = Group { kinds, lines: [line_of(site)].into(), sites: vec![site], cores };
            let paired = |other: &Site| self.pairs.contains(&(site, *other)) || self.pairs.contains(&(*other, site));
            let line = group.lines.clone();
            for joined in
                groups.extract_if(.., |other| !other.lines.is_disjoint(&line) || other.sites.iter().any(paired))
            {
                group.kinds.extend(joined.kinds);
                group.lines.extend(joined.lines);
                group.sites.extend(joined.sites);
                group.cores.extend(joined.cores);
            }
            groups.push(group);
        }
        groups.retain(|group| group.lines.is_disjoint(&pinned));
        groups.sort_by(|a, b| (a.kinds.first(), &a.lines).cmp(&(b.kinds.first(), &b.lines)));
        groups
    }
}
