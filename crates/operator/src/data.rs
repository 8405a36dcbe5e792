//! The values of a call's inputs: read from files, or generated.

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Shape, Tensor, dtype_name, read_any, read_as};
use serde_json::Value;

use crate::call::{Argument, Call, Operand};
use crate::case::{Data, Range};

/// For each input, its tensors.
pub type Inputs = Vec<Vec<Tensor>>;

/// A generated element depends on the seed, its tensor's place and its index, so a smaller shape has the same first ones.
#[derive(Clone, Debug, Default)]
pub struct Generator {
    pub seed: u64,
    /// A later one takes the place of an earlier one.
    pub ranges: Vec<Range>,
}

/// Wide enough to cross the bends of the usual activations, and too narrow for `half` to overflow.
fn default_range(dtype: DType) -> (f64, f64) {
    match dtype {
        DType::Bool => (0.0, 1.0),
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => (0.0, 15.0),
        _ if dtype.is_float() => (-4.0, 4.0),
        _ => (-8.0, 7.0),
    }
}

/// Where the values of one input lie.
#[derive(Clone, Debug)]
pub struct Spread {
    /// One that is not finite stands for the type's limit, and occurs among the values.
    pub ends: [f64; 2],
    /// Each occurs, if the tensor has room.
    pub planted: Vec<f64>,
}

/// The least and the greatest finite value, or nearly so.
fn limits(dtype: DType) -> (f64, f64) {
    let count = 2f64.powi(dtype.bits() as i32);
    match dtype {
        DType::Bool => (0.0, 1.0),
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => (0.0, count.next_down().floor()),
        DType::F16 => (-65504.0, 65504.0),
        _ if dtype.is_float() => (-3.38e38, 3.38e38),
        _ => (-count / 2.0, (count / 2.0).next_down().floor()),
    }
}

fn uniform(dtype: DType, low: f64, high: f64, random: &mut fastrand::Rng) -> f64 {
    match dtype.is_float() {
        true => low + random.f64() * (high - low),
        false => (low.ceil() + random.f64() * (high.floor() - low.ceil() + 1.0)).floor(),
    }
}

impl Spread {
    fn draw(&self, dtype: DType, shape: Shape, mut random: fastrand::Rng) -> Tensor {
        let ((least, greatest), [one, other]) = (limits(dtype), self.ends);
        let held =
            |value: f64| if dtype.is_float() && !value.is_finite() { value } else { value.clamp(least, greatest) };
        // `min` and `max` pass over a NaN.
        let (low, high) = (one.min(other), one.max(other));
        let is_constant = low.is_nan() || low == high;
        let (from, to) = (low.clamp(least, greatest), high.clamp(least, greatest));
        let planted = self.ends.iter().filter(|end| !end.is_finite()).chain(&self.planted);
        let count = shape.elements().max(1);
        let (first, gap) = (random.usize(..count), (count / planted.clone().count().max(1)).max(1));
        let planted: Vec<_> = planted.enumerate().map(|(at, &value)| ((first + at * gap) % count, value)).collect();
        Tensor::from_fn(dtype, shape, |index| match planted.iter().find(|(place, _)| *place == index) {
            Some(&(_, value)) => held(value),
            None if is_constant => held(low),
            None => uniform(dtype, from, to, &mut random),
        })
    }
}

impl Generator {
    pub(crate) fn inputs(&self, call: &Call) -> Result<Inputs> {
        for name in self.ranges.iter().filter_map(|range| range.input.as_ref()) {
            ensure!(call.inputs.iter().any(|input| input.name == *name), "--range: there is no input `{name}`");
        }
        let mut seeds = fastrand::Rng::with_seed(self.seed);
        let mut tensors_of = |input: &Argument| {
            let mut load = |tensor: &Operand| {
                tensor.check_size()?;
                self.values(&input.name, tensor, seeds.fork()).with_context(|| tensor.origin.clone())
            };
            input.tensors.iter().map(&mut load).collect()
        };
        call.inputs.iter().map(&mut tensors_of).collect()
    }

