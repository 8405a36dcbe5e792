//! Starting and ending, contexts, and what a program can ask about the device.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{CStr, OsStr, c_char};
use std::fmt::Display;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use asctwin_model::{Code, Evidence, lock};
use asctwin_session::{current, host_site};
use serde_json::Value;

use super::status::{Reply, answer, answer_with};
use super::{Handle, Status, new_handle};

/// Each is the same twin, so that a program which names any device of a server runs.
const DEVICE_IDS: i32 = 16;
const DEFAULT_CONTEXT: Handle = 0x10;
/// Kernels only hand this address to `SetFftsBaseAddr`.
const HARDWARE_SYNC_ADDRESS: u64 = 0xff75_0000;

static INITIALIZED: AtomicBool = AtomicBool::new(false);
static CONTEXTS: Mutex<BTreeSet<Handle>> = Mutex::new(BTreeSet::new());

thread_local! {
    static DEVICE_ID: Cell<i32> = const { Cell::new(0) };
    static CONTEXT: Cell<Handle> = const { Cell::new(DEFAULT_CONTEXT) };
}

fn check_device(id: i32) -> Reply {
    match id {
        0..DEVICE_IDS => Ok(()),
        _ => Err(Status::InvalidDevice.because(format!("there is no device {id}"))),
    }
}

/// Those that are cores of their own, where the AI Cores do vector work too.
fn vector_cores() -> u32 {
    if current().chip().extra_vector_cores > 0 {
        current().chip().extra_vector_cores
    } else {
        current().chip().vector_cores
    }
}

fn check_context(context: Handle) -> Reply {
    if context == DEFAULT_CONTEXT || lock(&CONTEXTS).contains(&context) {
        return Ok(());
    }
    Err(Status::ContextNull.because("the context was never created, or has been destroyed"))
}

pub fn current_context() -> Reply<Handle> {
    check_context(CONTEXT.get()).map(|()| CONTEXT.get())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclInit(config_path: *const c_char) -> i32 {
    answer(|| {
        if INITIALIZED.load(Ordering::Relaxed) {
            return Err(Status::RepeatInitialize.because("`aclInit` has been called already"));
        }
        // SAFETY: the caller gives null or a C string.
        unsafe { read_config("aclInit", config_path) }?;
        INITIALIZED.store(true, Ordering::Relaxed);
        Ok(())
    })
}

/// `path` is null or a C string.
pub unsafe fn read_config(call: &str, path: *const c_char) -> Reply {
    // SAFETY: the caller's promise.
    let path = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }.to_bytes());
    let Some(path) = path.filter(|path| !path.is_empty()) else { return Ok(()) };
    // Programs seldom look at the result, and would wonder where their dump files are.
    apply_config(call, Path::new(OsStr::from_bytes(path))).inspect_err(|failure| {
        current()
            .findings()
            .report(Code::BadArgument.given(Evidence::Refused), host_site(), || failure.message.clone());
    })
}

fn apply_config(call: &str, path: &Path) -> Reply {
    let failure = |status: Status, cause: &dyn Display| {
        status.because(format!("`{call}` cannot use {}: {cause}", path.display()))
    };
    let bytes = fs::read(path).map_err(|cause| failure(Status::InvalidFile, &cause))?;
    let text = String::from_utf8(bytes).map_err(|_| failure(Status::ParseFile, &"it is not UTF-8"))?;
    let config = match text.trim_start_matches('\u{feff}') {
        empty if empty.trim().is_empty() => Value::Null,
        text => serde_json::from_str(text).map_err(|cause| failure(Status::ParseFile, &cause))?,
    };
    current().configure_dump_files(&config).map_err(|cause| failure(Status::InvalidParameter, &cause))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclFinalize() -> i32 {
    INITIALIZED.store(false, Ordering::Relaxed);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetDevice(id: i32) -> i32 {
    answer(|| check_device(id).map(|()| DEVICE_ID.set(id)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetDevice(id: i32) -> i32 {
    answer(|| check_device(id))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetDeviceForce(id: i32) -> i32 {
    aclrtResetDevice(id)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDevice(id: Option<&mut i32>) -> i32 {
    answer_with(id, || Ok(DEVICE_ID.get()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDeviceCount(count: Option<&mut u32>) -> i32 {
    answer_with(count, || Ok(1))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetRunMode(mode: Option<&mut i32>) -> i32 {
    const HOST: i32 = 1;
    answer_with(mode, || Ok(HOST))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateContext(context: Option<&mut Handle>, id: i32) -> i32 {
    answer_with(context, || {
        check_device(id)?;
        DEVICE_ID.set(id);
        CONTEXT.set(new_handle());
        lock(&CONTEXTS).insert(CONTEXT.get());
        Ok(CONTEXT.get())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyContext(context: Handle) -> i32 {
    answer(|| check_context(context).map(|()| _ = lock(&CONTEXTS).remove(&context)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetCurrentContext(context: Handle) -> i32 {
    answer(|| check_context(context).map(|()| CONTEXT.set(context)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetCurrentContext(context: Option<&mut Handle>) -> i32 {
    answer_with(context, current_context)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetSocName() -> *const c_char {
    asctwin_model::lasting(&format!("{}\0", current().chip().name)).as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDeviceInfo(id: i32, attribute: i32, value: Option<&mut i64>) -> i32 {
    const AI_CORES: i32 = 101;
    const CUBE_CORES: i32 = 102;
    const VECTOR_CORES: i32 = 201;
    answer_with(value, || {
        check_device(id)?;
        match attribute {
            AI_CORES | CUBE_CORES => Ok(current().chip().cube_cores.into()),
            VECTOR_CORES => Ok(vector_cores().into()),
            _ => Err(Status::NotSupported.because(format!("asctwin does not know device attribute {attribute}"))),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDeviceCapability(id: i32, capability: i32, value: Option<&mut i64>) -> i32 {
    answer_with(value, || {
        check_device(id)?;
        let known = [current().chip().cube_cores.into(), vector_cores().into(), current().chip().l2_bytes as i64];
        let unknown = || Status::InvalidParameter.because(format!("there is no device capability {capability}"));
        known.get(capability as usize).copied().ok_or_else(unknown)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetHardwareSyncAddr(address: Option<&mut u64>) -> i32 {
    answer_with(address, || Ok(HARDWARE_SYNC_ADDRESS))
}

#[unsafe(no_mangle)]
pub extern "C" fn rtGetC2cCtrlAddr(address: Option<&mut u64>, length: Option<&mut u32>) -> i32 {
    if let Some(length) = length {
        *length = 32;
    }
    aclrtGetHardwareSyncAddr(address)
}
