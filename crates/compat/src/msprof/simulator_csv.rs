//! One core's time by instruction and by line, as the vendor's simulator writes it. Cycles take in stalls.

use std::collections::BTreeMap;

use asctwin_profile::{Lines, line_costs};
use asctwin_timeline::{Measured, MeasuredCore};

use super::words::{detail, pipe_name};
use super::{as_text, header};

fn cost(measured: &Measured, calls: u64, cycles: f64) -> [String; 3] {
    [calls.to_string(), format!("{cycles:.0}"), format!("{:.6}", measured.costs.microseconds(cycles))]
}

pub fn instructions(measured: &Measured, core: &MeasuredCore, lines: &mut Lines) -> Vec<Vec<String>> {
    let mut totals = BTreeMap::<_, (u64, f64)>::new();
    for (source, spent) in &core.sources {
        let detail = format!("{} {}", lines.of(source.site), detail(source));
        let (calls, cycles) = totals.entry((detail, source.name, source.pipe)).or_default();
        (*calls, *cycles) = (*calls + source.facts.calls, *cycles + spent.busy + spent.stalled);
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
    let rows = totals.into_iter().map(|((detail, name, pipe), (calls, cycles))| {
        let start = [name, "NA", pipe_name(pipe)].map(str::to_owned);
        start.into_iter().chain(cost(measured, calls, cycles)).chain([as_text(detail.trim_end())]).collect()
    });
    [header("instr,addr,pipe,call_count,cycles,running_time(us),detail")].into_iter().chain(rows).collect()
}

pub fn code(measured: &Measured, core: &MeasuredCore, lines: &mut Lines) -> Vec<Vec<String>> {
    let mut costs = line_costs([core], lines);
    costs.sort_by(|a, b| (b.cycles + b.stall_cycles).total_cmp(&(a.cycles + a.stall_cycles)));
    let rows = costs.into_iter().map(|line| {
        let cost = cost(measured, line.calls, line.cycles + line.stall_cycles);
        [as_text(&line.at.to_string())].into_iter().chain(cost).collect()
    });
    [header("code,call_count,cycles,running_time(us)")].into_iter().chain(rows).collect()
}
