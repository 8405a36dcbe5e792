//! A vector core has no way to L1. Software on its cube core makes such a copy for it, where a library provides that.

use asctwin_arch::{CoreKind, Space};
use asctwin_machine::{Core, Part, Rejected, Step};
use asctwin_model::Code;

use super::blocks::BlockCopy;
use crate::cube::NdToNz;

/// A `DataCopy` to `TSCM`.
#[derive(Clone, Copy)]
pub enum L1Copy {
    Blocks(BlockCopy),
    NdToNz(NdToNz),
}

/// Who takes this vector core's copies to its cube core.
#[derive(Default)]
pub struct L1Courier(pub Option<fn(&mut Core, L1Copy) -> Step>);

impl Part for L1Courier {}

/// With no courier, a copy from global memory is dropped.
pub(crate) fn send(core: &mut Core, copy: L1Copy) -> Step {
    let (L1Copy::Blocks(BlockCopy { src, .. }) | L1Copy::NdToNz(NdToNz { src, .. })) = copy;
    match core.part::<L1Courier>().0 {
        Some(send) => send(core, copy),
        None if src.space == Space::Gm => Ok(()),
        None => Err(report_unserved(core, "DataCopy")),
    }
}

/// A vector core's call needs its cube core, which does not listen.
pub fn report_unserved(core: &mut Core, api: &str) -> Rejected {
    let has_cube = core.launch().kernel_type.cores_per_block(CoreKind::Cube) > 0;
    if let Some(finding) = core.error(Code::Deadlock, || format!("`{api}` waits for ever: no cube core serves it")) {
        finding.help(match has_cube {
            true => "call `REGIST_MATMUL_OBJ` first, in a scope that lasts until the last use of the object",
            false => "this kernel runs on vector cores only: make it `__mix__(1, 2)`",
        });
    }
    Rejected
}
