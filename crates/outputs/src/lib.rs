//! What a run gives besides its report, where the settings ask for it.

#[macro_use]
extern crate asctwin_console;

use std::path::Path;

use anyhow::Context;
use asctwin_compat::{msprof, mssanitizer, npu_check};
use asctwin_files::Kind;
use asctwin_model::{LaunchInfo, Site};
use asctwin_report::{Frame, Report, Symbolizer, describe_cores};
use asctwin_session::Session;
use asctwin_settings::Settings;

/// Whether the files that are named after this launch can be written.
pub fn check_for(launch: &LaunchInfo, settings: &Settings) -> anyhow::Result<()> {
    if settings.npuchk {
        npu_check::check_logs(launch)?;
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
        npu_check::write_logs(report, &records.kernels()).context("cannot write the logs in npuchk")?;
    }
    if let Some(style) = &settings.mssanitizer {
        mssanitizer::write(report, style, &settings.scope, &records.kernels())
            .context("cannot write mssanitizer's report")?;
    }
    if let Some(profile) = &settings.profile {
        let text =
            asctwin_profile::publish(&records.timeline, &records.adviser, session.chip(), profile, msprof::write)?;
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
