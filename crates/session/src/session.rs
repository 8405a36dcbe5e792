//! A session from its making to its findings.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, Weak};
use std::thread;

use anyhow::Context;
use asctwin_files::Kind;
use asctwin_machine::{Device, Monitor, Options};
use asctwin_model::{Chip, Code, Finding, Findings, Site, lock};
use asctwin_settings::Settings;

use crate::printing::Printing;
use crate::states::States;
use crate::{Owner, Records, current, host_site};

/// Something that cannot be done, for a reason that is not the kernel's. The session's findings have it already.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

pub struct Session {
    pub(crate) this: Weak<Self>,
    pub(crate) owner: Arc<dyn Owner>,
    settings: RwLock<Arc<Settings>>,
    chip: &'static Chip,
    pub(crate) states: Mutex<States>,
    pub(crate) device: Mutex<Device>,
    monitor: Arc<Monitor>,
    /// Kept apart from the device, so that a report can be written while a launch holds that.
    findings: Mutex<Findings>,
    records: Records,
    pub(crate) printing: Printing,
    /// In a forked child, a site that is newer than all of its parent's.
    pub(crate) first_own_site: AtomicU32,
}

impl Session {
    /// It fails for settings that cannot be followed, and where the process has no addresses left for a device.
    pub fn new(settings: Settings, owner: Arc<dyn Owner>) -> anyhow::Result<Arc<Self>> {
        let chip = settings.soc.as_deref().map_or(Ok(Chip::default_chip()), Chip::named).map_err(anyhow::Error::msg)?;
        settings.report_files().try_for_each(|path| Kind::Report.check(path))?;
        let mut observers = asctwin_check::observers(&settings, chip);
        let records = Records::new(&settings, &mut observers)?;
        observers.extend(owner.observers());
        let jobs = settings.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
        let options =
            Options { jobs: if owner.is_debugged() { 1 } else { jobs }, exact_estimates: settings.exact_reciprocals };
        let mut device = Device::new(chip, options, observers).context("cannot reserve addresses for the device")?;
        device.show_early_prints(|kernel, kernel_type, printed| current().show(kernel, kernel_type, printed));
        owner.device_opens(&device);
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            owner,
            settings: RwLock::new(Arc::new(settings)),
            chip,
            states: Mutex::default(),
            monitor: device.monitor(),
            device: Mutex::new(device),
            findings: Mutex::default(),
            records,
            printing: Printing::default(),
            first_own_site: AtomicU32::new(0),
        }))
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn chip(&self) -> &'static Chip {
        self.chip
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
        let mut device = lock(&self.device);
        let before = current::serve(self.this.clone());
        let result = work(&mut device, site);
        current::serve(before);
        self.findings().absorb(device.findings.take());
        drop(device);
        self.owner.call_ends(self);
        result
    }

    /// Whether the calling thread is one of the session's cores, or inside `with_device`.
    pub fn is_in_call(&self) -> bool {
        current::served().is_some_and(|served| std::ptr::eq(&*served, self))
    }

    /// Whether every call of the host's has returned, and left its findings.
    pub fn is_device_free(&self) -> bool {
        self.device.try_lock().is_ok()
    }

    /// Everything found by the calls that have returned.
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }

    /// For a thread that may hold them already.
    pub fn try_findings(&self) -> Option<MutexGuard<'_, Findings>> {
        self.findings.try_lock().ok()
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
        if let Ok(mut device) = self.device.try_lock() {
            device.finish();
            // What the parent allocated is the parent's to use and to free.
            let is_own = |finding: &Finding| finding.site.0 >= self.first_own_site.load(Ordering::Relaxed);
            self.findings().absorb(device.findings.take().into_iter().filter(is_own));
        }
    }
}
