//! Bounds, alignment and use after free, judged against the buffer or allocation that a tensor came from.

use asctwin_arch::{Chip, DType, Space};
use asctwin_model::{
    Allocation, BufferId, BufferKind, Code, Context, Evidence, Extent, Finding, Findings, Operand, Span, Subject,
};

use super::buffers::{Buffer, Buffers, State};
use super::leaks::Touched;
use super::neighbours::{Neighbours, is_cube_memory};
use crate::words::{call, counted, elements, size};

/// One operand of an instruction, or one scalar access. `subject.span` holds all its bytes.
pub struct Touch {
    pub subject: Subject,
    pub dtype: DType,
    pub address: u64,
    pub alignment: u32,
    pub extent: Extent,
    /// Made through a pointer of the kernel's own.
    pub raw: bool,
}

#[derive(Clone, Copy)]
enum Fault {
    Unallocated,
    OutOfBounds,
    Misaligned,
}

impl Touch {
    /// Such as "Add writes `dst`".
    fn action(&self) -> String {
        let Subject { api, parameter, write, .. } = self.subject;
        let (api, verb) = (call(api), if write { "writes" } else { "reads" });
        if parameter.is_empty() { format!("{api} {verb} memory") } else { format!("{api} {verb} `{parameter}`") }
    }

    fn report<'a>(
        &self,
        evidence: Option<Evidence>,
        fault: Fault,
        cx: &'a mut Context,
        rest: impl FnOnce() -> String,
    ) -> Option<&'a mut Finding> {
        let code = match (fault, self.subject.write) {
            (Fault::Unallocated, false) => Code::ReadUnallocated,
            (Fault::Unallocated, true) => Code::WriteUnallocated,
            (Fault::OutOfBounds, false) => Code::ReadOutOfBounds,
            (Fault::OutOfBounds, true) => Code::WriteOutOfBounds,
            (Fault::Misaligned, false) => Code::ReadMisaligned,
            (Fault::Misaligned, true) => Code::WriteMisaligned,
        };
        let finding = cx.findings.report(code.given(evidence), cx.site, || format!("{} {}", self.action(), rest()))?;
        finding.subject = Some(self.subject);
        Some(finding)
    }

    /// How large `home` would have to be, unless the offset is plainly wild.
    fn room_needed(&self, home: Span) -> Option<String> {
        let Span { start, end } = self.subject.span;
        let needed = end.checked_sub(home.start).filter(|&needed| start >= home.start && needed < 1 << 20)?;
        Some(format!("as the count, offset and strides stand, they need {}", size(needed, self.dtype)))
    }

    /// Reports that the access leaves `home`, which is called `name`.
    fn report_overrun<'a>(
        &self,
        evidence: Option<Evidence>,
        home: Span,
        name: &str,
        cx: &'a mut Context,
    ) -> Option<&'a mut Finding> {
        let span = self.subject.span;
        self.report(evidence, Fault::OutOfBounds, cx, || {
            let excess = if span.start < home.start {
                format!("{} before the start", counted(home.start - span.start, "byte"))
            } else if span.end - home.end > u64::from(u32::MAX) << 8 {
                return format!("far outside {name}, as a negative or wrapped offset would");
            } else {
                format!("{} past the end", counted(span.end - home.end, "byte"))
            };
            let (reach, room) = (elements(span, home.start, self.dtype), size(home.len(), self.dtype));
            format!("{excess} of {name}: it spans {reach}, and there is room for {room}")
        })
    }
}

pub struct Bounds {
    chip: &'static Chip,
    touched: Touched,
    /// Live allocations that this core has used lately. None can be freed during a launch.
    recent: [Span; 8],
    next_recent: usize,
    /// The usable buffer that the last raw on-chip pointer lay in.
    raw_home: (Space, Span),
    neighbours: Neighbours,
    /// Since the last instruction, the scalar unit has been reported for reading an undefined integer.
    pub has_undefined_index: bool,
}

impl Bounds {
    pub fn new(chip: &'static Chip, touched: Touched) -> Self {
        Self {
            chip,
            touched,
            recent: Default::default(),
            next_recent: 0,
            raw_home: (Space::Gm, Span::default()),
            neighbours: Neighbours::default(),
            has_undefined_index: false,
        }
    }

