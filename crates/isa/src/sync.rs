//! Calls that synchronise cores, built on hardware flags and on words of global memory.

use asctwin_arch::{CoreKind, DType, Pipe};
use asctwin_machine::{CROSS_FLAG_IDS, Core, CoreFacts, Memory, Step, Tensor, WordCondition, call};
use asctwin_model::{Author, Code, Flow, Instruction, KernelType, Region, Span};

/// Software synchronisation gives each core 32 bytes of its workspace.
const SLOT_BYTES: u64 = 32;

const FLAG_ALL_CUBES: u8 = 11;
const FLAG_VECTORS_TO_CUBE: u8 = 12;
const FLAG_CUBE_TO_VECTORS: u8 = 13;
const FLAG_ALL_VECTORS: u8 = 14;

fn flag_id(id: u32) -> u8 {
    (id % CROSS_FLAG_IDS as u32) as u8
}

#[call(asctwin_cross_core_set, Signal)]
pub fn cross_core_set_flag(core: &mut Core, mode: u32, pipe: Pipe, all_pipes: bool, id: u32) -> Step {
    core.require_range("CrossCoreSetFlag", "modeId", mode, 0..=2)?;
    let usable = (!all_pipes && pipe != Pipe::S).then_some(pipe);
    // The signal is still sent, so that its wait does not add a deadlock to the report.
    core.require(usable.is_some(), || "the pipe of `CrossCoreSetFlag` cannot be PIPE_S or PIPE_ALL".to_owned()).ok();
    let pipe = usable.filter(|&pipe| core.has_pipe(pipe)).unwrap_or(Pipe::S);
    core.set_cross_flag(mode as u8, pipe, flag_id(id), Author::User);
    Ok(())
}

#[call(asctwin_cross_core_wait, Signal)]
pub fn cross_core_wait_flag(core: &mut Core, id: u32) {
    core.wait_cross_flag("CrossCoreWaitFlag", flag_id(id));
}

#[call(asctwin_cross_core_sync_all, Signal)]
pub fn sync_all_cores(core: &mut Core) {
    sync_all(core, false);
}

#[call(asctwin_sync_all_vector_cores, VectorBarrier)]
pub fn sync_all_vector_cores(core: &mut Core) {
    sync_all(core, true);
}

/// `SyncAll()` in hardware.
pub fn sync_all(core: &mut Core, vectors_only: bool) {
    core.barrier_all(Author::Library);
    let step = |core: &mut Core, mode: u8, set: u8, wait: u8| {
        core.set_cross_flag(mode, Pipe::S, set, Author::Library);
        wait_in_sync_all(core, wait);
    };
    match (core.id.kind, vectors_only) {
        // Cube cores that come here meet each other.
        (_, true) => step(core, 0, FLAG_ALL_VECTORS, FLAG_ALL_VECTORS),
        (CoreKind::Vector, false) => step(core, 2, FLAG_VECTORS_TO_CUBE, FLAG_CUBE_TO_VECTORS),
        (CoreKind::Cube, false) => {
            let has_vectors = matches!(core.launch().kernel_type, KernelType::MixAic11 | KernelType::MixAic12);
            if has_vectors {
                wait_in_sync_all(core, FLAG_VECTORS_TO_CUBE);
            }
            step(core, 0, FLAG_ALL_CUBES, FLAG_ALL_CUBES);
            core.set_cross_flag(2, Pipe::S, FLAG_CUBE_TO_VECTORS, Author::Library);
        }
    }
}

fn wait_in_sync_all(core: &mut Core, id: u8) {
    let Some(set_at) = core.wait_cross_flag("SyncAll", id) else { return };
    let message =
        || format!("`SyncAll` takes the kernel's own cross-core flag {id} for its signal, and passes too early");
    if let Some(finding) = core.error(Code::BadArgument, message) {
        finding.related(set_at, "set here, and not yet waited for");
        finding.help(format!("`SyncAll` uses the ids {FLAG_ALL_CUBES} to {FLAG_ALL_VECTORS}; give this flag another"));
    }
}

fn slot(workspace: &Tensor, index: u64) -> Tensor {
    workspace.viewed_as(DType::I32).advanced(index.wrapping_mul(SLOT_BYTES))
}

pub(crate) fn vector_cores(core: &Core) -> u32 {
    core.facts.blocks * core.facts.sub_blocks
}

/// The device passes signals through this UB tensor, and leaves rubbish in it.
fn spoil(core: &mut Core, api: &'static str, workspace: &Tensor, slots: u32) {
    let region = Region::at(workspace.address, u64::from(slots) * SLOT_BYTES);
    let operands = [workspace.spoiled("ubWorkspace", region)];
    let instruction = Instruction::copy(api, Pipe::Mte2, &operands).with_flow(Flow::Mixed);
    core.barrier_all(Author::Library);
    core.issue(&instruction, Memory::spoil_operands);
    core.barrier_all(Author::Library);
}

fn load(core: &mut Core, word: &Tensor) -> i32 {
    let mut value = [0; 4];
    core.load_word(word, &mut value);
    i32::from_ne_bytes(value)
}

/// `SyncAll(gmWorkspace, ubWorkspace, usedCores)`: each core counts up its own slot, and waits for all to catch up.
#[call(asctwin_sync_all_in_software, VectorBarrier)]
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
#[call(asctwin_mailbox, Vector)]
pub fn mailbox(
    core: &mut Core,
    set: bool,
    global: &Tensor,
    local: &Tensor,
    block: i32,
    event: i32,
    aiv_only: bool,
) -> Step {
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
#[call(asctwin_take_turns, Vector)]
pub fn take_turns(core: &mut Core, step: TurnStep, global: &Tensor, local: &Tensor) -> Step {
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
