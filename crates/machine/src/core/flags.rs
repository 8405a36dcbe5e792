//! Flags and barriers between the pipes of one core.
//!
//! Each wait is paired with a set here. What the pair orders is for observers to judge, and for a hostile schedule to keep.

use asctwin_arch::Pipe;
use asctwin_model::{Author, Code, Flag, Site, SyncEvent};

use crate::{Core, call};

#[derive(Clone, Copy)]
struct Slot {
    /// More than 1 only after a finding. Counting on spares the report a second finding at the wait.
    sets: u32,
    set_at: Site,
    set_by: Author,
    /// A set that an earlier kernel left behind.
    left_over: Option<Site>,
}

pub(super) struct Flags {
    slots: Box<[Slot; Flag::COUNT]>,
    outstanding: u32,
    /// Whether any flag has ever been left set.
    has_left_over: bool,
    /// Waits that came before their set. That is sound for as long as the waiting pipe is given no work.
    early_waits: Vec<(Flag, Site)>,
}

impl Default for Flags {
    fn default() -> Self {
        let clear = Slot { sets: 0, set_at: Site::UNKNOWN, set_by: Author::User, left_over: None };
        Self { slots: Box::new([clear; Flag::COUNT]), outstanding: 0, has_left_over: false, early_waits: Vec::new() }
    }
}

/// The flags that are still set between two kernels, each with the call that set it.
pub(super) type LeftOver = Vec<(Flag, Site)>;

impl Flags {
    pub fn left_over(&self) -> LeftOver {
        let left = |flag: Flag| Some((flag, self.slots[flag.index()].left_over?));
        if self.has_left_over { all_flags().filter_map(left).collect() } else { Vec::new() }
    }

    pub fn return_to(&mut self, left_over: &LeftOver) {
        self.slots.iter_mut().for_each(|slot| slot.left_over = None);
        left_over.iter().for_each(|&(flag, site)| self.slots[flag.index()].left_over = Some(site));
    }
}

fn all_flags() -> impl Iterator<Item = Flag> {
    let pairs = Pipe::ALL.into_iter().flat_map(|from| Pipe::ALL.map(|to| (from, to)));
    pairs.flat_map(|(from, to)| (0..Flag::USER_IDS as u8).map(move |id| Flag { from, to, id }))
}

fn describe(flag: Flag) -> String {
    format!("`{}_{}` event {}", flag.from, flag.to, flag.id)
}

impl Core {
    /// The flags that are set, each with the call that set it.
    pub fn set_flags(&self) -> impl Iterator<Item = (Flag, Site)> {
        let slots = all_flags().map(|flag| (flag, &self.flags.slots[flag.index()]));
        slots.filter_map(|(flag, slot)| Some((flag, (slot.sets > 0).then_some(slot.set_at).or(slot.left_over)?)))
    }

    /// `SetFlag` as a kernel calls it.
    #[call(asctwin_set_flag, Any)]
    pub fn set_user_flag(&mut self, from: Pipe, to: Pipe, id: i32) {
        let flag = self.user_flag("SetFlag", from, to, id);
        self.set_flag(flag, Author::User);
    }

    #[call(asctwin_wait_flag, Any)]
    pub fn wait_user_flag(&mut self, from: Pipe, to: Pipe, id: i32) {
        let flag = self.user_flag("WaitFlag", from, to, id);
        self.wait_flag(flag, Author::User);
    }

    #[call(asctwin_barrier, Any)]
    pub fn user_barrier(&mut self, pipe: Pipe) {
        self.barrier(pipe, Author::User);
    }

    #[call(asctwin_barrier_all, Any)]
    pub fn user_barrier_all(&mut self) {
        self.barrier_all(Author::User);
    }

    #[inline]
    fn user_flag(&mut self, api: &str, from: Pipe, to: Pipe, id: i32) -> Flag {
        // The hardware keeps the low three bits, so the run goes on with those.
        if self.has_pipe(from) && self.has_pipe(to) {
            self.require_range(api, "eventID", id, 0..=Flag::USER_IDS as i128 - 1).ok();
        }
        Flag { from, to, id: (id & 7) as u8 }
    }

    #[inline]
    pub fn set_flag(&mut self, flag: Flag, author: Author) {
        if !self.has_pipe(flag.from) || !self.has_pipe(flag.to) {
            return;
        }
        if flag.from == flag.to {
            return self.barrier(flag.from, author);
        }
        self.check_not_blocked(flag.from);
        self.count_step();
        let slot = self.flags.slots[flag.index()];
        if slot.sets > 0 || slot.left_over.is_some() {
            self.report_second_set(flag, slot, author);
        }
        self.flags.slots[flag.index()] =
            Slot { sets: slot.sets + 1, set_at: self.site, set_by: author, left_over: None };
        self.flags.outstanding += 1;
        self.announce(SyncEvent::Set(flag, author));
        if let Some(early) = self.flags.early_waits.iter().position(|&(waiting, _)| waiting == flag) {
            let (_, waited_at) = self.flags.early_waits.remove(early);
            let site = std::mem::replace(&mut self.site, waited_at);
            self.wait_flag(flag, Author::User);
            self.site = site;
        }
    }