    pub fn block_begins(&mut self) {
        self.buffers_changed();
        self.neighbours = Neighbours::default();
        self.has_undefined_index = false;
    }

    #[inline]
    pub fn note_use(&mut self, operand: &Operand, cx: &mut Context) {
        if is_cube_memory(operand.space)
            && let Extent::Placed(home) | Extent::Buffer(_, home) = operand.extent
        {
            self.neighbours.note_use(operand.space, home, cx);
        }
    }

    pub fn buffers_changed(&mut self) {
        self.raw_home.1 = Span::default();
    }

    /// Whether the access is plainly inside its home. Any other goes to `examine`.
    #[inline(always)]
    pub fn is_plain(&self, space: Space, span: Span, extent: Extent, buffers: &Buffers) -> bool {
        match extent {
            Extent::Buffer(id, home) => {
                home.contains(span) && buffers.get(id).is_some_and(|b| b.state == State::Usable)
            }
            Extent::Placed(home) => home.contains(span),
            Extent::Global { origin } => {
                self.recent.iter().any(|home| home.contains(span) && (home.start..=home.end).contains(&origin))
            }
            Extent::Memory => self.raw_home.0 == space && self.raw_home.1.contains(span),
            Extent::Invalid => false,
        }
    }

    /// Reports what is wrong with an access, and returns whether any of it was an error.
    #[cold]
    pub fn examine(&mut self, touch: &Touch, buffers: &Buffers, cx: &mut Context) -> bool {
        // An address that comes from an undefined index is no fault of its own.
        if self.has_undefined_index {
            return self.find_faults(touch, buffers, &mut Context { findings: &mut Findings::default(), ..*cx });
        }
        self.find_faults(touch, buffers, cx)
    }

    fn find_faults(&mut self, touch: &Touch, buffers: &Buffers, cx: &mut Context) -> bool {
        let Subject { space, span, .. } = touch.subject;
        let is_outside = match touch.extent {
            Extent::Invalid => return report_invalid(touch, cx),
            Extent::Global { origin } => self.examine_global(touch, origin, cx),
            _ if space == Space::Gm => self.examine_global(touch, touch.address, cx),
            Extent::Buffer(id, home) => examine_buffer(touch, id, home, buffers, cx) || self.examine_memory(touch, cx),
            Extent::Placed(home) if !home.contains(span) => self.examine_placed(touch, home, buffers, cx),
            Extent::Placed(_) => self.examine_memory(touch, cx),
            Extent::Memory => self.examine_memory(touch, cx) || touch.raw && self.examine_raw(touch, buffers, cx),
        };
        examine_alignment(touch, cx) | is_outside
    }

    /// The machine refused the instruction for a reason that no operand shows.
    #[cold]
    pub fn report_refused(touch: &Touch, cx: &mut Context) {
        let space = touch.subject.space;
        touch.report(None, Fault::OutOfBounds, cx, || format!("outside {space}, or over and over again"));
    }

    fn examine_placed(&mut self, touch: &Touch, home: Span, buffers: &Buffers, cx: &mut Context) -> bool {
        let Subject { space, span, .. } = touch.subject;
        let is_harmless = is_cube_memory(space)
            && span.end <= self.chip.size_of(space)
            && self.neighbours.is_harmless(touch.subject, home, buffers, cx.site);
        let evidence = is_harmless.then_some(Evidence::HarmsNoTensor);
        if let Some(finding) = touch.report_overrun(evidence, home, "the tensor", cx) {
            if is_harmless {
                finding.help("no other tensor lies there so far; give this one the size of its whole fractals");
            } else {
                finding.help = touch.room_needed(home).map(|need| format!("{need}; a tensor's size counts elements"));
            }
        }
        !is_harmless
    }

    fn examine_memory(&self, touch: &Touch, cx: &mut Context) -> bool {
        let Subject { space, span, .. } = touch.subject;
        let capacity = self.chip.size_of(space);
        if span.end <= capacity {
            return false;
        }
        touch.report(None, Fault::OutOfBounds, cx, || {
            let (bytes, chip) = (elements(span, 0, DType::Opaque), self.chip.name);
            format!("past the end of {space}: it spans {bytes}, and {space} has {capacity} bytes on {chip}")
        });
        true
    }

