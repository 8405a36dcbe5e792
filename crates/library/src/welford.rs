//! Means and variances in one pass: `WelfordUpdate` for each piece of a long row, then `WelfordFinalize`.

use asctwin_arch::{DType, REPEAT_BYTES, Space};
use asctwin_isa::sequence::{Inner, Sequence};
use asctwin_machine::{Core, Register, Step, Tensor, call};
use asctwin_model::{Dim, Span};

use super::composite::{Composite, FLOATS, Grid, Spread, require_rows, sum};
use super::planned::outline;
use super::tiling::FLOAT_BYTES;
use super::tiling::norm::moment_buffers;
use super::{Need, Scratch};

/// A mean for each column, and the sum of squared distances from it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub mean: Tensor,
    pub squares: Tensor,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MomentUpdate {
    pub scratch: Scratch,
    pub after: Moments,
    pub before: Moments,
    pub x: Tensor,
    pub rows: u32,
    pub columns: u32,
    pub live: u32,
    /// The reciprocal of the number of pieces so far.
    pub share: f32,
    /// The columns after the live ones are carried over.
    pub carries: bool,
    pub reuses_source: bool,
}

#[call(asctwin_update_moments, Vector)]
pub fn update(core: &mut Core, args: &MomentUpdate) -> Step {
    const API: &str = "WelfordUpdate";
    core.require_dtype(API, args.x.dtype, &FLOATS)?;
    core.require_dtype(API, args.after.mean.dtype, &[DType::F32])?;
    core.require_range(API, "rnLength", args.rows, 1..=1)?;
    core.require_range(API, "abLength", args.columns, 1..=u32::MAX.into())?;
    require_rows(core, API, args.x.dtype, ("abLength", args.columns), ("abComputeLength", args.live))?;
    let line = |tensor| Grid::dense(tensor, 1, if args.carries { args.columns } else { args.live });
    let parts = moment_buffers(args.x.dtype == DType::F16, args.reuses_source);
    let part = args.scratch.size(core) / (parts * REPEAT_BYTES) * REPEAT_BYTES;
    let [live, padding] = [args.live, args.columns - args.live].map(|count| u64::from(count) * FLOAT_BYTES);
    let need = Need::parts(parts * REPEAT_BYTES, Dim::new(parts, part), live);
    // The columns that are carried over are copied before the first barrier.
    let carried = ["outputMean", "outputVariance", "inputMean", "inputVariance"];
    let steps = outline(&carried.map(|name| Inner::Piece(name, live, padding)), &[], &[]);
    let mut call = Composite::new(API);
    call.sequence = Sequence::of(&steps);
    let (mean, squares) =
        (call.output("outputMean", line(args.after.mean)), call.output("outputVariance", line(args.after.squares)));
    let old_mean = call.input("inputMean", line(args.before.mean), Spread::Lane);
    let old_squares = call.input("inputVariance", line(args.before.squares), Spread::Lane);
    let every = vec![true; args.live.min(core.chip.size_of(Space::Ub) as u32) as usize];
    let x = call.input("inputX", Grid::dense(args.x, 1, args.live), Spread::Kept(&every));
    call.reuse_if(args.reuses_source && args.x.dtype == DType::F32, x);
    call.run(core, (&args.scratch, need), 6, |inputs, outputs| {
        outputs[mean].copy_from_slice(&inputs[old_mean]);
        outputs[squares].copy_from_slice(&inputs[old_squares]);
        for (at, x) in inputs[x].iter().enumerate() {
            let distance = x - inputs[old_mean][at];
            outputs[mean][at] += distance * args.share;
            outputs[squares][at] += distance * (x - outputs[mean][at]);
        }
    })
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MomentMerge {
    pub scratch: Scratch,
    pub merged: Moments,
    pub parts: Moments,
    /// How many elements each column has seen. Without it, the head and the tail say.
    pub counts: Tensor,
    pub has_counts: bool,
    pub pieces: u32,
    pub columns: u32,
    pub head_count: u32,
    pub head_columns: u32,
    pub tail_count: u32,
    pub tail_columns: u32,
    /// The reciprocals of `columns`, and of the number of elements.
    pub column_share: f32,
    pub share: f32,
}

#[call(asctwin_merge_moments, Vector)]
pub fn finalise(core: &mut Core, args: &MomentMerge) -> Step {
    const API: &str = "WelfordFinalize";
    require_rows(core, API, DType::F32, ("abLength", args.columns), ("abLength", args.columns))?;
    if !args.has_counts {
        core.require(args.head_columns.checked_add(args.tail_columns) == Some(args.columns), || {
            format!("`headCountLength` and `tailCountLength` of `{API}` must add up to `abLength`")
        })?;
        core.require(args.tail_count > 0 || args.tail_columns == 0, || {
            format!("`tailCountLength` of `{API}` must be 0 when `tailCount` is")
        })?;
    }
    // A repeat for each of the two results, and the rest in two halves.
    let pair = 2 * REPEAT_BYTES;
    let half = args.scratch.size(core).saturating_sub(pair) / pair * REPEAT_BYTES;
    let piece = half.min(u64::from(args.columns) * FLOAT_BYTES);
    let used = [(0, FLOAT_BYTES), (REPEAT_BYTES, FLOAT_BYTES), (pair, piece), (pair + half, piece)];
    let need = Need::at(2 * pair, used.map(|(start, bytes)| Span::at(start, bytes)).into());
    let steps = outline(&[Inner::Piece(if args.has_counts { "counts" } else { "inputMean" }, 0, piece)], &[], &[]);
    let mut call = Composite::new(API);
    call.sequence = Sequence::of(&steps);
    // Each result is followed by zeros to the end of its block.
    let mean = call.output("outputMean", Grid::dense(args.merged.mean, 1, 8));
    let variance = call.output("outputVariance", Grid::dense(args.merged.squares, 1, 8));
    let mut line =
        |name, tensor| call.input(name, Grid::dense(tensor, 1, args.columns), Spread::All { only_first: false });
    let (means, squares) = (line("inputMean", args.parts.mean), line("inputVariance", args.parts.squares));
    let counts = args.has_counts.then(|| line("counts", args.counts));
    call.run(core, (&args.scratch, need), 9, |inputs, outputs| {
        let is_even = counts.is_none() && args.tail_columns == 0;
        let count = |at: usize| match counts {
            Some(counts) => inputs[counts][at].to_bits() as i32 as f32,
            None if is_even => args.pieces as f32,
            None => (if at < args.head_columns as usize { args.head_count } else { args.tail_count }) as f32,
        };
        let means = || inputs[means].iter().enumerate();
        let overall =
            sum(means().map(|(at, mean)| mean * if is_even { args.column_share } else { count(at) * args.share }));
        let between = sum(means().map(|(at, mean)| count(at) * (mean - overall) * (mean - overall)));
        outputs[mean][0] = overall;
        outputs[variance][0] = (sum(inputs[squares].iter().copied()) + between) * args.share;
    })?;
    core.leave_unspecified(Register::Compare, API);
    Ok(())
}
