//! What one core adds to the history.

use asctwin_arch::{DType, Space};
use asctwin_model::{
    Access, Context, CoreId, CoreObserver, Instruction, LaunchInfo, Link, Operand, ScalarAccess, ScalarPath, Site, Span,
};

use crate::elements::{Window, is_copy};
use crate::moment::{Clock, Moment};
use crate::rounds::Outbox;

/// How many scalar stores a loop can take turns with, and each still be recorded as one.
const OPEN_STORES: usize = 4;

pub enum Entry {
    HostWrote {
        span: Span,
        site: Site,
    },
    HostCopied {
        from: Span,
        to: u64,
    },
    /// On-chip memory holds nothing from before this.
    BlockBegins(CoreId),
    /// The core's later entries in this block are only its stores to global memory.
    Full(CoreId),
    /// Adjoining stores of one call, each `size` bytes. The moment is the first one's.
    Scalar {
        moment: Moment,
        space: Space,
        dtype: DType,
        span: Span,
        size: u64,
    },
    Instruction(Box<Executed>),
}

pub struct Executed {
    pub moment: Moment,
    pub operands: Vec<Operand>,
    pub links: Vec<Link>,
    pub is_estimate: bool,
    /// Each operand as the instruction read it. `None` for a copy, whose sources have the values of its results.
    pub sources: Option<Vec<Window<'static>>>,
}

impl Entry {
    /// About how much memory it takes.
    pub fn size(&self) -> usize {
        let Self::Instruction(executed) = self else { return size_of::<Self>() };
        let values: usize = executed.sources.iter().flatten().map(Window::size).sum();
        size_of::<(Self, Executed)>() + size_of_val(&*executed.operands) + size_of_val(&*executed.links) + values
    }

    /// Visits the bytes that a core stores to a part of global memory.
    pub fn for_each_global_run(&self, within: Span, mut visit: impl FnMut(Span, CoreId, DType)) {
        let mut visit =
            |run: Span, core, dtype| run.intersection(within).into_iter().for_each(|run| visit(run, core, dtype));
        match self {
            Self::Scalar { moment, space: Space::Gm, span, dtype, .. } => visit(*span, moment.core, *dtype),
            Self::Instruction(executed) => {
                let stores =
                    executed.operands.iter().filter(|operand| operand.space == Space::Gm && operand.access.writes());
                for store in stores.filter(|store| store.region.bounds().overlaps(within)) {
                    store.region.for_each_run(|run| visit(run, executed.moment.core, store.dtype));
                }
            }
            _ => {}
        }
    }
}

pub struct Recorder {
    core: CoreId,
    clock: Clock,
    outbox: Outbox<Entry>,
    room: usize,
}

impl Recorder {
    pub fn new(launch: &LaunchInfo, core: CoreId, outbox: Outbox<Entry>, room: usize) -> Self {
        Self { core, clock: Clock::new(launch, core), outbox, room }
    }

    fn push(&mut self, entry: Entry) {
        let had_room = self.room > 0;
        self.room = self.room.saturating_sub(entry.size());
        self.outbox.items.push(entry);
        if had_room && self.room == 0 {
            self.outbox.items.push(Entry::Full(self.core));
        }
    }

    /// Adds a store to the run of its call, unless a later store has come between them on the same bytes.
    fn extend_run(&mut self, access: &ScalarAccess, this: &Moment) -> bool {
        for entry in self.outbox.items.iter_mut().rev().take(OPEN_STORES) {
            let Entry::Scalar { moment, space, span, size, .. } = entry else { return false };
            let is_next = span.end == access.span.start && moment.iteration + span.len() / *size == this.iteration;
            if *space == access.space && moment.site == this.site && *size == access.span.len() && is_next {
                span.end = access.span.end;
                return true;
            }
            if *space == access.space && span.overlaps(access.span) {
                return false;
            }
        }
        false
    }
}

impl CoreObserver for Recorder {
    fn block_begins(&mut self, block: u32) {
        self.clock.block_begins(block);
        self.outbox.items.push(if self.room > 0 { Entry::BlockBegins(self.core) } else { Entry::Full(self.core) });
    }

    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        let (moment, operands) = (self.clock.tick(cx.site, instruction.name), instruction.operands);
        let stores = operands.iter().any(|operand| operand.space == Space::Gm && operand.access.writes());
        if !fits || self.room == 0 && !stores {
            return;
        }
        let mut links = Vec::new();
        instruction.for_each_link(cx.memory, &mut |link| links.push(link));
        let keep = |operand: &Operand| match operand.access {
            Access::Read | Access::Update if operand.space != Space::Gm && self.room > 0 => {
                Window::of(operand.space, &operand.region, cx.memory).keep()
            }
            _ => Window::default(),
        };
        let sources = (!is_copy(instruction)).then(|| operands.iter().map(keep).collect());
        let (operands, is_estimate) = (operands.to_vec(), instruction.is_estimate);
        self.push(Entry::Instruction(Box::new(Executed { moment, operands, links, is_estimate, sources })));
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        let ScalarAccess { write, path, space, dtype, span, .. } = *access;
        if !write || !fits || span.is_empty() || self.room == 0 && space != Space::Gm {
            return;
        }
        let moment = self.clock.tick(cx.site, if path == ScalarPath::Tensor { "SetValue" } else { "a scalar store" });
        if !self.extend_run(access, &moment) {
            self.push(Entry::Scalar { moment, space, dtype, span, size: span.len() });
        }
    }

    fn pauses(&mut self, _: &mut Context) {
        self.outbox.post();
    }
}
