//! Follows events for the debugger. It comes after the checks, so it sees their findings before the instruction runs.

use asctwin_arch::{Pipe, Space};
use asctwin_check::{Definedness, Tracker, scalar_api};
use asctwin_model::{
    Access, BufferEvent, Context, CoreId, CoreObserver, Findings, HostEvent, Instruction, LaunchInfo, Mode, Observer,
    Outcome, Region, ScalarAccess, ScalarPath, Span, SyncEvent, lock,
};
use asctwin_session::{current, output};
use serde_json::{Value, json};

use super::board::{BOARD, line_of, number};
use super::snapshot::{CoreBoard, HAS_CHANGED};
use super::stop_at_new_errors;
use super::watches::{self, Write};
use super::writers::{self, Shadow, Writer};

/// It follows undefined values by itself, so that they are marked whichever checks are on.
#[derive(Default)]
pub struct DebugObserver {
    definedness: Definedness,
}

/// Runs `work` with a context whose findings go nowhere.
fn quietly(cx: &Context, work: impl FnOnce(&mut Context)) {
    work(&mut Context { site: cx.site, memory: cx.memory, findings: &mut Findings::default() });
}

impl Observer for DebugObserver {
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {
        quietly(cx, |cx| self.definedness.host(event, cx));
        writers::follow_host(*event, cx.site);
    }

    fn launch_begins(&mut self, launch: &LaunchInfo) {
        output::print(format!("[Launch of Kernel {} on Device 0]\n", launch.kernel).as_bytes());
        let core = |&core: &CoreId| {
            let board = CoreBoard::of(core);
            board.snapshot.publish(&Value::Null);
            json!({ "name": core.to_string(), "number": number(core), "state": board.state.address(), "snapshot": board.snapshot.address() })
        };
        BOARD.launch.publish(&json!({
            "kernel": launch.kernel,
            "task": current().monitor().launches() - 1,
            "blocks": launch.blocks,
            "chip": launch.chip.name,
            "line": line_of(launch.site),
            "cores": launch.cores.iter().map(core).collect::<Value>(),
        }));
    }

    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        Some(Box::new(Watcher {
            core,
            board: CoreBoard::of(core),
            tracker: self.definedness.tracker(&launch.kernel, core),
        }))
    }

    fn round_ends(&mut self, cx: &mut Context) {
        stop_at_new_errors(cx.findings.list(), None);
    }
}

struct Watcher {
    core: CoreId,
    board: &'static CoreBoard,
    tracker: Tracker,
}

impl Watcher {
    fn with_shadow(&self, space: Space, span: Span, change: impl FnOnce(&mut Shadow)) {
        match space {
            Space::Gm => writers::with_global(span.start, change),
            _ => change(&mut lock(&self.board.contents).shadows[space as usize]),
        }
    }

    /// The tracker has seen the write already.
    fn record(&mut self, write: &Write, cx: &Context) {
        let Write { api, pipe, space, region, .. } = *write;
        let base = lock(&self.board.contents).bases[space as usize];
        watches::note(write, base, cx);
        let (writer, undefined) =
            (Writer::new(cx.site, api, Some((self.core, pipe))), self.tracker.undefined_in(space, region));
        self.with_shadow(space, region.bounds(), |shadow| {
            region.for_each_run(|run| shadow.write(run, writer));
            undefined.into_iter().for_each(|span| shadow.undefine(span));
        });
    }

    fn stop_at_errors(&self, cx: &Context) {
        stop_at_new_errors(cx.findings.list(), Some(self.core));
    }
}

impl CoreObserver for Watcher {
    fn block_begins(&mut self, _: u32) {
        self.tracker.block_begins();
    }

    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        self.stop_at_errors(cx);
        HAS_CHANGED.set(true);
        if !fits {
            return;
        }
        quietly(cx, |cx| self.tracker.instruction(instruction, cx));
        for operand in instruction.operands.iter().filter(|operand| operand.access.writes()) {
            let (api, pipe, is_late) =
                (instruction.name, instruction.pipe, matches!(operand.access, Access::Atomic(_)));
            self.record(&Write { api, pipe, space: operand.space, region: &operand.region, is_late }, cx);
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        self.stop_at_errors(cx);
        if fits && access.write {
            quietly(cx, |cx| _ = self.tracker.scalar(access, cx));
            let (api, is_late) = (scalar_api(access), access.path == ScalarPath::Bypass);
            self.record(
                &Write { api, pipe: Pipe::S, space: access.space, region: &Region::Span(access.span), is_late },
                cx,
            );
        }
    }

    fn sync(&mut self, _: &SyncEvent, _: &mut Context) {
        HAS_CHANGED.set(true);
    }

    fn mode(&mut self, _: Mode, _: &mut Context) {
        HAS_CHANGED.set(true);
    }

    fn buffer(&mut self, event: &BufferEvent, cx: &mut Context) {
        self.stop_at_errors(cx);
        HAS_CHANGED.set(true);
        let mut contents = lock(&self.board.contents);
        contents.apply(*event, cx.site);
        if let BufferEvent::Allocated(id) = event
            && let Some((space, span)) = contents.buffers.get(id).map(|slot| (slot.space, slot.span))
        {
            self.tracker.slot_reused(space, span, cx.site);
            contents.shadows[space as usize].undefine(span);
        }
    }

    fn block_ends(&mut self, _: Outcome, cx: &mut Context) {
        self.stop_at_errors(cx);
    }

    fn pauses(&mut self, cx: &mut Context) {
        self.tracker.pauses();
        self.stop_at_errors(cx);
    }
}
