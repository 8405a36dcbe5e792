//! The calls that compute: the `Iterate` family, and those that fetch or wait for its results.

use asctwin_arch::{CoreKind, Pipe, Space};
use asctwin_machine::{Core, Rejected, Step, Tensor, call};
use asctwin_model::{AtomicOp, Author, Code, Dim};

use super::batch::Batch;
use super::client::{self, Fetch, Topic};
use super::job::{Job, count};
use super::object::{Object, Parked, Readiness, object};
use super::task::{Area, Patch, Target, Task};
use super::{MatmulBatch, MatmulOutput, MatmulRole, MatrixFormat, unsent};
use super::{state, with_engine};

/// When a call returns.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatmulWait {
    /// Once its result is complete.
    Now,
    /// At once; `WaitIterateAll` or `WaitIterateBatch` waits for it.
    Later,
    /// At once.
    Never,
}

/// The object's job, once all its limits are known to hold.
fn checked_job(core: &mut Core, handle: u32, api: &str) -> Step<Job> {
    let job = ready_job(core, handle, api)?;
    job.check(core, api, &job.inputs()).map(|()| job)
}

fn ready_job(core: &mut Core, handle: u32, api: &str) -> Step<Job> {
    unsent::send(core, handle, api)?;
    let this = object(core, handle)?;
    match this.readiness {
        Readiness::Ready => Ok(this.job.clone()),
        Readiness::Refused => Err(Rejected),
        Readiness::NoTiling => {
            let message = || format!("`{api}` is called on a `Matmul` that has no tiling");
            if let Some(finding) = core.error(Code::BufferNotInitialized, message) {
                finding.help("pass it and its `TCubeTiling` to `REGIST_MATMUL_OBJ`, or call `Init`, before this line");
            }
            Err(Rejected)
        }
    }
}

fn refuse_dual_master(core: &mut Core, job: &Job, api: &str) -> Step {
    core.require(job.kind.role != MatmulRole::DualMaster, || {
        format!("`{api}` cannot be used with `enableMixDualMaster`, which takes only `IterateAll`")
    })
}

/// The target of an output. One in UB is replaced by its relay.
fn target(core: &mut Core, api: &str, job: &Job, output: &MatmulOutput) -> Step<Target> {
    let MatmulOutput { tensor, atomic, sequential } = *output;
    core.require_range(api, "enAtomic", atomic, 0..=3)?;
    let atomic = [None, Some(AtomicOp::Add), Some(AtomicOp::Max), Some(AtomicOp::Min)][usize::from(atomic)];
    let spaces = [Space::Gm, Space::L1, Space::Ub];
    core.require_space(api, "c", &tensor, &spaces[..if core.has_memory(Space::Ub) { 3 } else { 2 }])?;
    if atomic.is_some() && tensor.space != Space::Gm {
        return Err(core.unsupported(|| format!("`enAtomic` of `{api}` for a result in {}", tensor.space)));
    }
    let mut target = Target::new(job, tensor, atomic, sequential);
    target.tensor = match tensor.space {
        Space::Ub => client::relay_of(core, api, &tensor)?,
        _ => client::for_cube(core, &tensor),
    };
    Ok(target)
}

/// Has the cube core do a task, and gives what it wrote if it was waited for. The cube core's own calls only issue it.
fn perform(core: &mut Core, api: &'static str, job: Job, task: Task, wait: MatmulWait) -> Step<Vec<Patch>> {
    let handle = job.owner.object;
    if job.kind.role != MatmulRole::Client {
        return with_engine(core, |engine, core| engine.run(core, api, &job, &task));
    }
    let topic = match wait {
        MatmulWait::Now => Some(Topic::Call),
        MatmulWait::Later => Some(Topic::Awaited),
        MatmulWait::Never => None,
    };
    client::request(core, api, job, task, topic)?;
    object(core, handle)?.awaited += u32::from(wait == MatmulWait::Later);
    if wait == MatmulWait::Now { client::reply(core, api, handle, Topic::Call) } else { Ok(Vec::new()) }
}

