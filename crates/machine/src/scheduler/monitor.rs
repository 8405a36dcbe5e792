//! What each core is doing, for those who cannot wait for the launch to end: a watchdog, a signal, a debugger.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use asctwin_model::{CoreId, Finding, LaunchInfo, Site, lock};

use super::Wait;
use crate::Core;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CoreState {
    Running,
    /// Between two turns, and waiting for nothing else.
    Ready,
    Waiting(String),
    NotStarted,
    Ended,
}

/// Is told of what happens between turns, which no observer sees.
pub trait Listener: Sync {
    fn core_changes(&self, core: CoreId, state: CoreState);
    /// The cores are still where they wait.
    fn launch_hangs(&self, findings: &[Finding]);
    /// The last thing in each call of a kernel's, on its core's thread.
    fn call_ends(&self, core: &mut Core);
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Phase {
    NotStarted,
    Running,
    Paused(Wait),
    #[default]
    Ended,
}

/// A cache line of its own, since its core writes `site` on every call.
#[repr(align(128))]
#[derive(Default)]
pub struct CoreStatus {
    listener: Option<(CoreId, &'static dyn Listener)>,
    site: AtomicU32,
    calls: AtomicU64,
    blocks_done: AtomicU32,
    thread: AtomicI32,
    /// The core is to stop where it is, and its phase to stay what it was.
    interrupted: AtomicBool,
    phase: Mutex<Phase>,
}

impl CoreStatus {
    pub fn state(&self) -> CoreState {
        match *lock(&self.phase) {
            Phase::NotStarted => CoreState::NotStarted,
            Phase::Running => CoreState::Running,
            Phase::Paused(Wait::Nothing) => CoreState::Ready,
            Phase::Paused(wait) => CoreState::Waiting(wait.to_string()),
            Phase::Ended => CoreState::Ended,
        }
    }

    /// Its latest call.
    pub fn site(&self) -> Site {
        Site(self.site.load(Relaxed))
    }

    /// How many calls it has made in this launch.
    pub fn calls(&self) -> u64 {
        self.calls.load(Relaxed)
    }

    pub fn blocks_done(&self) -> u32 {
        self.blocks_done.load(Relaxed)
    }

    /// The system's number of its thread, during its turn.
    pub fn running_thread(&self) -> Option<i32> {
        matches!(*lock(&self.phase), Phase::Running).then(|| self.thread.load(Relaxed))
    }

    #[inline]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    #[inline]
    pub(crate) fn set_site(&self, site: Site) {
        self.site.store(site.0, Relaxed);
        self.calls.store(self.calls() + 1, Relaxed);
    }

    pub(crate) fn listener(&self) -> Option<&'static dyn Listener> {
        self.listener.map(|(_, listener)| listener)
    }

    pub(crate) fn end_block(&self) {
        self.blocks_done.fetch_add(1, Relaxed);
    }

    pub(super) fn set_thread(&self, thread: i32) {
        self.thread.store(thread, Relaxed);
    }

    pub(super) fn set_phase(&self, phase: Phase) {
        if !self.is_interrupted() {
            *lock(&self.phase) = phase;
            self.listener.inspect(|&(core, listener)| listener.core_changes(core, self.state()));
        }
    }
}

#[derive(Default)]
pub struct Monitor {
    listener: OnceLock<&'static dyn Listener>,
    cores: Mutex<BTreeMap<CoreId, Arc<CoreStatus>>>,
    launch: Mutex<Option<Arc<LaunchInfo>>>,
    launches: AtomicU64,
    interrupted: AtomicBool,
}

impl Monitor {
    /// Every core that has ever had work.
    pub fn cores(&self) -> BTreeMap<CoreId, Arc<CoreStatus>> {
        lock(&self.cores).clone()
    }

    /// The launch that runs, or that was interrupted.
    pub fn running_launch(&self) -> Option<Arc<LaunchInfo>> {
        lock(&self.launch).clone()
    }

    /// How many launches have begun.
    pub fn launches(&self) -> u64 {
        self.launches.load(Relaxed)
    }

    /// Makes each core stop at the end of its present call, until `resume`. Its status goes on saying where that was.
    pub fn interrupt(&self) {
        let (_launch, cores) = (lock(&self.launch), lock(&self.cores));
        self.interrupted.store(true, Relaxed);
        cores.values().for_each(|status| status.interrupted.store(true, Relaxed));
    }

    /// Once the interrupted launch has returned, lets the next one run.
    pub fn resume(&self) {
        let (mut launch, cores) = (lock(&self.launch), lock(&self.cores));
        *launch = None;
        self.interrupted.store(false, Relaxed);
        for status in cores.values() {
            status.interrupted.store(false, Relaxed);
            status.set_phase(Phase::Ended);
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    /// It hears only of cores that have had no work yet, so set it before the first launch.
    pub fn set_listener(&self, listener: &'static dyn Listener) {
        self.listener.get_or_init(|| listener);
    }

    pub(super) fn launch_hangs(&self, findings: &[Finding]) {
        self.listener.get().inspect(|listener| listener.launch_hangs(findings));
    }

    pub(super) fn status(&self, core: CoreId) -> Arc<CoreStatus> {
        let listener = self.listener.get().map(|&listener| (core, listener));
        let new =
            || Arc::new(CoreStatus { listener, interrupted: self.is_interrupted().into(), ..CoreStatus::default() });
        lock(&self.cores).entry(core).or_insert_with(new).clone()
    }

    pub(crate) fn has_listener(&self) -> bool {
        self.listener.get().is_some()
    }

    pub(crate) fn count_launch(&self) {
        self.launches.fetch_add(1, Relaxed);
    }

    pub(super) fn begin_launch(&self, launch: &Arc<LaunchInfo>) {
        for status in launch.cores.iter().map(|&core| self.status(core)) {
            status.set_phase(Phase::NotStarted);
            status.calls.store(0, Relaxed);
            status.blocks_done.store(0, Relaxed);
        }
        *lock(&self.launch) = Some(launch.clone());
    }

    pub(super) fn end_launch(&self) {
        lock(&self.launch).take_if(|_| !self.is_interrupted());
    }
}
