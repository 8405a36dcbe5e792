//! Starting and ending, and what a program can ask about the device.

use std::ffi::{CStr, OsStr, c_char};
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use asctwin_model::{Code, Evidence};
use asctwin_session::{current, host_site};
use serde_json::Value;

use super::contexts::{DEVICES, device_numbered};
use super::status::{Reply, answer, answer_with};
use crate::Status;
use crate::waiting::{FOR_EVER, wait_for_places};

/// Kernels only hand this address to `SetFftsBaseAddr`.
const HARDWARE_SYNC_ADDRESS: u64 = 0xff75_0000;

#[derive(Default)]
struct Initialized(AtomicBool);

/// Those that are cores of their own, where the AI Cores do vector work too.
pub fn vector_cores() -> u32 {
    if current().chip().extra_vector_cores > 0 {
        current().chip().extra_vector_cores
    } else {
        current().chip().vector_cores
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclInit(config_path: *const c_char) -> i32 {
    answer(|| {
        let initialized = current().state::<Initialized>();
        if initialized.0.load(Ordering::Relaxed) {
            return Err(Status::RepeatInitialize.because("`aclInit` has been called already"));
        }
        // SAFETY: the caller gives null or a C string.
        unsafe { read_config("aclInit", config_path) }?;
        initialized.0.store(true, Ordering::Relaxed);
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
    current().state::<Initialized>().0.store(false, Ordering::Relaxed);
    answer(|| wait_for_places(FOR_EVER, |_, _| true))
}

/// One, unless `ASCEND_RT_VISIBLE_DEVICES` lists more. The list ends at the first item that is no device.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDeviceCount(count: Option<&mut u32>) -> i32 {
    let visible = env::var("ASCEND_RT_VISIBLE_DEVICES").unwrap_or_default();
    let listed = visible.split(',').take_while(|id| id.parse().is_ok_and(|id: u8| id < DEVICES)).count();
    answer_with(count, || Ok(listed.clamp(1, DEVICES.into()) as u32))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetRunMode(mode: Option<&mut i32>) -> i32 {
    const HOST: i32 = 1;
    answer_with(mode, || Ok(HOST))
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
    const MEMORY_BYTES: i32 = 301;
    const L2_BYTES: i32 = 302;
    answer_with(value, || {
        device_numbered(id)?;
        match attribute {
            AI_CORES | CUBE_CORES => Ok(current().chip().cube_cores.into()),
            VECTOR_CORES => Ok(vector_cores().into()),
            MEMORY_BYTES => Ok(current().chip().gm_bytes as i64),
            L2_BYTES => Ok(current().chip().l2_bytes as i64),
            _ => Err(Status::NotSupported.because(format!("asctwin does not know device attribute {attribute}"))),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDeviceCapability(id: i32, capability: i32, value: Option<&mut i64>) -> i32 {
    answer_with(value, || {
        device_numbered(id)?;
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
