//! An operator's host code, linked into a program of its own that answers one question a run.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use asctwin_opdef::Description;
use asctwin_opdef::codes::dtype_code;
use asctwin_opdef::question::{Answer, Invocation, Question, TensorFacts, TilingOutcome};
use asctwin_settings::Settings;
use asctwin_toolchain::{BuildOptions, Error, Object, Program, Toolchain, add_needed, pass_settings};
use serde::de::DeserializeOwned;

use crate::call::{Argument, Call, Operand};
use crate::child::{Supervised, log_to, read_log};
use crate::data::Inputs;
use crate::obstacle::Obstacle;
use crate::parallel::{host_threads, try_map};
use crate::tiling::Tiling;

const MAIN: &str = "#include \"asctwin/abi.h\"\n\
                    __attribute__((nodebug)) int main(int count, const char** words)\n\
                    { return asctwin::abi::asctwin_run_planner({words, size_t(count)}); }\n";

/// Host code is written for g++, which lets more pass.
const HOST_FLAGS: [&str; 5] =
    ["-include", "asctwin/operator/host_side.h", "-w", "-Wno-c++11-narrowing", "-Wno-non-pod-varargs"];

/// A tiling function that has not returned by then never will.
const PATIENCE_SECONDS: f64 = 30.0;
/// How much longer its program has to say where it was, before it is killed.
const GRACE_SECONDS: f64 = 5.0;

pub struct Host {
    planner: Program,
    settings: Settings,
    /// The number for `ASCEND_GLOBAL_LOG_LEVEL`.
    pub log_level: Option<usize>,
    /// How many seconds one question may take, if the user has said.
    pub timeout: Option<f64>,
}

fn for_host_code(options: &BuildOptions) -> BuildOptions {
    let mut options = BuildOptions { optimize: false, ..options.clone() };
    options.compile_flags.splice(..0, HOST_FLAGS.map(OsString::from));
    options
}

pub fn compile(toolchain: &Toolchain, sources: &[PathBuf], options: &BuildOptions) -> Result<Vec<Object>> {
    compile_on(host_threads(), toolchain, sources, options)
}

fn compile_on(
    threads: usize,
    toolchain: &Toolchain,
    sources: &[PathBuf],
    options: &BuildOptions,
) -> Result<Vec<Object>> {
    let options = for_host_code(options);
    let quietly = BuildOptions { quiet: true, ..options.clone() };
    let compile = |source: &PathBuf| match toolchain.compile(source, &quietly) {
        // Where g++ fails too, clang is run again for its messages.
        Err(Error::Compile(..)) => {
            toolchain.compile_with_gcc(source, &options)?.map_or_else(|| toolchain.compile(source, &options), Ok)
        }
        result => result,
    };
    Ok(try_map(sources, threads, compile)?)
}

/// Spare sources are compiled only if a symbol is missing. One that does not compile is left out: it may need another
/// chip's headers, and if it was the one wanted, the linker names the symbol.
fn link(
    threads: usize,
    toolchain: &Toolchain,
    mut objects: Vec<Object>,
    spare: &[PathBuf],
    options: &BuildOptions,
) -> Result<Program> {
    match toolchain.link(&objects, &BuildOptions { quiet: !spare.is_empty(), ..options.clone() }) {
        Err(Error::Link(_)) if !spare.is_empty() => {}
        linked => return Ok(linked?),
    }
    let quietly = BuildOptions { quiet: true, ..for_host_code(options) };
    let compiled = try_map(spare, threads, |source| match toolchain.compile(source, &quietly) {
        Err(Error::Compile(..)) => Ok(None),
        result => result.map(Some),
    })?;
    add_needed(&mut objects, compiled.into_iter().flatten().collect())?;
    Ok(toolchain.link(&objects, options)?)
}

impl Host {
    pub fn build(
        toolchain: &Toolchain,
        sources: &[PathBuf],
        spare: &[PathBuf],
        options: &BuildOptions,
        threads: usize,
    ) -> Result<Self> {
        let mut objects = compile_on(threads, toolchain, sources, options)?;
        let plain = BuildOptions { chip: options.chip, asan: options.asan, ..BuildOptions::default() };
        objects.extend(compile(toolchain, &[toolchain.generated_source("planner.cpp", MAIN)?], &plain)?);
        let settings = Settings { soc: Some(options.chip.name.into()), ..Settings::default() };
        Ok(Self {
            planner: link(threads, toolchain, objects, spare, options)?,
            settings,
            log_level: None,
            timeout: None,
        })
    }

