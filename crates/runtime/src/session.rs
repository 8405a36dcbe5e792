//! The process's one device, made when the program first needs it.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_char};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock};
use std::{env, thread};

use asctwin_machine::{Device, Monitor};
use asctwin_model::{Chip, Finding, Findings, Site, lock};
use asctwin_settings::Settings;

use crate::debugger::{self, DebugObserver};
use crate::process;

static DEVICE: OnceLock<Mutex<Device>> = OnceLock::new();
static COMPILED_FOR: OnceLock<String> = OnceLock::new();
static MONITOR: OnceLock<Arc<Monitor>> = OnceLock::new();
/// Kept apart from the device, so that a report can be written while a launch holds that.
static FINDINGS: LazyLock<Mutex<Findings>> = LazyLock::new(Mutex::default);
/// In a forked child, a site that is newer than all of its parent's.
static INHERITED: AtomicU32 = AtomicU32::new(0);
/// Held while the device is made, which a fork must not cut in two.
static OPENING: Mutex<()> = Mutex::new(());

thread_local! {
    static IS_IN_CALL: Cell<bool> = const { Cell::new(false) };
}

pub fn settings() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| match env::var(Settings::VARIABLE) {
        Ok(json) => serde_json::from_str(&json)
            .unwrap_or_else(|cause| process::refuse(format_args!("{} is not valid: {cause}", Settings::VARIABLE))),
        Err(_) => Settings::default(),
    });
    &SETTINGS
}

/// Called before `main` by each source file.
///
/// # Safety
/// `chip` and `prelude`, the path of that header, are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_compiled_for(chip: *const c_char, prelude: *const c_char) {
    // SAFETY: the caller's promise.
    COMPILED_FOR.get_or_init(|| unsafe { CStr::from_ptr(chip) }.to_string_lossy().into_owned());
    // SAFETY: the caller's promise.
    let prelude = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(prelude) }.to_bytes()));
    prelude.parent().into_iter().for_each(asctwin_report::set_header_folder);
}

pub fn chip() -> &'static Chip {
    static CHIP: LazyLock<&Chip> = LazyLock::new(|| match settings().soc.as_ref().or(COMPILED_FOR.get()) {
        Some(name) => Chip::named(name).unwrap_or_else(|cause| process::refuse(cause)),
        None => Chip::default_chip(),
    });
    &CHIP
}

fn open_device() -> Mutex<Device> {
    let settings = settings();
    let jobs = settings.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
    let mut observers = asctwin_check::observers(settings);
    observers.extend(crate::extras::observers(settings));
    if debugger::is_attached() {
        observers.push(Box::new(DebugObserver::default()));
    }
    let mut device = Device::new(chip(), if debugger::is_attached() { 1 } else { jobs }, observers)
        .unwrap_or_else(|cause| process::refuse(format_args!("cannot reserve addresses for the device: {cause}")));
    device.show_early_prints(crate::printing::show);
    crate::kernel::watch_addresses(device.address_range());
    MONITOR.get_or_init(|| device.monitor());
    if debugger::is_attached() {
        debugger::prepare(&device);
    }
    Mutex::new(device)
}

/// Runs `work` for a call of the host's, with that call's site.
pub fn with_device<R>(work: impl FnOnce(&mut Device, Site) -> R) -> R {
    with_device_at(process::host_site(), work)
}

pub fn with_device_at<R>(site: Site, work: impl FnOnce(&mut Device, Site) -> R) -> R {
    let mut device = lock(DEVICE.get().unwrap_or_else(|| {
        let _opening = lock(&OPENING);
        DEVICE.get_or_init(open_device)
    }));
    IS_IN_CALL.set(true);
    let result = work(&mut device, site);
    IS_IN_CALL.set(false);
    if debugger::is_attached() {
        debugger::stop_at_new_errors(device.findings.list(), None);
    }
    findings().absorb(device.findings.take());
    process::hand_over_findings();
    drop(device);
    // The watchdog is ending the program.
    while monitor().is_some_and(|monitor| monitor.is_interrupted()) {
        thread::park();
    }
    result
}

/// Whether every call of the host's has returned, and left its findings.
pub fn is_device_free() -> bool {
    DEVICE.get().is_none_or(|device| device.try_lock().is_ok())
}

/// Lets the observers have their last word, unless there is no device or a launch is using it.
pub fn finish() {
    if let Some(Ok(mut device)) = DEVICE.get().map(Mutex::try_lock) {
        device.finish();
        // What the parent allocated is the parent's to use and to free.
        let is_own = |finding: &Finding| finding.site.0 >= INHERITED.load(Ordering::Relaxed);
        findings().absorb(device.findings.take().into_iter().filter(is_own));
    }
}

pub fn is_in_call() -> bool {
    IS_IN_CALL.get()
}

/// While it lives, no other thread is inside a call.
pub struct Paused {
    _opening: MutexGuard<'static, ()>,
    device: Option<MutexGuard<'static, Device>>,
    findings: MutexGuard<'static, Findings>,
}

pub fn pause() -> Paused {
    Paused { _opening: lock(&OPENING), device: DEVICE.get().map(lock), findings: findings() }
}

impl Paused {
    pub fn go_on_in_child(mut self) {
        self.findings.take();
        if let Some(device) = &mut self.device {
            device.forget_threads();
            // No stack is like this one, so it gets the next number.
            INHERITED.store(Site::intern(&[std::process::id() as usize]).0, Ordering::Relaxed);
        }
    }
}

pub fn monitor() -> Option<&'static Arc<Monitor>> {
    MONITOR.get()
}

/// Everything found by the calls that have returned.
pub fn findings() -> MutexGuard<'static, Findings> {
    lock(&FINDINGS)
}

/// For a thread that may hold them already.
pub fn try_findings() -> Option<MutexGuard<'static, Findings>> {
    FINDINGS.try_lock().ok()
}
