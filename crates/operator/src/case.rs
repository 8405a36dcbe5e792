//! What to run an operator on, as the user states it: in a case file, on the command line, or both.

mod align;
mod file;
mod flags;
pub(crate) mod json;
mod resize;

use std::path::PathBuf;

use asctwin_compare::Shape;
use asctwin_model::DType;
use serde_json::Value;

pub use flags::{Range, TensorFlag};
pub use resize::Resizer;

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
    /// The Python script that writes the data files.
    pub data_script: Option<PathBuf>,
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
    /// The values of an input, or the golden values of an output.
    pub data: Data,
    pub origin: String,
}

#[derive(Clone, Debug, Default)]
pub enum Data {
    /// An input is generated; an output has no golden data.
    #[default]
    None,
    File(PathBuf),
    /// The values of a file that was written for another shape or type, repeated to fill this one.
    Repeated {
        file: PathBuf,
        dtype: Option<DType>,
        shape: Option<Shape>,
    },
    Scalar(Value),
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub value: Value,
    pub origin: String,
}

impl Case {
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn has_golden_files(&self) -> bool {
        self.outputs.iter().flat_map(|output| &output.tensors).any(|tensor| matches!(tensor.data, Data::File(_)))
    }

    /// Every file of the user's that the case names.
    pub fn files(&self) -> Vec<PathBuf> {
        let data = self.parameters().flat_map(|parameter| &parameter.tensors).filter_map(|tensor| match &tensor.data {
            Data::File(file) | Data::Repeated { file, .. } => Some(file),
            _ => None,
        });
        let sources = self.bare.iter().flat_map(|bare| &bare.sources);
        data.chain(sources).chain(&self.path).chain(&self.data_script).cloned().collect()
    }
}
