//! The words of race reports.

use asctwin_arch::{CoreKind, DType, Pipe, Position, Space};
use asctwin_model::{Author, Code, Evidence, Finding, Findings, Related, ScalarPath, Site, Span};

use super::access::{Effect, Hit, Means, Origin, Visibility};
use super::cross_core::{Clash, Fault};
use super::memories::Place;
use super::pipes::{compiler_orders, has_event};
use crate::words::elements;

pub const CLEAN_LINE: &str = "`DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>`";

const SUM_NEEDS_ORDER: &str = "Deterministic mode is on, and a sum of floats depends on the order of its terms";

pub fn call(origin: &Origin) -> String {
    match (origin.means, origin.writes()) {
        (Means::Scalar(ScalarPath::Raw), false) => "a load through a pointer".to_owned(),
        (Means::Scalar(ScalarPath::Raw), true) => "a store through a pointer".to_owned(),
        _ => format!("`{}`", origin.api),
    }
}

pub fn bytes(place: Place, span: Span) -> String {
    let (start, end) = (span.start - place.base, span.end - place.base);
    match place.space {
        Space::Gm if place.base == 0 => format!("{} bytes of global memory", span.len()),
        Space::Gm => format!("bytes {start}..{end} of a GM allocation"),
        space => format!("{space} bytes {start}..{end}"),
    }
}

fn verb(origin: &Origin) -> &'static str {
    match origin.effect {
        Effect::Read => "reads",
        Effect::Write => "writes",
        Effect::Atomic => "atomically updates",
        Effect::Addend => "atomically adds to",
    }
}

/// Fills in the subject of a finding, and its other access, which `actor` made.
pub fn name_both(finding: &mut Finding, this: &Origin, other: &Origin, actor: &str, space: Space, shared: Span) {
    let label = format!("{} here by {actor}", if other.writes() { "written" } else { "read" });
    finding.subject = Some(this.subject(space, shared));
    finding.related.push(Related { site: other.site, label, subject: Some(other.subject(space, shared)) });
}

/// Two accesses of one core with no order, and what the fix depends on.
pub struct Race {
    pub code: Code,
    pub evidence: Option<Evidence>,
    pub this: Origin,
    /// The address and type of its operand.
    pub tensor: Option<(u64, DType)>,
    pub earlier: Hit,
    pub place: Place,
    pub core: CoreKind,
    pub auto_sync: bool,
    pub free_id: Option<u8>,
    /// The position of the queue whose buffer this is.
    pub queue: Option<Position>,
    /// A wait between the two accesses for the event of the opposite direction.
    pub reversed_wait: Option<Site>,
    pub uses_unit_flag: bool,
}

impl Race {
    pub fn report(&self, findings: &mut Findings) {
        let (this, earlier) = (&self.this, &self.earlier.origin);
        let disputed = self.auto_sync && self.compiler_could_order() && !self.any_is(Visibility::Hidden);
        let evidence = self.evidence.or((disputed || self.is_between_loads()).then_some(Evidence::ManualUnclear));
        let Some(finding) = findings.report(self.code.given(evidence), this.site, || self.message()) else { return };
        name_both(finding, this, earlier, earlier.pipe.name(), self.place.space, self.earlier.shared);
        if let Some(site) = self.reversed_wait {
            let label = format!("`{}_{}` makes {0} go first, which is the other direction", this.pipe, earlier.pipe);
            finding.related(site, label);
        }
        finding.help([Some(self.fix()), self.note()].into_iter().flatten().collect::<Vec<_>>().join(". "));
    }

    /// The manual asks for a barrier between overlapping writes of MTE2 and of MTE3, and is silent on loads into L0 and
    /// into the Fixpipe buffer. Its samples have none there.
    fn is_between_loads(&self) -> bool {
        let pipe = self.this.pipe;
        self.earlier.origin.pipe == pipe && (pipe == Pipe::Mte1 || self.place.space == Space::Fb)
    }

