//! Words a launch in which no core can run: where each waits, and for what.

use std::collections::BTreeMap;
use std::fmt;

use asctwin_arch::Space;
use asctwin_model::{Code, CoreId, Findings, LaunchInfo, MemoryView, Site};

use super::signals::Switchboard;
use super::{Wait, Waiter};
use crate::{Memory, WordCondition};

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Nothing => write!(f, "its turn"),
            Self::Flag { api, id } => write!(f, "cross-core flag {id} in `{api}`"),
            Self::Word { api, condition: WordCondition::Equals(value), .. } => {
                write!(f, "a word of global memory to be {value} in `{api}`")
            }
            Self::Word { api, condition: WordCondition::AtLeast(value), .. } => {
                write!(f, "a word of global memory to reach {value} in `{api}`")
            }
            Self::Message { api, protocol } => write!(f, "a message of {} in `{api}`", protocol.name),
            Self::Change { .. } => write!(f, "global memory to change, in a polling loop"),
        }
    }
}

pub(super) fn explain(
    launch: &LaunchInfo,
    waiters: &BTreeMap<CoreId, Waiter>,
    switchboard: &Switchboard,
    memory: &Memory,
    findings: &mut Findings,
) {
    let mut places: Vec<(Site, Vec<CoreId>)> = Vec::new();
    for (&core, waiter) in waiters {
        match places.iter_mut().find(|(site, _)| *site == waiter.site) {
            Some((_, cores)) => cores.push(core),
            None => places.push((waiter.site, vec![core])),
        }
    }
    // Whoever waits for a message is held up by a core that waits for something else.
    places.sort_by_key(|(_, cores)| matches!(waiters[&cores[0]].wait, Wait::Message { .. }));
    let describe = |cores: &[CoreId]| {
        let verb = if cores.len() == 1 { "waits" } else { "wait" };
        format!("{} {verb} for {}", list(cores), waiters[&cores[0]].wait)
    };
    let (site, cores) = &places[0];
    let Some(finding) = findings.error(Code::Deadlock, *site, || format!("the kernel hangs: {}", describe(cores)))
    else {
        return;
    };
    finding.cores.extend(waiters.keys());
    for (site, cores) in &places[1..] {
        finding.related(*site, describe(cores));
    }
    let ended: Vec<_> = launch.cores.iter().copied().filter(|core| !waiters.contains_key(core)).collect();
    let mut causes = Vec::new();
    match waiters[&cores[0]].wait {
        Wait::Flag { id, .. } => match switchboard.missing_senders(cores[0], id).as_slice() {
            [] if switchboard.has_blocks_in_line() => {}
            [] => causes.push(format!("no core has set flag {id} for {}", cores[0])),
            missing => causes.push(format!("it also takes a set from {}", list(missing))),
        },
        Wait::Word { span, .. } => {
            let value = memory.bytes(Space::Gm, span).map(bytemuck::pod_read_unaligned::<i32>);
            causes.extend(
                value.map(|value| format!("the word holds {value}; a workspace for signals must start as zeros")),
            );
        }
        Wait::Message { protocol, .. } => causes.push(protocol.help.to_owned()),
        Wait::Nothing | Wait::Change { .. } => {}
    }
    if !ended.is_empty() {
        causes.push(format!("{} already left the kernel", list(&ended)));
    }
    if switchboard.has_blocks_in_line() {
        causes.push(format!(
            "{} blocks do not fit on {} at once, and a kernel that synchronises cores needs them all to",
            launch.blocks, launch.chip.name
        ));
    }
    if !causes.is_empty() {
        finding.help(causes.join("; "));
    }
}

/// Sorted cores in ranges, such as `aic0, aiv2-aiv7`.
fn list(cores: &[CoreId]) -> String {
    let ranges = cores.chunk_by(|a, b| a.kind == b.kind && a.index + 1 == b.index).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(", ")
}
