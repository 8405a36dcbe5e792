//! Changes that may make a kernel faster, each at a line and with what the model says it would gain.

use std::collections::{BTreeMap, BTreeSet};

use asctwin_arch::{CoreKind, Pipe, Space};
use asctwin_check::{SyncAdvice, SyncChange};
use asctwin_model::Site;
use asctwin_timeline::{Change, Conflict, Measured, Role, Source};

use crate::lines::Lines;
use crate::profile::{Advice, Line};

const SMALL_COPY_BYTES: u64 = 2048;
/// How often a core has to make a call for it to count as a loop.
const LOOP_CALLS: u64 = 8;
const SCALAR_LOOP_CALLS: u64 = 128;
const BUFFER_LOOP_CALLS: u64 = 3;
/// The share of a line's vector time that conflicts must take to be worth a word.
const NOTABLE_CONFLICT: f64 = 0.1;
const NOTABLE_IMBALANCE: f64 = 1.2;

/// Advice whose gain has yet to be tried.
struct Candidate {
    advice: Advice,
    change: Change,
    sites: Vec<Site>,
}

fn advice(code: &str, lines: impl IntoIterator<Item = Line>, message: String) -> Advice {
    let mut lines = lines.into_iter();
    Advice {
        code: code.to_owned(),
        at: lines.next().unwrap_or_default(),
        related: lines.collect(),
        message,
        ..Advice::default()
    }
}

/// One line's calls of one kind, on all cores.
struct Calls<'a> {
    at: Line,
    role: Role,
    sources: Vec<&'a Source>,
    most_on_a_core: u64,
}

impl Calls<'_> {
    fn sum<T: std::iter::Sum>(&self, of: impl Fn(&Source) -> T) -> T {
        self.sources.iter().map(|source| of(source)).sum()
    }

    fn count(&self) -> u64 {
        self.sum(|source| source.facts.calls)
    }
}

impl Candidate {
    fn of(groups: &[&Calls], code: &str, change: Change, message: String) -> Self {
        let sites: BTreeSet<Site> = groups.iter().flat_map(|calls| &calls.sources).map(|source| source.site).collect();
        let lines: BTreeSet<Line> = groups.iter().map(|calls| calls.at.clone()).collect();
        Self { advice: advice(code, lines, message), change, sites: sites.into_iter().collect() }
    }
}

fn group<'a>(measured: &'a Measured, lines: &mut Lines) -> Vec<Calls<'a>> {
    let mut groups = BTreeMap::<(Line, Role), Vec<&Source>>::new();
    for source in measured.sources() {
        groups.entry((lines.of(source.site).clone(), source.role)).or_default().push(source);
    }
    let calls = |((at, role), sources): ((Line, Role), Vec<&'a Source>)| {
        let most_on_a_core = sources.iter().map(|source| source.facts.calls).max().unwrap_or(0);
        Calls { at, role, sources, most_on_a_core }
    };
    groups.into_iter().map(calls).collect()
}

/// The greatest gain first.
pub fn for_launch(measured: &Measured, sync: &[SyncAdvice<Line>], lines: &mut Lines) -> Vec<Advice> {
    let groups = group(measured, lines);
    let mut candidates: Vec<Candidate> = sync.iter().filter_map(|sync| synchronisation(sync, &groups)).collect();
    for calls in &groups {
        candidates.extend([bank_conflict(calls), misaligned(calls)].into_iter().flatten());
    }
    candidates.extend(small_copies(&groups));
    candidates.extend(single_buffers(&groups, lines));
    candidates.extend(scalar_loops(&groups));

    let changes: Vec<_> = candidates.iter().map(|candidate| (candidate.change.clone(), &candidate.sites[..])).collect();
    let gains = measured.gains(&changes);
    let tried = candidates.iter().map(|candidate| candidate.advice.clone()).zip(gains);
    let launch = lines.of(measured.launch.site);
    let all = tried.chain(idle_cores(measured, launch)).chain(imbalance(measured, launch));
    let mut all: Vec<Advice> =
        all.map(|(advice, gain)| Advice { gain_us: measured.costs.microseconds(gain), ..advice }).collect();
    all.sort_by(|a, b| b.gain_us.total_cmp(&a.gain_us).then_with(|| a.at.cmp(&b.at)));
    all
}

