//! Routes signals between cores: which sets of a cross-core flag raise which counters.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError, RwLock};

use asctwin_arch::CoreKind;
use asctwin_model::{Channel, CoreId, LaunchInfo, SignalId, Site};
use rustc_hash::FxHashMap;

use crate::core::Letter;

pub const CROSS_FLAG_IDS: usize = 16;

/// The signals that together let one wait pass.
#[derive(Clone)]
pub struct Grant {
    pub signals: Arc<[SignalId]>,
    /// Of one among them that is the kernel's own.
    pub user_site: Option<Site>,
}

/// For each word of global memory that carried a signal in this launch, the signal behind its value.
pub type Words = Arc<RwLock<FxHashMap<u64, SignalId>>>;

#[derive(Clone, Copy)]
pub struct Signal {
    pub id: SignalId,
    pub channel: Channel,
    /// Where the kernel has set this flag itself, and no library has for it.
    pub user_site: Option<Site>,
}

/// When every sender has set, each receiver's counter goes up by one.
pub(super) struct Route {
    pub senders: Vec<CoreId>,
    receivers: Vec<CoreId>,
}

pub(super) struct Switchboard<'a> {
    launch: &'a LaunchInfo,
    /// Sets that wait for those of the other senders, by sender, mode and id.
    unmatched: FxHashMap<(CoreId, u8, u8), VecDeque<Signal>>,
    grants: FxHashMap<CoreId, Vec<(u8, Grant)>>,
    letters: FxHashMap<CoreId, Vec<Letter>>,
    words: Words,
}

impl<'a> Switchboard<'a> {
    pub fn new(launch: &'a LaunchInfo, words: Words) -> Self {
        words.write().unwrap_or_else(PoisonError::into_inner).clear();
        Self {
            launch,
            unmatched: FxHashMap::default(),
            grants: FxHashMap::default(),
            letters: FxHashMap::default(),
            words,
        }
    }

    pub fn deliver(&mut self, signal: &Signal) {
        match signal.channel {
            Channel::Flag { mode, id } => self.deliver_flag(*signal, mode, id),
            Channel::Message => {}
            Channel::Word { address } => {
                self.words.write().unwrap_or_else(PoisonError::into_inner).insert(address, signal.id);
            }
        }
    }

    fn deliver_flag(&mut self, signal: Signal, mode: u8, id: u8) {
        self.unmatched.entry((signal.id.core, mode, id)).or_default().push_back(signal);
        if mode == 0 && self.has_blocks_in_line() {
            return;
        }
        let route = self.route(signal.id.core, mode);
        // Mail comes in core order, so the last sender is the likeliest to be missing.
        if !route.senders.iter().rev().all(|&sender| self.has_set(sender, mode, id)) {
            return;
        }
        let oldest = |sender: &CoreId| self.unmatched.get_mut(&(*sender, mode, id))?.pop_front();
        let sets = Vec::from_iter(route.senders.iter().filter_map(oldest));
        let user_site = sets.iter().find_map(|set| set.user_site);
        let grant = Grant { signals: sets.iter().map(|set| set.id).collect(), user_site };
        for receiver in route.receivers {
            self.grants.entry(receiver).or_default().push((id, grant.clone()));
        }
    }

    pub fn route(&self, sender: CoreId, mode: u8) -> Route {
        let group = |core: CoreId| u32::from(core.index) / self.launch.kernel_type.cores_per_block(core.kind);
        let cores = |kind: CoreKind, everywhere: bool| -> Vec<CoreId> {
            let all = self.launch.cores.iter().copied();
            all.filter(|&core| core.kind == kind && (everywhere || group(core) == group(sender))).collect()
        };
        let senders = cores(sender.kind, mode == 0);
        let receivers = match (mode, sender.kind) {
            (2, CoreKind::Cube) => cores(CoreKind::Vector, false),
            (2, CoreKind::Vector) => cores(CoreKind::Cube, false),
            _ => senders.clone(),
        };
        Route { senders, receivers }
    }

    /// Whether some blocks cannot start until others end, so that a barrier over all blocks is never complete.
    pub fn has_blocks_in_line(&self) -> bool {
        let kernel_type = self.launch.kernel_type;
        let per_block = kernel_type.cores_per_block(CoreKind::Cube) + kernel_type.cores_per_block(CoreKind::Vector);
        u64::from(self.launch.blocks) * u64::from(per_block) > self.launch.cores.len() as u64
    }

    pub fn has_set(&self, sender: CoreId, mode: u8, id: u8) -> bool {
        self.unmatched.get(&(sender, mode, id)).is_some_and(|sets| !sets.is_empty())
    }

    /// The senders that keep a flag from reaching `receiver`, where some sender has set it.
    pub fn missing_senders(&self, receiver: CoreId, id: u8) -> Vec<CoreId> {
        let begun = self.launch.cores.iter().flat_map(|&sender| (0..3).map(move |mode| (sender, mode)));
        let mut routes = begun
            .filter(|&(sender, mode)| self.has_set(sender, mode, id))
            .map(|(sender, mode)| (self.route(sender, mode), mode));
        let Some((route, mode)) = routes.find(|(route, _)| route.receivers.contains(&receiver)) else {
            return Vec::new();
        };
        route.senders.into_iter().filter(|&sender| !self.has_set(sender, mode, id)).collect()
    }

    pub fn has_grant(&self, core: CoreId, id: u8) -> bool {
        self.grants.get(&core).is_some_and(|grants| grants.iter().any(|(granted, _)| *granted == id))
    }

    pub fn post(&mut self, letter: Letter) {
        self.letters.entry(letter.to).or_default().push(letter);
    }

    pub fn has_letters(&self, core: CoreId) -> bool {
        self.letters.contains_key(&core)
    }

    pub fn take_letters(&mut self, core: CoreId) -> Vec<Letter> {
        self.letters.remove(&core).unwrap_or_default()
    }

    pub fn take_grants(&mut self, core: CoreId) -> Vec<(u8, Grant)> {
        self.grants.remove(&core).unwrap_or_default()
    }
}
