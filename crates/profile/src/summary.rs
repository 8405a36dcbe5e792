//! From a measured launch to its entry in the profile.

use std::collections::BTreeMap;

use asctwin_arch::{Chip, CoreKind, Pipe};
use asctwin_check::SyncAdviser;
use asctwin_model::Outcome;
use asctwin_timeline::{KernelTotal, Measured, MeasuredCore, Role};

use crate::advice;
use crate::lines::Lines;
use crate::profile::{Bound, CAVEAT, Core, Kernel, Launch, Line, LineCost, PathShare, Profile, Roof, VERSION};

/// What is busy for this share of the time bounds the kernel.
const SATURATED: f64 = 0.75;

pub fn profile(
    chip: &Chip,
    totals: &[KernelTotal],
    measured: &[Measured],
    adviser: &SyncAdviser,
    lines: &mut Lines,
) -> Profile {
    let kernel = |total: &KernelTotal| Kernel {
        kernel: total.kernel.clone(),
        launches: total.launches,
        total_us: total.cycles / f64::from(chip.clock_mhz),
    };
    let sync = adviser.advice(|site| lines.of(site).clone());
    let launch = |measured| {
        let mut launch = launch(measured, lines);
        launch.advice = advice::for_launch(measured, &sync, lines);
        if adviser.is_partial() {
            launch
                .notes
                .push("some cores ran too long, or were stopped, for their barriers and flags to be judged".into());
        }
        launch
    };
    Profile {
        version: VERSION,
        chip: chip.name.to_owned(),
        clock_mhz: chip.clock_mhz,
        estimate: chip.assumed.map_or(CAVEAT.to_owned(), |assumed| format!("{CAVEAT} For {}, {assumed}.", chip.name)),
        kernels: totals.iter().map(kernel).collect(),
        launches: measured.iter().map(launch).collect(),
        files: Vec::new(),
    }
}

fn launch(measured: &Measured, lines: &mut Lines) -> Launch {
    let us = |cycles| measured.costs.microseconds(cycles);
    let core = |core: &MeasuredCore| Core {
        core: core.id.to_string(),
        start_us: us(core.start),
        time_us: us(core.duration()),
        busy_us: (Pipe::ALL.iter().zip(&core.pipes).filter(|(_, spent)| spent.busy > 0.0))
            .map(|(pipe, spent)| (pipe.to_string(), us(spent.busy)))
            .collect(),
    };
    let traced_until_us = measured.is_trimmed().then(|| us(measured.traced_until()));
    let mut notes = Vec::new();
    if measured.outcome == Outcome::Stopped {
        notes.push("the kernel was stopped, so this is the time up to its fault".to_owned());
    }
    if let Some(until) = traced_until_us {
        notes.push(format!(
            "the trace and the critical path are trimmed to the first {until:.2} us (see --trace-limit); all totals are exact"
        ));
    }
    let is_instruction = |role| !matches!(role, Role::Sync | Role::Bookkeeping);
    Launch {
        kernel: measured.launch.kernel.clone(),
        launch: measured.ordinal,
        blocks: measured.launch.blocks,
        task_us: us(measured.task),
        instructions: measured
            .sources()
            .filter(|source| is_instruction(source.role))
            .map(|source| source.facts.calls)
            .sum(),
        bound: bound(measured),
        metrics: metrics(measured),
        global_bytes: measured.sources().map(|source| source.facts.global_bytes).sum(),
        cores: measured.cores.iter().map(core).collect(),
        lines: line_costs(&measured.cores, lines),
        critical_path: critical_path(measured, lines),
        roofs: roofs(measured),
        advice: Vec::new(),
        traced_until_us,
        notes,
    }
}

fn metrics(measured: &Measured) -> BTreeMap<String, f64> {
    let mut metrics = BTreeMap::new();
    for kind in [CoreKind::Cube, CoreKind::Vector] {
        let (cores, prefix) = (measured.cores_of(kind), kind.prefix());
        if cores.is_empty() {
            continue;
        }
        let mean = |of: &dyn Fn(&MeasuredCore) -> f64| {
            measured.costs.microseconds(cores.iter().map(|core| of(core)).sum::<f64>() / cores.len() as f64)
        };
        let time = mean(&MeasuredCore::duration);
        metrics.insert(format!("{prefix}_time_us"), time);
        for &(pipe, word) in pipes(kind) {
            let busy = mean(&|core| core.pipes[pipe as usize].busy);
            metrics.insert(format!("{prefix}_{word}_time_us"), busy);
            metrics.insert(format!("{prefix}_{word}_ratio"), busy / time);
        }
    }
    metrics
}

