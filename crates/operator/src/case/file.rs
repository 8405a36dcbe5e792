//! Reads the case files of the vendor's `ascendebug`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use asctwin_compare::{Shape, parse_dtype};
use asctwin_opdef::codes::parse_format;
use serde_json::Value;

use super::json::{Document, Node};
use super::{BareKernel, Case, Data, DataScript, Parameter, Setting, TensorSpec};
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
    /// `op_type` takes the place of the file's.
    pub fn read(path: &Path, op_type: Option<&str>, work_dir: Option<&Path>) -> Result<Self> {
        let document = Document::read(path)?;
        let root = document.root();
        let mut warnings = root.unknown_keys(CASE_KEYS)?;
        let op_type = op_type.map_or_else(|| root.get("op_type").required_text(), Ok)?;
        let data_dir = &work_dir.map_or_else(|| WorkDir::usual(op_type), Path::to_owned).join("data");
        let (generates, script) = (root.get("gen_data"), root.get("data_script"));
        let source = match (generates.flag()?, script.text()?) {
            (true, None) => DataSource::Random,
            (false, None) => DataSource::Files,
            (false, Some(_)) if !generates.value.is_null() => {
                warnings.push(format!("{}: the script is not run, because `gen_data` is false", script.origin()));
                DataSource::Files
            }
            (_, Some(_)) => DataSource::Script,
        };
        let mut reader = Reader { beside: path.parent().unwrap_or(Path::new("")), data_dir, source, warnings };

        let script = (source == DataSource::Script).then(|| reader.existing(&script)).transpose()?;
        let mut case = Self {
            path: Some(path.to_owned()),
            op_type: Some(op_type.to_owned()),
            data_script: script.map(|it| DataScript { path: it, case_file: path.to_owned(), folder: data_dir.clone() }),
            attributes: reader.attributes(&root.get("attrs"))?,
            deterministic: root.get("deterministic").flag()?,
            bare: reader.bare_kernel(&root.get("kernel_info"))?,
            ..Self::default()
        };
        let mut position = 0;
        for key in ["inputs", "outputs", "params"] {
            for node in root.get(key).items()? {
                let is_output = is_output(key, &node)?;
                let parameter = Parameter { position, ..reader.parameter(&node, is_output)? };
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

/// `list` is the key that the tensor stands under.
fn is_output(list: &str, node: &Node) -> Result<bool> {
    let first = if node.value.is_array() { node.items()?.into_iter().next() } else { None };
    let kind = first.as_ref().unwrap_or(node).get("param_type");
    match (list, kind.text()?.map(str::to_lowercase).as_deref()) {
        ("inputs", Some("output")) | ("outputs", Some("input")) => Err(kind.error(format!("it stands under `{list}`"))),
        ("inputs", _) | (_, Some("input")) => Ok(false),
        ("outputs", _) | (_, Some("output")) => Ok(true),
        _ => Err(kind.expected("\"input\" or \"output\"")),
    }
}

fn format(node: &Node) -> Result<Option<u32>> {
    node.text()?.map(|name| parse_format(name).ok_or_else(|| node.expected("a format such as ND or NZ"))).transpose()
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
    /// The prototype gives each attribute's type, so a `dtype` adds nothing.
    fn attributes(&mut self, list: &Node) -> Result<Vec<Setting>> {
        let mut settings = Vec::<Setting>::new();
        for node in list.items()? {
            self.warnings.extend(node.unknown_keys(&["name", "dtype", "type", "value", "param_type"])?);
            let (name, value) = (node.get("name").required_text()?, node.get("value"));
            ensure!(!value.value.is_null(), value.expected("the attribute's value"));
            ensure!(settings.iter().all(|it| it.name != name), node.error(format!("`{name}` is given twice")));
            settings.push(Setting { name: name.to_owned(), value: value.value.clone(), origin: value.origin() });
        }
        Ok(settings)
    }

    fn parameter(&mut self, node: &Node, is_output: bool) -> Result<Parameter> {
        let is_list = node.value.is_array();
        let members = if is_list { node.items()? } else { vec![node.clone()] };
        let tensors = members.iter().filter_map(|it| self.tensor(it, is_output).transpose()).collect::<Result<_>>()?;
        let name = members.first().map(|first| first.get("name").required_text()).transpose()?.unwrap_or_default();
        Ok(Parameter { name: name.to_owned(), tensors, is_list, position: 0, origin: node.origin() })
    }

    fn is_absent(&mut self, node: &Node, is_output: bool) -> Result<bool> {
        let [dims, ignore, file] = ["shape", "ignore", "data_file"].map(|key| node.get(key));
        let is_optional = node.get("param_type").text()?.is_some_and(|kind| kind.eq_ignore_ascii_case("optional"));
        let is_shapeless = node.value.get("shape").is_some_and(Value::is_null) && node.value["data_value"].is_null();
        if !is_shapeless && !is_optional && ignore.flag()? {
            self.warnings.push(format!("{}: only an optional tensor can be left out", ignore.origin()));
        }
        let is_absent = is_shapeless || is_optional && ignore.flag()?;
        if is_absent && file.text()?.is_some() {
            let problem =
                if is_shapeless { dims } else { ignore }.error("the tensor is left out, though it has a data file");
            ensure!(!is_output, problem);
            self.warnings.push(problem.to_string());
        }
        Ok(is_absent)
    }

    fn data(&mut self, node: &Node, is_output: bool) -> Result<Data> {
        let [file, scalar] = ["data_file", "data_value"].map(|key| node.get(key));
        if !scalar.value.is_null() {
            ensure!(!is_output, scalar.error("an output has no value; its golden data is a `data_file`"));
            ensure!(file.text()?.is_none(), scalar.error("give this or `data_file`, not both"));
            return Ok(Data::Scalar(scalar.value.clone()));
        }
        let Some(name) = file.text()? else { return Ok(Data::None) };
        Ok(match self.source {
            DataSource::Script => Data::Scripted(self.data_dir.join(name)),
            DataSource::Random if is_output || self.existing(&file).is_ok() => Data::Unmade(name.to_owned()),
            // The vendor's tool would write the random values under that name.
            DataSource::Random => Data::None,
            DataSource::Files => {
                let found = self.existing(&file)?;
                if found.starts_with(self.data_dir) && Path::new(name).is_relative() {
                    self.warnings.push(format!("{}: this is {}, in the work folder", file.origin(), found.display()));
                }
                Data::File(found)
            }
        })
    }

    /// `None` for an optional tensor that is absent.
    fn tensor(&mut self, node: &Node, is_output: bool) -> Result<Option<TensorSpec>> {
        self.warnings.extend(node.unknown_keys(TENSOR_KEYS)?);
        if self.is_absent(node, is_output)? {
            return Ok(None);
        }
        let [dtype, dims, original, file] = ["dtype", "shape", "ori_shape", "data_file"].map(|key| node.get(key));
        let given = self.data(node, is_output)?;
        if dims.value.is_null() && !matches!(given, Data::Scalar(_)) {
            return Err(dims.expected("a list of sizes, or null for an absent tensor"));
        }
        let (data, golden) = if is_output { (Data::None, given) } else { (given, Data::None) };
        let (own, original) = (shape(&dims)?, (!original.value.is_null()).then(|| shape(&original)).transpose()?);
        Ok(Some(TensorSpec {
            name: node.get("name").required_text()?.to_owned(),
            dtype: Some(parse_dtype(dtype.required_text()?).map_err(|problem| dtype.error(problem))?),
            format: format(&node.get("format"))?,
            original_format: format(&node.get("ori_format"))?,
            original_shape: original.filter(|original| *original != own && !original.is_empty()),
            shape: Some(own),
            is_read_by_host: node.get("value_depend").flag()?,
            data,
            golden,
            origin: if matches!(file.value, Value::Null) { node.origin() } else { file.origin() },
        }))
    }

    fn bare_kernel(&mut self, node: &Node) -> Result<Option<BareKernel>> {
        if node.value.is_null() {
            return Ok(None);
        }
        self.warnings.extend(node.unknown_keys(&["kernel_source", "kernel_name", "kernel_includes"])?);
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
