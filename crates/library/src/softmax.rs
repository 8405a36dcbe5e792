//! The softmax family. Whatever the operands' types, the arithmetic is in float.

use asctwin_arch::DType;
use asctwin_isa::operands::read_ahead;
use asctwin_isa::sequence::{Inner, Sequence};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_numeric::elementary::exp;
use asctwin_numeric::reduce::{Fold, Format};
use asctwin_numeric::simd::tuned;

use super::composite::{Composite, FLOATS, Grid, MOST_ELEMENTS, Port, Spread, Values, per_block, require_rows, sum};
use super::planned::TO_SCALAR;
use super::softmax_route::{BAND, SoftmaxCall, SoftmaxShape};
use super::{Need, Scratch};

/// `SoftmaxFlashV3` takes the mean of each of so many parts of a row.
const PARTS: usize = 8;

impl SoftmaxShape {
    fn matrix(&self, tensor: Tensor, is_nz: bool) -> Grid {
        if is_nz {
            Grid::dense(tensor, self.live_rows, BAND).in_bands(self.columns / BAND, self.rows.saturating_mul(BAND))
        } else {
            Grid::dense(tensor, self.live_rows, self.columns)
        }
    }

    fn statistic_in(&self, call: &mut Composite, name: &'static str, tensor: Tensor, copies: u32) -> Port {
        call.input(name, Grid::new(tensor, self.live_rows, 1, copies), Spread::Row(1))
    }

    fn statistic_out(&self, call: &mut Composite, name: &'static str, tensor: Tensor, copies: u32) -> Statistic {
        Statistic(call.output(name, Grid::dense(tensor, self.live_rows, copies)), copies as usize)
    }

    fn row(&self, row: usize) -> std::ops::Range<usize> {
        row * self.columns as usize..(row + 1) * self.columns as usize
    }
}

/// An output with a number of copies of one value for each row.
#[derive(Clone, Copy)]
struct Statistic(Port, usize);

fn put(outputs: &mut Values, statistic: Option<Statistic>, row: usize, value: f32) {
    if let Some(Statistic(port, copies)) = statistic {
        outputs[port][row * copies..][..copies].fill(value);
    }
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoftmaxKind {
    /// With no outputs but the result.
    Bare,
    Plain,
    /// To base 10.
    Log,
    /// From a given sum and maximum.
    Simple,
    Flash,
    /// As `Flash`, but not divided by the sum.
    FlashV2,
    /// As `FlashV2`, and it also gives the maximum of this call's own columns.
    FlashV2WithLocalMax,
    /// As `FlashV2`, on values shifted by their means.
    FlashV3,
    Gradient,
    /// The result is only each row's sum of products.
    GradientFront,
}

/// Each kind uses only some of the tensors.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Softmax {
    pub call: SoftmaxCall,
    pub dst: Tensor,
    pub src: Tensor,
    pub sum: Tensor,
    pub max: Tensor,
    pub in_sum: Tensor,
    pub in_max: Tensor,
    pub exp_max: Tensor,
    /// The local maximum, or the mean.
    pub extra: Tensor,
    pub in_mean: Tensor,
    pub loop_count: u32,
    pub mean_parts: u32,
    pub alpha: f32,
}