fn synchronisation(sync: &SyncAdvice<Line>, groups: &[Calls]) -> Option<Candidate> {
    let mut sources = groups.iter().flat_map(|calls| &calls.sources);
    sources.find(|source| source.role == Role::Sync && sync.sites.contains(&source.site))?;
    let (code, change, replacement) = match sync.change {
        SyncChange::Remove => ("needless-sync", Change::RemoveSync, None),
        SyncChange::Barrier(pipe) => {
            ("wide-barrier", Change::NarrowToPipe(pipe), Some(format!("AscendC::PipeBarrier<PIPE_{pipe}>();")))
        }
        SyncChange::Flag(flag) => {
            let arguments = format!("<AscendC::HardEvent::{}_{}>(EVENT_ID{});", flag.from, flag.to, flag.id);
            (
                "wide-barrier",
                Change::NarrowToFlag(flag),
                Some(format!("AscendC::SetFlag{arguments} AscendC::WaitFlag{arguments}")),
            )
        }
    };
    let message = match &replacement {
        Some(call) => format!("for this input, this barrier on all pipes can be narrowed to `{call}`"),
        None if sync.is_barrier => "for this input, this barrier can go".to_owned(),
        None => "for this input, this flag can go, with each of its sets and waits".to_owned(),
    };
    let advice = Advice { replacement, ..advice(code, sync.lines.iter().cloned(), message) };
    Some(Candidate { advice, change, sites: sync.sites.clone() })
}

fn bank_conflict(calls: &Calls) -> Option<Candidate> {
    let lost = |source: &Source| source.facts.conflict_cycles();
    let share = calls.sum(lost) / (calls.sum(lost) + calls.sum(|source| source.facts.ideal_cycles));
    let studied = calls.sources.iter().filter_map(|source| Some((lost(source), source.name, source.facts.conflict?)));
    let (_, name, conflict) = studied.rev().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| share >= NOTABLE_CONFLICT)?;
    let clash = match conflict.kind {
        Conflict::ReadRead => "two of its reads fall in one bank group",
        Conflict::WriteWrite => "two of its writes fall in one bank group",
        Conflict::ReadWrite => "it reads a bank while it writes it",
    };
    let mend = match conflict.offset {
        0 => format!("give `{}` an odd block stride", conflict.operand),
        bytes => {
            format!("place `{}` {bytes} bytes further on in UB, as by padding the buffer before it", conflict.operand)
        }
    };
    let message = format!("`{name}` loses {:.0} % of its repeats' cycles because {clash}; {mend}", share * 100.0);
    Some(Candidate::of(&[calls], "bank-conflict", Change::NoBankConflicts, message))
}

fn is_global_copy(calls: &Calls) -> bool {
    matches!(calls.role, Role::Copy { from: Space::Gm, .. } | Role::Copy { to: Space::Gm, .. })
}

/// Larger tiles enlarge all the copies of a loop at once, so they make one piece of advice.
fn small_copies(groups: &[Calls]) -> Option<Candidate> {
    let bytes = |calls: &Calls| calls.sum(|source| source.facts.global_bytes);
    let is_small = |calls: &&Calls| {
        is_global_copy(calls) && calls.most_on_a_core >= LOOP_CALLS && bytes(calls) / calls.count() < SMALL_COPY_BYTES
    };
    let small: Vec<&Calls> = groups.iter().filter(is_small).collect();
    let count: u64 = small.iter().map(|calls| calls.count()).sum();
    let mean = small.iter().map(|calls| bytes(calls)).sum::<u64>().checked_div(count)?;
    let message = format!("these {count} copies move {mean} bytes each on average; move 16 KB or more at a time");
    Some(Candidate::of(&small, "small-copy", Change::MergeCopies, message))
}

fn misaligned(calls: &Calls) -> Option<Candidate> {
    let misaligned = calls.sum(|source| source.facts.misaligned_calls);
    (is_global_copy(calls) && misaligned * 4 >= calls.count()).then(|| {
        let message = format!(
            "{misaligned} of these {} copies have rows in global memory that start off a 128-byte boundary; \
             align tiles and row lengths, best to 512 bytes",
            calls.count()
        );
        Candidate::of(&[calls], "misaligned-copy", Change::Align, message)
    })
}

