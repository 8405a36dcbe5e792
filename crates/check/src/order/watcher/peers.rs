//! A core's dealings with the others: its accesses to global memory, its signals and its polls.

use std::sync::Arc;

use asctwin_arch::Pipe;
use asctwin_model::{Channel, Code, Context, Instruction, Operand, SignalId, Site, Span, lock};

use crate::order::access::{Effect, Origin, Record};
use crate::order::clock::{Clock, Tick};
use crate::order::cross_core::Role;
use crate::order::memories::MemoryId;
use crate::order::polling::{self, FlagWrite, PossiblePoll};
use crate::order::signals::{Knowledge, Message, Progress};

use super::CoreWatcher;

impl CoreWatcher {
    #[inline]
    pub(super) fn share(&mut self, memory: MemoryId, record: Record, role: Role) {
        if self.has_peers {
            self.memories.all[memory].share(record, role, &self.knowledge, &self.pipeline);
        }
    }

    /// Everything that a copy's access to global memory means beyond the order of this core's pipes.
    pub(super) fn copy_touches_gm(
        &mut self,
        instruction: &Instruction,
        operand: &Operand,
        record: Record,
        memory: MemoryId,
        cx: &mut Context,
    ) {
        if !self.cache.is_empty() {
            self.cache.check_uncached(record.origin, &record.footprint, self.memories.all[memory].place, cx.findings);
        }
        if record.origin.effect == Effect::Read {
            match polling::poll_destination(instruction, operand).filter(|_| self.has_peers) {
                Some(destination) => {
                    let knowledge = self.knowledge.clone();
                    self.poller.copies.push(PossiblePoll { record, memory, destination, knowledge, polled: false });
                }
                None => self.share(memory, record, Role::Plain),
            }
        } else {
            // A watcher that traces gives advice, and judges no overlap.
            if self.has_peers && self.trace.is_none() {
                self.stored.note(instruction, &record.footprint, memory, cx);
            }
            let is_flag = polling::is_flag_copy(operand);
            if is_flag {
                self.publish_flag(&record.origin, record.footprint.bounds, record.tick, false);
            }
            self.share(memory, record, if is_flag { Role::Flag } else { Role::Plain });
        }
    }

    /// Decides for good which of the small copies so far were polls.
    pub(super) fn retire_possible_polls(&mut self) {
        for PossiblePoll { record, memory, knowledge, polled, .. } in self.poller.copies.drain(..) {
            let role = if polled { Role::Poll } else { Role::Plain };
            self.memories.all[memory].share(record, role, &knowledge, &self.pipeline);
        }
    }

    /// A signal tells of `complete`, and of every scalar access up to `scalar`; the cache is checked apart.
    fn message(&mut self, mut complete: Clock, scalar: Tick, seen_flag: Tick) -> Message {
        complete[Pipe::S] = scalar;
        self.pipeline.export(&complete);
        self.flushes.last_signal = scalar;
        Message { core: self.core, progress: Progress { complete, seen_flag }, knowledge: self.knowledge.clone() }
    }

    pub(super) fn publish_flag(&mut self, origin: &Origin, span: Span, tick: Tick, bypass: bool) {
        if self.has_peers && self.poller.should_publish(origin.site, span.start, tick) {
            let complete = *self.pipeline.known(origin.pipe);
            if let Some(trace) = &mut self.trace {
                trace.publish(origin.pipe, &complete);
            }
            let message = self.message(complete, tick, tick);
            lock(&self.launch.flag_words).write(FlagWrite { span, bypass, message });
        }
    }

    #[inline]
    pub(super) fn finish_poll(&mut self) {
        if let Some((span, bypass)) = self.poller.loaded.take() {
            self.read_flags(span, bypass);
        }
    }

    pub(super) fn read_flags(&mut self, span: Span, bypass: bool) {
        let news = lock(&self.launch.flag_words).read(span, self.core, bypass);
        if let Some(news) = news {
            self.hear(&news);
        }
    }

    fn hear(&mut self, news: &Arc<Knowledge>) {
        Knowledge::merge(&mut self.knowledge, news);
        let own = news.of(self.core).complete;
        self.pipeline.learn(Pipe::S, &own);
        if let Some(trace) = &mut self.trace {
            Pipe::ALL.into_iter().for_each(|from| trace.learn(Pipe::S, from, own[from]));
        }
    }

    pub(super) fn release(&mut self, signal: SignalId, pipe: Pipe, channel: Channel, site: Site) {
        if let Some(trace) = &mut self.trace {
            trace.publish(pipe, self.pipeline.known(pipe));
        }
        let seen_flag = if matches!(channel, Channel::Word { .. }) { self.last_bypass_store } else { 0 };
        let message = self.message(self.pipeline.drained(pipe), self.pipeline.now, seen_flag);
        lock(&self.launch.signals).send(signal, message, channel, site);
    }

    pub(super) fn acquire(&mut self, signals: &[SignalId], channel: Channel, cx: &mut Context) {
        self.retire_possible_polls();
        let news = lock(&self.launch.signals).receive(signals);
        self.hear(&news);
        let Channel::Flag { id, .. } = channel else { return };
        if self.flag_waits.can_overflow(id, self.pipeline.now, news.of(self.core).complete[Pipe::S])
            && let Some(&signal) = signals.first()
        {
            let site = lock(&self.launch.signals).site(signal);
            let message = || format!("cross-core flag {id} can be set 16 times before its wait; its counter holds 15");
            if let Some(finding) = cx.findings.report(Code::FlagOverflow, site, message) {
                finding.related(cx.site, "nothing makes the sets wait for this").help(
                    "at least once in 15 rounds, let the waiting core answer on a second flag, and wait for that \
                     before setting this one again",
                );
            }
        }
    }
}
