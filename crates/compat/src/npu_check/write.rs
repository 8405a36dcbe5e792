use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::Path;
use std::{fs, io};

use asctwin_arch::{CoreKind, Pipe};
use asctwin_files::{Kind, take_turn};
use asctwin_model::{CoreId, LaunchInfo, Severity};
use asctwin_report::{Diagnostic, Report, Sources, Symbolizer, alias};

use super::{LOG_SUFFIX, error_name};

/// Under the working folder.
const FOLDER: &str = "npuchk";
const FIRST_LINE: &str = "asctwin npuchk log, version 1\n";

/// Refuses a launch whose logs would take the place of files that are not ours, such as npu_check's own.
pub fn check_logs(launch: &LaunchInfo) -> io::Result<()> {
    let folder = Path::new(FOLDER);
    let Ok(_turn) = take_turn(folder) else { return Ok(()) };
    launch.cores.iter().try_for_each(|&core| Kind::Report.check(&folder.join(log_name(launch, core))))
}

/// Writes a log for each core of each launch, and removes those that an earlier run of ours left.
pub fn write_logs(report: &Report, launches: &[LaunchInfo]) -> io::Result<()> {
    let mut logs = BTreeMap::<String, String>::new();
    for launch in launches {
        logs.extend(launch.cores.iter().map(|&core| (log_name(launch, core), String::new())));
    }
    let (mut symbolizer, mut sources) = (Symbolizer::default(), Sources::default());
    let is_logged = |finding: &&Diagnostic| finding.severity == Severity::Error || alias(finding.code).is_some();
    for finding in report.findings.iter().filter(is_logged) {
        let launch = launches.iter().find(|launch| Some(&launch.kernel) == finding.kernel.as_ref());
        let mut names: Vec<_> =
            launch.into_iter().flat_map(|launch| finding.cores.iter().map(|&core| log_name(launch, core))).collect();
        if names.is_empty() {
            names.push(format!("host{LOG_SUFFIX}"));
        }
        let entry = entry(finding, &mut symbolizer, &mut sources);
        names.into_iter().for_each(|name| logs.entry(name).or_default().push_str(&entry));
    }

    let folder = Path::new(FOLDER);
    fs::create_dir_all(folder)?;
    let _turn = take_turn(folder)?;
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        let is_log = path.to_string_lossy().ends_with(LOG_SUFFIX);
        if is_log && fs::read(&path).is_ok_and(|text| text.starts_with(FIRST_LINE.as_bytes())) {
            fs::remove_file(path)?;
        }
    }
    logs.into_iter()
        .try_for_each(|(name, entries)| Kind::Report.write(&folder.join(name), format!("{FIRST_LINE}{entries}")))
}

/// The kernel, the block, the sub-block and the kind of core.
fn log_name(launch: &LaunchInfo, core: CoreId) -> String {
    let kernel = launch.kernel.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let (index, per_block) = (u32::from(core.index), launch.kernel_type.cores_per_block(core.kind).max(1));
    let kind = if core.kind == CoreKind::Cube { "cub" } else { "vec" };
    format!("{kernel}_{}_{}_{kind}{LOG_SUFFIX}", index / per_block, index % per_block)
}

fn entry(finding: &Diagnostic, symbolizer: &mut Symbolizer, sources: &mut Sources) -> String {
    let call = finding.place.line().map(|(file, line)| sources.statement(file, line)).unwrap_or_default();
    let pipe = finding.place.subject.map_or(Pipe::S, |subject| subject.pipe);
    let message = finding.message.replace('\n', " ");
    let mut entry = format!("### {call}\n[{pipe}] [{}] {message}\n ## BackTrace ##\n", error_name(finding.code));
    for (binary, offset, frame) in symbolizer.located_frames(finding.place.site) {
        let _ =
            writeln!(entry, "  {}(+{offset:#x}) {} at {}:{}", binary.display(), frame.function, frame.file, frame.line);
    }
    entry + "\n"
}
