//! `aclmdlRI*`: steps that are recorded from streams, to be run later as often as the program likes.

use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, c_char};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use serde_json::json;

use super::status::{Reply, answer, answer_with};
use super::streams::synchronize;
use crate::call::{Call, call};
use crate::queue::{Mark, Step, Stream};
use crate::{Handle, Status, new_handle};

#[derive(Clone)]
pub struct Model {
    /// The stream on which the capture began. Its steps go to the stream that the model is run on.
    origin: Handle,
    /// Each with the stream that it was captured from.
    pub steps: Vec<(Handle, Step)>,
    /// For each other stream that has joined the capture, one of the model's own that stands in for it.
    branches: BTreeMap<Handle, Handle>,
}

impl Call<'_> {
    fn model(&mut self, handle: Handle) -> Reply<&mut Model> {
        let unknown = || Status::RuntimeInvalidParameter.because("the model was never captured, or has been destroyed");
        self.host.models.get_mut(&handle).ok_or_else(unknown)
    }

    fn replay(&mut self, model: Handle, stream: Handle) -> Reply {
        let Model { steps, mut branches, .. } = self.model(model)?.clone();
        let (stream, target) = self.stream(stream)?;
        let place = target.place;
        if target.captured_by.is_some() {
            // A model inside another keeps the order in which it was captured.
            branches.clear();
        }
        for &branch in branches.values() {
            self.host.streams.all.entry(branch).or_insert_with(|| Stream::new(place)).parent = Some(stream);
        }
        let mut fresh_marks = BTreeMap::<_, Mark>::new();
        for (source, step) in steps {
            let step = match step {
                Step::Record(mark) => Step::Record(fresh_marks.entry(Arc::as_ptr(&mark)).or_default().clone()),
                Step::Wait(site, mark) => {
                    Step::Wait(site, fresh_marks.get(&Arc::as_ptr(&mark)).unwrap_or(&mark).clone())
                }
                other => other,
            };
            self.submit(branches.get(&source).copied().unwrap_or(stream), step)?;
        }
        branches.into_values().try_for_each(|branch| {
            let end = self.host.streams.mark(branch);
            self.submit(stream, Step::Wait(self.site, end))
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureBegin(stream: Handle, _mode: i32) -> i32 {
    answer(|| {
        call(|call| {
            let (model, (origin, stream)) = (new_handle(), call.stream(stream)?);
            if *stream.captured_by.get_or_insert(model) != model {
                return Err(Status::StreamCaptured.because("the stream is being captured already"));
            }
            call.host.models.insert(model, Model { origin, steps: Vec::new(), branches: BTreeMap::new() });
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureEnd(stream: Handle, model: Option<&mut Handle>) -> i32 {
    answer_with(model, || {
        call(|call| {
            let uncaptured = || Status::StreamNotCaptured.because("the stream is not being captured");
            let handle = call.stream(stream)?.1.captured_by.ok_or_else(uncaptured)?;
            for stream in call.host.streams.all.values_mut() {
                stream.captured_by.take_if(|capture| *capture == handle);
            }
            call.host.events.values_mut().for_each(|event| event.end_capture(handle));
            let Model { origin, steps, branches } = call.model(handle)?;
            for (source, _) in steps.iter().filter(|(source, _)| source != origin) {
                branches.entry(*source).or_insert_with(new_handle);
            }
            Ok(handle)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRICaptureGetInfo(stream: Handle, status: Option<&mut i32>, model: Option<&mut Handle>) -> i32 {
    answer_with(status, || {
        let capture = call(|call| call.stream(stream).map(|(_, stream)| stream.captured_by))?;
        if let Some(model) = model {
            *model = capture.unwrap_or_default();
        }
        Ok(capture.is_some().into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIExecuteAsync(model: Handle, stream: Handle) -> i32 {
    answer(|| call(|call| call.replay(model, stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIExecute(model: Handle, milliseconds: i32) -> i32 {
    answer(|| call(|call| call.replay(model, 0)).and_then(|()| synchronize(0, milliseconds)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclmdlRIDestroy(model: Handle) -> i32 {
    answer(|| {
        call(|call| {
            let branches = std::mem::take(&mut call.model(model)?.branches);
            // One that is held has steps of a run that is still to end.
            let is_spent = |handle: &Handle, stream: &Stream| {
                branches.values().any(|branch| branch == handle) && stream.idle_clock().is_some()
            };
            call.host.streams.all.retain(|handle, stream| !is_spent(handle, stream));
            call.host.models.remove(&model);
            Ok(())
        })
    })
}

/// Writes the tasks as a Chrome trace in which each lasts one unit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclmdlRIDebugJsonPrint(model: Handle, path: Option<&c_char>, _flags: u32) -> i32 {
    answer(|| {
        let path = path.ok_or_else(|| Status::InvalidParameter.because("the path is null"))?;
        // SAFETY: the caller gives a C string.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
        let steps = call(|call| call.model(model).map(|model| model.steps.clone()))?;
        let names =
            steps.iter().filter_map(|(_, step)| if let Step::Work(_, work) = step { Some(work.name()) } else { None });
        let event = |(index, name)| json!({ "name": name, "ph": "X", "ts": index, "dur": 1, "pid": 0, "tid": 0 });
        let events: serde_json::Value = names.enumerate().map(event).collect();
        fs::write(path, format!("{events:#}\n"))
            .map_err(|cause| Status::InvalidParameter.because(format!("{}: {cause}", path.display())))
    })
}
