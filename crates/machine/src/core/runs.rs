//! Gathers the scalar accesses of a loop that walks through memory, so that observers hear of thousands as one.
//!
//! Now and then the observers are asked how far each call that has been walking may go on unannounced. Any other event,
//! or an access that continues no run, first announces what was gathered and withdraws all such leave.

use asctwin_arch::Space;
use asctwin_model::{Context, Extent, MemoryView, Region, ScalarAccess, ScalarPath, Site, Span};

use crate::memory::Reach;
use crate::{Core, Tensor};

const MOST_RUNS: usize = 8;
/// Accesses that are announced one by one between two askings.
const ASK_EVERY: u32 = 16;
/// A run may grow by its own length, within these bounds.
const SHORTEST_BYTES: u64 = 32;
const FARTHEST_BYTES: u64 = 256 << 10;

/// The innermost frame of a call, and where it returns to.
pub type Caller = [usize; 2];

/// What tells one `GetValue` or `SetValue` from another with no walk up the stack: its caller, and its tensor's buffer.
#[derive(Clone, Copy, Default)]
struct Call([u64; 5]);

impl Call {
    #[inline(always)]
    fn new([frame, return_address]: Caller, tensor: &Tensor) -> Self {
        let buffer = u64::from(tensor.extent) | u64::from(tensor.buffer) << 32;
        let kinds = tensor.space as u64 | (tensor.dtype as u64) << 8 | (tensor.kind as u64) << 16;
        Self([frame as u64, return_address as u64, tensor.origin, buffer, kinds])
    }

    /// Word by word, so that a call that was just made stays in registers.
    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(&word, other)| word == other)
    }
}

/// Adjoining accesses of one call.
struct Run {
    site: Site,
    /// All zeros for accesses through a pointer.
    call: Call,
    /// All of them, as one.
    whole: ScalarAccess,
    /// The observers know of the bytes before this address.
    announced: u64,
    /// It may grow up to this address unannounced.
    limit: u64,
    /// Whether it has grown since the observers were last asked.
    is_active: bool,
}

#[derive(Default)]
pub(super) struct Runs {
    all: Vec<Run>,
    /// Whether any run has leave to grow.
    pub are_open: bool,
    announced_singly: u32,
}

impl Run {
    #[inline(always)]
    fn is_continued_by(&self, access: &ScalarAccess, site: Site) -> bool {
        let ScalarAccess { write, path, space, dtype, span, width, extent } = self.whole;
        span.end == access.span.start
            && self.site == site
            && (write, path, space, dtype) == (access.write, access.path, access.space, access.dtype)
            && (width, extent) == (access.width, access.extent)
    }
}

impl Runs {
    /// Adds the access to a run that has leave for it, if there is one.
    #[inline(always)]
    pub fn gather(&mut self, access: &ScalarAccess, site: Site) -> bool {
        if self.are_open
            && let Some(run) = self.all.iter_mut().find(|run| run.is_continued_by(access, site))
            && access.span.end <= run.limit
        {
            run.whole.span.end = access.span.end;
            return true;
        }
        false
    }

    #[inline]
    fn follow(&mut self, access: &ScalarAccess, site: Site) {
        let fresh = || Run { site, call: Call::default(), whole: *access, announced: 0, limit: 0, is_active: false };
        match self.all.iter_mut().find(|run| run.site == site) {
            Some(run) if run.is_continued_by(access, site) => {
                (run.whole.span.end, run.is_active) = (access.span.end, true);
            }
            Some(run) => *run = fresh(),
            None => {
                if self.all.len() < MOST_RUNS {
                    self.all.push(fresh());
                }
            }
        }
    }
}

impl Core {
    /// The short way for an element that continues an open run, where nothing else has to happen first.
    #[inline(always)]
    pub(super) fn continue_run(&mut self, caller: Caller, tensor: &Tensor, span: Span, write: bool) -> bool {
        let needs_care =
            tensor.space == Space::Gm && (self.cross.cache_cleaned || self.memory.deferred.may_touch(span));
        if !self.runs.are_open || needs_care || self.polling.next_step_ends_turn() {
            return false;
        }
        let call = Call::new(caller, tensor);
        let next = self.runs.all.iter_mut().find(|run| run.whole.span.end == span.start && run.call.is(&call));
        let Some(run) = next.filter(|run| span.end <= run.limit) else { return false };
        run.whole.span.end = span.end;
        let site = run.site;
        self.set_site(site);
        self.polling.note_plain_access(tensor.space, write);
        true
    }

    /// After an access to `tensor`: lets the next one from `caller` try `continue_run`.
    #[inline]
    pub fn name_run(&mut self, caller: Caller, tensor: &Tensor) {
        let place = (tensor.space, tensor.dtype, tensor.extent());
        let is_its_run =
            |run: &&mut Run| run.site == self.site && (run.whole.space, run.whole.dtype, run.whole.extent) == place;
        if let Some(run) = self.runs.all.iter_mut().find(is_its_run) {
            run.call = Call::new(caller, tensor);
        }
    }

    /// Notes an access that has just been announced.
    #[inline]
    pub(super) fn follow_runs(&mut self, access: &ScalarAccess) {
        if access.path != ScalarPath::Bypass {
            self.runs.follow(access, self.site);
        }
        self.runs.announced_singly += 1;
        if self.runs.announced_singly == ASK_EVERY {
            self.runs.announced_singly = 0;
            self.open_runs();
        }
    }

    #[inline(never)]
    fn open_runs(&mut self) {
        self.runs.all.retain_mut(|run| std::mem::take(&mut run.is_active) && self.pipes.is_none());
        for run in &mut self.runs.all {
            let ScalarAccess { space, span, extent, .. } = run.whole;
            let home_end = match extent {
                Extent::Placed(home) | Extent::Buffer(_, home) => home.end,
                Extent::Global { .. } => self.memory.allocation(span.start).map_or(0, |home| home.span.end),
                Extent::Memory | Extent::Invalid => self.memory.size_of(space),
            };
            let ahead = Span::at(span.end, span.len().min(FARTHEST_BYTES).min(home_end.saturating_sub(span.end)));
            (run.announced, run.limit) = (span.end, span.end);
            if span.len() >= SHORTEST_BYTES && self.memory.reach(space, extent, ahead) == Reach::Inside {
                let ahead = ScalarAccess { span: ahead, ..run.whole };
                let limits = self.observers.iter_mut().map(|observer| observer.gathers_up_to(&ahead, run.site));
                run.limit = limits.fold(ahead.span.end, u64::min);
                self.runs.are_open |= run.limit > span.end;
                if ahead.write {
                    self.memory.note_written(space, ahead.span);
                }
                if let Some(bookmarks) = self.bookmarks.as_mut().filter(|_| space == Space::Gm && ahead.write) {
                    bookmarks.save(&Region::Span(ahead.span), &mut self.memory);
                }
            }
        }
    }

    #[inline(never)]
    pub(super) fn close_runs(&mut self) {
        self.runs.are_open = false;
        for run in self.runs.all.iter_mut().filter(|run| run.whole.span.end > run.announced) {
            run.is_active = true;
            let gathered = ScalarAccess { span: Span { start: run.announced, end: run.whole.span.end }, ..run.whole };
            if let Some(touched) = self.touched.as_mut().filter(|_| gathered.space == Space::Gm) {
                touched.add(&Region::Span(gathered.span), gathered.write);
            }
            let mut cx = Context { site: run.site, memory: &self.memory, findings: &mut self.findings };
            self.observers.iter_mut().for_each(|observer| observer.scalar(&gathered, true, &mut cx));
        }
    }
}
