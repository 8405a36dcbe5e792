//! Error codes, and the message that goes with the latest.

use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Mutex;

use asctwin_model::lock;
use asctwin_session::current;

use crate::threads::PerThread;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    InvalidParameter = 100_000,
    RepeatInitialize = 100_002,
    InvalidFile = 100_003,
    ParseFile = 100_006,
    RuntimeInvalidParameter = 107_000,
    InvalidDevice = 107_001,
    ContextNull = 107_002,
    InvalidStream = 107_003,
    EventNotRecorded = 107_006,
    StreamSubscription = 107_011,
    ThreadSubscription = 107_012,
    NoSubscriber = 107_015,
    ParameterNotSet = 107_021,
    StreamCaptured = 107_027,
    EventCaptured = 107_028,
    StreamNotCaptured = 107_029,
    CaptureWouldBlock = 107_041,
    NullArgument = 161_001,
    InvalidArgument = 161_002,
    NotSupported = 207_000,
    OutOfMemory = 207_001,
    InternalError = 500_000,
    ReportTimeout = 507_012,
    AiCoreException = 507_015,
    VectorCoreException = 507_035,
    StreamTimeout = 507_046,
    EventTimeout = 507_047,
    TilingFailed = 561_002,
    NoKernel = 561_003,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub message: String,
}

pub type Reply<T = ()> = Result<T, Failure>;

impl Status {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { status: self, message: message.into() }
    }
}

#[derive(Default)]
struct Errors {
    last_codes: PerThread<i32>,
    /// The message that has not been fetched yet, and the one that has.
    recent: Option<CString>,
    fetched: Option<CString>,
}

fn with_errors<R>(work: impl FnOnce(&mut Errors) -> R) -> R {
    work(&mut lock(&current().state::<Mutex<Errors>>()))
}

/// Runs a call of the API, and gives its `aclError`.
pub fn answer(call: impl FnOnce() -> Reply) -> i32 {
    // The panic hook has reported it, and has ended the program unless that embeds the twin.
    let failed = |_| Err(Status::InternalError.because("asctwin itself failed in this call"));
    let Err(Failure { status, message }) = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(failed) else {
        return 0;
    };
    with_errors(|errors| {
        errors.recent = CString::new(message).ok();
        *errors.last_codes.mine() = status as i32;
    });
    status as i32
}

/// Answers a call that hands one value back through a pointer.
pub fn answer_with<T>(result: Option<&mut T>, call: impl FnOnce() -> Reply<T>) -> i32 {
    answer(|| {
        let result = result.ok_or_else(|| Status::InvalidParameter.because("the pointer for the result is null"))?;
        *result = call()?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetRecentErrMsg() -> *const c_char {
    with_errors(|errors| {
        errors.fetched = errors.recent.take();
        errors.fetched.as_ref().map_or(ptr::null(), |message| message.as_ptr())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetLastError(_level: i32) -> i32 {
    with_errors(|errors| std::mem::take(errors.last_codes.mine()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtPeekAtLastError(_level: i32) -> i32 {
    with_errors(|errors| *errors.last_codes.mine())
}
