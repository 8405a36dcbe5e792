//! Gives a case another shape or type. One input leads, and the other tensors keep their relation to it.

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::DType;
use asctwin_compare::Shape;

use super::{Case, Data, TensorSpec};

pub const OTHER_ORIGINAL: &str = "the case gives an `ori_shape`, which holds for its own shape alone";

pub struct Resizer {
    base: Case,
    /// The leader's place among the inputs.
    leader: usize,
    shape: Shape,
    /// Whether the operator works out its outputs' shapes.
    infers_outputs: bool,
}

/// What one dimension of another tensor follows.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    Axis(usize),
    AllElements,
    Fixed(usize),
}

fn shapes<'a>(parameters: impl Iterator<Item = &'a super::Parameter>) -> impl Iterator<Item = (&'a str, &'a Shape)> {
    let tensors = parameters.flat_map(|parameter| &parameter.tensors);
    tensors.filter_map(|tensor| Some((tensor.name.as_str(), tensor.shape.as_ref()?)))
}

impl Resizer {
    /// Without a name, the first of the largest inputs leads.
    pub(crate) fn new(base: Case, leader: Option<&str>, infers_outputs: bool) -> Result<Self> {
        let first_shape = |at: usize| base.inputs[at].tensors.first().and_then(|tensor| tensor.shape.clone());
        let candidates = (0..base.inputs.len()).filter(|&at| leader.is_none_or(|name| base.inputs[at].name == name));
        let largest =
            candidates.filter_map(|at| Some((at, first_shape(at)?))).rev().max_by_key(|(_, shape)| shape.elements());
        let (leader, shape) =
            largest.with_context(|| format!("the case has no input {}", leader.unwrap_or("to resize")))?;
        let resizer = Self { base, leader, shape, infers_outputs };

        let input_dims: Vec<_> = shapes(resizer.base.inputs.iter()).flat_map(|(_, shape)| shape.iter()).collect();
        for (name, shape) in shapes(resizer.base.outputs.iter()).filter(|_| !infers_outputs) {
            let is_explained = |tie: &Tie| !matches!(tie, Tie::Fixed(size) if *size > 1 && !input_dims.contains(&size));
            if !resizer.ties(shape).iter().all(is_explained) {
                bail!(
                    "the shape {shape} of `{name}` follows neither from the inputs' sizes nor from the operator's InferShape"
                );
            }
        }
        Ok(resizer)
    }

    pub fn leader(&self) -> usize {
        self.leader
    }

