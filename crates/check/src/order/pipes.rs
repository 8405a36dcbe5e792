//! Which pairs of pipes a flag, or the vendor's compiler, can order.

use asctwin_arch::{CoreKind, Pipe};

/// Whether automatic synchronisation, where it is on and sees both accesses, orders `from` before `to`.
#[inline]
pub fn compiler_orders(core: CoreKind, from: Pipe, to: Pipe) -> bool {
    use Pipe::{Mte2, Mte3, S, V};
    core == CoreKind::Vector && matches!((from, to), (V, V) | (S, V | Mte2 | Mte3) | (V | Mte2 | Mte3, S))
}

/// Whether the manual lists a `HardEvent` for the pair.
pub fn has_event(core: CoreKind, from: Pipe, to: Pipe) -> bool {
    use Pipe::{Fix, M, Mte1, Mte2, Mte3, S, V};
    let one_way = |pair| match core {
        CoreKind::Vector => matches!(pair, (S, V | Mte2 | Mte3) | (V, Mte2 | Mte3) | (Mte2, Mte3)),
        CoreKind::Cube => matches!(pair, (M, Mte1 | Mte2 | Fix) | (Mte1, Mte2 | Mte3 | Fix) | (Mte2, Mte3)),
    };
    one_way((from, to)) || one_way((to, from))
}
