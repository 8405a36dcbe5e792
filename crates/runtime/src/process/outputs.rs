//! What a run gives besides its report, where the settings ask for it.

use std::io;
use std::path::Path;

use anyhow::Context;
use asctwin_files::Kind;
use asctwin_model::{LaunchInfo, Site};
use asctwin_report::{Frame, Report, Symbolizer, describe_cores, npuchk};
use asctwin_session::Session;
use asctwin_settings::MsSanitizer;
use asctwin_settings::Settings;

const NPUCHK: &str = "npuchk";

/// Whether the files that are named after this launch can be written.
pub fn check_for(launch: &LaunchInfo, settings: &Settings) -> anyhow::Result<()> {
    if settings.npuchk {
        npuchk::check_logs(Path::new(NPUCHK), launch)?;
    }
    Ok(())
}

/// Writes their files, adds to the report, and gives the text that goes before it on standard error.
pub fn finish(session: &Session, report: &mut Report) -> anyhow::Result<String> {
    let (settings, records, mut text) = (session.settings(), session.records(), String::new());
    if let Some(path) = &settings.memory_log {
        let mut symbolizer = Symbolizer::default();
        let log = records.memory_log.to_text(|site| describe_site(site, &mut symbolizer), describe_cores);
        if path == Path::new("-") {
            text += &log;
        } else {
            Kind::Report.write(path, log)?;
        }
    }
    if let Some(provenance) = &records.provenance {
        let explanation = provenance.finish()?;
        text += &explanation.to_string();
        report.values = Some(serde_json::to_value(explanation)?);
    }
    if settings.npuchk {
        npuchk::write_logs(Path::new(NPUCHK), report, &records.kernels()).context("cannot write the logs in npuchk")?;
    }
    if let Some(style) = &settings.mssanitizer {
        write_as_mssanitizer(report, style, &records.kernels()).context("cannot write mssanitizer's report")?;
    }
    if let Some(profile) = &settings.profile {
        let text = asctwin_profile::publish(&records.timeline, &records.adviser, session.chip(), profile)?;
        print!("{text}");
    }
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
fn write_as_mssanitizer(report: &Report, style: &MsSanitizer, kernels: &[LaunchInfo]) -> io::Result<()> {
    let text = report.to_mssanitizer(style, kernels);
    match &style.log_file {
        Some(path) => Kind::Report.append(path, text),
        None => {
            print!("{text}");
            Ok(())
        }
    }
}
