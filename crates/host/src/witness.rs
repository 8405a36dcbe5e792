//! The observer that learns what a launch touches, and how many of its blocks must run at once.

use std::sync::{Arc, Mutex};

use asctwin_arch::Space;
use asctwin_machine::Device;
use asctwin_model::{
    Access, Check, Context, CoreId, CoreObserver, HostEvent, Instruction, KernelType, LaunchInfo, Observer, Region,
    ScalarAccess, Site, Span, SyncEvent, lock,
};
use asctwin_settings::Settings;

use crate::order::Footprint;

/// Of one core, or of a whole launch.
#[derive(Default)]
pub struct Sighting {
    pub footprint: Footprint,
    /// The last block that an earlier one has waited for, with the line of that wait.
    pub awaited: Option<(u32, Site)>,
}

impl Sighting {
    fn note_wait(&mut self, block: u32, site: Site) {
        if self.awaited.is_none_or(|(known, _)| known < block) {
            self.awaited = Some((block, site));
        }
    }
}

#[derive(Default)]
struct Notes {
    cores: Vec<(CoreId, Sighting)>,
    freed: Vec<Span>,
}

#[derive(Clone, Default)]
pub struct Witness {
    notes: Arc<Mutex<Notes>>,
    is_attached: bool,
}

impl Witness {
    pub fn attach(&mut self, device: &mut Device, settings: &Settings) {
        if !self.is_attached && [Check::Race, Check::Sync, Check::Memory].into_iter().any(|check| settings.runs(check))
        {
            self.is_attached = true;
            device.add_observer(Box::new(self.clone()));
        }
    }

    /// Of the launch that has just ended.
    pub fn take_sighting(&self) -> Sighting {
        let mut launch = Sighting::default();
        let cores = &mut lock(&self.notes).cores;
        cores.sort_unstable_by_key(|(core, _)| *core);
        for (_, core) in cores.drain(..) {
            launch.footprint.0.extend(core.footprint.0);
            core.awaited.into_iter().for_each(|(block, site)| launch.note_wait(block, site));
        }
        launch
    }

    /// Whoever freed them: the twin has allocations of its own.
    pub fn take_freed(&self) -> Vec<Span> {
        std::mem::take(&mut lock(&self.notes).freed)
    }
}

impl Observer for Witness {
    fn host(&mut self, event: &HostEvent, _: &mut Context) {
        if let HostEvent::Freed { span } = *event {
            lock(&self.notes).freed.push(span);
        }
    }

    fn launch_begins(&mut self, _: &LaunchInfo) {
        lock(&self.notes).cores.clear();
    }

    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let (notes, kernel_type) = (self.notes.clone(), launch.kernel_type);
        Some(Box::new(CoreWitness { notes, core, kernel_type, sighting: Sighting::default() }))
    }
}

struct CoreWitness {
    notes: Arc<Mutex<Notes>>,
    core: CoreId,
    kernel_type: KernelType,
    sighting: Sighting,
}

impl CoreObserver for CoreWitness {
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        for operand in instruction.operands.iter().filter(|operand| operand.space == Space::Gm && fits) {
            self.sighting.footprint.add(Some(cx.site), operand.access, &operand.region);
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        if access.space == Space::Gm && fits {
            let kind = if access.write { Access::Write } else { Access::Read };
            self.sighting.footprint.add(Some(cx.site), kind, &Region::Span(access.span));
        }
    }

    fn gathers_up_to(&mut self, ahead: &ScalarAccess, _: Site) -> u64 {
        ahead.span.end
    }

    fn sync(&mut self, event: &SyncEvent, cx: &mut Context) {
        let SyncEvent::Acquire { signals, .. } = event else { return };
        let block_of = |core: CoreId| u32::from(core.index) / self.kernel_type.cores_per_block(core.kind);
        // Blocks start in order, so a wait for an earlier one keeps nobody out.
        let last = signals.iter().map(|signal| block_of(signal.core)).max();
        if let Some(block) = last.filter(|&last| last > block_of(self.core)) {
            self.sighting.note_wait(block, cx.site);
        }
    }
}

impl Drop for CoreWitness {
    fn drop(&mut self) {
        lock(&self.notes).cores.push((self.core, std::mem::take(&mut self.sighting)));
    }
}