/// Copies in a loop that always use the same buffer, which so cannot be filled while it is being used.
fn single_buffers(groups: &[Calls], lines: &mut Lines) -> Option<Candidate> {
    let (mut pairs, mut at, mut carved_at) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for calls in groups.iter().filter(|calls| calls.most_on_a_core >= BUFFER_LOOP_CALLS) {
        let waits: &[(Pipe, Pipe)] = match calls.role {
            Role::Copy { from: Space::Gm, to: Space::Ub } => &[(Pipe::V, Pipe::Mte2), (Pipe::Mte3, Pipe::Mte2)],
            Role::Copy { from: Space::Ub, to: Space::Gm } => &[(Pipe::Mte3, Pipe::V)],
            Role::Copy { from: Space::Gm, to: Space::L1 } => &[(Pipe::Mte1, Pipe::Mte2)],
            Role::Copy { to: Space::L0A | Space::L0B, .. } => &[(Pipe::M, Pipe::Mte1)],
            _ => continue,
        };
        if calls.sources.iter().all(|source| source.facts.same_buffer_calls + 1 == source.facts.calls) {
            pairs.extend(waits);
            at.insert(calls.at.clone());
            let buffers = calls.sources.iter().filter_map(|source| source.facts.buffer_site);
            carved_at.extend(buffers.map(|site| lines.of(site).clone()));
        }
    }
    let mend = match carved_at.is_empty() {
        true => "alternate between two buffers, each with its own event id",
        false => "give each queue two buffers in `InitBuffer`, with smaller tiles if they do not fit",
    };
    let message =
        format!("every turn of the loop copies through the same buffer, so copying and computing take turns; {mend}");
    let advice = advice("single-buffer", at.into_iter().chain(carved_at), message);
    (!pairs.is_empty()).then(|| Candidate { advice, change: Change::DoubleBuffer(pairs), sites: Vec::new() })
}

/// Lines whose accesses follow each other are one op to the model, so neighbours make one piece of advice.
fn scalar_loops(groups: &[Calls]) -> Vec<Candidate> {
    const NEARBY_LINES: u32 = 12;
    let is_loop = |calls: &&Calls| calls.role == Role::ScalarAccess && calls.most_on_a_core >= SCALAR_LOOP_CALLS;
    let loops: Vec<&Calls> = groups.iter().filter(is_loop).collect();
    let candidate = |body: &[&Calls]| {
        let count: u64 = body.iter().map(|calls| calls.count()).sum();
        let message = format!(
            "the scalar unit makes {count} loads and stores, one element each; use vector calls and `DataCopy`"
        );
        Candidate::of(body, "scalar-loop", Change::Vectorise, message)
    };
    loops.chunk_by(|a, b| a.at.file == b.at.file && b.at.line - a.at.line <= NEARBY_LINES).map(candidate).collect()
}

/// The gain supposes that the work divides evenly, and stops at what the shared memory can give.
fn idle_cores(measured: &Measured, at: &Line) -> Option<(Advice, f64)> {
    let (launch, costs) = (&measured.launch, &measured.costs);
    let room = |kind| launch.chip.cores(kind).checked_div(launch.kernel_type.cores_per_block(kind));
    let room = [CoreKind::Cube, CoreKind::Vector].into_iter().filter_map(room).min()?;
    let work = measured.longest_duration() * f64::from(launch.blocks);
    let floor = measured.memory_busy.max(measured.l2_busy);
    let task = |blocks: u32| {
        let own = costs.stagger * f64::from(blocks - 1) + work / f64::from(blocks);
        costs.launch + costs.core_start + own.max(floor + costs.miss_latency + costs.write_latency)
    };
    let best = (launch.blocks + 1..=room).rev().min_by(|&a, &b| task(a).total_cmp(&task(b)))?;
    let gain = task(launch.blocks).min(measured.task) - task(best);
    let message = format!(
        "the launch uses {} of the {room} blocks that can run at once; spread the work over more",
        launch.blocks
    );
    (gain > 0.0).then(|| (advice("idle-cores", [at.clone()], message), gain))
}

fn imbalance(measured: &Measured, at: &Line) -> Option<(Advice, f64)> {
    let cores = measured.cores_of(measured.cores.first()?.id.kind);
    let mean = cores.iter().map(|core| core.duration()).sum::<f64>() / cores.len() as f64;
    let slowest = cores.iter().rev().max_by(|a, b| a.duration().total_cmp(&b.duration()))?;
    let last_start = cores.iter().map(|core| core.start).fold(0.0, f64::max);
    let gain = measured.task - (last_start + mean).max(cores[0].start + measured.memory_busy.max(measured.l2_busy));
    let ratio = slowest.duration() / mean;
    (ratio >= NOTABLE_IMBALANCE && gain > 0.0).then(|| {
        let message = format!(
            "{} works {ratio:.1} times as long as the mean core, and the rest idle; divide the work evenly",
            slowest.id
        );
        (advice("idle-cores", [at.clone()], message), gain)
    })
}
