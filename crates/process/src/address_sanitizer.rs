//! Turns the error that ends a run under AddressSanitizer into a finding, so that there is a report.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use asctwin_machine::seize_core;
use asctwin_model::Code;
use asctwin_report::Program;
use asctwin_session::host_site;

use crate::exit::{_exit, abandon};
use crate::owner::session;

type Callback = extern "C" fn(*const c_char);

fn function(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: it only looks the name up.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|address| !address.is_null())
}

pub fn listen() {
    if let Some(set) = function(c"__asan_set_error_report_callback") {
        // SAFETY: this is the signature in the sanitizer's public header.
        let set = unsafe { transmute::<*mut c_void, extern "C" fn(Callback)>(set) };
        set(reported);
    }
    if let Some(set) = function(c"__sanitizer_set_death_callback") {
        // SAFETY: as above.
        let set = unsafe { transmute::<*mut c_void, extern "C" fn(extern "C" fn())>(set) };
        set(died);
    }
}

/// The sanitizer ends the process with no call of `reported`.
extern "C" fn died() {
    _exit(1)
}

/// The sanitizer has printed `text`, and would now end the process.
extern "C" fn reported(text: *const c_char) {
    // SAFETY: the sanitizer gives a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
    let kind = text.split_once("SUMMARY: AddressSanitizer: ").and_then(|(_, rest)| rest.split_whitespace().next());
    let kind = kind.unwrap_or("an error");
    let (is_overrun, is_stale) = (kind.contains("buffer-"), kind.contains("use-after-"));
    let code = match text.contains("WRITE of size") {
        true if is_overrun => Code::WriteOutOfBounds,
        false if is_overrun => Code::ReadOutOfBounds,
        true if is_stale => Code::WriteUnallocated,
        false if is_stale => Code::ReadUnallocated,
        _ => Code::KernelCrash,
    };
    // SAFETY: this thread never returns to the frames that were interrupted.
    let core = unsafe { seize_core() };
    if let Some(mut findings) = session().try_findings() {
        let actor = core.as_ref().map(|core| (core.launch().kernel.clone(), core.id));
        findings.absorb(core.map(|core| core.findings.take()).unwrap_or_default());
        let message = || format!("AddressSanitizer found {kind}; its report above names the variable");
        if let (Some(finding), Some((kernel, core))) = (findings.error(code, host_site(), message), actor) {
            (finding.kernel, finding.cores) = (Some(kernel), [core].into());
        }
    }
    abandon(Program { exit_code: 1, signal: None })
}
