//! One core: its memories and registers, and the way every instruction goes through it.

mod arguments;
mod cross;
mod data_registers;
mod evidence;
mod flags;
mod lacking;
mod messages;
mod parts;
mod polling;
mod registers;
mod runs;
mod scalar;
mod software;
mod timing;
mod turns;
mod undefined;

use std::sync::Arc;

use asctwin_dump::Record;
use asctwin_model::{
    Access, Author, Case, Chip, Code, Context, CoreId, CoreObserver, Finding, Findings, Instruction, LaunchInfo,
    Operand, Pipe, Site, SiteCache, Space, Span, SyncEvent, Unit, Work,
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
pub use self::undefined::Register;
use crate::framework::Framework;
use crate::memory::{Memory, Reach};
use crate::scheduler::{Seat, Wait};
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
    seat: Seat,
}

/// Far more than UB holds, so only a count with a stride of 0 gets here. Its result could fill the host's memory.
const TOO_MANY_REPEATS: u64 = 1 << 16;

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

    /// Lets this core's own stores to these bytes take effect, for a look that is no access.
    pub fn settle(&mut self, space: Space, span: Span) {
        if space == Space::Gm && self.memory.deferred.touches(span) {
            self.end_turn(Wait::Nothing);
        }
    }

    #[inline]
    pub fn has_memory(&self, space: Space) -> bool {
        space == Space::Gm || self.memory.size_of(space) > 0
    }

    /// Announces an instruction and runs `execute`, which may touch the bytes within its operands' bounds.
    ///
    /// Gives `None` if it did not run: it belongs to the other kind of core, or an operand leaves real memory.
    #[inline]
    pub fn issue<R>(&mut self, instruction: &Instruction, execute: impl FnOnce(&mut Memory) -> R) -> Option<R> {
        let (operands, renamed);
        let instruction = match self.software.operand_name {
            None => instruction,
            Some(name) => {
                operands =
                    Vec::from_iter(instruction.operands.iter().map(|operand| Operand { name, ..operand.clone() }));
                renamed = Instruction { operands: &operands, author: Author::Library, ..*instruction };
                &renamed
            }
        };
        if !self.admit(instruction) {
            return None;
        }
        let result = execute(&mut self.memory);
        if self.show_results {
            self.notify(|observer, cx| observer.executed(instruction, cx));
        }
        Some(result)
    }

    fn admit(&mut self, instruction: &Instruction) -> bool {
        if !self.has_pipe(instruction.pipe)
            || instruction.operands.iter().any(|operand| !self.has_memory(operand.space))
        {
            return false;
        }
        if let Some(lacks) = self.chip.arch.lacks {
            self.check_chip_has(lacks, instruction);
        }
        self.check_not_blocked(instruction.pipe);
        self.count_step();
        self.framework.referenced.clear();
        let mut reach = Reach::Inside;
        for operand in instruction.operands {
            let bounds = operand.region.bounds();
            reach = reach.min(self.memory.reach(operand.space, operand.extent, bounds));
            if operand.space != Space::Gm {
                if operand.space != Space::Ub && operand.access.writes() {
                    self.parts.for_each(|part| part.overwrite(operand.space, bounds));
                }
                continue;
            }
            let must_settle = match operand.access {
                Access::Atomic(_) => self.memory.deferred.is_full(),
                _ => self.memory.deferred.touches(bounds),
            };
            if must_settle {
                self.end_turn(Wait::Nothing);
            }
            if operand.access.writes() {
                if self.memory.is_constant(bounds.start) {
                    return self.refuse_store_to_constant();
                }
                self.polling.note_progress();
                self.check_not_reserved(instruction.name, operand);
            } else {
                self.note_global_read(bounds.start);
            }
        }
        if let Work::Vector { repeats: repeats @ TOO_MANY_REPEATS.., .. } = instruction.work
            && reach != Reach::Nowhere
        {
            let api = instruction.name;
            self.error(Code::Unsupported, || {
                format!(
                    "`{api}` goes {repeats} times over the same bytes; the twin stops at {TOO_MANY_REPEATS} repeats"
                )
            });
            return false;
        }
        self.notify(|observer, cx| observer.instruction(instruction, reach == Reach::Inside, cx));
        reach != Reach::Nowhere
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
