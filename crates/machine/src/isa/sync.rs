//! Calls that synchronise cores, built on hardware flags and on words of global memory.

use asctwin_model::{Author, CoreKind, DType, Flow, Instruction, KernelType, Pipe, Region, Span};

use crate::scheduler::CROSS_FLAG_IDS;
use crate::{Core, Step, Tensor, WordCondition};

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
        (CoreKind::Vector, true) => step(core, 0, FLAG_ALL_VECTORS, FLAG_ALL_VECTORS),
        (CoreKind::Cube, true) => {}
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
pub fn sync_all_in_software(core: &mut Core, global: &Tensor, local: &Tensor, used_cores: i32) -> Step {
    if core.id.kind == CoreKind::Cube {
        return Ok(());
    }
    core.require_range("SyncAll", "usedCores", used_cores, 0..=vector_cores(core).into())?;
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
pub fn mailbox(core: &mut Core, set: bool, global: &Tensor, local: &Tensor, block: i32, event: i32) -> Step {
    if core.id.kind == CoreKind::Cube {
        return Ok(());
    }
    let api = if set { "IBSet" } else { "IBWait" };
    let cores = vector_cores(core);
    core.require_range(api, "blockIdx", block, 0..=i128::from(cores) - 1)?;
    core.require_range(api, "eventID", event, 0..=i32::MAX.into())?;
    spoil(core, api, local, 1);
    let word = slot(global, u64::from(cores) * event as u64 + block as u64);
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

/// Each core's slot counts the turns that it has finished.
pub fn take_turns(core: &mut Core, step: TurnStep, global: &Tensor, local: &Tensor) {
    if core.id.kind == CoreKind::Cube {
        return;
    }
    let index = u64::from(core.facts.index);
    let mine = slot(global, index);
    match step {
        TurnStep::InitDetermineComputeWorkspace => {
            spoil(core, "InitDetermineComputeWorkspace", local, 1);
            core.store_word(&mine, &[0; 4]);
            sync_all(core, true);
        }
        TurnStep::WaitPreBlock => {
            spoil(core, "WaitPreBlock", local, 1);
            let finished = load(core, &mine);
            let (before, turns) = match index.checked_sub(1) {
                Some(before) => (before, finished.wrapping_add(1)),
                None => (u64::from(vector_cores(core)) - 1, finished),
            };
            core.wait_for_word("WaitPreBlock", &slot(global, before), WordCondition::AtLeast(turns));
        }
        TurnStep::NotifyNextBlock => {
            spoil(core, "NotifyNextBlock", local, 1);
            let finished = load(core, &mine).wrapping_add(1);
            core.store_word(&mine, &finished.to_ne_bytes());
        }
    }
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

    /// Each arriving core counts in a word of its own, so none can stand in for another by arriving twice.
    fn word(&self, arrival: u32) -> Tensor {
        self.workspace.viewed_as(DType::I32).advanced(u64::from(arrival) * Self::SLOT_PITCH)
    }

    pub fn workspace_bytes(&self) -> u64 {
        u64::from(self.arrivals.max(self.waiters)) * Self::SLOT_PITCH
    }

    pub fn arrive(&mut self, core: &mut Core, index: u32) -> Step {
        core.require_range("GroupBarrier::Arrive", "arriveIndex", index, 0..=i128::from(self.arrivals) - 1)?;
        self.arrived = self.arrived.wrapping_add(1);
        core.handoff(Pipe::Mte3, Pipe::S);
        core.store_word(&self.word(index), &self.arrived.to_ne_bytes());
        Ok(())
    }

    pub fn wait(&mut self, core: &mut Core, index: u32) -> Step {
        core.require_range("GroupBarrier::Wait", "waitIndex", index, 0..=i128::from(self.waiters) - 1)?;
        core.require_range("GroupBarrier", "arriveSizeIn", self.arrivals, 0..=vector_cores(core).into())?;
        self.waited = self.waited.wrapping_add(1);
        for arrival in 0..self.arrivals {
            core.wait_for_word("GroupBarrier::Wait", &self.word(arrival), WordCondition::AtLeast(self.waited as i32));
        }
        Ok(())
    }
}
