//! What to run an operator on, as the user states it: in a case file, on the command line, or both.

mod align;
mod file;
mod flags;
pub(crate) mod json;
mod resize;
mod script;

use std::path::PathBuf;
use std::sync::Arc;

use asctwin_arch::DType;
use asctwin_compare::Shape;
use serde_json::Value;
use tempfile::TempDir;

pub use flags::{Range, TensorFlag};
pub use resize::Resizer;
use script::DataScript;

use crate::data::Spread;

#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The case file, if there is one.
    pub path: Option<PathBuf>,
    pub op_type: Option<String>,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub attributes: Vec<Setting>,
    /// Whether the operator is asked for results that are the same on every run.
    pub deterministic: bool,
    data_script: Option<DataScript>,
    /// Holds this run's copies of what the script wrote.
    copies: Option<Arc<TempDir>>,
    pub bare: Option<BareKernel>,
    /// What was unclear or left unread.
    pub warnings: Vec<String>,
}

/// A kernel with no host code.
#[derive(Clone, Debug)]
pub struct BareKernel {
    pub name: String,
    pub sources: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
}

/// One argument of the kernel. An absent one has no tensors, and only a list has several.
#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub tensors: Vec<TensorSpec>,
    pub is_list: bool,
    /// Its place among the arguments of a bare kernel.
    pub position: usize,
    /// Where the user stated it, for messages.
    pub origin: String,
}

/// What is left open comes from the prototype and from shape inference.
#[derive(Clone, Debug, Default)]
pub struct TensorSpec {
    pub name: String,
    pub dtype: Option<DType>,
    pub format: Option<u32>,
    pub shape: Option<Shape>,
    /// What the framework would have converted it from, where that differs.
    pub original_format: Option<u32>,
    pub original_shape: Option<Shape>,
    /// Whether host code gets its values, whatever the prototype says.
    pub is_read_by_host: bool,
    /// The values of an input.
    pub data: Data,
    /// The values that an output, or an input that is changed in place, should end with.
    pub golden: Data,
    pub origin: String,
}

#[derive(Clone, Debug, Default)]
pub enum Data {
    /// Values are generated, and golden data there is none.
    #[default]
    None,
    File(PathBuf),
    /// A file that the data script is yet to write.
    Scripted(PathBuf),
    /// The name of a file in a case that asks for random inputs, which contradicts it.
    Unmade(String),
    /// The values of a file that was written for another shape or type, repeated to fill this one.
    Repeated {
        file: PathBuf,
        dtype: Option<DType>,
        shape: Option<Shape>,
    },
    Scalar(Value),
    /// Every element, in arrays of any depth; or one for all.
    Values(Value),
    /// Generated, as the case itself asks.
    Drawn(Spread),
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: Value,
    pub origin: String,
}

impl Case {
    pub(crate) fn of_operator(op_type: &str) -> Self {
        Self { op_type: Some(op_type.to_owned()), ..Self::default() }
    }

    pub(crate) fn of_tensors(inputs: Vec<Parameter>, outputs: Vec<Parameter>) -> Self {
        Self { inputs, outputs, ..Self::default() }
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    fn tensors_mut(&mut self) -> impl Iterator<Item = &mut TensorSpec> {
        self.inputs.iter_mut().chain(&mut self.outputs).flat_map(|parameter| &mut parameter.tensors)
    }

    /// The values and the golden data of each tensor, and where it is stated.
    fn data(&self) -> impl Iterator<Item = (&Data, &str)> {
        let tensors = self.parameters().flat_map(|parameter| &parameter.tensors);
        tensors.flat_map(|it| [(&it.data, it.origin.as_str()), (&it.golden, it.origin.as_str())])
    }

    fn data_mut(&mut self) -> impl Iterator<Item = (&mut Data, &str)> {
        self.tensors_mut().flat_map(|it| [(&mut it.data, it.origin.as_str()), (&mut it.golden, it.origin.as_str())])
    }

    /// How many tensors have golden data.
    pub fn golden_files(&self) -> usize {
        self.parameters().flat_map(|it| &it.tensors).filter(|tensor| !matches!(tensor.golden, Data::None)).count()
    }

    pub fn drop_golden_files(&mut self) {
        self.tensors_mut().for_each(|tensor| tensor.golden = Data::None);
    }

    /// The inputs of which some values are generated.
    pub fn generated_inputs(&self) -> impl Iterator<Item = &str> {
        let is_generated = |input: &&Parameter| input.tensors.iter().any(|tensor| matches!(tensor.data, Data::None));
        self.inputs.iter().filter(is_generated).map(|input| input.name.as_str())
    }

    /// Every file of the user's that the case names.
    pub fn files(&self) -> Vec<PathBuf> {
        let data = self.data().filter_map(|(data, _)| match data {
            Data::File(file) | Data::Scripted(file) | Data::Repeated { file, .. } => Some(file),
            _ => None,
        });
        let sources = self.bare.iter().flat_map(|bare| &bare.sources);
        data.chain(sources).chain(&self.path).chain(self.data_script.iter().map(|it| &it.path)).cloned().collect()
    }
}
