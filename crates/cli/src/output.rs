//! The reports that a subcommand writes at paths that the user gave.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use asctwin_files::{Kind, spare_inputs};

pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    Ok(Kind::Report.write(path, content)?)
}

/// Comes before the work, which may fail. Refuses paths that hold the user's files, and then takes away earlier reports.
pub fn claim_reports<'a>(reports: impl IntoIterator<Item = &'a Path>, inputs: &[PathBuf]) -> Result<()> {
    let reports = reports.into_iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
    for (place, report) in reports.iter().enumerate() {
        let is_shared = reports[..place].contains(report) && !report.starts_with("/dev");
        ensure!(!is_shared, "two reports would be written to {}; give each a file of its own", report.display());
        spare_inputs(report, inputs)?;
        Kind::Report.check(report)?;
    }
    Ok(reports.iter().try_for_each(|report| Kind::Report.claim(report))?)
}
