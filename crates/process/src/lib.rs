//! The run of a program that makes no session itself: its session, its signals, its watchdog, its report and its status.
//!
//! None of it exists until it is started, and how the runtime came into the process decides when that is:
//!
//! | the runtime is | the run starts | and ends |
//! | --- | --- | --- |
//! | linked, by the executable or by a library of its | before `main` | at exit |
//! | opened with `dlopen` under `ASCTWIN_SETTINGS` | at once | at exit; the runtime stays loaded |
//! | opened with `dlopen` | at the first call or fork with no session | at exit, or at `dlclose`, which undoes it all |
//!
//! So a host that opens the runtime and makes its own sessions never starts it.

mod address_sanitizer;
mod crash;
mod exit;
mod family;
mod fork;
mod kept;
mod life;
mod owner;
mod parcel;
mod progress;
mod watchdog;

pub use self::exit::refuse;
pub use self::life::{Departure, runtime_leaves, runtime_loads};
