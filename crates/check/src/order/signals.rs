//! What cores know of each other, and the signals that tell them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use asctwin_model::{Channel, Code, CoreId, Findings, SignalId, Site};
use rustc_hash::FxHashMap;

use super::clock::{Clock, Tick};

/// The most that the counter of a cross-core flag holds.
const COUNTER_LIMIT: usize = 15;

/// What is known of one core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub complete: Clock,
    /// The last of its writes to a flag word that was seen by polling. That says nothing of its pipe's earlier writes.
    pub seen_flag: Tick,
}

/// What a core knows of all cores, itself among them. A wait between cores stops issue, so all its pipes share this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Knowledge(Vec<(CoreId, Progress)>);

impl Knowledge {
    pub fn of(&self, core: CoreId) -> Progress {
        self.0.binary_search_by_key(&core, |(core, _)| *core).map(|index| self.0[index].1).unwrap_or_default()
    }

    fn learn(&mut self, core: CoreId, progress: &Progress) {
        match self.0.binary_search_by_key(&core, |(core, _)| *core) {
            Ok(index) => {
                let known = &mut self.0[index].1;
                known.complete.join(&progress.complete);
                known.seen_flag = known.seen_flag.max(progress.seen_flag);
            }
            Err(index) => self.0.insert(index, (core, *progress)),
        }
    }

    fn learn_all(&mut self, other: &Self) {
        other.0.iter().for_each(|(core, progress)| self.learn(*core, progress));
    }

    /// All that `messages` tell.
    pub fn gather<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Self {
        let mut gathered = Self::default();
        let mut last: Option<&Arc<Self>> = None;
        for message in messages {
            if !last.is_some_and(|last| Arc::ptr_eq(last, &message.knowledge)) {
                gathered.learn_all(&message.knowledge);
            }
            last = Some(&message.knowledge);
            gathered.learn(message.core, &message.progress);
        }
        gathered
    }

    /// Adds `news` to `known`. The result is one of the two if it can be, so that cores share it after a barrier.
    pub fn merge(known: &mut Arc<Self>, news: &Arc<Self>) {
        let mut merged = Self::clone(news);
        merged.learn_all(known);
        if merged != **known {
            *known = if merged == **news { news.clone() } else { Arc::new(merged) };
        }
    }

    /// Grows along every chain of signals, so accesses sorted by it are in an order that could have happened.
    pub fn rank(&self) -> u64 {
        self.0.iter().map(|(_, progress)| progress.complete.sum() + progress.seen_flag).sum()
    }
}

/// What a signal tells the cores that receive it.
#[derive(Clone)]
pub struct Message {
    pub core: CoreId,
    pub progress: Progress,
    pub knowledge: Arc<Knowledge>,
}

struct Signal {
    message: Message,
    channel: Channel,
    site: Site,
    received: bool,
}

#[derive(Default)]
pub struct Signals {
    sent: FxHashMap<SignalId, Signal>,
    /// Every core of a barrier receives the same signals.
    last_gathered: (Vec<SignalId>, Arc<Knowledge>),
}

impl Signals {
    pub fn send(&mut self, id: SignalId, message: Message, channel: Channel, site: Site) {
        self.sent.insert(id, Signal { message, channel, site, received: false });
    }

    pub fn receive(&mut self, ids: &[SignalId]) -> Arc<Knowledge> {
        if self.last_gathered.0 != ids {
            for id in ids {
                self.sent.entry(*id).and_modify(|signal| signal.received = true);
            }
            let messages = ids.iter().filter_map(|id| self.sent.get(id)).map(|signal| &signal.message);
            self.last_gathered = (ids.to_vec(), Arc::new(Knowledge::gather(messages)));
        }
        self.last_gathered.1.clone()
    }

    pub fn site(&self, id: SignalId) -> Site {
        self.sent.get(&id).map_or(Site::UNKNOWN, |signal| signal.site)
    }

    /// Reports flags that were set more often than their counters hold, and never waited for.
    pub fn report_piled_up_sets(&self, findings: &mut Findings) {
        let mut piles: BTreeMap<(CoreId, u8), BTreeMap<u32, Site>> = BTreeMap::new();
        for (signal_id, signal) in self.sent.iter().filter(|(_, signal)| !signal.received) {
            if let Channel::Flag { id, .. } = signal.channel {
                piles.entry((signal_id.core, id)).or_default().insert(signal_id.serial, signal.site);
            }
        }
        for ((core, id), pile) in piles {
            let Some(&site) = pile.values().nth(COUNTER_LIMIT) else { continue };
            let message =
                || format!("cross-core flag {id} is set {} times with no wait; its counter holds 15", pile.len());
            if let Some(finding) = findings.report(Code::FlagOverflow, site, message) {
                finding.help(format!("match each set with a `CrossCoreWaitFlag({id})` on the cores that receive it"));
                finding.cores.insert(core);
            }
        }
    }
}

/// The last waits of one core for each cross-core flag.
#[derive(Default)]
pub struct FlagWaits(FxHashMap<u8, VecDeque<Tick>>);

impl FlagWaits {
    /// Notes a wait, whose sets knew that this core had reached the tick `reached`. The counter can overflow unless they
    /// came after the wait that made room for them.
    pub fn can_overflow(&mut self, id: u8, now: Tick, reached: Tick) -> bool {
        let waits = self.0.entry(id).or_default();
        waits.push_back(now);
        waits.len() > COUNTER_LIMIT && waits.pop_front().is_some_and(|made_room| made_room > reached)
    }
}
