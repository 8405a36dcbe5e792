//! `AscendAntiQuant`. The device has several ways to it, and which it takes rests on the shape and the work space.

use asctwin_arch::DType::{Bf16, F16, I4, I8};
use asctwin_arch::{BLOCK_BYTES, Pipe, REPEAT_BYTES};
use asctwin_isa::sequence::Inner::{self, Flag, Piece, Scalar, Vector};
use asctwin_isa::sequence::SCRATCH;
use asctwin_isa::vector::layout::require_alike;
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Dim, Span};
use asctwin_numeric::quantise::Formula;

use super::{Plan, Quantisation, elements_of, run};
use crate::Need;
use crate::sizes::for_all_channels;

const API: &str = "AscendAntiQuant";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// One factor for all.
    Whole,
    /// Row after row of a source that is not transposed.
    Rows,
    /// All channels together, which knows of no groups.
    Channels,
    /// Group after group of a transposed source, with factors that the scalar unit reads.
    Groups,
}

/// The source is `k` by n, or transposed n by `k`. Along `k` it is cut into groups, and each has a factor for each n.
#[call(asctwin_anti_quantise, Vector)]
pub fn anti_quantise(core: &mut Core, call: &Quantisation, k: u32, is_transposed: bool) -> Step {
    let Quantisation { dst, src, scale, offset, .. } = call;
    core.require_dtype(API, src.dtype, &[I8, I4])?;
    core.require_dtype(API, dst.dtype, &[F16, Bf16])?;
    let count = elements_of(src);
    core.require_multiple(API, "the size of `src` in bytes", src.size, BLOCK_BYTES as u32)?;
    if is_transposed {
        core.require_multiple(API, "k", k, 256 / src.dtype.bits())?;
    }
    let (n, room) = (u64::from(count.checked_div(k).unwrap_or_default()), call.scratch.size(core));
    let way = way(call, (k, n), is_transposed, room);
    let ignores_groups = way == Way::Channels || way == Way::Rows && offset.is_tensor;
    let scales = match u64::from(scale.count) {
        0 if ignores_groups => n,
        0 => elements_of(&scale.tensor).into(),
        stated => stated,
    };
    let groups = scales.checked_div(n).unwrap_or_default();
    if scale.is_tensor {
        require_alike(core, API, dst, Some(&scale.tensor))?;
        core.require(count.is_multiple_of(k) && groups > 0 && u64::from(k).is_multiple_of(groups), || {
            format!("`{API}` cannot cut {count} elements with a `k` of {k} into groups for {scales} scales")
        })?;
        core.require(groups == 1 || !ignores_groups, || {
            format!(
                "`{API}` has scales for {groups} groups, but in this form and shape the device takes all for one group"
            )
        })?;
    }
    core.require(!offset.is_tensor || offset.count == scale.count || offset.count.min(scale.count) == 0, || {
        format!("`{API}` has {} offsets, but {} scales", offset.count, scale.count)
    })?;
    if (way, dst.dtype, is_transposed) == (Way::Channels, Bf16, false) {
        let offsets = elements_of(&offset.tensor);
        core.require(u64::from(offsets) == n, || {
            format!("`offset` of `{API}` has {offsets} elements, but must have exactly one for each of {n} columns")
        })?;
    }
    let (size, group) = (u64::from(dst.dtype.size()), Dim::new(u64::from(k) / groups.max(1), 0u32));
    let repeated = |tensor: &Tensor| match is_transposed {
        true => tensor.strided(size, &[group, Dim::new(n * groups, size)]),
        false => tensor.strided(n * size, &[group, Dim::new(groups, n * size)]),
    };
    let at_once = match way {
        Way::Whole | Way::Channels => count.into(),
        Way::Rows => n,
        Way::Groups => group.count,
    };
    let plan = Plan {
        dst: dst.elements(count.into()),
        src: src.elements(count.into()),
        need: need(call, way, (k, n, at_once), is_transposed, room),
        first: first_steps(call, way, at_once),
        spoilt: Vec::new(),
    };
    run(core, (API, Formula::AntiQuantise), call, plan, repeated)
}

/// The work space in which each channel's factors fill a block.
fn broadcast_bytes(call: &Quantisation, channels: u64) -> u64 {
    channels * BLOCK_BYTES * (1 + u64::from(call.offset.is_tensor))
}

fn way(call: &Quantisation, (k, n): (u32, u64), is_transposed: bool, room: u64) -> Way {
    let gives_half = call.dst.dtype == F16;
    let takes_all_channels = match (is_transposed, gives_half) {
        (true, true) => k < 4096 && room >= broadcast_bytes(call, n),
        (true, false) => k < 2048 && k.is_multiple_of(64),
        (false, _) => {
            let bytes = for_all_channels(elements_of(&call.scale.tensor).into(), k, false);
            call.offset.is_tensor && (gives_half || room >= bytes)
        }
    };
    match (call.scale.is_tensor, takes_all_channels, is_transposed) {
        (false, ..) => Way::Whole,
        (_, true, _) => Way::Channels,
        (.., true) => Way::Groups,
        _ => Way::Rows,
    }
}

fn need(call: &Quantisation, way: Way, (k, n, at_once): (u32, u64, u64), is_transposed: bool, room: u64) -> Need {
    let all = |bytes| Need::first(bytes, bytes);
    match (call.dst.dtype, way) {
        (F16, Way::Channels) if is_transposed => all(broadcast_bytes(call, n)),
        (F16, _) => Need::NONE,
        (_, Way::Channels) if is_transposed => {
            let scales = elements_of(&call.scale.tensor).into();
            let (start, end) =
                (if call.offset.is_tensor { 0 } else { scales * BLOCK_BYTES }, for_all_channels(scales, k, true));
            Need::at(end, vec![Span { start, end }])
        }
        (_, Way::Channels) => all(for_all_channels(n, k.min(255), false)),
        // A row in pieces would take the first piece's factors for each.
        (_, Way::Rows) => all(8 * n),
        (_, Way::Whole | Way::Groups) => Need::first(REPEAT_BYTES, 4 * at_once.min(room / 8)),
    }
}

fn first_steps(call: &Quantisation, way: Way, at_once: u64) -> Vec<Inner<'static>> {
    let src = Piece("src", 0, call.src.dtype.bytes_of(at_once));
    let mut steps = Vec::new();
    if way == Way::Groups {
        steps.extend([Scalar(&["scale", "offset"]), Flag(Pipe::S, Pipe::V)]);
    }
    steps.extend(match (call.dst.dtype, way) {
        (F16, _) => vec![src, Piece("dst", 0, F16.bytes_of(at_once))],
        (_, Way::Channels) if call.offset.is_tensor => vec![Vector(&["offset"])],
        (_, Way::Channels) => vec![Vector(&["scale"])],
        _ => vec![Piece("src", 0, BLOCK_BYTES), Piece(SCRATCH, 2 * at_once, 2 * at_once)],
    });
    steps
}
