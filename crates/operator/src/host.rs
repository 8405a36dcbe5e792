//! An operator's host code, linked into a program of its own that answers one question a run.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use asctwin_settings::Settings;
use asctwin_toolchain::{BuildOptions, Error, Object, Program, Toolchain, add_needed, pass_settings};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::attribute::push_bytes;
use crate::call::{Argument, Call};
use crate::child::{Supervised, log_to, read_log};
use crate::codes::dtype_code;
use crate::data::Inputs;
use crate::obstacle::Obstacle;
use crate::parallel::{host_threads, try_map};
use crate::prototype::Description;
use crate::tiling::Tiling;

const MAIN: &str = "#include \"asctwin/operator/planner.h\"\n\
                    __attribute__((nodebug)) int main(int, char** argv) { return asctwin::op::Plan(argv[1], argv[2], argv[3]); }\n";

/// Host code is written for g++, which lets more pass.
const HOST_FLAGS: [&str; 5] =
    ["-include", "asctwin/operator/host_side.h", "-w", "-Wno-c++11-narrowing", "-Wno-non-pod-varargs"];

/// A tiling function that has not returned by then never will.
const PATIENCE_SECONDS: f64 = 30.0;
/// How much longer its program has to say where it was, before it is killed.
const GRACE_SECONDS: f64 = 5.0;

#[derive(Deserialize)]
struct Answer<T> {
    status: u32,
    result: T,
}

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
    let options = for_host_code(options);
    let quietly = BuildOptions { quiet: true, ..options.clone() };
    let compile = |source: &PathBuf| match toolchain.compile(source, &quietly) {
        // Where g++ fails too, clang is run again for its messages.
        Err(Error::Compile(_)) => {
            toolchain.compile_with_gcc(source, &options)?.map_or_else(|| toolchain.compile(source, &options), Ok)
        }
        result => result,
    };
    Ok(try_map(sources, host_threads(), compile)?)
}

/// Spare sources are compiled only if a symbol is missing. One that does not compile is left out: it may need another
/// chip's headers, and if it was the one wanted, the linker names the symbol.
fn link(toolchain: &Toolchain, mut objects: Vec<Object>, spare: &[PathBuf], options: &BuildOptions) -> Result<Program> {
    match toolchain.link(&objects, &BuildOptions { quiet: !spare.is_empty(), ..options.clone() }) {
        Err(Error::Link) if !spare.is_empty() => {}
        linked => return Ok(linked?),
    }
    let quietly = BuildOptions { quiet: true, ..for_host_code(options) };
    let compiled = try_map(spare, host_threads(), |source| match toolchain.compile(source, &quietly) {
        Err(Error::Compile(_)) => Ok(None),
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
    ) -> Result<Self> {
        let mut objects = compile(toolchain, sources, options)?;
        let plain = BuildOptions { chip: options.chip, asan: options.asan, ..BuildOptions::default() };
        objects.extend(compile(toolchain, &[toolchain.generated_source("planner.cpp", MAIN)?], &plain)?);
        let settings = Settings { soc: Some(options.chip.name.into()), ..Settings::default() };
        Ok(Self { planner: link(toolchain, objects, spare, options)?, settings, log_level: None, timeout: None })
    }

    pub fn describe(&self) -> Result<Description> {
        Ok(self.ask("describe", "the operator's definition", &[])?.0)
    }

    /// A code for each output tensor.
    pub fn infer_dtypes(&self, call: &Call) -> Result<Vec<u32>> {
        Ok(self.ask("types", "InferDataType", &request(call, None))?.0)
    }

    pub fn infer_shapes(&self, call: &Call, inputs: &Inputs) -> Result<Vec<Vec<i64>>> {
        Ok(self.ask("shapes", "InferShape", &request(call, Some(inputs)))?.0)
    }

    pub fn tile(&self, call: &Call, inputs: &Inputs) -> Result<Tiling> {
        let (tiling, log) = self.ask("tiling", "the tiling function", &request(call, Some(inputs)))?;
        Ok(Tiling { log, ..tiling })
    }

    fn ask<T: DeserializeOwned>(&self, step: &str, function: &'static str, request: &[u64]) -> Result<(T, String)> {
        let folder = tempfile::tempdir()?;
        let [question, answer, log] = ["request", "answer", "log"].map(|name| folder.path().join(name));
        fs::write(&question, request.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        let mut command = Command::new(self.planner.path());
        command.envs(self.log_level.map(|level| ("ASCEND_GLOBAL_LOG_LEVEL", level.to_string())));
        log_to(command.arg(step).arg(&question).arg(&answer), &log)?;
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
        let answer: Answer<T> = serde_json::from_str(&String::from_utf8_lossy(&answer))
            .with_context(|| format!("{function} is incomplete or invalid"))?;
        if answer.status == 0 { Ok((answer.result, log)) } else { Err(Obstacle::Refused { function, log }.into()) }
    }
}

/// In the order in which `asctwin::op::Request` reads it.
fn request(call: &Call, inputs: Option<&Inputs>) -> Vec<u64> {
    let mut words = Vec::new();
    push_bytes(&mut words, call.op_type.as_bytes());
    let mut push_ports = |arguments: &[Argument], values: Option<&Inputs>| {
        words.push(arguments.len() as u64);
        for (place, argument) in arguments.iter().enumerate() {
            words.push(argument.tensors.len() as u64);
            for (member, tensor) in argument.tensors.iter().enumerate() {
                words.extend([dtype_code(tensor.dtype).into(), tensor.format.into(), tensor.shape.len() as u64]);
                words.extend(tensor.shape.iter().map(|&dim| dim as u64));
                let values = values.filter(|_| argument.is_read_by_host);
                push_bytes(&mut words, values.map_or(&[], |values| values[place][member].bytes()));
                let original = tensor.original_shape.as_ref().unwrap_or(&tensor.shape);
                words.extend([tensor.original_format.into(), original.len() as u64]);
                words.extend(original.iter().map(|&dim| dim as u64));
            }
        }
    };
    push_ports(&call.inputs, inputs);
    push_ports(&call.outputs, None);
    words.push(call.attributes.len() as u64);
    for attribute in &call.attributes {
        words.push(attribute.kind as u64);
        attribute.value.push_words(&mut words);
    }
    words.push(call.signature.deterministic.into());
    words
}
