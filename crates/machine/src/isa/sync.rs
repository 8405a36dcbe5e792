//! Calls that synchronise cores, built on hardware flags and on words of global memory.

use asctwin_model::{Author, CoreKind, DType, Flow, Instruction, KernelType, Pipe, Region, Span};

use crate::scheduler::CROSS_FLAG_IDS;
use crate::{Core, CoreFacts, Step, Tensor, WordCondition};

/// Software synchronisation gives each core 32 bytes of its workspace.
const SLOT_BYTES: u64 = 32;

const FLAG_ALL_CUBES: u8 = 11;
const FLAG_VECTORS_TO_CUBE: u8 = 12;
const FLAG_CUBE_TO_VECTORS: u8 = 13;
const FLAG_ALL_VECTORS: u8 = 14;

fn flag_id(id: u32) -> u8 {
    (id % CROSS_FLAG_IDS as u32) as u8
}

/// `pipe` is `None` for `PIPE_ALL`.
pub fn cross_core_set_flag(core: &mut Core, mode: u32, pipe: Option<Pipe>, id: u32) -> Step {
    core.require_range("CrossCoreSetFlag", "modeId", mode, 0..=2)?;
    let usable = pipe.filter(|&pipe| pipe != Pipe::S);
    // The signal is still sent, so that its wait does not add a deadlock to the report.
    core.require(usable.is_some(), || "the pipe of `CrossCoreSetFlag` cannot be PIPE_S or PIPE_ALL".to_owned()).ok();
    let pipe = usable.filter(|&pipe| core.has_pipe(pipe)).unwrap_or(Pipe::S);
    core.set_cross_flag(mode as u8, pipe, flag_id(id));
    Ok(())
}

pub fn cross_core_wait_flag(core: &mut Core, id: u32) {
    core.wait_cross_flag("CrossCoreWaitFlag", flag_id(id));
}

/// `SyncAll()` in hardware.
pub fn sync_all(core: &mut Core, vectors_only: bool) {
    core.barrier_all(Author::Library);
    let step = |core: &mut Core, mode: u8, set: u8, wait: u8| {
        core.set_cross_flag(mode, Pipe::S, set);
        core.wait_cross_flag("SyncAll", wait);
    };
    match (core.id.kind, vectors_only) {
        // Cube cores that come here meet each other.
        (_, true) => step(core, 0, FLAG_ALL_VECTORS, FLAG_ALL_VECTORS),
        (CoreKind::Vector, false) => step(core, 2, FLAG_VECTORS_TO_CUBE, FLAG_CUBE_TO_VECTORS),
        (CoreKind::Cube, false) => {
            let has_vectors = matches!(core.launch().kernel_type, KernelType::MixAic11 | KernelType::MixAic12);
            if has_vectors {
                core.wait_cross_flag("SyncAll", FLAG_VECTORS_TO_CUBE);
            }
            step(core, 0, FLAG_ALL_CUBES, FLAG_ALL_CUBES);
            core.set_cross_flag(2, Pipe::S, FLAG_CUBE_TO_VECTORS);
        }
    }
}

fn slot(workspace: &Tensor, index: u64) -> Tensor {
    workspace.viewed_as(DType::I32).advanced(index.wrapping_mul(SLOT_BYTES))
}

fn vector_cores(core: &Core) -> u32 {
    core.facts.blocks * core.facts.sub_blocks
}

/// The device passes signals through this UB tensor, and leaves rubbish in it.
fn spoil(core: &mut Core, api: &'static str, workspace: &Tensor, slots: u32) {
    let region = Region::at(workspace.address, u64::from(slots) * SLOT_BYTES);
    let operands = [workspace.spoiled("ubWorkspace", region)];
    let instruction = Instruction::copy(api, Pipe::Mte2, &operands).with_flow(Flow::Mixed);
    core.barrier_all(Author::Library);
    core.issue(&instruction, |memory| memory.spoil(&operands[0]));
    core.barrier_all(Author::Library);
}

fn load(core: &mut Core, word: &Tensor) -> i32 {
    let mut value = [0; 4];
    core.load_word(word, &mut value);
    i32::from_ne_bytes(value)
}

/// `SyncAll(gmWorkspace, ubWorkspace, usedCores)`: each core counts up its own slot, and waits for all to catch up.
pub fn sync_all_in_software(core: &mut Core, global: &Tensor, local: &Tensor, used_cores: i32, aiv_only: bool) -> Step {
    if core.id.kind == CoreKind::Cube {
        return Ok(());
    }
    core.require_range("SyncAll", "usedCores", used_cores, 0..=vector_cores(core).into())?;
    // The run goes on as if the mode were right, which spares the report the races that follow from it.
    core.require(!aiv_only || core.facts.sub_block == 0, || {
        "`SyncAll` with `isAIVOnly` gives both vector cores of a block one slot; this kernel needs `SyncAll<false>`"
            .to_owned()
    })
    .ok();
    let cores = if used_cores == 0 { vector_cores(core) } else { used_cores as u32 };
    spoil(core, "SyncAll", local, cores);
    let mine = slot(global, core.facts.index.into());
    let count = load(core, &mine).wrapping_add(1);
    if count == 1 {
        core.begin_first_barrier(Span::at(global.address, u64::from(cores) * SLOT_BYTES), SLOT_BYTES as usize);
    }
    core.store_word(&mine, &count.to_ne_bytes());
    for other in 0..cores {
        core.wait_for_word("SyncAll", &slot(global, other.into()), WordCondition::AtLeast(count));
    }
    Ok(())
}

