//! `LayerNormGrad` and `LayerNormGradBeta`.

use asctwin_isa::sequence::{Inner, Sequence};
use asctwin_machine::{Core, Step, Tensor, call};

use super::composite::{Composite, Grid, Spread, sum};
use super::norm_route::{NormCall, NormRows};
use super::planned::{self, TO_SCALAR, outline, require_agreement, rows_of_rounds};
use super::tiling::gradient::{FactorGradientPlan, InputGradientPlan, input_buffers};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NormGradient {
    pub call: NormCall,
    pub dx: Tensor,
    pub normalised: Tensor,
    pub dy: Tensor,
    pub x: Tensor,
    pub variance: Tensor,
    pub mean: Tensor,
    pub gamma: Tensor,
    pub is_nd: bool,
}

/// The padding of a row is summed too.
#[call(asctwin_norm_gradient, Vector)]
pub fn input_gradient(core: &mut Core, args: &NormGradient, plan: &InputGradientPlan) -> Step {
    let (norm, api, columns) = (&args.call, args.call.api.get(), plan.shape.columns);
    core.require(args.is_nd, || format!("`{api}` does nothing unless `shapeInfo.dataFormat` is ND"))?;
    let sizes = [[plan.rows, plan.elements], [plan.tail_rows, plan.tail_elements]];
    let rows = rows_of_rounds(core, api, columns, plan.count, sizes)?;
    norm.check(core, NormRows { rows, live: columns, columns })?;
    let [first_rows, elements] = sizes[usize::from(plan.count == 0)];
    let used = plan.buffers.iter().zip(input_buffers(norm.is_half(), norm.reuses_source)).filter(|buffer| buffer.1);
    let need = planned::buffers(core, api, used.map(|([at, _], _)| [*at, elements]))?;
    let is_odd = [first_rows, plan.tail_rows].iter().any(|rows| !rows.is_multiple_of(8));
    let first = [Inner::Piece("inputDy", 0, norm.dtype.bytes_of(elements.into())), Inner::Vector(&["inputGamma"])];
    let steps = outline(&first, is_odd.then_some(TO_SCALAR).as_slice(), &[]);
    let mut call = Composite::new(api);
    call.sequence = Sequence::of(&steps);
    let matrix = |tensor| Grid::dense(tensor, rows, columns);
    let dx = call.output("outputPdX", matrix(args.dx));
    let normalised = call.output("resForGamma", matrix(args.normalised));
    let [dy, x] = [("inputDy", args.dy), ("inputX", args.x)].map(|(name, tensor)| {
        let port = call.input(name, matrix(tensor), Spread::Row(columns));
        call.reuse_if(norm.spoils_source(), port);
        port
    });
    let mut per_row = |name, tensor| call.input(name, Grid::dense(tensor, rows, 1), Spread::Row(1));
    let (variance, mean) = (per_row("inputVariance", args.variance), per_row("inputMean", args.mean));
    let gamma = call.input("inputGamma", Grid::dense(args.gamma, 1, columns), Spread::All { only_first: true });
    call.run(core, (&norm.scratch, need), 20, |inputs, outputs| {
        for row in 0..rows as usize {
            let places = row * columns as usize..(row + 1) * columns as usize;
            let rstd = norm.reciprocal_deviation(inputs[variance][row]);
            let scaled = inputs[dy][places.clone()].iter().zip(&inputs[gamma]).map(|(dy, gamma)| dy * gamma);
            let pairs = scaled.zip(inputs[x][places.clone()].iter().map(|x| x - inputs[mean][row]));
            let total = |term: &dyn Fn((f32, f32)) -> f32| sum(pairs.clone().map(term));
            let by_variance = total(&|(scaled, centred)| -0.5 * scaled * centred * (rstd * rstd * rstd));
            let by_mean =
                total(&|(scaled, _)| -scaled * rstd) + by_variance * plan.share * total(&|(_, centred)| -2.0 * centred);
            for (at, (scaled, centred)) in places.zip(pairs.clone()) {
                outputs[dx][at] = scaled * rstd + by_variance * plan.double_share * centred + by_mean * plan.share;
                outputs[normalised][at] = centred * rstd;
            }
        }
    })
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FactorGradient {
    pub call: NormCall,
    pub by_gamma: Tensor,
    pub by_beta: Tensor,
    pub normalised: Tensor,
    pub dy: Tensor,
}

#[call(asctwin_factor_gradient, Vector)]
pub fn factor_gradient(core: &mut Core, args: &FactorGradient, plan: &FactorGradientPlan) -> Step {
    let (norm, api, columns, live) = (&args.call, args.call.api.get(), plan.shape.columns, plan.shape.live);
    let (count, sizes) = (plan.count.max(1), [[plan.rows, plan.elements], [plan.tail_rows, plan.tail_elements]]);
    let rows = rows_of_rounds(core, api, columns, count, sizes)?;
    norm.check(core, NormRows { rows, live, columns })?;
    let steps_agree = count == 1 || plan.element_step == plan.elements;
    let tail_agrees = plan.tail_rows == 0 || count.checked_mul(plan.elements) == Some(plan.tail_elements_at);
    require_agreement(core, api, "the sizes and the positions of the rounds", steps_agree && tail_agrees)?;
    // The device takes the rows of a round to lie as far apart as the original ones are long.
    core.require(live == columns || plan.rows == 1, || {
        format!("on this chip `{api}` cannot skip padding, but its rows have {live} of {columns} elements")
    })?;
    let skipped = if norm.is_half() { 0 } else { 3 + usize::from(norm.reuses_source) };
    let buffers = plan.buffers_at.into_iter().zip([live, live, plan.elements, plan.elements]).skip(skipped);
    let need = planned::buffers(core, api, buffers.map(<[u32; 2]>::from))?;
    let first = ["inputDy", "resForGamma"].map(|name| Inner::Piece(name, 0, norm.dtype.bytes_of(plan.elements.into())));
    let steps = outline(&first[..2 - usize::from(norm.is_half())], &[], &[]);
    let mut call = Composite::new(api);
    call.sequence = Sequence::of(&steps);
    let by_gamma = call.output("outputPdGamma", Grid::dense(args.by_gamma, 1, live));
    let by_beta = call.output("outputPdBeta", Grid::dense(args.by_beta, 1, live));
    let normalised = call.input("resForGamma", Grid::new(args.normalised, rows, live, columns), Spread::Column);
    let dy = call.input("inputDy", Grid::new(args.dy, rows, live, columns), Spread::Column);
    call.reuse_if(norm.spoils_source(), normalised);
    call.run(core, (&norm.scratch, need), 3, |inputs, outputs| {
        for (at, (dy, normalised)) in inputs[dy].iter().zip(&inputs[normalised]).enumerate() {
            outputs[by_gamma][at % live as usize] += dy * normalised;
            outputs[by_beta][at % live as usize] += dy;
        }
    })
}
