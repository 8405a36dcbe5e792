//! The on-chip buffers of one block, and the state that each is in.

use asctwin_arch::{Pipe, Position, Space};
use asctwin_model::{BufferEvent, BufferId, BufferKind, Site, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Usable,
    /// A slot that `AllocTensor` has not handed out yet.
    Idle,
    /// Where, and the pipe that is to fill it next.
    Freed(Site, Option<Pipe>),
    /// Its pipe or pool was reset or destroyed here.
    Retired(Site),
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub kind: BufferKind,
    pub position: Position,
    pub space: Space,
    pub span: Span,
    pub carved_at: Site,
    pub state: State,
}

#[derive(Default)]
pub struct Buffers {
    by_id: Vec<Option<Buffer>>,
    /// Slots and `TBuf`s that are not retired.
    current: Vec<BufferId>,
    placed: Vec<(Space, Span)>,
}

impl Buffers {
    #[inline]
    pub fn get(&self, id: BufferId) -> Option<&Buffer> {
        self.by_id.get(id.0 as usize)?.as_ref()
    }

    pub fn current(&self, space: Space) -> impl Iterator<Item = &Buffer> {
        self.current.iter().filter_map(|&id| self.get(id)).filter(move |buffer| buffer.space == space)
    }

    pub fn placed(&self, space: Space) -> impl Iterator<Item = Span> {
        self.placed.iter().filter(move |placed| placed.0 == space).map(|placed| placed.1)
    }

    #[inline]
    pub fn apply(&mut self, event: &BufferEvent, site: Site) {
        match *event {
            BufferEvent::Carved { buffer, kind, position, space, span } => {
                let index = buffer.0 as usize;
                if index >= self.by_id.len() {
                    self.by_id.resize(index + 1, None);
                }
                let state = if kind == BufferKind::Slot { State::Idle } else { State::Usable };
                self.by_id[index] = Some(Buffer { kind, position, space, span, carved_at: site, state });
                if kind != BufferKind::Pool {
                    self.current.push(buffer);
                }
            }
            BufferEvent::Allocated(id) => self.set(id, State::Usable),
            BufferEvent::Freed(id, filler) => self.set(id, State::Freed(site, filler)),
            BufferEvent::Retired(id) => {
                self.set(id, State::Retired(site));
                self.current.retain(|&other| other != id);
            }
            BufferEvent::Placed { space, span } if !self.placed.contains(&(space, span)) => {
                self.placed.push((space, span));
            }
            BufferEvent::Placed { .. } | BufferEvent::Enqueued(_) | BufferEvent::Dequeued(_) => {}
        }
    }

    fn set(&mut self, id: BufferId, state: State) {
        if let Some(Some(buffer)) = self.by_id.get_mut(id.0 as usize) {
            buffer.state = state;
        }
    }
}
