//! Messages that software sends from core to core. Like signals, they arrive between rounds.

use std::any::Any;

use asctwin_arch::Pipe;
use asctwin_model::{Channel, CoreId, SignalId, SyncEvent};

use crate::Core;
use crate::scheduler::Wait;

/// The words for a core that waits for a message in vain.
#[derive(Debug)]
pub struct Protocol {
    pub name: &'static str,
    pub help: &'static str,
}

pub trait Message: Any + Send {
    const PROTOCOL: &'static Protocol;
}

pub(crate) struct Letter {
    from: CoreId,
    pub to: CoreId,
    /// What its receiver learns to be complete.
    signals: Vec<SignalId>,
    message: Box<dyn Any + Send>,
}

impl Core {
    /// Sends a message that leaves once the earlier work of the pipes `after` is complete.
    pub fn send(&mut self, to: CoreId, after: &[Pipe], message: impl Message) {
        let signals = after.iter().map(|&pipe| self.release(pipe, Channel::Message)).collect();
        self.cross.outbox.push(Letter { from: self.id, to, signals, message: Box::new(message) });
    }

    /// Blocks until there is a message that is wanted, and gives the oldest with its sender. The others stay.
    pub fn receive<M: Message>(&mut self, api: &'static str, wanted: impl Fn(CoreId, &M) -> bool) -> (CoreId, M) {
        let is_wanted = |letter: &Letter| letter.message.downcast_ref().is_some_and(|sent| wanted(letter.from, sent));
        let Letter { from, signals, message, .. } = loop {
            let found = self.cross.inbox.iter().position(is_wanted);
            match found.and_then(|index| self.cross.inbox.remove(index)) {
                Some(letter) => break letter,
                None => self.end_turn(Wait::Message { api, protocol: M::PROTOCOL }),
            }
        };
        self.polling.note_progress();
        self.announce(SyncEvent::Acquire { signals: &signals, channel: Channel::Message });
        (from, *message.downcast().expect("only a letter of this type is wanted"))
    }
}