    /// Describes host code that the project has built itself.
    pub fn describe_library(toolchain: &Toolchain, library: &Path) -> Result<Description> {
        let library = library.canonicalize().with_context(|| format!("cannot open {}", library.display()))?;
        let plain = BuildOptions::default();
        let main = compile(toolchain, &[toolchain.generated_source("planner.cpp", MAIN)?], &plain)?;
        // It is found by its soname, which other packages' libraries have too, so its folder goes before any other.
        let flags = ["-Wl,--no-as-needed,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"].map(OsString::from);
        let link_flags = flags.into_iter().chain([library.with_file_name("").into(), library.into()]).collect();
        let options = BuildOptions { link_flags, ..plain };
        // Linked outside the cache, the planner has the same copy of the runtime as the library.
        let folder = tempfile::tempdir()?;
        let planner = toolchain.link_to(&main, &options, &folder.path().join("planner"))?;
        Self { planner, settings: Settings::default(), log_level: None, timeout: None }.describe()
    }

    pub fn describe(&self) -> Result<Description> {
        Ok(self.ask("the operator's definition", &Question::Describe)?.0)
    }

    /// A code for each output tensor.
    pub fn infer_dtypes(&self, call: &Call) -> Result<Vec<u32>> {
        Ok(self.ask("InferDataType", &Question::InferTypes(invocation(call, None)))?.0)
    }

    pub fn infer_shapes(&self, call: &Call, inputs: &Inputs) -> Result<Vec<Vec<i64>>> {
        Ok(self.ask("InferShape", &Question::InferShapes(invocation(call, Some(inputs))))?.0)
    }

    pub fn tile(&self, call: &Call, inputs: &Inputs) -> Result<Tiling> {
        let (outcome, log) = self.ask("the tiling function", &Question::Tile(invocation(call, Some(inputs))))?;
        let TilingOutcome { key, blocks, workspace_bytes, data, needs_atomic, read_past_rank, .. } = outcome;
        let (data, layouts) = (data.bytes, data.layouts);
        Ok(Tiling {
            key,
            blocks,
            workspace_bytes,
            data,
            layouts,
            skips_initial_values: !needs_atomic,
            read_past_rank,
            log,
        })
    }

    fn ask<T: DeserializeOwned>(&self, function: &'static str, asked: &Question) -> Result<(T, String)> {
        let folder = tempfile::tempdir()?;
        let [question, answer, log] = ["question", "answer", "log"].map(|name| folder.path().join(name));
        fs::write(&question, serde_json::to_vec(asked)?)?;
        let mut command = Command::new(self.planner.path());
        command.envs(self.log_level.map(|level| ("ASCEND_GLOBAL_LOG_LEVEL", level.to_string())));
        log_to(command.arg(&question).arg(&answer), &log)?;
        let (seconds, start) = (self.timeout.unwrap_or(PATIENCE_SECONDS), Instant::now());
        pass_settings(&mut command, &Settings { timeout: Some(seconds), ..self.settings.clone() })?;
        let status = Supervised::start(&mut command)?.wait(Some(seconds + GRACE_SECONDS))?;
        let log = read_log(&log)?;
        let Some(status) = status.filter(|status| status.success() || start.elapsed().as_secs_f64() < seconds) else {
            return Err(Obstacle::TimedOut { function, seconds, log }.into());
        };
        let Some(answer) = fs::read(&answer).ok().filter(|_| status.success()) else {
            let log = if log.is_empty() { status.to_string() } else { log };
            return Err(Obstacle::Crashed { function, log }.into());
        };
        match serde_json::from_slice(&answer).with_context(|| format!("{function} is incomplete or invalid"))? {
            Answer::Given(result) => Ok((result, log)),
            Answer::Refused => Err(Obstacle::Refused { function, log }.into()),
            Answer::Invalid(reason) => bail!("{function} is incomplete or invalid: {reason}"),
        }
    }
}

fn invocation(call: &Call, inputs: Option<&Inputs>) -> Invocation {
    let facts = |arguments: &[Argument], values: Option<&Inputs>| {
        let parameter = |(place, argument): (usize, &Argument)| {
            let values = values.filter(|_| argument.is_read_by_host).map(|values| &values[place]);
            let tensor = |(member, tensor): (usize, &Operand)| TensorFacts {
                dtype: dtype_code(tensor.dtype),
                format: tensor.format,
                shape: tensor.shape.to_vec(),
                original_format: tensor.original_format,
                original_shape: tensor.original_shape.as_ref().unwrap_or(&tensor.shape).to_vec(),
                values: values.map(|values| values[member].bytes().to_vec()).filter(|bytes| !bytes.is_empty()),
            };
            argument.tensors.iter().enumerate().map(tensor).collect()
        };
        arguments.iter().enumerate().map(parameter).collect()
    };
    Invocation {
        op_type: call.op_type.clone(),
        inputs: facts(&call.inputs, inputs),
        outputs: facts(&call.outputs, None),
        attributes: call.attributes.iter().map(|attribute| attribute.value.clone()).collect(),
        deterministic_level: call.signature.deterministic.into(),
    }
}
