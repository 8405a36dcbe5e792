//! The checks that do not depend on order. They share one observer, so that an event costs one dynamic call.

mod bounds;
mod buffers;
mod leaks;
mod log;
mod modes;
mod neighbours;
mod partly_unused;
mod unread;

use asctwin_arch::{Architecture, Pipe, Space};
use asctwin_model::{
    BufferEvent, Check, Code, Context, CoreId, CoreObserver, HostEvent, Instruction, LaunchInfo, Mode, Observer,
    Operand, Outcome, ScalarAccess, ScalarPath, Site, Subject, SyncEvent, TruncatedCopy,
};
use asctwin_settings::Settings;

use crate::order::polling::{is_flag_copy, is_flag_store};
use crate::undefined::{Definedness, Tracker};
use bounds::{Bounds, Touch};
use buffers::Buffers;
use leaks::Leaks;
pub use log::MemoryLog;
use modes::Modes;
pub use partly_unused::PartlyUnused;
use unread::Unread;

pub struct MemoryChecks {
    leaks: Leaks,
    definedness: Option<Definedness>,
    reports_undefined: bool,
}

impl MemoryChecks {
    pub fn new(settings: &Settings, arch: &Architecture) -> Self {
        let definedness = settings.runs(Check::Init).then(|| Definedness::new(settings.exact_outputs));
        Self { leaks: Leaks::new(arch), definedness, reports_undefined: settings.reports(Code::ReadUninitialized) }
    }
}

impl Observer for MemoryChecks {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        self.leaks.host(event, cx);
        if let Some(definedness) = &mut self.definedness {
            definedness.host(event, cx);
        }
    }

    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(CoreChecks {
            arch: launch.chip.arch,
            buffers: Buffers::default(),
            bounds: Bounds::new(launch.chip, self.leaks.touched.clone()),
            modes: Modes::default(),
            reports_undefined: self.reports_undefined,
            contents: self
                .definedness
                .as_mut()
                .map(|definedness| (definedness.tracker(&launch.kernel, core), Unread::default())),
        }))
    }

    fn launch_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        self.definedness.iter_mut().for_each(|definedness| definedness.launch_ends(cx));
        if outcome == Outcome::Stopped {
            self.leaks.kernel_stopped();
            self.definedness.iter_mut().for_each(Definedness::kernel_stopped);
        }
    }

    fn run_ends(&mut self, cx: &mut Context) {
        if let Some(definedness) = &mut self.definedness {
            definedness.run_ends(cx);
        }
        self.leaks.run_ends(cx);
    }
}

struct CoreChecks {
    arch: &'static Architecture,
    buffers: Buffers,
    bounds: Bounds,
    modes: Modes,
    contents: Option<(Tracker, Unread)>,
    /// Only then can that finding stand in for those that follow from it.
    reports_undefined: bool,
}

/// What a finding calls a scalar access.
pub fn scalar_api(access: &ScalarAccess) -> &'static str {
    match (access.path, access.write) {
        (ScalarPath::Tensor, false) => "GetValue",
        (ScalarPath::Tensor, true) => "SetValue",
        (ScalarPath::Raw, false) => "a scalar load",
        (ScalarPath::Raw, true) => "a scalar store",
        (ScalarPath::Bypass, false) => "ReadGmByPassDCache",
        (ScalarPath::Bypass, true) => "WriteGmByPassDCache",
    }
}

fn operand_touch(arch: &Architecture, instruction: &Instruction, operand: &Operand) -> Touch {
    let Operand { name, access, space, dtype, address, extent, raw, .. } = *operand;
    let (api, pipe, span) = (instruction.name, instruction.pipe, operand.region.bounds());
    let subject = Subject { api, parameter: name, is_element: false, pipe, write: access.writes(), space, span };
    Touch { subject, dtype, address, alignment: operand.alignment_on(arch), extent, raw }
}

fn scalar_touch(access: &ScalarAccess) -> Touch {
    let ScalarAccess { write, path, space, dtype, span, extent, .. } = *access;
    let is_element = path == ScalarPath::Tensor;
    let subject = Subject { api: scalar_api(access), parameter: "", is_element, pipe: Pipe::S, write, space, span };
    Touch { subject, dtype, address: span.start, alignment: 1, extent, raw: path == ScalarPath::Raw }
}

