//! `LayerNorm` and its kin. Whatever the operands' types, the arithmetic is in float.

use asctwin_isa::sequence::Sequence;
use asctwin_machine::{Core, Register, Step, Tensor, call};

use super::composite::{Composite, Grid, Port, Spread, Values, sum};
use super::norm_route::{NormCall, NormRows, Route};
use super::tiling::norm_plans::{BatchPlan, GroupPlan, LayerPlan, RmsPlan, SeparatePlan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NormKind {
    /// It gives each row's mean and variance.
    Layer,
    /// It gives each row's mean and the reciprocal of its deviation.
    LayerWithRstd,
    /// It takes the mean and the variance, and gives the reciprocal of the deviation.
    Given,
    /// `Layer` of `alpha * x + residual`.
    Deep,
    /// It takes no mean off, and gives no statistics.
    RootMeanSquare,
}

/// Each kind uses only some of the tensors.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Norm {
    pub call: NormCall,
    pub dst: Tensor,
    pub src: Tensor,
    pub gamma: Tensor,
    pub beta: Tensor,
    pub has_gamma: bool,
    pub has_beta: bool,
    pub mean: Tensor,
    /// The variance, or the reciprocal of the deviation.
    pub spread: Tensor,
    /// The given variance, or the residual.
    pub extra: Tensor,
    pub alpha: f32,
}

/// The mean of `values`, and the variance of `centred` about it.
fn mean_and_variance(values: impl Iterator<Item = f32>, centred: impl Iterator<Item = f32>, share: f32) -> (f32, f32) {
    let mean = sum(values.map(|value| value * share));
    (mean, sum(centred.map(|value| (value - mean) * (value - mean) * share)))
}

#[call(asctwin_layer_norm, Vector)]
pub fn layer(core: &mut Core, args: &Norm, plan: &LayerPlan) -> Step {
    let route = args.call.follow_layer(core, plan)?;
    normalise_rows(core, args, NormKind::Layer, &route)
}

#[call(asctwin_deep_norm, Vector)]
pub fn deep(core: &mut Core, args: &Norm, plan: &LayerPlan) -> Step {
    let route = args.call.follow_deep(core, plan)?;
    normalise_rows(core, args, NormKind::Deep, &route)
}

#[call(asctwin_rms_norm, Vector)]
pub fn root_mean_square(core: &mut Core, args: &Norm, plan: &RmsPlan) -> Step {
    let route = args.call.follow_rms(core, plan)?;
    normalise_rows(core, args, NormKind::RootMeanSquare, &route)
}

#[call(asctwin_normalise_given, Vector)]
pub fn given(core: &mut Core, args: &Norm, shape: NormRows) -> Step {
    let route = args.call.follow_given(core, shape, args.gamma.dtype)?;
    normalise_rows(core, args, NormKind::Given, &route)
}

#[call(asctwin_layer_norm_with_rstd, Vector)]
pub fn layer_with_rstd(core: &mut Core, args: &Norm, shape: NormRows, plan: &SeparatePlan) -> Step {
    let route = args.call.follow_separate(core, shape, args.gamma.dtype, plan)?;
    normalise_rows(core, args, NormKind::LayerWithRstd, &route)
}

fn normalise_rows(core: &mut Core, args: &Norm, kind: NormKind, route: &Route) -> Step {
    use NormKind::*;
    let (summed, mut call) = (route.summed as usize, Composite::new(args.call.api.get()));
    call.sequence = Sequence::of(&route.steps);
    let y = call.output("output", route.matrix(args.dst));
    let spread = match kind {
        Given => Spread::Lane,
        // The padding is multiplied by 0, which does not clear a NaN.
        LayerWithRstd => Spread::Row(route.columns),
        _ => Spread::Row(route.summed),
    };
    let x = call.input("inputX", route.matrix(args.src), spread);
    call.reuse_if(args.call.spoils_source(), x);
    let residual = (kind == Deep).then(|| call.input("gxLocal", route.matrix(args.extra), spread));
    let mut factor = |name, tensor| call.input(name, Grid::dense(tensor, 1, route.columns), Spread::Column);
    let gamma = args.has_gamma.then(|| factor("gamma", args.gamma));
    let beta = args.has_beta.then(|| factor("beta", args.beta));
    let mut per_row = |name, tensor| call.input(name, Grid::dense(tensor, route.rows, 1), Spread::Row(1));
    let given = (kind == Given).then(|| (per_row("inputMean", args.mean), per_row("inputVariance", args.extra)));
    let out_mean =
        matches!(kind, Layer | LayerWithRstd | Deep).then(|| call.scalars("outputMean", args.mean, route.rows));
    let gives_variance = matches!(kind, Layer | Deep);
    let spread_name = if gives_variance { "outputVariance" } else { "outputRstd" };
    let out_spread = (kind != RootMeanSquare).then(|| call.scalars(spread_name, args.spread, route.rows));
    if matches!(kind, LayerWithRstd | Given) || kind == Deep && !args.call.reuses_source {
        call.check_apart(core, y, x);
    }
    gamma.iter().for_each(|&gamma| call.check_apart(core, y, gamma));
    let passes = if matches!(kind, Given | RootMeanSquare) { 6 } else { 11 };
    call.run(core, (&args.call.scratch, route.need.clone()), passes, |inputs, outputs| {
        for row in 0..route.rows as usize {
            let values = &mut outputs[y][route.row(row)];
            values.copy_from_slice(&inputs[x][route.row(row)]);
            combine(values, residual.map(|port| &inputs[port][route.row(row)]), |x, residual| {
                args.alpha * x + residual
            });
            let (live, padding) = (values[..summed].iter().copied(), values[summed..].iter().map(|x| x * 0.0));
            let (mean, variance) = match given {
                Some((mean, variance)) => (inputs[mean][row], inputs[variance][row]),
                None if kind == RootMeanSquare => (0.0, sum(live.map(|x| x * x)) * route.share),
                None if kind == LayerWithRstd => mean_and_variance(live.clone().chain(padding), live, route.share),
                None => mean_and_variance(live.clone(), live, route.share),
            };
            let rstd = args.call.reciprocal_deviation(variance);
            values.iter_mut().for_each(|x| *x = (*x - mean) * rstd);
            combine(values, gamma.map(|port| &inputs[port]), |x, gamma| x * gamma);
            combine(values, beta.map(|port| &inputs[port]), |x, beta| x + beta);
            put(outputs, out_mean, row, mean);
            put(outputs, out_spread, row, if gives_variance { variance } else { rstd });
        }
    })?;
    if kind == Layer {
        core.leave_unspecified(Register::Compare, args.call.api.get());
    }
    Ok(())
}