/// Does a task that ends in `output`, and brings a result for UB the rest of the way.
fn deliver(core: &mut Core, api: &'static str, job: Job, task: Task, output: &Tensor, wait: MatmulWait) -> Step {
    if output.space != Space::Ub {
        return perform(core, api, job, task, wait).map(drop);
    }
    core.require(wait == MatmulWait::Now, || format!("an asynchronous `{api}` can write to global memory only"))?;
    let is_part = matches!(&task, Task::Store(targets) if targets.iter().any(|target| !target.sequential));
    let fetch = Fetch { waits: true, fills_tensor: !is_part && job.kind.c.format != MatrixFormat::NdAlign };
    let patches = perform(core, api, job, task, wait)?;
    let relay = client::relay_of(core, api, output)?;
    client::fetch(core, api, output, &relay, &patches, fetch);
    Ok(())
}

/// `Iterate`. Gives whether there was a tile left to compute.
#[call(asctwin_matmul_iterate, Mixed)]
pub fn iterate(core: &mut Core, handle: u32, sync: bool, adds: bool, into: Option<&Tensor>) -> Step<bool> {
    const API: &str = "Iterate";
    let job = checked_job(core, handle, API)?;
    refuse_dual_master(core, &job, API)?;
    job.kind.require_served(core, API, "iterateMode", job.kind.switches.iterate)?;
    core.require(into.is_some() == (job.kind.c.space == Space::L0C), || {
        format!("`{API}` takes a tensor for C if, and only if, the position of C is CO1")
    })?;
    if !sync && job.kind.role == MatmulRole::Client && !adds {
        let this = object(core, handle)?;
        if this.tiles.is_some() {
            return Ok(!this.parked.is_empty());
        }
        // A lone tile can wait in L0C, where a later `Iterate` may add to it.
        if this.workspace.is_some() || job.tiles().len() > 1 {
            return iterate_ahead(core, job).map(|()| true);
        }
    }
    let k_blocks = job.kind.partial_output.then(|| job.inputs()[0].k_blocks());
    let at_once = if job.kind.outer_product && k_blocks.is_none() { 2 } else { 1 };
    let Object { tiles, iterations, .. } = object(core, handle)?;
    let all = tiles.get_or_insert_with(|| job.tiles());
    let first = *iterations / k_blocks.unwrap_or(1) * at_once;
    let tiles: Vec<_> = all.iter().copied().skip(first as usize).take(at_once as usize).collect();
    if tiles.is_empty() {
        return Ok(false);
    }
    let (k_block, is_alone) = (k_blocks.map(|k_blocks| *iterations % k_blocks), all.len() == 1);
    *iterations += 1;
    core.require(!adds || is_alone, || {
        format!("`enPartialSum` of `{API}` needs a result of one base block: at most `baseM` by `baseN`")
    })?;
    let task = Task::Compute { tiles, k_block, adds, into: into.map(|tensor| client::for_cube(core, tensor)) };
    perform(core, API, job, task, MatmulWait::Now).map(|_| true)
}

/// An asynchronous `Iterate` asks for every tile, each to be parked in the workspace.
fn iterate_ahead(core: &mut Core, job: Job) -> Step {
    const API: &str = "Iterate";
    if job.kind.partial_output {
        return Err(core.unsupported(|| "an asynchronous `Iterate` with `isPartialOutput`".to_owned()));
    }
    let (handle, is_for_ub) = (job.owner.object, job.kind.c.space == Space::Ub);
    let this = object(core, handle)?;
    this.tiles = Some(Vec::new());
    let mut target = this.workspace.filter(|_| is_for_ub).map(|workspace| this.workspace_target(workspace, true));
    // With nowhere to park them, tiles are computed as they are fetched.
    core.require(target.is_some() || !is_for_ub, || format!("an asynchronous `{API}` needs `SetWorkspace` first")).ok();
    for tile in job.tiles() {
        let mut parked = Parked { tile: Some(tile), tensor: Tensor::INVALID, patches: Vec::new(), requested: false };
        if let Some(target) = &mut target {
            client::request(core, API, job.clone(), Task::Finish(vec![tile], *target), Some(Topic::Parked))?;
            let patch = target.patch(&Area::of(&job, tile), 0);
            parked = Parked { tensor: target.tensor, patches: vec![patch], requested: true, ..parked };
            target.tensor = target.tensor.advanced(patch.runs.count * patch.runs.stride);
        }
        object(core, handle)?.parked.push_back(parked);
    }
    Ok(())
}

