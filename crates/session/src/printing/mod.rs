//! What kernels print. Each core collects its records, and they are shown when the launch ends, in core order.
//! A core that prints much hands them over between rounds. Under a debugger they are shown as they are made.

mod files;
mod terminal;

use std::sync::Mutex;

use asctwin_dump::Record;
use asctwin_machine::{Core, Printed};
use asctwin_model::{CoreId, KernelType, lock};
use serde_json::Value;

use self::files::Request;
use crate::Session;

#[derive(Default)]
pub(crate) struct Printing {
    files: Mutex<Option<Request>>,
    /// Under a debugger, the core that printed last.
    last_core: Mutex<Option<CoreId>>,
}

impl Session {
    /// Takes in the document that `aclInit` was given, which may ask for dump files. The error says what is wrong with it.
    pub fn configure_dump_files(&self, config: &Value) -> Result<(), String> {
        let mut files = lock(&self.printing.files);
        *files = None;
        *files = Request::of(config)?;
        Ok(())
    }

    /// Adds to what the core's block has printed.
    pub fn print(&self, core: &mut Core, record: Record) {
        if self.debugger.is_some() && self.shows_prints_of(core.id) {
            let follows_another = lock(&self.printing.last_core).replace(core.id) != Some(core.id);
            terminal::show_at_once(core, &record, follows_another);
        }
        core.print(record);
    }

    pub(crate) fn show(&self, kernel: &str, kernel_type: KernelType, printed: &[Printed]) {
        self.owner.will_print();
        let saved = lock(&self.printing.files).as_mut().map_or(Ok(()), |request| request.save(printed));
        if let Err(problem) = saved {
            self.refuse(problem);
        }
        if self.debugger.is_none() {
            let chosen: Vec<_> = printed.iter().filter(|printed| self.shows_prints_of(printed.core)).collect();
            terminal::show(kernel, kernel_type, &chosen);
        }
    }

    fn shows_prints_of(&self, core: CoreId) -> bool {
        self.settings().print_cores.as_ref().is_none_or(|cores| cores.contains(&core))
    }
}
