//! Events. Each record is a mark of its own, so a wait keeps the record that was the latest when it was called.

use std::collections::VecDeque;
use std::sync::Arc;

use asctwin_model::{Code, Evidence};

use super::status::{Reply, answer, answer_with};
use crate::call::{Call, call};
use crate::queue::{Mark, Step};
use crate::waiting::{FOR_EVER, wait};
use crate::{Handle, Status, new_handle};

const FOR_SYNC: u32 = 0x1;

#[derive(Default)]
pub struct Event {
    device: u8,
    /// A wait that comes before the record holds its stream. For other events it does nothing.
    holds_early_waits: bool,
    /// What a wait would wait for.
    latest: Option<Mark>,
    /// The marks of early waits, which the next records will set.
    promised: VecDeque<Mark>,
    /// The capture that its stream was in, which a stream that waits for the event joins.
    capture: Option<Handle>,
}

impl Event {
    fn last_record(&self) -> Reply<Option<Mark>> {
        if self.capture.is_some() {
            return Err(Status::EventCaptured.because("the event was recorded on a stream that is being captured"));
        }
        Ok(self.latest.clone().filter(|latest| !self.promised.iter().any(|mark| Arc::ptr_eq(mark, latest))))
    }

    /// What was recorded in a capture is the model's alone.
    pub(super) fn end_capture(&mut self, model: Handle) {
        if self.capture.take_if(|capture| *capture == model).is_some() {
            self.latest = None;
        }
    }
}

impl Call<'_> {
    fn event(&mut self, handle: Handle) -> Reply<&mut Event> {
        let unknown = || Status::RuntimeInvalidParameter.because("the event was never created, or has been destroyed");
        self.host.events.get_mut(&handle).ok_or_else(unknown)
    }

    /// Says so if the two belong to different devices.
    fn mismatch(&mut self, event: Handle, stream: Handle) -> Reply<Option<String>> {
        let (of_stream, of_event) = (self.stream(stream)?.1.place.device, self.event(event)?.device);
        let message = || format!("the event belongs to device {of_event}, and the stream to device {of_stream}");
        Ok((of_event != of_stream).then(message))
    }
}

fn create(event: Option<&mut Handle>, holds_early_waits: bool) -> i32 {
    answer_with(event, || {
        let handle = new_handle();
        let on = |device| Event { device, holds_early_waits, ..Event::default() };
        call(|call| call.host.events.insert(handle, on(call.place.device)));
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEvent(event: Option<&mut Handle>) -> i32 {
    create(event, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEventWithFlag(event: Option<&mut Handle>, flags: u32) -> i32 {
    create(event, flags & FOR_SYNC != 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEventExWithFlag(event: Option<&mut Handle>, _flags: u32) -> i32 {
    create(event, false)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyEvent(event: Handle) -> i32 {
    answer(|| call(|call| call.event(event).map(drop).map(|()| _ = call.host.events.remove(&event))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtRecordEvent(event: Handle, stream: Handle) -> i32 {
    answer(|| {
        call(|call| {
            if let Some(message) = call.mismatch(event, stream)? {
                return Err(call.refuse(Status::InvalidStream, message));
            }
            call.session.records().timeline.turn_on();
            let capture = call.stream(stream)?.1.captured_by;
            let event = call.event(event)?;
            event.capture = capture;
            let promised = if capture.is_none() { event.promised.pop_front() } else { None };
            let mark = promised.unwrap_or_else(|| event.latest.insert(Mark::default()).clone());
            call.submit(stream, Step::Record(mark))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetEvent(event: Handle, stream: Handle) -> i32 {
    answer(|| {
        call(|call| {
            call.stream(stream)?;
            call.event(event).map(|event| (event.latest, event.capture) = (None, None))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtStreamWaitEvent(stream: Handle, event: Handle) -> i32 {
    answer(|| {
        call(|call| {
            if let Some(message) = call.mismatch(event, stream)? {
                let case = Code::BadArgument.given(Evidence::ManualUnclear);
                if let Some(finding) = call.device.findings.report(case, call.site, || message) {
                    finding.help("the manual both refuses and recommends such a wait; `aclrtSynchronizeEvent` is safe");
                }
            }
            let capture = call.event(event)?.capture;
            let waiter = call.stream(stream)?.1;
            waiter.captured_by = waiter.captured_by.or(capture);
            let is_captured = waiter.captured_by.is_some();
            let event = call.event(event)?;
            if event.latest.is_none() && event.holds_early_waits && !is_captured {
                event.promised.push_back(event.latest.insert(Mark::default()).clone());
            }
            event.latest.clone().map_or(Ok(()), |mark| call.submit(stream, Step::Wait(call.site, mark)))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeEvent(event: Handle) -> i32 {
    aclrtSynchronizeEventWithTimeout(event, FOR_EVER)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeEventWithTimeout(event: Handle, milliseconds: i32) -> i32 {
    answer(|| wait(milliseconds, Status::EventTimeout, |call| Ok(Vec::from_iter(call.event(event)?.last_record()?))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtQueryEventStatus(event: Handle, status: Option<&mut i32>) -> i32 {
    answer_with(status, || {
        call(|call| {
            let record = call.event(event)?.last_record()?;
            let is_complete =
                record.is_none_or(|mark| mark.get().inspect(|reached| call.complete(&reached.clock)).is_some());
            Ok(is_complete.into())
        })
    })
}

/// The estimated time of the launches between the two, one after another. It waits for neither.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtEventElapsedTime(milliseconds: Option<&mut f32>, start: Handle, end: Handle) -> i32 {
    let time_of = |event| -> Reply<f64> {
        let record = call(|call| call.event(event)?.last_record())?;
        let time = record.and_then(|mark| Some(mark.get()?.microseconds));
        time.ok_or_else(|| Status::EventNotRecorded.because("the event was never recorded, or has not been reached"))
    };
    answer_with(milliseconds, || Ok(((time_of(end)? - time_of(start)?) / 1000.0) as f32))
}
