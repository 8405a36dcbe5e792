//! Refuses the calls and types that a smaller chip lacks. The call still runs, so that one fault gives one finding.

use asctwin_arch::{DType, Lacks, Rounding};
use asctwin_model::{Access, AtomicOp, Code, Instruction, Work};

use crate::Core;

impl Core {
    #[inline(never)]
    pub(super) fn check_chip_has(&mut self, lacks: &Lacks, instruction: &Instruction) {
        self.check_chip_calls(instruction.name);
        if matches!(instruction.work, Work::VectorSequence { .. }) && lacks.high_level_form(instruction.name) {
            self.report_lacking(|chip| format!("{chip} has no high-level `{}`", instruction.name));
        }
        // Later operands are tables, bits and work space, of types that do not depend on the data's.
        for operand in instruction.operands.iter().take(2) {
            self.check_chip_takes(lacks, instruction.name, operand.dtype);
            if let Access::Atomic(op) = operand.access {
                let setter = match op {
                    AtomicOp::Add => "SetAtomicAdd",
                    AtomicOp::Max => "SetAtomicMax",
                    AtomicOp::Min => "SetAtomicMin",
                };
                self.check_chip_calls(setter);
                self.check_chip_takes(lacks, setter, operand.dtype);
            }
        }
    }

    /// An instruction is checked as it is issued. This is for a call that issues none.
    #[inline]
    pub fn check_chip_calls(&mut self, api: &str) {
        if self.chip.arch.lacks.is_some_and(|lacks| lacks.call(api)) {
            self.report_lacking(|chip| format!("{chip} has no `{api}`"));
        }
    }

    fn check_chip_takes(&mut self, lacks: &Lacks, api: &str, dtype: DType) {
        if lacks.dtype(api, dtype) {
            self.report_lacking(|chip| format!("`{api}` does not take {dtype} on {chip}"));
        }
    }

    pub fn check_chip_casts(&mut self, lacks: &Lacks, api: &str, (from, to): (DType, DType), mode: Rounding) {
        match lacks.cast(from, to, mode) {
            Some(modes) if modes.is_empty() => {
                self.report_lacking(|chip| format!("`{api}` has no conversion from {from} to {to} on {chip}"))
            }
            Some(modes) => self.report_lacking(|chip| {
                format!("`{api}` from {from} to {to} does not take {} on {chip}; it takes {modes}", mode.name())
            }),
            None => {}
        }
    }

    #[cold]
    fn report_lacking(&mut self, message: impl FnOnce(&str) -> String) {
        let chip = self.chip.name;
        if let Some(finding) = self.error(Code::BadArgument, || message(chip)) {
            finding.help("the call's page in the vendor's manual lists the products that have it, and their types");
        }
    }
}
