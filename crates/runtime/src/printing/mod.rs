//! What kernels print. Each core collects its records, and they are shown when the launch ends, in core order.
//! A core that prints much hands them over between rounds. Under a debugger they are shown as they are made.

mod calls;
mod files;
mod terminal;

use asctwin_dump::Record;
use asctwin_machine::{Core, Printed};
use asctwin_model::{CoreId, KernelType};

pub use self::files::configure;

use crate::session::settings;
use crate::{debugger, process};

/// Adds to what the core's block has printed.
pub fn emit(core: &mut Core, record: Record) {
    if debugger::is_attached() && is_chosen(core.id) {
        terminal::show_at_once(core, &record);
    }
    core.print(record);
}

pub fn show(kernel: &str, kernel_type: KernelType, printed: &[Printed]) {
    process::clear_progress();
    files::save(printed);
    if !debugger::is_attached() {
        let chosen: Vec<_> = printed.iter().filter(|printed| is_chosen(printed.core)).collect();
        terminal::show(kernel, kernel_type, &chosen);
    }
}

fn is_chosen(core: CoreId) -> bool {
    settings().print_cores.as_ref().is_none_or(|cores| cores.contains(&core))
}