    pub fn leader_name(&self) -> &str {
        &self.base.inputs[self.leader].name
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Dimensions of equal size are tied: those in the same place from the end if they can be, as in broadcasting.
    fn ties(&self, shape: &Shape) -> Vec<Tie> {
        let tie = |(axis, &size): (usize, &usize)| {
            let aligned = (self.shape.len() + axis).checked_sub(shape.len()).filter(|&at| self.shape[at] == size);
            match aligned.or_else(|| self.shape.iter().position(|&dim| dim == size)) {
                _ if size == 1 => Tie::Fixed(1),
                Some(axis) => Tie::Axis(axis),
                None if size == self.shape.elements() => Tie::AllElements,
                None => Tie::Fixed(size),
            }
        };
        shape.iter().enumerate().map(tie).collect()
    }

    fn stated_shapes(&self) -> impl Iterator<Item = (&str, &Shape)> {
        let outputs = self.base.outputs.iter().filter(|_| !self.infers_outputs);
        shapes(self.base.inputs.iter().chain(outputs))
    }

    /// Whether no tensor is tied to a single axis, so that the number of axes can change.
    pub fn allows_other_ranks(&self) -> bool {
        let has_axis = |shape| self.ties(shape).iter().any(|tie| matches!(tie, Tie::Axis(_)));
        self.stated_shapes().all(|(_, shape)| *shape == self.shape || !has_axis(shape))
    }

    fn follow(&self, old: &Shape, leader: &Shape) -> Shape {
        let size = |tie| match tie {
            Tie::Axis(axis) => leader[axis],
            Tie::AllElements => leader.elements(),
            Tie::Fixed(size) => size,
        };
        if *old == self.shape { leader.clone() } else { Shape(self.ties(old).into_iter().map(size).collect()) }
    }

    /// Inputs from files keep their values, repeated. Golden files hold for the case's own shape and types alone.
    /// One dtype is the leader's, and the prototype gives the others; several are those of the parameters in order.
    pub fn resized(&self, shape: Option<&Shape>, dtypes: &[DType]) -> Result<Case> {
        let shape = shape.unwrap_or(&self.shape);
        let count = self.base.parameters().count();
        ensure!(dtypes.len() <= count, "--dtype names {} types, for {count} inputs and outputs", dtypes.len());
        let wanted = |place: usize| match dtypes {
            [one] => (place == self.leader).then_some(*one),
            several => several.get(place).copied(),
        };
        let differs = |(place, parameter): (usize, &super::Parameter)| {
            parameter.tensors.iter().any(|spec| spec.dtype.zip(wanted(place)).is_some_and(|(old, new)| old != new))
        };
        let retypes = self.base.parameters().enumerate().any(differs);
        let is_changed = retypes || *shape != self.shape;
        let (name, rank) = (self.leader_name(), self.shape.len());
        ensure!(
            shape.len() == rank || self.allows_other_ranks(),
            "other tensors are tied to the axes of `{name}`, so it has to keep its {rank} axes"
        );

        let mut case = self.base.clone();
        let leader_dtype = case.inputs[self.leader].tensors[0].dtype;
        let inputs = case.inputs.len();
        for (place, parameter) in case.inputs.iter_mut().chain(&mut case.outputs).enumerate() {
            for TensorSpec { dtype, shape: own, original_shape, data, golden, origin, .. } in &mut parameter.tensors {
                ensure!(original_shape.is_none() || *shape == self.shape, "{origin}: {OTHER_ORIGINAL}");
                if is_changed {
                    *golden = Data::None;
                    if let Data::File(file) = data {
                        *data = Data::Repeated { file: file.clone(), dtype: *dtype, shape: own.clone() };
                    }
                }
                own.take_if(|_| is_changed && place >= inputs && self.infers_outputs);
                *own = own.as_ref().map(|old| self.follow(old, shape));
                // A bare kernel has no prototype, so its tensors of the leader's type change with it.
                let as_leader = wanted(self.leader).filter(|_| *dtype == leader_dtype).or(*dtype);
                *dtype = wanted(place).or(if case.bare.is_some() { as_leader } else { dtype.filter(|_| !retypes) });
            }
        }
        Ok(case)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resizer(inputs: &[&str], outputs: &[&str]) -> Result<Resizer> {
        let flags = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<_>>();
        let bare = crate::BareKernel { name: "kernel".into(), sources: Vec::new(), include_dirs: Vec::new() };
        let mut case = Case { bare: Some(bare), ..Case::default() };
        case.apply_tensor_flags(&flags(inputs), &flags(outputs))?;
        Resizer::new(case, None, false)
    }

    #[test]
    fn dimensions_of_equal_size_move_together() {
        let resizer =
            resizer(&["gamma=64", "x=8,64", "b=64,3", "scale=1"], &["y=8,64", "mean=8,1", "flat=512"]).unwrap();
        let case = resizer.resized(Some(&Shape(vec![5, 7])), &[]).unwrap();
        let shapes: Vec<_> = shapes(case.parameters()).map(|(_, shape)| shape.to_string()).collect();
        assert_eq!(shapes, ["[7]", "[5, 7]", "[7, 3]", "[1]", "[5, 7]", "[5, 1]", "[35]"]);
        assert!(resizer.resized(Some(&Shape(vec![35])), &[]).is_err());
    }

    #[test]
    fn an_output_whose_size_has_no_source_is_not_guessed() {
        assert!(resizer(&["x=8,64"], &["y=8,32"]).err().unwrap().to_string().contains("[8, 32] of `y`"));
    }
}
