//! What the command hands to the program that it runs: the settings of every run, and the job of an operator's launch.

pub mod job;
#[cfg(feature = "flags")]
mod parse;
pub mod tiling;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, io};

use asctwin_arch::DType;
use asctwin_model::{Check, Code, CoreId, Finding, Schedule, Severity};
use serde::{Deserialize, Serialize};

/// How to run a program. It travels from the command to the runtime as JSON, in the variable `Settings::VARIABLE`.
///
/// A field with `arg(long)` is a flag of every command that runs a program, and its comment is the flag's help.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "flags", derive(clap::Args))]
pub struct Settings {
    /// How many cores run at once [default: one for each host thread]
    #[cfg_attr(feature = "flags", arg(long, value_name = "N", value_parser = parse::at_least_one))]
    pub jobs: Option<usize>,

    /// With `hostile` or `hostile=SEED`, run pipes and cores in the worst order that the kernel allows, so that a race
    /// gives wrong numbers
    #[cfg_attr(feature = "flags", arg(long, value_name = "SCHEDULE", default_value_t))]
    pub schedule: Schedule,

    /// Write the report to this file too, as JSON
    #[cfg_attr(feature = "flags", arg(long = "json", value_name = "FILE"))]
    pub report_path: Option<PathBuf>,

    /// Write the report to this file too, as SARIF
    #[cfg_attr(feature = "flags", arg(long = "sarif", value_name = "FILE", value_parser = parse::absolute))]
    pub sarif_path: Option<PathBuf>,

    /// End the program after this long, and say where each core was
    #[cfg_attr(feature = "flags", arg(long, value_name = "SECONDS", value_parser = parse::seconds))]
    pub timeout: Option<f64>,

    /// Make DumpTensor show L1, L0A, L0B and L0C as the matrices that their fractals hold
    #[cfg_attr(feature = "flags", arg(long))]
    pub dump_matrices: bool,

    /// Make Reciprocal and Rsqrt exact, where the device gives estimates of 8 bits
    #[cfg_attr(feature = "flags", arg(long))]
    pub exact_reciprocals: bool,

    /// Fill memory from aclrtMalloc with NaNs, not zeros, so that relying on its contents spoils the numbers
    #[cfg_attr(feature = "flags", arg(long))]
    pub poison: bool,

    /// The chip; by default the one that the program was compiled for.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub soc: Option<String>,

    /// The cores whose printing is shown; by default all.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub print_cores: Option<Vec<CoreId>>,

    /// The checks that run; by default all.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub checks: Option<Vec<Check>>,

    /// Codes that are left out of the report.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub allow: Vec<Code>,

    #[cfg_attr(feature = "flags", arg(skip))]
    pub scope: Scope,

    /// Whether warnings count as errors.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub deny_warnings: bool,

    /// Whether every byte that the host reads from the device matters, so that none can pass for padding.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub exact_outputs: bool,

    /// Whether `gm-unused` is also given for an allocation of which kernels use only a part.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub partly_unused: bool,

    /// Where the list of allocations and frees goes; `-` is standard error.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub memory_log: Option<PathBuf>,

    /// Whether to write logs in the form of npu_check's, under the working folder.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub npuchk: bool,

    /// Set to give the report in the lines of msSanitizer.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub mssanitizer: Option<MsSanitizer>,

    #[cfg_attr(feature = "flags", arg(skip))]
    pub values: ValueSettings,

    /// Given if the run is profiled.
    #[cfg_attr(feature = "flags", arg(skip))]
    pub profile: Option<ProfileSettings>,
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

impl ProfileSettings {
    pub const USUAL_TRACE_LIMIT: NonZeroUsize = NonZeroUsize::new(40_000).unwrap();
}

impl Settings {
    pub const VARIABLE: &str = "ASCTWIN_SETTINGS";

    /// Those in the environment, where the command or `asctwin env` has put them.
    pub fn inherited() -> io::Result<Self> {
        let Ok(json) = env::var(Self::VARIABLE) else { return Ok(Self::default()) };
        let invalid = |cause| io::Error::other(format!("{} is not valid: {cause}", Self::VARIABLE));
        serde_json::from_str(&json).map_err(invalid)
    }

    /// The files that a run writes its report and its list of allocations to.
    pub fn report_files(&self) -> impl Iterator<Item = &Path> {
        let memory_log = self.memory_log.as_ref().filter(|path| *path != Path::new("-"));
        self.report_path.iter().chain(&self.sarif_path).chain(memory_log).map(PathBuf::as_path)
    }

    /// For a second run that gives the same numbers, and leaves the files of the first alone.
    pub fn without_outputs(&self) -> Self {
        Self {
            report_path: None,
            sarif_path: None,
            memory_log: None,
            npuchk: false,
            mssanitizer: None,
            values: ValueSettings::default(),
            profile: None,
            ..self.clone()
        }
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
    /// By default, standard output.
    pub log_file: Option<PathBuf>,
}

/// Which findings a report holds, whatever their codes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    /// Only kernels whose name holds this are reported on.
    pub kernel_name: Option<String>,
    /// Only cores with this number are.
    pub core_index: Option<u16>,
    pub errors_only: bool,
    /// Whether a line that several kernels share has a finding for each of them.
    pub per_kernel: bool,
}

impl Scope {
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

impl ValueSettings {
    pub fn are_followed(&self) -> bool {
        self.precision || self.trace.is_some() || self.dump.is_some()
    }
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
