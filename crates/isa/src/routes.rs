//! The pipe that moves data between two memories, by the chip's table.

use asctwin_arch::{Mover, Pipe};
use asctwin_machine::{Core, Rejected, Step, Tensor, TensorKind};
use asctwin_model::Code;

/// The kind of instruction that moves `src` to `dst`, if any does.
#[inline]
pub fn mover_between(core: &Core, dst: &Tensor, src: &Tensor) -> Option<Mover> {
    core.chip.arch.routes.get(src.space, dst.space).map(|route| route.mover)
}

/// The pipe on which a call that works as one of `movers` takes `src` to `dst`.
#[inline]
pub fn pipe_between(core: &mut Core, api: &str, dst: &Tensor, src: &Tensor, movers: &[Mover]) -> Step<Pipe> {
    let (from, to) = (src.space, dst.space);
    match core.chip.arch.routes.get(from, to) {
        Some(route) if movers.contains(&route.mover) => Ok(route.pipe),
        // Any pipe that the core has will do to announce it, so that the finding is `tensor-invalid`.
        _ if src.kind == TensorKind::Invalid || dst.kind == TensorKind::Invalid => Ok(Pipe::Mte2),
        _ => {
            core.error(Code::BadArgument, || format!("this form of `{api}` has no path from {from} to {to}"));
            Err(Rejected)
        }
    }
}