#[call(asctwin_softmax, Vector)]
pub fn softmax(core: &mut Core, args: &Softmax) -> Step {
    use SoftmaxKind::*;
    let SoftmaxCall { api, kind, .. } = args.call;
    let route = args.call.route(core, [args.src.dtype, if kind == Bare { DType::F32 } else { args.sum.dtype }])?;
    let (shape, options, copies) = (route.shape, route.options, route.copies);
    check(core, args, &shape, options.packs_statistics)?;
    let (updates, is_v2) = (options.updates, matches!(kind, FlashV2 | FlashV2WithLocalMax));
    let (is_float, is_basic) = (args.src.dtype == DType::F32, options.is_basic_block);
    // This form leaves its result in the source, and does not touch `dstTensor`.
    let dst = if kind == Flash && is_basic && is_float { args.src } else { args.dst };
    let steps = route.steps(match is_v2 && !options.is_nz {
        true => ("sumTensor", &args.sum, copies),
        false => ("dstTensor", &dst, shape.columns),
    });
    let mut call = Composite::new(api.get());
    call.sequence = Sequence::of(&steps).leaving(route.mask());
    let y = call.output("dstTensor", shape.matrix(dst, options.is_nz));
    let spread = if kind == Simple { Spread::Lane } else { Spread::Row(shape.live) };
    let x = call.input("srcTensor", shape.matrix(args.src, options.is_nz), spread);
    call.reuse_if(is_float && (kind == Bare && options.reuses_source || is_v2 && is_basic && !updates), x);
    let mut output = |wanted: bool, name, tensor: Tensor| {
        let is_like_sums = tensor.dtype == args.sum.dtype || options.packs_statistics;
        wanted.then(|| shape.statistic_out(&mut call, name, tensor, if is_like_sums { copies } else { 2 * copies }))
    };
    let has_statistics = !matches!(kind, Bare | Simple);
    let (out_sum, out_max) =
        (output(has_statistics, "sumTensor", args.sum), output(has_statistics, "maxTensor", args.max));
    let out_scale = output(updates, "expMaxTensor", args.exp_max);
    let out_local_max = output(updates && kind == FlashV2WithLocalMax, "outReduceMax", args.extra);
    let out_mean = output(kind == FlashV3, "meanTensor", args.extra);
    let mut input = |wanted: bool, name, tensor| wanted.then(|| shape.statistic_in(&mut call, name, tensor, copies));
    let in_sum = input(updates || kind == Simple, "inSumTensor", args.in_sum);
    let in_max = input(updates || kind == Simple, "inMaxTensor", args.in_max);
    let in_mean = input(updates && kind == FlashV3, "inMeanTensor", args.in_mean);
    let scales_in_place = is_v2 && is_basic && (is_float || options.packs_statistics && args.sum.dtype == DType::F32);
    in_sum.iter().for_each(|&in_sum| call.reuse_if(scales_in_place, in_sum));
    if kind == Log {
        call.check_apart(core, y, x);
    }
    // An exponential and a division take two passes each, and a reduction of a row about as long.
    let passes = if kind == Simple { 5 } else { 9 };
    call.run(core, (&route.scratch, route.need()), passes, |inputs, outputs| {
        for row in 0..shape.live_rows as usize {
            let given = |port: Option<Port>| port.map(|port| inputs[port][row]);
            let values = &mut outputs[y][shape.row(row)];
            values.copy_from_slice(&inputs[x][shape.row(row)]);
            let shifts = if kind == FlashV3 { shift_by_means(args, values, given(in_mean)) } else { Shifts::default() };
            let local_max = Fold::Max.all(Format::Float, values[..shape.live as usize].iter().copied());
            let earlier_max = given(in_max).map(|max| max + shifts.earlier);
            let max = match earlier_max {
                Some(max) if kind == Simple => max,
                Some(max) => Fold::Max.pair(Format::Float, max, local_max + shifts.current),
                None => local_max,
            };
            let offset = max - shifts.current;
            tuned(
                #[inline(always)]
                || values.iter_mut().for_each(|value| *value = exp(*value - offset)),
            );
            let scale = earlier_max.map_or(1.0, |earlier| exp(earlier - max));
            let carried = given(in_sum).map_or(0.0, |sum| sum * scale);
            let total = match given(in_sum) {
                Some(sum) if kind == Simple => sum,
                _ => carried + sum(values[..shape.live as usize].iter().copied()),
            };
            match kind {
                Bare | Plain | Simple | Flash => values.iter_mut().for_each(|value| *value /= total),
                Log => values.iter_mut().for_each(|value| *value = (*value / total).log10()),
                _ => {}
            }
            put(outputs, out_sum, row, total);
            put(outputs, out_max, row, max);
            put(outputs, out_scale, row, if kind == Flash { carried / total } else { scale });
            put(outputs, out_local_max, row, local_max);
            put(outputs, out_mean, row, shifts.mean);
        }
    })
}

fn check(core: &mut Core, args: &Softmax, shape: &SoftmaxShape, packs_statistics: bool) -> Step {
    let SoftmaxCall { api, kind, options, .. } = args.call;
    let api = api.get();
    core.require(kind != SoftmaxKind::FlashV2WithLocalMax || packs_statistics, || {
        format!("with `outReduceMax`, `{api}` does nothing unless its mode is SOFTMAX_OUTPUT_WITHOUT_BRC")
    })?;
    if kind == SoftmaxKind::FlashV3 {
        core.require_dtype(api, args.src.dtype, &[DType::F16])?;
        core.require_range(api, "srcK", shape.columns, 512..=u32::MAX.into())?;
        core.require_multiple(api, "srcK", shape.columns, 64)?;
        core.require_multiple(api, "srcM", shape.rows, 8)?;
        core.require_range(api, "oriSrcK", shape.live, shape.columns.into()..=shape.columns.into())?;
        core.require_range(api, "splitMeanCnt", args.mean_parts, 8..=8)?;
        core.require_range(api, "loopCnt", args.loop_count, options.updates.into()..=u32::MAX.into())?;
    }
    Ok(())
}

/// What `SoftmaxFlashV3` adds to this call's maximum and to the earlier one, to make them comparable.
#[derive(Default)]
struct Shifts {
    mean: f32,
    current: f32,
    earlier: f32,
}

/// The documented method sums the first 512 elements by part, but deals the rest out in eights.
fn shift_by_means(args: &Softmax, row: &mut [f32], earlier_mean: Option<f32>) -> Shifts {
    let (gain, part_len) = (args.alpha / (1.0 - args.alpha), row.len() / PARTS);
    let part_means: [f32; PARTS] = std::array::from_fn(|part| {
        let dealt = row[512..].chunks(8).skip(part).step_by(PARTS).flatten();
        sum(row[part * 64..][..64].iter().chain(dealt).copied()) / part_len as f32
    });
    let row_mean = sum(part_means) / PARTS as f32;
    for (part, part_mean) in row.chunks_mut(part_len).zip(part_means) {
        part.iter_mut().for_each(|value| *value -= (row_mean - part_mean) * gain);
    }
    let count = args.loop_count as f32;
    let mean = earlier_mean.map_or(row_mean, |earlier| (row_mean + earlier * (count - 1.0)) / count);
    Shifts { mean, current: (row_mean - mean) * gain, earlier: (earlier_mean.unwrap_or(mean) - mean) * gain }
}

