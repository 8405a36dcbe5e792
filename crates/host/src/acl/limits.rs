//! What a program can ask about the version and the resources that it has, and the modes that it can set.

use std::ffi::c_char;

use asctwin_session::current;

use super::contexts::device_numbered;
use super::device::vector_cores;
use super::memory::invalid;
use super::status::{Reply, answer, answer_with};
use crate::call::call;
use crate::{Handle, Status};

/// That of the documentation which the twin follows, as in `acl_rt.h`.
const VERSION: [i32; 3] = [1, 17, 0];
/// An `aclrtFloatOverflowMode`.
const INFINITIES: i32 = 1;

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetVersion(major: Option<&mut i32>, minor: Option<&mut i32>, patch: Option<&mut i32>) -> i32 {
    let statuses = [major, minor, patch].into_iter().zip(VERSION).map(|(to, part)| answer_with(to, || Ok(part)));
    statuses.fold(0, i32::max)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rtGetSocVersion(name: *mut c_char, room: u32) -> i32 {
    answer(|| {
        let text = format!("{}\0", current().chip().name);
        if name.is_null() || text.len() > room as usize {
            return Err(Status::RuntimeInvalidParameter.because(format!("the chip's name needs {} bytes", text.len())));
        }
        // SAFETY: the caller gives `room` bytes, which are enough.
        unsafe { name.copy_from(text.as_ptr().cast(), text.len()) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rtGetAiCoreCount(count: Option<&mut u32>) -> i32 {
    answer_with(count, || Ok(current().chip().cube_cores))
}

/// The twin lacks the calls that set a limit, so all cores are the program's.
fn cores(kind: i32) -> Reply<u32> {
    let known = [current().chip().cube_cores, vector_cores()];
    known.get(kind as usize).copied().ok_or_else(|| invalid(format!("there is no kind of resource {kind}")))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetResInCurrentThread(kind: i32, count: Option<&mut u32>) -> i32 {
    answer_with(count, || cores(kind))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDeviceResLimit(id: i32, kind: i32, count: Option<&mut u32>) -> i32 {
    answer_with(count, || device_numbered(id).and(cores(kind)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetStreamResLimit(stream: Handle, kind: i32, count: Option<&mut u32>) -> i32 {
    answer_with(count, || call(|call| call.stream(stream).map(drop)).and(cores(kind)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDeviceSatMode(mode: Option<&mut i32>) -> i32 {
    answer_with(mode, || Ok(INFINITIES))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetDeviceSatMode(mode: i32) -> i32 {
    let lacking = "the twin lacks every mode of `aclrtSetDeviceSatMode` but `ACL_RT_OVERFLOW_MODE_INFNAN`";
    answer(|| if mode == INFINITIES { Ok(()) } else { call(|call| Err(call.lack(lacking))) })
}

/// The limit is in the device's time, and `--timeout` is the twin's own.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetOpExecuteTimeOut(_seconds: u32) -> i32 {
    0
}

/// A wait that would never end is a `deadlock`, whatever the limit.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetOpWaitTimeout(_seconds: u32) -> i32 {
    0
}
