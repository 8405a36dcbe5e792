//! The system workspace, through which the device passes a mixed kernel's messages and its data from UB.
//!
//! The twin passes them by a way of its own, so it checks instead that the workspace is there, and is left alone.

use asctwin_arch::{CoreKind, DType, Pipe, Space};
use asctwin_machine::{Core, Memory, Reserved, Tensor};
use asctwin_model::{Code, Flow, Instruction, MemoryView, Span};

/// Each vector core has a ring of messages for each way; after those of all cores come their counters, and then a mirror of each UB.
const MOST_VECTOR_CORES: u64 = 50;
const MESSAGE_BYTES: u64 = 128;
const RING_BYTES: u64 = 64 * MESSAGE_BYTES * 2;
const COUNTER_BYTES: u64 = 512;
const STATUS_BYTES: u64 = 64;
const STATUS_START: u64 = MOST_VECTOR_CORES * (RING_BYTES + COUNTER_BYTES);
const MIRRORS_START: u64 = STATUS_START + MOST_VECTOR_CORES * STATUS_BYTES;

const HELP: &str = "allocate `GetLibApiWorkSpaceSize()` bytes before the kernel's own workspace, and mark the parameter \
                    `__kfc_workspace__`; an operator's tiling function adds them to `GetWorkspaceSizes(1)[0]`";

/// The places of vector cores that this launch uses. Each cube core has them all, whatever the kernel's ratio.
fn places(core: &Core) -> u64 {
    let cubes = core.launch().cores.iter().filter(|core| core.kind == CoreKind::Cube).count();
    u64::from(core.chip.arch.vector_core.per_ai_core) * cubes as u64
}

/// `REGIST_MATMUL_OBJ`.
pub(super) fn claim(core: &mut Core, address: u64) {
    const API: &str = "REGIST_MATMUL_OBJ";
    core.software.reserved = Some(reserved(Span::at(address, 0)));
    extend(core, API, STATUS_START + places(core) * STATUS_BYTES);
    if let Some(used) = core.software.reserved.take_if(|_| core.id.kind == CoreKind::Vector) {
        let per_ai_core = u32::from(core.chip.arch.vector_core.per_ai_core);
        let place = u64::from(core.facts.physical / core.facts.sub_blocks * per_ai_core + core.facts.sub_block);
        let ring = Tensor::global(address, DType::U8).advanced(place * RING_BYTES);
        let operands = [ring.spoiled("workspace", ring.elements(MESSAGE_BYTES))];
        let first_message = Instruction::copy(API, Pipe::Mte3, &operands).with_flow(Flow::Mixed);
        core.issue(&first_message, Memory::spoil_operands);
        core.software.reserved = Some(used);
    }
}

/// A call that takes data to or from UB.
pub(super) fn claim_mirrors(core: &mut Core, api: &str) {
    extend(core, api, MIRRORS_START + places(core) * core.chip.size_of(Space::Ub));
}

fn extend(core: &mut Core, api: &str, needed: u64) {
    let Some(used) = core.software.reserved.map(|used| used.span).filter(|used| used.len() < needed) else { return };
    let allocation = core.memory.allocation(used.start).filter(|allocation| allocation.freed_at.is_none());
    let room = allocation.map_or(0, |allocation| allocation.padded.end.saturating_sub(used.start));
    core.software.reserved = (room >= needed).then(|| reserved(Span::at(used.start, needed)));
    if room >= needed {
        return;
    }
    let (code, what) = match allocation {
        Some(allocation) => (Code::WriteOutOfBounds, format!("has {}", allocation.span.end.saturating_sub(used.start))),
        None if used.start == 0 => (Code::WriteUnallocated, "is a null pointer".to_owned()),
        None => (Code::WriteUnallocated, "is not device memory".to_owned()),
    };
    let message = || format!("`{api}` uses the first {needed} bytes of the system workspace, which {what}");
    if let Some(finding) = core.error(code, message) {
        finding.help(HELP);
        if let Some(allocation) = allocation {
            finding.related(allocation.allocated_at, "allocated here");
        }
    }
}

fn reserved(span: Span) -> Reserved {
    Reserved {
        span,
        description: "the system workspace, which `Matmul` is using",
        help: "the kernel's own workspace starts at `GetUserWorkspace(workspace)`",
    }
}