#[call(asctwin_softmax_gradient, Vector)]
pub fn softmax_gradient(core: &mut Core, args: &SoftmaxCall, dst: &Tensor, grad: &Tensor, src: &Tensor) -> Step {
    let (dst, grad, src) = (*dst, *grad, *src);
    let route = args.route(core, [src.dtype; 2])?;
    let (shape, is_nz, is_front) = (route.shape, route.options.is_nz, args.kind == SoftmaxKind::GradientFront);
    let steps = route.steps(("dstTensor", &dst, if is_front { route.copies } else { shape.columns }));
    let mut call = Composite::new(args.api.get());
    call.sequence = Sequence::of(&steps).leaving(route.mask());
    let front = is_front.then(|| shape.statistic_out(&mut call, "dstTensor", dst, route.copies));
    let whole = (!is_front).then(|| call.output("dstTensor", shape.matrix(dst, is_nz)));
    let grad = call.input("gradTensor", shape.matrix(grad, is_nz), Spread::Row(shape.live));
    let src = call.input("srcTensor", shape.matrix(src, is_nz), Spread::Row(shape.live));
    call.run(core, (&route.scratch, route.need()), if is_front { 3 } else { 5 }, |inputs, outputs| {
        for row in 0..shape.live_rows as usize {
            let pairs = || inputs[grad][shape.row(row)].iter().zip(&inputs[src][shape.row(row)]);
            let dot = sum(pairs().take(shape.live as usize).map(|(grad, src)| grad * src));
            put(outputs, front, row, dot);
            if let Some(whole) = whole {
                outputs[whole][shape.row(row)]
                    .iter_mut()
                    .zip(pairs())
                    .for_each(|(y, (grad, src))| *y = (grad - dot) * src);
            }
        }
    })
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxAdjustment {
    pub result: Tensor,
    pub max: Tensor,
    pub rows: u32,
    pub columns: u32,
    pub from: u32,
    pub to: f32,
    pub is_nz: bool,
    /// Only ND heeds it.
    pub packs_statistics: bool,
}

/// `AdjustSoftMaxRes`: fills the rows whose maximum has the bits `from`, and says whether there were any.
#[call(asctwin_adjust_softmax, Vector)]
pub fn adjust(core: &mut Core, args: &SoftmaxAdjustment) -> Step<bool> {
    const API: &str = "AdjustSoftMaxRes";
    let SoftmaxAdjustment { result, max, rows, columns, from, to, is_nz, .. } = *args;
    [result, max].iter().try_for_each(|tensor| core.require_dtype(API, tensor.dtype, &FLOATS))?;
    require_rows(core, API, result.dtype, ("srcK", columns), ("srcK", columns))?;
    core.require_multiple(API, "srcK", columns, if is_nz { BAND } else { 1 })?;
    core.require_range(API, "srcM * srcK", u64::from(rows) * u64::from(columns), 0..=MOST_ELEMENTS.into())?;
    let shape = SoftmaxShape { rows, columns, live_rows: rows, live: columns };
    let (size, copies) =
        (max.dtype.size() as usize, if args.packs_statistics && !is_nz { 1 } else { per_block(max.dtype) });
    let maxima = read_ahead(core, &Grid::new(max, rows, 1, copies).region());
    let hits: Vec<_> = maxima.chunks(size).map(|bits| bits == &from.to_le_bytes()[..size]).collect();
    let kept: Vec<_> = hits.iter().flat_map(|hit| std::iter::repeat_n(!hit, columns as usize)).collect();
    // The scalar unit reads the maxima, and the rows that it picks are filled with no barrier.
    let row_bytes = result.dtype.bytes_of(if is_nz { BAND } else { columns }.into());
    let filled =
        (0..).zip(&hits).filter(|row| *row.1).map(|row| Inner::Piece("softMaxRes", row.0 * row_bytes, row_bytes));
    let steps: Vec<_> = [TO_SCALAR, Inner::Scalar(&["maxTensor"])].into_iter().chain(filled).collect();
    let mut call = Composite::new(API);
    call.sequence = Sequence::of(&steps);
    let after = call.output("softMaxRes", shape.matrix(result, is_nz));
    let before = call.input("softMaxRes", shape.matrix(result, is_nz), Spread::Kept(&kept));
    shape.statistic_in(&mut call, "maxTensor", max, copies);
    call.run(core, (&Scratch::SPARE, Need::NONE), 1, |inputs, outputs| {
        for ((after, before), &kept) in outputs[after].iter_mut().zip(&inputs[before]).zip(&kept) {
            *after = if kept { *before } else { to };
        }
    })?;
    Ok(hits.contains(&true))
}
