//! A core's life in a launch: its blocks, and the turns that the scheduler gives it.

use std::sync::Arc;

use asctwin_arch::CoreKind;
use asctwin_model::{CoreId, Findings, LaunchInfo, Outcome, Site, SiteCache, Span};

use super::cross::CrossState;
use super::flags::Flags;
use super::parts::Parts;
use super::polling::Polling;
use super::runs::Runs;
use super::software::Software;
use super::timing::Timing;
use super::undo::Checkpoint;
use crate::framework::Framework;
use crate::memory::Bookmarks;
use crate::pipes::Pipes;
use crate::scheduler::{Assignment, Ending, Mail, Order, Pass, Seat, Touched, Wait};
use crate::{Core, CoreFacts, Memory, Options, Registers};

impl Core {
    pub(crate) fn new(id: CoreId, memory: Memory, seat: Seat, launch: Arc<LaunchInfo>) -> Self {
        Self {
            id,
            chip: launch.chip,
            facts: CoreFacts::default(),
            memory,
            registers: Registers::default(),
            site: Site::UNKNOWN,
            findings: Findings::default(),
            printed: Vec::new(),
            site_cache: SiteCache::default(),
            stack_top: 0,
            framework: Framework::default(),
            options: Options::default(),
            software: Software::default(),
            relay: Span::default(),
            parts: Parts::default(),
            listener: seat.status.listener(),
            launch,
            observers: Vec::new(),
            show_results: false,
            flags: Flags::default(),
            cross: CrossState::default(),
            polling: Polling::default(),
            runs: Runs::default(),
            earlier_prints: Vec::new(),
            printed_bytes: 0,
            seat,
            pipes: None,
            timing: Timing::default(),
            bookmarks: None,
            touched: None,
            checkpoint: Checkpoint::default(),
        }
    }

    pub(crate) fn begin_launch(&mut self, assignment: Assignment) {
        self.launch = assignment.launch;
        self.memory.attach(Some(assignment.global));
        self.show_results = assignment.observers.iter().any(|observer| observer.wants_results());
        self.observers = assignment.observers;
        self.cross = CrossState::default();
        (self.options, self.relay) = (assignment.options, assignment.relay);
        self.registers.system_workspace = 0;
        self.polling.note_progress();
        self.bookmarks = assignment.journal.map(Bookmarks::new);
        match assignment.pass {
            Pass::First { clock, finds_collisions } => {
                self.touched = finds_collisions.then(Touched::default);
                self.timing = Timing { clock, ..Timing::default() };
                if self.bookmarks.is_some() {
                    self.set_checkpoint();
                }
            }
            Pass::Again { policy } => {
                self.return_to_checkpoint();
                let has_auto_sync = self.launch.auto_sync && self.id.kind == CoreKind::Vector;
                self.pipes = policy.map(|policy| Box::new(Pipes::new(policy, has_auto_sync)));
            }
        }
        self.memory.deferred.applies_atomics_at_once = self.pipes.is_some();
        self.begin_turn();
    }

    pub(crate) fn begin_block(&mut self, facts: CoreFacts) {
        self.facts = facts;
        self.registers.definedness.inherit();
        self.framework.clear();
        self.runs = Runs::default();
        self.software = Software::default();
        self.parts = self.parts.inherited();
        self.polling.note_progress();
        self.set_site(self.launch.site);
        self.notify(|observer, _| observer.block_begins(facts.index));
    }

    pub(crate) fn end_block(&mut self, outcome: Outcome) {
        if outcome == Outcome::Finished {
            self.run_closers();
            self.close_framework();
            self.drain_pipes();
            self.seat.status.end_block();
        }
        self.close_flags(outcome == Outcome::Finished);
        self.notify(|observer, cx| observer.block_ends(outcome, cx));
        self.set_prints_aside();
    }

    /// Hands everything over. After this the core must not touch global memory.
    pub(crate) fn end_launch(&mut self, outcome: Outcome) {
        let mut mail = self.collect_mail(Wait::Nothing);
        self.observers.clear();
        (self.pipes, self.bookmarks, self.touched, self.timing.clock) = (None, None, None, None);
        self.memory.attach(None);
        let (findings, printed) = (self.findings.take(), std::mem::take(&mut self.earlier_prints));
        self.printed_bytes = 0;
        let has_added_floats = std::mem::take(&mut self.memory.deferred.has_added_floats);
        mail.ending = Some(Ending { has_added_floats, outcome, findings, printed });
        self.seat.pass_baton(mail);
    }

    fn collect_mail(&mut self, wait: Wait) -> Mail {
        self.notify(|observer, cx| observer.pauses(cx));
        Mail {
            printed: self.take_early_prints(),
            wait,
            site: self.site,
            progressed: std::mem::take(&mut self.polling.progressed),
            stores: self.memory.deferred.take(),
            signals: std::mem::take(&mut self.cross.outgoing),
            letters: std::mem::take(&mut self.cross.outbox),
            touched: self.touched.as_mut().map(std::mem::take),
            ending: None,
        }
    }

    /// Lets the other cores run, and returns in a later round, perhaps before what it waits for has come.
    #[cold]
    pub(crate) fn end_turn(&mut self, wait: Wait) {
        // Queued work stays behind for one turn of the others. They may be waiting for it, so it is then completed.
        if !matches!(wait, Wait::Nothing) && self.let_others_overtake() {
            self.pipes.iter_mut().for_each(|pipes| pipes.complete_all(&mut self.memory));
            return;
        }
        let mail = self.collect_mail(wait);
        self.seat.pass_baton(mail);
        match self.seat.next_order() {
            Order::Resume(grants, letters) if !self.is_interrupted() => {
                self.cross.inbox.extend(letters);
                for (id, grant) in grants {
                    self.cross.granted[usize::from(id)].push_back(grant);
                }
                self.begin_turn();
            }
            _ => self.stop(),
        }
    }

    /// Whether the run is being ended from outside, so that the core should `stop`.
    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.seat.status.is_interrupted()
    }

    /// Stops this core where it is, as `Trap` does. The kernel's frames are never returned to; the launch goes on.
    pub fn stop(&mut self) -> ! {
        self.end_block(Outcome::Stopped);
        self.end_launch(Outcome::Stopped);
        crate::scheduler::leave_thread(self)
    }
}
