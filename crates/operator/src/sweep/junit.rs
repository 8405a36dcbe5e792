//! A sweep's results as JUnit XML.

use super::{Record, Trial, Verdict};
use crate::junit::{Ending, Entry, document};

/// `command` gives the words that repeat a trial.
pub fn junit(op_type: &str, records: &[Record], command: impl Fn(&Trial) -> String) -> String {
    let entry = |Record { trial, verdict, time }: &Record| {
        let ending = match verdict {
            Verdict::Passed { .. } => Ending::Passed,
            Verdict::Refused { reason } => Ending::Skipped(reason.clone()),
            Verdict::Failed { cause, report } => {
                let text = format!("{report}\nrepeat it with: {}", command(trial));
                Ending::Failed { kind: cause.clone(), message: cause.clone(), text }
            }
        };
        Entry { name: format!("{} {}", trial.dtype_list(), trial.shape), seconds: time.as_secs_f64(), ending }
    };
    document(&[(op_type.to_owned(), records.iter().map(entry).collect())])
}
