//! The registers that hold results. An undefined value that passes through one stays undefined.

use asctwin_arch::{DType, Space, VectorRate};
use asctwin_model::{Access, Flow, Instruction, MemoryView, Operand, Region};

use crate::{Core, Register, Tensor, TensorKind};

/// The most that a register holds.
const REGISTER_BYTES: u64 = 16;

impl Core {
    /// A register as an operand of `announce_register_flow`. Its address lies past the end of UB.
    pub fn register_operand(&self, register: Register, access: Access, dtype: DType) -> Operand {
        let address = self.memory.size_of(Space::Ub) + register as u64 * REGISTER_BYTES;
        let bytes = if register == Register::Compare { REGISTER_BYTES } else { dtype.size().into() };
        let tensor = Tensor { address, dtype, kind: TensorKind::Global, ..Tensor::INVALID };
        tensor.operand(register.name(), access, Region::at(address, bytes))
    }

    /// Says how the running call moves values to or from a register. Operands that are in UB must lie inside it.
    pub fn announce_register_flow(&mut self, api: &'static str, operands: &[Operand], flow: Flow) {
        let instruction = Instruction::vector(api, operands, 0, VectorRate::Full).with_flow(flow);
        self.notify(|observer, cx| observer.register_flow(&instruction, cx));
    }

    /// The running call has put in the register a value that depends on all of `source`, or on nothing.
    pub fn fill_register(&mut self, register: Register, api: &'static str, source: Option<&Operand>) {
        self.define(register);
        match source.filter(|source| self.memory.bytes(source.space, source.region.bounds()).is_some()) {
            Some(source) => {
                let read = Operand { access: Access::Read, ..source.clone() };
                let operands = [self.register_operand(register, Access::Write, source.dtype), read];
                self.announce_register_flow(api, &operands, Flow::Mixed);
            }
            None => {
                let operands = [self.register_operand(register, Access::Write, DType::U32)];
                self.announce_register_flow(api, &operands, Flow::Mixed);
            }
        }
    }

    /// As `use_register`, for one that holds results. One that was never set is reported here, and not again.
    pub fn use_data_register(&mut self, register: Register, api: &'static str) {
        if !self.registers.is_defined(register) {
            self.use_register(register, api);
            self.fill_register(register, api, None);
        }
    }

    /// The scalar unit reads the register.
    pub fn read_data_register(&mut self, register: Register, api: &'static str) {
        self.use_data_register(register, api);
        if matches!(register, Register::Sum | Register::Extreme) {
            // Every result has these bytes, whatever its type.
            let operand = self.register_operand(register, Access::Read, DType::F16);
            self.notify(|observer, cx| observer.register_read(api, &operand, cx));
        }
    }
}
