//! Builds one operator and runs its cases.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use asctwin_compare::{Overrides, Rule};
use asctwin_model::Code;
use asctwin_opdef::{Prototype, snake_case};
use asctwin_settings::Settings;
use asctwin_toolchain::{BuildOptions, Toolchain};

use super::plugin::{Plugins, keywords};
use super::shipped::{self, Shipped, Stated};
use super::{Assignment, CaseResult, Outcome, Pattern};
use crate::call::Call;
use crate::case::Case;
use crate::data::{Generator, Inputs};
use crate::judge::{Judge, MOST_TIMEOUTS, TIMEOUT, Verdict};
use crate::obstacle::Obstacle;
use crate::operator::{Operator, Overrule};
use crate::parallel::try_map;
use crate::reference::{FUNCTION, Role};
use crate::workdir::WorkDir;

pub struct Runner<'a> {
    pub assignment: &'a Assignment,
    /// Empty for all.
    pub cases: &'a [Pattern],
    /// Whether cases in the folders of other chips run too.
    pub borrows: bool,
    pub seed: u64,
    pub overrides: Overrides,
    pub settings: Settings,
    /// In all the tensors of a case together.
    pub most_elements: usize,
}

/// An operator whose host code is built.
pub(super) struct Bench<'a> {
    pub runner: &'a Runner<'a>,
    pub operator: Operator<'a>,
    pub plugins: Plugins,
    timeouts: AtomicUsize,
    has_launched: AtomicBool,
}

impl Runner<'_> {
    /// The results go where the assignment says.
    pub fn run(&self, toolchain: &Toolchain, options: BuildOptions, overrule: Overrule) -> Result<()> {
        let (found, chip) = (&self.assignment.operator, options.chip);
        let mut open = Case::of_operator(&found.op_type);
        let overrule = Overrule { threads: Some(self.assignment.threads), ..overrule };
        let operator = match Operator::of_project(toolchain, &found.root, &mut open, options, overrule) {
            Ok(operator) => operator,
            Err(error) => return self.assignment.record(&CaseResult::of_error(error, Outcome::NotBuilt)),
        };
        let (files, work) = (shipped::files_of(&found.root)?, tempfile::tempdir()?);
        let plugins = Plugins::among(&files, self.settings.timeout);
        let bench = Bench { runner: self, operator, plugins, timeouts: 0.into(), has_launched: false.into() };
        let mut cases = shipped::cases(&files, found, bench.prototype()?, chip, work.path())?;
        cases.retain(|case| self.borrows || !case.is_borrowed);
        let outcomes = bench.run_all(&cases, |case| case.name.clone(), |case| bench.run_shipped(case))?;
        if !bench.has_launched.load(Ordering::Relaxed) && outcomes.iter().all(|&outcome| outcome == Outcome::Skipped) {
            bench.sweep(open)?;
        }
        Ok(())
    }
}

