//! What a run gives besides its report, where the settings ask for it.

use std::io;
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use anyhow::Context;
use asctwin_check::MemoryLog;
use asctwin_files::Kind;
use asctwin_model::{LaunchInfo, Observer, Site, lock};
use asctwin_provenance::Provenance;
use asctwin_report::{Frame, Report, Symbolizer, describe_cores, npuchk};
use asctwin_settings::{MsSanitizer, Settings};

use crate::process;
use crate::session::settings;

const NPUCHK: &str = "npuchk";

static MEMORY_LOG: LazyLock<MemoryLog> = LazyLock::new(MemoryLog::default);
static PROVENANCE: Mutex<Option<Provenance>> = Mutex::new(None);
/// For each kernel, its launch on the most cores.
static KERNELS: Mutex<Vec<LaunchInfo>> = Mutex::new(Vec::new());

struct KernelList;

impl Observer for KernelList {
    fn launch_begins(&mut self, launch: &LaunchInfo) {
        if settings().npuchk {
            npuchk::check_logs(Path::new(NPUCHK), launch).unwrap_or_else(|cause| process::refuse(cause));
        }
        let mut kernels = lock(&KERNELS);
        match kernels.iter_mut().find(|known| known.kernel == launch.kernel) {
            Some(known) if known.cores.len() < launch.cores.len() => *known = launch.clone(),
            Some(_) => {}
            None => kernels.push(launch.clone()),
        }
    }
}

pub fn observers(settings: &Settings) -> Vec<Box<dyn Observer>> {
    // No command has looked at the paths of a program that runs by itself.
    let checked = settings.report_files().try_for_each(|path| Kind::Report.check(path));
    checked.unwrap_or_else(|cause| process::refuse(cause));
    let mut observers: Vec<Box<dyn Observer>> = vec![Box::new(KernelList)];
    if settings.memory_log.is_some() {
        observers.push(Box::new(MEMORY_LOG.clone()));
    }
    if settings.values.precision || settings.values.trace.is_some() || settings.values.dump.is_some() {
        let provenance = Provenance::new(settings).unwrap_or_else(|cause| process::refuse(format_args!("{cause:#}")));
        observers.extend(provenance.observers());
        *lock(&PROVENANCE) = Some(provenance);
    }
    observers.extend(crate::timing::observers(settings));
    observers
}

/// Writes their files, adds to the report, and gives the text that goes before it on standard error.
pub fn finish(report: &mut Report) -> anyhow::Result<String> {
    let (settings, mut text) = (settings(), String::new());
    if let Some(path) = &settings.memory_log {
        let mut symbolizer = Symbolizer::default();
        let log = MEMORY_LOG.to_text(|site| describe_site(site, &mut symbolizer), describe_cores);
        if path == Path::new("-") {
            text += &log;
        } else {
            Kind::Report.write(path, log)?;
        }
    }
    if let Some(provenance) = &*lock(&PROVENANCE) {
        let explanation = provenance.finish()?;
        text += &explanation.to_string();
        report.values = Some(serde_json::to_value(explanation)?);
    }
    if settings.npuchk {
        npuchk::write_logs(Path::new(NPUCHK), report, &lock(&KERNELS)).context("cannot write the logs in npuchk")?;
    }
    if let Some(style) = &settings.mssanitizer {
        write_as_mssanitizer(report, style).context("cannot write mssanitizer's report")?;
    }
    crate::timing::finish(settings)?;
    Ok(text)
}

/// A line of a helper in another file comes with the outermost line that calls it.
fn describe_site(site: Site, symbolizer: &mut Symbolizer) -> String {
    let line = |frame: &Frame| format!("{}:{}", frame.file, frame.line);
    match &symbolizer.frames(site)[..] {
        [] => "(no line)".into(),
        [first, .., last] if first.file != last.file => format!("{} from {}", line(first), line(last)),
        [first, ..] => line(first),
    }
}

/// The log is added to, since the command may be a script that runs several programs.
fn write_as_mssanitizer(report: &Report, style: &MsSanitizer) -> io::Result<()> {
    let text = report.to_mssanitizer(style, &lock(&KERNELS));
    match &style.log_file {
        Some(path) => Kind::Report.append(path, text),
        None => {
            print!("{text}");
            Ok(())
        }
    }
}