    fn compiler_could_order(&self) -> bool {
        compiler_orders(self.core, self.earlier.origin.pipe, self.this.pipe)
    }

    fn any_is(&self, visibility: Visibility) -> bool {
        self.this.visibility == visibility || self.earlier.origin.visibility == visibility
    }

    fn message(&self) -> String {
        let (this, earlier) = (&self.this, &self.earlier.origin);
        let verb = if self.code == Code::RaceRaw { "reads" } else { verb(this) };
        let doing = if earlier.writes() { "writing" } else { "reading" };
        let bytes = bytes(self.place, self.earlier.shared);
        let what = match self.tensor {
            Some((address, dtype)) => {
                format!("{} of `{}` ({bytes})", elements(self.earlier.shared, address, dtype), this.parameter)
            }
            None => bytes,
        };
        format!(
            "{} on {} {verb} {what} while {} on {} can still be {doing} them",
            call(this),
            this.pipe,
            call(earlier),
            earlier.pipe,
        )
    }

    fn fix(&self) -> String {
        let (from, to) = (self.earlier.origin.pipe, self.this.pipe);
        if from == to {
            return format!("add `PipeBarrier<PIPE_{from}>();` before this line");
        }
        let id = self.free_id.filter(|_| has_event(self.core, from, to));
        let Some(id) = id else { return "add `PipeBarrier<PIPE_ALL>();` before this line".to_owned() };
        let event = format!("<HardEvent::{from}_{to}>(EVENT_ID{id});");
        format!("add `SetFlag{event} WaitFlag{event}` before this line")
    }

    fn note(&self) -> Option<String> {
        let (from, to) = (self.earlier.origin.pipe, self.this.pipe);
        let note = if self.code == Code::AtomicUnordered {
            SUM_NEEDS_ORDER
        } else if self.evidence == Some(Evidence::EqualBytes) {
            "Here it writes the values that are there already, so the order does not matter"
        } else if self.evidence == Some(Evidence::MayFeedArgument) {
            "It is not needed if a call since then takes its address or its scalar from the value that was read"
        } else if self.compiler_could_order() {
            if self.any_is(Visibility::Hidden) {
                "Automatic synchronisation does not see accesses through pointers"
            } else if self.any_is(Visibility::Disputed) {
                "The manual's list of calls that automatic synchronisation covers leaves out `GlobalTensor::SetValue`"
            } else {
                "Automatic synchronisation, which is off for this kernel, would add it (`--cce-auto-sync=on`)"
            }
        } else if from == Pipe::M && to == Pipe::M {
            "An `Mmad` finishes before the next starts only if (m / 16) * (n / 16) is at least 10"
        } else if from == to {
            "A pipe starts its instructions in order, but they can finish in any"
        } else if self.uses_unit_flag && self.place.space == Space::L0C {
            "`unitFlag` orders L0C only if both `Mmad` and `Fixpipe` use it"
        } else {
            return self.queue.and_then(|position| self.queue_note(position));
        };
        Some(note.to_owned())
    }

    fn queue_note(&self, position: Position) -> Option<String> {
        let (producer, consumer) = match position {
            Position::VecIn => (Pipe::Mte2, Pipe::V),
            Position::VecOut => (Pipe::V, Pipe::Mte3),
            Position::A1 | Position::B1 | Position::C1 => (Pipe::Mte2, Pipe::Mte1),
            Position::A2 | Position::B2 | Position::C2 => (Pipe::Mte1, Pipe::M),
            Position::Co1 => (Pipe::M, Pipe::Fix),
            _ => return None,
        };
        let pair = (self.earlier.origin.pipe, self.this.pipe);
        Some(if pair == (producer, consumer) {
            "Passing the tensor through its queue's `EnQue` and `DeQue` between the two does the same".to_owned()
        } else if pair == (consumer, producer) {
            "The queue does the same if `FreeTensor` follows the last use, and `AllocTensor` comes before this"
                .to_owned()
        } else {
            format!("A {} queue orders only {producer} and {consumer}", position.name())
        })
    }
}

