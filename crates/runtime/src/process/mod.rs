//! The user's process: how it starts, and that it ends with a report.

mod address_sanitizer;
mod crash;
#[cfg(target_arch = "x86_64")]
mod division;
mod exit;
mod family;
mod fork;
mod output;
mod parcel;
mod progress;
mod signals;
mod stack;
mod watchdog;

pub use self::crash::prepare_thread;
pub use self::exit::refuse;
pub use self::fork::{hand_over_findings, refuse_lost_results};
pub use self::output::{is_coloured, print, say};
pub use self::progress::clear as clear_progress;
pub use self::signals::take_if_unclaimed as take_signal_if_unclaimed;
pub use self::stack::host_site;

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    fork::follow_forks();
    exit::report_at_exit();
    // The first walk loads the unwinder, which a signal handler must not have to do.
    drop(stack::unwind());
    crash::report_crashes();
    address_sanitizer::listen();
    watchdog::watch();
}
