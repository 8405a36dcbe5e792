//! What a session gathers besides findings, where the settings ask for it.

use std::sync::{Arc, Mutex};

use asctwin_check::{MemoryLog, SyncAdviser};
use asctwin_model::{LaunchInfo, Observer, lock};
use asctwin_provenance::Provenance;
use asctwin_settings::Settings;
use asctwin_timeline::{Selection, Timeline};

/// Each shares its contents with an observer of the device's.
pub struct Records {
    /// It runs for a profile, and for a program that reads the device's time.
    pub timeline: Timeline,
    pub adviser: SyncAdviser,
    pub memory_log: MemoryLog,
    pub provenance: Option<Provenance>,
    kernels: KernelList,
}

#[derive(Clone, Default)]
struct KernelList(Arc<Mutex<Vec<LaunchInfo>>>);

impl Observer for KernelList {
    fn launch_begins(&mut self, launch: &LaunchInfo) {
        let mut kernels = lock(&self.0);
        match kernels.iter_mut().find(|known| known.kernel == launch.kernel) {
            Some(known) if known.cores.len() < launch.cores.len() => *known = launch.clone(),
            Some(_) => {}
            None => kernels.push(launch.clone()),
        }
    }
}

impl Records {
    /// Adds the observers that fill them.
    pub(crate) fn new(settings: &Settings, observers: &mut Vec<Box<dyn Observer>>) -> anyhow::Result<Self> {
        let records = Self {
            timeline: Timeline::default(),
            adviser: SyncAdviser::default(),
            memory_log: MemoryLog::default(),
            provenance: settings.values.are_followed().then(|| Provenance::new(settings)).transpose()?,
            kernels: KernelList::default(),
        };
        observers.push(Box::new(records.kernels.clone()));
        if settings.memory_log.is_some() {
            observers.push(Box::new(records.memory_log.clone()));
        }
        observers.extend(records.provenance.iter().flat_map(Provenance::observers));
        observers.push(Box::new(records.timeline.clone()));
        if let Some(profile) = &settings.profile {
            let (skip, count, trace_limit) = (profile.launch_skip, profile.launch_count, profile.trace_limit);
            records.timeline.keep(Selection { kernel: profile.kernel.clone(), skip, count, trace_limit });
            observers.push(Box::new(records.adviser.clone()));
        }
        Ok(records)
    }

    /// For each kernel, its launch on the most cores.
    pub fn kernels(&self) -> Vec<LaunchInfo> {
        lock(&self.kernels.0).clone()
    }
}
