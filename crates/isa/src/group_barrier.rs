//! `GroupBarrier`, built on words of global memory.

use asctwin_arch::{DType, Pipe};
use asctwin_machine::{Core, Step, Tensor, WordCondition, call};

use crate::sync::vector_cores;

const SLOT_PITCH: u64 = 512;
/// Within a slot, the count of waits follows that of arrivals.
const WAITS_OFFSET: u64 = 64;

/// `GroupBarrier`: `waiters` cores wait until `arrivals` cores have arrived.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GroupBarrier {
    pub workspace: Tensor,
    pub arrivals: u32,
    pub waiters: u32,
    /// How often this core has arrived, and how often it has waited.
    pub arrived: u32,
    pub waited: u32,
}

impl GroupBarrier {
    /// Each core counts in a word of its own, so none can stand in for another by coming twice.
    fn word(&self, index: u32, offset: u64) -> Tensor {
        self.workspace.viewed_as(DType::I32).advanced(u64::from(index) * SLOT_PITCH + offset)
    }
}

#[call(asctwin_group_workspace_bytes, Any)]
pub fn workspace_bytes(barrier: &GroupBarrier) -> u64 {
    u64::from(barrier.arrivals.max(barrier.waiters)) * SLOT_PITCH
}

/// From the second round on, it first waits until every waiter has left the round before.
#[call(asctwin_group_arrive, Vector)]
pub fn arrive(core: &mut Core, barrier: &mut GroupBarrier, index: u32) -> Step {
    const API: &str = "GroupBarrier::Arrive";
    core.require_range(API, "arriveIndex", index, 0..=i128::from(barrier.arrivals) - 1)?;
    core.require_range("GroupBarrier", "waitSizeIn", barrier.waiters, 0..=vector_cores(core).into())?;
    for waiter in (0..barrier.waiters).filter(|_| barrier.arrived > 0) {
        core.wait_for_word(API, &barrier.word(waiter, WAITS_OFFSET), WordCondition::AtLeast(barrier.arrived as i32));
    }
    barrier.arrived = barrier.arrived.wrapping_add(1);
    signal(core, &barrier.word(index, 0), barrier.arrived);
    Ok(())
}

#[call(asctwin_group_wait, Vector)]
pub fn wait(core: &mut Core, barrier: &mut GroupBarrier, index: u32) -> Step {
    const API: &str = "GroupBarrier::Wait";
    core.require_range(API, "waitIndex", index, 0..=i128::from(barrier.waiters) - 1)?;
    core.require_range("GroupBarrier", "arriveSizeIn", barrier.arrivals, 0..=vector_cores(core).into())?;
    barrier.waited = barrier.waited.wrapping_add(1);
    for arrival in 0..barrier.arrivals {
        core.wait_for_word(API, &barrier.word(arrival, 0), WordCondition::AtLeast(barrier.waited as i32));
    }
    signal(core, &barrier.word(index, WAITS_OFFSET), barrier.waited);
    Ok(())
}

/// The device counts with an atomic copy, which follows earlier copies out, holds nothing back, and ends the atomic mode.
fn signal(core: &mut Core, word: &Tensor, count: u32) {
    core.handoff(Pipe::S, Pipe::Mte3);
    core.store_word_behind(Pipe::Mte3, word, &count.to_ne_bytes());
    core.set_atomic(None);
}
