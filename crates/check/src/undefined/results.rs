//! Decides when undefined bytes of global memory have reached a result.

use asctwin_arch::{BLOCK_BYTES, DType, Space};
use asctwin_model::{Code, Context, Finding, Sink, Source, Span, lock};

use super::global::{AllocationShadow, GlobalShadow, Store};
use super::origin::{FirstRead, Origins, Taint, Use};
use super::shadow::{bits_of, bytes_of};
use super::skipped::Output;
use super::wording::{Arrival, report_dropped, report_flow};
use crate::words::{counted, elements};

/// Longer lists of integers are not searched for the cause of a gap.
const LONGEST_LIST_BYTES: u64 = 4 << 20;

/// The bytes of a span that share one taint.
struct Share {
    taint: Taint,
    first: Span,
    bytes: u64,
    /// Every run only fills up a 32-byte block whose first bytes are defined.
    only_fills_blocks: bool,
}

/// The undefined parts of `span`, by taint, in the order of their first bytes.
fn shares(shadow: &AllocationShadow, span: Span) -> Vec<Share> {
    let mut shares: Vec<Share> = Vec::new();
    let mut indices = rustc_hash::FxHashMap::default();
    let mut last_end = None;
    shadow.for_each(bits_of(span), |bits, taint| {
        if taint == Taint::DEFINED {
            return;
        }
        let mut run = bytes_of(&bits);
        let fills_block =
            run.len() < BLOCK_BYTES && run.end.is_multiple_of(BLOCK_BYTES) && last_end != Some(bits.start);
        // Two runs can meet inside a byte.
        run.start = run.start.max(last_end.map_or(0, |end: u64| end.div_ceil(8)));
        last_end = Some(bits.end);
        let index = *indices.entry(taint).or_insert_with(|| {
            let first = Span::at(run.start, 0);
            shares.push(Share { taint, first, bytes: 0, only_fills_blocks: true });
            shares.len() - 1
        });
        let share = &mut shares[index];
        if share.first.end == run.start {
            share.first.end = run.end;
        }
        share.bytes += run.len();
        share.only_fills_blocks &= fills_block;
    });
    shares
}

/// The host copies `span` out of the device. With `exact`, every byte of it is known to matter.
pub fn report_host_read(global: &GlobalShadow, span: Span, exact: bool, origins: &mut Origins, cx: &mut Context) {
    let Some(shadow) = global.holding(span.start) else { return };
    let Some(span) = span.intersection(shadow.span) else { return };
    let host_site = cx.site;
    for share in shares(shadow, span) {
        let origin = origins.origin(share.taint);
        let is_mixed_tile = share.taint.is_leftover() && share.taint.was_mixed();
        let sink = match exact {
            true => Sink::ExactOutput,
            // What a copy was asked to store is no padding, and nor is a sum.
            false if share.only_fills_blocks && origin.dropped.is_none() && !is_mixed_tile => Sink::BlockPadding,
            false => Sink::Output,
        };
        let mut arrival = Arrival::new(origin, sink);
        let stored_by = origin.stored.or(origin.dropped.map(|dropped| dropped.by));
        let outcome = format!("they reach the output at {}", place(shadow, &share, stored_by));
        if let Some(finding) = report_dropped(arrival, Some(&outcome), cx) {
            finding.related(host_site, "the host reads the output here");
        }
        let finding = match origin.first_read {
            Some(read) => report_flow(arrival, read, &outcome, cx),
            None if origin.dropped.is_some() => None,
            None => {
                if sink == Sink::Output && [shadow.span, span].iter().any(|&all| is_skipped(global, shadow, all, cx)) {
                    arrival.source = Source::SkippedByIndex;
                }
                report_unwritten(shadow, span, &share, arrival, cx)
            }
        };
        let Some(finding) = finding else { continue };
        if finding.site != host_site {
            finding.related(host_site, "the host reads the output here");
        }
        if sink == Sink::BlockPadding {
            finding.help("they only fill up 32-byte blocks, which is harmless if the host ignores them");
        } else if arrival.source == Source::SkippedByIndex {
            finding.help("the kernel skips them by the indices or sizes that it reads; the host has to skip them too");
        }
    }
}

