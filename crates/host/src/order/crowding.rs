//! Launches that can hold each other's cores.
//!
//! Outside batch mode a launch takes cores as they come free. Its first blocks then wait at a barrier for the rest, and
//! keep their cores. If unordered launches can fill the chip with each one still short of a block, none can go on.

use std::cmp::Reverse;
use std::sync::Arc;

use asctwin_arch::{Chip, CoreKind};
use asctwin_model::{KernelType, Site};

use super::{Clock, Order, Task};

/// A launch outside batch mode, some of whose blocks wait for later ones.
#[derive(Clone, Debug)]
pub struct Gathering {
    pub task: Arc<Task>,
    /// What is complete when it starts.
    pub clock: Clock,
    pub device: u8,
    pub kernel_type: KernelType,
    /// How many must run at once.
    pub blocks: u32,
    pub barrier: Site,
}

impl Gathering {
    pub fn cores(&self, kind: CoreKind) -> u32 {
        self.blocks * self.kernel_type.cores_per_block(kind)
    }

    fn can_meet(&self, other: &Self) -> bool {
        let follows = |later: &Self, earlier: &Self| later.clock.of(earlier.task.stream) >= earlier.task.tick;
        self.device == other.device && !follows(self, other) && !follows(other, self)
    }
}

/// The gatherings that the host has not waited for: of each line on each stream, the last of each size.
#[derive(Default)]
pub struct Crowding(Vec<Gathering>);

impl Crowding {
    /// Gives launches that can stop each other on this kind of core, if there are any. The new one comes first.
    pub fn add(&mut self, new: Gathering, order: &Order, chip: &Chip) -> Option<(CoreKind, Vec<Gathering>)> {
        let key = |one: &Gathering| (one.task.stream, one.task.site, one.blocks);
        self.0.retain(|old| order.is_pending(&old.task) && !order.is_abandoned(&old.task) && key(old) != key(&new));
        let jam = |kind| Some((kind, self.jam(&new, kind, chip.cores(kind))?));
        let jam = [CoreKind::Vector, CoreKind::Cube].into_iter().find_map(jam);
        self.0.push(new);
        jam
    }

    fn jam(&self, new: &Gathering, kind: CoreKind, cores: u32) -> Option<Vec<Gathering>> {
        let mut rivals = Vec::from_iter(self.0.iter().filter(|old| old.cores(kind) > 0 && new.cores(kind) > 0));
        rivals.sort_by_key(|rival| Reverse(rival.cores(kind)));
        let mut crowd = vec![new];
        for rival in rivals {
            if crowd.iter().all(|member| member.can_meet(rival)) {
                crowd.push(rival);
                let block = |member: &&Gathering| member.kernel_type.cores_per_block(kind);
                let held: u32 = crowd.iter().map(|member| member.cores(kind) - block(member)).sum();
                if held + crowd.iter().map(block).min()? > cores {
                    return Some(crowd.into_iter().cloned().collect());
                }
            }
        }
        None
    }
}
