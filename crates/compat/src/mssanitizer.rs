//! The report in the lines of the vendor's msSanitizer, for the scripts that read them.
//!
//! Each finding also has a line in our own words, and one for its help.

use std::collections::BTreeSet;
use std::io;
use std::ops::Deref;

use asctwin_arch::{CoreKind, Pipe, Space};
use asctwin_files::Kind;
use asctwin_model::{Code, CoreId, LaunchInfo, Severity, Subject};
use asctwin_report::{Diagnostic, Place, Report, describe_cores};
use asctwin_settings::{MsSanitizer, Scope};

/// The twin has no device code to point into.
const PROGRAM_COUNTER: &str = "pc current 0x0 (serialNo:0)";

/// `launches` has each kernel once. The log is added to, since the command may be a script that runs several programs.
pub fn write(report: &Report, style: &MsSanitizer, scope: &Scope, launches: &[LaunchInfo]) -> io::Result<()> {
    let mut kernels: Vec<_> = launches.iter().map(|launch| &launch.kernel).collect();
    // A forked child hands over its findings, and not its launches.
    for kernel in report.findings.iter().flat_map(|finding| &finding.kernel) {
        if !kernels.contains(&kernel) {
            kernels.push(kernel);
        }
    }
    let mut text = String::new();
    for kernel in kernels.into_iter().filter(|kernel| scope.covers_kernel(kernel)) {
        let found = of_kernel(report, Some(kernel));
        let verdict = if found.is_empty() { "No error detected" } else { "See all detected errors above" };
        text += &format!("[mssanitizer] Start {} sanitizer on kernel {kernel}\n{found}", style.tools);
        text += &format!("[mssanitizer] Sanitizer finished on kernel {kernel}. {verdict}.\n");
    }
    text.extend([of_kernel(report, None), leaks(report), unused_memory(report)]);
    match &style.log_file {
        Some(path) => Kind::Report.append(path, text)?,
        None => print!("{text}"),
    }
    Ok(())
}

fn of_kernel(report: &Report, kernel: Option<&str>) -> String {
    let findings = report.findings.iter().filter(|finding| finding.kernel.as_deref() == kernel).map(Entry);
    let is_summed = |entry: &Entry| matches!(entry.code, Code::GmLeak | Code::GmUnused);
    findings.filter(|entry| !is_summed(entry)).map(|entry| block(entry.head(), entry.details())).collect()
}

fn with_code(report: &Report, code: Code) -> impl Iterator<Item = Entry<'_>> {
    report.findings.iter().filter(move |finding| finding.code == code).map(Entry)
}

/// The bytes and the allocations that findings of this code are about.
fn total(report: &Report, code: Code) -> (u64, u64) {
    with_code(report, code).fold((0, 0), |(bytes, count), one| (bytes + one.size() * one.count, count + one.count))
}

fn leaks(report: &Report) -> String {
    let (bytes, count @ 1..) = total(report, Code::GmLeak) else { return String::new() };
    let each = with_code(report, Code::GmLeak).flat_map(|leak| {
        let size = format!("Direct leak of {} byte(s)", leak.size());
        [size, format!("  {}", leak.address()), format!("  allocated in {}", line_of(&leak.place))]
    });
    let leaks = block("====== ERROR: LeakCheck: detected memory leaks".into(), each);
    format!("{leaks}====== SUMMARY: {bytes} byte(s) leaked in {count} allocation(s)\n")
}

fn unused_memory(report: &Report) -> String {
    let (bytes, count @ 1..) = total(report, Code::GmUnused) else { return String::new() };
    let each: String = with_code(report, Code::GmUnused).map(|one| block(one.head(), one.details())).collect();
    format!("{each}====== SUMMARY: {bytes}byte(s) unused memory in {count} allocation(s)\n")
}

fn block(head: String, details: impl IntoIterator<Item = String>) -> String {
    details.into_iter().fold(head + "\n", |text, detail| format!("{text}======    {detail}\n")) + "\n"
}

/// A finding, to be put in the tool's words.
struct Entry<'a>(&'a Diagnostic);

impl Deref for Entry<'_> {
    type Target = Diagnostic;

    fn deref(&self) -> &Diagnostic {
        self.0
    }
}

