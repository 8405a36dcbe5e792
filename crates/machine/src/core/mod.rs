//! One core: its memories and registers, and what it tells its observers.

mod arguments;
mod cross;
mod data_registers;
mod evidence;
mod flags;
mod issue;
mod lacking;
mod messages;
mod overtaking;
mod parts;
mod polling;
mod prints;
mod registers;
mod runs;
mod scalar;
mod software;
mod timing;
mod turns;
mod undefined;
mod undo;

use std::sync::Arc;

use asctwin_arch::{Chip, Pipe, Space};
use asctwin_dump::Record;
use asctwin_model::{
    Case, Code, Context, CoreId, CoreObserver, Finding, Findings, LaunchInfo, Site, SiteCache, Span, SyncEvent, Unit,
};

pub use self::arguments::{Rejected, Step};
use self::cross::CrossState;
pub use self::cross::WordCondition;
use self::flags::Flags;
pub(crate) use self::messages::Letter;
pub use self::messages::{Message, Protocol};
pub use self::parts::Part;
use self::parts::Parts;
use self::polling::Polling;
pub use self::registers::Registers;
pub use self::runs::Caller;
use self::runs::Runs;
pub use self::software::Reserved;
use self::software::Software;
use self::timing::Timing;
pub use self::undefined::Register;
use self::undo::Checkpoint;
use crate::framework::Framework;
use crate::memory::{Bookmarks, Memory};
use crate::pipes::Pipes;
use crate::scheduler::{Seat, Touched};
use crate::{Listener, Options, Printed};

/// Where a core stands in its launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreFacts {
    /// `block_idx`: the two vector cores of a mixed kernel share it.
    pub block: u32,
    /// `GetBlockNum`.
    pub blocks: u32,
    pub sub_block: u32,
    pub sub_blocks: u32,
    /// `GetBlockIdx`.
    pub index: u32,
    /// The number in the core's name.
    pub physical: u32,
}

pub struct Core {
    pub id: CoreId,
    pub chip: &'static Chip,
    pub facts: CoreFacts,
    pub memory: Memory,
    pub registers: Registers,
    /// The call that is running.
    site: Site,
    pub findings: Findings,
    /// What this block has printed.
    pub printed: Vec<Record>,
    pub site_cache: SiteCache,
    /// Stack frames above this address are the scheduler's.
    pub stack_top: usize,
    pub(crate) framework: Framework,
    pub options: Options,
    pub software: Software,
    /// For a vector core that has a cube core: global memory to pass data through. Its first half mirrors UB.
    pub relay: Span,
    parts: Parts,
    pub(crate) listener: Option<&'static dyn Listener>,
    launch: Arc<LaunchInfo>,
    observers: Vec<Box<dyn CoreObserver>>,
    /// Whether any observer wants to see results.
    show_results: bool,
    flags: Flags,
    cross: CrossState,
    polling: Polling,
    runs: Runs,
    earlier_prints: Vec<Printed>,
    /// What those and `printed` take.
    printed_bytes: usize,
    pub(crate) seat: Seat,
    /// Under a hostile schedule. Without them every instruction runs as it is issued.
    pipes: Option<Box<Pipes>>,
    timing: Timing,
    /// Given in a run that may be undone.
    bookmarks: Option<Bookmarks>,
    touched: Option<Touched>,
    checkpoint: Checkpoint,
}

impl Core {
    pub fn launch(&self) -> &LaunchInfo {
        &self.launch
    }

    #[inline]
    pub fn site(&self) -> Site {
        self.site
    }

    /// Says which call of the user's the next events come from.
    #[inline]
    pub fn set_site(&mut self, site: Site) {
        self.site = site;
        self.seat.status.set_site(site);
    }

    /// Whether this core has the pipe. The device drops work and flags for a pipe of the other kind of core.
    #[inline]
    pub fn has_pipe(&self, pipe: Pipe) -> bool {
        self.chip.arch.core(self.id.kind).pipes.contains(pipe)
    }

    /// Whether this core runs the calls of a unit.
    #[inline]
    pub fn has_unit(&self, unit: Unit) -> bool {
        match unit {
            Unit::Vector => self.has_pipe(Pipe::V),
            Unit::Cube => self.has_pipe(Pipe::M),
            _ => true,
        }
    }

    #[inline]
    pub fn has_memory(&self, space: Space) -> bool {
        space == Space::Gm || self.memory.size_of(space) > 0
    }

    #[inline]
    pub(crate) fn notify(&mut self, mut tell: impl FnMut(&mut dyn CoreObserver, &mut Context)) {
        if self.runs.are_open {
            self.close_runs();
        }
        let mut cx = Context { site: self.site, memory: &self.memory, findings: &mut self.findings };
        for observer in &mut self.observers {
            tell(observer.as_mut(), &mut cx);
        }
    }

    /// A synchronisation takes effect. Flags that a kernel can name go through `set_flag` and `wait_flag`, which pair them.
    #[inline]
    pub fn announce(&mut self, event: SyncEvent) {
        self.notify(|observer, cx| observer.sync(&event, cx));
        if self.pipes.is_some() {
            self.synchronise_pipes(&event);
        }
    }

    /// Reports a finding at the running call. See `Findings::report` for the result.
    pub fn report(&mut self, case: impl Into<Case>, message: impl FnOnce() -> String) -> Option<&mut Finding> {
        self.findings.report(case, self.site, message)
    }

    /// As `report`, for a code that the policy takes for an error with no more evidence.
    pub fn error(&mut self, code: Code, message: impl FnOnce() -> String) -> Option<&mut Finding> {
        self.report(code, message)
    }
}
