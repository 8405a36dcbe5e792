//! The registers VA0 to VA7, from which `scatter_vnchwconv` takes its blocks.

use asctwin_machine::{Core, Part, Step, call};

use super::transpose::{BlockList, BlockTranspose, transpose_blocks};

const REGISTERS: usize = 8;
const ADDRESSES: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AddressRegister {
    addresses: [u64; 8],
}

#[derive(Clone, Copy, Default)]
struct AddressRegisters([AddressRegister; REGISTERS]);

impl Part for AddressRegisters {
    fn inherited(&self) -> Option<Box<dyn Part>> {
        Some(Box::new(*self))
    }
}

impl AddressRegisters {
    /// A list fills two neighbours. The one after the last is never set.
    fn list(&self, first: u8, like: BlockList) -> BlockList {
        let address =
            |place: usize| self.0.get(usize::from(first) + place / ADDRESSES).map(|it| it.addresses[place % ADDRESSES]);
        BlockList { starts: std::array::from_fn(|place| address(place).unwrap_or(0) as u32), ..like }
    }
}

#[call(asctwin_set_address_register, Any)]
pub fn set_address_register(core: &mut Core, register: u8, value: &AddressRegister) -> Step {
    core.require_range("set_va_reg_sb", "addr", register, 0..=REGISTERS as i128 - 1)?;
    core.part::<AddressRegisters>().0[usize::from(register)] = *value;
    Ok(())
}

/// `call` has all but its blocks.
#[call(asctwin_transpose_registers, Vector)]
pub fn transpose_registers(core: &mut Core, call: &BlockTranspose, dst: u8, src: u8) -> Step {
    let registers = core.part::<AddressRegisters>();
    let call = BlockTranspose { dst: registers.list(dst, call.dst), src: registers.list(src, call.src), ..*call };
    transpose_blocks(core, &call)
}
