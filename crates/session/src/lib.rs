//! A [`Session`] owns a device, its observers, its settings and its findings.
//!
//! It never ends the process, and leaves nothing behind when it is dropped. What it cannot decide for itself, it leaves
//! to its [`Owner`]. A process may have several sessions; the exported C functions act on the [`current`] one.

#[macro_use]
extern crate asctwin_console;

mod catching_up;
mod fork;
mod launch;
pub mod output;
mod owner;
mod printing;
mod records;
mod registry;
mod session;
pub mod stack;
mod states;

pub use fork::Paused;
pub use owner::{Debugger, Owner};
pub use records::Records;
pub use registry::current::{current, make_current, served, set_fallback};
pub use registry::{has_had_session, is_device_address, libraries};
pub use session::{Refusal, Session};
pub use stack::host_site;