impl CoreObserver for CoreChecks {
    fn block_begins(&mut self, _: u32) {
        self.buffers = Buffers::default();
        self.bounds.block_begins();
        if let Some((tracker, _)) = &mut self.contents {
            tracker.block_begins();
        }
    }

    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        let mut has_error = false;
        for operand in instruction.operands {
            let span = operand.region.bounds();
            self.bounds.note_use(operand, cx);
            // Alignments are powers of two. `examine` does not count on it.
            let is_aligned = operand.address & u64::from(operand.alignment_on(self.arch) - 1) == 0;
            let is_plain =
                fits && is_aligned && self.bounds.is_plain(operand.space, span, operand.extent, &self.buffers);
            if !is_plain && !span.is_empty() {
                has_error |= self.bounds.examine(&operand_touch(self.arch, instruction, operand), &self.buffers, cx);
            }
        }
        if !fits
            && !has_error
            && let Some(operand) = instruction.operands.first()
        {
            Bounds::report_refused(&operand_touch(self.arch, instruction, operand), cx);
        }
        self.bounds.has_undefined_index = false;
        match &mut self.contents {
            Some((tracker, unread)) if fits && !has_error => {
                if instruction.operands.first().is_some_and(|to| to.space == Space::Gm && is_flag_copy(to)) {
                    tracker.before_flag();
                }
                tracker.instruction(instruction, cx);
                unread.instruction(instruction, cx);
            }
            Some((tracker, unread)) => {
                tracker.skipped(instruction, cx);
                *unread = Unread::default();
            }
            None => {}
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        if !fits || !self.bounds.is_plain(access.space, access.span, access.extent, &self.buffers) {
            let touch = scalar_touch(access);
            let has_error = self.bounds.examine(&touch, &self.buffers, cx);
            if !fits && !has_error {
                Bounds::report_refused(&touch, cx);
            }
            if !fits || has_error && !access.write {
                return;
            }
        }
        if let Some((tracker, unread)) = &mut self.contents {
            if access.space == Space::Gm && is_flag_store(access, 0) {
                tracker.before_flag();
            }
            if tracker.scalar(access, cx) && !access.dtype.is_float() && self.reports_undefined {
                self.bounds.has_undefined_index = true;
            }
            if !access.write {
                unread.read(access.space, access.span);
            }
        }
    }

    fn truncated(&mut self, copy: &TruncatedCopy, cx: &mut Context) {
        if let Some((tracker, _)) = &mut self.contents {
            tracker.truncated(copy, cx);
        }
    }

    fn register_flow(&mut self, instruction: &Instruction, cx: &mut Context) {
        if let Some((tracker, _)) = &mut self.contents {
            tracker.register_flow(instruction, cx);
        }
    }

    fn register_read(&mut self, api: &'static str, register: &Operand, cx: &mut Context) {
        if let Some((tracker, _)) = &mut self.contents {
            tracker.register_read(api, register, cx);
        }
    }

    fn explains_offsets(&mut self, api: &'static str, table: &Operand, cx: &mut Context) -> bool {
        self.reports_undefined
            && self.contents.as_mut().is_some_and(|(tracker, _)| tracker.explains_offsets(api, table, cx))
    }

    fn gathers_up_to(&mut self, ahead: &ScalarAccess, _: Site) -> u64 {
        let ScalarAccess { write, space, span, extent, .. } = *ahead;
        let is_sound = self.bounds.is_plain(space, span, extent, &self.buffers)
            && (write || self.contents.as_mut().is_none_or(|(tracker, _)| tracker.is_defined(space, span)));
        if is_sound { span.end } else { span.start }
    }

    fn sync(&mut self, event: &SyncEvent, _: &mut Context) {
        if let (SyncEvent::Release { .. }, Some((_, unread))) = (event, &mut self.contents) {
            unread.published();
        }
    }

    fn buffer(&mut self, event: &BufferEvent, cx: &mut Context) {
        if let (BufferEvent::Allocated(id), Some((tracker, _))) = (event, &mut self.contents)
            && let Some(slot) = self.buffers.get(*id)
        {
            tracker.slot_reused(slot.space, slot.span, cx.site);
        }
        self.buffers.apply(event, cx.site);
        self.bounds.buffers_changed();
    }

    fn mode(&mut self, mode: Mode, cx: &mut Context) {
        self.modes.set(mode, cx.site);
    }

    fn block_ends(&mut self, outcome: Outcome, cx: &mut Context) {
        let modes = std::mem::take(&mut self.modes);
        if let Some((tracker, unread)) = &mut self.contents {
            tracker.block_ends(cx);
            *unread = Unread::default();
        }
        if outcome == Outcome::Finished {
            modes.kernel_ends(cx);
        }
    }

    fn pauses(&mut self, _: &mut Context) {
        if let Some((tracker, unread)) = &mut self.contents {
            tracker.pauses();
            unread.published();
        }
    }
}