    #[cold]
    fn report_second_set(&mut self, flag: Flag, slot: Slot, author: Author) {
        let message = || format!("{} is set again before anything has waited for it", describe(flag));
        let Some(finding) = self.error(Code::FlagSetTwice, message) else { return };
        match slot.left_over {
            Some(site) => finding.related(site, "an earlier kernel or block left it set here"),
            None => finding.related(slot.set_at, "first set here"),
        };
        finding.help(if slot.left_over.is_none() && slot.set_by != author {
            "a queue or `TPipe` holds this id; take yours from `FetchEventID` or `AllocEventID`"
        } else {
            "a flag is one bit: wait for it before this call, or give the two calls different ids"
        });
    }

    #[inline]
    pub fn wait_flag(&mut self, flag: Flag, author: Author) {
        if !self.has_pipe(flag.from) || !self.has_pipe(flag.to) || flag.from == flag.to {
            return;
        }
        let slot = &mut self.flags.slots[flag.index()];
        if slot.sets == 0 {
            self.flags.early_waits.push((flag, self.site));
            return self.check_not_blocked(Pipe::S);
        }
        slot.sets -= 1;
        self.flags.outstanding -= 1;
        self.announce(SyncEvent::Wait(flag, author));
    }

    /// Orders the earlier work of `from` before the later work of `to`, inside a composite call.
    pub fn handoff(&mut self, from: Pipe, to: Pipe) {
        if self.has_pipe(from) && self.has_pipe(to) {
            self.check_not_blocked(from);
            self.announce(SyncEvent::Handoff { from, to });
        }
    }

    #[inline]
    pub fn barrier(&mut self, pipe: Pipe, author: Author) {
        if pipe == Pipe::S {
            self.require(false, || "`PipeBarrier<PIPE_S>` is illegal: the scalar unit is always in order".to_owned())
                .ok();
        } else if self.has_pipe(pipe) {
            self.count_step();
            self.announce(SyncEvent::Barrier(pipe, author));
        }
    }

    pub fn barrier_all(&mut self, author: Author) {
        self.report_early_waits(None);
        self.count_step();
        self.announce(SyncEvent::BarrierAll(author));
    }

    /// Work for a pipe that waits for a flag which nobody has set never starts.
    #[inline]
    pub(super) fn check_not_blocked(&mut self, pipe: Pipe) {
        if !self.flags.early_waits.is_empty() {
            self.report_early_waits(Some(pipe));
        }
    }

    /// Reports the waits that hold up a pipe, or any pipe. The run goes on as if they were not there.
    #[cold]
    fn report_early_waits(&mut self, pipe: Option<Pipe>) {
        let holds_up = |(flag, _): &mut (Flag, Site)| pipe.is_none_or(|pipe| pipe == flag.to);
        for (flag, site) in self.flags.early_waits.extract_if(.., holds_up) {
            let message = || format!("{} waits for ever: nothing has set {}", flag.to, describe(flag));
            let Some(finding) = self.findings.error(Code::Deadlock, site, message) else { continue };
            let reverse = Flag { from: flag.to, to: flag.from, ..flag };
            let near_misses =
                all_flags().filter(|other| *other == reverse || (other.from, other.to) == (flag.from, flag.to));
            for other in near_misses {
                let slot = self.flags.slots[other.index()];
                if slot.sets > 0 && slot.set_by == Author::User {
                    finding.related(slot.set_at, format!("this sets {} instead", describe(other)));
                }
            }
            finding.help(format!("call `SetFlag<HardEvent::{}_{}>({})` before this wait", flag.from, flag.to, flag.id));
        }
    }

    /// A flag that is still set survives the kernel. It is an error only once a later kernel trips over it.
    pub(super) fn close_flags(&mut self, report: bool) {
        self.report_early_waits(None);
        if std::mem::take(&mut self.flags.outstanding) == 0 {
            return;
        }
        for flag in all_flags() {
            let slot = &mut self.flags.slots[flag.index()];
            if std::mem::take(&mut slot.sets) == 0 || !report {
                continue;
            }
            (slot.left_over, self.flags.has_left_over) = (Some(slot.set_at), true);
            let message = || format!("{} is still set when the kernel ends", describe(flag));
            if let Some(finding) = self.findings.report(Code::FlagUnpaired, slot.set_at, message) {
                let mend = match slot.set_by {
                    Author::User => format!("call `WaitFlag<HardEvent::{}_{}>({})`", flag.from, flag.to, flag.id),
                    Author::Library => "dequeue the tensor".to_owned(),
                };
                finding.help(format!("it stays set for the next kernel on this core; {mend} before the end"));
            }
        }
    }
}
