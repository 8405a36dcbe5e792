//! Streams. Work runs as soon as it is submitted, unless the stream is being captured.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, LazyLock, Mutex};

use asctwin_machine::Device;
use asctwin_model::{Site, lock};
use asctwin_session::{current, host_site};

use super::status::{Reply, answer, answer_with};
use super::{Failure, Handle, Status, capture, new_handle};

pub const DEFAULT_STREAM: Handle = 0;
const STOP_ON_FAILURE: u64 = 1;

#[derive(Default)]
pub struct Stream {
    /// What the next synchronisation returns.
    failure: Option<Failure>,
    stops_on_failure: bool,
    /// The model that takes this stream's tasks.
    pub captured_by: Option<Handle>,
}

type Work = dyn Fn(&mut Device, Site) -> Reply + Send + Sync;

#[derive(Clone)]
pub struct Task {
    pub name: String,
    site: Site,
    work: Arc<Work>,
}

pub static STREAMS: LazyLock<Mutex<BTreeMap<Handle, Stream>>> =
    LazyLock::new(|| Mutex::new([(DEFAULT_STREAM, Stream::default())].into()));

pub fn with_stream<R>(handle: Handle, work: impl FnOnce(&mut Stream) -> R) -> Reply<R> {
    let unknown = || Status::InvalidStream.because("the stream was never created, or has been destroyed");
    lock(&STREAMS).get_mut(&handle).map(work).ok_or_else(unknown)
}

pub fn is_captured(stream: Handle) -> Reply<bool> {
    with_stream(stream, |stream| stream.captured_by.is_some())
}

/// Puts work on a stream. If the work fails, the stream's next synchronisation says so.
pub fn submit(
    stream: Handle,
    name: String,
    work: impl Fn(&mut Device, Site) -> Reply + Send + Sync + 'static,
) -> Reply {
    enqueue(stream, Task { name, site: host_site(), work: Arc::new(work) })
}

pub fn enqueue(stream: Handle, task: Task) -> Reply {
    let state = |stream: &mut Stream| (stream.captured_by, stream.stops_on_failure && stream.failure.is_some());
    match with_stream(stream, state)? {
        (Some(model), _) => capture::record(model, task),
        (None, true) => {}
        (None, false) => {
            if let Err(failure) = current().with_device_at(task.site, &*task.work) {
                with_stream(stream, |stream| _ = stream.failure.get_or_insert(failure))?;
            }
        }
    }
    Ok(())
}

pub fn synchronize(stream: Handle) -> Reply {
    with_stream(stream, |stream| match stream.captured_by {
        Some(_) => Err(Status::StreamCaptured.because("a stream cannot be synchronised while it is being captured")),
        None => stream.failure.take().map_or(Ok(()), Err),
    })?
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateStream(stream: Option<&mut Handle>) -> i32 {
    answer_with(stream, || {
        let handle = new_handle();
        lock(&STREAMS).insert(handle, Stream::default());
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateStreamWithConfig(stream: Option<&mut Handle>, _priority: u32, _flags: u32) -> i32 {
    aclrtCreateStream(stream)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyStream(stream: Handle) -> i32 {
    answer(|| {
        if stream == DEFAULT_STREAM {
            return Err(Status::InvalidParameter.because("the default stream cannot be destroyed"));
        }
        with_stream(stream, |_| ())?;
        lock(&STREAMS).remove(&stream);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyStreamForce(stream: Handle) -> i32 {
    aclrtDestroyStream(stream)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeStream(stream: Handle) -> i32 {
    answer(|| synchronize(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeStreamWithTimeout(stream: Handle, _milliseconds: i32) -> i32 {
    aclrtSynchronizeStream(stream)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeDevice() -> i32 {
    let failures: Vec<_> = lock(&STREAMS).values_mut().filter_map(|stream| stream.failure.take()).collect();
    answer(|| failures.into_iter().next().map_or(Ok(()), Err))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeDeviceWithTimeout(_milliseconds: i32) -> i32 {
    aclrtSynchronizeDevice()
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtStreamQuery(stream: Handle, status: Option<&mut i32>) -> i32 {
    const COMPLETE: i32 = 0;
    answer_with(status, || with_stream(stream, |_| COMPLETE))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetStreamFailureMode(stream: Handle, mode: u64) -> i32 {
    answer(|| match mode {
        0..=STOP_ON_FAILURE => with_stream(stream, |stream| stream.stops_on_failure = mode == STOP_ON_FAILURE),
        _ => Err(Status::RuntimeInvalidParameter.because(format!("there is no failure mode {mode}"))),
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtLaunchHostFunc(
    stream: Handle,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    argument: *mut c_void,
) -> i32 {
    answer(|| {
        let function = function.ok_or_else(|| Status::InvalidParameter.because("the function is null"))?;
        if with_stream(stream, |stream| stream.captured_by)?.is_some() {
            return Err(Status::NotSupported.because("asctwin does not capture host functions"));
        }
        // SAFETY: the caller gave this function for this argument.
        unsafe { function(argument) };
        Ok(())
    })
}