fn combine(values: &mut [f32], others: Option<&[f32]>, pair: impl Fn(f32, f32) -> f32) {
    values.iter_mut().zip(others.unwrap_or_default()).for_each(|(value, &other)| *value = pair(*value, other));
}

fn put(outputs: &mut Values, port: Option<Port>, index: usize, value: f32) {
    if let Some(port) = port {
        outputs[port][index] = value;
    }
}

/// `BatchNorm`: the statistics are of columns, and the factors of rows.
#[call(asctwin_batch_norm, Vector)]
pub fn batch(core: &mut Core, args: &Norm, plan: &BatchPlan) -> Step {
    let route = args.call.follow_batch(core, plan)?;
    let mut call = Composite::new(args.call.api.get());
    call.sequence = Sequence::of(&route.steps);
    let y = call.output("output", route.matrix(args.dst));
    let out_mean = call.output("outputMean", Grid::dense(args.mean, 1, route.columns));
    let out_variance = call.output("outputVariance", Grid::dense(args.spread, 1, route.columns));
    let x = call.input("inputX", route.matrix(args.src), Spread::Column);
    let mut per_row = |name, tensor| call.input(name, Grid::dense(tensor, route.rows, 1), Spread::Row(1));
    let (gamma, beta) = (per_row("gamm", args.gamma), per_row("beta", args.beta));
    call.run(core, (&args.call.scratch, route.need.clone()), 11, |inputs, outputs| {
        let columns = route.columns as usize;
        for column in 0..columns {
            let values = inputs[x][column..].iter().step_by(columns).copied();
            let (mean, variance) = mean_and_variance(values.clone(), values.clone(), route.share);
            let rstd = args.call.reciprocal_deviation(variance);
            for (row, value) in values.enumerate() {
                outputs[y][row * columns + column] = (value - mean) * rstd * inputs[gamma][row] + inputs[beta][row];
            }
            (outputs[out_mean][column], outputs[out_variance][column]) = (mean, variance);
        }
    })
}

/// `GroupNorm`. The rows are the groups of all samples. The padding of each plane is summed too, so it must be 0.
#[call(asctwin_group_norm, Vector)]
pub fn groups(core: &mut Core, args: &Norm, plan: &GroupPlan) -> Step {
    let route = args.call.follow_groups(core, plan)?;
    let mut call = Composite::new(args.call.api.get());
    call.sequence = Sequence::of(&route.steps);
    let y = call.output("output", route.matrix(args.dst));
    let (out_mean, out_variance) =
        (call.scalars("outputMean", args.mean, route.rows), call.scalars("outputVariance", args.spread, route.rows));
    let x = call.input("inputX", route.matrix(args.src), Spread::Row(route.columns));
    call.reuse_if(args.call.spoils_source(), x);
    let mut factor =
        |name, tensor| call.input(name, Grid::dense(tensor, 1, plan.channels), Spread::All { only_first: true });
    let (gamma, beta) = (factor("gamma", args.gamma), factor("beta", args.beta));
    call.run(core, (&args.call.scratch, route.need.clone()), 11, |inputs, outputs| {
        let [pixels, plane, channels] = [plan.pixels, plan.plane, plan.channels].map(|count| count as usize);
        for group in 0..route.rows as usize {
            let values = &inputs[x][route.row(group)];
            let live = values.chunks(plane).flat_map(|plane| &plane[..pixels]).copied();
            let (mean, variance) = mean_and_variance(values.iter().copied(), live, route.share);
            let rstd = args.call.reciprocal_deviation(variance);
            for (at, value) in route.row(group).zip(values).filter(|(at, _)| at % plane < pixels) {
                let channel = at / plane % channels;
                outputs[y][at] = (value - mean) * rstd * inputs[gamma][channel] + inputs[beta][channel];
            }
            (outputs[out_mean][group], outputs[out_variance][group]) = (mean, variance);
        }
    })
}
