//! `aclrtMemset`, on either side.

use std::ptr;

use asctwin_model::{Access, Region, Span};

use super::queued::submit_transfer;
use super::status::{Reply, answer};
use crate::call::{Call, call};
use crate::races::Actor;
use crate::{Handle, Status};

struct Fill {
    span: Span,
    value: u8,
}

impl Fill {
    fn new(call: &mut Call, span: Span, room: u64, value: i32) -> Reply<Self> {
        if span.len() > room {
            let message = format!("{} bytes are to be set where there is room for {room}", span.len());
            return Err(call.refuse(Status::InvalidParameter, message));
        }
        Ok(Self { span, value: value as u8 })
    }

    fn apply(&self, call: &mut Call, actor: Actor) -> Reply {
        let Self { span, value } = *self;
        if span.is_empty() {
            return Ok(());
        }
        call.transfer(actor, &[(Access::Write, Region::Span(span))], |call| {
            if call.on_device(span.start) {
                return Ok(call.device.write(span, call.site, |bytes| bytes.fill(value))?);
            }
            call.check_host_side(span, true)?;
            // SAFETY: the program vouches for its own memory, as it does to `memset`.
            unsafe { ptr::write_bytes(span.start as *mut u8, value, span.len() as usize) };
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemset(address: u64, room: u64, value: i32, count: u64) -> i32 {
    let span = Span::at(address, count);
    answer(|| call(|call| Fill::new(call, span, room, value)?.apply(call, Actor::Blocking("aclrtMemset"))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemsetAsync(address: u64, room: u64, value: i32, count: u64, stream: Handle) -> i32 {
    let span = Span::at(address, count);
    answer(|| {
        submit_transfer("aclrtMemsetAsync", stream, &[span], |call| {
            Fill::new(call, span, room, value).map(|fill| move |call: &mut Call, actor: Actor| fill.apply(call, actor))
        })
    })
}
