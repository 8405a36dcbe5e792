//! Launches: which cores take part, and what they share.

mod hostile;
mod rehearsal;
mod runs;

use std::io;
use std::sync::Arc;

use asctwin_arch::{CoreKind, Space};
use asctwin_dump::Record;
use asctwin_model::{CoreId, KernelType, LaunchInfo, Outcome, Site};

use crate::memory::POISON;
use crate::scheduler::Body;
use crate::{CoreFacts, Device};

#[derive(Clone)]
pub struct Launch {
    pub kernel: String,
    pub kernel_type: KernelType,
    pub blocks: u32,
    pub auto_sync: bool,
    pub deterministic: bool,
    pub site: Site,
    /// Runs one block, on its core's thread, where `with_core` reaches that core.
    pub body: Arc<dyn Fn(CoreKind) + Send + Sync>,
}

/// What one block printed on one core.
#[derive(Debug)]
pub struct Printed {
    pub core: CoreId,
    pub facts: CoreFacts,
    pub records: Vec<Record>,
}

pub struct LaunchResult {
    pub outcome: Outcome,
    /// In core order, and for each core in block order.
    pub printed: Vec<Printed>,
}

/// What every run of one launch shares.
struct Plan {
    info: Arc<LaunchInfo>,
    body: Body,
    relay: Option<u64>,
}

impl Device {
    /// Runs a kernel to its end. It fails only if the host has no threads or memory for the cores.
    pub fn launch(&mut self, launch: Launch) -> io::Result<LaunchResult> {
        self.scheduler.monitor.count_launch();
        self.with_plan(launch, Self::run)
    }

    fn with_plan<R>(&mut self, launch: Launch, work: impl FnOnce(&mut Self, &Plan) -> R) -> R {
        let Launch { kernel, kernel_type, blocks, auto_sync, deterministic, site, body } = launch;
        let cores = self.cores_for(kernel_type, blocks);
        let info = Arc::new(LaunchInfo {
            kernel,
            kernel_type,
            blocks,
            auto_sync,
            deterministic,
            chip: self.chip,
            cores,
            site,
        });
        let plan = Plan { relay: self.allocate_relay(&info), info, body };
        let result = work(self, &plan);
        if let Some(relay) = plan.relay {
            self.free(relay, site).ok();
        }
        result
    }

    /// In a mixed kernel, software passes what is in UB through global memory. On the device that is system workspace.
    fn allocate_relay(&mut self, launch: &LaunchInfo) -> Option<u64> {
        let vectors = launch.cores.iter().filter(|core| core.kind == CoreKind::Vector).count();
        let is_mixed = (1..launch.cores.len()).contains(&vectors);
        is_mixed.then(|| self.allocate(vectors as u64 * self.relay_bytes(), POISON, Site::UNKNOWN))?
    }

    fn relay_bytes(&self) -> u64 {
        2 * self.chip.size_of(Space::Ub)
    }

    fn cores_for(&self, kernel_type: KernelType, blocks: u32) -> Vec<CoreId> {
        const KINDS: [CoreKind; 2] = [CoreKind::Cube, CoreKind::Vector];
        let room =
            KINDS.into_iter().filter_map(|kind| self.chip.cores(kind).checked_div(kernel_type.cores_per_block(kind)));
        let at_once = room.fold(blocks, u32::min);
        let of_kind = |kind| {
            (0..at_once * kernel_type.cores_per_block(kind)).map(move |index| CoreId { kind, index: index as u16 })
        };
        KINDS.into_iter().flat_map(of_kind).collect()
    }
}