pub fn report_between_cores(clash: &Clash, findings: &mut Findings) {
    let case = match clash.fault {
        Fault::Race => Code::RaceCrossCore.into(),
        Fault::MaybePoll => Code::RaceCrossCore.given(Evidence::ShapedAsPoll),
        Fault::ReadOfRewrite => Code::RaceCrossCore.given(Evidence::EqualBytes),
        Fault::Overlap => Code::CoreOverlap.into(),
        Fault::MaybeOneFlag => Code::CoreOverlap.given(Evidence::ShapedAsPoll),
        Fault::SameValues => Code::CoreOverlap.given(Evidence::EqualBytes),
        Fault::UnorderedSum => Code::AtomicUnordered.into(),
        Fault::NotCleaned | Fault::StaleLoad | Fault::SharedLine => Code::StaleCache.into(),
        Fault::NotSettled => Code::StaleCache.given(Evidence::StoreWasSent),
    };
    let (this, other) = (clash.this, clash.other);
    let mut one = Findings::default();
    if let Some(finding) = one.report(case, this.origin.site, || clash_message(clash)) {
        let actor = format!("{} of {}", other.origin.pipe, other.core);
        name_both(finding, &this.origin, &other.origin, &actor, Space::Gm, clash.shared);
        finding.help(clash_help(clash)).cores.extend([this.core, other.core]);
    }
    findings.absorb(one.take());
}

fn clash_message(clash: &Clash) -> String {
    let [this, other] = [clash.this, clash.other].map(|visit| format!("{} on {}", call(&visit.origin), visit.core));
    let (this_verb, other_verb) = (verb(&clash.this.origin), verb(&clash.other.origin));
    let bytes = match (clash.this.origin.parameter, bytes(clash.place, clash.shared)) {
        ("", bytes) => bytes,
        (parameter, bytes) => format!("`{parameter}` ({bytes})"),
    };
    match clash.fault {
        Fault::Race | Fault::Overlap | Fault::MaybeOneFlag | Fault::UnorderedSum => {
            format!("{this} {this_verb} {bytes}, which {other} {other_verb}, with no order between the two")
        }
        Fault::ReadOfRewrite => format!("{this} reads {bytes}, to which {other} can be writing the same values again"),
        Fault::SameValues => format!("{this} writes {bytes}, to which {other} writes the same values"),
        Fault::MaybePoll => {
            format!("{this} reads {bytes}, which {other} {other_verb} at any time; this is taken to be polling")
        }
        Fault::NotCleaned => {
            format!("{this} reads {bytes}, but what {other} wrote there can still be in that core's data cache")
        }
        Fault::NotSettled => {
            format!("{this} reads {bytes}, but nothing waits for what {other} wrote there to reach memory")
        }
        Fault::StaleLoad => {
            format!("{this} can read {bytes} from its data cache, as they were before {other} wrote them")
        }
        Fault::SharedLine => {
            format!("{this} writes back a whole 64-byte cache line, which can undo what {other} writes to {bytes}")
        }
    }
}