    fn values(&self, input: &str, tensor: &Operand, mut random: fastrand::Rng) -> Result<Tensor> {
        let (dtype, shape) = (tensor.dtype, tensor.shape.clone());
        match &tensor.data {
            Data::File(file) => read_as(file, dtype, &shape),
            Data::Repeated { file, dtype: held, shape: size } => {
                let values = read_any(file, held.or(Some(dtype)), size.as_ref())?;
                ensure!(!values.is_empty(), "{} has no values to repeat", file.display());
                Ok(values.recast(dtype, shape))
            }
            Data::Scalar(value) => Ok(scalar(value, dtype)?.recast(dtype, shape)),
            Data::Values(values) => listed(values, dtype, shape),
            Data::Drawn(spread) => Ok(spread.draw(dtype, shape, random)),
            Data::Scripted(_) | Data::Unmade(_) => bail!("the case's data has not been made"),
            Data::None => {
                let range = self.ranges.iter().rfind(|range| range.input.as_ref().is_none_or(|name| name == input));
                let (low, high) = range.map_or(default_range(dtype), |range| (range.low, range.high));
                ensure!(dtype.is_float() || low.ceil() <= high, "--range {low},{high} holds no whole number");
                Ok(Tensor::from_fn(dtype, shape, |_| uniform(dtype, low, high, &mut random)))
            }
        }
    }
}

/// The bits of a tensor's first element.
pub fn bits_of(tensor: &Tensor) -> u64 {
    tensor.bytes().iter().take(tensor.dtype().size() as usize).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn listed(values: &Value, dtype: DType, shape: Shape) -> Result<Tensor> {
    fn leaves(value: &Value) -> Vec<&Value> {
        value.as_array().map_or(vec![value], |items| items.iter().flat_map(leaves).collect())
    }
    match &leaves(values).into_iter().map(|value| scalar(value, dtype)).collect::<Result<Vec<_>>>()?[..] {
        [one] => Ok(one.recast(dtype, shape)),
        all => {
            ensure!(all.len() == shape.elements(), "{} values are given for the shape {shape}", all.len());
            Tensor::new(dtype, shape, all.iter().flat_map(Tensor::bytes).copied().collect())
        }
    }
}

fn scalar(value: &Value, dtype: DType) -> Result<Tensor> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    let text = text.replace("true", "1").replace("false", "0");
    let misfit = || format!("{value} is not a value of {}", dtype_name(dtype));
    if dtype.is_float() {
        let number: f64 = text.parse().ok().with_context(misfit)?;
        return Ok(Tensor::from_fn(dtype, Shape::default(), |_| number));
    }
    let integer: i128 = text.strip_suffix(".0").unwrap_or(&text).parse().ok().with_context(misfit)?;
    let tensor = Tensor::new(dtype, Shape::default(), integer.to_le_bytes()[..dtype.size() as usize].to_vec())?;
    ensure!(tensor.integer(0) == integer, misfit());
    Ok(tensor)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn drawn_values_keep_to_their_type_and_hold_what_is_planted() {
        let draw = |dtype, ends, planted: &[f64]| {
            let spread = Spread { ends, planted: planted.to_vec() };
            let tensor = spread.draw(dtype, Shape(vec![200]), fastrand::Rng::with_seed(1));
            Vec::from_iter((0..tensor.len()).map(|index| tensor.number(index)))
        };
        let bytes = draw(DType::U8, [-2.0, 2.0], &[77.0]);
        assert!(bytes.contains(&77.0) && bytes.iter().filter(|&&value| value > 2.0).count() == 1);
        let halves = draw(DType::F16, [0.0, f64::INFINITY], &[]);
        assert_eq!(
            halves.iter().filter(|value| !(0.0..=65504.0).contains(*value)).collect::<Vec<_>>(),
            [&f64::INFINITY]
        );
        assert!(draw(DType::F32, [f64::NAN; 2], &[]).iter().all(|value| value.is_nan()));
    }

    #[test]
    fn a_scalar_keeps_its_value_or_is_refused() {
        assert_eq!(scalar(&json!(u64::MAX), DType::U64).unwrap().integer(0), i128::from(u64::MAX));
        assert_eq!(scalar(&json!("0.5"), DType::F16).unwrap().number(0), 0.5);
        assert!(scalar(&json!(-1), DType::U32).is_err() && scalar(&json!(1.5), DType::I32).is_err());
    }
}
