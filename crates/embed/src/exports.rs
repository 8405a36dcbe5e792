//! The functions of `asctwin/session.h`.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use anyhow::Context;
use asctwin_model::Severity;
use asctwin_report::Report;
use asctwin_session::{Session, make_current};
use asctwin_settings::Settings;

use crate::sessions::{self, Handle};
use crate::{Embedder, settings};

const SUCCESS: c_int = 0;
const REFUSED: c_int = 1;
const INTERNAL_ERROR: c_int = 2;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Its texts are the C library's, so that they outlive the runtime.
#[repr(C)]
pub struct AsctwinReport {
    json: *mut c_char,
    text: *mut c_char,
    errors: usize,
    warnings: usize,
}

type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

impl AsctwinReport {
    const EMPTY: Self = Self { json: ptr::null_mut(), text: ptr::null_mut(), errors: 0, warnings: 0 };

    fn of(report: &Report) -> Self {
        // SAFETY: it is given a C string.
        let copy = |text: String| unsafe { libc::strdup(c_string(&text).as_ptr()) };
        Self {
            json: copy(report.to_json()),
            text: copy(report.to_text(false)),
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
        }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

fn answer(work: impl FnOnce() -> anyhow::Result<()>) -> c_int {
    let (status, message) = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return SUCCESS,
        Ok(Err(cause)) => (REFUSED, format!("{cause:#}")),
        Err(_) => (INTERNAL_ERROR, "asctwin itself failed in this call, and has said why on standard error".to_owned()),
    };
    LAST_ERROR.set(c_string(&message));
    status
}

/// As `answer`, for a call that gives a report. The caller's is empty until then, so it can always be freed.
fn answer_with(out: Out<AsctwinReport>, work: impl FnOnce(&mut dyn FnMut(Report)) -> anyhow::Result<()>) -> c_int {
    let mut out = out.map(|out| out.write(AsctwinReport::EMPTY));
    answer(|| {
        work(&mut |report| match &mut out {
            Some(out) => **out = AsctwinReport::of(&report),
            None => sessions::show(&report),
        })
    })
}

/// # Safety
/// `changes` is null or a C string.
unsafe fn settings_from(base: &Settings, changes: *const c_char) -> anyhow::Result<Settings> {
    // SAFETY: the caller's promise.
    let changes = (!changes.is_null()).then(|| unsafe { CStr::from_ptr(changes) }.to_str());
    settings::changed(base, changes.transpose().context("the settings are not UTF-8")?)
}

/// # Safety
/// `settings` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwinCreateSession(settings: *const c_char, handle: Out<Handle>) -> c_int {
    answer(|| {
        let handle = handle.context("the pointer for the session is null")?.write(0);
        // SAFETY: the caller's promise.
        let session = Session::new(unsafe { settings_from(&settings::inherited()?, settings) }?, Embedder::owner())?;
        make_current(&session);
        *handle = sessions::add(session);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwinUseSession(handle: Handle) -> c_int {
    answer(|| sessions::get(handle).map(|session| make_current(&session)))
}

/// # Safety
/// `changes` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwinConfigureSession(handle: Handle, changes: *const c_char) -> c_int {
    answer(|| {
        let session = sessions::get(handle)?;
        // SAFETY: the caller's promise.
        session.configure(unsafe { settings_from(&session.settings(), changes) }?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwinTakeFindings(handle: Handle, report: Out<AsctwinReport>) -> c_int {
    answer_with(report, |give| sessions::get(handle).map(|session| give(session.take_report())))
}

/// # Safety
/// `changes` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwinResetSession(
    handle: Handle,
    changes: *const c_char,
    report: Out<AsctwinReport>,
) -> c_int {
    answer_with(report, |give| {
        let session = sessions::get_idle(handle)?;
        // SAFETY: the caller's promise.
        let successor = session.reset(unsafe { settings_from(&session.settings(), changes) }?)?;
        sessions::replace(handle, Some(successor));
        let (last, written) = sessions::conclude(&session);
        give(last);
        written
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwinDestroySession(handle: Handle, report: Out<AsctwinReport>) -> c_int {
    answer_with(report, |give| {
        let session = sessions::get_idle(handle)?;
        sessions::replace(handle, None);
        let (last, written) = sessions::conclude(&session);
        give(last);
        written
    })
}

/// # Safety
/// The report is one that a function above has filled, or is all zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwinFreeReport(report: Option<&mut AsctwinReport>) {
    let Some(report) = report else { return };
    for text in [report.json, report.text] {
        // SAFETY: it is null, or comes from `strdup`.
        unsafe { libc::free(text.cast()) };
    }
    *report = AsctwinReport::EMPTY;
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwinLastError() -> *const c_char {
    LAST_ERROR.with_borrow(|message| message.as_ptr())
}
