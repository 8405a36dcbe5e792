//! The report as data. Its JSON form is a contract: fields may be added, and none may change.

use std::collections::BTreeSet;
use std::ops::Range;

use asctwin_model::{Code, CoreId, Finding, Severity, Site, Subject};
use asctwin_settings::Settings;
use serde::{Serialize, Serializer};

use crate::{Frame, Locator};

const SCHEMA: u32 = 1;
/// Repeats of a finding add their other places up to this many.
const MOST_RELATED: usize = 6;

#[derive(Debug, Serialize)]
pub struct Report {
    pub schema: u32,
    pub program: Program,
    /// Errors first, and otherwise in the order in which they were found.
    pub findings: Vec<Diagnostic>,
    /// What `--precision`, `--trace-element` and `--dump-all-tensor` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<serde_json::Value>,
}

/// How the program itself ended.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Program {
    pub exit_code: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
}

/// All the findings of one code on one line.
#[derive(Debug, Serialize)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub kernel: Option<String>,
    #[serde(serialize_with = "core_names")]
    pub cores: BTreeSet<CoreId>,
    pub count: u64,
    #[serde(flatten)]
    pub place: Place,
    pub related: Vec<RelatedPlace>,
    pub help: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct RelatedPlace {
    #[serde(flatten)]
    pub place: Place,
    pub label: String,
}

#[derive(Debug, Serialize)]
pub struct Place {
    /// `None` where no frame has the user's debug information.
    #[serde(flatten)]
    pub frame: Option<Frame>,
    /// What the source calls the tensor or queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub called_from: Vec<Frame>,
    #[serde(skip)]
    pub site: Site,
    #[serde(skip)]
    pub subject: Option<Subject>,
    #[serde(skip)]
    pub(crate) excerpt: Option<Excerpt>,
}

/// Source from the start of a place's line on, and the part to underline.
#[derive(Debug)]
pub(crate) struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

fn core_names<S: Serializer>(cores: &BTreeSet<CoreId>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cores.iter().map(CoreId::to_string))
}

impl Report {
    /// Leaves out what the settings and the comments allow, and merges the findings of each line.
    pub fn new(findings: &[Finding], settings: &Settings, program: Program) -> Self {
        let mut locator = Locator::default();
        let mut wanted: Vec<_> = findings.iter().filter(|finding| settings.reports(finding.code)).collect();
        wanted.retain(|finding| settings.scope.covers(finding));
        wanted.sort_by_key(|finding| finding.severity != Severity::Error);
        let mut merged = Vec::<Diagnostic>::new();
        for finding in wanted {
            let mut diagnostic = locator.diagnostic(finding);
            if locator.is_allowed(&mut diagnostic) {
                continue;
            }
            if settings.deny_warnings {
                diagnostic.severity = Severity::Error;
            }
            let may_merge = |known: &Diagnostic| !settings.scope.per_kernel || known.kernel == diagnostic.kernel;
            match merged.iter_mut().find(|known| may_merge(known) && known.repeats(&diagnostic)) {
                Some(known) => known.absorb(diagnostic),
                None => merged.push(diagnostic),
            }
        }
        Self { schema: SCHEMA, program, findings: merged, values: None }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// 1 for an error finding, else 3 if the program failed, else 0.
    pub fn exit_status(&self) -> i32 {
        match (self.count(Severity::Error), self.program.exit_code) {
            (1.., _) => 1,
            (0, 0) => 0,
            (0, _) => 3,
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings for keys") + "\n"
    }
}

impl Diagnostic {
    fn repeats(&self, other: &Self) -> bool {
        self.code == other.code
            && self.place.line() == other.place.line()
            && (self.place.frame.is_some() || self.message == other.message)
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.cores.extend(other.cores);
        for related in other.related {
            let is_new = self.related.iter().all(|known| known.place.line() != related.place.line());
            if is_new && self.related.len() < MOST_RELATED {
                self.related.push(related);
            }
        }
    }
}

impl Place {
    pub fn line(&self) -> Option<(&str, u32)> {
        self.frame.as_ref().map(|frame| (frame.file.as_str(), frame.line))
    }
}
