//! What the report says of a run under a hostile schedule.

use asctwin_model::{Code, Finding, Findings, Schedule};

use super::Plan;
use crate::memory::Change;

const MOST_ALLOCATIONS_NAMED: usize = 3;

pub(super) fn blame_schedule(findings: &mut [Finding], schedule: Schedule) {
    for finding in findings {
        finding.message = format!("under `--schedule {schedule}`, {}", finding.message);
    }
}

pub(super) fn report_changes(mut changes: Vec<Change>, plan: &Plan) -> Vec<Finding> {
    // What the relay holds is no result.
    changes.retain(|change| Some(change.allocation.span.start) != plan.relay);
    let (kernel, bytes) = (&plan.info.kernel, changes.iter().map(|change| change.bytes).sum::<usize>());
    let unit = if bytes == 1 { "byte" } else { "bytes" };
    let message = || format!("the hostile schedule changes {bytes} {unit} of what `{kernel}` leaves in global memory");
    let mut findings = Findings::default();
    if bytes > 0
        && let Some(finding) = findings.report(Code::ScheduleDependent, plan.info.site, message)
    {
        for Change { allocation, first, bytes } in changes.into_iter().take(MOST_ALLOCATIONS_NAMED) {
            let label = format!("{bytes} in this allocation, from byte {}", first - allocation.span.start);
            finding.related(allocation.allocated_at, label);
        }
        finding.help("a device can give either result if the cause is a race. With no race in the report, look for a \
             `ReadGmByPassDCache` that does not wait for its value, or for a `static` variable: the kernel has run twice");
    }
    findings.take()
}