/// Waits for the oldest result of an asynchronous `Iterate` or `IterateNBatch`.
fn take_parked(core: &mut Core, handle: u32, api: &'static str) -> Step<Parked> {
    let Some(parked) = object(core, handle)?.parked.pop_front() else {
        let message = || format!("`{api}` waits for ever: no result of an asynchronous call is left to fetch");
        if let Some(finding) = core.error(Code::Deadlock, message) {
            finding
                .help("call it once for each base block of `Iterate<false>`, or each round of `IterateNBatch<false>`");
        }
        return Err(Rejected);
    };
    if parked.requested {
        client::reply(core, api, handle, Topic::Parked)?;
    }
    Ok(parked)
}

/// `GetTensorC` to one output, or to one in global memory and one in UB. Only `AsyncGetTensorC` leaves the vector unit
/// to wait for the copy itself.
fn get_results(core: &mut Core, handle: u32, sync: bool, waits: bool, outputs: &[MatmulOutput]) -> Step {
    const API: &str = "GetTensorC";
    let this = object(core, handle)?;
    let (job, has_parked, has_iterated) = (this.job.clone(), !this.parked.is_empty(), this.iterations > 0);
    if this.readiness == Readiness::Refused {
        return Err(Rejected);
    }
    refuse_dual_master(core, &job, API)?;
    job.kind.require_served(core, API, "enableGetTensorC", job.kind.switches.get_result)?;
    core.require(!job.kind.partial_output || outputs.iter().all(|output| output.sequential), || {
        format!("with `isPartialOutput`, `{API}` needs `enSequentialWrite`")
    })?;
    if !has_iterated && (has_parked || !sync && job.kind.role == MatmulRole::Client) {
        let parked = take_parked(core, handle, API)?;
        return outputs.iter().try_for_each(|output| unpark(core, API, &job, &parked, output, waits));
    }
    unsent::displace(core, handle, API)?;
    let targets = outputs.iter().map(|output| target(core, API, &job, output)).collect::<Step<_>>()?;
    let last = outputs.last().map_or(Tensor::INVALID, |output| output.tensor);
    deliver(core, API, job, Task::Store(targets), &last, MatmulWait::Now)
}

fn unpark(core: &mut Core, api: &'static str, job: &Job, parked: &Parked, output: &MatmulOutput, waits: bool) -> Step {
    if output.tensor.space == Space::Ub && parked.requested {
        let fetch = Fetch { waits, fills_tensor: job.kind.c.format != MatrixFormat::NdAlign };
        client::fetch(core, api, &output.tensor, &parked.tensor, &parked.patches, fetch);
        return Ok(());
    }
    core.require(parked.tile.is_some(), || format!("the results of `IterateNBatch` are not for `{api}` to store"))?;
    let output = MatmulOutput { sequential: output.sequential || output.tensor.space == Space::Ub, ..*output };
    let task = Task::Finish(parked.tile.into_iter().collect(), target(core, api, job, &output)?);
    deliver(core, api, job.clone(), task, &output.tensor, MatmulWait::Now)
}

/// The forms of `GetTensorC` and `GetBatchTensorC` that give a result where it lies in the workspace.
fn parked_tensor(core: &mut Core, handle: u32, api: &'static str, counts: Option<&[u32; 2]>) -> Step<Tensor> {
    let parked = take_parked(core, handle, api)?;
    counts.map_or(Ok(()), |counts| require_same_batch(core, handle, api, counts))?;
    core.require(parked.requested, || format!("this form of `{api}` needs a C whose position is VECIN"))?;
    Ok(parked.tensor)
}

/// The device finds the next round's results by the counts that it is given here.
fn require_same_batch(core: &mut Core, handle: u32, api: &str, counts: &[u32; 2]) -> Step {
    let (given, computed) = (counts[0].max(counts[1]), object(core, handle)?.round_products);
    core.require(u64::from(given) == computed, || {
        format!("`{api}` is given a batch of {given}, but `IterateNBatch` computed {computed} products a round")
    })
}

