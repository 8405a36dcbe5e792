//! A vector core's end of a mixed kernel. Its tasks go to its cube core as messages, and its data through global memory.
//!
//! A request follows the vector core's earlier copies out of UB, as it leaves by the same pipe. Only a reply that the
//! vector core has waited for orders the cube core's work before its own.

use asctwin_arch::{BLOCK_BYTES, CoreKind, Pipe, Space};
use asctwin_isa::copy::blocks::BlockCopy;
use asctwin_isa::copy::padded::{PaddedCopy, data_copy_pad};
use asctwin_isa::copy::to_l1::{L1Copy, L1Courier, report_unserved};
use asctwin_isa::cube::NdToNz;
use asctwin_machine::{Core, Memory, Protocol, Rejected, Step, Tensor, TensorKind, call};
use asctwin_model::{Author, CoreId, Dim, Flow, Instruction, Region, Site};

use super::job::Job;
use super::state;
use super::system_workspace;
use super::task::{Patch, Task};

/// Which wait a reply is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// The call that made the request.
    Call,
    /// `WaitIterateAll` or `WaitIterateBatch`.
    Awaited,
    /// The call that fetches a result from the workspace.
    Parked,
}

pub(crate) struct Request {
    pub(super) api: &'static str,
    pub(super) site: Site,
    pub(super) job: Job,
    pub(super) task: Task,
    pub(super) reply: Option<Topic>,
}

pub(crate) struct Reply {
    /// 0 for a copy.
    pub(super) object: u32,
    pub(super) topic: Topic,
    pub(super) patches: Vec<Patch>,
}

pub(crate) enum Message {
    Request(Box<Request>),
    /// With a topic, the sender waits until the source has been read.
    Copy(Site, Box<L1Copy>, Option<Topic>),
    /// The vector core has left the scope of `REGIST_MATMUL_OBJ`.
    Quit,
    Reply(Reply),
}

// SAFETY: the only pointer in a message is that of an `ApiName`, whose text is constant and never freed.
unsafe impl Send for Message {}

impl asctwin_machine::Message for Message {
    const PROTOCOL: &'static Protocol =
        &Protocol { name: "`Matmul`", help: "a cube core and all its vector cores must reach `REGIST_MATMUL_OBJ`" };
}

fn cube_of(core: &Core) -> CoreId {
    CoreId { kind: CoreKind::Cube, index: (core.facts.physical / core.facts.sub_blocks) as u16 }
}

/// `REGIST_MATMUL_OBJ` on a vector core. The vendor's CPU debug has a system workspace of its own, and gives none.
#[call(asctwin_matmul_connect, Mixed)]
pub fn connect(core: &mut Core, workspace: Option<&u64>) {
    if core.launch().kernel_type.cores_per_block(CoreKind::Cube) == 0 {
        return;
    }
    state(core).connected = true;
    core.part::<L1Courier>().0 = Some(copy_to_l1);
    if let Some(&address) = workspace {
        system_workspace::claim(core, address);
    }
}

#[call(asctwin_matmul_disconnect, Mixed)]
pub fn disconnect(core: &mut Core) {
    core.software.reserved = None;
    core.part::<L1Courier>().0 = None;
    if std::mem::take(&mut state(core).connected) {
        core.send(cube_of(core), &[], Message::Quit);
    }
}

fn require_connection(core: &mut Core, api: &str) -> Step {
    if state(core).connected { Ok(()) } else { Err(report_unserved(core, api)) }
}

pub(super) fn request(core: &mut Core, api: &'static str, job: Job, task: Task, reply: Option<Topic>) -> Step {
    require_connection(core, api)?;
    let relay = core.relay;
    let is_relayed = |tensor: &Tensor| tensor.origin == relay.start;
    // The relay may be written again only once the last result has been fetched from it.
    let reuses_relay = match &task {
        Task::Store(targets) => targets.iter().any(|target| is_relayed(&target.tensor)),
        Task::Finish(_, target) | Task::Batch(_, target) => is_relayed(&target.tensor),
        Task::Compute { .. } | Task::End => false,
    };
    let after = &[Pipe::Mte3, Pipe::Mte2][..if reuses_relay { 2 } else { 1 }];
    let request = Request { api, site: core.site(), job, task, reply };
    core.send(cube_of(core), after, Message::Request(Box::new(request)));
    Ok(())
}

/// Waits for the oldest reply of its kind.
pub(super) fn reply(core: &mut Core, api: &'static str, object: u32, topic: Topic) -> Step<Vec<Patch>> {
    require_connection(core, api)?;
    let is_wanted = |_, message: &Message| matches!(message, Message::Reply(reply) if (reply.object, reply.topic) == (object, topic));
    match core.receive(api, is_wanted).1 {
        Message::Reply(reply) => Ok(reply.patches),
        _ => Err(Rejected),
    }
}

/// A tensor that the cube core can be given: it does not know a vector core's queues.
pub(super) fn for_cube(core: &Core, tensor: &Tensor) -> Tensor {
    match tensor.kind {
        TensorKind::Buffer if !core.has_memory(tensor.space) => {
            Tensor { kind: TensorKind::Placed, buffer: 0, ..*tensor }
        }
        _ => *tensor,
    }
}

/// The place in global memory that mirrors a tensor in UB.
pub(super) fn relay_of(core: &mut Core, api: &str, tensor: &Tensor) -> Step<Tensor> {
    system_workspace::claim_mirrors(core, api);
    let relay = core.relay;
    if relay.is_empty() {
        return Err(core.unsupported(|| "a matrix in UB for a `Matmul` that no vector core sends".to_owned()));
    }
    Ok(Tensor { size: tensor.size, ..Tensor::global(relay.start, tensor.dtype).advanced(tensor.address) })
}