impl Bench<'_> {
    pub fn prototype(&self) -> Result<&Prototype> {
        self.operator.host.as_ref().map(|(_, prototype)| prototype).context("the operator has no host code")
    }

    /// Runs and records those that the user wants.
    pub fn run_all<T: Sync>(
        &self,
        cases: &[T],
        name_of: impl Fn(&T) -> String + Sync,
        run: impl Fn(&T) -> CaseResult + Sync,
    ) -> Result<Vec<Outcome>> {
        let Runner { assignment, cases: wanted, .. } = self.runner;
        let is_wanted = |case: &&T| wanted.is_empty() || wanted.iter().any(|it| it.0.matches(&name_of(case)));
        try_map(&Vec::from_iter(cases.iter().filter(is_wanted)), assignment.threads, |case| {
            let start = Instant::now();
            let result = match self.timeouts.load(Ordering::Relaxed) {
                MOST_TIMEOUTS.. => CaseResult::new(Outcome::Skipped, "too many cases before it timed out"),
                _ => run(case),
            };
            self.timeouts.fetch_add((result.reason == TIMEOUT).into(), Ordering::Relaxed);
            let result = CaseResult { seconds: start.elapsed().as_secs_f64(), ..result.named(&name_of(case)) };
            assignment.record(&result).map(|()| result.outcome)
        })
    }

    fn run_shipped(&self, Shipped { name, is_borrowed, stated }: &Shipped) -> CaseResult {
        let stated = match stated {
            Ok(stated) => stated,
            Err(result) => return result.clone(),
        };
        let if_refused = if *is_borrowed { Outcome::Skipped } else { Outcome::Broken };
        let mut result = self.run_stated(name, stated).unwrap_or_else(|error| match error.downcast_ref() {
            Some(Obstacle::Refused { function: FUNCTION, log }) => CaseResult::new(Outcome::Skipped, log),
            Some(Obstacle::Refused { .. }) if !is_borrowed => {
                CaseResult { report: error.to_string(), ..CaseResult::new(Outcome::Wrong, "refused") }
            }
            _ => {
                let mut result = CaseResult::of_error(error, if_refused);
                if result.outcome == Outcome::Skipped {
                    if result.report.is_empty() {
                        result.report = result.reason;
                    }
                    result.reason = "it is written for another chip, and this one's host code does not take it".into();
                }
                result
            }
        });
        if *is_borrowed && result.outcome == Outcome::Wrong {
            result.report += "\nnote: the case is in another chip's folder; --own-cases leaves such cases out";
        }
        result.warnings.extend(stated.case.warnings.iter().cloned());
        result
    }

    fn run_stated(&self, name: &str, stated: &Stated) -> Result<CaseResult> {
        let Runner { seed, most_elements, settings, .. } = self.runner;
        let mut case = stated.case.clone();
        case.align(self.prototype()?)?;
        let shapes = case.parameters().flat_map(|it| &it.tensors).filter_map(|tensor| tensor.shape.as_ref());
        let elements = shapes.fold(0_usize, |sum, shape| sum.saturating_add(shape.elements()));
        if elements > *most_elements {
            let reason = format!("it has more elements than --max-elements {most_elements}\nit has {elements}");
            return Ok(CaseResult::new(Outcome::Skipped, &reason));
        }
        case.settle_data(settings.timeout)?;
        let generator = Generator { seed: *seed, ranges: Vec::new() };
        let (call, inputs) = self.operator.call(&case, &generator)?;
        let as_stated: Vec<_> = call.output_tensors().map(|tensor| tensor.shape.elements()).collect();
        let result = self.run_call(name, stated, call, inputs)?;
        if !result.outcome.is_trouble() || stated.op_name.is_none() || !self.prototype()?.infers_shape {
            return Ok(result);
        }
        // TTK runs a case whose output shapes are wrong, so libraries ship such cases.
        case.outputs.iter_mut().flat_map(|output| &mut output.tensors).for_each(|tensor| tensor.shape = None);
        let differs = |(call, _): &(Call, _)| {
            let inferred = || call.output_tensors().map(|tensor| tensor.shape.elements());
            inferred().ne(as_stated.iter().copied()) && inferred().all(|elements| elements <= *most_elements)
        };
        let inferred = self.operator.call(&case, &generator).ok().filter(differs);
        match inferred.and_then(|(call, inputs)| self.run_call(name, stated, call, inputs).ok()) {
            Some(mut other) if !other.outcome.is_trouble() => {
                other.warnings.insert("it runs with InferShape's output shapes, and fails with its own".into());
                Ok(other)
            }
            _ => Ok(result),
        }
    }

    fn run_call(&self, name: &str, stated: &Stated, mut call: Call, mut inputs: Inputs) -> Result<CaseResult> {
        let Runner { settings, overrides, .. } = self.runner;
        stated.overwrites.iter().for_each(|(output, input)| call.outputs[*output].name.clone_from(input));

        let mut told = keywords(&call, name, self.operator.kernel.spec.options.chip);
        told.extend(stated.keywords.clone());
        let own_name = snake_case(&call.op_type);
        let plugin = |role| {
            [stated.op_name.as_ref()?, &own_name]
                .into_iter()
                .find_map(|name| self.plugins.find(role, name, told.clone()))
        };
        if let Some(shaper) = plugin(Role::Input) {
            inputs = shaper.reshape_inputs(&call, inputs)?;
        }
        let golden = match &stated.op_name {
            _ if stated.case.golden_files() > 0 => None,
            Some(_) => plugin(Role::Golden),
            None => self.own_reference(),
        };
        let has_users_limits = overrides.rule != Rule::default()
            || overrides.relative.or(overrides.absolute).or(overrides.share).is_some();
        let own_limits = if has_users_limits { &[][..] } else { &stated.limits };
        let judge = Judge { reference: golden.as_ref(), overrides: *overrides, own_limits, settings };
        Ok(self.judge(call, inputs, judge)?.0)
    }

    /// A case cannot say that an attribute turns an output off. So one that has no golden values may stay unwritten,
    /// if the kernel writes another. The name of such an output that has golden values is given too.
    pub fn judge(&self, mut call: Call, inputs: Inputs, judge: Judge) -> Result<(CaseResult, Option<String>)> {
        let attempt = |call: Call, inputs| {
            let folder = tempfile::tempdir()?;
            let work = WorkDir::new(folder.path(), Vec::new())?;
            let launch = self.operator.prepare(call, inputs, &work)?;
            self.has_launched.fetch_or(launch.program.is_some(), Ordering::Relaxed);
            anyhow::Ok((judge.judge(&launch)?, launch.inputs))
        };
        let ((mut verdict, mut outputs), inputs) = attempt(call.clone(), inputs)?;
        let mut unwritten: Vec<_> = outputs.iter().filter(|output| output.is_unwritten()).collect();
        let may_be_cause = matches!(&verdict, Verdict::Failed { cause, .. } if cause == Code::ReadUninitialized.name());
        if !may_be_cause || unwritten.len() == call.output_tensors().count() {
            unwritten.clear();
        }
        let missed = unwritten.iter().find(|output| output.golden.is_some()).map(|output| output.name.clone());
        let spare: Vec<_> = unwritten.iter().filter(|_| missed.is_none()).map(|output| output.name.clone()).collect();
        if !spare.is_empty() {
            call.outputs.iter_mut().filter(|it| spare.contains(&it.name)).for_each(|output| output.leave_unused());
            drop(outputs);
            (verdict, outputs) = attempt(call, inputs)?.0;
        }
        let mut result = CaseResult::of_verdict(verdict, outputs.iter().any(|output| output.golden.is_some()));
        result.warnings.extend(spare.iter().map(|name| format!("`{name}` is never written")));
        Ok((result, missed))
    }
}
