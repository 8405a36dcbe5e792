//! The rules for a destination that shares bytes with a source.
//!
//! Inside a repeat the two are identical or apart, and no repeat reads what an earlier one wrote. The one exception is
//! an accumulator in `src1`. Operands of different widths are held only to the second rule, as a narrowing `Cast` in
//! place is allowed.

use asctwin_arch::{BLOCK_BYTES, REPEAT_BYTES, Space};
use asctwin_machine::Core;
use asctwin_model::{Code, Evidence, Extent, MaskedLanes, Operand, Region, Span};

use super::lanes::repeat_region;
use super::layout::{Destination, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Overlap {
    Harmless,
    /// Bytes are read and written in different lanes, but read first.
    Partial,
    /// This repeat reads what an earlier one wrote.
    Carried(u32),
}

/// Reports what breaks the rules, and says whether the repeats must run one by one.
#[inline]
pub fn check(core: &mut Core, layout: &Layout, usage: Destination) -> bool {
    let operands = layout.operands();
    let written = operands[0].region.bounds();
    let mut is_serial = false;
    for (index, source) in operands.iter().enumerate() {
        if source.access.reads() && source.region.bounds().overlaps(written) && !is_in_place(&operands[0], source) {
            is_serial |= check_source(core, layout, index, usage);
        }
    }
    is_serial
}

#[inline]
fn is_in_place(dst: &Operand, source: &Operand) -> bool {
    dst.region.as_span().is_some() && dst.region == source.region
}

fn check_source(core: &mut Core, layout: &Layout, index: usize, usage: Destination) -> bool {
    let (dst, source) = (&layout.operands()[0], &layout.operands()[index]);
    let ub = Span::at(0, core.memory.size_of(Space::Ub));
    if [dst, source].iter().any(|operand| operand.extent == Extent::Invalid || !ub.contains(operand.region.bounds())) {
        return false;
    }
    let (to, from) = (layout.masked(0), layout.masked(index));
    let same_width = dst.dtype.bits() == source.dtype.bits();
    let overlap = match (dst.region.as_span(), source.region.as_span()) {
        (Some(written), Some(read)) if written.start <= read.start && written.len() < read.len() => Overlap::Harmless,
        (Some(written), Some(read)) if written.start + REPEAT_BYTES <= read.start && written.len() == read.len() => {
            Overlap::Harmless
        }
        _ if to == from && repeats_are_apart(&to) => Overlap::Harmless,
        _ => trace(&to, &from, dst.region.bounds(), same_width),
    };
    let accumulates =
        usage == Destination::Forwarded && index == 2 && (to.repeat_stride == 0 || from.repeat_stride == 0);
    // The second repeat has read before the first one writes, and the vendor's examples widen in place so.
    let overlap =
        if !same_width && to.repeats <= 2 && overlap != Overlap::Harmless { Overlap::Partial } else { overlap };
    match overlap {
        Overlap::Partial => report_partial(core, layout.api, source.name),
        Overlap::Carried(repeat) if index > 0 && !accumulates => report_carried(core, layout, source, repeat, usage),
        _ => {}
    }
    matches!(overlap, Overlap::Carried(_))
}

/// The second rule alone, for an instruction whose results do not lie lane for lane with its source.
#[inline]
pub fn check_carried(core: &mut Core, api: &str, to: &MaskedLanes, from: &MaskedLanes) {
    if to.repeats < 2 {
        return;
    }
    let [written, read] = [to, from].map(|lanes| Region::masked(*lanes).bounds());
    if written.overlaps(read)
        && written.hull(read).end <= core.memory.size_of(Space::Ub)
        && let Overlap::Carried(repeat) = trace(to, from, written, false)
    {
        report_overwritten(core, api, "src", repeat, false);
    }
}

fn repeats_are_apart(lanes: &MaskedLanes) -> bool {
    let stride = u64::from(lanes.repeat_stride);
    let interleave = stride > 0 && stride * u64::from(lanes.repeats) <= u64::from(lanes.block_stride);
    lanes.repeats == 1 || interleave || repeat_region(lanes, 0).bounds().len() <= stride
}

/// Follows the repeats, with a bit for each byte of `written`.
fn trace(to: &MaskedLanes, from: &MaskedLanes, written: Span, same_width: bool) -> Overlap {
    let first_block = written.start / BLOCK_BYTES;
    let mut blocks = vec![0u32; (written.end.div_ceil(BLOCK_BYTES) - first_block) as usize];
    let mut visit = |lanes: &MaskedLanes, repeat: u32, writes: bool| {
        let mut meets = false;
        repeat_region(lanes, repeat).for_each_run(|run| {
            let Some(run) = run.intersection(written) else { return };
            for block in run.start / BLOCK_BYTES..run.end.div_ceil(BLOCK_BYTES) {
                let base = block * BLOCK_BYTES;
                let below = |end: u64| ((1u64 << end.saturating_sub(base).min(BLOCK_BYTES)) - 1) as u32;
                let (bytes, known) = (below(run.end) & !below(run.start), &mut blocks[(block - first_block) as usize]);
                meets |= *known & bytes != 0;
                *known |= if writes { bytes } else { 0 };
            }
        });
        meets
    };
    let mut overlap = Overlap::Harmless;
    for repeat in 0..to.repeats {
        if visit(from, repeat, false) {
            return Overlap::Carried(repeat);
        }
        visit(to, repeat, true);
        if same_width && visit(from, repeat, false) && repeat_region(to, repeat) != repeat_region(from, repeat) {
            overlap = Overlap::Partial;
        }
    }
    overlap
}

#[cold]
fn report_partial(core: &mut Core, api: &str, source: &str) {
    let message = || format!("`dst` and `{source}` of `{api}` overlap in part");
    if let Some(finding) = core.report(Code::BadArgument.given(Evidence::ManualUnclear), message) {
        finding.help("the device supports operands that are identical or apart; write to another buffer");
    }
}

#[cold]
fn report_carried(core: &mut Core, layout: &Layout, source: &Operand, repeat: u32, usage: Destination) {
    let should_be_src1 = usage == Destination::Forwarded && layout.masked(0).repeat_stride == 0;
    report_overwritten(core, layout.api, source.name, repeat, should_be_src1);
}

#[cold]
pub fn report_overwritten(core: &mut Core, api: &str, source: &str, repeat: u32, should_be_src1: bool) {
    let message = || {
        format!("`dst` and `{source}` of `{api}` overlap: repeat {repeat} reads what an earlier repeat has overwritten")
    };
    if let Some(finding) = core.error(Code::BadArgument, message) {
        finding.help(if should_be_src1 {
            "to accumulate across repeats, pass the accumulator as `src1`: the device forwards a result only there"
        } else {
            "repeats run overlapped on the device, so the result is undefined; write to another buffer"
        });
    }
}
