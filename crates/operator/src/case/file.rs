//! Reads the case files of the vendor's `ascendebug`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use asctwin_compare::{Shape, parse_dtype};
use serde_json::Value;

use super::json::{Document, Node};
use super::{BareKernel, Case, Data, Parameter, Setting, TensorSpec};
use crate::codes::parse_format;
use crate::workdir::WorkDir;

const CASE_KEYS: &[&str] =
    &["op_type", "gen_data", "data_script", "inputs", "outputs", "attrs", "params", "kernel_info", "deterministic"];
const TENSOR_KEYS: &[&str] = &[
    "name",
    "dtype",
    "format",
    "shape",
    "param_type",
    "ignore",
    "data_file",
    "data_value",
    "value_depend",
    "ori_format",
    "ori_shape",
];

struct Reader<'a> {
    /// The folder of the case file.
    beside: &'a Path,
    /// Where a data script writes.
    data_dir: &'a Path,
    source: DataSource,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum DataSource {
    Files,
    Script,
    Random,
}

impl Case {
    /// A relative path is looked for beside the case file, then in the current folder, then among the work folder's data.
    pub fn read(path: &Path, work_dir: Option<&Path>) -> Result<Self> {
        let document = Document::read(path)?;
        let root = document.root();
        let warnings = root.unknown_keys(CASE_KEYS)?;
        let op_type = root.get("op_type").required_text()?;
        let data_dir = &work_dir.map_or_else(|| WorkDir::usual(op_type), Path::to_owned).join("data");
        let script = root.get("data_script");
        let source = match (root.get("gen_data").flag()?, script.text()?) {
            (false, _) => DataSource::Files,
            (true, Some(_)) => DataSource::Script,
            (true, None) => DataSource::Random,
        };
        let mut reader = Reader { beside: path.parent().unwrap_or(Path::new("")), data_dir, source, warnings };

        let mut case = Self {
            path: Some(path.to_owned()),
            op_type: Some(op_type.to_owned()),
            data_script: (source == DataSource::Script).then(|| reader.existing(&script)).transpose()?,
            attributes: root.get("attrs").items()?.iter().map(attribute).collect::<Result<_>>()?,
            deterministic: root.get("deterministic").flag()?,
            bare: reader.bare_kernel(&root.get("kernel_info"))?,
            ..Self::default()
        };
        let mut position = 0;
        for key in ["inputs", "outputs", "params"] {
            for node in root.get(key).items()? {
                let parameter = Parameter { position, ..reader.parameter(&node)? };
                let is_output = if key == "params" { is_output(&node)? } else { key == "outputs" };
                if is_output { &mut case.outputs } else { &mut case.inputs }.push(parameter);
                position += 1;
            }
        }
        if position == 0 {
            return Err(root.get("inputs").expected("a list of tensors"));
        }
        Ok(Self { warnings: reader.warnings, ..case })
    }
}

fn attribute(node: &Node) -> Result<Setting> {
    let value = node.get("value");
    if value.value.is_null() {
        return Err(value.expected("the attribute's value"));
    }
    Ok(Setting {
        name: node.get("name").required_text()?.to_owned(),
        value: value.value.clone(),
        origin: value.origin(),
    })
}

fn is_output(node: &Node) -> Result<bool> {
    let first = if node.value.is_array() { node.items()?.into_iter().next() } else { None };
    let kind = first.as_ref().unwrap_or(node).get("param_type");
    match kind.text()?.map(str::to_lowercase).as_deref() {
        Some("input") => Ok(false),
        Some("output") => Ok(true),
        _ => Err(kind.expected("\"input\" or \"output\"")),
    }
}

