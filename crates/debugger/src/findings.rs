//! Stopping at errors.

use std::collections::BTreeSet;
use std::sync::Mutex;

use asctwin_model::{Code, CoreId, Finding, Severity, Site, lock};
use asctwin_report::{Program, Report};
use asctwin_session::{current, output};
use serde_json::json;

use super::board;

/// Stops once for each code and line that the report would show as an error. `core` is the calling thread's.
pub fn stop_at_new_errors(findings: &[Finding], core: Option<CoreId>) {
    static SITES: Mutex<BTreeSet<(Code, Severity, Site)>> = Mutex::new(BTreeSet::new());
    static LINES: Mutex<BTreeSet<(Code, String, u32)>> = Mutex::new(BTreeSet::new());
    for finding in findings {
        if !lock(&SITES).insert((finding.code, finding.severity, finding.site)) {
            continue;
        }
        let session = current();
        let mut finding = finding.clone();
        finding.cores.extend(core);
        let launch = session.monitor().running_launch();
        finding.kernel = finding.kernel.or(launch.map(|launch| launch.kernel.clone()));
        for diagnostic in Report::new(&[finding], &session.settings(), Program::default()).findings {
            let (file, line) = diagnostic.place.line().unwrap_or_default();
            if diagnostic.severity == Severity::Error && lock(&LINES).insert((diagnostic.code, file.to_owned(), line)) {
                let cores: Vec<_> = diagnostic.cores.iter().map(CoreId::to_string).collect();
                board::stop(
                    json!({ "reason": "finding", "text": diagnostic.to_text(output::is_coloured()), "cores": cores }),
                );
            }
        }
    }
}
