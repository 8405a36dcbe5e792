//! What a sweep says at its end.

use std::collections::{BTreeMap, BTreeSet};

use asctwin_compare::counted;
use asctwin_operator::sweep::{Record, Sweep, Trial, Verdict};

/// `command` gives the words that repeat a trial.
pub fn summarise(sweep: &Sweep, records: &[Record], smallest: &[Record], command: impl Fn(&Trial) -> String) {
    for Record { trial, verdict, .. } in smallest {
        let Verdict::Failed { cause, report } = verdict else { continue };
        let alike: Vec<_> = records.iter().filter(|record| record.cause() == Some(cause)).collect();
        let mut dtypes: Vec<_> = alike.iter().map(|record| record.trial.dtype_list()).collect();
        dtypes.dedup();
        println!("{}\n", report.trim_end());
        println!("{cause}: {} in {}", counted(alike.len(), "failure"), dtypes.join("; "));
        println!("  smallest shape: {}\n  repeat it with: {}\n", trial.shape, command(trial));
    }
    let (mut warned, mut unjudged) = (BTreeMap::new(), BTreeSet::new());
    for Record { trial, verdict, .. } in records {
        if let Verdict::Passed { warnings, uncompared } = verdict {
            warnings.iter().for_each(|code| _ = warned.entry(code).or_insert(trial));
            unjudged.extend(uncompared);
        }
    }
    for (code, trial) in warned {
        println!("warning[{code}], as in: {}", command(trial));
    }
    let refusals: Vec<_> = records.iter().filter_map(|record| Some((&record.trial, record.refusal()?))).collect();
    let (failed, refused) = (records.iter().filter_map(Record::cause).count(), refusals.len());
    if let Some((trial, reason)) = refusals.last() {
        println!("refused, as at {} {}: {reason}", trial.dtype_list(), trial.shape);
    }
    let (name, passed) = (sweep.operator.op_type(), records.len() - failed - refused);
    println!("{name}: {}: {passed} passed, {failed} failed, {refused} refused", counted(records.len(), "run"));
    if sweep.reference.is_none() {
        println!("values were not compared at other shapes; --reference does that");
    }
    for name in unjudged {
        println!(
            "`{name}` was not compared at every shape: the kernel writes it, and the reference gives nothing for it"
        );
    }
}
