//! Looking at a tensor in order to print it.
//!
//! No observer is told. A dump may look at a freed slot or at bytes that nothing wrote, and must neither cause a finding
//! about the kernel nor hide one.

use asctwin_arch::Space;
use asctwin_machine::{Core, Tensor, TensorKind};
use asctwin_model::{Code, Evidence, MemoryView, Span};

/// As many of the first `count` elements as exist. `None` if there is nothing to show on this core.
pub fn peek(core: &mut Core, api: &str, tensor: &Tensor, count: u64) -> Option<Vec<u8>> {
    let Tensor { address, space, dtype, .. } = *tensor;
    if tensor.kind == TensorKind::Invalid {
        core.error(Code::TensorInvalid, || format!("`{api}` is given a tensor that has no memory"));
        return None;
    }
    if !core.has_memory(space) {
        return None;
    }
    let wanted = Span::at(address, dtype.bytes_of(count));
    let room = if space == Space::Gm {
        core.memory.allocation(address).filter(|known| known.freed_at.is_none()).map(|known| known.span)
    } else {
        Some(Span::at(0, core.memory.size_of(space)))
    };
    let Some(room) = room.filter(|room| room.contains(Span::at(address, 1))) else {
        core.error(Code::ReadUnallocated, || {
            format!("`{api}` is given an address that lies in no allocation of {space}")
        });
        return None;
    };
    let inside = Span { start: address, end: wanted.end.min(room.end) };
    if inside != wanted {
        let (existing, end) = (
            inside.len() * 8 / u64::from(dtype.bits()),
            if space == Space::Gm { "its allocation" } else { space.name() },
        );
        core.report(Code::ReadOutOfBounds.given(Evidence::OnlyPrinted), || {
            format!("`{api}` asks for {count} elements, but {end} ends after {existing}; only those are shown")
        });
    }
    core.settle(space, inside);
    core.memory.bytes(space, inside).map(<[u8]>::to_vec)
}