    /// A pointer does not say which buffer it came from, so the one that it points into stands in.
    fn examine_raw(&mut self, touch: &Touch, buffers: &Buffers, cx: &mut Context) -> bool {
        let Subject { space, span, .. } = touch.subject;
        let usable = buffers.current(space).filter(|buffer| buffer.state == State::Usable).map(|buffer| buffer.span);
        if let Some(home) = usable.chain(buffers.placed(space)).find(|home| home.contains(span)) {
            self.raw_home = (space, home);
            return false;
        }
        if buffers.current(space).next().is_none() {
            // The kernel lays this memory out by hand.
            self.raw_home = (space, Span::at(0, self.chip.size_of(space)));
            return false;
        }
        let holders = buffers.current(space).filter(|buffer| buffer.span.contains(Span::at(span.start, 1)));
        match holders.min_by_key(|buffer| buffer.state != State::Usable) {
            Some(buffer) if buffer.state == State::Usable => {
                report_buffer_overrun(touch, buffer.span, Some(buffer), cx)
            }
            Some(buffer) => examine_state(touch, buffer, buffers, cx),
            None => {
                let rest = || format!("at {space} offset {}, which lies in no buffer of the pipe", span.start);
                touch.report(Some(Evidence::HarmsNoTensor), Fault::Unallocated, cx, rest);
                false
            }
        }
    }

    fn examine_global(&mut self, touch: &Touch, origin: u64, cx: &mut Context) -> bool {
        let span = touch.subject.span;
        let holds =
            |allocation: &Allocation, address| (allocation.padded.start..=allocation.padded.end).contains(&address);
        // A base pointer may lie outside its allocation, as long as the accesses do not.
        let landed = cx.memory.allocation(span.start).filter(|allocation| allocation.padded.contains(span));
        let nearest = cx.memory.allocation(origin);
        let Some(home) = nearest.filter(|allocation| holds(allocation, origin)).or(landed).or(nearest) else {
            return report_not_device_memory(touch, origin, cx);
        };
        self.touched.insert(home.span.start);
        if let Some(freed_at) = home.freed_at {
            let rest = || format!("in an allocation of {} that the host has freed", counted(home.span.len(), "byte"));
            if let Some(finding) = touch.report(None, Fault::Unallocated, cx, rest) {
                finding.related(freed_at, "freed here").related(home.allocated_at, "allocated here");
                finding.help("free device memory only after the stream has been synchronised");
            }
            return true;
        }
        if home.span.contains(span) {
            if !self.recent.contains(&home.span) {
                self.recent[self.next_recent] = home.span;
                self.next_recent = (self.next_recent + 1) % self.recent.len();
            }
            return false;
        }
        let in_slack = home.padded.contains(span);
        let evidence = in_slack.then_some(Evidence::HarmsNoTensor);
        if let Some(finding) = touch.report_overrun(evidence, home.span, "its allocation", cx) {
            finding.related(home.allocated_at, "allocated here");
            if in_slack {
                finding.help(
                    "aclrtMalloc's padding absorbs this, but a tensor inside a larger allocation has neighbours there; \
                     DataCopyPad copies an exact length",
                );
            } else {
                finding.help("check the count of the last tile, the offset of the last core, and the size that the host allocates");
            }
        }
        !in_slack
    }
}

fn report_invalid(touch: &Touch, cx: &mut Context) -> bool {
    let message = || format!("{} through a tensor that was never given memory", touch.action());
    if let Some(finding) = cx.findings.report(Code::TensorInvalid, cx.site, message) {
        finding.subject = Some(touch.subject);
        finding.help(if touch.subject.space == Space::Gm {
            "call SetGlobalBuffer on it first"
        } else {
            "take it from AllocTensor, DeQue or TBuf::Get, or give it an address"
        });
    }
    true
}

