//! The sanitizer: events in, findings out.

mod memory;
mod order;
mod overflow;
mod undefined;
mod words;

use asctwin_arch::Chip;
use asctwin_model::{Check, Code, Observer};
use asctwin_settings::Settings;
pub use memory::{MemoryLog, scalar_api};
pub use order::{SyncAdvice, SyncAdviser, SyncChange};
pub use undefined::{Definedness, Tracker};

/// The checks that `settings` ask for.
pub fn observers(settings: &Settings, chip: &'static Chip) -> Vec<Box<dyn Observer>> {
    let mut observers: Vec<Box<dyn Observer>> = Vec::new();
    if [Check::Memory, Check::Init, Check::Sync, Check::Leak].into_iter().any(|check| settings.runs(check)) {
        observers.push(Box::new(memory::MemoryChecks::new(settings, chip.arch)));
    }
    if settings.runs(Check::Race) || settings.runs(Check::Sync) {
        observers.push(Box::new(order::OrderCheck::default()));
    }
    if settings.partly_unused && settings.reports(Code::GmUnused) {
        observers.push(Box::new(memory::PartlyUnused::default()));
    }
    if settings.runs(Check::Overflow) {
        observers.push(Box::new(overflow::OverflowCheck));
    }
    observers
}
