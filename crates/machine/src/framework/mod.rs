//! `TPipe`, `TBufPool`, `TBuf` and the queues. The C++ objects hold only a handle into these tables; 0 is none.

mod arrays;
mod events;
mod pools;
mod queues;

use asctwin_arch::{DType, Position, Space};
use asctwin_model::{BufferEvent, BufferId, BufferKind, Code, Flag, Site, Span};

use self::arrays::Array;
use self::events::EventIds;
use self::pools::Pool;
pub use self::pools::{PipeEnd, PoolShape};
use self::queues::Queue;
pub use self::queues::{QueueShape, QueueStatus};
use crate::{Core, Tensor, TensorKind, call};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Free,
    /// In the kernel's hands, after `AllocTensor` or `DeQue`.
    Held,
    Queued,
}

/// A slot of a queue, a `TBuf`, or the range of a pool.
#[derive(Clone, Copy, Debug)]
struct Buffer {
    position: Position,
    space: Space,
    span: Span,
    /// The handle of its queue, or 0.
    queue: u32,
    state: State,
    /// The flag that the next `AllocTensor` or `DeQue` waits for.
    pending: Option<Flag>,
    /// The event id that it keeps for each `Direction`.
    own_ids: Option<[u8; 2]>,
    carved_at: Site,
    allocated_at: Site,
    /// The call that gave it its state.
    changed_at: Site,
    retired: bool,
    tag: i32,
}

#[derive(Default)]
pub(crate) struct Framework {
    arrays: Vec<Array>,
    buffers: Vec<Buffer>,
    queues: Vec<Queue>,
    pools: Vec<Pool>,
    event_ids: EventIds,
    /// The `TPipe` that was initialised last.
    current_pipe: u32,
    /// Where the kernel keeps that object.
    pipe_address: usize,
    /// The size that the launch gives to `extern __ubuf__ char name[];`.
    dynamic_ub_bytes: u32,
    /// The element that `operator()` last gave a reference to, for as long as its buffer lives.
    pub referenced: Vec<Tensor>,
}

/// The index of a handle that is one of `count`.
#[inline]
fn index(handle: u32, count: usize) -> Option<usize> {
    (handle as usize).checked_sub(1).filter(|&index| index < count)
}

impl Framework {
    pub fn clear(&mut self) {
        self.arrays.clear();
        self.buffers.clear();
        self.queues.clear();
        self.pools.clear();
        self.event_ids = EventIds::default();
        self.current_pipe = 0;
        self.referenced.clear();
    }

    #[inline]
    fn buffer(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.buffers[id.0 as usize - 1]
    }

    #[inline]
    fn tensor(&mut self, id: BufferId) -> Tensor {
        let buffer = self.buffer(id);
        let placed = Tensor::placed(buffer.space, buffer.span, DType::Opaque);
        Tensor { buffer: id.0, kind: TensorKind::Buffer, ..placed }
    }
}

impl Core {
    #[inline]
    fn announce_buffer(&mut self, event: BufferEvent) {
        self.notify(|observer, cx| observer.buffer(&event, cx));
    }

    fn add_buffer(&mut self, kind: BufferKind, position: Position, span: Span, queue: u32) -> BufferId {
        let (site, space) = (self.site(), self.chip.arch.space_of(position));
        self.framework.buffers.push(Buffer {
            position,
            space,
            span,
            queue,
            state: State::Free,
            pending: None,
            own_ids: None,
            carved_at: site,
            allocated_at: site,
            changed_at: site,
            retired: false,
            tag: -1,
        });
        let buffer = BufferId(self.framework.buffers.len() as u32);
        self.announce_buffer(BufferEvent::Carved { buffer, kind, position, space, span });
        buffer
    }

    /// `TBuf::Get`: the whole of a buffer.
    #[call(asctwin_buffer_tensor, Any)]
    pub fn buffer_tensor(&mut self, handle: u32) -> Tensor {
        if index(handle, self.framework.buffers.len()).is_some() {
            return self.framework.tensor(BufferId(handle));
        }
        if let Some(finding) = self.error(Code::BufferNotInitialized, || "this `TBuf` has no memory".to_owned()) {
            finding.help("call `InitBuffer` on it before this line");
        }
        Tensor::INVALID
    }

    /// `TBuf::GetWithOffset`. Whether the part is aligned and fits shows when an instruction uses it.
    #[call(asctwin_buffer_part, Any)]
    pub fn buffer_part(&mut self, handle: u32, offset: u32, bytes: u64) -> Tensor {
        Tensor { size: bytes, ..self.buffer_tensor(handle).advanced(offset.into()) }
    }

    #[call(asctwin_user_tag, Any, no_site)]
    pub fn user_tag(&self, handle: u32) -> i32 {
        index(handle, self.framework.buffers.len()).map_or(0, |index| self.framework.buffers[index].tag)
    }

    #[call(asctwin_set_user_tag, Any, no_site)]
    pub fn set_user_tag(&mut self, handle: u32, tag: i32) {
        if let Some(index) = index(handle, self.framework.buffers.len()) {
            self.framework.buffers[index].tag = tag;
        }
    }

    /// Ends a buffer's life: waits for its last reader, and reports it if it was never freed.
    fn retire_buffer(&mut self, id: BufferId) {
        let buffer = *self.framework.buffer(id);
        if buffer.retired {
            return;
        }
        self.framework.buffer(id).retired = true;
        self.framework.referenced.retain(|tensor| tensor.buffer != id.0);
        if buffer.state == State::Free {
            self.wait_pending(id);
        } else {
            let message = || format!("a tensor of a {} queue is never freed", buffer.position.name());
            if let Some(finding) = self.findings.report(Code::TensorLeak, buffer.allocated_at, message) {
                if buffer.changed_at != buffer.allocated_at {
                    let step = if buffer.state == State::Queued { "enqueued" } else { "dequeued" };
                    finding.related(buffer.changed_at, format!("last {step} here"));
                }
                finding.help("call `FreeTensor` after its last use; a queue that runs out of buffers hangs");
            }
        }
        self.announce_buffer(BufferEvent::Retired(id));
    }

    /// Retires what no `TPipe` did: the queues of a custom pool.
    pub(crate) fn close_framework(&mut self) {
        (1..=self.framework.buffers.len() as u32).for_each(|id| self.retire_buffer(BufferId(id)));
    }
}
