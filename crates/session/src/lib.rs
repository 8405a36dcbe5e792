//! A [`Session`] owns a device, its observers, its settings and its findings.
//!
//! It never ends the process, and leaves nothing behind when it is dropped. What it cannot decide for itself, it leaves
//! to its [`Owner`]. A process may have several sessions; the exported C functions act on the [`current`] one.
//!
//! ```ignore
//! let session = asctwin_session::current();
//! let address = session.with_device(|device, site| device.allocate(bytes, 0, site));
//! let streams = session.state::<Mutex<Streams>>();
//! ```

#[macro_use]
extern crate asctwin_console;

mod current;
mod fork;
mod launch;
pub mod output;
mod owner;
mod printing;
mod records;
mod session;
pub mod stack;
mod states;

pub use current::{current, make_current, set_fallback};
pub use fork::Paused;
pub use owner::Owner;
pub use records::Records;
pub use session::{Refusal, Session};
pub use stack::host_site;
