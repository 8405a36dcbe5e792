//! What the `Async` copies and fills have in common.

use std::sync::Arc;

use asctwin_model::{Code, Evidence, Span};

use super::status::Reply;
use super::streams::wait_for_stream;
use crate::call::{Call, call};
use crate::queue::{Step, Turn, Work};
use crate::races::Actor;
use crate::{Handle, Status};

struct Queued<F> {
    name: &'static str,
    /// Its addresses in memory from `aclrtMallocHost`.
    pinned: Vec<u64>,
    apply: F,
}

impl<F: Fn(&mut Call, Actor) -> Reply + Send + Sync> Work for Queued<F> {
    fn name(&self) -> &str {
        self.name
    }

    fn title(&self) -> String {
        format!("`{}`", self.name)
    }

    fn run(&self, call: &mut Call, turn: &Turn) -> Reply {
        if self.pinned.iter().all(|&address| call.is_known(address)) {
            return (self.apply)(call, Actor::Stream(turn));
        }
        let message = format!("the host memory of `{}` has been freed by the time that it runs", self.name);
        if let Some(finding) = call.device.findings.error(Code::RaceStream, call.site, || message.clone()) {
            finding.help("call `aclrtFreeHost` only after the last `aclrtSynchronizeStream` that waits for this call");
        }
        Err(Status::RuntimeInvalidParameter.because(message))
    }
}

/// Queues the copy or fill of `sides` that `make` gives, for the call `name`. With memory of the host's that is not
/// pinned, the call returns only when it has ended, and so when all before it on the stream has.
pub fn submit_transfer<F: Fn(&mut Call, Actor) -> Reply + Send + Sync + 'static>(
    name: &'static str,
    stream: Handle,
    sides: &[Span],
    make: impl FnOnce(&mut Call) -> Reply<F>,
) -> Reply {
    let is_pageable = call(|call| {
        let (apply, (_, queue)) = (make(call)?, call.own_stream(stream)?);
        let (here, is_captured) = (queue.place.device, queue.captured_by.is_some());
        let addresses = || sides.iter().filter(|side| !side.is_empty()).map(|side| side.start);
        let is_pageable = addresses().any(|address| !call.is_known(address));
        if is_pageable && is_captured {
            let message = "a stream that is being captured takes only host memory from `aclrtMallocHost`";
            return Err(call.refuse(Status::CaptureWouldBlock, message.to_owned()));
        }
        let mut owners = addresses().filter_map(|address| call.device.owner_of(address));
        if let Some(there) = owners.find(|&owner| !call.can_copy_between(here, owner)) {
            let message =
                || format!("a stream of device {here} is given memory of device {there}, with no peer access");
            call.device.findings.report(Code::BadArgument.given(Evidence::ManualUnclear), call.site, message);
        }
        let pinned = addresses().filter(|&address| call.host.pinned.block(address).is_some()).collect();
        call.submit(stream, Step::Work(call.site, Arc::new(Queued { name, pinned, apply }))).map(|()| is_pageable)
    })?;
    if is_pageable { wait_for_stream(stream) } else { Ok(()) }
}
