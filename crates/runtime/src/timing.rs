//! The timeline of this process. It runs for a profile, and for a program that reads the device's time.

use std::sync::LazyLock;

use asctwin_check::SyncAdviser;
use asctwin_model::Observer;
use asctwin_settings::Settings;
use asctwin_timeline::{Selection, Timeline};

use crate::session;

/// The exports through which a kernel reads the time. The model has to run from the launch's start to answer them.
const CLOCK_READERS: [&str; 2] = ["asctwin_system_cycle", "asctwin_time_stamp"];

pub static TIMELINE: LazyLock<Timeline> = LazyLock::new(Timeline::default);
static ADVISER: LazyLock<SyncAdviser> = LazyLock::new(SyncAdviser::default);

pub fn observers(settings: &Settings) -> Vec<Box<dyn Observer>> {
    let mut observers: Vec<Box<dyn Observer>> = vec![Box::new(TIMELINE.clone())];
    if let Some(profile) = &settings.profile {
        let (skip, count, trace_limit) = (profile.launch_skip, profile.launch_count, profile.trace_limit);
        TIMELINE.keep(Selection { kernel: profile.kernel.clone(), skip, count, trace_limit });
        observers.push(Box::new(ADVISER.clone()));
    } else if asctwin_report::program_imports_any(&CLOCK_READERS) {
        TIMELINE.turn_on();
    }
    observers
}

/// Writes the profile, if one was asked for.
pub fn finish(settings: &Settings) -> anyhow::Result<()> {
    if let Some(profile) = &settings.profile {
        let text = asctwin_profile::publish(&TIMELINE, &ADVISER, session::chip(), profile)?;
        print!("{text}");
    }
    Ok(())
}