fn report_not_device_memory(touch: &Touch, origin: u64, cx: &mut Context) -> bool {
    let is_null = origin < 1 << 16;
    let rest = if is_null { "through a null pointer" } else { "at an address that is not device memory" };
    if let Some(finding) = touch.report(None, Fault::Unallocated, cx, || rest.into())
        && !is_null
    {
        finding.help("a kernel cannot reach the host's memory: allocate with aclrtMalloc, and copy with aclrtMemcpy");
    }
    true
}

fn examine_buffer(touch: &Touch, id: BufferId, home: Span, buffers: &Buffers, cx: &mut Context) -> bool {
    let buffer = buffers.get(id);
    let is_unusable = buffer.is_some_and(|buffer| examine_state(touch, buffer, buffers, cx));
    is_unusable | (!home.contains(touch.subject.span) && report_buffer_overrun(touch, home, buffer, cx))
}

fn report_buffer_overrun(touch: &Touch, home: Span, buffer: Option<&Buffer>, cx: &mut Context) -> bool {
    let name = match buffer {
        Some(Buffer { kind: BufferKind::Slot, position, .. }) => format!("its {} queue buffer", position.name()),
        Some(_) => "its TBuf".into(),
        None => "its buffer".into(),
    };
    if let Some(finding) = touch.report_overrun(None, home, &name, cx)
        && let Some(buffer) = buffer
    {
        finding.related(buffer.carved_at, format!("{} are set aside here", counted(buffer.span.len(), "byte")));
        finding.help = touch.room_needed(buffer.span).map(|need| format!("{need}; `InitBuffer` counts bytes"));
    }
    true
}

fn examine_state(touch: &Touch, buffer: &Buffer, buffers: &Buffers, cx: &mut Context) -> bool {
    match buffer.state {
        State::Usable => false,
        State::Idle => {
            let rest = || "in a queue's buffer that AllocTensor has not handed out".into();
            if let Some(finding) = touch.report(None, Fault::Unallocated, cx, rest) {
                finding.related(buffer.carved_at, "the queue gets its buffers here");
            }
            true
        }
        State::Freed(site, filler) => {
            let is_harmless = !touch.subject.write && filler == Some(touch.subject.pipe);
            let rest = || "after its tensor was freed".into();
            let evidence = is_harmless.then_some(Evidence::ReadByFiller);
            if let Some(finding) = touch.report(evidence, Fault::Unallocated, cx, rest) {
                finding.related(site, "freed here");
                finding.help(if is_harmless {
                    "the values last until the buffer is handed out again; move FreeTensor after the last use"
                } else {
                    "move FreeTensor after the last use: it lets the next tile overwrite the buffer"
                });
            }
            !is_harmless
        }
        State::Retired(site) => {
            // The bytes stay as they are until another buffer is carved over them.
            let successor = buffers.current(touch.subject.space).find(|other| other.span.overlaps(touch.subject.span));
            // Libraries take whole memories as `TBuf`s, and destroy the pipe to be rid of its flags.
            if successor.is_none() && buffer.kind == BufferKind::TBuf {
                return false;
            }
            let evidence = successor.is_none().then_some(Evidence::HarmsNoTensor);
            let rest = || "after its pipe or pool was reset".into();
            if let Some(finding) = touch.report(evidence, Fault::Unallocated, cx, rest) {
                finding.related(site, "reset here");
                if let Some(successor) = successor {
                    finding.related(successor.carved_at, "its bytes go to another buffer here");
                }
            }
            successor.is_some()
        }
    }
}

fn examine_alignment(touch: &Touch, cx: &mut Context) -> bool {
    let alignment = u64::from(touch.alignment.max(1));
    let excess = touch.address % alignment;
    if excess == 0 {
        return false;
    }
    let rest = || {
        let (excess, space) = (counted(excess, "byte"), touch.subject.space);
        format!("at an address that is {excess} past a multiple of {alignment}, which it must be in {space}")
    };
    if let Some(finding) = touch.report(None, Fault::Misaligned, cx, rest) {
        let step = alignment * 8 / u64::from(touch.dtype.bits());
        if step > 1 {
            finding.help(format!("keep offsets into the tensor to multiples of {step} elements of {}", touch.dtype));
        }
    }
    true
}
