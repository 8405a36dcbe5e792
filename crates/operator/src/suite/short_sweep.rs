//! A few shapes of a sweep, for an operator that ships no case that can run.

use anyhow::Result;
use asctwin_arch::DType;
use asctwin_compare::Shape;
use asctwin_model::Code;
use asctwin_opdef::codes::dtype_code;
use asctwin_opdef::{Port, snake_case};
use asctwin_settings::Settings;

use super::plugin::keywords;
use super::runner::Bench;
use super::{CaseResult, Outcome};
use crate::case::{Case, Range};
use crate::data::Generator;
use crate::judge::Judge;
use crate::obstacle::Obstacle;
use crate::reference::{Reference, Role};
use crate::sweep::{Sweep, Trial, USUAL_SHAPE};

/// Each combination of types is a kernel to compile.
const MOST_COMBINATIONS: usize = 3;
const SHAPES_EACH: usize = 6;
const NAME: &str = "sweep";

impl Bench<'_> {
    /// A `reference.py` beside `op_host`, as `--reference` takes it.
    pub fn own_reference(&self) -> Option<Reference> {
        let path = self.runner.assignment.operator.root.join("reference.py");
        path.is_file().then(|| Reference::at(&path, self.runner.settings.timeout))
    }

    /// `case` leaves everything open.
    pub fn sweep(&self, case: Case) -> Result<()> {
        if let Err(error) = self.try_sweep(case) {
            let mut result = CaseResult::of_error(error, Outcome::Skipped);
            if result.outcome == Outcome::Skipped {
                result.reason.insert_str(0, "a sweep cannot call it: ");
            }
            self.run_all(&[()], |()| NAME.to_owned(), |()| result.clone())?;
        }
        Ok(())
    }

    /// The inputs that can only be indices or counts, beside others.
    fn index_inputs(&self) -> Result<Vec<String>> {
        let (inputs, codes) = (&self.prototype()?.inputs, [DType::I32, DType::I64, DType::U32].map(dtype_code));
        let is_index = |port: &&Port| !port.dtypes.is_empty() && port.dtypes.iter().all(|code| codes.contains(code));
        let indices: Vec<_> = inputs.iter().filter(is_index).collect();
        let given = indices.iter().filter(|port| !port.is_optional() && indices.len() < inputs.len());
        Ok(given.map(|port| port.name.clone()).collect())
    }

    fn try_sweep(&self, mut case: Case) -> Result<()> {
        let (runner, operator, shape) = (self.runner, &self.operator, Shape(USUAL_SHAPE.to_vec()));
        case.fill_open_inputs(&shape);
        let indices = self.index_inputs()?;
        let zeros = |name: &String| Range { input: Some(name.clone()), low: 0.0, high: 0.0 };
        let generator = Generator { seed: runner.seed, ranges: indices.iter().map(zeros).collect() };
        let sweep = Sweep {
            operator,
            resizer: operator.resizer(&case, &generator, None)?,
            generator: &generator,
            reference: None,
            overrides: runner.overrides,
            settings: Settings { jobs: Some(runner.assignment.threads), ..runner.settings.clone() },
            most_elements: shape.elements(),
        };
        let mut combinations = sweep.declared_dtypes()?;
        anyhow::ensure!(!combinations.is_empty(), "each declared combination has a type that the twin lacks");
        combinations.truncate(MOST_COMBINATIONS);
        let mut trials = Vec::new();
        for all in sweep.trials(&combinations)?.chunk_by(|one, other| one.dtypes == other.dtypes) {
            // From the largest down, at even steps.
            trials.extend(all.iter().rev().step_by(all.len().div_ceil(SHAPES_EACH)).cloned());
        }
        let reference = self.own_reference();
        let name = |trial: &Trial| format!("{NAME} {} {}", trial.dtype_list(), trial.shape);
        let run = |trial: &Trial| {
            let result = self.run_trial(&sweep, trial, reference.as_ref(), indices.first());
            result.unwrap_or_else(|error| CaseResult::of_error(error, Outcome::Skipped))
        };
        self.run_all(&trials, name, run).map(drop)
    }

    /// Where a wrong guess of ours would explain a failure, it is the test that is broken.
    fn run_trial(
        &self,
        sweep: &Sweep,
        trial: &Trial,
        reference: Option<&Reference>,
        index: Option<&String>,
    ) -> Result<CaseResult> {
        let case = sweep.resizer.resized(Some(&trial.shape), &trial.dtypes)?;
        let (call, inputs) = self.operator.call(&case, sweep.generator)?;
        if trial.shape.len() != USUAL_SHAPE.len() && self.operator.tile(&call, &inputs)?.read_past_rank {
            anyhow::bail!(Obstacle::Refused { function: "the tiling function", log: "it reads more axes".into() });
        }
        let guessed = call.output_tensors().find(|it| it.has_guessed_shape).map(|tensor| tensor.name.clone());
        let has_attributes = !call.attributes.is_empty();
        let told = keywords(&call, NAME, self.operator.kernel.spec.options.chip);
        let golden = self.plugins.find(Role::Golden, &snake_case(&call.op_type), told);
        let Sweep { overrides, settings, .. } = sweep;
        let judge =
            Judge { reference: reference.or(golden.as_ref()), overrides: *overrides, own_limits: &[], settings };

        let (mut result, unwritten) = self.judge(call, inputs, judge)?;
        let is_about_size =
            [Code::ReadUninitialized, Code::WriteOutOfBounds].iter().any(|it| it.name() == result.reason);
        let doubts = [
            index.map(|name| format!("the values of `{name}`")),
            guessed.filter(|_| is_about_size && judge.reference.is_none()).map(|name| format!("the shape of `{name}`")),
            unwritten.filter(|_| has_attributes).map(|name| format!("the attributes that `{name}` needs")),
        ];
        let doubt = doubts.into_iter().flatten().next();
        match (result.outcome, doubt) {
            (Outcome::Broken, _) if reference.is_none() => result.outcome = Outcome::Skipped,
            (Outcome::Wrong, Some(doubt)) => {
                result.outcome = Outcome::Broken;
                result.reason = format!("{}, but a sweep has to guess {doubt}; ship a case", result.reason);
            }
            (Outcome::Wrong, None) => {
                result.report += "\nnote: a sweep made this call up, and the tiling function takes it; a case of the \
                                  operator's own would run in its place";
            }
            _ => {}
        }
        Ok(result)
    }
}
