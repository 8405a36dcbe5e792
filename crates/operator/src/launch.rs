//! A kernel that has been built, with its job and its inputs in files: ready to run, as often as anyone likes.

mod job_writer;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use asctwin_compare::{Comparison, Overrides, Shape, Tensor, read_any};
use asctwin_model::job::{self, Job, computed_shape};
use asctwin_model::{Code, DType, Settings};
use asctwin_toolchain::{Outcome, Program};

use self::job_writer::JobWriter;
use crate::call::{Call, Operand};
use crate::case::Data;
use crate::child::stop_if_interrupted;
use crate::data::Inputs;
use crate::kernel::Passing;
use crate::operator::Operator;
use crate::reference::Reference;
use crate::tiling::Tiling;
use crate::workdir::WorkDir;

pub struct Launch {
    pub call: Call,
    pub tiling: Tiling,
    pub inputs: Inputs,
    /// `None` if every output is empty, so that the framework launches nothing.
    pub program: Option<Program>,
    /// The program's one argument.
    pub job_path: PathBuf,
    pub job: Job,
}

/// An output as the kernel left it, and how it compares if there is golden data.
pub struct Checked {
    pub name: String,
    pub path: PathBuf,
    pub actual: Tensor,
    pub golden: Option<(Tensor, Comparison)>,
}

impl Operator<'_> {
    /// Runs the tiling function, builds the kernel for its key, and writes the job.
    pub fn prepare(&self, mut call: Call, inputs: Inputs, work: &WorkDir) -> Result<Launch> {
        let is_idle = self.host.as_ref().is_some_and(|(_, prototype)| !prototype.launches_empty())
            && call.output_tensors().next().is_some()
            && call.output_tensors().all(|tensor| tensor.shape.elements() == 0);
        let tiling = if is_idle { Tiling::default() } else { self.tile(&call, &inputs)? };
        for output in call.outputs.iter_mut().filter(|_| tiling.skips_initial_values) {
            output.initial_value = self.overrule.unused_outputs.contains(&output.name).then_some(0);
        }
        let dump_folder = self.overrule.saves_dumps.then(|| work.unused_path("cpu/dump/run"));
        let mut writer = JobWriter {
            work,
            job: Job {
                blocks: tiling.blocks,
                deterministic: call.signature.deterministic,
                dump_folder,
                ..Job::default()
            },
        };
        let mut arguments = writer.tensors(&call, &inputs)?;

        // A bare kernel takes a workspace and tiling data only if it has parameters left for them.
        let spare = self.kernel.facts(&call.signature)?.parameters().saturating_sub(arguments.len());
        let has_tiling = self.host.is_some() || self.overrule.tiling.is_some() && spare > 0;
        ensure!(
            has_tiling || spare < 2,
            "the kernel has {spare} parameters more than the case; give its tiling data with --tiling-bin"
        );
        if self.host.is_some() || spare > usize::from(has_tiling) {
            let workspace = match tiling.workspace_bytes {
                0 => job::Argument::Value(0),
                bytes => {
                    job::Argument::Buffer(writer.buffer("workspace", DType::U8, &Shape(vec![bytes as usize]), None)?)
                }
            };
            arguments.push((workspace, Passing::Workspace));
        }
        if has_tiling {
            arguments.push((job::Argument::Tiling(tiling.for_kernel()), Passing::Tiling));
        }
        let (arguments, passing): (_, Vec<_>) = arguments.into_iter().unzip();
        let job = Job { arguments, ..writer.job };
        let program = (!is_idle).then(|| self.kernel.program(&call.signature, tiling.key, &passing)).transpose()?;
        let job_path = work.write("cpu/job.json", &serde_json::to_vec(&job)?)?;
        Ok(Launch { call, tiling, inputs, program, job_path, job })
    }
}

fn read_raw(path: &Path, dtype: DType, shape: Shape) -> Result<Tensor> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Tensor::new(dtype, shape, bytes).with_context(|| format!("the kernel's output {}", path.display()))
}

impl Launch {
    pub fn command(&self) -> Result<Command> {
        let program = self.program.as_ref().context("every output is empty, so no kernel is launched")?;
        let mut command = Command::new(program.path());
        command.arg(&self.job_path);
        Ok(command)
    }

    /// Every byte of an output matters, and memory that goes unused is the framework's.
    pub fn settings(base: &Settings) -> Settings {
        let allow = base.allow.iter().copied().chain([Code::GmUnused]).collect();
        Settings { exact_outputs: true, allow, ..base.clone() }
    }

    /// `command` is that of `Self::command`, with whatever streams.
    pub fn run(command: &mut Command, base: &Settings) -> Result<Outcome> {
        let outcome = Program::run_command(command, &Self::settings(base))?;
        stop_if_interrupted(&outcome)?;
        Ok(outcome)
    }

    /// For each output tensor: its golden file, or else the reference's result.
    pub fn golden(&self, reference: Option<&Reference>) -> Result<Vec<Option<Tensor>>> {
        let computed = reference.map(|reference| reference.outputs(&self.call, &self.inputs)).transpose()?;
        let mut computed = computed.into_iter().flatten();
        let outputs =
            self.call.outputs.iter().flat_map(|it| it.tensors.iter().map(|tensor| (it.has_computed_shape, tensor)));
        let golden = |(is_open, tensor): (bool, &Operand)| match (&tensor.data, computed.next().flatten()) {
            (Data::File(file), _) => {
                let shape = Some(&tensor.shape).filter(|_| !is_open);
                read_any(file, Some(tensor.dtype), shape).with_context(|| tensor.origin.clone()).map(Some)
            }
            (_, Some(result)) if !is_open && !result.shape().holds_same_layout(&tensor.shape) => {
                anyhow::bail!("the reference gives the shape {} for {}", result.shape(), tensor.describe())
            }
            (_, result) => Ok(result),
        };
        outputs.map(golden).collect()
    }

    /// Whether the program got as far as saving its outputs.
    pub fn has_outputs(&self) -> bool {
        self.job.outputs.iter().all(|output| output.path.exists())
    }

    pub fn check(&self, golden: Vec<Option<Tensor>>, overrides: Overrides) -> Result<Vec<Checked>> {
        let slots =
            self.job.outputs.get(golden.len()).map(|slots| fs::read(&slots.path)).transpose()?.unwrap_or_default();
        let check = |((tensor, output), golden): ((&Operand, &job::Output), Option<Tensor>)| {
            let shape = match output.shape_slot {
                Some((_, slot)) => Shape(computed_shape(&slots, slot).context("the kernel wrote no valid shape")?),
                None => tensor.shape.clone(),
            };
            let actual = read_raw(&output.path, tensor.dtype, shape)?;
            let compare = |golden| Comparison::new(&actual, &golden, overrides, None).map(|it| (golden, it));
            let golden = golden.map(compare).transpose().with_context(|| format!("the output `{}`", tensor.name))?;
            Ok(Checked { name: tensor.name.clone(), path: output.path.clone(), actual, golden })
        };
        self.call.output_tensors().zip(&self.job.outputs).zip(golden).map(check).collect()
    }
}

impl Checked {
    pub fn comparison(&self) -> Option<&Comparison> {
        self.golden.as_ref().map(|(_, comparison)| comparison)
    }

    pub fn differs(&self) -> bool {
        self.comparison().is_some_and(|comparison| !comparison.passed)
    }
}