fn shape(node: &Node) -> Result<Shape> {
    let dim = |dim: &Node| {
        let whole = dim.value.as_f64().or_else(|| dim.value.as_str()?.trim().parse().ok());
        let whole = whole.filter(|size| size.fract() == 0.0 && *size >= 0.0);
        whole.map(|size| size as usize).ok_or_else(|| dim.expected("a whole number, 0 or more"))
    };
    match node.value {
        Value::String(text) => text.parse().map_err(|problem| node.error(problem)),
        _ => node.items()?.iter().map(dim).collect::<Result<_>>().map(Shape),
    }
}

impl Reader<'_> {
    fn parameter(&mut self, node: &Node) -> Result<Parameter> {
        let is_list = node.value.is_array();
        let members = if is_list { node.items()? } else { vec![node.clone()] };
        let tensors = members.iter().filter_map(|member| self.tensor(member).transpose()).collect::<Result<_>>()?;
        let name = members.first().map(|first| first.get("name").required_text()).transpose()?.unwrap_or_default();
        Ok(Parameter { name: name.to_owned(), tensors, is_list, position: 0, origin: node.origin() })
    }

    /// `None` for an optional tensor that is absent.
    fn tensor(&mut self, node: &Node) -> Result<Option<TensorSpec>> {
        self.warnings.extend(node.unknown_keys(TENSOR_KEYS)?);
        let [dtype, format, dims, file, scalar] =
            ["dtype", "format", "shape", "data_file", "data_value"].map(|key| node.get(key));
        let is_scalar = !scalar.value.is_null();
        let is_optional = node.get("param_type").text()?.is_some_and(|kind| kind.eq_ignore_ascii_case("optional"));
        if node.value.get("shape").is_some_and(Value::is_null) && !is_scalar {
            return Ok(None);
        }
        if is_optional && node.get("ignore").flag()? {
            if file.text()?.is_some() {
                self.warnings.push(format!(
                    "{}: the tensor is left out, though it has a data file",
                    node.get("ignore").origin()
                ));
            }
            return Ok(None);
        }
        if dims.value.is_null() && !is_scalar {
            return Err(dims.expected("a list of sizes, or null for an absent tensor"));
        }
        let data = match (file.text()?, self.source) {
            _ if is_scalar => Data::Scalar(scalar.value.clone()),
            (None, _) | (_, DataSource::Random) => Data::None,
            (Some(name), DataSource::Script) => Data::File(self.data_dir.join(name)),
            (Some(_), DataSource::Files) => Data::File(self.existing(&file)?),
        };
        let read_format = |name| parse_format(name).ok_or_else(|| format.expected("a format such as ND or NZ"));
        Ok(Some(TensorSpec {
            name: node.get("name").required_text()?.to_owned(),
            dtype: Some(parse_dtype(dtype.required_text()?).map_err(|problem| dtype.error(problem))?),
            format: format.text()?.map(read_format).transpose()?,
            shape: Some(shape(&dims)?),
            data,
            origin: if matches!(file.value, Value::Null) { node.origin() } else { file.origin() },
        }))
    }

    fn bare_kernel(&self, node: &Node) -> Result<Option<BareKernel>> {
        if node.value.is_null() {
            return Ok(None);
        }
        let paths = |key| match node.get(key) {
            one if one.value.is_string() => Ok(vec![self.existing(&one)?]),
            list => list.items()?.iter().map(|item| self.existing(item)).collect::<Result<Vec<_>>>(),
        };
        let sources = paths("kernel_source")?;
        if sources.is_empty() {
            return Err(node.get("kernel_source").expected("a list of source files"));
        }
        let name = node.get("kernel_name").required_text()?.to_owned();
        Ok(Some(BareKernel { name, sources, include_dirs: paths("kernel_includes")? }))
    }

    fn existing(&self, node: &Node) -> Result<PathBuf> {
        let name = node.required_text()?;
        let mut places = vec![self.beside.join(name), name.into(), self.data_dir.join(name)];
        places.dedup();
        places.iter().find(|place| place.exists()).cloned().ok_or_else(|| {
            let tried: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
            node.error(format!("there is no file {}", tried.join(", nor ")))
        })
    }
}
