//! Puts a case's tensors in the order, and under the names, of the operator's prototype.

use anyhow::{Result, bail, ensure};
use asctwin_compare::Shape;
use asctwin_opdef::{Port, Prototype};

use super::{Case, Parameter, TensorSpec};

fn names(ports: &[Port]) -> String {
    ports.iter().map(|port| port.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// By name if every name is a declared one, and otherwise by place, as a case file means them.
fn align(stated: &[Parameter], ports: &[Port], side: &str) -> Result<Vec<Parameter>> {
    let count_of = |name: &str| stated.iter().filter(|parameter| parameter.name == name).count();
    let by_name = stated.iter().all(|it| count_of(&it.name) == 1 && ports.iter().any(|port| port.name == it.name));
    if let Some(extra) = stated.get(ports.len()) {
        bail!(
            "{}: there are {} {side}s, but the operator has {}: {}",
            extra.origin,
            stated.len(),
            ports.len(),
            names(ports)
        );
    }
    let settle = |(place, port): (usize, &Port)| {
        let found = if by_name { stated.iter().find(|it| it.name == port.name) } else { stated.get(place) };
        let (name, is_list) = (port.name.clone(), port.is_list());
        let Some(parameter) = found else {
            if let Some(last) = stated.last().filter(|_| !port.is_optional()) {
                bail!("{}: the {side} `{name}` is missing; the operator has {}", last.origin, names(ports));
            }
            let origin = format!("the {side} `{name}`");
            let open = TensorSpec { name: name.clone(), origin: origin.clone(), ..TensorSpec::default() };
            let tensors = if port.is_optional() && side == "input" || !stated.is_empty() { vec![] } else { vec![open] };
            return Ok(Parameter { name, tensors, is_list, position: place, origin });
        };
        let (origin, count) = (&parameter.origin, parameter.tensors.len());
        ensure!(
            count > 0 || is_list || port.is_optional(),
            "{origin}: the {side} `{name}` is required, but has no shape"
        );
        ensure!(count <= 1 || is_list, "{origin}: the {side} `{name}` is one tensor, not a list");
        Ok(Parameter { name, is_list, ..parameter.clone() })
    };
    ports.iter().enumerate().map(settle).collect()
}

impl Case {
    /// An output that the prototype has no room for, and that has an input's name, gives that input's golden data.
    fn fold_updates(&mut self, outputs: &[Port]) {
        while self.outputs.len() > outputs.len() {
            let input_of = |output: &Parameter| {
                let is_it =
                    |input: &Parameter| input.name == output.name && input.tensors.len() == output.tensors.len();
                self.inputs.iter().position(is_it).filter(|_| outputs.iter().all(|port| port.name != output.name))
            };
            let mut updates = self.outputs.iter().enumerate().filter_map(|(place, it)| Some((place, input_of(it)?)));
            let Some((output, input)) = updates.next_back() else { return };
            let after = self.outputs.remove(output).tensors;
            self.inputs[input].tensors.iter_mut().zip(after).for_each(|(tensor, after)| tensor.golden = after.golden);
        }
    }

    pub(crate) fn align(&mut self, prototype: &Prototype) -> Result<()> {
        self.fold_updates(&prototype.outputs);
        self.inputs = align(&self.inputs, &prototype.inputs, "input")?;
        self.outputs = align(&self.outputs, &prototype.outputs, "output")?;
        self.inputs.iter_mut().chain(&mut self.outputs).enumerate().for_each(|(place, it)| it.position = place);
        Ok(())
    }

    /// The inputs that have no shape yet.
    pub fn open_inputs(&self) -> Vec<String> {
        let is_open = |input: &&Parameter| input.tensors.iter().any(|spec| spec.shape.is_none());
        self.inputs.iter().filter(is_open).map(|input| input.name.clone()).collect()
    }

    /// That of the first of the largest inputs.
    pub fn largest_shape(&self) -> Option<Shape> {
        let shapes = self.inputs.iter().flat_map(|input| &input.tensors).filter_map(|spec| spec.shape.as_ref());
        shapes.rev().max_by_key(|shape| shape.elements()).cloned()
    }

    pub fn fill_open_inputs(&mut self, shape: &Shape) {
        for spec in self.inputs.iter_mut().flat_map(|input| &mut input.tensors) {
            spec.shape.get_or_insert_with(|| shape.clone());
        }
    }
}
