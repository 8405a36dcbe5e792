//! Undefined values in the registers that hold results. Their shadow lies in that of UB, past its end.

use asctwin_arch::Pipe;
use asctwin_model::{Access, Context, Instruction, Operand, Sink};

use super::origin::Use;
use super::tracker::Tracker;
use super::wording::{self, Arrival};

impl Tracker {
    /// See `CoreObserver::register_flow`.
    pub fn register_flow(&mut self, instruction: &Instruction, cx: &mut Context) {
        let [result, sources @ ..] = instruction.operands else { return };
        let changes_nothing = result.access == Access::Update
            && sources.iter().all(|source| self.memories.is_region_defined(source.space, &source.region));
        if !changes_nothing {
            self.instruction(instruction, cx);
        }
    }

    pub fn register_read(&mut self, api: &'static str, register: &Operand, cx: &mut Context) {
        let Operand { space, dtype, ref region, .. } = *register;
        let mut undefined = Vec::new();
        self.memories.list_undefined(space, region, &mut undefined);
        let Some(&(_, taint)) = undefined.first() else { return };
        let by = Use {
            actor: self.actor,
            site: cx.site,
            api,
            parameter: "",
            is_element: false,
            pipe: Pipe::S,
            space,
            dtype,
        };
        let (arrival, claim) =
            (Arrival::new(self.origins.origin(taint), Sink::Scalar), format!("`{api}` reads a value that comes"));
        wording::report_use(arrival, by, region.bounds(), &claim, cx);
    }
}