/// Copies all of a tensor in UB to its relay.
pub(super) fn relay(core: &mut Core, api: &'static str, tensor: &Tensor) -> Step<Tensor> {
    let relay = relay_of(core, api, tensor)?;
    core.handoff(Pipe::V, Pipe::Mte3);
    copy_out(core, api, &relay, tensor, |start| Region::at(start, tensor.size));
    Ok(relay)
}

fn copy_out(core: &mut Core, api: &'static str, relay: &Tensor, tensor: &Tensor, region: impl Fn(u64) -> Region) {
    let operands = [relay.write("workspace", region(relay.address)), tensor.read("src", region(tensor.address))];
    core.barrier(Pipe::Mte3, Author::Library);
    core.issue(&Instruction::copy(api, Pipe::Mte3, &operands), Memory::copy_operand);
}

#[derive(Clone, Copy)]
pub(super) struct Fetch {
    /// Whether the vector unit waits for the copy. No other pipe does.
    pub waits: bool,
    /// Whether the device copies as much as the tensor holds, however little of that is the result.
    pub fills_tensor: bool,
}

/// Copies a result from global memory to UB.
pub(super) fn fetch(core: &mut Core, api: &'static str, to: &Tensor, from: &Tensor, patches: &[Patch], how: Fetch) {
    let mut end = to.address;
    for patch in patches {
        let region = |tensor: &Tensor| Region::strided(tensor.address + patch.offset, patch.run, &[patch.runs]);
        let operands = [to.write("c", region(to)), from.read("workspace", region(from))];
        end = end.max(operands[0].region.bounds().end.next_multiple_of(BLOCK_BYTES));
        core.issue(&Instruction::copy(api, Pipe::Mte2, &operands), Memory::copy_operand);
    }
    let rest = (to.address + to.size / BLOCK_BYTES * BLOCK_BYTES).saturating_sub(end);
    if how.fills_tensor && rest > 0 && !patches.is_empty() {
        let operands = [to.spoiled("c", Region::at(end, rest))];
        let filling = Instruction::copy(api, Pipe::Mte2, &operands).with_flow(Flow::Mixed);
        core.issue(&filling, Memory::spoil_operands);
    }
    if how.waits {
        core.handoff(Pipe::Mte2, Pipe::V);
    }
}

/// Has the cube core do a vector core's copy to L1.
fn copy_to_l1(core: &mut Core, mut copy: L1Copy) -> Step {
    let (dst, src) = match &mut copy {
        L1Copy::Blocks(BlockCopy { dst, src, .. }) | L1Copy::NdToNz(NdToNz { dst, src, .. }) => (dst, src),
    };
    *dst = for_cube(core, dst);
    let local = *src;
    if local.space == Space::Ub {
        *src = relay_of(core, "DataCopy", &local)?;
        let relay = *src;
        copy_out(core, "DataCopy", &relay, &local, |start| source_of(&copy, start));
    }
    send_copy(core, copy, local.space == Space::Ub)
}

/// `DataCopyPad` from UB to L1: `rows` takes the data to the spare half of the relay, and `fractals` on from there.
#[call(asctwin_matmul_padded_copy, Mixed)]
pub fn padded_copy_to_l1(core: &mut Core, rows: &PaddedCopy, fractals: &NdToNz) -> Step {
    let (api, ub_bytes) = (rows.api.get(), core.memory.size_of(Space::Ub));
    if ub_bytes == 0 {
        return Ok(());
    }
    require_connection(core, api)?;
    core.require_space(api, "dst", &rows.dst, &[Space::L1])?;
    if u64::from(rows.rows) * (u64::from(rows.row_bytes) + u64::from(rows.dst_gap)) > ub_bytes {
        return Err(core.unsupported(|| format!("a `{api}` to L1 whose rows and gaps take more bytes than UB has")));
    }
    let spare = relay_of(core, api, &Tensor { address: ub_bytes, ..rows.src })?;
    core.barrier(Pipe::Mte3, Author::Library);
    data_copy_pad(core, &PaddedCopy { dst: spare, ..*rows })?;
    send_copy(core, L1Copy::NdToNz(NdToNz { dst: for_cube(core, &rows.dst), src: spare, ..*fractals }), true)
}

/// The relay is free again only once the cube core has read it.
fn send_copy(core: &mut Core, copy: L1Copy, is_relayed: bool) -> Step {
    let topic = is_relayed.then_some(Topic::Call);
    core.send(cube_of(core), &[Pipe::Mte3], Message::Copy(core.site(), Box::new(copy), topic));
    topic.map_or(Ok(()), |topic| reply(core, "DataCopy", 0, topic).map(drop))
}

/// The bytes that a copy reads, if its source is at `start`.
fn source_of(copy: &L1Copy, start: u64) -> Region {
    match *copy {
        L1Copy::Blocks(BlockCopy { bursts, burst_len, src_gap, .. }) => {
            let run = u64::from(burst_len) * BLOCK_BYTES;
            Region::strided(start, run, &[Dim::new(bursts, run + u64::from(src_gap) * BLOCK_BYTES)])
        }
        L1Copy::NdToNz(copy) => {
            let bytes = |elements: u16| u64::from(elements) * u64::from(copy.src.dtype.size());
            let rows = Dim::new(copy.rows, bytes(copy.src_row_stride));
            Region::strided(start, bytes(copy.columns), &[rows, Dim::new(copy.matrices, bytes(copy.src_matrix_stride))])
        }
    }
}
