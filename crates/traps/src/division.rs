//! Integer division by zero in a kernel.
//!
//! x86 traps on it. The device goes on: libraries that run on it take remainders by zero, and leave them unused. So the
//! instruction is given results, and stepped over.

use std::ffi::c_void;

use asctwin_machine::with_core;
use asctwin_model::Site;
use asctwin_session::stack;

use crate::zero_divisors;

/// A `div` or `idiv`.
#[derive(Debug, PartialEq, Eq)]
struct Division {
    length: usize,
    bits: u32,
}

/// Reads no byte past the instruction's end.
fn decode(byte: impl Fn(usize) -> u8) -> Option<Division> {
    let is_prefix = |byte| matches!(byte, 0x2e | 0x40..=0x4f | 0x64..=0x67);
    let opcode = (0..14).find(|&at| !is_prefix(byte(at)))?;
    let bits = match byte(opcode) {
        0xf6 => 8,
        0xf7 if opcode > 0 && byte(opcode - 1) & 0xf8 == 0x48 => 64,
        0xf7 => 32,
        _ => return None,
    };
    let (mode, operation, operand) = (byte(opcode + 1) >> 6, byte(opcode + 1) >> 3 & 7, byte(opcode + 1) & 7);
    let has_index = mode != 3 && operand == 4;
    let base = if has_index { byte(opcode + 2) & 7 } else { operand };
    let displacement = match (mode, base) {
        (1, _) => 1,
        (2, _) | (0, 5) => 4,
        _ => 0,
    };
    (operation >= 6).then_some(Division { length: opcode + 2 + usize::from(has_index) + displacement, bits })
}

/// If a kernel's own division has trapped, reports it and steps over it.
///
/// # Safety
/// `context` is the third argument of the handler of SIGFPE.
pub unsafe fn step_over(context: *mut c_void) -> Option<()> {
    // SAFETY: the caller's promise.
    let registers = unsafe { &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    let [next, low, high] = [libc::REG_RIP, libc::REG_RAX, libc::REG_RDX].map(|name| name as usize);
    let at = registers[next] as u64;
    // SAFETY: the CPU has just read these bytes.
    let division = decode(|offset| unsafe { *(at as *const u8).add(offset) })?;
    let whole = registers[low] as u64;
    let dividend = whole & u64::MAX >> (64 - division.bits);
    let (quotient, remainder) = with_core(|core| {
        zero_divisors::divide(core, Site::intern(&stack::unwind_from(at).collect::<Vec<_>>()), dividend)
    })?;
    (registers[low], registers[high]) = match division.bits {
        8 => ((whole & !0xffff | remainder << 8 | quotient) as i64, registers[high]),
        _ => (quotient as i64, remainder as i64),
    };
    registers[next] += division.length as i64;
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_operand_has_its_length() {
        let forms: [(&[u8], u32); 7] = [
            (&[0xf7, 0xf1], 32),                   // div ecx
            (&[0x49, 0xf7, 0xfc], 64),             // idiv r12
            (&[0x40, 0xf6, 0xf6], 8),              // div sil
            (&[0xf7, 0x75, 0xd0], 32),             // div [rbp - 48]
            (&[0x41, 0xf7, 0x34, 0x24], 32),       // div [r12]
            (&[0xf7, 0xb4, 0x24, 0, 1, 0, 0], 32), // div [rsp + 256]
            (&[0x48, 0xf7, 0x35, 0, 1, 0, 0], 64), // div [rip + 256]
        ];
        for (code, bits) in forms {
            assert_eq!(decode(|at| code[at]), Some(Division { length: code.len(), bits }));
        }
        assert_eq!(decode(|at| [0xf7, 0xe1][at]), None, "mul ecx");
    }
}
