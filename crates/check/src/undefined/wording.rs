//! The words of findings about undefined values.

use asctwin_arch::{BLOCK_BYTES, Pipe, Space};
use asctwin_model::{Case, Code, Context, Evidence, Finding, Related, Sink, Site, Source, Span, Undefined};

use super::origin::{Cause, Dropped, FirstRead, Origin, Use};
use crate::words::elements;

/// An undefined value at the end of its way.
#[derive(Clone, Copy)]
pub struct Arrival {
    origin: Origin,
    pub source: Source,
    sink: Sink,
}

impl Arrival {
    pub fn new(origin: Origin, sink: Sink) -> Self {
        let source = match origin.cause {
            Cause::Leftover(_) => Source::KeptBuffer,
            Cause::EarlierTile(_) if origin.in_running_extreme => Source::RepeatedInExtreme,
            Cause::EarlierTile(_) => Source::EarlierTile { is_mixed: origin.mixed.is_some() },
            Cause::Fresh | Cause::Unwritten(_) | Cause::Spoiled { .. } | Cause::Outdated => Source::Unwritten,
        };
        Self { origin, source, sink }
    }

    fn evidence(self) -> Evidence {
        Evidence::Undefined(Undefined { source: self.source, sink: self.sink })
    }

    pub fn case(self) -> Case {
        Code::ReadUninitialized.given(self.evidence())
    }
}

/// Reports the truncated copy that the value is owed to, if there is one.
pub fn report_dropped<'a>(arrival: Arrival, outcome: Option<&str>, cx: &'a mut Context) -> Option<&'a mut Finding> {
    let Dropped { by: Use { api, dtype, site, actor, space, .. }, count } = arrival.origin.dropped?;
    if outcome.is_none() && cx.findings.known(Code::CopyTruncated.given(Evidence::ReachesResult), site).is_some() {
        return None;
    }
    let unit: u64 = match space {
        Space::Bt => 64,
        Space::Fb => 128,
        _ => BLOCK_BYTES,
    };
    let per_block = unit * 8 / u64::from(dtype.bits());
    let finding = cx.findings.report(Code::CopyTruncated.given(arrival.evidence()), site, || {
        let (bytes, lost) = (dtype.bytes_of(count), count % per_block);
        let sequel = outcome.map_or(String::new(), |outcome| format!("; the old values stay, and {outcome}"));
        format!(
            "`{api}` moves whole blocks of {unit} bytes: of {count} {dtype} ({bytes} bytes) the last {lost} are not \
             copied{sequel}"
        )
    })?;
    (finding.kernel, finding.cores) = (Some(actor.kernel.into()), [actor.core].into());
    Some(finding.help(format!("use `DataCopyPad`, or make the count a multiple of {per_block}")))
}

/// Reports the running call, which acts on the value. `claim` says how. Gives whether that is an error.
pub fn report_use(arrival: Arrival, by: Use, span: Span, claim: &str, cx: &mut Context) -> bool {
    let origin = arrival.origin;
    if let Some(finding) = report_dropped(arrival, Some("the kernel uses them"), cx) {
        finding.related(by.site, "used here");
    }
    let message = || format!("{claim} from {}", source(origin.cause, by.space));
    if origin.cause != Cause::Outdated
        && let Some(finding) = cx.findings.report(arrival.case(), cx.site, message)
    {
        finding.subject = Some(by.subject(false, span));
        if let Some(read) = origin.first_read {
            let (label, subject) = (format!("first read here, by `{}`", read.by.api), Some(read_subject(read)));
            finding.related.push(Related { site: read.by.site, label, subject });
        }
        tell_way(finding, origin);
    }
    arrival.case().is_error()
}

/// No other instruction of these pipes reads global memory.
fn is_atomic_store(read: Use) -> bool {
    read.space == Space::Gm && matches!(read.pipe, Pipe::Mte3 | Pipe::Fix)
}

fn read_subject(read: FirstRead) -> asctwin_model::Subject {
    read.by.subject(false, read.place.map(|(_, span)| span).unwrap_or_default())
}

fn source(cause: Cause, space: Space) -> String {
    match cause {
        Cause::Fresh if space == Space::Gm => "memory that nothing has written".into(),
        Cause::Fresh => format!("{space} that nothing has written"),
        Cause::Unwritten(_) => "global memory that nothing has written".into(),
        Cause::Spoiled { api, .. } => format!("padding or work space that `{api}` left undefined"),
        Cause::Leftover(_) | Cause::EarlierTile(_) => "what an earlier tile left in the buffer".into(),
        Cause::Outdated => "what a truncated copy left out".into(),
    }
}

/// Reports, at its first reader, a value that has come to global memory.
pub fn report_flow<'a>(
    arrival: Arrival,
    read: FirstRead,
    outcome: &str,
    cx: &'a mut Context,
) -> Option<&'a mut Finding> {
    let FirstRead { by, place } = read;
    let origin = Some(arrival.origin).filter(|origin| origin.cause != Cause::Outdated)?;
    if let Some(known) = cx.findings.known(arrival.case(), by.site) {
        known.cores.insert(by.actor.core);
    }
    let finding = cx.findings.report(arrival.case(), by.site, || {
        if is_atomic_store(by) {
            let source = source(origin.cause, by.space);
            return format!("`{}` atomically combines values with `{}`, {source}, and {outcome}", by.api, by.parameter);
        }
        let part = place.map_or(String::new(), |(address, span)| format!(" ({})", elements(span, address, by.dtype)));
        format!(
            "`{}` reads values of `{}`{part} from {}, and {outcome}",
            by.api,
            by.parameter,
            source(origin.cause, by.space)
        )
    })?;
    finding.subject = Some(read_subject(read));
    (finding.kernel, finding.cores) = (Some(by.actor.kernel.into()), [by.actor.core].into());
    tell_way(finding, origin);
    Some(finding)
}

/// Adds the places that the value passed, and the cure for its cause.
fn tell_way(finding: &mut Finding, origin: Origin) {
    let mut relate = |site: Site, label: String| {
        if site != finding.site && site != Site::UNKNOWN {
            finding.related(site, label);
        }
    };
    let adds_to_unwritten = origin.first_read.is_some_and(|read| is_atomic_store(read.by));
    let help = match origin.cause {
        Cause::Fresh => "write these elements first, or leave them out with the count or the mask",
        Cause::Unwritten(site) => {
            relate(site, "allocated here".into());
            if adds_to_unwritten {
                "an atomic store combines with what is there: clear the destination first, as aclrtMemset does"
            } else {
                "fresh memory is not cleared: fill it first, or check the size of the copy or the kernel that was to"
            }
        }
        Cause::Spoiled { api, site } => {
            relate(site, format!("left undefined by this `{api}`"));
            "give the padding a value, or leave it out with the count or the mask"
        }
        Cause::Leftover(site) => {
            relate(site, "the buffer is handed out again here, with its old contents".into());
            "write these elements after AllocTensor, or keep data that outlives a tile in a TBuf"
        }
        Cause::EarlierTile(site) => {
            relate(site, "the buffer is used again here, and the new tile fills only a part of it".into());
            "use this tile's own length as the count or the mask, or fill the rest of the buffer first"
        }
        Cause::Outdated => "",
    };
    if let Some(mixed) = origin.mixed {
        relate(mixed.site, format!("`{}` mixes them with other elements here", mixed.api));
    }
    if let Some(stored) = origin.stored {
        let verb = if origin.atomic.is_some() { "combined atomically with" } else { "stored to" };
        relate(stored.site, format!("{verb} global memory here"));
    }
    if !help.is_empty() {
        finding.help(help);
    }
}
