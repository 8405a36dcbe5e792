//! What became of a case, and of an operator.

use std::collections::BTreeSet;
use std::path::PathBuf;

use asctwin_model::Code;
use asctwin_toolchain::Diagnosis;
use serde::{Deserialize, Serialize};

use crate::judge::{BROKEN_REFERENCE, TIMEOUT, Verdict};
use crate::junit::{Ending, Entry, document};
use crate::reference::FUNCTION;

/// A library has thousands of cases, whose reports are all kept to the end.
const MOST_REPORT_BYTES: usize = 16 << 10;

/// A later one counts for more in the outcome of an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Skipped,
    /// No check has found anything, and there were no values to compare with.
    Uncompared,
    Passed,
    TwinLacks,
    /// The test itself failed: its file, its golden function, or the process that ran it.
    Broken,
    NotBuilt,
    Wrong,
}

impl Outcome {
    /// As the table has them.
    pub const ALL: [Self; 7] =
        [Self::Passed, Self::Uncompared, Self::Wrong, Self::NotBuilt, Self::TwinLacks, Self::Broken, Self::Skipped];

    pub fn words(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Uncompared => "uncompared",
            Self::Passed => "passed",
            Self::TwinLacks => "the twin lacks it",
            Self::Broken => "broken test",
            Self::NotBuilt => "did not build",
            Self::Wrong => "wrong",
        }
    }

    pub fn is_trouble(self) -> bool {
        self > Self::Passed
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    /// Empty for what concerns the whole operator.
    pub name: String,
    pub outcome: Outcome,
    /// One line. For `Wrong` it is a cause, as in a sweep.
    pub reason: String,
    pub report: String,
    pub warnings: BTreeSet<String>,
    pub seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct Tested {
    pub op_type: String,
    pub folder: PathBuf,
    #[serde(skip)]
    pub label: String,
    pub outcome: Outcome,
    pub seconds: f64,
    pub cases: Vec<CaseResult>,
    /// What the compilers said, if something did not build or the process did not reach its end.
    pub log: String,
}

/// The start of a long text, where the first finding is.
pub(super) fn abridged(text: &str) -> String {
    match (0..=MOST_REPORT_BYTES).rfind(|&end| text.len() > MOST_REPORT_BYTES && text.is_char_boundary(end)) {
        Some(end) => format!("{}\n({} bytes are left out)", &text[..end], text.len() - end),
        None => text.trim_end().to_owned(),
    }
}

impl CaseResult {
    /// A text of several lines is kept whole as the report.
    pub(super) fn new(outcome: Outcome, text: &str) -> Self {
        let (reason, rest) = text.split_once('\n').unwrap_or((text, ""));
        Self {
            name: String::new(),
            outcome,
            reason: abridged(reason.trim_end_matches(':')),
            report: if rest.is_empty() { String::new() } else { abridged(text) },
            warnings: BTreeSet::new(),
            seconds: 0.0,
        }
    }

    pub(super) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// `is_compared` tells whether any output had values to be compared with.
    pub(super) fn of_verdict(verdict: Verdict, is_compared: bool) -> Self {
        match verdict {
            Verdict::Passed { warnings, uncompared } => {
                let uncompared = uncompared.iter().map(|name| format!("`{name}` is not compared"));
                let outcome = if is_compared { Outcome::Passed } else { Outcome::Uncompared };
                Self { warnings: warnings.into_iter().chain(uncompared).collect(), ..Self::new(outcome, "") }
            }
            Verdict::Refused { reason } => match reason.split_once(":\n").filter(|_| reason.starts_with(FUNCTION)) {
                Some((_, why)) => {
                    Self::new(Outcome::Skipped, &format!("no check fails, but nothing is compared: {why}"))
                }
                None => Self::new(Outcome::Skipped, &reason),
            },
            Verdict::Failed { cause, report } => {
                let (outcome, reason) = match cause.as_str() {
                    BROKEN_REFERENCE => (Outcome::Broken, "the golden function failed"),
                    TIMEOUT if report.starts_with(&format!("error: {FUNCTION}")) => (Outcome::Broken, TIMEOUT),
                    code if code == Code::Unsupported.name() => {
                        (Outcome::TwinLacks, report.lines().find(|line| line.contains(code)).unwrap_or(code))
                    }
                    cause => (Outcome::Wrong, cause),
                };
                Self { report: abridged(&report), ..Self::new(outcome, reason) }
            }
        }
    }

    /// An error that is not the build's has the outcome `otherwise`.
    pub(super) fn of_error(error: anyhow::Error, otherwise: Outcome) -> Self {
        match error.downcast_ref().and_then(asctwin_toolchain::Error::diagnosis) {
            Some(lack @ Diagnosis::TwinLacks(_)) => Self::new(Outcome::TwinLacks, &lack.to_string()),
            Some(diagnosis) => Self::new(Outcome::NotBuilt, &diagnosis.to_string()),
            None => match crate::judge::verdict_of(error) {
                Ok(Verdict::Refused { reason }) => Self::new(otherwise, &reason),
                Ok(verdict) => Self::of_verdict(verdict, false),
                Err(error) => {
                    // Cases with one cause are shown together, wherever each is stated.
                    Self {
                        report: abridged(&format!("{error:#}")),
                        ..Self::new(otherwise, &error.root_cause().to_string())
                    }
                }
            },
        }
    }

    /// Whether the operator's log has the details.
    pub fn is_in_log(&self) -> bool {
        self.outcome.is_trouble() && self.report.is_empty()
    }
}

impl Tested {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.cases.iter().filter(|case| case.outcome == outcome).count()
    }
}

/// `command` gives the words that repeat a case.
pub fn junit(operators: &[Tested], command: impl Fn(&Tested, &CaseResult) -> String) -> String {
    let entry = |operator: &Tested, case: &CaseResult| {
        let ending = match case.outcome {
            Outcome::Passed | Outcome::Uncompared => Ending::Passed,
            Outcome::Skipped | Outcome::TwinLacks => Ending::Skipped(case.reason.clone()),
            Outcome::Broken | Outcome::NotBuilt | Outcome::Wrong => {
                let report = if case.is_in_log() { &operator.log } else { &case.report };
                let text = format!("{report}\nrepeat it with: {}", command(operator, case));
                Ending::Failed { kind: case.outcome.words().to_owned(), message: case.reason.clone(), text }
            }
        };
        let name = if case.name.is_empty() { &operator.op_type } else { &case.name };
        let mark = if case.outcome == Outcome::Uncompared { " (uncompared)" } else { "" };
        Entry { name: format!("{name}{mark}"), seconds: case.seconds, ending }
    };
    let suite = |it: &Tested| (it.label.clone(), it.cases.iter().map(|case| entry(it, case)).collect());
    document(&operators.iter().map(suite).collect::<Vec<_>>())
}
