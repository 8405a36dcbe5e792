//! Runs one call of an operator out of the user's sight, and gives its verdict. Sweeps and suites are made of these.

use anyhow::Result;
use asctwin_compare::{Comparison, Overrides};
use asctwin_settings::Settings;
use serde::Serialize;

use crate::child::{log_to, read_log};
use crate::launch::{Checked, Launch};
use crate::obstacle::Obstacle;
use crate::reference::Reference;

pub const TIMEOUT: &str = "timeout";
pub const BROKEN_REFERENCE: &str = "reference";
/// The warning for an output that only the case's own limits let pass.
const LOOSE_LIMITS: &str = "within-the-cases-tolerance";
/// A series of runs has failed by then, and each further one would take as long.
pub const MOST_TIMEOUTS: usize = 3;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Passed {
        /// The codes of its warnings.
        warnings: Vec<String>,
        /// What the kernel wrote, and the reference says nothing of.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        uncompared: Vec<String>,
    },
    /// The operator, or the reference, does not take the shape.
    Refused { reason: String },
    /// `cause` is a finding's code, or one of `mismatch`, `reference`, `tiling-crash`, `no-kernel` and `crash`.
    Failed { cause: String, report: String },
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub reference: Option<&'a Reference>,
    pub overrides: Overrides,
    /// The limits that a case states for each output tensor. An output passes by those, or by `overrides`.
    pub own_limits: &'a [Option<Overrides>],
    pub settings: &'a Settings,
}

fn failed(cause: &str, report: String) -> Verdict {
    Verdict::Failed { cause: cause.to_owned(), report }
}

/// The verdict on a call at which the user's code gets in the way. Any other error is handed back.
pub fn verdict_of(error: anyhow::Error) -> Result<Verdict> {
    let cause = match error.downcast_ref() {
        Some(Obstacle::Refused { .. }) => return Ok(Verdict::Refused { reason: error.to_string() }),
        Some(Obstacle::Crashed { .. }) => "tiling-crash",
        Some(Obstacle::TimedOut { .. }) => TIMEOUT,
        Some(Obstacle::NoKernel { .. }) => "no-kernel",
        Some(Obstacle::BrokenReference(_)) => BROKEN_REFERENCE,
        None => return Err(error),
    };
    Ok(failed(cause, format!("error: {error}")))
}

impl Judge<'_> {
    /// Gives the outputs too.
    pub fn judge(&self, launch: &Launch) -> Result<(Verdict, Vec<Checked>)> {
        // Whatever the reference does, the checks still run.
        let (expected, unjudged) = match launch.expected(self.reference) {
            Ok(expected) => (expected, None),
            Err(error) => (launch.expected(None)?, Some(verdict_of(error)?)),
        };
        if launch.program.is_none() {
            let idle = Verdict::Refused { reason: "every output is empty, so nothing is launched".into() };
            return Ok((unjudged.unwrap_or(idle), Vec::new()));
        }

        let (mut command, log) = (launch.command()?, tempfile::NamedTempFile::new()?);
        log_to(&mut command, log.path())?;
        let outcome = Launch::run(&mut command, &Settings { jobs: Some(1), ..self.settings.clone() })?;
        let mut report = format!("{}\n{}\n", launch.call.describe(), read_log(log.path())?);
        let mut outputs = if launch.has_outputs() { launch.check(expected, self.overrides)? } else { Vec::new() };
        let is_excused = self.excuse(&mut outputs)?;
        for output in outputs.iter().filter(|output| output.differs()) {
            report.extend(output.comparison().map(|comparison| format!("{}: {comparison}", output.name)));
        }
        report += &launch.doubts(&outcome.report, &outputs);
        let error = outcome.findings().iter().find(|finding| finding["severity"] == "error");
        let verdict = match error.and_then(|finding| finding["code"].as_str()) {
            Some(code) => failed(code, report),
            None if !outcome.status.success() => failed("crash", report),
            None if !launch.has_outputs() => failed("crash", format!("{report}error: {}", Launch::ENDED_EARLY)),
            None if outputs.iter().any(Checked::differs) => failed("mismatch", report),
            None => unjudged.unwrap_or_else(|| {
                let codes = outcome.findings().iter().filter_map(|finding| finding["code"].as_str());
                let warnings = codes.chain(is_excused.then_some(LOOSE_LIMITS)).map(String::from).collect();
                let uncompared = outputs.iter().filter(|it| self.reference.is_some() && it.golden.is_none());
                Verdict::Passed { warnings, uncompared: uncompared.map(|output| output.name.clone()).collect() }
            }),
        };
        Ok((verdict, outputs))
    }

    /// Lets the outputs pass that keep the case's own limits, and tells whether any needed that.
    fn excuse(&self, outputs: &mut [Checked]) -> Result<bool> {
        let mut is_needed = false;
        for (output, limits) in outputs.iter_mut().zip(self.own_limits).filter(|(output, _)| output.differs()) {
            let (Some((golden, comparison)), Some(limits)) = (&mut output.golden, limits) else { continue };
            let lenient = Comparison::new(&output.actual, golden, *limits, None)?;
            if lenient.passed {
                (*comparison, is_needed) = (lenient, true);
            }
        }
        Ok(is_needed)
    }
}
