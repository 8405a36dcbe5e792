//! Events. All earlier work is complete when one is recorded, so nothing ever waits.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::lock;
use asctwin_session::current;

use super::status::{Reply, answer, answer_with};
use super::streams::with_stream;
use super::{Handle, Status, new_handle};

#[derive(Default)]
struct Event {
    /// In microseconds of the timeline.
    recorded_at: Option<f64>,
    /// The capture that its stream was in, which a stream that waits for the event joins.
    capture: Option<Handle>,
}

static EVENTS: Mutex<BTreeMap<Handle, Event>> = Mutex::new(BTreeMap::new());

fn with_event<R>(handle: Handle, work: impl FnOnce(&mut Event) -> R) -> Reply<R> {
    let unknown = || Status::RuntimeInvalidParameter.because("the event was never created, or has been destroyed");
    lock(&EVENTS).get_mut(&handle).map(work).ok_or_else(unknown)
}

pub fn end_capture(model: Handle) {
    lock(&EVENTS).values_mut().for_each(|event| _ = event.capture.take_if(|capture| *capture == model));
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEvent(event: Option<&mut Handle>) -> i32 {
    answer_with(event, || {
        let handle = new_handle();
        lock(&EVENTS).insert(handle, Event::default());
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEventWithFlag(event: Option<&mut Handle>, _flags: u32) -> i32 {
    aclrtCreateEvent(event)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateEventExWithFlag(event: Option<&mut Handle>, _flags: u32) -> i32 {
    aclrtCreateEvent(event)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyEvent(event: Handle) -> i32 {
    answer(|| with_event(event, |_| ()).map(|()| _ = lock(&EVENTS).remove(&event)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtRecordEvent(event: Handle, stream: Handle) -> i32 {
    answer(|| {
        let capture = with_stream(stream, |stream| stream.captured_by)?;
        current().records().timeline.turn_on();
        with_event(event, |event| {
            *event = Event { recorded_at: Some(current().records().timeline.elapsed_us()), capture }
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetEvent(event: Handle, stream: Handle) -> i32 {
    answer(|| with_stream(stream, |_| ()).and_then(|()| with_event(event, |event| *event = Event::default())))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtStreamWaitEvent(stream: Handle, event: Handle) -> i32 {
    answer(|| {
        let capture = with_event(event, |event| event.capture)?;
        with_stream(stream, |stream| stream.captured_by = stream.captured_by.or(capture))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeEvent(event: Handle) -> i32 {
    answer(|| with_event(event, |_| ()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSynchronizeEventWithTimeout(event: Handle, _milliseconds: i32) -> i32 {
    aclrtSynchronizeEvent(event)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtQueryEventStatus(event: Handle, status: Option<&mut i32>) -> i32 {
    const COMPLETE: i32 = 1;
    answer_with(status, || with_event(event, |_| COMPLETE))
}

/// The estimated time of the launches between the two, one after another.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtEventElapsedTime(milliseconds: Option<&mut f32>, start: Handle, end: Handle) -> i32 {
    let time_of = |event| {
        with_event(event, |event| event.recorded_at)?
            .ok_or_else(|| Status::EventNotRecorded.because("the event was never recorded"))
    };
    answer_with(milliseconds, || Ok(((time_of(end)? - time_of(start)?) / 1000.0) as f32))
}
