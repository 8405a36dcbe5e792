//! The columns of a TTK case that have an entry for each tensor. One entry stands for all.

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Overrides, Rule, Shape, parse_dtype};
use asctwin_opdef::Port;
use asctwin_opdef::codes::{code_of, parse_format};
use serde_json::Value;

use super::{Row, Skip};
use crate::case::{Data, Parameter, TensorSpec};
use crate::data::Spread;

/// TTK's defaults.
const USUAL_RANGE: [f64; 2] = [-2.0, 2.0];
const USUAL_ABSOLUTE_ERROR: f64 = 1e-8;

/// A value that is no array stands for an array of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// Where a tensor stands among those of its side.
#[derive(Clone, Copy)]
struct Place {
    parameter: usize,
    member: usize,
}

/// How many arrays deep a value goes.
fn depth(value: &Value) -> usize {
    value.as_array().map_or(0, |items| 1 + items.iter().map(depth).max().unwrap_or(0))
}

impl Place {
    /// The tensor's entry in a cell. An entry is `rank` arrays deep: 0 for a type, and 1 for a range.
    fn entry(self, cell: &Value, rank: usize) -> &Value {
        [self.parameter, self.member].into_iter().fold(cell, |value, at| match items(value) {
            _ if depth(value) <= rank => value,
            [only] => only,
            several => several.get(at).unwrap_or(&Value::Null),
        })
    }
}

fn tensors_of(parameters: &[Parameter]) -> impl Iterator<Item = Place> + use<> {
    let counts: Vec<_> = parameters.iter().map(|parameter| parameter.tensors.len()).collect();
    counts
        .into_iter()
        .enumerate()
        .flat_map(|(parameter, count)| (0..count).map(move |member| Place { parameter, member }))
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).with_context(|| format!("{value} is not a number"))
}

fn shape(value: &Value) -> Result<Shape> {
    let dims: Option<_> = items(value).iter().map(|dim| Some(dim.as_u64()? as usize)).collect();
    dims.map(Shape).with_context(|| format!("{value} is not a shape"))
}

fn dtype(value: &Value) -> Result<DType> {
    let name = value.as_str().context("its dtype is missing")?;
    let is_the_frameworks = code_of(&format!("DT_{name}")).is_some() || ["c32", "c64", "c128"].contains(&name);
    parse_dtype(name).map_err(|unknown| match is_the_frameworks {
        true => Skip(format!("the twin lacks the type {name}")).into(),
        false => unknown,
    })
}

fn format(value: &Value) -> Result<Option<u32>> {
    let parse = |it: &Value| it.as_str().and_then(parse_format).with_context(|| format!("{it} is not a format"));
    items(value).first().map(parse).transpose()
}

/// The two ends, and then values that have to occur.
fn spread(range: &Value) -> Result<Spread> {
    let (ends, planted) = match items(range) {
        [] => (USUAL_RANGE, &[][..]),
        [low, high, planted @ ..] => {
            let end = |end: &Value, usual| if end.is_null() { Ok(usual) } else { number(end) };
            ([end(low, USUAL_RANGE[0])?, end(high, USUAL_RANGE[1])?], planted)
        }
        [_] => bail!("{range} is not a range"),
    };
    Ok(Spread { ends, planted: planted.iter().map(number).collect::<Result<_>>()? })
}

impl Row {
    /// `side` is `input` or `output`.
    fn parameters(&self, side: &str, ports: &[Port]) -> Result<Vec<Parameter>> {
        let cell = |column: &str| self.value(&format!("{side}_{column}"));
        let (dtypes, formats) = (cell("dtypes")?, cell("formats")?);
        let (original_shapes, original_formats) = (cell("ori_shapes")?, cell("ori_formats")?);
        let shapes = match cell("shapes")? {
            // The name of a rule that gives them. InferShape does as well.
            rule @ Value::String(_) if side == "output" => vec![rule; ports.len()],
            Value::Array(dims) if dims.first().is_some_and(Value::is_number) => vec![dims.into()],
            shapes => items(&shapes).to_vec(),
        };
        ensure!(shapes.len() <= ports.len(), "it has {} {side}s, and the operator has {}", shapes.len(), ports.len());
        ensure!(!shapes.is_empty() || ports.iter().all(Port::is_optional), "`{side}_shapes` is empty");

        let parameter = |(parameter, (shapes, port)): (usize, (&Value, &Port))| {
            let tensor = |(member, dims): (usize, &Value)| {
                let place = Place { parameter, member };
                let own = (!dims.is_string()).then(|| shape(dims)).transpose()?;
                let original = Some(place.entry(&original_shapes, 1)).filter(|it| it.is_array()).map(shape);
                let original_format = format(place.entry(&original_formats, 0))?;
                Ok(TensorSpec {
                    name: port.name.clone(),
                    dtype: Some(dtype(place.entry(&dtypes, 0))?),
                    format: format(place.entry(&formats, 0))?.or(original_format.filter(|_| side == "output")),
                    original_format,
                    original_shape: original.transpose()?.filter(|it| Some(it) != own.as_ref() && !it.is_empty()),
                    shape: own,
                    origin: self.origin(),
                    ..TensorSpec::default()
                })
            };
            let members =
                if depth(shapes) > 1 || shapes.is_null() { items(shapes) } else { std::slice::from_ref(shapes) };
            let tensors = members.iter().enumerate().map(tensor).collect::<Result<_>>();
            let tensors = tensors.with_context(|| format!("the {side} `{}`", port.name))?;
            Ok(Parameter { name: port.name.clone(), tensors, origin: self.origin(), ..Parameter::default() })
        };
        shapes.iter().zip(ports).enumerate().map(parameter).collect()
    }

