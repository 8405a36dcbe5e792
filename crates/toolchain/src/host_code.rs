//! Takes the calls that announce loads, stores and integer wrap out of the functions that no kernel reaches, so that a
//! reference computation on the host runs at full speed. A source that queues copies keeps those of loads and stores,
//! which may come too early.

use std::collections::HashSet;

use object::elf::{EM_AARCH64, EM_X86_64};

use crate::elf::Elf;
use crate::kernels;

const QUEUED_COPIES: [&str; 4] =
    ["aclrtMemcpyAsync", "aclrtMemcpy2dAsync", "aclrtMemcpyBatchAsync", "aclrtMemsetAsync"];

/// On processors other than x86-64 and AArch64 the calls stay, and return at once.
pub fn stop_watching(elf: &mut Elf) {
    // A call instruction, and where in it the relocation points.
    let (no_operation, lead): (&[u8], usize) = match elf.machine {
        EM_X86_64 => (&[0x0f, 0x1f, 0x44, 0x00, 0x00], 1),
        EM_AARCH64 => (&[0x1f, 0x20, 0x03, 0xd5], 0),
        _ => return,
    };
    let is_call = |instruction: &[u8]| if lead == 1 { instruction[0] == 0xe8 } else { instruction[3] & 0xfc == 0x94 };
    // Only its loads tell the outputs of `GmAlloc` from scratch.
    let reads_device = elf.symbols.iter().any(|symbol| symbol.name == "asctwin_shared_allocate");
    let queues_copies = QUEUED_COPIES.iter().any(|name| elf.find(name).is_some());
    let is_hook = |name: &str| {
        let is_access = ["__tsan_write", "__tsan_unaligned_"].iter().any(|hook| name.starts_with(hook))
            || name.starts_with("__tsan_read") && !reads_device;
        name.starts_with("__ubsan_handle_") || is_access && !queues_copies
    };
    let hooks: HashSet<_> = (0..elf.symbols.len()).filter(|&id| is_hook(&elf.symbols[id].name)).collect();
    let kernels: Vec<_> = kernels::kernels(elf).iter().map(|kernel| kernel.section).collect();
    let reached = elf.reachable(&kernels, |_| true).into_iter().filter_map(|symbol| elf.symbols[symbol].section);
    let device_code: HashSet<_> = reached.chain(kernels.iter().copied()).collect();
    for section in (0..elf.sections.len()).filter(|section| !device_code.contains(section)) {
        let mut relocations = std::mem::take(&mut elf.sections[section].relocations);
        relocations.retain(|relocation| {
            let Some(start) =
                (relocation.offset as usize).checked_sub(lead).filter(|_| hooks.contains(&relocation.symbol))
            else {
                return true;
            };
            let instruction = &mut elf.contents_mut(section)[start..][..no_operation.len()];
            let removable = is_call(instruction);
            if removable {
                instruction.copy_from_slice(no_operation);
            }
            !removable
        });
        elf.sections[section].relocations = relocations;
    }
}