fn clash_help(clash: &Clash) -> String {
    let (this, other) = (clash.this, clash.other);
    match clash.fault {
        Fault::Race => race_help(clash),
        Fault::UnorderedSum => format!(
            "let the cores take turns with `WaitPreBlock` and `NotifyNextBlock`, or let one core add up their parts. \
             {SUM_NEEDS_ORDER}"
        ),
        Fault::Overlap if this.origin.effect == Effect::Atomic || other.origin.effect == Effect::Atomic => format!(
            "only two atomic stores need no order: put `{}` between the plain store and the atomic one",
            barrier_for(clash)
        ),
        Fault::Overlap => format!(
            "give each core its own bytes (`DataCopy` writes whole 32-byte blocks, `DataCopyPad` exact lengths), use \
             `SetAtomicAdd` if the values are to be summed, or put `{}` between the two stores",
            barrier_for(clash)
        ),
        Fault::SameValues | Fault::ReadOfRewrite => {
            "with this input the order does not matter, but the cores repeat each other's work: \
             check that the offset depends on `GetBlockIdx()`, or launch one block"
                .to_owned()
        }
        Fault::MaybeOneFlag => format!(
            "that is harmless only if both store the same value. Otherwise give each core a word of its own, count with \
             `SetAtomicAdd`, or put `{}` between the two stores",
            barrier_for(clash)
        ),
        Fault::MaybePoll => format!(
            "a loop that waits for this value is in order. If the value is read only once, put `{}` between the two",
            barrier_for(clash)
        ),
        Fault::NotCleaned => format!(
            "on the core that stores, call {CLEAN_LINE} on each line and then `DataSyncBarrier<MemDsbT::DDR>()`, \
             before it signals; no flag or barrier cleans the cache"
        ),
        Fault::NotSettled => {
            "on the core that stores, add `DataSyncBarrier<MemDsbT::DDR>();` before it signals".to_owned()
        }
        Fault::StaleLoad => format!("call {CLEAN_LINE} on this element after the wait, or use `ReadGmByPassDCache`"),
        Fault::SharedLine => {
            "give each core whole 64-byte lines, or store with `DataCopyPad` or `WriteGmByPassDCache`".to_owned()
        }
    }
}

fn barrier_for(clash: &Clash) -> &'static str {
    let all_vector = clash.this.core.kind == CoreKind::Vector && clash.other.core.kind == CoreKind::Vector;
    if all_vector { "SyncAll()" } else { "SyncAll<false>()" }
}

fn race_help(clash: &Clash) -> String {
    let (reader, writer) = (clash.this, clash.other);
    // A cube core that serves a vector core runs none of the kernel's code, so it cannot be told to signal.
    let is_librarys_product =
        writer.origin.means == Means::Instruction(Author::Library) && writer.origin.pipe == Pipe::Fix;
    if is_librarys_product && reader.core.kind == CoreKind::Vector {
        return "after an asynchronous call of a vector core's `Matmul`, put `WaitIterateAll()` or `WaitIterateBatch()` \
                before the read. After a cube core's own call, put `CrossCoreSetFlag<2, PIPE_FIX>(id)` there, and \
                `CrossCoreWaitFlag(id)` before the read"
            .to_owned();
    }
    let mode = if reader.core.kind == writer.core.kind { 0 } else { 2 };
    let set = |pipe: Pipe| match pipe {
        Pipe::S => "`DataSyncBarrier<MemDsbT::DDR>()` and a `CrossCoreSetFlag`".to_owned(),
        pipe => format!("`CrossCoreSetFlag<{mode}, PIPE_{pipe}>(id)`"),
    };
    let heard = reader.knowledge.of(writer.core).complete;
    let signal_missed_the_pipe = Pipe::ALL.iter().any(|&pipe| heard[pipe] > writer.end);
    if signal_missed_the_pipe {
        let pipe = writer.origin.pipe;
        return format!(
            "{} signals after the write, but not on a pipe that has waited for {pipe}: use {}, or put \
             `PipeBarrier<PIPE_ALL>();` before the signal{}",
            writer.core,
            set(pipe),
            if pipe == Pipe::Mte3 {
                ". For a flag that is copied out, `PipeBarrier<PIPE_MTE3>();` is enough"
            } else {
                ""
            }
        );
    }
    format!(
        "if the write is to come first, follow it with {} and put `CrossCoreWaitFlag(id)` before the read; if the read \
         is, follow it with {} and wait before the write. `{}` between them serves for both",
        set(writer.origin.pipe),
        set(reader.origin.pipe),
        barrier_for(clash)
    )
}
