use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Check, Code, CoreId, DType, Finding, Severity};

/// How to run a program. It travels from the command to the runtime as JSON, in the variable `Settings::VARIABLE`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The chip; by default the one that the program was compiled for.
    pub soc: Option<String>,

    /// How many cores run at once; by default one for each host thread.
    pub jobs: Option<usize>,

    /// The checks that run; by default all.
    pub checks: Option<Vec<Check>>,

    /// Codes that are left out of the report.
    pub allow: Vec<Code>,

    /// Whether every byte that the host reads from the device matters, so that none can pass for padding.
    pub exact_outputs: bool,

    /// Whether `Reciprocal` and `Rsqrt` are exact, where the device gives estimates.
    pub exact_reciprocals: bool,

    /// Whether `aclrtMalloc` gives NaNs, as on-chip memory holds, and not zeros.
    pub poison: bool,

    /// Whether warnings count as errors.
    pub deny_warnings: bool,

    /// Where the list of allocations and frees goes; `-` is standard error.
    pub memory_log: Option<PathBuf>,

    /// Whether to write logs in the form of npu_check's, under the working folder.
    pub npuchk: bool,

    /// Set to give the report in the lines of msSanitizer.
    pub mssanitizer: Option<MsSanitizer>,

    pub values: ValueSettings,

    /// Where the JSON report goes.
    pub report_path: Option<PathBuf>,

    /// Where the report goes as SARIF.
    pub sarif_path: Option<PathBuf>,

    /// How many seconds the program may run.
    pub timeout: Option<f64>,

    /// The cores whose printing is shown; by default all.
    pub print_cores: Option<Vec<CoreId>>,

    /// Given if the run is profiled.
    pub profile: Option<ProfileSettings>,

    /// Whether a dump of a cube core's memory shows the matrix that its fractals hold.
    pub dump_matrices: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProfileSettings {
    pub output: PathBuf,
    /// The folder of an earlier profile to compare with.
    pub baseline: Option<PathBuf>,
    /// Part of the names of the kernels that are shown in detail.
    pub kernel: Option<String>,
    /// Of each kernel, how many launches to pass over, and how many to show after those.
    pub launch_skip: u64,
    pub launch_count: u64,
    /// How many instructions and synchronisations of a launch the trace holds.
    pub trace_limit: usize,
    /// The AI Cores that the trace and the per-core files show; by default all.
    pub ai_cores: Option<Vec<u16>>,
}

impl Settings {
    pub const VARIABLE: &str = "ASCTWIN_SETTINGS";

    /// The files that a run writes its report and its list of allocations to.
    pub fn report_files(&self) -> impl Iterator<Item = &Path> {
        let memory_log = self.memory_log.as_ref().filter(|path| *path != Path::new("-"));
        self.report_path.iter().chain(&self.sarif_path).chain(memory_log).map(PathBuf::as_path)
    }

    pub fn runs(&self, check: Check) -> bool {
        self.checks.as_ref().is_none_or(|checks| checks.contains(&check))
    }

    /// Whether findings of this code belong in the report.
    pub fn reports(&self, code: Code) -> bool {
        !self.allow.contains(&code) && code.check().is_none_or(|check| self.runs(check))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MsSanitizer {
    /// The names of its tools, for the line that opens a kernel's part.
    pub tools: String,
    /// Only kernels whose name holds this are reported on.
    pub kernel_name: Option<String>,
    /// Only cores with this number are.
    pub core_index: Option<u16>,
    pub errors_only: bool,
    /// By default, standard output.
    pub log_file: Option<PathBuf>,
}

impl MsSanitizer {
    pub fn covers_kernel(&self, kernel: &str) -> bool {
        self.kernel_name.as_ref().is_none_or(|part| kernel.contains(part))
    }

    pub fn covers(&self, finding: &Finding) -> bool {
        let is_on_core = |index| finding.cores.is_empty() || finding.cores.iter().any(|core| core.index == index);
        finding.kernel.as_ref().is_none_or(|kernel| self.covers_kernel(kernel))
            && self.core_index.is_none_or(is_on_core)
            && (finding.severity == Severity::Error || !self.errors_only)
    }
}

/// What to find out about the numbers of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ValueSettings {
    /// The elements to follow back. Even with none, the report says who wrote each output.
    pub trace: Option<Vec<TracedElement>>,
    pub precision: bool,
    /// What to call the outputs, in order.
    pub output_names: Vec<String>,
    pub dump: Option<DumpSettings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedElement {
    /// Which of the host's copies from the device, counted from 0.
    pub output: usize,
    pub index: u64,
    /// By default the type that a kernel last stored there.
    pub dtype: Option<DType>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DumpSettings {
    pub folder: PathBuf,
    /// In bytes.
    pub limit: u64,
}
