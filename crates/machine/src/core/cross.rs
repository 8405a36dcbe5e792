//! The two ways in which a core signals others: hardware flags, and words of global memory.

use std::collections::VecDeque;

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Author, Channel, MemoryView, Region, ScalarAccess, ScalarPath, SignalId, Site, Span, SyncEvent};

use super::Letter;
use super::scalar::scalar_access;
use crate::memory::{DeferredStore, POISON};
use crate::scheduler::{CROSS_FLAG_IDS, Grant, Signal, Wait};
use crate::{Core, Tensor};

/// What a core waits for a 32-bit word to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordCondition {
    Equals(i32),
    AtLeast(i32),
}

impl WordCondition {
    pub(crate) fn holds(self, word: &[u8]) -> bool {
        let value = bytemuck::pod_read_unaligned::<i32>(word);
        match self {
            Self::Equals(wanted) => value == wanted,
            Self::AtLeast(least) => value >= least,
        }
    }
}

#[derive(Default)]
pub(super) struct CrossState {
    /// The counter of each hardware flag, as the signals behind each of its counts.
    pub granted: [VecDeque<Grant>; CROSS_FLAG_IDS],
    pub outgoing: Vec<Signal>,
    pub inbox: VecDeque<Letter>,
    pub outbox: Vec<Letter>,
    releases: u32,
    /// Whether the next scalar read of global memory can see another core's store.
    pub cache_cleaned: bool,
}

impl Core {
    pub(super) fn release(&mut self, pipe: Pipe, channel: Channel) -> SignalId {
        self.release_by(Author::Library, pipe, channel)
    }

    fn release_by(&mut self, author: Author, pipe: Pipe, channel: Channel) -> SignalId {
        self.check_not_blocked(pipe);
        let signal = SignalId { core: self.id, serial: self.cross.releases };
        self.cross.releases += 1;
        self.cross.outgoing.push(Signal {
            id: signal,
            channel,
            user_site: (author == Author::User).then_some(self.site),
        });
        self.polling.note_progress();
        self.announce(SyncEvent::Release { signal, pipe, channel });
        signal
    }

    /// `CrossCoreSetFlag`, with a mode from 0 to 2 and an id below 16.
    pub fn set_cross_flag(&mut self, mode: u8, pipe: Pipe, id: u8, author: Author) {
        self.release_by(author, pipe, Channel::Flag { mode, id });
        self.let_others_overtake();
    }

    /// Gives the line of a set of the kernel's own, if one has let the wait pass.
    pub fn wait_cross_flag(&mut self, api: &'static str, id: u8) -> Option<Site> {
        self.check_chip_calls(api);
        let Grant { signals, user_site } = loop {
            match self.cross.granted[usize::from(id)].pop_front() {
                Some(grant) => break grant,
                None => self.end_turn(Wait::Flag { api, id }),
            }
        };
        self.announce(SyncEvent::Acquire { signals: &signals, channel: Channel::Flag { mode: 0, id } });
        user_site
    }

    /// Stores past the data cache. Whoever reads the value follows all that the scalar unit has waited for.
    pub fn store_word(&mut self, word: &Tensor, value: &[u8]) {
        self.store_word_behind(Pipe::S, word, value);
    }

    /// As `store_word`, where the reader follows the earlier work of `pipe`.
    pub fn store_word_behind(&mut self, pipe: Pipe, word: &Tensor, value: &[u8]) {
        if self.memory.deferred.is_full() {
            self.end_turn(Wait::Nothing);
        }
        let access = bypass_access(word, value.len(), true);
        if self.admit_scalar(&access) {
            self.memory.deferred.push(DeferredStore {
                region: Region::Span(access.span),
                data: value.to_vec(),
                combine: None,
            });
            self.release(pipe, Channel::Word { address: word.address });
            self.let_others_overtake();
        }
    }

    /// Puts the 1 back into a word to which a core has stored in this launch, if it has been cleared since.
    pub(super) fn resend_first_count(&mut self, address: u64) {
        let span = Span::at(address, 4);
        if self.seat.signal_behind(address).is_some() && self.memory.bytes(Space::Gm, span) == Some(&[0; 4]) {
            let data = 1_i32.to_ne_bytes().to_vec();
            self.memory.deferred.push(DeferredStore { region: Region::Span(span), data, combine: None });
        }
    }

    /// Loads past the data cache, and follows the core that stored the value.
    pub fn load_word(&mut self, word: &Tensor, value: &mut [u8]) {
        let access = bypass_access(word, value.len(), false);
        if !self.admit_scalar(&access) {
            return value.fill(POISON);
        }
        value.copy_from_slice(self.memory.slice(Space::Gm, access.span));
        if let Some(signal) = self.seat.signal_behind(word.address) {
            self.announce(SyncEvent::Acquire { signals: &[signal], channel: Channel::Word { address: word.address } });
        }
    }

    /// Blocks until a 32-bit word meets the condition, and gives its value.
    pub fn wait_for_word(&mut self, api: &'static str, word: &Tensor, condition: WordCondition) -> i32 {
        self.check_chip_calls(api);
        let span = bypass_access(word, 4, false).span;
        if self.memory.deferred.touches(span) {
            self.end_turn(Wait::Nothing);
        }
        let unmet = |core: &mut Self| {
            core.note_touched(&Region::Span(span), false);
            core.memory.bytes(Space::Gm, span).is_some_and(|word| !condition.holds(word))
        };
        while unmet(self) {
            self.end_turn(Wait::Word { api, span, condition });
        }
        // The wait is over, so this read is no poll, and must not end the turn and let the word change again.
        self.polling.note_progress();
        let mut value = [0; 4];
        self.load_word(word, &mut value);
        i32::from_ne_bytes(value)
    }
}

fn bypass_access(word: &Tensor, bytes: usize, write: bool) -> ScalarAccess {
    ScalarAccess { path: ScalarPath::Bypass, space: Space::Gm, ..scalar_access(word, bytes, write) }
}