fn bound(measured: &Measured) -> Bound {
    let (span, longest) = (measured.task - measured.first_start(), measured.longest_duration());
    let pipes =
        measured.cores.iter().flat_map(|core| Pipe::ALL.map(|pipe| (core.pipes[pipe as usize].busy, pipe, core.id)));
    let Some((busy, pipe, core)) = pipes.rev().max_by(|a, b| a.0.total_cmp(&b.0)) else { return Bound::default() };
    let percent = |share: f64| format!("{:.0} %", share * 100.0);
    let (memory, l2, busiest) = (measured.memory_busy / span, measured.l2_busy / span, busy / longest);
    let moves_data = matches!(pipe, Pipe::Mte2 | Pipe::Mte3 | Pipe::Fix);
    let leads = |share: f64| share >= SATURATED && (moves_data || share >= busiest);
    let (by, message) = if leads(memory) {
        ("gm-bandwidth", format!("the bandwidth of global memory, which is busy {} of the time", percent(memory)))
    } else if leads(l2) {
        ("l2-bandwidth", format!("the bandwidth of L2, which is busy {} of the time", percent(l2)))
    } else if longest < measured.task / 2.0 {
        (
            "launch",
            format!("the launch itself: no core works for more than {} of the task", percent(longest / measured.task)),
        )
    } else if busiest >= SATURATED {
        (pipe.name(), format!("pipe {pipe}, which is busy {} of the time on {core}", percent(busiest)))
    } else {
        (
            "waiting",
            format!(
                "pipes that wait for each other: the busiest, {pipe} on {core}, works {} of the time",
                percent(busiest)
            ),
        )
    };
    Bound { by: by.to_owned(), message }
}

/// The pipes of a kind of core, with the word that each has in the names of metrics.
pub fn pipes(kind: CoreKind) -> &'static [(Pipe, &'static str)] {
    match kind {
        CoreKind::Cube => &[
            (Pipe::M, "cube"),
            (Pipe::Mte1, "mte1"),
            (Pipe::Mte2, "mte2"),
            (Pipe::Mte3, "mte3"),
            (Pipe::Fix, "fixpipe"),
            (Pipe::S, "scalar"),
        ],
        CoreKind::Vector => &[(Pipe::V, "vec"), (Pipe::Mte2, "mte2"), (Pipe::Mte3, "mte3"), (Pipe::S, "scalar")],
    }
}

pub fn line_costs<'a>(cores: impl IntoIterator<Item = &'a MeasuredCore>, lines: &mut Lines) -> Vec<LineCost> {
    let mut costs = BTreeMap::<Line, (LineCost, [(f64, f64); Pipe::COUNT])>::new();
    for (source, spent) in cores.into_iter().flat_map(|core| &core.sources) {
        let at = lines.of(source.site);
        let (cost, by_pipe) = costs.entry(at.clone()).or_default();
        cost.calls += source.facts.calls;
        cost.cycles += spent.busy;
        cost.stall_cycles += spent.stalled;
        cost.conflict_cycles += source.facts.conflict_cycles();
        let (busy, waits) = &mut by_pipe[source.pipe as usize];
        (*busy, *waits) = (*busy + spent.busy, *waits + spent.stalled + source.facts.calls as f64);
    }
    let finish = |(at, (cost, by_pipe)): (Line, (LineCost, [(f64, f64); Pipe::COUNT]))| {
        let most = Pipe::ALL.into_iter().reduce(|a, b| if by_pipe[b as usize] > by_pipe[a as usize] { b } else { a });
        LineCost { at, pipe: most.unwrap_or(Pipe::S).to_string(), ..cost }
    };
    let mut costs: Vec<LineCost> = costs.into_iter().map(finish).collect();
    costs.sort_by(|a, b| b.cycles.total_cmp(&a.cycles));
    costs
}

fn critical_path(measured: &Measured, lines: &mut Lines) -> Vec<PathShare> {
    let mut shares = BTreeMap::<(Line, &str, &str), f64>::new();
    let path = measured.critical_path();
    let mut start = None;
    for step in &path {
        let core = &measured.cores[step.core];
        let Some(stretch) = &core.trace[step.op] else { continue };
        let (source, _) = &core.sources[stretch.source as usize];
        start.get_or_insert(stretch.start);
        *shares.entry((lines.of(source.site).clone(), source.pipe.name(), source.name)).or_default() += step.cycles;
        *shares.entry((Line::default(), "S", "issue, flags and signals")).or_default() += step.gap;
    }
    shares.insert((lines.of(measured.launch.site).clone(), "", "launch and start-up"), start.unwrap_or(measured.task));
    let share = |((at, pipe, what), cycles): ((Line, &str, &str), f64)| PathShare {
        at,
        pipe: pipe.to_owned(),
        what: what.to_owned(),
        time_us: measured.costs.microseconds(cycles),
    };
    let mut shares: Vec<PathShare> = shares.into_iter().filter(|(_, cycles)| *cycles > 0.0).map(share).collect();
    shares.sort_by(|a, b| b.time_us.total_cmp(&a.time_us));
    shares
}

fn roofs(measured: &Measured) -> Vec<Roof> {
    let (costs, chip) = (&measured.costs, measured.launch.chip);
    let roof = |(pipe, kind, unit): (Pipe, CoreKind, &str)| {
        let sources = measured.sources().filter(|source| source.pipe == pipe);
        let (operations, cycles) = sources.fold((0, 0.0), |(operations, cycles), source| {
            (operations + source.facts.operations, cycles + source.facts.ideal_cycles)
        });
        (operations > 0 && cycles > 0.0).then(|| Roof {
            unit: unit.to_owned(),
            operations,
            peak_operations_per_us: operations as f64 / costs.microseconds(cycles) * f64::from(chip.cores(kind)),
            gm_bytes_per_us: costs.memory_rate * costs.cycles_per_us,
            l2_bytes_per_us: costs.l2_rate * costs.cycles_per_us,
        })
    };
    [(Pipe::M, CoreKind::Cube, "cube"), (Pipe::V, CoreKind::Vector, "vector")].into_iter().filter_map(roof).collect()
}