impl Entry<'_> {
    fn size(&self) -> u64 {
        self.place.subject.map_or(0, |subject| subject.span.len())
    }

    fn space(&self) -> Space {
        self.place.subject.map_or(Space::Gm, |subject| subject.space)
    }

    fn address(&self) -> String {
        format!("at {:#x} on {}", self.place.subject.map_or(0, |subject| subject.span.start), self.space())
    }

    fn kernel_name(&self) -> &str {
        self.kernel.as_deref().unwrap_or("host")
    }

    fn hazard(&self) -> Option<&'static str> {
        Some(match self.code {
            Code::RaceRaw | Code::RaceCrossCore => "RAW",
            Code::RaceWar => "WAR",
            Code::RaceWaw => "WAW",
            _ => return None,
        })
    }

    fn head(&self) -> String {
        use Code::*;
        let (size, kernel) = (self.size(), self.kernel_name());
        let writes = self.place.subject.is_some_and(|subject| subject.write);
        let level = if self.severity == Severity::Error { "ERROR" } else { "WARNING" };
        let (level, title) = match self.code {
            _ if self.hazard().is_some() => {
                let (hazard, space) = (self.hazard().unwrap_or_default(), self.space());
                (level, format!("Potential {hazard} hazard detected at {space} in {kernel} on device 0:"))
            }
            WriteUnallocated | WriteOutOfBounds => (level, format!("illegal write of size {size}")),
            TensorInvalid if writes => (level, format!("illegal write of size {size}")),
            ReadUnallocated | ReadOutOfBounds | TensorInvalid => (level, format!("illegal read of size {size}")),
            ReadMisaligned | WriteMisaligned => (level, format!("misaligned access of size {size}")),
            ReadUninitialized => (level, format!("uninitialized read of size {size}")),
            CoreOverlap => ("WARNING", format!("out of bounds of size {size}")),
            GmBadFree => (level, "illegal free()".into()),
            GmUnused => (level, format!("Unused memory of {size} byte(s)")),
            StaleCache => {
                let what = "Missing DCCI instructions detected on cross core data dependency";
                (level, format!("{what} at GM in {kernel} on device 0:"))
            }
            FlagUnpaired => ("WARNING", "Unpaired set_flag instructions detected".into()),
            FlagSetTwice => ("WARNING", "Redundant set_flag instructions detected".into()),
            Deadlock => (level, "Sync error detected. kernel locked up at".into()),
            StateNotReset => {
                let register = if self.message.contains("mask") { "MASK" } else { "CTRL" };
                return format!("[mssanitizer] Warning:Register {register} was not reset to default {}", self.blocks());
            }
            code => (level, code.name().into()),
        };
        format!("====== {level}: {title}")
    }

    fn details(&self) -> Vec<String> {
        let kernel = self.kernel_name();
        let in_kernel = |first: String| [first, self.blocks()].into_iter().chain(self.code_lines()).collect();
        let mut lines: Vec<String> = match self.code {
            _ if self.hazard().is_some() || self.code == Code::StaleCache => self.both_accesses(),
            Code::GmBadFree | Code::GmUnused => {
                vec![self.address(), format!("code in {} (serialNo:0)", line_of(&self.place))]
            }
            Code::CoreOverlap => in_kernel(format!("{} when writing data in {kernel}", self.address())),
            Code::FlagUnpaired | Code::FlagSetTwice => in_kernel(match self.event() {
                Some((from, to)) => format!("from PIPE_{from} to PIPE_{to} in {kernel}"),
                None => format!("in {kernel}"),
            }),
            Code::Deadlock => {
                let pipe = self.event().map_or(Pipe::S, |(_, to)| to);
                let place = [format!("WAIT_FLAG in {kernel}"), format!("by PIPE_{pipe} {}", self.blocks())];
                let summary = format!("SUMMARY: {} pipe(s) locked up.", self.cores.len().max(1));
                place.into_iter().chain(self.code_lines()).chain([summary]).collect()
            }
            _ if self.place.subject.is_some() => in_kernel(format!("{} in {kernel}", self.address())),
            _ => in_kernel(format!("in {kernel}")),
        };
        lines.push(format!("{}: {}", self.code.name(), self.message));
        lines.extend(self.help.iter().map(|help| format!("help: {help}")));
        lines
    }

    /// The pipes of the first `HardEvent` that the message names.
    fn event(&self) -> Option<(Pipe, Pipe)> {
        let pipe = |name| Pipe::ALL.into_iter().find(|pipe| pipe.name() == name);
        let words = self.message.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        words.filter_map(|word| word.split_once('_')).find_map(|(from, to)| pipe(from).zip(pipe(to)))
    }

    /// Such as "in block aiv(0-1),aic(0) on device 0".
    fn blocks(&self) -> String {
        let of_kind = |(kind, name)| {
            let cores: BTreeSet<_> = self.cores.iter().copied().filter(|core| core.kind == kind).collect();
            (!cores.is_empty())
                .then(|| format!("{name}({})", describe_cores(&cores).replace(name, "").replace(' ', "")))
        };
        let kinds: Vec<_> = [CoreKind::Vector, CoreKind::Cube]
            .map(|kind| (kind, kind.prefix()))
            .into_iter()
            .filter_map(of_kind)
            .collect();
        if kinds.is_empty() { "on device 0".into() } else { format!("in block {} on device 0", kinds.join(",")) }
    }

    fn code_lines(&self) -> impl Iterator<Item = String> {
        [format!("code in {PROGRAM_COUNTER}")].into_iter().chain(frames(&self.place))
    }

    fn both_accesses(&self) -> Vec<String> {
        let earlier = self.related.iter().map(|related| &related.place).find(|place| place.subject.is_some());
        let hazard = self.hazard().map(|hazard| format!("{hazard}()+")).unwrap_or_default();
        let is_between_cores = matches!(self.code, Code::RaceCrossCore | Code::StaleCache);
        let cores = [self.cores.first(), if is_between_cores { self.cores.last() } else { self.cores.first() }];
        let mut lines = Vec::new();
        for (place, core) in [earlier, Some(&self.place)].into_iter().zip(cores) {
            let (Some(place), Some(&CoreId { kind, index })) = (place, core) else { continue };
            if let Some(Subject { pipe, write, span, .. }) = place.subject {
                let (verb, kind) = (if write { "Write" } else { "Read" }, kind.prefix());
                let address = span.start;
                lines.push(format!(
                    "PIPE_{pipe} {verb} at {hazard}{address:#x} in block {index} ({kind}) on device 0 at {PROGRAM_COUNTER}"
                ));
            }
            lines.extend(frames(place));
        }
        lines
    }
}

fn frames(place: &Place) -> impl Iterator<Item = String> {
    let frames = place.frame.iter().chain(&place.called_from).enumerate();
    frames.map(|(depth, frame)| format!("#{depth} {}:{}:{}", frame.file, frame.line, frame.column))
}

fn line_of(place: &Place) -> String {
    place.line().map_or("<unknown>:0".into(), |(file, line)| format!("{file}:{line}"))
}
