//! Making, waiting for and destroying streams.

use super::callbacks::forget_subscription;
use super::status::{Reply, answer, answer_with};
use crate::call::{Call, call};
use crate::queue::Stream;
use crate::waiting::{FOR_EVER, wait, wait_for_places};
use crate::{Handle, Status, new_handle};

const STOP_ON_FAILURE: u64 = 1;

/// Whether a task would run as soon as it is given to the stream, which is then neither being captured nor held.
pub fn runs_at_once(stream: Handle) -> Reply<bool> {
    call(|call| {
        call.own_stream(stream).map(|(_, stream)| stream.captured_by.is_none() && stream.idle_clock().is_some())
    })
}

fn uncaptured<'a>(call: &'a mut Call, stream: Handle) -> Reply<(Handle, &'a mut Stream)> {
    let captured = || Status::StreamCaptured.because("a stream cannot be synchronised while it is being captured");
    Some(call.stream(stream)?).filter(|(_, stream)| stream.captured_by.is_none()).ok_or_else(captured)
}

/// Blocks until the stream has done what it has been given so far. It keeps its failure.
pub fn wait_for_stream(stream: Handle) -> Reply {
    drain(stream, FOR_EVER)
}

fn drain(stream: Handle, milliseconds: i32) -> Reply {
    wait(milliseconds, Status::StreamTimeout, |call| {
        let (stream, _) = uncaptured(call, stream)?;
        Ok(vec![call.host.streams.mark(stream)])
    })
}

pub fn synchronize(stream: Handle, milliseconds: i32) -> Reply {
    drain(stream, milliseconds)?;
    call(|call| call.stream(stream)?.1.failure.take().map_or(Ok(()), Err))
}

/// As `wait_for_stream`, for all streams of the current device.
pub fn drain_device(milliseconds: i32) -> Reply {
    wait_for_places(milliseconds, |call, place| place.device == call.place.device)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateStream(stream: Option<&mut Handle>) -> i32 {
    answer_with(stream, || {
        let handle = new_handle();
        call(|call| call.host.streams.all.insert(handle, Stream::new(call.place)));
        Ok(handle)
    })
}

/// A priority orders nothing, and the flags change only how quick calls are.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateStreamWithConfig(stream: Option<&mut Handle>, _priority: u32, _flags: u32) -> i32 {
    aclrtCreateStream(stream)
}

fn destroy(handle: Handle, waits: bool) -> Reply {
    if handle == 0 {
        return Err(Status::InvalidParameter.because("the default stream cannot be destroyed"));
    }
    if waits {
        wait(FOR_EVER, Status::StreamTimeout, |call| {
            call.stream(handle)?;
            Ok(vec![call.host.streams.mark(handle)])
        })?;
    }
    call(|call| {
        forget_subscription(handle);
        call.stream(handle)?.1.discard();
        call.settle_copies_of(handle);
        call.host.order.abandon(handle);
        call.retire_copies();
        call.host.streams.all.remove(&handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyStream(stream: Handle) -> i32 {
    answer(|| destroy(stream, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyStreamForce(stream: Handle) -> i32 {
    answer(|| destroy(stream, false))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeStream(stream: Handle) -> i32 {
    aclrtSynchronizeStreamWithTimeout(stream, FOR_EVER)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeStreamWithTimeout(stream: Handle, milliseconds: i32) -> i32 {
    answer(|| synchronize(stream, milliseconds))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeDevice() -> i32 {
    aclrtSynchronizeDeviceWithTimeout(FOR_EVER)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeDeviceWithTimeout(milliseconds: i32) -> i32 {
    answer(|| {
        drain_device(milliseconds)?;
        call(|call| {
            let streams = call.host.streams.all.values_mut().filter(|stream| stream.place.device == call.place.device);
            streams.filter_map(|stream| stream.failure.take()).reduce(|first, _| first).map_or(Ok(()), Err)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtStreamQuery(stream: Handle, status: Option<&mut i32>) -> i32 {
    const COMPLETE: i32 = 0;
    const NOT_READY: i32 = 1;
    answer_with(status, || {
        call(|call| {
            let Some(clock) = call.stream(stream)?.1.idle_clock().cloned() else { return Ok(NOT_READY) };
            call.complete(&clock);
            Ok(COMPLETE)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetStreamFailureMode(stream: Handle, mode: u64) -> i32 {
    answer(|| match mode {
        0..=STOP_ON_FAILURE => {
            call(|call| call.stream(stream).map(|(_, stream)| stream.stops_on_failure = mode == STOP_ON_FAILURE))
        }
        _ => Err(Status::RuntimeInvalidParameter.because(format!("there is no failure mode {mode}"))),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCtxGetCurrentDefaultStream(stream: Option<&mut Handle>) -> i32 {
    answer_with(stream, || call(|call| call.stream(0).map(|(handle, _)| handle)))
}
