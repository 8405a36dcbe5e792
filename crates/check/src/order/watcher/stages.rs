//! Follows a composite call through its stages.

use asctwin_model::{Author, Context, CoreObserver, Instruction, Stage, SyncEvent};

use super::CoreWatcher;

impl CoreWatcher {
    #[inline(never)]
    pub(super) fn follow_stages(&mut self, instruction: &Instruction, cx: &mut Context) {
        self.begin_event(cx.findings);
        self.composite = Some((cx.site, self.pipeline.now));
        for stage in instruction.stages {
            match *stage {
                Stage::Work(pipe, ref operands) => {
                    self.instruction(&Instruction { pipe, operands, stages: &[], ..*instruction }, true, cx);
                }
                Stage::Edge { from, to } => self.sync(&SyncEvent::Handoff { from, to }, cx),
                Stage::BarrierAll => self.sync(&SyncEvent::BarrierAll(Author::Library), cx),
            }
        }
        self.composite = None;
    }
}
