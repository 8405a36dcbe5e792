//! The answers as data: `values` in the JSON report.

use std::ops::Range;
use std::path::PathBuf;

use asctwin_arch::DType;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Explanation {
    /// Where they are known.
    pub output_names: Vec<String>,
    /// Who wrote each output.
    pub outputs: Vec<Output>,
    pub elements: Vec<TracedValue>,
    /// The lines that made an inf or NaN from finite inputs, the earliest first.
    pub non_finite: Vec<Birth>,
    /// `None` without `--precision`.
    pub precision: Option<Vec<ErrorBudget>>,
    pub dump: Option<DumpSummary>,
}

impl Explanation {
    pub fn name_of(&self, output: usize) -> String {
        self.output_names.get(output).cloned().unwrap_or_else(|| format!("output{output}"))
    }
}

/// One execution of a call in a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub api: String,
    pub file: String,
    pub line: u32,
    pub kernel: String,
    pub core: String,
    pub block: u32,
    /// How often the core had made this call before, in this block.
    pub iteration: u64,
}

/// Its ranges are bytes of the output, in order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    pub bytes: u64,
    pub cores: Vec<(String, Vec<Range<u64>>)>,
    /// What no core wrote, though the host may have.
    pub unwritten: Vec<Range<u64>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TracedValue {
    pub output: usize,
    pub index: u64,
    /// The element itself, and then what it was made of, depth first. Empty if there is no such element.
    pub chain: Vec<Step>,
    /// Where it stopped being finite, if it is an inf or NaN.
    pub birth: Option<Birth>,
    /// What the same instructions give in float64, under `--precision`.
    pub exact: Option<f64>,
    /// The first call in the chain that gives only an estimate.
    pub estimate: Option<Call>,
}

/// A value, as the step above it read it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Step {
    pub depth: usize,
    #[serde(flatten)]
    pub value: Value,
    /// How many elements of this tensor went in. Of several, it is the one with the result's value, or else the largest.
    pub one_of: usize,
    pub maker: Maker,
    /// Why its own sources are left out.
    pub cut: Option<Cut>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Value {
    pub tensor: String,
    pub index: u64,
    /// As text, since JSON has no inf.
    pub value: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Maker {
    Instruction(Call),
    /// Padding or work space that the call left undefined.
    Padding(Call),
    /// Element `index` of what the host wrote at this line.
    Host {
        file: String,
        line: u32,
        index: u64,
    },
    Nothing,
    /// The run was too long for its history to be kept.
    Forgotten,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cut {
    ShownAbove,
    EarlierIteration,
    TooLong,
}

/// Where an inf or NaN began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Birth {
    pub maker: Maker,
    pub dtype: DType,
    pub result: Value,
    /// The largest, if there are many.
    pub inputs: Vec<Value>,
    pub input_count: usize,
}

/// The rounding error of some values, and the lines that it comes from.
#[derive(Debug, Serialize, Deserialize)]
pub struct ErrorBudget {
    pub sink: Sink,
    pub dtype: DType,
    pub elements: u64,
    #[serde(flatten)]
    pub total: ErrorSize,
    /// The worst first.
    pub lines: Vec<LineError>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Sink {
    Output {
        output: usize,
    },
    /// A call that float64 values cannot follow, such as `GetValue`.
    Call {
        api: String,
        file: String,
        line: u32,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ErrorSize {
    /// The root mean square of the errors, over that of the values.
    pub relative: f64,
    pub largest: f64,
    /// Elements that are inf or NaN, where float64 gives a number.
    pub lost: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LineError {
    pub file: String,
    pub line: u32,
    pub source: String,
    #[serde(flatten)]
    pub size: ErrorSize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DumpSummary {
    pub folder: PathBuf,
    pub saved: usize,
    /// Results that the size limit kept out.
    pub left_out: u64,
}
