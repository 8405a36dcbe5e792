//! One launch of an operator, from its case to its verdict, as `kernel`, `profile` and `debug` share it.

mod mismatch;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use asctwin_compare::{Overrides, html_page};
use asctwin_compat::commands::{ascendebug, show_kernel_debug_data};
use asctwin_files::Kind;
use asctwin_operator::{Checked, Expected, Launch, Obstacle, WorkDir};
use asctwin_settings::Settings;
use serde_json::{Value, json};

use crate::last_run::LastRun;
use crate::operator_args::{Opened, OperatorArgs};

/// A kernel that is ready to run: see `Launch::command`.
pub struct OperatorRun {
    pub launch: Launch,
    pub work: WorkDir,
    settings: Settings,
    expected: Expected,
    overrides: Overrides,
    /// Where the user wants the picture of the errors.
    pub picture: Option<PathBuf>,
}

/// A fault in the operator's own code is not bad input.
pub fn report_obstacle(error: anyhow::Error) -> Result<ExitCode> {
    let status = match error.downcast_ref() {
        Some(Obstacle::NoKernel { .. }) => 1,
        Some(Obstacle::Crashed { .. } | Obstacle::TimedOut { .. }) => 3,
        Some(Obstacle::Refused { .. } | Obstacle::BrokenReference(_)) | None => return Err(error),
    };
    eprintln!("error: {error:#}");
    Ok(status.into())
}

impl OperatorRun {
    /// Runs the tiling function and the reference, and builds the kernel.
    pub fn prepare(args: &OperatorArgs, opened: &Opened, settings: Settings, overrides: Overrides) -> Result<Self> {
        let Opened { operator, generator, reference, work_dir, files, .. } = opened;
        let (call, inputs) = operator.call(&args.resized(opened)?, generator)?;
        println!("{}", call.describe());
        let work = WorkDir::new(work_dir, files.clone())?;
        if work.is_shared() {
            eprintln!("note: another run shares {}, which keeps the files of the last to end", work_dir.display());
        }
        let launch = operator.prepare(call, inputs, &work)?;
        if operator.runs_own_tiling() && launch.program.is_some() {
            print!("{}", launch.tiling);
            work.save_tiling(&launch.tiling)?;
            args.ascendebug.warn_of_unused_blocks(launch.tiling.blocks);
        }
        let mut settings = args.ascendebug.adjust(settings);
        settings.values.output_names = launch.output_names().collect();
        // Which of several inputs are copied is not known yet.
        if let [only] = &launch.job.updates[..] {
            settings.values.output_names.push(launch.job.buffers[only.buffer].name.clone());
        }
        let expected = launch.expected(reference.as_ref())?;
        Ok(Self { launch, work, settings, expected, overrides, picture: None })
    }

    /// Those of the program. The JSON report is left to `conclude`.
    pub fn settings(&self) -> Settings {
        Launch::settings(&Settings { report_path: None, ..self.settings.clone() })
    }

    /// Compares, explains and publishes what the program has left, and gives the exit status. `report` and `status` are
    /// the program's.
    pub fn conclude(mut self, mut report: Value, mut status: u8) -> Result<ExitCode> {
        if status == 0 && self.launch.program.is_some() && !self.launch.has_outputs() {
            eprintln!("error: {}", Launch::ENDED_EARLY);
            status = 3;
        }
        let mut outputs = self.outputs()?;
        let explanation = mismatch::trace(&self.launch, &mut outputs, &self.settings, self.overrides)?;
        self.show(&outputs, status);
        eprint!("{}", self.launch.doubts(&report, &outputs));
        if let Some(explanation) = &explanation {
            print!("{}", mismatch::describe(explanation, &outputs, self.settings.values.precision)?);
            let dump = report["values"]["dump"].take();
            report["values"] = serde_json::to_value(explanation)?;
            report["values"]["dump"] = dump;
        }
        self.publish(&outputs)?;
        if let Some(path) = &self.settings.report_path {
            report["operator"] = self.describe(&outputs);
            Kind::Report.write(path, format!("{report:#}\n"))?;
        }
        Ok(if outputs.iter().any(Checked::differs) { 1 } else { status }.into())
    }

    /// The same after a debugger, in which the user may have stopped or steered the kernel.
    pub fn conclude_debugging(mut self, status: u8) -> Result<ExitCode> {
        let outputs = self.outputs()?;
        self.show(&outputs, 0);
        self.publish(&outputs)?;
        // A program that was not run to its end has left no report.
        if let Some(path) = self.settings.report_path.as_ref().filter(|path| path.is_file())
            && let Ok(mut report @ Value::Object(_)) = serde_json::from_slice(&fs::read(path)?)
        {
            report["operator"] = self.describe(&outputs);
            Kind::Report.write(path, format!("{report:#}\n"))?;
        }
        Ok(if outputs.iter().any(Checked::differs) { 1 } else { status }.into())
    }

    fn outputs(&mut self) -> Result<Vec<Checked>> {
        // A folder that no dump went to is removed.
        if let Some(input) = self.launch.job.dump_folder.clone().filter(|folder| fs::remove_dir(folder).is_err()) {
            show_kernel_debug_data::parse(&show_kernel_debug_data::Args { input, output: self.work.path("cpu/dump") })?;
        }
        let expected = std::mem::take(&mut self.expected);
        if self.launch.has_outputs() { self.launch.check(expected, self.overrides) } else { Ok(Vec::new()) }
    }

    fn show(&self, outputs: &[Checked], status: u8) {
        for output @ Checked { name, .. } in outputs {
            let change = match (output.is_input, output.copy) {
                (true, Some(_)) => " (changed in place)",
                (true, None) => " (an input that the kernel left as it was)",
                (false, _) => "",
            };
            let path = self.work.path(&output.file);
            match output.comparison() {
                Some(comparison) if comparison.passed => print!("{name}: {comparison}"),
                Some(comparison) => print!("{name}{change}: {comparison}"),
                None if status != 0 && output.is_unwritten() => {
                    println!("{name}: was not written; if that is meant, say --unused-output {name}")
                }
                None => println!("{name}{change}: no golden data to compare with; it is in {}", path.display()),
            }
        }
        if outputs.is_empty() && self.launch.call.outputs.is_empty() && self.launch.has_outputs() {
            println!("the operator has no output, and the kernel changed no input");
        }
    }

    fn publish(&self, outputs: &[Checked]) -> Result<()> {
        if self.picture.is_some() || outputs.iter().any(Checked::differs) {
            let compared: Vec<_> = outputs.iter().filter_map(|it| Some((it.name.as_str(), it.comparison()?))).collect();
            let page = html_page(&self.launch.call.op_type, &compared);
            let path = match &self.picture {
                Some(path) => Kind::Report.write(path, page).map(|()| path.clone())?,
                None => self.work.save_picture(&page)?,
            };
            println!("picture: {}", path.display());
        }
        self.work.publish(&self.launch.job, outputs, ascendebug::table)?;
        let dump: Option<&Path> = self.settings.values.dump.as_ref().map(|dump| &*dump.folder);
        LastRun::remember(dump, Some(&self.work.job_path()));
        Ok(())
    }

    fn describe(&self, outputs: &[Checked]) -> Value {
        let output =
            |it: &Checked| json!({ "name": it.name, "file": self.work.path(&it.file), "comparison": it.comparison() });
        let Launch { call, tiling, .. } = &self.launch;
        json!({ "op_type": call.op_type, "tiling": tiling, "outputs": outputs.iter().map(output).collect::<Vec<_>>() })
    }
}
