//! The host's waits. One lasts only while a stream is held, and another thread may yet let it go.

use std::thread;
use std::time::{Duration, Instant};

use asctwin_model::Code;
use asctwin_session::host_site;

use crate::acl::{Place, Reply, with_contexts};
use crate::call::{Call, call_at};
use crate::order::Clock;
use crate::queue::{Mark, Stream};
use crate::{Failure, Status};

/// As a limit in milliseconds.
pub const FOR_EVER: i32 = -1;
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(1);
/// How long a thread that the twin has not met gets to make its first call.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn time_limit(milliseconds: i32) -> Option<Duration> {
    u64::try_from(milliseconds).ok().filter(|&limit| limit > 0).map(Duration::from_millis)
}

/// Blocks until the marks that `pick` gives are reached. `late` is the status if that takes over `milliseconds`.
pub fn wait(milliseconds: i32, late: Status, pick: impl FnOnce(&mut Call) -> Reply<Vec<Mark>>) -> Reply {
    let site = host_site();
    let marks = call_at(site, pick)?;
    let limit = time_limit(milliseconds);
    let start = Instant::now();
    while marks.iter().any(|mark| mark.get().is_none()) {
        match limit {
            Some(limit) if start.elapsed() > limit => return Err(late.because("the wait has run out of time")),
            None if start.elapsed() > PATIENCE && !with_contexts(|contexts| contexts.has_company()) => {
                // The last other thread may have made its record since the look above.
                let is_stuck = || marks.iter().any(|mark| mark.get().is_none());
                call_at(site, |call| if is_stuck() { Err(call.give_up(late)) } else { Ok(()) })?;
            }
            _ => thread::sleep(BETWEEN_LOOKS),
        }
    }
    call_at(site, |call| marks.iter().filter_map(|mark| mark.get()).for_each(|reached| call.complete(&reached.clock)));
    Ok(())
}

/// Blocks until the streams of the places that `picks` have done what they have been given so far.
pub fn wait_for_places(milliseconds: i32, picks: impl Fn(&Call, Place) -> bool) -> Reply {
    wait(milliseconds, Status::StreamTimeout, |call| {
        let picked = call.host.streams.all.iter().filter(|(_, stream)| picks(call, stream.place));
        let picked = Vec::from_iter(picked.map(|(&handle, _)| handle));
        Ok(picked.into_iter().map(|handle| call.host.streams.mark(handle)).collect())
    })
}

impl Call<'_> {
    /// The host has learnt that these tasks are complete.
    pub fn complete(&mut self, clock: &Clock) {
        self.host.order.complete(clock);
        self.retire_copies();
    }

    fn give_up(&mut self, status: Status) -> Failure {
        let streams = &mut self.host.streams.all;
        let waits = Vec::from_iter(streams.values().filter_map(Stream::held_at));
        streams.values_mut().for_each(Stream::discard);
        let (message, help) = if waits.is_empty() {
            ("a host function waits for a stream that waits for that function", "make no ACL call in a host function")
        } else {
            (
                "the host waits for a stream that waits for a record which never comes",
                "call `aclrtRecordNotify` or `aclrtRecordEvent` before this, on a stream that is not held itself; \
                 a callback needs a thread in `aclrtProcessReport`",
            )
        };
        if let Some(finding) = self.device.findings.error(Code::Deadlock, self.site, || message.to_owned()) {
            finding.help(help);
            waits.into_iter().for_each(|site| _ = finding.related(site, "a stream is held here"));
        }
        status.because(message)
    }
}
