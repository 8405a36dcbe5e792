//! A kernel that has been built, with its job and its inputs in files: ready to run, as often as anyone likes.

mod job_writer;
mod verdict;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use asctwin_arch::DType;
use asctwin_compare::Shape;
use asctwin_model::Code;
use asctwin_settings::Settings;
use asctwin_settings::job::{self, Job};
use asctwin_toolchain::{Outcome, Program};

use self::job_writer::JobWriter;
pub use self::verdict::{Checked, Expected};
use crate::call::Call;
use crate::child::stop_if_interrupted;
use crate::data::Inputs;
use crate::kernel::Passing;
use crate::operator::Operator;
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

impl Operator<'_> {
    /// Runs the tiling function, builds the kernel for its key, and writes the job.
    pub fn prepare(&self, mut call: Call, inputs: Inputs, work: &WorkDir) -> Result<Launch> {
        let launches_empty = self.host.as_ref().is_none_or(|(_, prototype)| prototype.launches_empty);
        let is_idle =
            asctwin_opdef::is_idle(launches_empty, call.output_tensors().map(|tensor| tensor.shape.elements()));
        let tiling = if is_idle { Tiling::default() } else { self.tile(&call, &inputs)? };
        for output in call.outputs.iter_mut().filter(|_| tiling.skips_initial_values) {
            output.initial_value = output.is_unused.then_some(0);
        }
        let dump_folder = self.overrule.saves_dumps.then(|| work.new_dump_folder()).transpose()?;
        let mut writer = JobWriter {
            work,
            job: Job {
                blocks: tiling.blocks,
                deterministic: call.signature.deterministic,
                dump_folder,
                ..Job::default()
            },
        };
        let parameters = self.kernel.facts(&call.signature)?.parameters();
        // A bare kernel that works in place may take the tensor only once.
        let passes_twice = self.host.is_some() || parameters >= call.arguments().count();
        let mut arguments = writer.tensors(&call, &inputs, passes_twice)?;

        // A bare kernel takes a workspace and tiling data only if it has parameters left for them.
        let spare = parameters.saturating_sub(arguments.len());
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
        let job_path = work.write_job(&job)?;
        Ok(Launch { call, tiling, inputs, program, job_path, job })
    }
}

impl Launch {
    pub const ENDED_EARLY: &str = "the program ended before the kernel did, so there are no outputs";

    pub fn command(&self) -> Result<Command> {
        let program = self.program.as_ref().context("every output is empty, so no kernel is launched")?;
        let mut command = Command::new(program.path());
        command.arg(&self.job_path);
        Ok(command)
    }

    /// In the order in which the program copies them from the device.
    pub fn output_names(&self) -> impl Iterator<Item = String> {
        self.job.outputs.iter().map(|output| self.job.buffers[output.buffer].name.clone())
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
}
