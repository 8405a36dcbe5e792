//! What a launch should leave in its outputs and in the inputs that it changes, and how that compares with what it left.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use asctwin_compare::{Comparison, InputSizes, Overrides, Shape, Tensor, counted, read_any};
use asctwin_model::Code;
use asctwin_settings::job::{self, computed_shape};
use serde_json::Value;

use super::Launch;
use crate::call::Operand;
use crate::case::Data;
use crate::obstacle::Obstacle;
use crate::reference::{Computed, Reference};

#[derive(Default)]
pub struct Expected {
    /// The golden data of each of `Call::results`.
    files: Vec<Option<Tensor>>,
    computed: Computed,
}

/// An output or an input as the kernel left it, and how it compares if there is anything to compare it with.
pub struct Checked {
    pub name: String,
    /// In the work folder.
    pub file: PathBuf,
    pub actual: Tensor,
    pub golden: Option<(Tensor, Comparison)>,
    pub is_input: bool,
    /// Whether the host filled it, so that the kernel need not write all of it.
    pub starts_filled: bool,
    /// Which of the program's copies from the device it is. An input that stays as it was is not copied.
    pub copy: Option<usize>,
}

fn read_raw(path: &Path, tensor: &Operand, shape: Shape) -> Result<Tensor> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Tensor::new(tensor.dtype, shape, bytes).with_context(|| format!("the kernel's output `{}`", tensor.name))
}

fn check_shape(result: &Tensor, tensor: &Operand) -> Result<()> {
    match (result.shape(), tensor.doubt()) {
        (shape, _) if shape.holds_same_layout(&tensor.shape) => Ok(()),
        (shape, Some(doubt)) => bail!("the reference gives the shape {shape}, but {doubt}"),
        (shape, None) => {
            bail!(Obstacle::BrokenReference(format!("it gives the shape {shape} for {}", tensor.describe())))
        }
    }
}

impl Launch {
    /// `base`, for this launch's inputs.
    pub fn overrides(&self, base: Overrides) -> Overrides {
        Overrides { inputs: InputSizes::of(self.inputs.iter().flatten()), ..base }
    }

    pub fn expected(&self, reference: Option<&Reference>) -> Result<Expected> {
        let read = |(is_open, tensor): (bool, &Operand)| match &tensor.golden {
            Data::File(file) => {
                let shape = Some(&tensor.shape).filter(|_| !is_open);
                let golden = read_any(file, Some(tensor.dtype), shape).with_context(|| tensor.origin.clone());
                golden.map(Some).map_err(|error| match tensor.doubt().filter(|_| file.is_file()) {
                    Some(doubt) => anyhow!("{error:#}\nnote: {doubt}"),
                    None => error,
                })
            }
            _ => Ok(None),
        };
        let files = self.call.results().map(read).collect::<Result<_>>()?;
        let computed = reference.map(|it| it.compute(&self.call, &self.inputs)).transpose()?.unwrap_or_default();
        for ((is_open, tensor), result) in self.call.results().zip(&computed.results) {
            result.iter().filter(|_| !is_open).try_for_each(|result| check_shape(result, tensor))?;
        }
        Ok(Expected { files, computed })
    }

    /// Lines for the outputs whose shape is a guess that nothing bears out, if a wrong one would explain a finding.
    pub fn doubts(&self, report: &Value, outputs: &[Checked]) -> String {
        let codes = [Code::ReadUninitialized, Code::WriteOutOfBounds].map(Code::name);
        let mut findings = report["findings"].as_array().into_iter().flatten();
        let is_explained = findings.any(|finding| codes.iter().any(|code| finding["code"] == *code));
        let unconfirmed =
            self.call.output_tensors().zip(outputs).filter(|(_, output)| is_explained && output.golden.is_none());
        unconfirmed.filter_map(|(tensor, _)| Some(format!("note: {}\n", tensor.doubt()?))).collect()
    }

    /// Whether the program got as far as saving its outputs.
    pub fn has_outputs(&self) -> bool {
        self.job.outputs.iter().chain(&self.job.updates).all(|output| output.path.exists())
    }

