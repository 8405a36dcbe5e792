//! Notifies. Each record lets one wait pass, whichever of the two is called first.

use std::collections::VecDeque;

use super::status::{Reply, answer, answer_with};
use crate::call::{Call, call};
use crate::queue::{Mark, Step};
use crate::{Handle, Status, new_handle};

#[derive(Default)]
pub struct Notify {
    /// The marks of the records that have had no wait, or of the waits that have had no record.
    unpaired: VecDeque<Mark>,
    are_records: bool,
}

impl Notify {
    fn pair(&mut self, is_record: bool) -> Mark {
        if self.are_records != is_record
            && let Some(mark) = self.unpaired.pop_front()
        {
            return mark;
        }
        let mark = Mark::default();
        self.are_records = is_record;
        self.unpaired.push_back(mark.clone());
        mark
    }
}

fn unknown() -> crate::Failure {
    Status::RuntimeInvalidParameter.because("the notify was never created, or has been destroyed")
}

fn submit(call: &mut Call, notify: Handle, stream: Handle, is_record: bool) -> Reply {
    if call.stream(stream)?.1.captured_by.is_some() {
        return Err(call.lack("the twin cannot capture a notify into a model"));
    }
    let mark = call.host.notifies.get_mut(&notify).ok_or_else(unknown)?.pair(is_record);
    call.submit(stream, if is_record { Step::Record(mark) } else { Step::Wait(call.site, mark) })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateNotify(notify: Option<&mut Handle>, flags: u64) -> i32 {
    answer_with(notify, || {
        call(|call| {
            if flags != 0 {
                return Err(call.lack("the twin has only notifies that are made with ACL_NOTIFY_DEFAULT"));
            }
            let handle = new_handle();
            call.host.notifies.insert(handle, Notify::default());
            Ok(handle)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyNotify(notify: Handle) -> i32 {
    answer(|| call(|call| call.host.notifies.remove(&notify).map(drop).ok_or_else(unknown)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtRecordNotify(notify: Handle, stream: Handle) -> i32 {
    answer(|| call(|call| submit(call, notify, stream, true)))
}

/// A wait that would run out of time is reported as one that never ends.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtWaitAndResetNotify(notify: Handle, stream: Handle, _seconds: u32) -> i32 {
    answer(|| call(|call| submit(call, notify, stream, false)))
}
