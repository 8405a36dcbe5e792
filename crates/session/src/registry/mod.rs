//! What holds for the whole process, and so for no one session. All of this crate's statics are here.

mod addresses;
pub(crate) mod current;
pub mod libraries;

use std::sync::Mutex;

use asctwin_model::{Site, Span, lock};

pub(crate) use self::addresses::OWN_DEVICE;
pub use self::addresses::is_device_address;

/// The addresses of each live session's device. `None` until there has been a session.
static DEVICES: Mutex<Option<Vec<Span>>> = Mutex::new(None);

/// Whether the process has made a session, even one that is gone.
pub fn has_had_session() -> bool {
    lock(&DEVICES).is_some()
}

/// A session's place in the registry.
pub(crate) struct Enrolment(Span);

impl Enrolment {
    pub fn new(addresses: Span) -> Self {
        let mut devices = lock(&DEVICES);
        let devices = devices.get_or_insert_default();
        addresses::add(addresses, devices.is_empty());
        devices.push(addresses);
        Self(addresses)
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        let mut devices = lock(&DEVICES);
        let devices = devices.get_or_insert_default();
        // The next session may have been given these addresses already.
        devices.iter().position(|&addresses| addresses == self.0).inspect(|&place| _ = devices.remove(place));
        if devices.is_empty() {
            addresses::clear();
            Site::forget_all();
            asctwin_report::forget_kept_lines();
        }
    }
}