/// `IBSet` if `set`, else `IBWait`: a mailbox with room for one signal.
pub fn mailbox(
    core: &mut Core,
    set: bool,
    global: &Tensor,
    local: &Tensor,
    (block, event): (i32, i32),
    aiv_only: bool,
) -> Step {
    if core.id.kind == CoreKind::Cube {
        return Ok(());
    }
    let api = if set { "IBSet" } else { "IBWait" };
    let cores = vector_cores(core);
    core.require_range(api, "blockIdx", block, 0..=i128::from(cores) - 1)?;
    core.require_range(api, "eventID", event, 0..=i32::MAX.into())?;
    spoil(core, api, local, 1);
    let slots_per_event = u64::from(core.facts.blocks) * if aiv_only { 1 } else { 2 };
    let word = slot(global, slots_per_event * event as u64 + block as u64);
    core.wait_for_word(api, &word, WordCondition::Equals(i32::from(!set)));
    core.store_word(&word, &i32::from(set).to_ne_bytes());
    Ok(())
}

/// The three calls that make vector cores take turns in the order of their indexes.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnStep {
    InitDetermineComputeWorkspace,
    WaitPreBlock,
    NotifyNextBlock,
}

/// A core that is done writes the round's number to its slot, and the last one clears them all. UB keeps the number.
pub fn take_turns(core: &mut Core, step: TurnStep, global: &Tensor, local: &Tensor) -> Step {
    if core.id.kind == CoreKind::Cube {
        return Ok(());
    }
    let api = match step {
        TurnStep::InitDetermineComputeWorkspace => "InitDetermineComputeWorkspace",
        TurnStep::WaitPreBlock => "WaitPreBlock",
        TurnStep::NotifyNextBlock => "NotifyNextBlock",
    };
    let CoreFacts { index, blocks, .. } = core.facts;
    core.require(index < blocks, || format!("`{api}` orders {blocks} cores, and this one has the index {index}"))?;
    spoil(core, api, local, blocks);
    let (mine, counter) = (slot(global, index.into()), slot(local, blocks.into()));
    // Core 0 starts the next round once its own slot is clear, so that one comes last.
    let clear = |core: &mut Core| {
        for other in (0..blocks).rev() {
            core.store_word(&slot(global, other.into()), &[0; 4]);
            core.scalar_barrier(true, false);
        }
    };
    match step {
        TurnStep::InitDetermineComputeWorkspace => {
            if index == 0 {
                clear(core);
                core.reset_mask();
            }
            core.store_scalar(&counter, 4, 1);
        }
        TurnStep::WaitPreBlock => {
            let round = core.load_scalar(&counter, 4) as i32;
            if let Some(before) = index.checked_sub(1) {
                core.wait_for_word(api, &slot(global, before.into()), WordCondition::Equals(round));
            }
            core.wait_for_word(api, &mine, WordCondition::Equals(0));
        }
        TurnStep::NotifyNextBlock => {
            let round = core.load_scalar(&counter, 4) as u32;
            if index + 1 == blocks {
                clear(core)
            } else {
                core.store_word(&mine, &round.to_ne_bytes())
            }
            core.store_scalar(&counter, 4, round.wrapping_add(1).into());
            core.reset_mask();
        }
    }
    core.barrier_all(Author::Library);
    Ok(())
}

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
    const SLOT_PITCH: u64 = 512;
    /// Within a slot, the count of waits follows that of arrivals.
    const WAITS_OFFSET: u64 = 64;

    /// Each core counts in a word of its own, so none can stand in for another by coming twice.
    fn word(&self, index: u32, offset: u64) -> Tensor {
        self.workspace.viewed_as(DType::I32).advanced(u64::from(index) * Self::SLOT_PITCH + offset)
    }

    pub fn workspace_bytes(&self) -> u64 {
        u64::from(self.arrivals.max(self.waiters)) * Self::SLOT_PITCH
    }

    /// From the second round on, it first waits until every waiter has left the round before.
    pub fn arrive(&mut self, core: &mut Core, index: u32) -> Step {
        const API: &str = "GroupBarrier::Arrive";
        if core.id.kind == CoreKind::Cube {
            return Ok(());
        }
        core.require_range(API, "arriveIndex", index, 0..=i128::from(self.arrivals) - 1)?;
        core.require_range("GroupBarrier", "waitSizeIn", self.waiters, 0..=vector_cores(core).into())?;
        for waiter in (0..self.waiters).filter(|_| self.arrived > 0) {
            core.wait_for_word(
                API,
                &self.word(waiter, Self::WAITS_OFFSET),
                WordCondition::AtLeast(self.arrived as i32),
            );
        }
        self.arrived = self.arrived.wrapping_add(1);
        signal(core, &self.word(index, 0), self.arrived);
        Ok(())
    }

    pub fn wait(&mut self, core: &mut Core, index: u32) -> Step {
        const API: &str = "GroupBarrier::Wait";
        if core.id.kind == CoreKind::Cube {
            return Ok(());
        }
        core.require_range(API, "waitIndex", index, 0..=i128::from(self.waiters) - 1)?;
        core.require_range("GroupBarrier", "arriveSizeIn", self.arrivals, 0..=vector_cores(core).into())?;
        self.waited = self.waited.wrapping_add(1);
        for arrival in 0..self.arrivals {
            core.wait_for_word(API, &self.word(arrival, 0), WordCondition::AtLeast(self.waited as i32));
        }
        signal(core, &self.word(index, Self::WAITS_OFFSET), self.waited);
        Ok(())
    }
}

/// The device counts with an atomic copy, which follows earlier copies out, holds nothing back, and ends the atomic mode.
fn signal(core: &mut Core, word: &Tensor, count: u32) {
    core.handoff(Pipe::S, Pipe::Mte3);
    core.store_word_behind(Pipe::Mte3, word, &count.to_ne_bytes());
    core.set_atomic(None);
}