/// Whether integers that a kernel read account for all that is unwritten in `span`.
fn is_skipped(global: &GlobalShadow, shadow: &AllocationShadow, span: Span, cx: &Context) -> bool {
    let mut written = Vec::<Span>::new();
    shadow.for_each(bits_of(span), |bits, taint| {
        let Span { start, end } = bytes_of(&bits);
        let run = Span { start: start - span.start, end: end - span.start };
        match written.last_mut() {
            _ if taint != Taint::DEFINED && !taint.was_read() => {}
            Some(last) if last.end >= run.start => last.end = run.end,
            _ => written.push(run),
        }
    });
    let element_bytes = nearest_store(shadow, span).map_or(1, |store| store.by.dtype.size().max(1).into());
    let output = Output { bytes: span.len(), element_bytes, written };
    // Of a list of structs, the first and last fields may go unread; and a copy reads past the end of a short list.
    let lists =
        global.0.values().filter_map(|list| Some([lock(&list.integers).as_ref()?.intersection(list.span)?, list.span]));
    let mut lists = lists.flatten().filter(|list| list.len() <= LONGEST_LIST_BYTES);
    lists.any(|list| cx.memory.bytes(Space::Gm, list).is_some_and(|list| output.is_explained_by(list)))
}

/// The allocation goes away, and neither a kernel nor the host has been seen to read what is undefined in it.
pub fn report_unread(shadow: &AllocationShadow, host_read: bool, origins: &mut Origins, cx: &mut Context) {
    for share in shares(shadow, shadow.span).iter().filter(|share| !share.taint.is_leftover()) {
        let origin = origins.origin(share.taint);
        let arrival = Arrival::new(origin, Sink::Unread);
        report_dropped(arrival, None, cx);
        let already_known = |read: FirstRead| {
            cx.findings.list().iter().any(|known| known.code == Code::ReadUninitialized && known.site == read.by.site)
        };
        if let Some(read) = origin.first_read.filter(|&read| !already_known(read))
            && (!host_read || origin.atomic.is_some())
        {
            let outcome = format!("they are stored at {}, which nothing reads", place(shadow, share, origin.stored));
            report_flow(arrival, read, &outcome, cx);
        }
    }
}

/// Such as "elements 16 to 20".
fn place(shadow: &AllocationShadow, share: &Share, by: Option<Use>) -> String {
    let first = elements(share.first, shadow.span.start, by.map_or(DType::Opaque, |by| by.dtype));
    match share.bytes - share.first.len() {
        0 => first,
        more => format!("{first} and {} more", counted(more, "byte")),
    }
}

/// The store that comes nearest to `gap`. It is the likeliest to have been meant to fill it.
fn nearest_store(shadow: &AllocationShadow, gap: Span) -> Option<Store> {
    let distance = |hull: Span| gap.start.saturating_sub(hull.end).max(hull.start.saturating_sub(gap.end));
    lock(&shadow.stores).iter().copied().min_by_key(|store| (distance(store.hull), store.hull, store.by.site.stack()))
}

fn report_unwritten<'a>(
    shadow: &AllocationShadow,
    read: Span,
    share: &Share,
    arrival: Arrival,
    cx: &'a mut Context,
) -> Option<&'a mut Finding> {
    let store = nearest_store(shadow, share.first).map(|store| store.by);
    let site = store.map_or(cx.site, |by| by.site);
    let finding = cx.findings.report(arrival.case(), site, || {
        let size = counted(read.len(), "byte");
        if share.bytes == read.len() {
            format!("the host reads {size} of device memory, and nothing has written any of them")
        } else {
            format!("no core wrote {} of an output of which the host reads {size}", place(shadow, share, store))
        }
    })?;
    finding.kernel = store.map(|by| by.actor.kernel.into());
    finding.subject = store.map(|by| by.subject(false, share.first));
    finding.related(shadow.allocated_at, "allocated here").help(if store.is_some() {
        "this is the nearest store: check that its counts and offsets cover the remainder, and every core's share"
    } else {
        "no kernel stores to this allocation: check the order of the launch's arguments, and the kernel's early returns"
    });
    Some(finding)
}
