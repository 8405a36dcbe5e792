//! The user's process: how it starts, and that it ends with a report.

mod address_sanitizer;
mod crash;
#[cfg(target_arch = "x86_64")]
mod division;
mod exit;
mod family;
mod fork;
mod outputs;
mod owner;
mod parcel;
mod progress;
mod signals;
mod watchdog;

use asctwin_session::{output, stack};

pub use self::exit::refuse;
pub use self::signals::take_if_unclaimed as take_signal_if_unclaimed;

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    asctwin_session::set_fallback(|| owner::session().clone());
    fork::follow_forks();
    exit::report_at_exit();
    // The first walk loads the unwinder, which a signal handler must not have to do.
    drop(stack::unwind());
    crash::report_crashes();
    address_sanitizer::listen();
    watchdog::watch();
}
