//! The program's own functions as steps of a stream.
//!
//! A host function runs on whichever thread moves its stream on. A callback runs inside `aclrtProcessReport`, on the
//! thread that has subscribed to its stream.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use std::{ptr, thread};

use asctwin_model::lock;
use asctwin_session::current;

use super::memory::invalid;
use super::status::{Reply, answer};
use crate::call::call;
use crate::queue::{Callback, Mark, Reached, Step};
use crate::waiting::{BETWEEN_LOOKS, FOR_EVER, time_limit};
use crate::{Handle, Status};

type Function = Option<unsafe extern "C" fn(*mut c_void)>;
/// A `pthread_t`.
type Thread = u64;

const NOT_BLOCKING: i32 = 0;
const BLOCKING: i32 = 1;

struct Pending {
    /// It may run once its stream has got here.
    due: Mark,
    /// A blocking one holds its stream until this is set.
    done: Mark,
    callback: Callback,
}

struct Subscription {
    thread: Thread,
    pending: VecDeque<Pending>,
}

/// By stream. They are kept apart from the streams, so that a thread which looks for work waits for no launch.
fn with_subscriptions<R>(work: impl FnOnce(&mut BTreeMap<Handle, Subscription>) -> R) -> R {
    work(&mut lock(&current().state::<Mutex<BTreeMap<Handle, Subscription>>>()))
}

/// For a stream that is destroyed, whose callbacks never run.
pub fn forget_subscription(stream: Handle) {
    with_subscriptions(|all| all.remove(&stream));
}

/// The function takes this argument, on any thread.
unsafe fn bound(function: Function, argument: *mut c_void) -> Reply<Callback> {
    let (function, argument) = (function.ok_or_else(|| invalid("the function is null"))?, argument.expose_provenance());
    // SAFETY: the caller's promise.
    Ok(Arc::new(move || unsafe { function(ptr::with_exposed_provenance_mut(argument)) }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtLaunchHostFunc(stream: Handle, function: Function, argument: *mut c_void) -> i32 {
    answer(|| {
        // SAFETY: the caller gave this function for this argument.
        let callback = unsafe { bound(function, argument) }?;
        call(|call| call.submit(stream, Step::Callback(callback)))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSubscribeReport(thread: Thread, stream: Handle) -> i32 {
    answer(|| {
        let stream = call(|call| call.stream(stream).map(|(handle, _)| handle))?;
        with_subscriptions(|all| {
            if all.contains_key(&stream) {
                return Err(Status::StreamSubscription.because("a thread has subscribed to the stream already"));
            }
            all.insert(stream, Subscription { thread, pending: VecDeque::new() });
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtUnSubscribeReport(thread: Thread, stream: Handle) -> i32 {
    answer(|| {
        let stream = call(|call| call.stream(stream).map(|(handle, _)| handle))?;
        if with_subscriptions(|all| all.get(&stream).is_none_or(|known| known.thread != thread)) {
            return Err(Status::StreamSubscription.because("that thread has not subscribed to the stream"));
        }
        forget_subscription(stream);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtLaunchCallback(
    function: Function,
    argument: *mut c_void,
    kind: i32,
    stream: Handle,
) -> i32 {
    answer(|| {
        // SAFETY: the caller gave this function for this argument.
        let callback = unsafe { bound(function, argument) }?;
        if !matches!(kind, NOT_BLOCKING | BLOCKING) {
            return Err(invalid(format!("there is no kind of callback {kind}")));
        }
        call(|call| {
            let (stream, queue) = call.stream(stream)?;
            if queue.captured_by.is_some() {
                return Err(
                    call.lack("the twin cannot capture `aclrtLaunchCallback`; it captures `aclrtLaunchHostFunc`")
                );
            }
            let (due, done) = (call.host.streams.mark(stream), Mark::default());
            let pending = Pending { due, done: done.clone(), callback };
            if with_subscriptions(|all| all.get_mut(&stream).map(|known| known.pending.push_back(pending))).is_none() {
                let message = "no thread has subscribed to the stream with `aclrtSubscribeReport`".to_owned();
                return Err(call.refuse(Status::NoSubscriber, message));
            }
            if kind == BLOCKING { call.submit(stream, Step::Wait(call.site, done)) } else { Ok(()) }
        })
    })
}

/// The calling thread's next callback, if one is due.
fn take_due() -> Reply<Option<Pending>> {
    // SAFETY: it takes nothing, and cannot fail.
    let me = unsafe { libc::pthread_self() };
    with_subscriptions(|all| {
        let mut mine = all.values_mut().filter(|known| known.thread == me).peekable();
        mine.peek().ok_or_else(|| Status::ThreadSubscription.because("this thread has subscribed to no stream"))?;
        let is_due = |known: &&mut Subscription| known.pending.front().is_some_and(|next| next.due.get().is_some());
        Ok(mine.find(is_due).and_then(|known| known.pending.pop_front()))
    })
}

/// Runs one callback.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtProcessReport(milliseconds: i32) -> i32 {
    answer(|| {
        let (limit, start) = (time_limit(milliseconds), Instant::now());
        if limit.is_none() && milliseconds != FOR_EVER {
            return Err(invalid(format!("the time limit is {milliseconds}, and must be -1 or above 0")));
        }
        let Pending { due, done, callback } = loop {
            // Threads call this in a loop from before they are subscribed, so a failure pauses too.
            match take_due().inspect_err(|_| thread::sleep(BETWEEN_LOOKS))? {
                Some(pending) => break pending,
                None if limit.is_some_and(|limit| start.elapsed() > limit) => {
                    return Err(Status::ReportTimeout.because("no callback has come in time"));
                }
                None => thread::sleep(BETWEEN_LOOKS),
            }
        };
        // It can tell any thread that the stream has got this far, in ways that are not seen.
        call(|call| due.get().map(|reached| call.complete(&reached.clock)));
        callback();
        // The stream's later steps run as this call ends.
        call(|_| _ = done.set(Reached::default()));
        Ok(())
    })
}
