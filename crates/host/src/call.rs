//! What ACL keeps for a session, and the one way to reach it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use asctwin_machine::Device;
use asctwin_model::{Code, Site, lock};
use asctwin_session::{Session, current, host_site};

use crate::acl::{Event, Model, Notify, Place, with_contexts};
use crate::order::{Crowding, Order};
use crate::pinned::Pinned;
use crate::queue::Streams;
use crate::witness::Witness;
use crate::{Failure, Status};

/// Names a stream, an event, a context or a captured model. 0 is the null handle.
pub type Handle = usize;

/// The handles below this are those of the devices' default contexts.
const FIRST_HANDLE: Handle = 0x1000;
pub const HANDLE_STEP: Handle = 0x10;

#[derive(Default)]
struct HandleCount(AtomicUsize);

pub fn new_handle() -> Handle {
    FIRST_HANDLE + HANDLE_STEP * current().state::<HandleCount>().0.fetch_add(1, Ordering::Relaxed)
}

#[derive(Default)]
pub struct Host {
    pub streams: Streams,
    pub events: BTreeMap<Handle, Event>,
    pub notifies: BTreeMap<Handle, Notify>,
    pub models: BTreeMap<Handle, Model>,
    pub pinned: Pinned,
    /// The devices that have had memory allocated.
    pub owners: BTreeSet<u8>,
    /// Each device with another whose memory it may reach.
    pub peers: BTreeSet<(u8, u8)>,
    pub order: Order,
    pub crowding: Crowding,
    pub witness: Witness,
}

/// One call of the program's. Calls take turns.
pub struct Call<'a> {
    pub session: &'a Session,
    pub device: &'a mut Device,
    pub host: &'a mut Host,
    /// While a task runs, the call that submitted it.
    pub site: Site,
    pub place: Place,
}

impl Call<'_> {
    /// Programs seldom look at what a call returns, so one that is refused is a finding too.
    pub fn refuse(&mut self, status: Status, message: String) -> Failure {
        self.device.findings.error(Code::BadArgument, self.site, || message.clone());
        status.because(message)
    }

    /// Refuses what the device can do, and the twin cannot.
    pub fn lack(&mut self, message: &str) -> Failure {
        self.device.findings.error(Code::Unsupported, self.site, || message.to_owned());
        Status::NotSupported.because(message)
    }
}

/// Runs `work`, and then every task that can run.
pub fn call<R>(work: impl FnOnce(&mut Call) -> R) -> R {
    call_at(host_site(), work)
}

pub fn call_at<R>(site: Site, work: impl FnOnce(&mut Call) -> R) -> R {
    let session = current();
    let (result, mut due) = enter(&session, site, |call| (work(call), call.advance()));
    // Outside the locks, since it is the program's own code.
    while let Some((stream, callback)) = due {
        callback();
        due = enter(&session, site, |call| {
            call.host.streams.end_callback(stream);
            call.advance()
        });
    }
    result
}

fn enter<R>(session: &Session, site: Site, work: impl FnOnce(&mut Call) -> R) -> R {
    session.with_device_at(site, |device, site| {
        let state = session.state::<Mutex<Host>>();
        let host = &mut *lock(&state);
        host.witness.attach(device, &session.settings());
        host.witness.take_freed().into_iter().for_each(|span| host.order.forget(span));
        let place = with_contexts(|contexts| contexts.place());
        let result = work(&mut Call { session, device, host, site, place });
        host.pinned.watch();
        result
    })
}