/// `GetBatchTensorC` to UB.
#[call(asctwin_matmul_get_batch_result, Mixed)]
pub fn get_batch_result(core: &mut Core, handle: u32, api: &'static str, batch: &MatmulBatch, output: &Tensor) -> Step {
    let counts = &batch.counts;
    core.require_space(api, "c", output, &[Space::Ub])?;
    let parked = take_parked(core, handle, api)?;
    require_same_batch(core, handle, api, counts)?;
    client::fetch(core, api, output, &parked.tensor, &parked.patches, Fetch { waits: true, fills_tensor: false });
    Ok(())
}

/// `WaitGetTensorC`.
#[call(asctwin_matmul_wait_for_fetch, Mixed)]
pub fn wait_for_fetch(core: &mut Core) {
    core.handoff(Pipe::Mte2, Pipe::V);
}

/// `IterateAll`. A `fake` call only keeps the calls of two vector cores in pairs.
#[call(asctwin_matmul_iterate_all, Mixed)]
pub fn iterate_all(core: &mut Core, handle: u32, output: &MatmulOutput, wait: MatmulWait, fake: bool) -> Step {
    const API: &str = "IterateAll";
    let this = object(core, handle)?;
    this.restart();
    let job = if fake { this.job.clone() } else { checked_job(core, handle, API)? };
    job.kind.require_served(core, API, "iterateMode", job.kind.switches.iterate_all)?;
    core.require(!job.kind.partial_output, || format!("`{API}` cannot be used with `isPartialOutput`"))?;
    if job.kind.role == MatmulRole::DualMaster && core.id.kind == CoreKind::Vector {
        return follow_cube(core, handle, wait);
    }
    let task = Task::Finish(if fake { Vec::new() } else { job.tiles() }, target(core, API, &job, output)?);
    if job.kind.role != MatmulRole::DualMaster {
        return deliver(core, API, job, task, &output.tensor, wait);
    }
    let (start, done) = dual_master_flags(handle);
    let has_vectors = core.launch().kernel_type.cores_per_block(CoreKind::Vector) > 0;
    if has_vectors {
        core.wait_cross_flag(API, start);
    }
    let outcome = deliver(core, API, job, task, &output.tensor, wait);
    if has_vectors && wait != MatmulWait::Never {
        core.set_cross_flag(2, Pipe::Fix, done, Author::Library);
    }
    outcome
}

/// Each object takes two cross-core flags, from 0 on.
fn dual_master_flags(handle: u32) -> (u8, u8) {
    let first = (handle - 1) as u8 % 4 * 2;
    (first, first + 1)
}

/// A vector core's part in the `IterateAll` of a dual master.
fn follow_cube(core: &mut Core, handle: u32, wait: MatmulWait) -> Step {
    let (start, done) = dual_master_flags(handle);
    core.set_cross_flag(2, Pipe::Mte3, start, Author::Library);
    match wait {
        MatmulWait::Now => _ = core.wait_cross_flag("IterateAll", done),
        MatmulWait::Later => object(core, handle)?.awaited += 1,
        MatmulWait::Never => {}
    }
    Ok(())
}

/// `WaitIterateAll` and `WaitIterateBatch`. The cube core's own calls leave nothing to wait for.
#[call(asctwin_matmul_wait, Mixed)]
pub fn wait(core: &mut Core, handle: u32, api: &'static str) -> Step {
    let is_cube = core.has_pipe(Pipe::M);
    let this = object(core, handle)?;
    if is_cube || this.readiness == Readiness::Refused {
        return Ok(());
    }
    let Some(left) = this.awaited.checked_sub(1) else {
        if let Some(finding) = core.error(Code::Deadlock, || format!("`{api}` waits for ever: no call will answer it"))
        {
            let option = api.replacen('W', "w", 1);
            finding.help(format!("it pairs with an asynchronous call (`sync` false) whose `{option}` is true"));
        }
        return Err(Rejected);
    };
    this.awaited = left;
    if this.job.kind.role == MatmulRole::DualMaster {
        core.wait_cross_flag(api, dual_master_flags(handle).1);
        return Ok(());
    }
    client::reply(core, api, handle, Topic::Awaited).map(drop)
}

fn checked_batch(core: &mut Core, handle: u32, api: &str, call: &MatmulBatch, sequential: bool) -> Step<(Job, Batch)> {
    let this = object(core, handle)?;
    this.restart();
    let counts = if call.counts == [0; 2] { this.batch_counts } else { call.counts };
    let job = ready_job(core, handle, api)?;
    refuse_dual_master(core, &job, api)?;
    let batch = Batch { call: MatmulBatch { counts, ..*call }, round: 0 };
    batch.check(core, api, &job, sequential)?;
    Ok((job, batch))
}

