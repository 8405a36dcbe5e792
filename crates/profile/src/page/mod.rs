//! `report.html`: one file with its data inside. The script only ever sets text, never markup.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use asctwin_arch::Space;
use asctwin_timeline::{Measured, MeasuredCore, Slice, StretchKind};
use serde::Serialize;

use crate::lines::Lines;
use crate::profile::{Launch, Line, Profile};

const LONGEST_SOURCE_LINES: usize = 20_000;
const SCRIPTS: [&str; 6] = [
    include_str!("dom.js"),
    include_str!("source.js"),
    include_str!("timeline.js"),
    include_str!("memory.js"),
    include_str!("charts.js"),
    include_str!("main.js"),
];

#[derive(Serialize)]
struct Data<'a> {
    profile: &'a Profile,
    traces: Vec<Trace<'a>>,
    sources: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
struct Trace<'a> {
    baseline: Option<&'a Launch>,
    cores: Vec<CoreTrace>,
    /// Core and op.
    critical: Vec<(usize, usize)>,
    memory_bytes: BTreeMap<&'static str, u64>,
}

/// Op, pipe, kind, call, start and end in cycles, and the core and op that it waited for.
type TracedOp = (usize, u8, &'static str, u32, u64, u64, Option<(usize, usize)>);

#[derive(Serialize)]
struct CoreTrace {
    calls: Vec<(&'static str, Line)>,
    ops: Vec<TracedOp>,
    /// Op, memory, start, end, and whether it writes.
    footprints: Vec<(u32, &'static str, u64, u64, u8)>,
}

fn core_trace(core: &MeasuredCore, lines: &mut Lines) -> CoreTrace {
    let op = |Slice { op, start, stretch }| {
        let (kind, on) = match stretch.kind {
            StretchKind::Work => ("work", None),
            StretchKind::Set => ("set", None),
            StretchKind::Wait { on } => ("wait", on.core_and_op()),
            StretchKind::Barrier => ("wait", None),
        };
        (op, stretch.pipe as u8, kind, stretch.source, start.round() as u64, stretch.end.round() as u64, on)
    };
    let footprints =
        core.footprints.iter().map(|at| (at.op, at.space.name(), at.span.start, at.span.end, at.writes.into()));
    CoreTrace {
        calls: core.sources.iter().map(|(source, _)| (source.name, lines.of(source.site).clone())).collect(),
        ops: core.slices().map(op).collect(),
        footprints: footprints.collect(),
    }
}

pub fn write(
    out: &mut dyn Write,
    profile: &Profile,
    baseline: Option<&Profile>,
    measured: &[Measured],
    lines: &mut Lines,
) -> io::Result<()> {
    let trace = |(launch, measured): (&Launch, &Measured)| Trace {
        baseline: baseline.and_then(|baseline| profile.counterpart(launch, baseline)),
        cores: measured.cores.iter().map(|core| core_trace(core, lines)).collect(),
        critical: measured.critical_path().iter().map(|step| (step.core, step.op)).collect(),
        memory_bytes: [Space::Ub, Space::L1].map(|space| (space.name(), measured.launch.chip.size_of(space))).into(),
    };
    let traces = profile.launches.iter().zip(measured).map(trace).collect();
    let costed = profile.launches.iter().flat_map(|launch| &launch.lines).map(|line| &line.at);
    let advised = profile.launches.iter().flat_map(|launch| &launch.advice);
    let advised = advised.flat_map(|advice| advice.related.iter().chain([&advice.at]));
    let files: BTreeSet<&str> =
        costed.chain(advised).map(|at| at.file.as_str()).filter(|file| !file.is_empty()).collect();
    let text = |file| (file, String::from_utf8_lossy(lines.sources.lines(file, 1, LONGEST_SOURCE_LINES)).into_owned());
    let data = Data { profile, traces, sources: files.into_iter().map(text).collect() };
    // Inside a script element only `<` can end the text, and in JSON it occurs only in strings.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let (body, style, script) = (include_str!("page.html"), include_str!("page.css"), SCRIPTS.concat());
    write!(
        out,
        "{body}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script type=\"module\">\n{script}</script>\n"
    )
}
