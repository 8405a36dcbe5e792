//! The seam between executing and watching. Checks, the timeline, dumps and the debugger all listen here.
//!
//! A launch runs in rounds. In a round, cores run side by side until each blocks or ends. Between rounds no core runs,
//! and signals and atomic stores take effect in core order. Rounds do not depend on the number of host threads, nor on
//! who watches.

use asctwin_arch::{Chip, Space};

use crate::{
    Allocation, BufferEvent, CoreId, Findings, HostEvent, Instruction, KernelType, Mode, Operand, Overflow,
    ScalarAccess, Site, Span, SyncEvent, TimingHint, TruncatedCopy,
};

#[derive(Clone, Debug)]
pub struct LaunchInfo {
    pub kernel: String,
    pub kernel_type: KernelType,
    pub blocks: u32,
    pub auto_sync: bool,
    /// Whether the program has asked for results that are the same on every run.
    pub deterministic: bool,
    pub chip: &'static Chip,
    /// The cores that take part, in order.
    pub cores: Vec<CoreId>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Finished,
    /// Stopped by a hang, a failed assertion or a fault that leaves no way on.
    Stopped,
}

/// Read access to the memory that one core sees.
pub trait MemoryView {
    /// `None` if the span leaves the memory, or the live allocation that it starts in.
    fn bytes(&self, space: Space, span: Span) -> Option<&[u8]>;

    /// The allocation, live or freed, that holds `address` or is nearest to it. `None` for an address of the host's.
    fn allocation(&self, address: u64) -> Option<Allocation>;
}

/// What comes with each event of a core.
pub struct Context<'a> {
    /// The call that caused the event.
    pub site: Site,
    pub memory: &'a dyn MemoryView,
    pub findings: &'a mut Findings,
}

/// Watches a whole run, on the host's thread. No core runs during any of these calls.
#[allow(unused_variables)]
pub trait Observer: Send {
    /// For `Wrote` and `Copied` the bytes are already in place.
    fn host(&mut self, event: &HostEvent, cx: &mut Context) {}
    fn launch_begins(&mut self, launch: &LaunchInfo) {}
    /// The part that watches one core for one launch. It shares state with its parent as the two see fit.
    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        None
    }
    fn round_ends(&mut self, cx: &mut Context) {}
    /// Every `CoreObserver` of the launch has been dropped by now.
    fn launch_ends(&mut self, outcome: Outcome, cx: &mut Context) {}
    fn run_ends(&mut self, cx: &mut Context) {}
}

/// Watches one core, on that core's thread, in program order.
#[allow(unused_variables)]
pub trait CoreObserver: Send {
    /// A core runs several blocks in turn if there are more blocks than cores.
    fn block_begins(&mut self, block: u32) {}
    /// Called before the instruction runs. One that `fits` lies within real memory, and will run. Any other will not, and
    /// its regions may be absurdly large: look at their bounds only.
    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {}
    /// Called before the copy of the whole blocks, if there are any.
    fn truncated(&mut self, copy: &TruncatedCopy, cx: &mut Context) {}
    /// The offsets in `table` name places that the call cannot reach. Says whether that has now been reported, as
    /// their being undefined.
    fn explains_offsets(&mut self, api: &'static str, table: &Operand, cx: &mut Context) -> bool {
        false
    }
    /// Whether to call `executed`.
    fn wants_results(&self) -> bool {
        false
    }
    fn executed(&mut self, instruction: &Instruction, cx: &mut Context) {}
    /// Values go to or from a register, which has an address past the end of UB. Nothing is executed. A destination
    /// that is updated keeps its value, and only comes to depend on the sources as well.
    fn register_flow(&mut self, instruction: &Instruction, cx: &mut Context) {}
    /// The scalar unit reads such a register.
    fn register_read(&mut self, api: &'static str, register: &Operand, cx: &mut Context) {}
    /// Called before the access.
    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {}
    /// The call at `site` has been walking through memory, and may go on into `ahead`. Gives the address up to which its
    /// accesses may be announced afterwards, as one, if nothing else happens first.
    fn gathers_up_to(&mut self, ahead: &ScalarAccess, site: Site) -> u64 {
        ahead.span.start
    }
    fn sync(&mut self, event: &SyncEvent, cx: &mut Context) {}
    /// The core has found its own word of a barrier in software to be 0, so this is the first barrier on `words`.
    fn first_barrier(&mut self, words: Span) {}
    fn buffer(&mut self, event: &BufferEvent, cx: &mut Context) {}
    fn mode(&mut self, mode: Mode, cx: &mut Context) {}
    fn overflow(&mut self, overflow: &Overflow, cx: &mut Context) {}
    fn timing(&mut self, hint: TimingHint, cx: &mut Context) {}
    fn block_ends(&mut self, outcome: Outcome, cx: &mut Context) {}
    /// The core's part in this round is over: the time to hand the parent what it needs for `round_ends`.
    fn pauses(&mut self, cx: &mut Context) {}
}
