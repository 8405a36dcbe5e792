//! What `test` says at its end: each kind of trouble once, what was skipped, and the table.

use std::collections::BTreeMap;

use asctwin_compare::counted;
use asctwin_operator::suite::{CaseResult, Outcome, Tested};

/// How many kinds of trouble, reasons for skipping and warnings are shown for an operator. The reports have all.
const MOST_KINDS: usize = 3;

/// `command` gives the words that repeat a case.
pub fn show(operators: &[Tested], command: impl Fn(&Tested, &CaseResult) -> String) {
    for operator in operators {
        show_trouble(operator, &command);
    }
    for Tested { label, cases, .. } in operators {
        let skipped = cases.iter().filter(|case| case.outcome == Outcome::Skipped).map(|case| &case.reason);
        show_commonest(&format!("{label}: skipped"), skipped);
        show_commonest(&format!("{label}: warning in"), cases.iter().flat_map(|case| &case.warnings));
    }
    show_table(operators);
}

fn show_trouble(operator: &Tested, command: impl Fn(&Tested, &CaseResult) -> String) {
    let mut troubled: Vec<_> = operator.cases.iter().filter(|case| case.outcome.is_trouble()).collect();
    troubled.sort_by_key(|case| (std::cmp::Reverse(case.outcome), &case.reason));
    let mut log = Some(&operator.log);
    for alike in troubled.chunk_by(|one, other| one.reason == other.reason).take(MOST_KINDS) {
        let case @ CaseResult { name, outcome, reason, report, .. } = alike[0];
        println!("== {}: {}: {reason}", operator.label, outcome.words());
        if !name.is_empty() {
            println!("in {}, such as {name}", counted(alike.len(), "case"));
        }
        if let Some(text) = if case.is_in_log() { log.take() } else { Some(report) } {
            println!("{text}");
        }
        println!("repeat it with: {}\n", command(operator, case));
    }
}

fn show_commonest<'a>(start: &str, texts: impl Iterator<Item = &'a String>) {
    let mut counts = BTreeMap::<_, usize>::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for (text, count) in counts.into_iter().take(MOST_KINDS) {
        println!("{start} {}: {text}", counted(count, "case"));
    }
}

/// It counts cases, and its last row counts each operator under its outcome.
fn show_table(operators: &[Tested]) {
    let width = operators.iter().map(|it| it.label.chars().count()).fold("operators".len(), usize::max);
    let row = |first: &str, cell: &dyn Fn(Outcome) -> String| {
        let cells = Outcome::ALL.map(|outcome| format!("  {:>1$}", cell(outcome), outcome.words().len()));
        println!("{first:width$}{}", cells.concat());
    };
    let figure = |count: usize| if count == 0 { ".".to_owned() } else { count.to_string() };
    println!();
    row("", &|outcome| outcome.words().to_owned());
    for operator in operators {
        row(&operator.label, &|outcome| figure(operator.count(outcome)));
    }
    row("cases", &|outcome| figure(operators.iter().map(|it| it.count(outcome)).sum()));
    row("operators", &|outcome| figure(operators.iter().filter(|it| it.outcome == outcome).count()));
}
