//! `trace.json`, in the shape of the vendor's simulator: a process for each core, a thread for each pipe.

use std::io::{self, Write};

use asctwin_profile::{Lines, Profile};
use asctwin_settings::ProfileSettings;
use asctwin_timeline::{Measured, Source, StretchKind};
use serde_json::json;

use super::words::{VendorCore, detail, pipe_name};

/// Shorter waits get an arrow but no slice.
const VISIBLE_WAIT_CYCLES: f64 = 0.5;

/// Microseconds with four decimals. Formatting floats would take most of the time of writing a trace.
struct Time(u64);

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{:04}", self.0 / 10_000, self.0 % 10_000)
    }
}

pub fn write(
    out: &mut dyn Write,
    profile: &Profile,
    launches: &[Measured],
    lines: &mut Lines,
    settings: &ProfileSettings,
) -> io::Result<()> {
    let notes: Vec<&String> = profile.launches.iter().flat_map(|launch| &launch.notes).collect();
    let about = json!({"estimate": profile.estimate, "chip": profile.chip, "notes": notes});
    write!(
        out,
        r#"{{"schemaVersion":2,"displayTimeUnit":"ns","profilingType":"op","otherData":{about},"traceEvents":["#
    )?;
    write!(out, r#"{{"name":"estimate","ph":"i","s":"g","ts":0,"pid":"task","tid":"launch","args":{about}}}"#)?;
    let (mut begun_us, mut arrows) = (0.0, 0);
    for measured in launches {
        let ticks = |cycles| ((begun_us + measured.costs.microseconds(cycles)) * 10_000.0).round() as u64;
        let (kernel, begin) = (json!(measured.launch.kernel), ticks(0.0));
        let (ts, dur) = (Time(begin), Time(ticks(measured.task) - begin));
        write!(
            out,
            ",\n{{\"name\":{kernel},\"ph\":\"X\",\"pid\":\"task\",\"tid\":\"launch\",\"ts\":{ts},\"dur\":{dur}}}"
        )?;
        let mut names = vec![None; measured.cores.len()];
        VendorCore::chosen(measured, settings).for_each(|core| names[core.number] = Some(core.name()));
        for (core, name) in measured.cores.iter().zip(&names) {
            let Some(name) = name else { continue };
            let head = |(source, _): &(Source, _)| {
                let args = json!({"code": lines.of(source.site).to_string(), "detail": detail(source)});
                format!(
                    r#"{{"name":{},"pid":"{name}","tid":"{}","args":{args}"#,
                    json!(source.name),
                    pipe_name(source.pipe)
                )
            };
            let heads: Vec<String> = core.sources.iter().map(head).collect();
            for slice in core.slices() {
                let (stretch, head) = (slice.stretch, &heads[slice.stretch.source as usize]);
                let (start, end) = (ticks(slice.start), ticks(stretch.end).max(ticks(slice.start)));
                let is_visible = stretch.end - slice.start > VISIBLE_WAIT_CYCLES;
                if is_visible || stretch.kind != StretchKind::Barrier {
                    write!(out, ",\n{head},\"ph\":\"X\",\"ts\":{},\"dur\":{}}}", Time(start), Time(end - start))?;
                }
                let StretchKind::Wait { on } = stretch.kind else { continue };
                let Some((from_core, op)) = on.core_and_op() else { continue };
                let (Some(from_name), Some(Some(set))) = (&names[from_core], measured.cores[from_core].trace.get(op))
                else {
                    continue;
                };
                let (from, to) = (pipe_name(set.pipe), pipe_name(stretch.pipe));
                arrows += 1;
                for (phase, pid, tid, at) in [("s", from_name, from, ticks(set.end)), ("t", name, to, end)] {
                    write!(
                        out,
                        ",\n{{\"name\":\"flow\",\"ph\":\"{phase}\",\"id\":{arrows},\"cat\":\"{from}To{to}\",\"pid\":\"{pid}\",\"tid\":\"{tid}\",\"ts\":{}}}",
                        Time(at)
                    )?;
                }
            }
        }
        begun_us += measured.costs.microseconds(measured.task);
    }
    writeln!(out, "\n]}}")
}