#[call(asctwin_matmul_iterate_batch, Mixed)]
pub fn iterate_batch(
    core: &mut Core,
    handle: u32,
    call: &MatmulBatch,
    output: &MatmulOutput,
    wait: MatmulWait,
) -> Step {
    const API: &str = "IterateBatch";
    let (job, batch) = checked_batch(core, handle, API, call, output.sequential)?;
    job.kind.require_served(core, API, "iterateMode", job.kind.switches.iterate_batch)?;
    let task = Task::Batch(batch, target(core, API, &job, output)?);
    deliver(core, API, job, task, &output.tensor, wait)
}

/// `IterateNBatch`: `rounds` batches, each further on in A, B and the workspace.
#[call(asctwin_matmul_iterate_batches, Mixed)]
pub fn iterate_batches(
    core: &mut Core,
    handle: u32,
    rounds: u32,
    call: &MatmulBatch,
    sequential: bool,
    wait: MatmulWait,
) -> Step {
    const API: &str = "IterateNBatch";
    let (job, first) = checked_batch(core, handle, API, call, sequential)?;
    core.require(job.kind.n_batch, || format!("`{API}` needs `isNBatch` in the `MatmulConfig`"))?;
    core.require_range(API, "batchLoop", rounds, 1..=u32::MAX.into())?;
    job.kind.require_served(core, API, "iterateMode", job.kind.switches.iterate_batches)?;
    let this = object(core, handle)?;
    this.round_products = first.products();
    let Some(whole) = this.workspace.map(|workspace| this.workspace_target(workspace, sequential)) else {
        return core.require(false, || format!("`{API}` needs `SetWorkspace` first"));
    };
    let parks = wait == MatmulWait::Never && job.kind.role == MatmulRole::Client;
    for round in 0..u64::from(rounds) {
        let batch = Batch { round, ..first };
        if !parks {
            let wait = if round + 1 == u64::from(rounds) { wait } else { MatmulWait::Never };
            perform(core, API, job.clone(), Task::Batch(batch, whole), wait)?;
            continue;
        }
        client::request(core, API, job.clone(), Task::Batch(batch, whole), Some(Topic::Parked))?;
        let columns = whole.padded(count(job.single.n));
        let run = whole.dtype().bytes_of(batch.results(&job) * count(job.single.m) * columns);
        let patches = vec![Patch { offset: 0, run, runs: Dim::new(1u64, run), columns }];
        let tensor = batch.target(&job, &whole, 0).0.tensor;
        object(core, handle)?.parked.push_back(Parked { tile: None, tensor, patches, requested: true });
    }
    Ok(())
}

#[call(asctwin_matmul_end, Mixed)]
pub fn end(core: &mut Core, handle: u32) -> Step {
    let this = object(core, handle)?;
    this.restart();
    let (job, is_ready) = (this.job.clone(), this.readiness == Readiness::Ready);
    let has_engine = if job.kind.role == MatmulRole::Client { state(core).connected } else { core.has_pipe(Pipe::M) };
    if is_ready && has_engine { perform(core, "End", job, Task::End, MatmulWait::Never).map(drop) } else { Ok(()) }
}

/// `copy` is a second place for the same result.
#[call(asctwin_matmul_get_result, Mixed)]
pub fn get_result(
    core: &mut Core,
    handle: u32,
    sync: bool,
    waits: bool,
    output: &MatmulOutput,
    copy: Option<&Tensor>,
) -> Step {
    let copy = copy.map(|&tensor| MatmulOutput { tensor, atomic: 0, ..*output });
    get_results(core, handle, sync, waits, &Vec::from_iter([*output].into_iter().chain(copy)))
}

#[call(asctwin_matmul_parked_result, Mixed)]
pub fn parked_result(core: &mut Core, handle: u32, api: &'static str, batch: Option<&MatmulBatch>) -> Tensor {
    let none = Tensor { space: Space::Gm, ..Tensor::INVALID };
    parked_tensor(core, handle, api, batch.map(|batch| &batch.counts)).unwrap_or(none)
}