    fn unjudged(&self, output: &job::Output, tensor: &Operand, actual: Tensor, copy: Option<usize>) -> Checked {
        Checked {
            name: tensor.name.clone(),
            file: Path::new(crate::workdir::OUTPUTS).join(output.path.file_name().unwrap_or_default()),
            actual,
            golden: None,
            is_input: self.job.updates.iter().any(|update| update.path == output.path),
            starts_filled: self.job.buffers[output.buffer].contents.is_some(),
            copy,
        }
    }

    /// One for each of `Call::results`.
    fn read_back(&self) -> Result<Vec<Checked>> {
        let slots = self.job.outputs.get(self.call.output_tensors().count());
        let slots = slots.map(|slots| fs::read(&slots.path)).transpose()?.unwrap_or_default();
        let mut results = Vec::new();
        for (tensor, output) in self.call.output_tensors().zip(&self.job.outputs) {
            let shape = match output.shape_slot {
                Some((_, slot)) => Shape(computed_shape(&slots, slot).context("the kernel wrote no valid shape")?),
                None => tensor.shape.clone(),
            };
            results.push(self.unjudged(output, tensor, read_raw(&output.path, tensor, shape)?, Some(results.len())));
        }
        let mut copies = self.job.outputs.len()..;
        let inputs = self.call.changeable_inputs().flat_map(|(place, it)| it.tensors.iter().zip(&self.inputs[place]));
        for ((tensor, before), update) in inputs.zip(&self.job.updates) {
            results.push(match update.path.metadata()?.len() {
                0 => self.unjudged(update, tensor, before.clone(), None),
                _ => {
                    self.unjudged(update, tensor, read_raw(&update.path, tensor, tensor.shape.clone())?, copies.next())
                }
            });
        }
        Ok(results)
    }

    /// Results that name no input are for those that the kernel changed, and then for the first of the others.
    fn place_surplus(&self, mut computed: Computed, results: &[Checked]) -> Result<Vec<Option<Tensor>>> {
        let (outputs, count) = (self.call.output_tensors().count(), computed.surplus.len());
        let mut places: Vec<_> = (outputs..results.len()).collect();
        let is_meant = count == 0 || outputs == 0 || places.iter().any(|&place| results[place].copy.is_some());
        let problem = format!("it returns {} arrays, for {}", outputs + count, counted(outputs, "output"));
        ensure!(is_meant || count == places.len(), Obstacle::BrokenReference(problem));
        places.sort_by_key(|&place| results[place].copy.is_none());
        places.truncate(count);
        places.sort_unstable();
        let tensors: Vec<_> = self.call.results().collect();
        for (place, result) in places.into_iter().zip(computed.surplus) {
            result.iter().try_for_each(|result| check_shape(result, tensors[place].1))?;
            computed.results[place] = result;
        }
        Ok(computed.results)
    }

    /// The outputs, and then the inputs that the kernel changed or that have something to be compared with.
    pub fn check(&self, expected: Expected, base: Overrides) -> Result<Vec<Checked>> {
        let (mut results, overrides) = (self.read_back()?, LazyCell::new(|| self.overrides(base)));
        let mut computed = self.place_surplus(expected.computed, &results)?.into_iter();
        for (result, file) in results.iter_mut().zip(expected.files) {
            // With both, the one that it differs from is shown.
            for golden in computed.next().flatten().into_iter().chain(file) {
                let comparison = Comparison::new(&result.actual, &golden, *overrides, None);
                let comparison = comparison.with_context(|| format!("the output `{}`", result.name))?;
                if !result.differs() {
                    result.golden = Some((golden, comparison));
                }
            }
        }
        results.retain(|result| result.copy.is_some() || result.golden.is_some());
        Ok(results)
    }
}

impl Checked {
    pub fn comparison(&self) -> Option<&Comparison> {
        self.golden.as_ref().map(|(_, comparison)| comparison)
    }

    /// Whether it is an output that still holds the bytes of fresh memory.
    pub fn is_unwritten(&self) -> bool {
        !self.is_input && !self.actual.is_empty() && self.actual.bytes().iter().all(|&byte| byte == 0xff)
    }

    pub fn differs(&self) -> bool {
        self.comparison().is_some_and(|comparison| !comparison.passed)
    }
}