    /// The file that a cell names for a tensor, beside the table.
    fn file_of(&self, place: Place, cell: &Value) -> Option<Data> {
        let name = items(items(cell).get(place.parameter)?).get(place.member)?.as_str()?;
        Some(Data::File(self.file.parent()?.join(name)))
    }

    pub(super) fn inputs(&self, ports: &[Port]) -> Result<Vec<Parameter>> {
        let mut inputs = self.parameters("input", ports)?;
        let (ranges, files) = (self.value("input_data_ranges")?, self.value("manual_input_binaries")?);
        for place in tensors_of(&inputs) {
            let drawn = Data::Drawn(spread(place.entry(&ranges, 1)).context("`input_data_ranges`")?);
            inputs[place.parameter].tensors[place.member].data = self.file_of(place, &files).unwrap_or(drawn);
        }
        Ok(inputs)
    }

    pub(super) fn outputs(&self, ports: &[Port]) -> Result<Vec<Parameter>> {
        if ports.is_empty() {
            // A case gives the inputs that such an operator changes as its outputs.
            return Ok(Vec::new());
        }
        let (mut outputs, files) = (self.parameters("output", ports)?, self.value("manual_golden_binaries")?);
        for place in tensors_of(&outputs) {
            outputs[place.parameter].tensors[place.member].golden = self.file_of(place, &files).unwrap_or_default();
        }
        Ok(outputs)
    }

    /// Each pair is the relative error that is allowed, and the share of the elements that may have more.
    pub(super) fn limits(&self, outputs: &[Parameter]) -> Result<Vec<Option<Overrides>>> {
        let (pairs, absolute) = (self.value("precision_tolerances")?, self.value("absolute_precision")?);
        let limit = |place: Place| {
            let absolute = items(place.entry(&absolute, 0)).first().map_or(Ok(USUAL_ABSOLUTE_ERROR), number);
            let absolute = Some(absolute.context("`absolute_precision`")?);
            let (relative, share) = match items(place.entry(&pairs, 1)) {
                [] | [Value::Null, Value::Null] => return Ok(None),
                [relative, share] => (Some(number(relative)?), Some(number(share)?)),
                _ => bail!("`precision_tolerances` has a pair of numbers for each output"),
            };
            Ok(Some(Overrides { rule: Rule::Vendor, relative, absolute, share, ..Overrides::default() }))
        };
        tensors_of(outputs).map(limit).collect()
    }

    /// The column has a number for each output tensor, which counts the input tensors.
    pub(super) fn overwrites(&self, inputs: &[Parameter], outputs: &[Parameter]) -> Result<Vec<(usize, String)>> {
        let owners = |side: &[Parameter]| -> Vec<usize> {
            side.iter()
                .enumerate()
                .flat_map(|(place, it)| std::iter::repeat_n(place, it.tensors.len().max(1)))
                .collect()
        };
        let (indexes, input_of) = (self.value("output_inplace_indexes")?, owners(inputs));
        let mut overwrites = Vec::new();
        for (output, index) in owners(outputs).into_iter().zip(items(&indexes)).filter(|(_, index)| !index.is_null()) {
            let input = index.as_u64().and_then(|index| input_of.get(index as usize));
            let input = input.with_context(|| format!("`output_inplace_indexes`: there is no input {index}"))?;
            if inputs.iter().all(|input| input.name != outputs[output].name) {
                overwrites.push((output, inputs[*input].name.clone()));
            }
        }
        Ok(overwrites)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_entry_stands_for_all_tensors_or_for_a_whole_list() {
        let entry = |cell: Value, parameter, member, rank| Place { parameter, member }.entry(&cell, rank).clone();
        assert_eq!(entry(json!(["half"]), 2, 0, 0), "half");
        assert_eq!(entry(json!([["half"], "float"]), 0, 5, 0), "half");
        assert_eq!(entry(json!([["half", "int8"], "float"]), 0, 1, 0), "int8");
        assert_eq!(entry(json!([["half"], "float"]), 1, 3, 0), "float");
        assert_eq!(entry(json!([[[-2, 3]]]), 1, 0, 1), json!([-2, 3]));
        assert_eq!(entry(json!([0.1, 0.2]), 1, 0, 1), json!([0.1, 0.2]));
        assert_eq!(entry(json!([[0, 1], [2, 3]]), 2, 0, 1), Value::Null);
    }
}
