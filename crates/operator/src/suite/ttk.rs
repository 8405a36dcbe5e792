//! Reads the CSV files of the vendor's test kit, TTK. Each row is a case, and its cells hold Python literals.

mod literal;
mod tensors;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::Chip;
use asctwin_opdef::Prototype;
use serde_json::Value;

use super::shipped::Stated;
use super::{CaseResult, Outcome};
use crate::case::{Case, Data, Setting};

const REQUIRED: [&str; 4] = ["input_shapes", "input_dtypes", "output_shapes", "output_dtypes"];
const OPTIONAL: [&str; 17] = [
    "testcase_name",
    "op_name",
    "input_formats",
    "input_ori_shapes",
    "input_ori_formats",
    "output_formats",
    "output_ori_shapes",
    "output_ori_formats",
    "attributes",
    "input_data_ranges",
    "precision_tolerances",
    "absolute_precision",
    "output_inplace_indexes",
    "is_enabled",
    "soc_series",
    "manual_input_binaries",
    "manual_golden_binaries",
];

/// Why a sound case is not run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Skip(String);

pub fn outcome_of(error: anyhow::Error) -> CaseResult {
    match error.downcast_ref() {
        Some(Skip(reason)) => CaseResult::new(Outcome::Skipped, reason),
        None => CaseResult::of_error(error, Outcome::Broken),
    }
}

pub struct Row {
    file: PathBuf,
    line: u64,
    cells: HashMap<String, String>,
    /// How many cells it has, and how many the header has, if that is a fault.
    misfit: Option<(usize, usize)>,
}

fn check_columns(columns: &[String]) -> Result<()> {
    let has = |name: &str| columns.iter().any(|column| column == name);
    for (place, column) in columns.iter().enumerate().filter(|(_, column)| !column.is_empty()) {
        ensure!(!columns[..place].contains(column), "the column `{column}` is there twice");
        let mut absent = REQUIRED.iter().chain(&OPTIONAL).filter(|known| !has(known));
        if let Some(meant) = absent.find(|known| strsim::osa_distance(column, known) <= 2) {
            bail!("there is no such column as `{column}`; did you mean `{meant}`?");
        }
    }
    match REQUIRED.iter().find(|name| !has(name)) {
        Some(name) => bail!("the first line names no column `{name}`; it has to be the header, in UTF-8 with commas"),
        None => Ok(()),
    }
}

/// Empty for a table that is not TTK's.
pub fn rows(path: &Path, text: &str) -> Result<Vec<Row>> {
    let is_named = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"ttk_"));
    if !is_named && !["input_shapes", "tensor_view_shapes"].iter().any(|column| text.contains(column)) {
        return Ok(Vec::new());
    }
    let mut reader = csv::ReaderBuilder::new().flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let columns: Vec<_> = reader.headers()?.iter().map(|name| name.to_lowercase().replace(' ', "_")).collect();
    if columns.iter().any(|column| column == "precision_status") {
        // TTK writes its results with a copy of the cases.
        return Ok(Vec::new());
    }
    if columns.iter().any(|column| column == "api_name") {
        bail!(Skip("these cases call aclnn or PyTorch, and only those of a kernel are run".into()));
    }
    check_columns(&columns)?;
    let named = columns.iter().rposition(|column| !column.is_empty()).map_or(0, |last| last + 1);
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        if record.iter().all(str::is_empty) {
            continue;
        }
        rows.push(Row {
            file: path.to_owned(),
            line: record.position().map_or(0, csv::Position::line),
            cells: columns.iter().cloned().zip(record.iter().map(String::from)).collect(),
            misfit: record.iter().skip(named).any(|cell| !cell.is_empty()).then_some((record.len(), named)),
        });
    }
    Ok(rows)
}

impl Row {
    fn text(&self, column: &str) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Null for an empty cell.
    fn value(&self, column: &str) -> Result<Value> {
        literal::parse(self.text(column)).with_context(|| format!("`{column}`"))
    }

    fn origin(&self) -> String {
        format!("{}:{}", self.file.file_name().unwrap_or_default().display(), self.line)
    }

    pub fn op_name(&self) -> &str {
        self.text("op_name")
    }

    pub fn name(&self) -> String {
        Some(self.text("testcase_name")).filter(|name| !name.is_empty()).map_or(self.origin(), String::from)
    }

    pub fn stated(&self, prototype: &Prototype, chip: &Chip) -> Result<Stated, CaseResult> {
        let stated = self.check_wanted(chip).and_then(|()| self.read(prototype));
        stated.with_context(|| self.origin()).map_err(outcome_of)
    }

    fn check_wanted(&self, chip: &Chip) -> Result<()> {
        if let Some((cells, columns)) = self.misfit {
            bail!("it has {cells} cells, for {columns} columns; a cell with a comma needs double quotes");
        }
        match self.value("is_enabled")? {
            Value::Null | Value::Bool(true) => {}
            flag if flag.as_f64() == Some(1.0) => {}
            flag if flag == false || flag.as_f64() == Some(0.0) => bail!(Skip("`is_enabled` turns it off".into())),
            other => bail!("`is_enabled` is True or False, not {other}"),
        }
        let series = self.value("soc_series")?;
        let names = tensors::items(&series).iter().filter_map(Value::as_str);
        let (barred, wanted): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with('-'));
        let is_ours = |name: &&str| {
            [chip.family, chip.name].iter().any(|it| it.eq_ignore_ascii_case(name.trim_start_matches('-')))
        };
        ensure!(
            !barred.iter().any(is_ours) && (wanted.is_empty() || wanted.iter().any(is_ours)),
            Skip(format!("its `soc_series` leaves {} out", chip.family))
        );
        Ok(())
    }

    fn read(&self, prototype: &Prototype) -> Result<Stated> {
        let (inputs, outputs) = (self.inputs(&prototype.inputs)?, self.outputs(&prototype.outputs)?);
        let mut stated = Stated {
            op_name: Some(self.op_name().to_owned()),
            limits: self.limits(&outputs)?,
            overwrites: self.overwrites(&inputs, &outputs)?,
            case: Case::of_tensors(inputs, outputs),
            ..Stated::default()
        };
        stated.keywords.insert("input_ranges".into(), self.value("input_data_ranges")?);
        let attributes = match self.value("attributes")? {
            Value::Object(attributes) => attributes,
            Value::Null => Default::default(),
            other => bail!("`attributes` is a dictionary, not {other}"),
        };
        let case = &mut stated.case;
        for (name, value) in attributes.into_iter().filter(|(_, value)| !value.is_null()) {
            if prototype.attributes.iter().any(|declared| declared.name == name) {
                case.attributes.push(Setting { origin: format!("{}: `{name}`", self.origin()), name, value });
            } else if let Some(input) = case.inputs.iter_mut().find(|input| input.name == name) {
                input.tensors.iter_mut().for_each(|tensor| tensor.data = Data::Values(value.clone()));
            } else {
                case.warnings.push(format!("the operator has no attribute `{name}`"));
                stated.keywords.insert(name, value);
            }
        }
        Ok(stated)
    }
}
