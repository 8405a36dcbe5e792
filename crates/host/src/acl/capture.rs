//! `aclmdlRI*`: tasks that are recorded from streams, to be run later as often as the program likes.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, c_char};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;

use asctwin_model::lock;
use serde_json::json;

use super::status::{Reply, answer, answer_with};
use super::streams::{DEFAULT_STREAM, STREAMS, Task, enqueue, synchronize, with_stream};
use super::{Handle, Status, events, new_handle};

static MODELS: Mutex<BTreeMap<Handle, Vec<Task>>> = Mutex::new(BTreeMap::new());

pub fn record(model: Handle, task: Task) {
    lock(&MODELS).entry(model).or_default().push(task);
}

fn tasks_of(model: Handle) -> Reply<Vec<Task>> {
    let unknown = || Status::RuntimeInvalidParameter.because("the model was never captured, or has been destroyed");
    lock(&MODELS).get(&model).cloned().ok_or_else(unknown)
}

fn replay(model: Handle, stream: Handle) -> Reply {
    tasks_of(model)?.into_iter().try_for_each(|task| enqueue(stream, task))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureBegin(stream: Handle, _mode: i32) -> i32 {
    answer(|| {
        let model = new_handle();
        if with_stream(stream, |stream| *stream.captured_by.get_or_insert(model))? != model {
            return Err(Status::StreamCaptured.because("the stream is being captured already"));
        }
        lock(&MODELS).insert(model, Vec::new());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureEnd(stream: Handle, model: Option<&mut Handle>) -> i32 {
    answer_with(model, || {
        let model = with_stream(stream, |stream| stream.captured_by)?
            .ok_or_else(|| Status::StreamNotCaptured.because("the stream is not being captured"))?;
        lock(&STREAMS).values_mut().for_each(|stream| _ = stream.captured_by.take_if(|capture| *capture == model));
        events::end_capture(model);
        Ok(model)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureGetInfo(stream: Handle, status: Option<&mut i32>, model: Option<&mut Handle>) -> i32 {
    answer_with(status, || {
        let capture = with_stream(stream, |stream| stream.captured_by)?;
        if let Some(model) = model {
            *model = capture.unwrap_or_default();
        }
        Ok(capture.is_some().into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIExecuteAsync(model: Handle, stream: Handle) -> i32 {
    answer(|| replay(model, stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIExecute(model: Handle, _timeout: i32) -> i32 {
    answer(|| replay(model, DEFAULT_STREAM).and_then(|()| synchronize(DEFAULT_STREAM)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIDestroy(model: Handle) -> i32 {
    answer(|| tasks_of(model).map(|_| _ = lock(&MODELS).remove(&model)))
}

/// Writes the tasks as a Chrome trace in which each lasts one unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclmdlRIDebugJsonPrint(model: Handle, path: Option<&c_char>, _flags: u32) -> i32 {
    answer(|| {
        let path = path.ok_or_else(|| Status::InvalidParameter.because("the path is null"))?;
        // SAFETY: the caller gives a C string.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
        let event = |(index, task): (usize, Task)| json!({ "name": task.name, "ph": "X", "ts": index, "dur": 1, "pid": 0, "tid": 0 });
        let events: serde_json::Value = tasks_of(model)?.into_iter().enumerate().map(event).collect();
        fs::write(path, format!("{events:#}\n"))
            .map_err(|cause| Status::InvalidParameter.because(format!("{}: {cause}", path.display())))
    })
}
