//! The user's reference: a Python function over NumPy arrays.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use asctwin_compare::{Tensor, dtype_name, read_any};
use asctwin_model::lock;
use asctwin_opdef::snake_case;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::call::{Argument, Call};
use crate::child::{Supervised, poll};
use crate::data::Inputs;
use crate::obstacle::Obstacle;

pub const PYTHON: &str = "python3";
pub const FUNCTION: &str = "the reference";

/// Interpreters are kept between calls, because starting one takes longer than most kernels.
pub struct Reference {
    pub path: PathBuf,
    /// Empty if the user names none.
    function: String,
    /// How many seconds one call may take.
    timeout: Option<f64>,
    plugin: Option<Plugin>,
    idle: Arc<Mutex<Vec<Interpreter>>>,
}

/// A function that its file registers for the vendor's test kit. It gets each tensor in the tensor's own type.
#[derive(Serialize)]
pub(crate) struct Plugin {
    pub role: Role,
    /// The operator's, as the cases spell it.
    pub name: String,
    pub keywords: Map<String, Value>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Golden,
    /// It returns the inputs that the kernel is to get.
    Input,
}

/// What the reference gives for a call. `None` stands where it says nothing.
#[derive(Default)]
pub struct Computed {
    /// One for each of `Call::results`.
    pub results: Vec<Option<Tensor>>,
    /// What it returns after the outputs: the new values of inputs, which it does not name.
    pub surplus: Vec<Option<Tensor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Ready,
    Done { surplus: usize },
    Refused(String),
    Failed(String),
}

struct Interpreter {
    python: Supervised,
    answers: Receiver<String>,
}

impl Interpreter {
    fn start() -> Result<Self> {
        let mut command = Command::new(PYTHON);
        command.args(["-u", "-c", include_str!("reference.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut python = Supervised::start(&mut command).context("a reference needs python3, with NumPy")?;
        let (output, (sender, answers)) = (python.process.stdout.take().context("no pipe")?, mpsc::channel());
        thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
        let mut interpreter = Self { python, answers };
        // The time that Python takes to start is not the reference's.
        ensure!(matches!(interpreter.answer(None)?, Answer::Ready), "a reference needs python3, with NumPy");
        Ok(interpreter)
    }

    fn answer(&mut self, timeout: Option<f64>) -> Result<Answer> {
        let answer = poll(timeout, |pause| match self.answers.recv_timeout(pause) {
            Ok(line) => Ok(serde_json::from_str(&line).ok()),
            Err(problem) => {
                if problem == RecvTimeoutError::Disconnected {
                    thread::sleep(pause);
                }
                let ended = |status| Answer::Failed(format!("Python ended without an answer ({status})"));
                Ok(self.python.process.try_wait()?.map(ended))
            }
        })?;
        let seconds = timeout.unwrap_or_default();
        Ok(answer.ok_or(Obstacle::TimedOut { function: FUNCTION, seconds, log: String::new() })?)
    }

    fn ask(&mut self, request: &Value, timeout: Option<f64>) -> Result<Answer> {
        // If it has ended, the answer says so.
        drop(self.python.process.stdin.as_mut().map(|input| writeln!(input, "{request}")));
        self.answer(timeout)
    }
}

impl Reference {
    /// `FILE` or `FILE:FUNCTION`.
    pub fn new(text: &str, timeout: Option<f64>) -> Result<Self> {
        let (path, function) = text.rsplit_once(':').filter(|_| !Path::new(text).exists()).unwrap_or((text, ""));
        ensure!(Path::new(path).is_file(), "--reference: there is no file {path}");
        let function = function.trim_start_matches(':').to_owned();
        Ok(Self { function, ..Self::at(path.as_ref(), timeout) })
    }

    pub(crate) fn at(path: &Path, timeout: Option<f64>) -> Self {
        Self { path: path.to_owned(), function: String::new(), timeout, plugin: None, idle: Arc::default() }
    }

    /// It shares our interpreters.
    pub(crate) fn for_plugin(&self, path: &Path, plugin: Plugin) -> Self {
        Self { plugin: Some(plugin), idle: self.idle.clone(), ..Self::at(path, self.timeout) }
    }

    /// For a function that returns the inputs.
    pub(crate) fn reshape_inputs(&self, call: &Call, mut inputs: Inputs) -> Result<Inputs> {
        let results = self.compute(&Call { outputs: call.inputs.clone(), ..call.clone() }, &inputs)?.results;
        for ((input, operand), result) in inputs.iter_mut().flatten().zip(call.input_tensors()).zip(results) {
            let Some(result) = result else { continue };
            let problem = format!("it gives {} elements for the input {}", result.len(), operand.describe());
            ensure!(result.len() == input.len(), Obstacle::BrokenReference(problem));
            *input = result.recast(input.dtype(), input.shape().clone());
        }
        Ok(inputs)
    }

    pub(crate) fn compute(&self, call: &Call, inputs: &Inputs) -> Result<Computed> {
        let folder = tempfile::tempdir()?;
        let mut paths = (0..).map(|number| folder.path().join(format!("{number}.npy")));
        let mut files_of = |argument: &Argument| paths.by_ref().take(argument.tensors.len()).collect::<Vec<_>>();
        let port = |it: &Argument, files: &[PathBuf]| {
            let dtypes: Vec<_> = it.tensors.iter().map(|tensor| dtype_name(tensor.dtype)).collect();
            json!({ "name": it.name, "is_list": it.is_list, "files": files, "dtypes": dtypes })
        };
        let mut given = Vec::new();
        for (input, tensors) in call.inputs.iter().zip(inputs) {
            let files = files_of(input);
            files.iter().zip(tensors).try_for_each(|(file, tensor)| asctwin_compare::write(file, tensor))?;
            given.push(port(input, &files));
        }
        let mut results = Vec::new();
        let mut result_port = |argument: &Argument| {
            let files = files_of(argument);
            results.extend(files.clone());
            port(argument, &files)
        };
        let outputs: Vec<_> = call.outputs.iter().map(&mut result_port).collect();
        let updates: Vec<_> = call.changeable_inputs().map(|(_, input)| result_port(input)).collect();
        let surplus: Vec<_> = paths.take(results.len() - call.output_tensors().count()).collect();
        let attributes: Vec<_> = call.attributes.iter().map(|it| (&it.name, it.value.to_python_json())).collect();
        let request = json!({
            "path": self.path, "function": self.function, "usual": [snake_case(&call.op_type), "reference", "golden"],
            "inputs": given, "attributes": attributes, "outputs": outputs, "updates": updates, "surplus": surplus,
            "plugin": self.plugin,
        });

        let idle = lock(&self.idle).pop();
        let mut interpreter = idle.map_or_else(Interpreter::start, Ok)?;
        let answer = interpreter.ask(&request, self.timeout)?;
        if interpreter.python.process.try_wait()?.is_none() {
            lock(&self.idle).push(interpreter);
        }
        let read = |paths: &[PathBuf]| -> Result<Vec<_>> {
            paths.iter().map(|path| path.exists().then(|| read_any(path, None, None)).transpose()).collect()
        };
        match answer {
            Answer::Done { surplus: count } => {
                Ok(Computed { results: read(&results)?, surplus: read(&surplus[..count])? })
            }
            Answer::Refused(log) => bail!(Obstacle::Refused { function: FUNCTION, log }),
            Answer::Failed(problem) => bail!(Obstacle::BrokenReference(problem)),
            Answer::Ready => bail!("Python's answer is not to the question"),
        }
    }
}
