//! A session from its making to its findings.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, TryLockError, Weak};
use std::thread;

use anyhow::{Context, ensure};
use asctwin_arch::Chip;
use asctwin_files::Kind;
use asctwin_machine::{Device, Monitor, Options};
use asctwin_model::{Code, Finding, Findings, Schedule, Site, lock};
use asctwin_report::{Program, Report};
use asctwin_settings::Settings;

use crate::catching_up::Held;
use crate::printing::Printing;
use crate::registry::current::{self, Serving, current};
use crate::registry::{Enrolment, libraries};
use crate::states::States;
use crate::{Debugger, Owner, Records, host_site};

/// Something that cannot be done, for a reason that is not the kernel's. The session's findings have it already.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

pub struct Session {
    pub(crate) this: Weak<Self>,
    pub(crate) owner: Arc<dyn Owner>,
    pub(crate) debugger: Option<&'static dyn Debugger>,
    settings: RwLock<Arc<Settings>>,
    chip: &'static Chip,
    /// The chip of kernels that were loaded too late to choose the device's, and cannot run on it.
    pub(crate) foreign_chip: Mutex<Option<String>>,
    pub(crate) states: Mutex<States>,
    pub(crate) device: Mutex<Held>,
    monitor: Arc<Monitor>,
    /// Kept apart from the device, so that a report can be written while a launch holds that.
    findings: Mutex<Findings>,
    records: Records,
    pub(crate) printing: Printing,
    /// In a forked child, a site that is newer than all of its parent's.
    pub(crate) first_own_site: AtomicU32,
    /// Last, so that it is dropped after all that holds a site.
    _enrolment: Enrolment,
}

impl Session {
    /// It fails for settings that cannot be followed, and where the process has no addresses left for a device.
    pub fn new(settings: Settings, owner: Arc<dyn Owner>) -> anyhow::Result<Arc<Self>> {
        let soc = settings.soc.clone().or_else(libraries::first_chip);
        let chip = soc.as_deref().map_or(Ok(Chip::default_chip()), Chip::named).map_err(anyhow::Error::msg)?;
        settings.report_files().try_for_each(|path| Kind::Report.check(path))?;
        if settings.schedule != Schedule::Program {
            let is_watched = settings.values.are_followed() || owner.debugger().is_some();
            anyhow::ensure!(
                !is_watched,
                "the debugger, dumps of every result, `--precision` and `--trace-element` follow program order, so they cannot go with \
                 `--schedule hostile`; `DumpTensor` and `printf` in the kernel show its values"
            );
        }
        let mut observers = asctwin_check::observers(&settings, chip);
        let records = Records::new(&settings, &mut observers)?;
        let debugger = owner.debugger();
        observers.extend(owner.observers().into_iter().chain(debugger.map(Debugger::observer)));
        let jobs = settings.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
        let options = Options {
            jobs: if debugger.is_some() { 1 } else { jobs },
            schedule: settings.schedule,
            exact_estimates: settings.exact_reciprocals,
        };
        let mut device = Device::new(chip, options, observers).context("cannot reserve addresses for the device")?;
        device.clock = Some(Arc::new(records.timeline.clone()));
        device.show_early_prints(|kernel, kernel_type, printed| current().show(kernel, kernel_type, printed));

        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            owner,
            debugger,
            foreign_chip: Mutex::default(),
            _enrolment: Enrolment::new(device.address_range()),
            settings: RwLock::new(Arc::new(settings)),
            chip,
            states: Mutex::default(),
            monitor: device.monitor(),
            device: Mutex::new(Held::new(device)),
            findings: Mutex::default(),
            records,
            printing: Printing::default(),
            first_own_site: AtomicU32::new(0),
        }))
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Takes new settings while the device keeps its memory. Those that the device was made from cannot change.
    pub fn configure(&self, settings: Settings) -> anyhow::Result<()> {
        let mut present = self.settings.write().unwrap_or_else(PoisonError::into_inner);
        let Settings { allow, deny_warnings, timeout, poison, print_cores, dump_matrices, .. } = settings.clone();
        let allowed =
            Settings { allow, deny_warnings, timeout, poison, print_cores, dump_matrices, ..(**present).clone() };
        ensure!(
            settings == allowed,
            "without a reset, only `allow`, `deny_warnings`, `timeout`, `poison`, `print_cores` and `dump_matrices` can change"
        );
        *present = Arc::new(settings);
        Ok(())
    }

    /// What takes this session's place when it is reset: a new one with the same owner, which is current if this was.
    pub fn reset(&self, settings: Settings) -> anyhow::Result<Arc<Self>> {
        let successor = Self::new(settings, self.owner.clone())?;
        current::hand_on(&self.this, &successor);
        Ok(successor)
    }

    pub fn chip(&self) -> &'static Chip {
        self.chip
    }

    pub fn is_debugged(&self) -> bool {
        self.debugger.is_some()
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn records(&self) -> &Records {
        &self.records
    }

    /// Runs `work` for a call of the host's, with that call's site. Calls take turns, and must not nest.
    pub fn with_device<R>(&self, work: impl FnOnce(&mut Device, Site) -> R) -> R {
        self.with_device_at(host_site(), work)
    }

    pub fn with_device_at<R>(&self, site: Site, work: impl FnOnce(&mut Device, Site) -> R) -> R {
        let mut held = lock(&self.device);
        held.catch_up(self);
        let serving = Serving::new(self.this.clone());
        let result = work(&mut held.device, site);
        self.debugger.inspect(|debugger| debugger.host_call_ends(held.device.findings.list()));
        self.findings().absorb(held.device.findings.take());
        drop((serving, held));
        self.owner.call_ends(self);
        result
    }

    /// Whether the calling thread is one of the session's cores, or inside `with_device`.
    pub fn is_in_call(&self) -> bool {
        current::served().is_some_and(|served| std::ptr::eq(&*served, self))
    }

    /// Whether every call of the host's has returned, and left its findings.
    pub fn is_device_free(&self) -> bool {
        try_lock(&self.device).is_some()
    }

    /// Everything found by the calls that have returned.
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }

    /// Takes the findings away, at the user's lines. The report needs neither the session nor the user's libraries.
    pub fn take_report(&self) -> Report {
        let findings = self.findings().take();
        Report::new(&findings, &self.settings(), Program::default())
    }

    /// For a thread that may hold them already.
    pub fn try_findings(&self) -> Option<MutexGuard<'_, Findings>> {
        try_lock(&self.findings)
    }

    /// For what cannot go on, for a reason that is not the kernel's. An executable ends here, with status 2. Any other
    /// owner gets an error among the findings, so the caller must give up what it was doing.
    pub fn refuse(&self, reason: impl Display) -> Refusal {
        let reason = reason.to_string();
        self.owner.refuses(&reason);
        self.findings().error(Code::Unsupported, host_site(), || reason.clone());
        Refusal(reason)
    }

    /// Lets the observers have their last word, unless a launch is using the device.
    pub fn finish(&self) {
        if let Some(mut held) = try_lock(&self.device) {
            let device = &mut held.device;
            device.finish();
            // What the parent allocated is the parent's to use and to free.
            let is_own = |finding: &Finding| finding.site.0 >= self.first_own_site.load(Ordering::Relaxed);
            self.findings().absorb(device.findings.take().into_iter().filter(is_own));
        }
    }
}

/// As `lock`, it does not mind an earlier panic.
fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}
