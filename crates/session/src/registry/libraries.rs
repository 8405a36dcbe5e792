//! The user's code in this process: the program, and each library of kernels that it loads and may unload again.
//!
//! Loading one needs no session, and makes none. Each session catches up with the changes at its next call.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use asctwin_machine::ApiName;
use asctwin_model::{Span, lock};

/// What a session needs to know.
#[derive(Clone, Default)]
pub(crate) struct Loaded {
    /// The addresses of each module that has kernels, and the chip that it was compiled for.
    pub modules: Vec<(Range<usize>, String)>,
    /// The `__gm__` variables, each with whether it is constant.
    pub variables: Vec<(Span, bool)>,
    pub reads_clock: bool,
    /// How many modules have been unloaded.
    pub unloads: u64,
}

static LOADED: Mutex<Loaded> =
    Mutex::new(Loaded { modules: Vec::new(), variables: Vec::new(), reads_clock: false, unloads: 0 });
static CHANGES: AtomicU64 = AtomicU64::new(0);
/// The modules that stay until the process has ended.
static STAYING: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

fn change(change: impl FnOnce(&mut Loaded)) {
    let mut loaded = lock(&LOADED);
    change(&mut loaded);
    CHANGES.fetch_add(1, Ordering::Release);
}

pub(crate) fn changes() -> u64 {
    CHANGES.load(Ordering::Acquire)
}

pub(crate) fn loaded() -> Loaded {
    lock(&LOADED).clone()
}

/// The chip of the module that was loaded first.
pub(crate) fn first_chip() -> Option<String> {
    lock(&LOADED).modules.first().map(|(_, chip)| chip.clone())
}

/// Nothing that is loaded now will be unloaded: the program is starting, or it is ending.
pub fn all_stay() {
    *lock(&STAYING) = asctwin_report::module_spans();
}

fn stays(address: usize) -> bool {
    lock(&STAYING).iter().any(|module| module.contains(&address))
}

/// The module that holds `address` is being loaded. Each of its source files says so.
pub fn loads(address: usize, chip: &str) {
    if lock(&LOADED).modules.iter().any(|(module, _)| module.contains(&address)) {
        return;
    }
    if !stays(address) {
        ApiName::copy_from_now_on();
    }
    let module = asctwin_report::module_spans().into_iter().find(|module| module.contains(&address));
    change(|loaded| loaded.modules.extend(module.map(|module| (module, chip.to_owned()))));
}

/// The module that holds `address` is about to be unloaded. Findings in it keep their lines.
pub fn unloads(address: usize) {
    let holder = lock(&LOADED).modules.iter().find(|(module, _)| module.contains(&address)).cloned();
    let Some((module, _)) = holder.filter(|_| !stays(address)) else { return };
    asctwin_report::keep_lines_of(&module);
    change(|loaded| {
        loaded.modules.retain(|(other, _)| *other != module);
        loaded.variables.retain(|(variable, _)| !module.contains(&(variable.start as usize)));
        loaded.unloads += 1;
    });
}

/// Makes a variable a part of every device's global memory.
///
/// # Safety
/// The span stays readable until its module `unloads`, and writable unless it is constant.
pub unsafe fn declare_variable(span: Span, is_constant: bool) {
    change(|loaded| loaded.variables.push((span, is_constant)));
}

/// Some kernel reads the device's time, so the timeline has to run from the start of each launch.
pub fn declare_clock_reader() {
    change(|loaded| loaded.reads_clock = true);
}
