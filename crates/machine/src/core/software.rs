//! What a core offers to software that stands between the kernel and the instructions.

use asctwin_model::{Code, Operand, Span};

use crate::Core;

/// Global memory that a library is using, and that the kernel must leave alone.
#[derive(Clone, Copy, Debug)]
pub struct Reserved {
    pub span: Span,
    /// As in "writes at byte 8 of ...".
    pub description: &'static str,
    pub help: &'static str,
}

/// It lasts for one block.
#[derive(Default)]
pub struct Software {
    pub reserved: Option<Reserved>,
    /// What findings call every operand.
    pub(super) operand_name: Option<&'static str>,
    /// Run when a `TPipe` or the block ends.
    closers: Vec<fn(&mut Core)>,
}

impl Core {
    /// Runs `work`, whose instructions stand for a step on what the kernel knows as `name`.
    pub fn naming_operands<R>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        self.software.operand_name = Some(name);
        let result = work(self);
        self.software.operand_name = None;
        result
    }

    /// Calls back into the kernel's own code, which may issue instructions.
    pub fn call_kernel(&mut self, callback: impl FnOnce()) {
        let (site, name) = (self.site, self.software.operand_name.take());
        crate::scheduler::lend(self, callback);
        self.software.operand_name = name;
        self.set_site(site);
    }

    /// Has `close` run once, when the next `TPipe` ends or else when the block does.
    pub fn close_with_pipe(&mut self, close: fn(&mut Self)) {
        self.software.closers.push(close);
    }

    pub(crate) fn run_closers(&mut self) {
        std::mem::take(&mut self.software.closers).into_iter().for_each(|close| close(self));
    }

    #[inline]
    pub(super) fn check_not_reserved(&mut self, api: &str, store: &Operand) {
        if let Some(reserved) = self.software.reserved.filter(|reserved| store.region.touches(reserved.span)) {
            let offset = store.region.bounds().start.saturating_sub(reserved.span.start);
            let message = || format!("`{api}` writes at byte {offset} of {}", reserved.description);
            if let Some(finding) = self.report(Code::WriteOutOfBounds, message) {
                finding.help(reserved.help);
            }
        }
    }
}
